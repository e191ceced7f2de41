"""Making a month's credits last. Prices grow older before any game goes without."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta

FREE_PLAN = 500
SCORES_COST, PAST_FACTOR = 2, 10
# The most calls that it takes to give every game of a day some price, and each game its props.
LEAST_CALLS_A_DAY, LEAST_CALLS_A_GAME = 3, 1.1
# By the share of its allowance that a month still has: how old a price may grow before it is taken again.
_TOLERANCES = {
    0.9: None,
    0.8: timedelta(minutes=45),
    0.65: timedelta(minutes=90),
    0.5: timedelta(hours=3),
    0.3: timedelta(hours=6),
}
_LEAST = timedelta(days=365)
_WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Costs:
    """The credits of each kind of call for one league."""

    all_games: int
    one_game: int
    scores: int

    def least(self, days: float, games: float) -> float:
        """What so many games, on so many days, cost at the least."""
        a_day = self.all_games * LEAST_CALLS_A_DAY + self.scores
        return days * a_day + games * self.one_game * LEAST_CALLS_A_GAME


def least_a_day(costs: Costs, starts: Collection[datetime], now: datetime) -> float:
    """Going by the week before or the week after, whichever is dearer. Games are listed only days ahead."""
    weeks = ([start for start in starts if edge <= start < edge + _WEEK] for edge in (now - _WEEK, now))
    return max(costs.least(len({start.date() for start in week}), len(week)) for week in weeks) / _WEEK.days


def days_left(now: datetime, last: date) -> float:
    """Until credits are renewed, on the first of the month, or until no game is needed."""
    renewed = (now.replace(day=1) + timedelta(days=31)).replace(day=1).date()
    end = datetime.combine(min(renewed, last + timedelta(days=2)), datetime.min.time(), now.tzinfo)
    return max((end - now) / timedelta(days=1), 0.5)


def tolerance(left: int, plan: int, least: float, days: float) -> timedelta | None:
    """How old a price may be at its cutoff, or None while credits allow the freshest.

    The least that the days left will cost is set aside, and the rest is spent at an even pace.

    >>> tolerance(250, 500, 5, 15), tolerance(200, 500, 5, 15)
    (None, datetime.timedelta(seconds=5400))
    """
    spare, allowance = left - least * (days + 1), max(plan / 31 - least, 1) * days
    return next((age for share, age in _TOLERANCES.items() if spare >= share * allowance), _LEAST)
