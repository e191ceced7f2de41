"""Forecasts of a number: a point, quantiles or samples."""

import polars as pl

from harness.model.market_rows import among
from harness.model.tables import NUMBER
from harness.reading.cells import CELL, derive, parse
from harness.reading.problems import BAD, LINE, TURNED, Findings
from harness.reading.validate.conflicts import about, hashed, reject_differing, repeated
from harness.reading.validate.context import Context, given
from harness.reading.validate.questions import in_period
from harness.reading.values import numbers, outcomes

_FORECAST = ("forecaster", "made_at", "market", "subject")
_APART = "Keep one, or tell them apart by `made_at`."


def _check_crossing(rows: pl.DataFrame, findings: Findings) -> None:
    """One crossing spoils the whole forecast, so that skipping rows leaves no part of it."""
    levels = rows.filter(given("quantile"), ~pl.col(BAD))
    levels = levels.select(LINE, "quantile", "predicted", forecast=hashed(rows, *_FORECAST))
    falls = (pl.col("predicted").diff() < 0) & (pl.col("forecast") == pl.col("forecast").shift())
    crossed = levels.sort("forecast", "quantile").filter(falls).unique("forecast", keep="first")
    cause = pl.format(
        "This forecast's quantiles cross: that at {} is below the one before.", "quantile_right"
    )
    fix = "Sort each forecast's values, so that they rise with the level."
    findings.record(levels.join(crossed, on="forecast"), cause, fix)


def _check_repeats(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """A row that is there twice would give its draw a double weight."""
    same = (*_FORECAST, "quantile", "sample")
    if not (suspects := repeated(rows, *same)).any():
        return rows
    what = "another number for the same forecast, level or draw"
    rows = reject_differing(rows, pl.lit(suspects), about(*same), ["predicted"], what, _APART, findings)
    again = ~pl.struct(about(*same)).is_first_distinct() & ~pl.col(BAD)
    return findings.leave_out(rows, again, "Repeated numbers")


def read_predicted(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """For rows whose market has been read."""
    findings = context.findings
    rows = in_period(context.require(rows, ["predicted"]), context)
    rows = derive(rows, rows.select("market", given("subject")), outcomes.numeric, {"market": CELL}, findings)
    rows = context.numbers(rows, numbers.number, "predicted")
    rows = context.names(parse(rows, "quantile", numbers.level, NUMBER, findings), "sample")
    both = given("quantile") & given("sample")
    rows = findings.reject(rows, both, "The row has both a `quantile` and a `sample`.", "Keep one.")
    rows = _check_repeats(rows, findings)
    _check_crossing(rows, findings)
    turned = pl.when(pl.col(TURNED) & among(lambda market: market.quantity == "margin"))
    return rows.with_columns(
        predicted=turned.then(0.0 - pl.col("predicted")).otherwise("predicted"),
        quantile=turned.then((1 - pl.col("quantile")).round(12)).otherwise("quantile"),
    )
