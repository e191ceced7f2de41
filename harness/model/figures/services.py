"""The figures of picks, and of the services that give them."""

from typing import NotRequired, TypedDict

from harness.model.figures.description import Band
from harness.model.figures.findings import Comparison, Doubts, Period


class Mean(TypedDict):
    picks: int
    mean: float | None
    low: float | None
    high: float | None


class Service(TypedDict):
    """One service in one market. Rows come by market, then rank, with the unranked last."""

    service: str
    market: str
    rank: int | None
    picks: int
    won: int
    lost: int
    pushed: int
    # Scored picks that state a probability: the n of `brier` and `log`.
    questions: int
    brier: float | None
    log: float | None
    period: Period | None
    # Paired with the market on its own picks. The interval and p allow for every look and every service.
    against_market: Comparison
    # Whether it is ranked and that interval is below zero, whatever became of missing or overridden results.
    beats_market: bool
    doubts: Doubts | None
    # Picks that claimed more than the best sealed quote and are paid at that, and those with no quote.
    capped: NotRequired[int]
    unquoted: NotRequired[int]
    closing_line_value: Mean
    flat_return: Mean
    calibration: list[Band]
    # Its confidence labels, with the number of picks under each.
    labels: dict[str, int]
    accounting: dict[str, int]
