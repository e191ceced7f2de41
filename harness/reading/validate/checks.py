"""Each table's rows, from text to checked values."""

import polars as pl

from harness.reading.cells import CELL, parse, rewritten
from harness.reading.problems import BAD, SPREAD_OUT
from harness.reading.validate.conflicts import about, check_prices, reject_differing
from harness.reading.validate.context import KEEP_ONE, Context, given
from harness.reading.validate.draws import soccer_prices, soccer_settlements
from harness.reading.validate.forecasts import forecasts
from harness.reading.validate.questions import among, in_period, read_market, read_outcome
from harness.reading.validate.results import results
from harness.reading.values import numbers, spellings
from harness.reading.values.dates import read_moments
from harness.reading.values.endings import UNPLAYED


def prices(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    rows = findings.leave_out(rows, ~given("price"), "Blank prices")
    lineless = pl.col(SPREAD_OUT) & among(lambda market: market.line) & ~given("line", "home_line")
    rows = findings.leave_out(rows, lineless, "Prices whose line is blank")
    rows = parse(context.require(rows, ["book", "quoted_at"]), "book", spellings.bare, CELL, findings)
    rows = context.prices(read_outcome(read_market(rows, context), ["book"], context), "price")
    times = rewritten(rows["quoted_at"], lambda cell: None if spellings.label(cell) else cell)
    rows = rows.with_columns(times, label=rewritten(rows["quoted_at"], spellings.label))
    rows = read_moments(rows, "quoted_at", context.calendar, findings)
    unquoted = pl.col("price") == numbers.NO_QUOTE
    rows = findings.leave_out(rows, ~given("price") & ~pl.col(BAD), "Prices that were not offered")
    rows = findings.leave_out(rows, unquoted, "Prices of 0 or 1, which mean no quote")
    return check_prices(soccer_prices(rows, context), findings)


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
