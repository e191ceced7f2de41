"""The keys of a protocol. A frozen protocol is this model dumped with every default filled in."""

from math import inf
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

from harness.model.markets import DEFAULT_MARKET, market_named
from harness.model.scoring import SCORES, Form, ScoreSpec, score_named
from harness.protocol.documents import Section, refuse
from harness.protocol.forecasters import EVERY_SERVICE, Consensus, Forecaster, Quoted, Submitted, with_sources
from harness.protocol.values import (
    Day,
    Duration,
    Folded,
    MarketName,
    Probability,
    Scoreline,
    Several,
    Text,
    Word,
    percent,
)

Bound = Annotated[float, BeforeValidator(percent, json_schema_input_type=float | str)]


class Between(Section):
    """An inclusive range of numbers."""

    min: Bound | None = None
    max: Bound | None = None

    @property
    def low(self) -> float:
        return -inf if self.min is None else self.min

    @property
    def high(self) -> float:
        return inf if self.max is None else self.max


class Excluding(Section):
    """Any value but these."""

    excluded: Several[Text] = Field(alias="not")


def _kind_of_condition(given: Any) -> str:
    if isinstance(given, Excluding) or (isinstance(given, dict) and "not" in map(str.lower, given)):
        return "excluding"
    return "range" if isinstance(given, dict | Between) else "values"


Condition = Annotated[
    Annotated[Several[Text], Tag("values")]
    | Annotated[Between, Tag("range")]
    | Annotated[Excluding, Tag("excluding")],
    Discriminator(_kind_of_condition),
]


class SampleKeys(Section):
    """The games and markets that count."""

    league: Several[Word]
    """One league, or a list."""
    first: Day = Field(alias="from")
    """The first day, in the lab's time zone or, in a lab in UTC, a known league's own."""
    last: Day = Field(alias="to")
    """The last day, inclusive."""
    markets: Several[MarketName] = [DEFAULT_MARKET]
    """A market such as moneyline, 1x2, spread, total, margin or outright, or the name of a prop."""
    where: dict[Word, Condition] = {}
    """For any other column of the games or forecasts: the values to keep, {not: values}, or {min, max}."""
    cells: Several[Scoreline] = [f"{home}-{away}" for home in range(4) for away in range(4)]
    """The scorelines that the `score` market is judged on."""


class Beta(Section):
    beta: tuple[Annotated[float, Field(gt=-1, le=100)], Annotated[float, Field(gt=-1, le=100)]]
    """The two parameters of a score from the beta family."""


if TYPE_CHECKING:
    ScoreName = str
else:
    ScoreName = Literal[*SCORES]
NameOrBeta = Annotated[
    Annotated[ScoreName, Folded, Tag("score")] | Annotated[Beta, Tag("beta")],
    Discriminator(lambda given: "score" if isinstance(given, str) else "beta"),
]
Expect = Literal["better", "worse", "different", "adds_information", "no_worse", "equivalent"]


class Hypothesis(Section):
    """One claim about two forecasters, which ends in a verdict."""

    claim: Text
    """The claim in your own words."""
    forecaster: Text
    """The key of the forecaster that the claim is about."""
    against: Text
    """The key of the forecaster that it is compared with."""
    score: NameOrBeta = "brier"
    """return, clv and move are gains. Every other score is a loss: lower is better."""
    expect: Annotated[Expect, Folded] = "better"
    """What you claim of `forecaster`. no_worse and equivalent need a `margin`."""
    margin: Annotated[float, Field(gt=0)] | None = None
    """The largest difference in score that does not matter."""
    markets: Several[MarketName] | None = None
    """Some of the sample's markets. By default all that the score can judge."""
    where: dict[Text, Condition] = {}
    """Narrows the sample by a column of the games table, or by a forecaster's probability: {min, max}."""
    outcome: Word | None = None
    """Judge this one outcome, such as draw, against all the others."""

    @property
    def score_spec(self) -> ScoreSpec:
        return self.score if isinstance(self.score, str) else self.score.beta

    @property
    def form(self) -> Form:
        return score_named(self.score_spec).form

    def markets_in(self, sample: SampleKeys) -> list[str]:
        """Its own markets, or else those of the sample that its score can judge."""
        return self.markets or [name for name in sample.markets if market_named(name).takes(self.form)]


class StopKeys(Section):
    """When the test ends. By default, after the sample's last day."""

    games: Annotated[int, Field(ge=1, le=10_000_000)] | None = None
    """Each hypothesis takes its first so many scored games."""
    planned: Annotated[int, Field(ge=1, le=10_000_000)] | None = None
    """The games that you expect to score. It ends nothing, and paces a fixed test's confirming bet."""
    sequential: bool = False
    """Give a verdict as soon as the evidence allows, valid however often anyone looks."""


class Settle(Section):
    """How games that do not end cleanly are settled."""

    tie: Annotated[Literal["push", "half"], Folded] = "push"
    """A moneyline tie is left out (push) or scored as half a win (half)."""
    overtime: Annotated[Literal["usual", "included", "excluded"], Folded] = "usual"
    """Usually overtime counts, but not in the 1x2 or the correct score, and in no soccer market."""
    shortened: Annotated[Literal["winner", "void"], Folded] = "winner"
    """In a game that is called early, only who won is settled (winner), or nothing is (void)."""
    retired: Annotated[Literal["winner", "void"], Folded] = "void"
    """The same, for a match in which one side retires."""
    postponed: Duration = "48h"
    """A game postponed by more than this is void."""
    grace: Duration = "14d"
    """How long after the start, or after an event's `end`, to wait for a result."""


def _rising(edges: list[float]) -> list[float]:
    if edges != sorted(set(edges)):
        raise refuse("The edges of `bands` must rise. Write them like [0, 0.4, 0.6, 1].")
    return sorted({0.0, *edges, 1.0})


Bands = Annotated[
    Annotated[int, Field(ge=1, le=100), Tag("bands")]
    | Annotated[
        list[Probability], Field(min_length=1, max_length=101), AfterValidator(_rising), Tag("edges")
    ],
    Discriminator(lambda given: "edges" if isinstance(given, list) else "bands"),
]


class Calibration(Section):
    bands: Bands = 10
    """A number of equal bands, or their edges."""


class BetaGrid(Section):
    max: Annotated[int, Field(ge=1, le=50)] = 30
    """The grid runs over whole numbers from 0 to this, for both parameters."""


class Leaderboard(Section):
    against: Text | None = None
    """The market that each service is paired with. By default the first one listed."""
    min_picks: Annotated[int, Field(ge=1)] = 30
    """A service with fewer paired picks is listed and not ranked."""


def _switched(given: Any) -> Any:
    """`true` turns a section on with its defaults, and `false` turns it off."""
    if isinstance(given, str | bool):
        return {"true": {}, "yes": {}, "false": None, "no": None}.get(str(given).lower(), given)
    return given


class Describe(Section):
    """Sections of the report that carry no verdict."""

    calibration: Annotated[Calibration, BeforeValidator(_switched, Calibration | bool)] = Calibration()
    """How often things happened, by the probability they were given."""
    decomposition: bool = False
    """Murphy's decomposition of the Brier score, banded and isotonic."""
    by: Several[Word] | None = None
    """Break the scores down by `market` or by columns of the games table."""
    beta_grid: Annotated[BetaGrid | None, BeforeValidator(_switched, BetaGrid | bool)] = None
    """Which forecaster is best under each score of the beta family."""
    leaderboard: Annotated[Leaderboard | None, BeforeValidator(_switched, Leaderboard | bool)] = None
    """Rank every service. Needs a submitted forecaster named "*"."""


class Report(Section):
    every: Duration | None = None
    """The least time between interim pages. By default, a day. Verdicts and corrections never wait."""


class Protocol(Section):
    """How forecasts will be judged, written down before the games."""

    title: Text
    """The question that this protocol answers."""
    mode: Annotated[Literal["forward", "retrospective"], Folded] = "forward"
    """forward counts only games after the freeze; retrospective scores past games, as exploration."""
    seen: Text
    """What you already know about these games and forecasts."""
    sample: SampleKeys
    forecasters: Annotated[dict[Text, Forecaster], Field(min_length=1, max_length=100)]
    """Everything that gives probabilities, each under a key of your choice."""
    hypotheses: Annotated[dict[Text, Hypothesis], Field(max_length=100)] = {}
    """The claims to test. With none, the protocol only describes."""
    stop: StopKeys = StopKeys()
    alpha: Annotated[Probability, Field(gt=0, le=0.5)] = 0.05
    """The accepted chance of a false verdict."""
    correction: Annotated[Literal["holm", "fdr"], Folded] = "holm"
    """How p-values are corrected for the number of hypotheses."""
    cluster: Word = "game"
    """The unit of independence: game, day, or a column of the games table such as tournament."""
    settle: Settle = Settle()
    describe: Describe = Describe()
    report: Report = Report()

    @property
    def forward(self) -> bool:
        return self.mode == "forward"

    @property
    def submitted(self) -> dict[str, str]:
        """For each submitted forecaster, the `forecaster` that its rows carry."""
        return {
            key: spec.name or key for key, spec in self.forecasters.items() if isinstance(spec, Submitted)
        }

    @property
    def priced(self) -> dict[str, Consensus]:
        """The forecasters that are markets."""
        return {key: spec for key, spec in self.forecasters.items() if isinstance(spec, Consensus)}

    @property
    def quoted(self) -> dict[str, Quoted]:
        """The forecasters that are markets or lines."""
        return {key: spec for key, spec in self.forecasters.items() if isinstance(spec, Quoted)}

    @property
    def uses_an_archive(self) -> bool:
        return any(spec.archive for spec in self.quoted.values())

    @property
    def uses_numbers(self) -> bool:
        """Whether a test, a line or a market is about a number."""
        return (
            any(claim.form == "numbers" for claim in self.hypotheses.values())
            or len(self.quoted) > len(self.priced)
            or not all(market_named(name).takes("probabilities") for name in self.sample.markets)
        )

    @property
    def clusters_by_column(self) -> bool:
        return self.cluster not in ("game", "day")

    @property
    def named(self) -> list[str]:
        """The keys of single forecasters, which leaves out the one that stands for every service."""
        return [key for key in self.forecasters if self.submitted.get(key) != EVERY_SERVICE]

    def sources(self, *keys: str) -> dict[str, Forecaster]:
        """These forecasters, and all that they are derived from."""
        return with_sources(self.forecasters, keys)
