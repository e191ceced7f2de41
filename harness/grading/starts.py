"""When a game started, given every start and postponement that was sealed for it."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.grading.games import Listing
from harness.grading.moments import SAME, Start, closeness


class Postponement(NamedTuple):
    entry: int
    sealed: int


class Timing(NamedTuple):
    start: int
    # The start that stood when it first came round. Only an entry made after that makes the two differ.
    promised: int
    # The start from which it was first postponed.
    origin: int | None
    # When its first postponement and its present start had both been sealed.
    put_off: int


def timing(listings: Sequence[Listing], postponements: Sequence[Postponement], forward: bool) -> Timing:
    """The latest sealed start counts, and a time beats a date.

    In a forward protocol, a start that has passed moves later only with a postponement.
    """
    # A sheet of prices or results in the wrong zone must not move the schedule's own time.
    if any(one.official and not one.fixture.start.day for one in listings):
        listings = [one for one in listings if not one.incidental]
    start = previous = first = listings[0].fixture.start
    promised = origin = None
    dated = listings[0].sealed
    refused: Start | None = None
    postponed = False
    events: list[Postponement | Listing] = [*postponements, *listings[1:]]
    for event in sorted(events, key=lambda event: event.entry):
        passed = forward and event.sealed >= start.at
        if passed and promised is None:
            promised = start.at
        if isinstance(event, Postponement):
            # The new start may be sealed just before the status that explains it.
            moved = previous.at < start.at and event.sealed - previous.at < start.at - event.sealed
            if origin is None:
                origin = (first if not forward else previous if moved else start).at
            dated = event.sealed if refused else dated
            start, postponed, refused = refused or start, not refused and not moved, None
            continue
        new = event.fixture.start
        if new == start or (new.day and not start.day and closeness(new, start) is not None):
            continue
        gives_time = start.day and not new.day and closeness(new, start) == SAME
        if passed and new.at > start.at and not postponed and not gives_time:
            refused = new
        else:
            postponed = postponed and (new.at < start.at or bool(gives_time))
            previous, start, refused, dated = start, new, None, event.sealed
    put_off = max(dated, min((one.sealed for one in postponements), default=0))
    return Timing(start.at, start.at if promised is None else promised, origin, put_off)
