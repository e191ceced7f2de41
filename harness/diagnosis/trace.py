"""Why each row was used or left out, told from the same rules that a grading applies."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from harness.matching.distributions import POINT
from harness.model.gaps import Gap
from harness.model.instants import moment_of
from harness.model.market_rows import TURNED_LINE
from harness.model.markets import SCORELINES, numbers_of
from harness.model.times import iso
from harness.protocol.forecasters import Quoted
from harness.questions import quotes, submitted
from harness.questions.arrays import KEY, in_games
from harness.questions.block import Block, Compared
from harness.questions.firm import Firm
from harness.questions.selection import Selection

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
        rows.with_columns(line=TURNED_LINE).select("entry", "sealed", *columns, "why").iter_rows(named=True)
    ):
        told = {key: iso(moment_of(v)) if key in _MOMENTS else v for key, v in row.items() if v is not None}
        yield told | {"used": row["why"] == USED}


def forecast_rows(block: Block, key: str, compared: Compared) -> list[Told]:
    """Every row of one submitted forecaster on the block's games."""
    protocol, lead = block.protocol, block.lead(key, compared)
    name = protocol.submitted[key].lower()
    rows = in_games(block.sample.forecasts, block.times).with_row_index("row").collect()
    if "form" in rows.schema:
        # A distribution is one row, and is told by its form.
        rows = rows.drop("values", "levels").with_columns(
            outcome=pl.coalesce("outcome", "form"),
            predicted=pl.when(pl.col("form") == POINT).then("predicted"),
        )
    rows = submitted.timed(rows, block.terms.forward)
    rows = rows if key not in protocol.named else rows.filter(pl.col("who") == name)
    rows = block.held(rows) if isinstance(block, Firm) else rows.with_columns(too_late=False)
    until = block.until(key, compared) if key in protocol.named else None
    limits = pl.lit(None, pl.Float64) if until is None else pl.Series(until, nan_to_null=True)
    asked = block.questions.frame.select(*KEY).with_columns(until=limits)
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


def price_rows(block: Block, spec: Quoted, compared: Compared) -> list[Told]:
    """Every price on the block's games in the protocol's markets."""
    sample = block.sample
    rows = sample.as_questions(quotes.scan(sample, block.times, block.price_markets, pl.LazyFrame.collect))
    counted = block.quotes(spec, compared).select(*_PRICE, _counted=pl.col("price").is_not_null()).unique()
    rules = {
        "its outcome is neither of the game's teams": pl.col("reason").is_not_null(),
        **quotes.exclusions(spec, block.terms.forward),
        quotes.IMPOSSIBLE: ~pl.col("_counted"),
        USED: pl.col("_counted"),
        "not this book's quote at that moment": pl.lit(True),
    }
    rows = rows.join(counted, on=_PRICE, how="left", nulls_equal=True, maintain_order="left")
    shown = ("book", "market", "subject", "line", "outcome", "price", "quoted_at", "label")
    return list(_told(rows.with_columns(_first_true(rules)), *shown))


def _reasons(block: Block, times: pl.DataFrame, spec: Quoted) -> pl.DataFrame:
    """Each game of `times` with each reason for which a price of it was left out."""
    why = _first_true(quotes.exclusions(spec, block.terms.forward))
    return quotes.scan(
        block.sample, times, block.price_markets, lambda rows: rows.select("g", why).unique().collect()
    ).unique()


def why_unpriced(selection: Selection) -> dict[str, int]:
    """For the games with a question that no price reached: why their prices were left out, by games."""
    block = selection.block
    games = np.unique(block.questions.g[selection.asked & (selection.gap == Gap.NO_PRICE)])
    found: Counter[str] = Counter()
    times = block.times.filter(pl.col("g").is_in(games.tolist()))
    for spec in block.protocol.sources(*selection.compared).values():
        if isinstance(spec, Quoted) and len(games):
            reasons = _reasons(block, times, spec)
            found.update(reasons["why"].drop_nulls())
            found["no price is sealed for the game"] = len(games) - reasons["g"].n_unique()
    return dict(sorted(item for item in found.items() if item[1]))
