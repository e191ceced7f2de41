"""Each table's rows, from text to checked values."""

import polars as pl

from harness.reading.cells import CELL, parse
from harness.reading.problems import BAD
from harness.reading.validate.conflicts import about, reject_differing
from harness.reading.validate.context import KEEP_ONE, Context, given
from harness.reading.validate.draws import soccer_settlements
from harness.reading.validate.forecasts import forecasts
from harness.reading.validate.prices import prices
from harness.reading.validate.questions import in_period, read_market, read_outcome
from harness.reading.validate.results import results
from harness.reading.values import numbers, spellings
from harness.reading.values.endings import UNPLAYED


def stats(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    rows = findings.leave_out(rows, ~given("value") & ~given("played"), "Blank stats")
    rows = context.numbers(in_period(read_market(rows, context), context), numbers.number, "value")
    rows = parse(rows, "played", spellings.played, pl.Boolean(), findings)
    rows = rows.with_columns(pl.col("played").fill_null(True))
    if rows["subject_id"].count():
        shared = pl.col("subject_id").drop_nulls().n_unique().over(about("subject")) > 1
        findings.note(rows.filter(shared), "Players of one name in one game", "stats kept as `Name (id)`")
        tagged = pl.format("{} ({})", "subject", "subject_id").cast(CELL)
        rows = rows.with_columns(
            subject=pl.when(shared & given("subject_id")).then(tagged).otherwise("subject")
        )
    same, what = about("market", "subject"), "another value for this stat"
    return reject_differing(rows, pl.lit(True), same, ["value", "played"], what, KEEP_ONE, findings)


def settlements(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    rows = parse(rows, "result", spellings.settled_as, CELL, findings)
    waiting = (pl.col("result").fill_null(UNPLAYED) == UNPLAYED) & ~pl.col(BAD)
    rows = findings.leave_out(rows, waiting, "Questions not yet settled")
    rows = soccer_settlements(read_outcome(read_market(rows, context), [], context), context)
    same, what = about("market", "subject", "line", "outcome"), "another result for this outcome"
    return reject_differing(rows, pl.lit(True), same, ["result"], what, KEEP_ONE, findings)


def aliases(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    rows = context.names(context.require(rows, ["alias", "name"]), "alias", "name")
    same = [pl.col("league"), pl.col("alias").cast(pl.String).str.to_lowercase()]
    what = "another name for this alias"
    return reject_differing(rows, pl.lit(True), same, ["name"], what, KEEP_ONE, context.findings)


CHECKS = {check.__name__: check for check in (forecasts, prices, results, stats, settlements, aliases)}
