"""When each game starts, when each row was written, and the zone of both."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Literal

from harness.reading.cells import Unreadable, folded, remembered
from harness.reading.layouts.headers import words_of
from harness.reading.options import Options
from harness.reading.suggesting.columns import Profile, Profiles
from harness.reading.suggesting.draft import Draft
from harness.reading.values.dates import ZONES, Calendar, moment_or_day

_CLOCK = r"\d\d?(:\d\d.{0,12}| ?[ap]m.{0,4})|tb[ad]"
_SMALL_HOURS = r"(?i)(^|[ T])0(0:[1-5]\d|[1-4]:\d\d)(?!.*[ap]m)"
_IN_UTC = r".*\d:\d\d(:[\d.]+)? ?(z|utc|\+00:?00)"
_ZONES = {
    **ZONES,
    **dict.fromkeys(["est", "edt", "eastern"], ZONES["et"]),
    **dict.fromkeys(["pst", "pdt"], ZONES["pt"]),
    **dict.fromkeys(["cet", "cest"], "Europe/Berlin"),
}
ORDERS = ("dmy", "mdy")
_LENIENT = Calendar(zone=UTC, dates_from=date(2000, 1, 1))


@remembered
def readings(cell: str) -> dict[str, date]:
    """What a cell would be, by each order of day and month in which it can be read."""
    found = {}
    undated = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", "", folded(cell))
    for order in ORDERS:
        with suppress(Unreadable):
            found[order] = moment_or_day(undated, replace(_LENIENT, order=order))
    return found


def _kind(cell: str) -> Literal["day", "local", "zoned"] | None:
    for order, when in readings(cell).items():
        if not isinstance(when, datetime):
            return "day"
        with suppress(Unreadable):
            moment_or_day(cell, replace(_LENIENT, zone=None, order=order))
            return "zoned"
        return "local"
    return None


def _is_dated(column: Profile) -> bool:
    return column.mostly(readings)


def _to_the_second(column: Profile) -> bool:
    """No game is scheduled so finely, but a program writes the time that it ran so."""
    return column.like(r".*\d:\d\d:(?!00(\.0+)?(\D|$))\d\d.*")


def _lacks_zone(column: Profile) -> bool:
    clock = column.like(_CLOCK)
    return any(_kind(f"2000-01-01 {cell}" if clock else cell) == "local" for cell in set(column.filled))


def _headed_zone(column: Profile) -> str | None:
    return next((_ZONES[word] for word in words_of(column.header).split() if word in _ZONES), None)


def suggest_start(columns: Profiles, draft: Draft, options: Options) -> None:
    def placed(column: Profile) -> bool:
        return bool(options.timezone or _headed_zone(column)) or not _lacks_zone(column)

    def rank(column: Profile) -> tuple[bool, ...]:
        timed = not column.mostly(lambda cell: _kind(cell) == "day")
        return column.whole.has_nulls(), not placed(column), not column.says("start game"), not timed

    allows = "game zone date time start home"
    starts = columns.find(
        "date|time|start", allows, lambda each: _is_dated(each) and not _to_the_second(each)
    )
    unheaded = [
        *columns.find("date", allows, lambda each: _is_dated(each) and not _to_the_second(each), named=True),
        *columns.find("", "", lambda each: not each.is_number() and _is_dated(each), named=True),
    ]
    if not (starts or unheaded):
        return
    start = min(starts or unheaded, key=rank)
    clock = columns.first("time|start", allows, lambda each: each.like(_CLOCK) and not _to_the_second(each))
    if clock and placed(clock) and start.mostly(lambda cell: _kind(cell) == "day"):
        draft.put("columns.start", f"{start.header} + {clock.header}", start, clock)
    elif clock and not placed(clock) and ":" not in start.filled[0]:
        draft.read("start", start, f"for the time too, add `+ {clock.header}` and its `timezone`")
    else:
        draft.read("start", start, "" if starts else "that this is the day of the game")


def stamp_of(columns: Profiles, draft: Draft, topic: str) -> Profile | None:
    """When a row's forecast or price was written. `topic` holds the meanings that its header may have."""
    allows = f"date time zone best stamp {topic}"
    stamps = [
        *columns.find(f"stamp|{'|'.join(topic.split())}", allows, _is_stamp),
        *columns.find("date|time", allows, lambda each: _is_dated(each) and _to_the_second(each), named=True),
    ]
    spare = [each for each in stamps if each not in draft.columns("start")]
    return min(spare, key=lambda each: (each.whole.has_nulls(), _lacks_zone(each)), default=None)


def _is_stamp(column: Profile) -> bool:
    return column.says("stamp updated date time") and _is_dated(column)


def suggest_zone(columns: Profiles, draft: Draft, options: Options) -> None:
    local = [column for column in draft.columns("start|made_at|quoted_at") if _lacks_zone(column)]
    zones = {_headed_zone(column) or options.timezone for column in local}
    headers = " and ".join(dict.fromkeys(column.header for column in local))
    # No game starts in the small hours, but in UTC an American evening does.
    starts = [each for each in local if each in draft.columns("start") and not _headed_zone(each)]
    elsewhere = any(re.search(_SMALL_HOURS, cell) for each in starts for cell in each.filled)
    if elsewhere and local == starts and any(each.like(_IN_UTC) for each in columns.all):
        draft.put("timezone", "UTC", check=f"that {headers} is in UTC, as the file's other times are")
    elif None in zones or len(zones) > 1 or elsewhere:
        draft.ask("timezone", f"the zone of {headers}, such as America/New_York or UTC", "UTC")
    elif zone := next(iter(zones), None):
        headed = all(map(_headed_zone, local))
        draft.put("timezone", zone, check="" if headed else f"that {headers} is in the lab's zone")
