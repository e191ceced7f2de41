"""When a game started, given every start and postponement that was sealed for it."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.matching.games import Listing
from harness.matching.terms import Terms
from harness.model.instants import SAME, Start, closeness


class Postponement(NamedTuple):
    entry: int
    sealed: int


class Timing(NamedTuple):
    start: int
    # The start that stood when it first came round. Only an entry made after that makes the two differ.
    promised: int
    # The start from which it was first postponed.
    origin: int | None
    # Its start as it stood when `origin` came, if it had been postponed by then.
    stood: int | None


def timing(listings: Sequence[Listing], postponements: Sequence[Postponement], terms: Terms) -> Timing:
    """The latest sealed start counts, and a time beats a date.

    In a forward protocol, a start that has passed moves later only with a postponement.
    """
    forward = terms.forward
    listings = _that_count(listings, forward)
    start = previous = first = listings[0].fixture.start
    promised = origin = None
    moves = [(0, start.at)]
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
            start, postponed, refused = refused or start, not refused and not moved, None
            moves.append((event.sealed, start.at))
            continue
        new = event.fixture.start
        if new == start or (new.day and not start.day and closeness(new, start) is not None):
            continue
        gives_time = start.day and not new.day and closeness(new, start) == SAME
        # A start that is moved into the past had come, whatever was listed.
        if forward and event.sealed >= (new.at if gives_time else min(start.at, new.at)):
            if terms.without_overrides and not event.published:
                continue
            promised = start.at if promised is None else promised
        if passed and new.at > start.at and not postponed and not gives_time:
            refused = new
        else:
            postponed = postponed and (new.at < start.at or bool(gives_time))
            previous, start, refused = start, new, None
            moves.append((event.sealed, start.at))
    stood = None
    if origin is not None and any(one.sealed < origin for one in postponements):
        stood = [at for sealed, at in moves if sealed < origin][-1]
    return Timing(start.at, start.at if promised is None else promised, origin, stood)


def _that_count(listings: Sequence[Listing], forward: bool) -> Sequence[Listing]:
    """A sheet of prices or results in the wrong zone must not move a schedule's own time."""
    schedule = next((one for one in listings if one.official and not one.fixture.start.day), None)
    if schedule is None:
        return listings
    # A schedule that comes only after the start does not erase the time that was promised.
    late = forward and schedule.sealed >= listings[0].fixture.start.at
    return [one for one in listings if not one.incidental or (late and one.entry < schedule.entry)]
