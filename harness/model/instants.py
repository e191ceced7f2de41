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
    # The date's ordinal, if the row gave no time.
    day: int | None = None


@lru_cache(maxsize=100_000)
def start_of(text: str) -> Start:
    """
    >>> start_of("1970-01-01T00:00:01Z"), start_of("1970-01-01-01:00").at == HOUR
    (Start(at=1000000, day=None), True)
    """
    if "T" in text:
        return Start(ticks(datetime.fromisoformat(text)))
    first_moment = datetime.fromisoformat(f"{text[:10]}T00:00{text[10:]}")
    return Start(ticks(first_moment), first_moment.toordinal())


SAME, DRIFTED, NEXT_DAY = range(3)


def closeness(one: Start, other: Start) -> int | None:
    """How well two starts agree: SAME, DRIFTED, NEXT_DAY (a date in another zone), or not at all."""
    if one.day and other.day:
        return {0: SAME, 1: NEXT_DAY}.get(abs(one.day - other.day))
    if not one.day and not other.day:
        # 14 hours covers a wrong time zone, and stops short of a series' night game and next day game.
        gap = abs(one.at - other.at)
        return SAME if gap <= SAME_START else DRIFTED if gap <= 14 * HOUR else None
    dated, timed = (one, other) if one.day else (other, one)
    # A date in UTC is often an American date whose zone nobody set, and its evening runs past midnight.
    length = 32 * HOUR if dated.at % DAY == 0 else DAY
    offset = timed.at - dated.at
    return SAME if 0 <= offset < length else NEXT_DAY if -DAY <= offset < 2 * DAY else None
