"""Whether a game is over, and how it ended, as scoreboards write it."""

import re

from harness.errors import suggest
from harness.model.tables import ENDINGS
from harness.reading.cells import Unreadable, folded

UNPLAYED = "unplayed"
_INNINGS = 9
_STATUSES = {
    "final": "final|f|finished|completed?|played|ended|ft|full ?time",
    "postponed": "postponed|ppd",
    "cancelled": "cancell?ed|abandoned",
    UNPLAYED: "scheduled|live|in progress|upcoming|not started|pending|suspended|delayed|ht|half ?time"
    "|unplayed",
}
_ENDINGS = {
    "regulation": "reg|regulation|normal time|ft|full ?time",
    "overtime": r"\d? ?ot ?\d?|overtime|a ?e ?t|et|extra (time|innings)",
    "shootout": "so|shoot ?out|ap|pso|pens?|penalties",
    "shortened": "shortened|completed early",
    "retired": "ret|retd|ret d|retired|retirement",
    "walkover": "w ?o|walk ?over",
    "no contest": "nc|no contest",
}


def _words(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", folded(cell[:60]))).removeprefix("status ")


def _named(text: str, patterns: dict[str, str]) -> str | None:
    return next((name for name, pattern in patterns.items() if re.fullmatch(pattern, text)), None)


def _ending(text: str) -> str | None:
    if innings := re.fullmatch(r"f(?:inal)? ([1-9][0-9]?)(?: inn\w*)?", text):
        played = int(innings[1])
        return "shortened" if played < _INNINGS else "overtime" if played > _INNINGS else "regulation"
    return _named(re.sub(f"^(({_STATUSES['final']}) )?((after|in|on) )?", "", text), _ENDINGS) or _named(
        text, _ENDINGS
    )


def status(cell: str) -> str:
    """
    >>> [status(cell) for cell in ("Final/OT", "PPD", "STATUS_IN_PROGRESS")]
    ['final', 'postponed', 'unplayed']
    """
    text = _words(cell)
    if found := _named(text, _STATUSES) or (_ending(text) and "final"):
        return found
    listed = ("final", "postponed", "cancelled", "scheduled", "live", *ENDINGS[1:])
    raise Unreadable("is not known", suggest(cell[:60], listed))


def ending_in(cell: str) -> str | None:
    """What a status says of how the game ended.

    >>> [ending_in(cell) for cell in ("Final/2OT", "F/SO", "a.e.t.", "Final/5", "Ret.", "W/O", "Final")]
    ['overtime', 'shootout', 'overtime', 'shortened', 'retired', 'walkover', None]
    """
    return _ending(_words(cell))


def ending(cell: str) -> str | None:
    if (found := ending_in(cell)) or _named(_words(cell), _STATUSES):
        return found
    raise Unreadable("is not known", suggest(cell[:60], ENDINGS))
