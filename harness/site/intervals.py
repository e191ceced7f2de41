"""A difference and its interval, as positions across a strip that is centred on zero."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.model.figures.findings import Comparison
from harness.reports.charts.axes import Axis


class Strip(NamedTuple):
    """Positions are percentages of the strip's width."""

    low: float
    point: float
    high: float
    clear_of_zero: bool
    margins: list[float]
    # For a service: whether it is clear of zero on the worse side.
    worse: bool = False


def scale(comparisons: Iterable[Comparison], margin: float = 0) -> Axis:
    ends = [abs(end) for one in comparisons for end in (one["low"], one["difference"], one["high"]) if end]
    reach = max([margin, *ends]) or 1.0
    return Axis(-reach, reach, 5, 95)


def strip(comparison: Comparison, axis: Axis, margins: Iterable[float] = ()) -> Strip | None:
    low, point, high = comparison["low"], comparison["difference"], comparison["high"]
    if low is None or point is None or high is None or low == high:
        return None
    return Strip(axis(low), axis(point), axis(high), low > 0 or high < 0, list(map(axis, margins)))
