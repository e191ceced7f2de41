"""The keys of each kind of forecaster."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

from harness.model.times import duration
from harness.protocol.documents import Section, refuse
from harness.protocol.values import Duration, Probability, Several, Text, Word, lower, percent

EVERY_SERVICE = "*"
ANY_LAG = "any"
MOMENTS = ("open", "close", "pre", "forecast")


class Submitted(Section):
    """Forecasts that you seal with `harness add`."""

    kind: Literal["submitted"]
    name: Text | None = None
    """The `forecaster` of its rows, if that is not this key. "*" is every service, in a leaderboard."""
    before: Duration | None = None
    """How long before the start a forecast must be sealed. By default, the lead of the market it meets."""


class Offset(Section):
    offset: Annotated[float, Field(ge=-0.5, le=0.5)]
    """Taken from the first side's implied probability. Two-way questions only."""


def _moment(text: str) -> str:
    if text not in MOMENTS:
        try:
            duration(text)
        except ValueError:
            raise refuse(
                f"`at` cannot be `{text}`. Use a lead such as 1h, or {', '.join(MOMENTS)}."
            ) from None
    return text


def _lag(text: str) -> str:
    if text != ANY_LAG:
        duration(text)
    return text


Share = Annotated[float, Field(ge=0, le=100), BeforeValidator(percent, json_schema_input_type=float | str)]
Method = Literal["proportional", "additive", "power", "shin", "odds_ratio"]
Devig = Annotated[
    Annotated[Method, BeforeValidator(lower), Tag("devig")] | Annotated[Offset, Tag("offset")],
    Discriminator(lambda given: "devig" if isinstance(given, str) else "offset"),
]


class Quoted(Section):
    """What the books offered at one moment."""

    at: Annotated[Word, AfterValidator(_moment)] = "close"
    """A lead such as 1h, or open, close, pre, or forecast (when the paired forecast was sealed)."""
    books: Several[Word] | None = None
    """The books to use. By default all of them, without summary columns such as Max and Avg."""
    min_books: Annotated[int, Field(ge=1, le=1_000)] = 1
    """A question quoted by fewer books is unpriced."""
    max_age: Duration = "24h"
    """A quote older than this at that moment is no longer on offer."""
    max_lag: Annotated[Word, AfterValidator(_lag)] = "1h"
    """In a forward protocol, how much newer than the price a forecast may be. Or `any`."""
    sums: tuple[Share, Share] | None = None
    """The least and most that a book's prices may add up to. By default 0.9 and 1.3, or 2.5 in a field."""
    archive: bool = False
    """Accept prices sealed after the start. Needs `books`, and weakens the evidence to `claimed`."""

    @property
    def lead(self) -> timedelta | None:
        return None if self.at in MOMENTS else duration(self.at)

    @property
    def limits_lag(self) -> bool:
        """`open` and `pre` are older than a forecast by design, and take a `before` instead."""
        return self.max_lag != ANY_LAG and self.at not in ("open", "pre")


class Consensus(Quoted):
    """The books' prices with their fee removed, and the median taken across books."""

    kind: Literal["market"]
    devig: Devig = "proportional"
    """How the fee is removed."""


class Line(Quoted):
    """The median of each book's main line, as a predicted number."""

    kind: Literal["line"]


class Constant(Section):
    """The same probability on every question."""

    kind: Literal["constant"]
    prob: Probability | None = None
    """For home, over or yes; the other outcomes share the rest. By default all outcomes are equal."""


class Favourite(Section):
    """Knows only which side another forecaster favours."""

    kind: Literal["favourite"]
    of: Text
    """The forecaster that names the favourite."""
    rate: Probability | None = None
    """The probability it gives the favourite. By default the sample's own rate, by league."""


class Blend(Section):
    """A weighted mix of other forecasters."""

    kind: Literal["blend"]
    weights: Annotated[dict[Text, Annotated[float, Field(ge=-100, le=100)]], Field(min_length=1)]
    """A weight for each forecaster. They sum to 1, and may be negative."""
    scale: Annotated[Literal["logit", "prob"], BeforeValidator(lower)] = "logit"
    """Whether to mix log-odds or probabilities."""


class Summed(Section):
    """Any outcome or line, summed from scoreline forecasts that hold at least .99 of the mass."""

    kind: Literal["summed"]
    of: Text
    """The submitted forecaster of the scorelines."""


class Bets(Section):
    """A pick wherever a forecaster's edge over the offered price passes a threshold."""

    kind: Literal["bets"]
    of: Text
    """The forecaster whose probabilities are bet on."""
    edge: Share = 0
    """The least expected return, probability × price − 1, for which a bet is made."""


def fold_kind(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    return dict(("kind", lower(v)) if k.lower() == "kind" else (k, v) for k, v in given.items())


Forecaster = Annotated[
    Submitted | Consensus | Line | Constant | Favourite | Blend | Summed | Bets,
    Field(discriminator="kind"),
    BeforeValidator(fold_kind),
]


def made_from(forecaster: Forecaster) -> list[str]:
    """The keys of the forecasters that this one is derived from."""
    if isinstance(forecaster, Blend):
        return list(forecaster.weights)
    return [forecaster.of] if isinstance(forecaster, Favourite | Summed | Bets) else []


def with_sources(forecasters: Mapping[str, Forecaster], keys: Iterable[str]) -> dict[str, Forecaster]:
    """These forecasters and all that they are derived from. A draft's undefined keys are passed over."""
    found: dict[str, Forecaster] = {}
    queue = list(keys)
    for key in queue:
        if key in forecasters and key not in found:
            found[key] = forecasters[key]
            queue += made_from(found[key])
    return found
