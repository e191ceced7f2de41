"""Clocks, moments and durations. Every moment in the package is zone-aware."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

Clock = Callable[[], datetime]

_UNITS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
_WORDS = {"w": "week", "d": "day", "h": "hour", "m": "minute", "s": "second"}
_TERM = r"(\d{1,6}(?:\.\d{1,6})?) ?(weeks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[wdhms]) ?"
_LONGEST = timedelta(days=3_660)


def system_clock() -> datetime:
    return datetime.now(UTC)


def iso(moment: datetime) -> str:
    """
    >>> iso(datetime.fromisoformat("2027-09-09T20:20-04:00"))
    '2027-09-10T00:20:00Z'
    """
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def duration(text: str) -> timedelta:
    """
    >>> duration("1h30m") == duration("90 minutes") == timedelta(minutes=90)
    True
    """
    text = text.strip().lower()
    if text != "0" and (len(text) > 40 or not re.fullmatch(f"(?:{_TERM})+", text)):
        raise ValueError(f"`{text[:40]}` is not a duration. Write it like 30m, 1h or 14d.")
    seconds = sum(float(count) * _UNITS[unit[0]] for count, unit in re.findall(_TERM, text))
    if seconds > _LONGEST.total_seconds():
        raise ValueError(f"`{text}` is over ten years. Give a shorter duration.")
    return timedelta(seconds=seconds)


def in_words(span: timedelta) -> str:
    """A duration for a reader, in the largest unit that suits it.

    >>> [in_words(duration(text)) for text in ("1h", "90m", "48h", "14d")]
    ['1 hour', '90 minutes', '48 hours', '14 days']
    """
    seconds = span.total_seconds()
    unit = "d" if seconds > 172_800 else "h" if seconds >= 7_200 or seconds == 3_600 else "m"
    count = round(seconds / _UNITS[unit], 1)
    return f"{count:g} {_WORDS[unit]}{'' if count == 1 else 's'}"
