"""The fixed words of our tables, and the other ways in which people write them."""

import re
from collections.abc import Callable

from harness.errors import suggest
from harness.model.markets import YES_NO
from harness.model.sides import SIDE_WORDS
from harness.reading.cells import Unreadable, folded

# A total for over and under, a spread for a side with a line, and otherwise a moneyline.
BY_PICK = "by-pick"


def _spellings(**words: str) -> dict[str, str]:
    return {other: word for word, others in words.items() for other in (word, *others.split(","))}


ANSWERS = _spellings(over="o", under="u", yes="y,true", no="n,false")
_SETTLED = _spellings(
    won="win,w,hit,correct",
    lost="loss,lose,l,miss,incorrect",
    push="p,pushed",
    void="voided,nr,non-runner,non runner,scratched,scr,cancelled,canceled,refund,refunded",
    unplayed="pending,open",
)
_LABELS = _spellings(open="opening", close="closing", pre="pregame,prematch")
_PICKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:[^\w(]{1,4}|bet |take )?(over|under|o|u) ?(\d[\d.,]*½?)(?: (?:goals?|runs?|points?|pts))?",
        r"(?:bet |take )?(.*[^\W\d].*) \(?([+−-]\d[\d.,]*½?|pk)\)?(?: \(?(?:rl|pl|ats)\)?)?",
        r"(?:bet |take )?(.+?) \(?(?:ml|money ?line|(?:to )?(?:wins?|covers?))\)?()",
        r"(?:bet|take) (.+)()",
    )
]
_PRICED = re.compile(r"(.*[^\W\d].*) (?:@ ?)?\(?([+−-][1-9]\d{2,4})\)?")


def bare(cell: str) -> str:
    return folded(cell).removesuffix(".")


def _one_of(spellings: dict[str, str], *listed: str) -> Callable[[str], str]:
    def word(cell: str) -> str:
        if found := spellings.get(bare(cell)):
            return found
        raise Unreadable("is not known", suggest(cell[:60], listed))

    return word


settled_as = _one_of(_SETTLED, "won", "lost", "push", "void")


def label(cell: str) -> str | None:
    return _LABELS.get(bare(cell))


def priced(cell: str) -> tuple[str, str | None]:
    """A pick, and the American price that is written after it. No handicap is a whole number so large.

    >>> priced("Bills -190"), priced("Over 47.5 (-110)"), priced("Bills -6.5")
    (('Bills', '-190'), ('Over 47.5', '-110'), ('Bills -6.5', None))
    """
    parts = _PRICED.fullmatch(cell) if len(cell) <= 200 else None
    return (parts[1].removesuffix(" @"), parts[2]) if parts else (cell, None)


def pick(cell: str) -> tuple[str, str | None]:
    """An outcome, and the line that is written with it.

    >>> pick("New York Jets +6.5"), pick("o47.5"), pick("Bears ML"), pick("Schalke 04")
    (('New York Jets', '+6.5'), ('o', '47.5'), ('Bears', None), ('Schalke 04', None))
    """
    parts = next(filter(None, (pattern.fullmatch(cell) for pattern in _PICKS if len(cell) <= 200)), None)
    return (parts[1], parts[2] or None) if parts else (cell, None)


def game_id(cell: str) -> str:
    if re.fullmatch(r"\d\.\d+E\+\d\d", cell):
        raise Unreadable(
            "is an id that a spreadsheet has rounded", "Format the column as text, and fill it again."
        )
    if re.fullmatch(r"(grand )?totals?:?|sum|average", folded(cell)):
        raise Unreadable("looks like a row of totals", "Delete that row.")
    return cell


def year(cell: str) -> str | None:
    """
    >>> year("2023/24"), year("2024"), year("Spring")
    ('2023', '2024', None)
    """
    parts = re.fullmatch(r"((?:19|20)[0-9]{2})(?: ?[-/–] ?(?:\d\d){1,2})?", cell)
    return parts[1] if parts else None


def played(cell: str) -> bool:
    """Yes, no, or a count of snaps or minutes.

    >>> played("34:12"), played("0:00"), played("DNP")
    (True, False, False)
    """
    word = {"dnp": "no", "t": "yes", "f": "no"}.get(bare(cell)) or ANSWERS.get(bare(cell))
    if word in YES_NO:
        return word == "yes"
    counts = re.split(r" \+ |:", folded(cell))
    if all(re.fullmatch(r"[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?", count) for count in counts):
        return any(map(float, counts))
    raise Unreadable("is neither yes nor no", "Write true or false.")


def side(cell: str, home: str | None, away: str | None) -> str:
    """Home, away or draw. The row's own teams come first, and any other team stays as written.

    >>> side("A", "A", "B"), side("A", None, None), side("NO", None, None)
    ('home', 'away', 'NO')
    """
    own = {bare(team): word for word, team in (("home", home), ("away", away)) if team}
    return own.get(bare(cell)) or SIDE_WORDS.get(bare(cell), cell)


def is_flag(cell: str) -> bool:
    """Whether a winner is a yes or no. `1` is the home side, and `NO` is New Orleans."""
    return bare(cell) in ("0", "-1", "true", "false", "yes", "w", "l", "won", "lost", "win", "loss")
