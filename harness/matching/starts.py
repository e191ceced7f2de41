"""When a game started, given every start and postponement that was sealed for it."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.matching.games import Listing
from harness.matching.terms import Terms
from harness.model.instants import NEVER, SAME, Start, closeness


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
    first, *later = _that_count(listings, terms.forward)
    if not later and not postponements:
        return Timing(first.fixture.start.at, first.fixture.start.at, None, None)
    history = _History(first.fixture.start, terms)
    news: list[Postponement | Listing] = [*postponements, *later]
    for event in sorted(news, key=lambda event: event.entry):
        if isinstance(event, Postponement):
            history.postpone(event.sealed)
        else:
            history.relist(event)
    return history.timing()


class _History:
    """A game's start, as one entry after another changes it."""

    def __init__(self, start: Start, terms: Terms) -> None:
        self._terms = terms
        self._start = start
        # Each start that it has had, with when that was sealed.
        self._moves = [(0, start.at)]
        self._promised: int | None = None
        self._origin: int | None = None
        self._first_postponed = NEVER
        # A postponement and its new start may be sealed in either order, so each can wait for the other.
        self._waiting_for_a_start = False
        self._waiting_start: Start | None = None

    def postpone(self, sealed: int) -> None:
        self._keep_promise(sealed, self._start.at)
        start, before = self._start.at, self._moves[-2:][0][1]
        # If it has been moved, a status that is nearer to the old start than to the new explains that move.
        explained = before < start and sealed - before < start - sealed
        if self._origin is None:
            self._origin = self._moves[0][1] if not self._terms.forward else before if explained else start
            self._first_postponed = sealed
        self._waiting_for_a_start = not (explained or self._waiting_start)
        if self._waiting_start:
            self._move(self._waiting_start, sealed)

    def relist(self, listing: Listing) -> None:
        old, new, sealed = self._start, listing.fixture.start, listing.sealed
        self._keep_promise(sealed, old.at)
        if new == old or _only_a_date_for(listing, old):
            return
        gives_time = bool(old.day) and not new.day and closeness(new, old) == SAME
        # A start that is moved into the past had come, whatever was listed.
        begun = new.at if gives_time else min(old.at, new.at)
        if self._terms.without_overrides and sealed >= begun and not listing.published:
            return
        self._keep_promise(sealed, begun)
        later = new.at > old.at and not gives_time
        if later and self._terms.forward and sealed >= old.at and not self._waiting_for_a_start:
            self._waiting_start = new
        else:
            self._waiting_for_a_start &= not later
            self._move(new, sealed)

    def timing(self) -> Timing:
        start, origin, stood = self._start.at, self._origin, None
        if origin is not None and self._first_postponed < origin:
            stood = [at for sealed, at in self._moves if sealed < origin][-1]
        return Timing(start, start if self._promised is None else self._promised, origin, stood)

    def _keep_promise(self, sealed: int, begun: int) -> None:
        """The first entry that comes once the game has begun fixes the start that was promised."""
        if self._terms.forward and sealed >= begun and self._promised is None:
            self._promised = self._start.at

    def _move(self, start: Start, sealed: int) -> None:
        self._start, self._waiting_start = start, None
        self._moves.append((sealed, start.at))


def _only_a_date_for(listing: Listing, start: Start) -> bool:
    """A date on or next to a game's day does not move a time, nor a date unless it comes with an id."""
    new = listing.fixture.start
    return bool(new.day) and closeness(new, start) is not None and not (start.day and listing.official)


def _that_count(listings: Sequence[Listing], forward: bool) -> Sequence[Listing]:
    """A sheet of prices or results in the wrong zone must not move a schedule's own time."""
    schedule = next((one for one in listings if one.official and not one.fixture.start.day), None)
    if schedule is None:
        return listings
    # A schedule that comes only after the start does not erase the time that was promised.
    late = forward and schedule.sealed >= listings[0].fixture.start.at
    return [one for one in listings if not one.incidental or (late and one.entry < schedule.entry)]
