"""What a test of one hypothesis finds."""

from typing import Literal, NotRequired, TypedDict

from harness.model.figures.bets import BetFigures

Verdict = Literal["pending", "supported", "contradicted", "inconclusive"]
# Where a question can end, in order: the first that applies wins.
STATES = ("unmatched", "void", "push", "late", "unforecast", "unpriced", "pending", "scored")
# The claims that have a margin, and on which sides of zero it lies.
MARGIN_SIDES = {"no_worse": [1], "equivalent": [1, -1]}


class Period(TypedDict):
    first: str
    last: str


class Comparison(TypedDict):
    questions: int
    games: int
    forecaster_score: float | None
    against_score: float | None
    difference: float | None
    se: float | None
    low: float | None
    high: float | None
    p: float | None


class RunningPoint(TypedDict):
    games: int
    difference: float
    low: float | None
    high: float | None


class Reason(TypedDict):
    state: str
    reason: str
    questions: int


class MissingResults(TypedDict):
    """The verdict under each way that questions still open after their grace could have gone."""

    questions: int
    settled: Verdict
    best: Verdict
    worst: Verdict


class Overrides(TypedDict):
    """A test with and without the entries that overrode a sealed fact after a game had started."""

    verdict_with: Verdict
    verdict_without: Verdict
    without: Comparison


class Doubts(TypedDict):
    """Questions that rest on the author's word after the start, and the verdict at their worst."""

    voided: int
    # Decided by a settlement with no result or stat behind it.
    settled: int
    # Let in by a games row or a `where` value that was first sealed after the start.
    let_in: int
    verdict: Verdict


class Details(TypedDict, total=False):
    """What only some tests have."""

    # Where a cluster is not a game: how many there are.
    clusters: int
    # Whether a distribution was scored against a single number, which is an easy rival.
    against_a_point: bool
    # Of a gain: minus `difference`, so that above zero is good.
    mean: float | None
    bets: BetFigures
    profit_curve: list[tuple[int, float, float]]


class Finding(Comparison, Details):
    """One hypothesis. Its claim, forecasters, score and expectation are in the protocol."""

    p_adjusted: float | None
    verdict: Verdict
    # Why a verdict is inconclusive, or is still pending although the hypothesis has stopped.
    because: (
        Literal[
            "chance",
            "correction",
            "unconfirmed",
            "few_games",
            "identical",
            "missing_results",
            "unmatched",
            "overrides",
            "lost",
            "withdrawn",
            "other_hypotheses",
        ]
        | None
    )
    stopped: bool
    period: Period | None
    # The standard error if questions were independent, and the guarded one behind p and the interval.
    plain_se: float | None
    guarded_se: float | None
    effective_games: float | None
    # Of the encompassing regression, for `adds_information`.
    coefficient: float | None
    coefficient_se: float | None
    accounting: dict[str, int]
    reasons: list[Reason]
    missing_results: MissingResults | None
    # Only where such entries change a figure.
    overrides: NotRequired[Overrides | None]
    # Only where their worst case changes the verdict.
    doubts: Doubts | None
    running: list[RunningPoint]
