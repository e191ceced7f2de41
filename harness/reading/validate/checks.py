"""Each table's rows, from text to checked values."""

from collections.abc import Callable

import polars as pl

from harness.model.markets import HEAD_TO_HEAD
from harness.model.tables import NUMBER
from harness.reading.cells import CELL, derive, distinct, parse, rewritten, unsettled
from harness.reading.problems import BAD
from harness.reading.validate.conflicts import (
    about,
    check_forecasts,
    check_prices,
    check_results,
    reject_differing,
)
from harness.reading.validate.context import Context
from harness.reading.values import numbers, spellings
from harness.reading.values.dates import read_moments

_KEEP_ONE = "Keep the right one."


def _given(column: str) -> pl.Expr:
    return pl.col(column).is_not_null()


def _numbers(
    rows: pl.DataFrame, parser: Callable[[str, str | None], float], context: Context, *columns: str
) -> pl.DataFrame:
    for column in columns:
        rows = numbers.read_numbers(rows, column, parser, context.mark, context.findings)
    return rows


def _names(rows: pl.DataFrame, context: Context, *columns: str) -> pl.DataFrame:
    """Names stay as written, but a spreadsheet's error is no name."""
    for column in columns:
        rows = parse(rows, column, str, CELL, context.findings)
    return rows


def _prices_in_picks(rows: pl.DataFrame) -> pl.DataFrame:
    """Take the price out of an outcome such as `Bills -190`. A price in its own column comes first."""
    picks = rows["outcome"]
    rows = rows.with_columns(rewritten(picks, lambda cell: spellings.priced(cell)[0]))
    if "price" not in rows.schema:
        return rows
    return rows.with_columns(pl.coalesce("price", rewritten(picks, lambda cell: spellings.priced(cell)[1])))


def _lines_in_picks(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Take the line out of an outcome such as `Bills -6.5`."""
    picks = rows["outcome"]
    rows = rows.with_columns(
        rewritten(picks, lambda cell: spellings.pick(cell)[0]),
        pick=rewritten(picks, lambda cell: spellings.pick(cell)[1]),
    )
    rows = _numbers(rows, numbers.handicap, context, "pick")
    cause = "The outcome is written with one line, and the row gives another."
    rows = context.findings.reject(rows, pl.col("pick") != pl.col("line"), cause, _KEEP_ONE)
    return rows.with_columns(pl.coalesce("line", "pick")).drop("pick")


def _question(rows: pl.DataFrame, speaker: str | None, context: Context) -> pl.DataFrame:
    """Market, subject, line and outcome. `speaker` is the column that says whose question it is."""
    findings = context.findings
    rows = _names(context.require(rows, ["market", "outcome"]), context, "subject", "outcome")
    rows = parse(rows, "market", spellings.market, CELL, findings)
    written = rows.select(_given("line") | _given("home_line")).to_series()
    rows = _numbers(rows, numbers.handicap, context, "line", "home_line")
    if any(spellings.priced(cell)[1] for cell in distinct(rows["outcome"])):
        rows = _prices_in_picks(rows)
    if any(spellings.pick(cell)[0] != cell for cell in distinct(rows["outcome"])):
        rows = _lines_in_picks(rows, context)
        written |= rows["line"].is_not_null()
    # An unreadable line has been reported, and is not missing as well.
    line = pl.when(written).then((pl.coalesce("line", "home_line") != 0).fill_null(False))
    by_pick = rows["market"] == spellings.BY_PICK
    if by_pick.any():
        keys = rows.select("market", "outcome", line.alias("line"))
        rows = derive(rows, keys, spellings.market_of_pick, {"market": CELL}, findings)
        price_like = (pl.col("line").abs() >= 100) & (pl.col("line") % 1 == 0)
        cause = "The line looks like a moneyline's price, and `by-pick` would make it a spread."
        fix = "Give a price under `price`. If it is a handicap, write the market as `spread`."
        rows = findings.reject(
            rows, pl.lit(by_pick) & (pl.col("market") == "spread") & price_like, cause, fix
        )
    keys = rows.select("market", "outcome", "home", "away", _given("subject"), line.alias("line"))
    rows = derive(rows, keys, spellings.outcome, {"outcome": CELL}, findings)
    if rows["home_line"].count():
        unplaced = _given("home_line") & ~pl.col("outcome").is_in(["home", "away", "over", "under", "draw"])
        fix = "Write the outcome as `home`, `away` or exactly as the row's team."
        rows = findings.reject(rows, unplaced, "The line is the home side's, and this side is unknown.", fix)
        turned = pl.when(pl.col("outcome") == "away").then(0.0 - pl.col("home_line")).otherwise("home_line")
        rows = rows.with_columns(pl.coalesce("line", turned))
    lined = (pl.col("market") == "spread") | pl.col("outcome").is_in(["over", "under"])
    rows = rows.drop("home_line").with_columns(pl.when(lined).then("line"))
    if HEAD_TO_HEAD in distinct(rows["market"]):
        either = pl.col("market") == HEAD_TO_HEAD
        drawn = (either & (pl.col("outcome") == "draw")).any().over(about(*filter(None, [speaker])))
        settled = pl.when(drawn).then(pl.lit("1x2", CELL)).otherwise(pl.lit("moneyline", CELL))
        rows = rows.with_columns(market=pl.when(either).then(settled).otherwise("market"))
    return rows


def forecasts(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    if "forecasts" in context.wide:
        rows = findings.leave_out(rows, ~_given("prob"), "Blank probabilities")
    else:
        nothing = pl.all_horizontal(pl.col("market", "outcome", "prob", "price").is_null())
        rows = findings.leave_out(rows, nothing, "Rows with no forecast")
        findings.note(rows.filter(~_given("prob")), "Forecasts with no `prob`", "read as picks")
    rows = context.require(context.filled(rows, "forecaster"), ["forecaster"])
    rows = _question(_names(rows, context, "forecaster"), "forecaster", context)
    rows = rows.with_columns(rewritten(rows["season"], spellings.year).cast(pl.String).cast(NUMBER))
    rows = numbers.read_probabilities(rows, "prob", context.prob_scale, findings)
    rows = numbers.read_prices(rows, context.odds, context.mark, findings)
    rows = rows.with_columns(pl.col("price").replace(numbers.NO_QUOTE, None))
    return check_forecasts(read_moments(rows, "made_at", context.calendar, findings), findings)


def prices(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    rows = findings.leave_out(rows, ~_given("price"), "Blank prices")
    if "prices" in context.wide:
        lineless = pl.col("market").is_in(["spread", "total"]) & ~_given("line") & ~_given("home_line")
        rows = findings.leave_out(rows, lineless, "Prices whose line is blank")
    rows = parse(context.require(rows, ["book", "quoted_at"]), "book", spellings.bare, CELL, findings)
    rows = numbers.read_prices(_question(rows, "book", context), context.odds, context.mark, findings)
    times = rewritten(rows["quoted_at"], lambda cell: None if spellings.label(cell) else cell)
    rows = rows.with_columns(times, label=rewritten(rows["quoted_at"], spellings.label))
    rows = read_moments(rows, "quoted_at", context.calendar, findings)
    unquoted = pl.col("price") == numbers.NO_QUOTE
    return check_prices(findings.leave_out(rows, unquoted, "Prices of 0 or 1, which mean no quote"), findings)


def results(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    rows = parse(rows, "status", spellings.status, CELL, findings)
    rows = rows.with_columns(pl.col("status").fill_null("final"))
    final, scored = pl.col("status") == "final", _given("home_score") | _given("away_score")
    unplayed = (pl.col("status") == spellings.UNPLAYED) | (final & ~scored & ~_given("winner"))
    rows = findings.leave_out(rows, unplayed & ~pl.col(BAD), "Results of games not yet played")
    # Feeds give a postponed game as 0-0.
    rows = rows.with_columns(pl.when(final).then(name) for name in ("home_score", "away_score", "winner"))
    rows = _numbers(
        context.require(rows, ["home_score", "away_score"], scored),
        numbers.score,
        context,
        "home_score",
        "away_score",
    )
    rows = _names(rows, context, "winner")
    if flags := [cell for cell in distinct(rows["winner"]) if spellings.is_flag(cell)]:
        doubt = "names no side, so its column may say whether one team won"
        fix = "Say what each means in a format, such as `values: {winner: {'1': home, '0': away}}`."
        rows = unsettled(rows, "winner", flags, doubt, fix, findings)
    rows = derive(rows, rows.select("winner", "home", "away"), spellings.winner, {"winner": CELL}, findings)
    return check_results(rows, findings)


def stats(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    rows = findings.leave_out(rows, ~_given("value") & ~_given("played"), "Blank stats")
    rows = parse(context.require(rows, ["market"]), "market", spellings.market, CELL, findings)
    rows = _numbers(_names(rows, context, "subject"), numbers.number, context, "value")
    rows = parse(rows, "played", spellings.played, pl.Boolean(), findings)
    rows = rows.with_columns(pl.col("played").fill_null(True))
    if rows["subject_id"].count():
        shared = pl.col("subject_id").drop_nulls().n_unique().over(about("subject")) > 1
        findings.note(rows.filter(shared), "Players of one name in one game", "stats kept as `Name (id)`")
        tagged = pl.format("{} ({})", "subject", "subject_id").cast(CELL)
        rows = rows.with_columns(
            subject=pl.when(shared & _given("subject_id")).then(tagged).otherwise("subject")
        )
    same, what = about("market", "subject"), "another value for this stat"
    return reject_differing(rows, pl.lit(True), same, ["value", "played"], what, _KEEP_ONE, findings)


def settlements(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    rows = parse(rows, "result", spellings.settled_as, CELL, findings)
    waiting = (pl.col("result").fill_null(spellings.UNPLAYED) == spellings.UNPLAYED) & ~pl.col(BAD)
    rows = _question(findings.leave_out(rows, waiting, "Questions not yet settled"), None, context)
    same, what = about("market", "subject", "line", "outcome"), "another result for this outcome"
    return reject_differing(rows, pl.lit(True), same, ["result"], what, _KEEP_ONE, findings)


def aliases(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    rows = _names(context.require(rows, ["alias", "name"]), context, "alias", "name")
    same = [pl.col("league"), pl.col("alias").cast(pl.String).str.to_lowercase()]
    what = "another name for this alias"
    return reject_differing(rows, pl.lit(True), same, ["name"], what, _KEEP_ONE, context.findings)


CHECKS = {check.__name__: check for check in (forecasts, prices, results, stats, settlements, aliases)}
