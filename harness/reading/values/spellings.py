"""The fixed words of our tables, and the other ways in which people write them."""

import re
from collections.abc import Callable

from harness.errors import suggest
from harness.model.markets import HEAD_TO_HEAD, MARKETS, YES_NO, market_named, own_name, scoreline
from harness.reading.cells import Unreadable, folded, shown

# A total for over and under, a spread for a side with a line, and otherwise a moneyline.
BY_PICK = "by-pick"
UNPLAYED = "unplayed"


def _spellings(**words: str) -> dict[str, str]:
    return {other: word for word, others in words.items() for other in (word, *others.split(","))}


_SIDES = _spellings(home="h,1,home win", away="a,2,away win,visitor", draw="d,x,tie,tied,drawn")
_ANSWERS = _spellings(over="o", under="u", yes="y,true", no="n,false")
_STATUSES = _spellings(
    final="finished,complete,completed,played,ft,full time,final/ot,final/so",
    postponed="ppd",
    cancelled="canceled,abandoned",
    unplayed="scheduled,live,in progress,in_progress,upcoming,not started,pending,suspended,delayed",
)
_SETTLED = _spellings(
    won="win,w", lost="loss,lose,l", push="p,pushed", void="voided", unplayed="pending,open"
)
_LABELS = _spellings(open="opening", close="closing", pre="pregame,prematch")
_PICKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(over|under|o|u) ?(\d[\d.,]*½?)",
        r"(.*[^\W\d].*) \(?([+−-]\d[\d.,]*½?|pk)\)?",
        r"(.+) (?:ml|moneyline)()",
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


status = _one_of(_STATUSES, "final", "postponed", "cancelled", "scheduled", "live")
settled_as = _one_of(_SETTLED, "won", "lost", "push", "void")


def label(cell: str) -> str | None:
    return _LABELS.get(bare(cell))


def market(cell: str) -> str:
    return own_name(bare(cell))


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


def market_of_pick(name: str | None, cell: str | None, line: bool | None) -> tuple[str | None]:
    if name != BY_PICK:
        return (name,)
    total = _ANSWERS.get(bare(cell or "")) in ("over", "under")
    return ("total" if total else "moneyline" if line is None else "spread",)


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
    word = {"dnp": "no", "t": "yes", "f": "no"}.get(bare(cell)) or _ANSWERS.get(bare(cell))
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
    return own.get(bare(cell)) or _SIDES.get(bare(cell), cell)


def is_flag(cell: str) -> bool:
    """Whether a winner is a yes or no. `1` is the home side, and `NO` is New Orleans."""
    return bare(cell) in ("0", "-1", "true", "false", "yes", "w", "l", "won", "lost", "win", "loss")


def winner(cell: str | None, home: str | None, away: str | None) -> tuple[str | None]:
    return (cell and side(cell, home, away),)


def _outcome(name: str, cell: str, home: str | None, away: str | None) -> str:
    wrong = f"{shown(cell)} is not an outcome of the market {shown(name)}."
    if name == "score":
        if found := scoreline(folded(cell)):
            return found
        raise Unreadable(
            wrong, "Write it like 2-1, home side first, and keep a spreadsheet from making it a date."
        )
    outcomes = market_named("1x2" if name == HEAD_TO_HEAD else name).outcomes
    if "home" in outcomes:
        word = side(cell, home, away)
        if word == "draw" and word not in outcomes:
            raise Unreadable(wrong, "A market with a draw is `1x2`.")
        if word in ("home", "draw", "away") or bare(cell) not in ("over", "under", "yes"):
            return word
    else:
        outcomes += () if name in MARKETS else YES_NO
        if (answer := _ANSWERS.get(bare(cell))) in outcomes:
            return str(answer)
    other = "" if name in MARKETS else f" Or is the market one of {', '.join(MARKETS)}?"
    raise Unreadable(wrong, f"Use one of: {', '.join(outcomes)}.{other}")


def outcome(
    name: str | None, cell: str | None, home: str | None, away: str | None, subject: bool, line: bool | None
) -> tuple[str | None]:
    """The outcome of a well-formed question. `line` is None for no line, and False for a line of 0."""
    if name is None or cell is None:
        return (None,)
    word = _outcome(name, cell, home, away)
    needs_line = (name in MARKETS and MARKETS[name].line) or word in ("over", "under")
    if needs_line and line is None:
        raise Unreadable(f"This {shown(name)} row has no line.", "Give it under `line`.")
    if line and not needs_line:
        raise Unreadable(f"{shown(word)} in the market {shown(name)} takes no line.", "Leave `line` blank.")
    if subject and (name in MARKETS or name == HEAD_TO_HEAD):
        fix = "Leave `subject` blank, or give a player's market a name of its own."
        raise Unreadable(f"The market {shown(name)} is about the whole game, yet has a subject.", fix)
    if not subject and name.startswith(("player_", "batter_", "pitcher_")):
        raise Unreadable(f"This {shown(name)} row names no player.", "Give the name under `subject`.")
    return (word,)
