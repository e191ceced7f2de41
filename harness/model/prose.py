"""Counts, lists, dates and names as a sentence says them. The same in every locale."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime

from harness.model.figures.grading import EventKind
from harness.model.scoring import stored_score

MONTHS = "January February March April May June July August September October November December"

# Our sentences are written of games with a home side. These are their words for other events.
_WORDS: dict[EventKind, dict[str, str]] = {
    "two entrants": {
        "game": "match",
        "games": "matches",
        "home, over or yes": "the entrant who is first in the alphabet, over or yes",
        "home, draw and away": "each result",
    },
    "no teams": {
        "a game": "an event",
        "game": "event",
        "games": "events",
        "home, over or yes": "over or yes",
    },
}
# A user's own text, then any of those words.
_WORDED = re.compile(
    r"“.*?”|`.*?`|(?<![\w-])(home, over or yes|home, draw and away|a game|games?)(?![\w-])", re.IGNORECASE
)


def worded(text: str, events: EventKind | None) -> str:
    """
    >>> worded("Games that “my game” won: a game.", "no teams"), worded("A game", "two entrants")
    ('Events that “my game” won: an event.', 'A match')
    """

    def word(found: re.Match[str]) -> str:
        old = found[0]
        if not found[1] or (old[0] == "G" and text[: found.start()].rstrip(" ")[-1:].isalpha()):
            # A capital within a sentence is part of a name.
            return old
        new = words.get(old.lower()) or old.lower().replace("game", words["game"])
        return new[0].upper() + new[1:] if old[0].isupper() else new

    words = _WORDS.get(events or "home and away", {})
    return _WORDED.sub(word, text) if words else text


def counted(count: int, noun: str, plural: str = "") -> str:
    """
    >>> counted(1, "game"), counted(1200, "game"), counted(2, "hypothesis", "hypotheses")
    ('1 game', '1,200 games', '2 hypotheses')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def clusters_of(count: int, cluster: str) -> str:
    """
    >>> clusters_of(2, "day"), clusters_of(50, "state")
    ('2 days', '50 clusters by “state”')
    """
    if cluster in ("game", "day"):
        return counted(count, cluster)
    return f"{counted(count, 'cluster')} by {quoted(cluster)}"


def listing(items: Iterable[str], last: str = "and") -> str:
    """
    >>> listing("abc"), listing("ab", "or"), listing("a")
    ('a, b and c', 'a or b', 'a')
    """
    words = list(items)
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some(names: Sequence[object], most: int = 5) -> str:
    """
    >>> some(range(1, 9))
    '1, 2, 3, 4, 5 and 3 more'
    """
    return ", ".join(map(str, names[:most])) + (f" and {len(names) - most:,} more" if names[most:] else "")


def quoted(name: str) -> str:
    return f"“{name}”"


def share(value: float) -> str:
    """A stated probability, with all the digits that it was given.

    >>> share(0.05), share(0.675)
    ('5%', '67.5%')
    """
    return f"{value * 100:g}%"


def month(when: date) -> str:
    return MONTHS.split()[when.month - 1]


def day(when: date) -> str:
    return f"{when.day} {month(when)} {when.year}"


def days(first: date, last: date) -> str:
    """
    >>> days(date(2027, 9, 9), date(2027, 12, 14))
    '9 September to 14 December 2027'
    """
    if first == last:
        return day(first)
    return f"{day(first).removesuffix(f' {last.year}')} to {day(last)}"


def moment(when: datetime) -> str:
    """
    >>> moment(datetime.fromisoformat("2027-09-09T20:20-04:00"))
    '10 September 2027 at 00:20 UTC'
    """
    utc = when.astimezone(UTC)
    return f"{day(utc)} at {utc:%H:%M} UTC"


def league(name: str) -> str:
    """
    >>> league("nfl"), league("champions league")
    ('NFL', 'Champions League')
    """
    return name.upper() if len(name) <= 5 else name.title()


def markets(names: Sequence[str]) -> str:
    return f"the {listing(names)} market{'s' if len(names) > 1 else ''}"


def score(name: str | dict[str, list[float]]) -> str:
    """The title of a score, given as a frozen protocol stores it."""
    return stored_score(name).title
