"""The order of day and month, and the year, where a file's dates leave them open."""

import re
from contextlib import suppress
from datetime import date, timedelta

from harness.reading.cells import folded
from harness.reading.options import Options
from harness.reading.suggesting.columns import Profile
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.times import ORDERS, readings
from harness.reading.values.dates import YEARLESS

_FORTNIGHT = 14
_DAY_IN_NAME = re.compile(r"(?<!\d)(20\d\d)[-_]?(\d\d)[-_]?(\d\d)(?!\d)")


def _day_in(name: str) -> date | None:
    with suppress(ValueError):
        return date(*map(int, found.groups())) if (found := _DAY_IN_NAME.search(name)) else None
    return None


def _is_yearless(column: Profile) -> bool:
    return column.mostly(lambda cell: YEARLESS.fullmatch(folded(cell)))


def _days(column: Profile, order: str) -> set[date]:
    found = (each[order] for each in map(readings, column.kinds) if order in each)
    return {date.fromordinal(each.toordinal()) for each in found}


def _is_near(column: Profile, order: str, named: date) -> bool:
    """Whether, read in this order, its dates are all about the day in the file's name."""
    # Dates with no year are read as of 2000.
    middle = named.replace(year=2000) if _is_yearless(column) else named
    days = _days(column, order)
    return bool(days) and all(abs((day - middle).days) < _FORTNIGHT for day in days)


def _open_order(column: Profile) -> bool:
    found = list(map(readings, column.kinds))
    return not any(len(each) == 1 for each in found) and any(len(set(each.values())) > 1 for each in found)


def _suggest_order(column: Profile, draft: Draft, named: date | None) -> None:
    """Three days of one fortnight would be, the other way round, one day in each of three months."""
    for order in ORDERS:
        days = _days(column, order)
        together = len(days) >= 3 and (max(days) - min(days)).days < _FORTNIGHT
        if together or (named and _is_near(column, order, named)):
            return draft.put("date_order", order)
    return draft.ask("date_order", f"dmy or mdy, for {column.filled[0]}", "mdy")


def suggest_calendar(draft: Draft, options: Options, name: str) -> None:
    """`name` is the file's, which may hold the day on which it was written."""
    timed, named = draft.columns("start|made_at|quoted_at"), _day_in(name)
    if not options.date_order and (unordered := next(filter(_open_order, timed), None)):
        _suggest_order(unordered, draft, named)
    if not (yearless := list(filter(_is_yearless, timed))):
        return
    if named and all(any(_is_near(each, order, named) for order in ORDERS) for each in yearless):
        first = named - timedelta(_FORTNIGHT)
        draft.put("dates_from", str(first), check="told from the file's name; change it for a later season")
    else:
        question = "the dates have no year, so give a day just before the first, like 2027-09-01"
        draft.ask("dates_from", question)
