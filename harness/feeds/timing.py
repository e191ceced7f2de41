"""When a paid call is worth its credits. Nothing here assumes that runs come on time."""

from datetime import datetime, timedelta

from harness.model.times import duration
from harness.protocol.forecasters import Quoted

# A doubled run, or `collect` and then `run`, pays once.
LEAST_GAP = timedelta(minutes=10)
# For moments that cannot be known ahead: when a line opens, and when a forecast will be sealed.
PULSE = timedelta(hours=6)
GAME_LENGTH = timedelta(hours=4)
RESULT_REACH = timedelta(days=3)
# When credits are short, a game's first price is taken this long ahead, which outlasts a scheduler's outage.
SAFETY = timedelta(hours=12)
_MISSED = timedelta(hours=3)
_DAY = timedelta(days=1)


def is_foreseen(market: Quoted) -> bool:
    """Whether a game's start tells the moment whose prices a market forecaster takes."""
    return market.at not in ("open", "forecast")


def cutoff(start: datetime, market: Quoted) -> datetime | None:
    return start - (market.lead or timedelta(seconds=1)) if is_foreseen(market) else None


def prices_due(
    start: datetime,
    market: Quoted,
    last: datetime | None,
    now: datetime,
    every: timedelta | None = None,
    missed: bool = False,
    forecast_at: datetime | None = None,
    tolerance: timedelta | None = None,
) -> bool:
    """Whether to take a game's prices now, having last taken them at `last`.

    They are taken once they would be young enough at the cutoff, and again each time the wait for it
    has halved. So those that count are at most twice as old as the best that any run could have got.
    A game that the last call `missed` is asked for again sooner, since it may have no price at all.
    So is one whose first forecast, at `forecast_at`, is too much newer than its prices to be paired.
    With a `tolerance`, they are taken once for safety, and then only if they would be older than that.
    """
    if now >= start or (last and now - last < LEAST_GAP):
        return False
    moment, max_age = cutoff(start, market), duration(market.max_age)
    outrun = market.limits_lag and forecast_at and last and forecast_at - last > duration(market.max_lag)
    if outrun and (moment is None or moment - max_age <= now <= moment):
        return True
    if moment is None:
        every = every or min(PULSE, max_age / 2)
    if every is not None and tolerance is not None:
        every = max(every, min(2 * tolerance, max_age / 2))
    if every is not None and (last is None or now - last >= every):
        return True
    if moment is None or not moment - max_age <= now <= moment:
        return False
    wait, age = moment - now, moment - last if last else timedelta.max
    if tolerance is None:
        return age > max_age or wait <= age * (0.75 if missed else 0.5)
    limits = [tolerance, SAFETY, _MISSED] if missed else [tolerance]
    return (age > max_age and wait <= SAFETY) or any(wait <= limit < age <= max_age for limit in limits)


def result_due(
    start: datetime, last: datetime | None, now: datetime, first: timedelta = GAME_LENGTH, daily: bool = False
) -> bool:
    """Whether to ask for a missing result: `first` after the start, then at doubling intervals or `daily`."""
    gap = _DAY if daily else LEAST_GAP
    if not first <= now - start <= RESULT_REACH + GAME_LENGTH or (last and now - last < gap):
        return False
    if last is None or last - start < first:
        return True
    # At least daily, so that the last chance is not stepped over.
    return now - last >= min(last - start, _DAY)
