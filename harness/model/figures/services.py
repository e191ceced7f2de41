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
    # By the difference from the market. Where no service can be paired with one, by Brier score.
    rank: int | None
    # Whether it is the rival that the others are paired with, which is never ranked.
    benchmark: NotRequired[bool]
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
    # Whether it is in the model confidence set. None if it has no interval, or is the only one with one.
    could_be_best: NotRequired[bool | None]
    # Settled picks that claimed more than the best sealed quote and are paid at that, those with no quote,
    # and those with a quote and no close.
    capped: NotRequired[int]
    unquoted: NotRequired[int]
    unclosed: NotRequired[int]
    closing_line_value: Mean
    # At the prices that quotes bear out. If they bear out none, it is `claimed_return`, and `as_claimed`.
    flat_return: Mean
    as_claimed: NotRequired[bool]
    claimed_return: NotRequired[Mean]
    calibration: list[Band]
    # Its confidence labels, with the number of picks under each.
    labels: dict[str, int]
    accounting: dict[str, int]
