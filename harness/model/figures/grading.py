"""A grading as a whole."""

from typing import Literal, TypedDict

from harness.model.figures.description import Description, Scores
from harness.model.figures.findings import Finding, Period, Reason
from harness.model.figures.services import Service

EventKind = Literal["home and away", "two entrants", "no teams"]
State = Literal["waiting", "interim", "final", "correction", "withdrawn"]
Evidence = Literal["witnessed", "recorded", "claimed"]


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
    # By market: the forecasts on the sample's games that are in none of its markets.
    other_markets: dict[str, int]
    # What the sample's events are, which sets the words of its pages.
    events: EventKind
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
