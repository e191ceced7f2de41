"""Time inside a grading: whole microseconds since 1970, which compare exactly and quickly."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from harness.model.times import duration

_TICK = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

SECOND = 1_000_000
HOUR = 3_600 * SECOND
DAY = 24 * HOUR
NEVER = 2**62
# Two times this close are one start.
SAME_START = 3 * HOUR // 2
# This covers a wrong time zone, and stops short of a series' night game and next day game.
_WRONG_ZONE = 14 * HOUR
# A date in UTC is often an American date whose zone nobody set, and its evening runs past midnight.
_AMERICAN_EVENING = 8 * HOUR
# No league plays before this hour of its own day.
_FIRST_GAME = 10 * HOUR


def ticks(moment: datetime) -> int:
    return (moment - _EPOCH) // _TICK


def span(text: str) -> int:
    return duration(text) // _TICK


def moment_of(count: int) -> datetime:
    return _EPOCH + int(count) * _TICK


def day_of(count: int, zone: ZoneInfo) -> date:
    return moment_of(count).astimezone(zone).date()


def midnight(day: date, zone: ZoneInfo) -> int:
    return ticks(datetime.combine(day, time(), zone))


class Start(NamedTuple):
    """A start as one row gives it. A bare date counts as its first moment."""

    at: int
    # If the row gave no time: the date's ordinal, and when that day is over.
    day: int | None = None
    until: int = 0

    def date_in(self, zone: ZoneInfo) -> date:
        """A bare date is that day in any zone."""
        return date.fromordinal(self.day) if self.day else day_of(self.at, zone)


@lru_cache(maxsize=100_000)
def start_of(text: str, league_zone: str | None = None) -> Start:
    """A date in UTC is a day of the league's own calendar. One in another zone may be a day of either.

    >>> start_of("1970-01-01T00:00:01Z").at == SECOND, start_of("1970-01-01-01:00").at == HOUR
    (True, True)
    >>> start_of("1970-01-01+00:00", "America/New_York").at // HOUR
    5
    """
    if "T" in text:
        return Start(ticks(datetime.fromisoformat(text)))
    given = datetime.fromisoformat(f"{text[:10]}T00:00{text[10:]}")
    at, day, in_utc = ticks(given), given.toordinal(), not given.utcoffset()
    if league_zone is None:
        return Start(at, day, at + DAY + _AMERICAN_EVENING * in_utc)
    own = midnight(given.date(), ZoneInfo(league_zone))
    if in_utc:
        return Start(own, day, own + DAY)
    return Start(min(at, own + _FIRST_GAME), day, max(at, own) + DAY)


SAME, HOURS_APART, A_DAY_APART = range(3)


def closeness(one: Start, other: Start) -> int | None:
    """How well two starts agree, if at all. Times are hours apart, and a date is a day apart."""
    if one.day and other.day:
        return {0: SAME, 1: A_DAY_APART}.get(abs(one.day - other.day))
    if not one.day and not other.day:
        gap = abs(one.at - other.at)
        return SAME if gap <= SAME_START else HOURS_APART if gap <= _WRONG_ZONE else None
    dated, timed = (one, other) if one.day else (other, one)
    if dated.at <= timed.at < dated.until:
        return SAME
    return A_DAY_APART if dated.at - DAY <= timed.at < dated.at + 2 * DAY else None
