"""Figures as a page prints them. One that does not exist is a dash."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from math import floor, log10

from harness.model import prose
from harness.model.figures.description import Band
from harness.model.figures.findings import Period
from harness.model.times import in_words

DASH = "–"
# With more decimal places than this, a figure is written as a power of ten.
MOST_PLACES = 8
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def places_for(size: float | None, digits: int = 2) -> int:
    """The decimal places that show so many digits of `size`, and never fewer than four."""
    return max(4, digits - 1 - floor(log10(abs(size)))) if size else 4


def places_apart(values: Iterable[float | None]) -> int:
    """The decimal places, from four to six, that tell these scores apart."""
    distinct = {round(value, 6) for value in values if value is not None}
    return next((n for n in (4, 5) if len({round(value, n) for value in distinct}) == len(distinct)), 6)


def figure(value: float | None, places: int | None = None, plus: str = "") -> str:
    """
    >>> figure(0.22314), figure(-0.0000811), figure(1.026e-22), figure(-1e-5, 4), figure(None)
    ('0.2231', '−0.000081', '1.03 × 10⁻²²', '0.0000', '–')
    """
    if value is None:
        return DASH
    places = places_for(value) if places is None else places
    if places > MOST_PLACES and 0 < abs(value) < 1e-4:
        digits, exponent = f"{abs(value):.2e}".split("e")
        size = f"{digits} × 10{str(int(exponent)).translate(_RAISED)}"
    else:
        size = f"{abs(value):.{min(places, MOST_PLACES)}f}"
    return size if not size.strip("0.") else f"{'−' if value < 0 else plus}{size}"


def signed(value: float | None, places: int | None = None) -> str:
    return figure(value, places, "+")


def interval(low: float | None, high: float | None, places: int | None = None) -> str:
    return DASH if low is None or high is None else f"{signed(low, places)} to {signed(high, places)}"


def percent(value: float | None, places: int = 1, plus: str = "") -> str:
    """
    >>> percent(0.6694), percent(0.025, plus="+"), percent(-0.0001)
    ('66.9%', '+2.5%', '0.0%')
    """
    return DASH if value is None else f"{figure(value * 100, places, plus)}%"


def band_edges(band: Band) -> str:
    return "{:g}–{:g}%".format(*(edge * 100 for edge in band["edges"]))


def chance(value: float) -> str:
    """A rough probability, which rounding never turns into a certainty.

    >>> chance(0.9991), chance(0.31), chance(0.001)
    ('over 99%', '31%', 'under 1%')
    """
    return "over 99%" if value > 0.99 else "under 1%" if value < 0.01 else percent(value, 0)


def p_value(p: float | None) -> str:
    """
    >>> p_value(0.031), p_value(0.0496), p_value(0.00002), p_value(0.52)
    ('0.031', '0.0496', 'under 0.0001', '0.52')
    """
    if p is None:
        return DASH
    return "under 0.0001" if p < 0.0001 else f"{p:.3g}"


def count(number: int | None) -> str:
    return DASH if number is None else f"{number:,}"


def period(span: Period | None) -> str:
    if span is None:
        return DASH
    return prose.days(date.fromisoformat(span["first"]), date.fromisoformat(span["last"]))


def months(span: Period | None) -> str:
    """A period short enough for a table.

    >>> months({"first": "2024-03-07", "last": "2024-09-28"})
    'Mar–Sep 2024'
    """
    if span is None:
        return DASH
    ends = map(date.fromisoformat, (span["first"], span["last"]))
    first, last = (f"{prose.month(end)[:3]} {end.year}" for end in ends)
    return first if first == last else f"{first.removesuffix(last[3:])}–{last}"


def moment(when: str | datetime) -> str:
    return prose.moment(datetime.fromisoformat(when) if isinstance(when, str) else when)


def lead(seconds: float | None) -> str:
    return DASH if seconds is None else in_words(timedelta(seconds=seconds))
