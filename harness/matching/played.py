"""One game under one protocol's rules: when it started, how it ended, and whether it is void."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from harness.matching.columns import Columns
from harness.matching.games import Game, Listing
from harness.matching.results import Result, corrected, last_result, passed_over, without_overrides
from harness.matching.starts import Postponement, Timing, timing
from harness.matching.terms import Terms
from harness.model.figures.grading import EventKind
from harness.model.gaps import Gap
from harness.model.instants import DAY, NEVER, moment_of, start_of
from harness.model.times import iso

# A game's results in the order of sealing, each with when it was retracted.
History = Sequence[tuple[Result, int]]


@dataclass(frozen=True)
class Played:
    game: Game = field(compare=False)
    timing: Timing
    start: int
    # Nothing sealed from this moment on is in time: the start, or an earlier result.
    closes: int
    # The grace runs from here: the games column `end`, or else the start.
    end: int
    result: Result | None
    void: Gap | None
    corrected: bool
    # Whether it was void, or bound to be, by what had been sealed when its start came.
    called_off: bool
    # Whether the author has brought it back since.
    restored: bool
    # Its id as it stood at the start, which orders the games of one moment.
    first_id: str
    # Whether it was listed in time, or by a publisher.
    foreseen: bool

    @property
    def kind(self) -> EventKind:
        if not self.game.fixture.home:
            return "no teams"
        return "two entrants" if self.game.no_home_side else "home and away"

    @property
    def place(self) -> int:
        """Its moment in the order of games. Only a postponement changes that once it has started."""
        return self.start if self.void == Gap.POSTPONED else max(self.start, self.timing.promised)

    @property
    def order(self) -> tuple[int, str]:
        return self.place, self.first_id

    @property
    def undated(self) -> bool:
        """Whether it is postponed, and has no new start yet."""
        return _undated(self.result, self.timing)

    @cached_property
    def start_text(self) -> str:
        """The start as its source gave it: a moment, or only a date."""
        day = self.game.start_at(self.start).day
        return date.fromordinal(day).isoformat() if day else iso(moment_of(self.start))

    @property
    def earliest(self) -> int:
        return min(self.closes, self.timing.promised)


def in_order(games: list[Played]) -> list[Played]:
    return sorted(games, key=lambda played: played.order)


def play(game: Game, history: History, columns: Columns, terms: Terms, published: Container[int]) -> Played:
    times, results = _as_sealed(game, history, terms, published)
    result = last_result(results)
    void = _void(game, result, times, terms)
    start = times.origin if void == Gap.POSTPONED and times.origin is not None else times.start
    closes = min([start, *(r.sealed for r in results if r.status == "final" and terms.forward)])
    deadline = min(closes, times.promised) if terms.forward else NEVER
    in_time = [one for one in game.listings if one.sealed < deadline]
    called_off = _called_off(results, times, terms)
    end, late = columns.value(game, "end", deadline)
    return Played(
        game,
        times,
        start,
        closes,
        end=max(start, _end_of(end)) if end and not late else start,
        result=result,
        void=void,
        corrected=corrected(results, published),
        called_off=called_off,
        restored=called_off and not void and not (result and result.entry in published),
        first_id=_id_from(in_time or game.listings) if terms.forward else game.id,
        foreseen=bool(in_time) or any(one.published for one in game.listings),
    )


def _as_sealed(
    game: Game, history: History, terms: Terms, published: Container[int]
) -> tuple[Timing, list[Result]]:
    """The start and the results that count. Postponements move the start, which decides what is a result."""
    times = timing(game.listings, [], terms)
    results = [r for r, retracted in history if not passed_over(r, retracted, times, terms.forward)]
    if terms.without_overrides:
        results = without_overrides(results, times.promised, published)
    if postponements := [Postponement(r.entry, r.sealed) for r in results if r.status == "postponed"]:
        times = timing(game.listings, postponements, terms)
        results = [r for r in results if not passed_over(r, NEVER, times, terms.forward)]
    return times, results


def _undated(result: Result | None, times: Timing) -> bool:
    put_off = result is not None and result.status == "postponed"
    return put_off and times.origin is not None and times.start <= times.origin


def _void(game: Game, result: Result | None, times: Timing, terms: Terms) -> Gap | None:
    if result and result.status == "cancelled":
        return Gap.CANCELLED
    if not result or times.origin is None or not terms.covers(game.start_at(times.origin)):
        return None
    delay = (terms.now if _undated(result, times) else times.start) - times.origin
    return Gap.POSTPONED if delay > terms.postponed else None


def _called_off(results: list[Result], times: Timing, terms: Terms) -> bool:
    if times.stood is not None and not 0 < times.stood - (times.origin or 0) <= terms.postponed:
        return True
    then = last_result([r for r in results if r.sealed < min(times.promised, times.start)])
    return then is not None and then.status == "cancelled"


def _id_from(listings: list[Listing]) -> str:
    return next((one for one in listings if one.official), listings[0]).name


def _end_of(text: str) -> int:
    """A bare date ends with its last moment. A column that only shares the name ends nothing."""
    try:
        end = start_of(text)
    except (ValueError, TypeError):
        return -NEVER
    return end.at + DAY if end.day else end.at
