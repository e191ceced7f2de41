"""When a paid call is worth its credits. Nothing here assumes that runs come on time."""

from datetime import datetime, timedelta

from harness.model.times import duration
from harness.protocol.forecasters import Market

# A doubled run, or `collect` and then `run`, pays once.
LEAST_GAP = timedelta(minutes=10)
# For moments that cannot be known ahead: when a line opens, and when a forecast will be sealed.
PULSE = timedelta(hours=6)
GAME_LENGTH = timedelta(hours=4)
RESULT_REACH = timedelta(days=3)


def cutoff(start: datetime, market: Market) -> datetime | None:
    """The moment whose prices a market forecaster takes, if the start tells it."""
    if market.at in ("open", "forecast"):
        return None
    return start - (market.lead or timedelta(seconds=1))


def prices_due(
    start: datetime,
    market: Market,
    last: datetime | None,
    now: datetime,
    every: timedelta | None = None,
    missed: bool = False,
    forecast_at: datetime | None = None,
) -> bool:
    """Whether to take a game's prices now, having last taken them at `last`.

    They are taken once they would be young enough at the cutoff, and again each time the wait for it
    has halved. So those that count are at most twice as old as the best that any run could have got.
    A game that the last call `missed` is asked for again sooner, since it may have no price at all.
    So is one whose first forecast, at `forecast_at`, is too much newer than its prices to be paired.
    """
    if now >= start or (last and now - last < LEAST_GAP):
        return False
    moment, max_age = cutoff(start, market), duration(market.max_age)
    outrun = market.limits_lag and forecast_at and last and forecast_at - last > duration(market.max_lag)
    if outrun and (moment is None or moment - max_age <= now <= moment):
        return True
    if moment is None:
        every = every or min(PULSE, max_age / 2)
    if every is not None and (last is None or now - last >= every):
        return True
    if moment is None or not moment - max_age <= now <= moment:
        return False
    return (
        last is None or moment - last > max_age or moment - now <= (moment - last) * (0.75 if missed else 0.5)
    )


def result_due(start: datetime, last: datetime | None, now: datetime) -> bool:
    """Whether to ask for a missing result: when the game should be over, then at doubling intervals."""
    if not GAME_LENGTH <= now - start <= RESULT_REACH + GAME_LENGTH or (last and now - last < LEAST_GAP):
        return False
    if last is None or last - start < GAME_LENGTH:
        return True
    # At least daily, so that the last chance is not stepped over.
    return now - last >= min(last - start, timedelta(days=1))
