"""How one game's start and result differ between a lab and a trusted file."""

from collections.abc import Iterator, Sequence
from datetime import date

from harness.matching.played import Played
from harness.matching.results import Result
from harness.model.instants import SAME, SECOND, Start, closeness, moment_of
from harness.model.times import iso

# Publishers differ on whether a game starts with its broadcast or with its play.
LEEWAY_MINUTES = 15


def differing_start(played: Played, given: Sequence[Start]) -> Iterator[str]:
    """A postponed game may be given at either of its starts."""
    own = [played.game.start_at(at) for at in (played.start, played.timing.origin) if at is not None]
    if given and not any(_agree(ours, theirs) for ours in own for theirs in given):
        yield f"It starts {_when(own[0])} in the lab, and {_when(given[-1])} in the file."


def _agree(one: Start, other: Start) -> bool:
    if one.day or other.day:
        return closeness(one, other) == SAME
    return abs(one.at - other.at) <= LEEWAY_MINUTES * 60 * SECOND


def _when(start: Start) -> str:
    return f"on {date.fromordinal(start.day)}" if start.day else f"at {iso(moment_of(start.at))}"


def differing_result(played: Played, theirs: Result | None) -> Iterator[str]:
    """Only what both state is compared."""
    if not (ours := played.result) or not theirs:
        return
    if ours.status == theirs.status == "final":
        both = {name: (fact, theirs.facts[name]) for name, fact in ours.facts.items() if name in theirs.facts}
        differ = {name: pair for name, pair in both.items() if pair[0] != pair[1]}
        for name, (own, given) in differ.items():
            if name != "winner" or "score" not in differ:
                what = f"{name} score" if name in ours.periods else name.removesuffix("s")
                yield f"Its {what} is {_said(own)} in the lab, and {_said(given)} in the file."
    elif "final" in (ours.status, theirs.status):
        replayed = theirs.status == "postponed" and played.timing.origin is not None
        if not replayed:
            yield f"It is {ours.status} in the lab, and {theirs.status} in the file."


def _said(fact: object) -> str:
    """
    >>> _said((27.0, 17.0)), _said(("arkle", "mill house")), _said("draw")
    ('27-17', 'arkle and mill house', 'draw')
    """
    match fact:
        case (float(home), float(away)):
            return f"{home:g}-{away:g}"
        case tuple():
            return " and ".join(fact)
    return str(fact)
