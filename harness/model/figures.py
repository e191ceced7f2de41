"""What a grading holds: the JSON that is stored, printed by `grade --json` and shown on pages.

A figure that does not exist is None. Moments are ISO 8601 in UTC, and days are in the lab's zone.
"""

from typing import Literal, NotRequired, TypedDict

Verdict = Literal["pending", "supported", "contradicted", "inconclusive"]
State = Literal["waiting", "interim", "final", "correction", "withdrawn"]
Evidence = Literal["witnessed", "recorded", "claimed"]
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


class Finding(Comparison):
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


class Scores(TypedDict):
    questions: int
    games: int
    brier: float | None
    log: float | None
    # Median seconds between this forecaster's number and the start; None where rows give no time.
    lead: float | None
    # A favourite with no `rate`: the rate that the sample gave it, by league.
    rates: NotRequired[dict[str, float]]


class Group(TypedDict):
    """Scores on the common questions of one value of a column."""

    value: str
    period: Period | None
    scores: dict[str, Scores]


class Band(TypedDict):
    edges: list[float]
    questions: int
    games: int
    forecast: float
    rate: float
    # The rate minus the forecast. `low` and `high` bound the rate.
    gap: float
    low: float | None
    high: float | None


class Murphy(TypedDict):
    """Brier = reliability − resolution + uncertainty + remainder."""

    brier: float
    reliability: float
    resolution: float
    uncertainty: float
    remainder: float


class OutcomeScores(TypedDict):
    """One outcome of a market with more than two, taken as a yes-or-no question."""

    outcome: str
    questions: int
    rate: float
    forecast: dict[str, float]
    brier: dict[str, float]


class MarketDetail(TypedDict):
    """For 1x2 and score: each outcome alone, and calibration with the outcomes pooled."""

    outcomes: list[OutcomeScores]
    calibration: dict[str, list[Band]]


class BetaGrid(TypedDict):
    forecasters: list[str]
    questions: int
    # best[a][b] indexes `forecasters`; None is a tie.
    best: list[list[int | None]]


class Description(TypedDict):
    # `market` and `league` appear unasked when the sample has several.
    by: dict[str, list[Group]]
    # Two-way questions only; `markets` has the others.
    calibration: dict[str, list[Band]]
    markets: dict[str, MarketDetail]
    # Forecaster, then `banded` or `isotonic`. Empty unless asked for.
    decomposition: dict[str, dict[str, Murphy]]
    beta_grid: BetaGrid | None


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


class AfterStart(TypedDict):
    """Questions of one game that an entry sealed after its start took out, let in or changed."""

    game: str
    effect: Literal["taken out", "let in", "changed"]
    cause: str
    questions: list[str]


class Amendment(TypedDict):
    version: int
    entry: int
    at: str
    reason: str
    # One line a changed key, such as `stop.games: 200 → 300`.
    changes: list[str]
    games_started: int
    # Whether it came before the first sample game, and so replaced the registered test.
    registered: bool


class Withdrawal(TypedDict):
    at: str
    reason: str
    games_started: int


class Retraction(TypedDict):
    entry: int
    source: str
    at: str
    reason: str


class Progress(TypedDict):
    """The sample's games. After a stop, only those up to it."""

    started: int
    scored: int


class Analysis(TypedDict):
    """What one version of a protocol finds."""

    finished: bool
    progress: Progress
    period: Period | None
    scores: dict[str, Scores]
    hypotheses: dict[str, Finding]
    # With no hypotheses: where every question went, for all the forecasters or a leaderboard's picks.
    accounting: dict[str, int] | None
    reasons: list[Reason]
    # By market forecaster: the books' quotes that were left out for an impossible sum.
    impossible_quotes: dict[str, int]
    describe: Description
    leaderboard: list[Service]
    after_start: list[AfterStart]
    # The entries that bear on it and were lost, or were redated after a wrong clock.
    lost: list[int]
    redated: list[int]
    evidence: Evidence


class Figures(Analysis):
    """A pure function of the frozen protocol, the ledger up to one entry and the grading time."""

    # The version that the verdicts rest on.
    version: int
    amendments: list[Amendment]
    # The latest version's analysis, where that came too late to be the registered one. Exploratory.
    amended: Analysis | None
    withdrawal: Withdrawal | None


class Provenance(TypedDict):
    """What the figures rest on. A change here alone makes no new report."""

    # Time-stamp authorities, where the evidence is `witnessed`.
    authorities: list[str]
    credits: list[str]
    # Whether any batch used is withheld, so that no row may be published.
    withheld: bool
    retractions: list[Retraction]
    skipped_rows: int
    # Why the sample holds no game, if it holds none.
    empty_because: str | None


class Corrects(TypedDict):
    report: str
    # New rows, or a release whose rules give another result from the same rows.
    causes: list[Literal["data", "release"]]


class Grading(Figures, Provenance):
    protocol: str
    title: str
    mode: Literal["forward", "retrospective"]
    exploratory: bool
    state: State
    graded_at: str
    # The last entry that it saw, and that entry's hash.
    upto: int
    head: str
    # Relative to the lab. None while the protocol is waiting for its first game.
    report: str | None
    corrects: Corrects | None


class Correlation(TypedDict):
    """How much the outcomes of a game's questions have in common, and what that does to power."""

    value: float
    low: float
    high: float
    # The finished games that it was estimated from. With none, it is assumed.
    games: int
    # At `low` and at `high`.
    games_needed: list[int | None]
    power: list[float] | None


class Power(TypedDict):
    """What one hypothesis can hope to show. `games_needed` is for 80% power."""

    # `lab`: forecasts and prices, no outcomes. `finished`: a graded protocol. `stated`: the caller's
    # figures. `typical`: nothing to go on, so a forecaster that differs by 5 points a question is assumed.
    basis: Literal["lab", "finished", "stated", "typical"]
    basis_games: int
    # The expected size of the difference, if `forecaster` is the truth (or as stated).
    difference: float | None
    games_needed: int | None
    # With the truth three quarters of the way from `against` to `forecaster`.
    games_needed_if_partly_right: int | None
    planned_games: int | None
    detectable_difference: float | None
    power: float | None
    # Under `cluster: day`: the days of equal size that the sample is worth, at most.
    planned_days: float | None
    # None with one question a game, or where a standard error allows for it already.
    correlation: Correlation | None
    curve: list[tuple[int, float]]
