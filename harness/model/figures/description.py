"""The figures that carry no verdict."""

from typing import NotRequired, TypedDict

from harness.model.figures.findings import Period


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
    """For more than two outcomes: calibration with them pooled and, unless they are entrants, each alone."""

    outcomes: list[OutcomeScores]
    calibration: dict[str, list[Band]]


class GridFigures(TypedDict):
    forecasters: list[str]
    questions: int
    # best[a][b] indexes `forecasters`; None is a tie.
    best: list[list[int | None]]


class LineRecord(TypedDict):
    """How often the result fell on a forecast's side of a line. A forecast on the line takes no side."""

    line: str
    won: int
    lost: int
    pushed: int


class Coverage(TypedDict):
    """How often a central interval held the result, ends included."""

    level: float
    questions: int
    rate: float


class NumberScores(TypedDict):
    questions: int
    games: int
    # The mean absolute error and the root mean squared error.
    absolute: float
    root_squared: float
    # The mean of the forecast less the result, with its interval.
    bias: float
    bias_low: float | None
    bias_high: float | None
    coverage: list[Coverage]
    record: LineRecord | None


class NumberGroup(TypedDict):
    value: str
    questions: int
    absolute: dict[str, float]


class NumberDetail(TypedDict):
    """The forecasts of one market's number, on the questions that they have in common."""

    period: Period | None
    scores: dict[str, NumberScores]
    by: dict[str, list[NumberGroup]]


class Description(TypedDict):
    # `market` and `league` appear unasked when the sample has several.
    by: dict[str, list[Group]]
    # Two-way questions only; `markets` has the others.
    calibration: dict[str, list[Band]]
    markets: dict[str, MarketDetail]
    # Forecaster, then `banded` or `isotonic`. Empty unless asked for.
    decomposition: dict[str, dict[str, Murphy]]
    beta_grid: GridFigures | None
    # By market.
    numbers: dict[str, NumberDetail]
