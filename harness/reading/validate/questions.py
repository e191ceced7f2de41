"""What a row of forecasts, prices or settlements is about: its market, subject, line and outcome."""

import polars as pl

from harness.model.market_rows import IN_FIELD, among
from harness.model.markets import OVER_UNDER, THREE_WAY
from harness.model.sides import turned_for_away
from harness.reading.cells import CELL, derive, distinct, parse, rewritten
from harness.reading.problems import TURNED
from harness.reading.validate.context import KEEP_ONE, Context, given
from harness.reading.validate.draws import UNSAID, with_or_without_draw
from harness.reading.validate.games import AS_FILED
from harness.reading.values import numbers, outcomes, spellings


def read_market(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    rows = parse(context.require(rows, ["market"]), "market", outcomes.market, CELL, context.findings)
    return context.names(rows, "subject").with_columns(pl.lit(False).alias(UNSAID))


def in_period(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    if not rows["period"].count():
        return rows
    rows = parse(rows, "period", outcomes.period, CELL, context.findings)
    keys = rows.select("market", "period")
    return derive(rows, keys, outcomes.in_period, {"market": CELL}, context.findings)


def _prices_in_picks(rows: pl.DataFrame) -> pl.DataFrame:
    """Take the price out of an outcome such as `Bills -190`. A price in its own column comes first."""
    picks = rows["outcome"]
    rows = rows.with_columns(rewritten(picks, lambda cell: spellings.priced(cell)[0]))
    if "price" not in rows.schema:
        return rows
    return rows.with_columns(pl.coalesce("price", rewritten(picks, lambda cell: spellings.priced(cell)[1])))


def _lines_in_picks(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Take the line out of an outcome such as `Bills -6.5`. An entrant's name stays whole."""
    picks = rows.select(pl.when(~IN_FIELD).then("outcome")).to_series()
    rows = rows.with_columns(
        outcome=pl.coalesce(rewritten(picks, lambda cell: spellings.pick(cell)[0]), "outcome"),
        pick=rewritten(picks, lambda cell: spellings.pick(cell)[1]),
    )
    rows = context.numbers(rows, numbers.handicap, "pick")
    cause = "The outcome is written with one line, and the row gives another."
    rows = context.findings.reject(rows, pl.col("pick") != pl.col("line"), cause, KEEP_ONE)
    return rows.with_columns(pl.coalesce("line", "pick")).drop("pick")


def _markets_of_picks(rows: pl.DataFrame, line: pl.Expr, context: Context) -> pl.DataFrame:
    by_pick = rows["market"] == spellings.BY_PICK
    keys = rows.select("market", "outcome", line)
    rows = derive(rows, keys, outcomes.market_of_pick, {"market": CELL}, context.findings)
    rows = rows.with_columns(
        (pl.lit(by_pick) & (pl.col("market") == outcomes.TWO_WAY)).fill_null(False).alias(UNSAID)
    )
    price_like = (pl.col("line").abs() >= 100) & (pl.col("line") % 1 == 0)
    cause = "The line looks like a moneyline's price, and `by-pick` would make it a spread."
    fix = f"Give a price under `price`. If it is a handicap, write the market as `{outcomes.HANDICAP}`."
    wrong = pl.lit(by_pick) & (pl.col("market") == outcomes.HANDICAP) & price_like
    return context.findings.reject(rows, wrong, cause, fix)


def _own_lines(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Each row's line as its own side's, where its outcome takes one."""
    if rows["home_line"].count():
        unplaced = given("home_line") & ~pl.col("outcome").is_in([*THREE_WAY, *OVER_UNDER])
        cause = "The line is the home side's, and this side is unknown."
        fix = "Write the outcome as `home`, `away` or exactly as the row's team."
        rows = context.findings.reject(rows, unplaced, cause, fix)
        rows = rows.with_columns(pl.coalesce("line", turned_for_away(pl.col("home_line"), pl.col("outcome"))))
    lined = among(lambda market: market.line) | pl.col("outcome").is_in(OVER_UNDER)
    return rows.with_columns(pl.when(lined).then("line"))


def read_outcome(rows: pl.DataFrame, speaker: list[str], context: Context) -> pl.DataFrame:
    """For rows whose market has been read. `speaker` has the column that says whose question it is."""
    findings = context.findings
    rows = context.names(context.require(rows, ["outcome"]), "outcome")
    written = rows.select(given("line", "home_line")).to_series()
    rows = context.numbers(rows, numbers.handicap, "line", "home_line")
    if any(spellings.priced(cell)[1] for cell in distinct(rows["outcome"])):
        rows = _prices_in_picks(rows)
    if any(spellings.pick(cell)[0] != cell for cell in distinct(rows["outcome"])):
        rows = _lines_in_picks(rows, context)
        written |= rows["line"].is_not_null()
    # An unreadable line has been reported, and is not missing as well.
    line = pl.when(written).then((pl.coalesce("line", "home_line") != 0).fill_null(False)).alias("line")
    if spellings.BY_PICK in distinct(rows["market"]):
        rows = _markets_of_picks(rows, line, context)
    rows = in_period(rows, context)
    turned = rows[TURNED].any()
    teams = AS_FILED if turned else ("home", "away")
    keys = rows.select("market", "outcome", *teams, given("subject"), line)
    rows = _own_lines(derive(rows, keys, outcomes.outcome, {"outcome": CELL}, findings), context)
    if turned:
        keys = rows.select("market", "outcome", TURNED)
        rows = derive(rows, keys, outcomes.turned, {"outcome": CELL}, findings)
    return with_or_without_draw(rows, speaker)
