"""What a month of prices will cost, found by running the feed's own rules over a typical schedule."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from harness.feeds import budget
from harness.feeds.timing import RESULT_REACH, cutoff, is_foreseen, prices_due, result_due
from harness.model.times import duration
from harness.protocol.forecasters import Quoted

DAYS = 31
_FIRST = datetime(2027, 1, 1, tzinfo=UTC)
# The workflow's schedule in a public repository.
_FIRST_RUN, _RUNS_EVERY = timedelta(minutes=7), timedelta(minutes=30)
_LISTED, _PLAYED = timedelta(days=7), timedelta(hours=3.5)


class Month(NamedTuple):
    """The shape of a league's busiest month."""

    games: int
    days: int
    # Its different start times, and the minutes between two on one day.
    starts: int
    gap: int

    def schedule(self) -> list[datetime]:
        slots = [
            _FIRST
            + timedelta(days=n % self.days * DAYS // self.days, hours=13, minutes=n // self.days * self.gap)
            for n in range(self.starts)
        ]
        return sorted(slots[n % self.starts] for n in range(self.games))


MONTHS = {
    "nfl": Month(73, 17, 36, 205),
    "ncaaf": Month(280, 18, 90, 45),
    "nba": Month(237, 31, 145, 30),
    "wnba": Month(64, 21, 53, 120),
    "ncaab": Month(1500, 31, 420, 30),
    "mlb": Month(410, 31, 320, 25),
    "nhl": Month(235, 31, 146, 60),
    "afl": Month(38, 16, 35, 180),
    "epl": Month(66, 19, 39, 150),
    "championship": Month(75, 17, 27, 150),
    "league-one": Month(74, 14, 19, 150),
    "league-two": Month(74, 12, 18, 130),
    "scottish-premiership": Month(36, 13, 17, 80),
    "bundesliga": Month(42, 15, 24, 120),
    "bundesliga-2": Month(36, 12, 16, 450),
    "la-liga": Month(46, 19, 43, 135),
    "la-liga-2": Month(61, 21, 46, 150),
    "serie-a": Month(58, 21, 52, 165),
    "serie-b": Month(49, 13, 28, 135),
    "ligue-1": Month(36, 13, 30, 125),
    "ligue-2": Month(36, 12, 16, 360),
    "eredivisie": Month(38, 14, 34, 135),
    "primeira-liga": Month(42, 19, 39, 150),
    "mls": Month(94, 11, 48, 60),
    **dict.fromkeys(["ucl", "uel"], Month(36, 4, 9, 135)),
}


@dataclass
class Spending:
    credits: int = 0
    # Whether a call was due when the plan's credits were spent.
    ran_out: bool = False
    # When prices were taken: for all games under None, and for one game under its place in the schedule.
    calls: dict[int | None, list[datetime]] = field(default_factory=dict)

    def last(self, game: int | None) -> datetime | None:
        return self.calls[game][-1] if game in self.calls else None

    def ages(self, starts: Sequence[datetime], moment: Quoted) -> list[timedelta | None]:
        """How old each game's prices were at its cutoff, or None where it had none young enough."""
        ages = []
        for place, start in enumerate(starts):
            calls, at = self.calls.get(place, self.calls.get(None, [])), cutoff(start, moment) or start
            age = at - calls[before - 1] if (before := bisect_right(calls, at)) else None
            ages.append(age if age is not None and age <= duration(moment.max_age) else None)
        return ages


def half_hourly(starts: Sequence[datetime]) -> list[datetime]:
    """The runs of the month in which these games begin."""
    first = starts[0].replace(day=1, hour=0, minute=0, second=0) + _FIRST_RUN
    runs = (first + n * _RUNS_EVERY for n in range(timedelta(days=DAYS) // _RUNS_EVERY))
    return [run for run in runs if run.month == first.month]


def spend(
    starts: Sequence[datetime],
    runs: Sequence[datetime],
    moments: Sequence[Quoted],
    costs: budget.Costs,
    every: timedelta | None = None,
    plan: int | None = None,
) -> Spending:
    """A month's calls for games at these sorted `starts`. With a `plan`, they are paced to its credits."""
    spent, scored = Spending(), None
    leads = [duration(one.max_age) + (one.lead or timedelta(0)) for one in moments]
    ahead = _LISTED if every or not all(map(is_foreseen, moments)) else max(leads)
    for now in runs:
        tolerance = None
        if plan is not None:
            least, days = budget.least_a_day(costs, starts, now), budget.days_left(now, starts[-1].date())
            tolerance = budget.tolerance(plan - spent.credits, plan, least, days)

        due = partial(_due, moments, now, every, tolerance)
        coming = range(bisect_right(starts, now), bisect_right(starts, now + ahead))
        waiting = starts[
            bisect_left(starts, scored - _PLAYED if scored else now - RESULT_REACH) : coming.start
        ]
        if costs.scores and any(
            result_due(start, scored, now, daily=tolerance is not None) for start in waiting
        ):
            spent.credits, scored = spent.credits + costs.scores, now
        calls: list[tuple[int | None, int]] = [
            (g, costs.one_game) for g in coming if costs.one_game and due(starts[g], spent.last(g))
        ]
        if costs.all_games and any(due(start, spent.last(None)) for start in {starts[g] for g in coming}):
            calls.append((None, costs.all_games))
        for game, cost in calls:
            if plan is None or spent.credits + cost <= plan:
                spent.credits += cost
                spent.calls.setdefault(game, []).append(now)
            else:
                spent.ran_out = True
    return spent


def _due(
    moments: Sequence[Quoted],
    now: datetime,
    every: timedelta | None,
    tolerance: timedelta | None,
    start: datetime,
    last: datetime | None,
) -> bool:
    return any(prices_due(start, moment, last, now, every, tolerance=tolerance) for moment in moments)
