"""Why each row was used or left out, told from the same rules that a grading applies."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from harness.grading.told import OWN_LINE
from harness.matching.distributions import POINT
from harness.model.gaps import Gap
from harness.model.instants import moment_of
from harness.model.markets import SCORELINES, numbers_of
from harness.model.times import iso
from harness.protocol.forecasters import Quoted
from harness.questions import quotes, submitted
from harness.questions.block import KEY, in_games
from harness.questions.firm import Firm
from harness.questions.panel import Company, Panel
from harness.questions.view import View

USED = "used"
# A sealed row under its own columns, with why it was or was not used.
Told = dict[str, object]

_PRICE = [*KEY, "book", "outcome", "quoted_at", "label", "entry"]
_MOMENTS = ("sealed", "made_at", "quoted_at")


def _first_true(rules: dict[str, pl.Expr]) -> pl.Expr:
    return pl.coalesce(pl.when(applies).then(pl.lit(reason)) for reason, applies in rules.items()).alias(
        "why"
    )


def _told(rows: pl.DataFrame, *columns: str) -> Iterator[Told]:
    for row in (
        rows.with_columns(line=OWN_LINE).select("entry", "sealed", *columns, "why").iter_rows(named=True)
    ):
        told = {key: iso(moment_of(v)) if key in _MOMENTS else v for key, v in row.items() if v is not None}
        yield told | {"used": row["why"] == USED}


def forecast_rows(panel: Panel, key: str, company: Company) -> list[Told]:
    """Every row of one submitted forecaster on the panel's games."""
    protocol, lead = panel.protocol, panel.lead(key, company)
    name = protocol.submitted[key].lower()
    rows = in_games(panel.sample.forecasts, panel.times).with_row_index("row").collect()
    if "form" in rows.schema:
        # A distribution is one row, and is told by its form.
        rows = rows.drop("values", "levels").with_columns(
            outcome=pl.coalesce("outcome", "form"),
            predicted=pl.when(pl.col("form") == POINT).then("predicted"),
        )
    rows = submitted.timed(rows, panel.terms.forward)
    rows = rows if key not in protocol.named else rows.filter(pl.col("who") == name)
    rows = panel.held(rows) if isinstance(panel, Firm) else rows.with_columns(too_late=False)
    until = panel.until(key, company) if key in protocol.named else None
    limits = pl.lit(None, pl.Float64) if until is None else pl.Series(until, nan_to_null=True)
    asked = panel.questions.frame.select(*KEY).with_columns(until=limits)
    rows = rows.join(asked, on=KEY, how="left", nulls_equal=True, maintain_order="left")
    rows = rows.with_columns(outrun=submitted.outrun(lead, [*KEY, "who"]))
    counted = submitted.standing(
        rows.filter(pl.col("reason").is_null(), ~pl.col("outrun"), ~pl.col("too_late")), lead, [*KEY, "who"]
    )["row"]
    summed = [SCORELINES] * any(spec.kind == "summed" for spec in protocol.forecasters.values())
    markets = [*protocol.sample.markets, *summed, *filter(None, map(numbers_of, protocol.sample.markets))]
    rules = {
        "its outcome is neither of the game's teams": pl.col("reason").is_not_null(),
        "not one of the protocol's markets": ~pl.col("market").is_in(markets),
        **submitted.exclusions(lead),
        "an earlier forecast had its price already, and stands": pl.col("too_late"),
        "newer than the price by more than max_lag": pl.col("outrun"),
        USED: pl.col("row").is_in(counted.implode()),
        "replaced by a later forecast": pl.lit(True),
    }
    shown = (
        "forecaster",
        "market",
        "subject",
        "line",
        "outcome",
        "prob",
        "predicted",
        "price",
        "stake",
        "made_at",
    )
    return list(_told(rows.with_columns(_first_true(rules)), *shown))


def price_rows(panel: Panel, spec: Quoted, company: Company) -> list[Told]:
    """Every price on the panel's games in the protocol's markets."""
    sample = panel.sample
    rows = sample.as_questions(quotes.scan(sample, panel.times, panel.price_markets, pl.LazyFrame.collect))
    counted = panel.quotes(spec, company).select(*_PRICE, _counted=pl.col("price").is_not_null()).unique()
    rules = {
        "its outcome is neither of the game's teams": pl.col("reason").is_not_null(),
        **quotes.exclusions(spec, panel.terms.forward),
        quotes.IMPOSSIBLE: ~pl.col("_counted"),
        USED: pl.col("_counted"),
        "not this book's quote at that moment": pl.lit(True),
    }
    rows = rows.join(counted, on=_PRICE, how="left", nulls_equal=True, maintain_order="left")
    shown = ("book", "market", "subject", "line", "outcome", "price", "quoted_at", "label")
    return list(_told(rows.with_columns(_first_true(rules)), *shown))


def _reasons(panel: Panel, times: pl.DataFrame, spec: Quoted) -> pl.DataFrame:
    """Each game of `times` with each reason for which a price of it was left out."""
    why = _first_true(quotes.exclusions(spec, panel.terms.forward))
    return quotes.scan(
        panel.sample, times, panel.price_markets, lambda rows: rows.select("g", why).unique().collect()
    ).unique()


def why_unpriced(view: View) -> dict[str, int]:
    """For the games with a question that no price reached: why their prices were left out, by games."""
    panel = view.panel
    games = np.unique(panel.questions.g[view.asked & (view.gap == Gap.NO_PRICE)])
    found: Counter[str] = Counter()
    times = panel.times.filter(pl.col("g").is_in(games.tolist()))
    for spec in panel.protocol.sources(*view.company).values():
        if isinstance(spec, Quoted) and len(games):
            reasons = _reasons(panel, times, spec)
            found.update(reasons["why"].drop_nulls())
            found["no price is sealed for the game"] = len(games) - reasons["g"].n_unique()
    return dict(sorted(item for item in found.items() if item[1]))
