"""The keys of a protocol. A frozen protocol is this model dumped with every default filled in."""

from math import inf
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

from harness.protocol.documents import Section, refuse
from harness.protocol.forecasters import EVERY_SERVICE, Forecaster, Market, Submitted, with_sources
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


Condition = Annotated[
    Annotated[Several[Text], Tag("values")] | Annotated[Between, Tag("range")],
    Discriminator(lambda given: "range" if isinstance(given, dict | Between) else "values"),
]


class Sample(Section):
    """The games and markets that count."""

    league: Several[Word]
    """One league, or a list."""
    first: Day = Field(alias="from")
    """The first day, in the lab's time zone."""
    last: Day = Field(alias="to")
    """The last day, inclusive."""
    markets: Several[MarketName] = ["moneyline"]
    """moneyline, 1x2, spread, total, score, or the name of a prop market."""
    where: dict[Word, Condition] = {}
    """For any other column of the games table: the values to keep, or {min, max}."""
    cells: Several[Scoreline] = [f"{home}-{away}" for home in range(4) for away in range(4)]
    """The scorelines that the `score` market is judged on."""


class Beta(Section):
    beta: tuple[Annotated[float, Field(gt=-1, le=100)], Annotated[float, Field(gt=-1, le=100)]]
    """The two parameters of a score from the beta family."""


Score = Annotated[
    Annotated[Literal["brier", "brier_sum", "log", "rps"], Folded, Tag("score")]
    | Annotated[Beta, Tag("beta")],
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
    score: Score = "brier"
    """Every score is a loss: lower is better."""
    expect: Annotated[Expect, Folded] = "better"
    """What you claim of `forecaster`. no_worse and equivalent need a `margin`."""
    margin: Annotated[float, Field(gt=0)] | None = None
    """The largest difference in score that does not matter."""
    markets: Several[MarketName] | None = None
    """Some of the sample's markets. By default all of them."""
    where: dict[Text, Condition] = {}
    """Narrows the sample by a column of the games table, or by a forecaster's probability: {min, max}."""
    outcome: Word | None = None
    """Judge this one outcome, such as draw, against all the others."""


class Stop(Section):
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
    postponed: Duration = "48h"
    """A game postponed by more than this is void."""
    grace: Duration = "14d"
    """How long after the start to wait for a result."""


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
    """A service with fewer scored picks is listed and not ranked."""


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
    """The least time between interim pages. Final pages and corrections always appear."""


class Protocol(Section):
    """How forecasts will be judged, written down before the games."""

    title: Text
    """The question that this protocol answers."""
    mode: Annotated[Literal["forward", "retrospective"], Folded] = "forward"
    """forward counts only games after the freeze; retrospective scores past games, as exploration."""
    seen: Text
    """What you already know about these games and forecasts."""
    sample: Sample
    forecasters: Annotated[dict[Text, Forecaster], Field(min_length=1, max_length=100)]
    """Everything that gives probabilities, each under a key of your choice."""
    hypotheses: Annotated[dict[Text, Hypothesis], Field(max_length=100)] = {}
    """The claims to test. With none, the protocol only describes."""
    stop: Stop = Stop()
    alpha: Annotated[Probability, Field(gt=0, le=0.5)] = 0.05
    """The accepted chance of a false verdict."""
    correction: Annotated[Literal["holm", "fdr"], Folded] = "holm"
    """How p-values are corrected for the number of hypotheses."""
    cluster: Annotated[Literal["game", "day"], Folded] = "game"
    """The unit of independence: day, where a day's games move together."""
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
    def priced(self) -> dict[str, Market]:
        """The forecasters that are markets."""
        return {key: spec for key, spec in self.forecasters.items() if isinstance(spec, Market)}

    @property
    def uses_an_archive(self) -> bool:
        return any(spec.archive for spec in self.priced.values())

    @property
    def named(self) -> list[str]:
        """The keys of single forecasters, which leaves out the one that stands for every service."""
        return [key for key in self.forecasters if self.submitted.get(key) != EVERY_SERVICE]

    def sources(self, *keys: str) -> dict[str, Forecaster]:
        """These forecasters, and all that they are derived from."""
        return with_sources(self.forecasters, keys)
