"""Forecasts: probabilities, picks and numbers."""

import polars as pl

from harness.model.market_rows import HANDICAP, IN_FIELD
from harness.model.markets import MARKETS, SIDES, SUM_TOLERANCE, markets_where
from harness.model.sides import turned_for_away
from harness.model.tables import NUMBER
from harness.reading.cells import CELL, rewritten
from harness.reading.layouts.columns import NUMBERS
from harness.reading.layouts.plan import STATED
from harness.reading.problems import BAD, LINE, SPREAD_OUT, Findings
from harness.reading.validate.conflicts import about, reject_differing
from harness.reading.validate.context import Context, given
from harness.reading.validate.distributions import read_predicted
from harness.reading.validate.draws import soccer_forecasts
from harness.reading.validate.questions import read_market, read_outcome
from harness.reading.values import numbers, outcomes, spellings
from harness.reading.values.dates import read_moments

_OF_OUTCOMES = ("line", "home_line", "outcome", "prob", "fair_price", "price", "stake")


def _check_sums(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """A field's probabilities may sum to anything, since they are rescaled over those who run."""
    outcome = pl.col("outcome")
    # Both sides of a handicap are one question, but a team's side shows only once its name is matched.
    placed = (~HANDICAP | outcome.is_in(SIDES)) & ~IN_FIELD
    line = turned_for_away(pl.col("line"), outcome).alias("line")
    asked = about("forecaster", "made_at", "market", "subject")
    sets = rows.with_row_index("row").filter(given("prob") & placed & ~pl.col(BAD))
    sets = sets.select("row", LINE, "outcome", "prob", *asked, line)
    question = sets.columns[4:]
    sets = sets.filter(pl.len().over(question) > 1).with_columns(
        total=pl.col("prob").filter(outcome.is_first_distinct()).sum().over(question),
        given=outcome.n_unique().over(question),
        whole_percents=(pl.col("prob").round(2) == pl.col("prob")).all().over(question),
    )
    sizes = {name: len(market.outcomes) or None for name, market in MARKETS.items()}
    full = pl.col("given") >= pl.col("market").cast(pl.String).replace_strict(sizes, default=2)
    gap = (pl.col("total") - 1).round(9)
    wrong = (gap > SUM_TOLERANCE) | (full & (gap < -SUM_TOLERANCE))
    # Three chances that are each rounded can come to 99% or 101%.
    by_rounding = full & (pl.col("given") > 2) & pl.col("whole_percents") & (gap.abs() == 0.01)
    cause = pl.format("The probabilities of this question's outcomes sum to {}.", pl.col("total").round(4))
    fix = f"They must sum to 1, within {SUM_TOLERANCE}. A market with a draw is `{outcomes.WITH_DRAW}`."
    findings.record(sets.filter(wrong, ~by_rounding), cause, fix)
    if (rounded := sets.filter(by_rounding)).is_empty():
        return rows
    findings.note(rounded, "Whole percentages that sum to 99 or 101", "scaled to sum to 100")
    return rows.with_columns(rows["prob"].scatter(rounded["row"], rounded["prob"] / rounded["total"]))


def _of_outcomes(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    picks = rows.filter(~given("prob", "fair_price"))
    findings.note(picks, "Forecasts with no `prob`", "read as picks")
    if picks.filter(given("price"), IN_FIELD).height:
        findings.notes.append("If `price` is a model's own price for each entrant, head it `fair_price`.")
    rows = numbers.read_probabilities(
        read_outcome(rows, ["forecaster"], context), "prob", context.prob_scale, findings
    )
    rows = context.numbers(
        context.prices(context.prices(rows, "price"), "fair_price"), numbers.stake, "stake"
    )
    fair, cause = pl.col("fair_price"), "A fair price of 0 or 1 is no forecast."
    rows = findings.reject(
        rows, (fair == numbers.NO_QUOTE) & ~given("prob"), cause, "Mend it, or leave it blank."
    )
    rows = rows.with_columns(pl.col("price").replace(numbers.NO_QUOTE, None), pl.coalesce("prob", 1 / fair))
    same = about("forecaster", "made_at", "market", "subject", "line", "outcome")
    what, fix = "another probability for the same forecast", "Keep one, or tell them apart by `made_at`."
    rows = reject_differing(
        soccer_forecasts(rows, context), given("prob"), same, ["prob"], what, fix, findings
    )
    return _check_sums(rows, findings)


def forecasts(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    findings = context.findings
    rows = findings.leave_out(rows, pl.col(SPREAD_OUT) & ~given(*STATED), "Blank forecasts")
    rows = findings.leave_out(rows, ~given("outcome", *STATED, "quantile", "sample"), "Rows with no forecast")
    rows = context.require(context.filled(rows, "forecaster"), ["forecaster"])
    rows = read_market(context.names(rows, "forecaster"), context)
    rows = rows.with_columns(rewritten(rows["season"], spellings.year).cast(pl.String).cast(NUMBER))
    rows = read_moments(rows, "made_at", context.calendar, findings)
    if not rows.select(given(*NUMBERS).any()).item():
        return _of_outcomes(rows.drop(NUMBERS), context)
    chosen = given("outcome", "prob", "fair_price") | ~given(*NUMBERS)
    if not rows.select(chosen.any()).item():
        return read_predicted(rows.drop(_OF_OUTCOMES), context)
    # A projection beside the probability that it leads to is a forecast of its own.
    closed = pl.col("market").is_in([*markets_where(lambda market: not market.numbers), *outcomes.EITHER])
    beside = rewritten(rows["predicted"].cast(CELL), numbers.if_number).is_not_null()
    projected = pl.lit(beside) & ~closed & (pl.col("market") != spellings.BY_PICK)
    unread = rows.filter(chosen, given("predicted"), ~projected)
    findings.note(unread, "Under `predicted`, cells that are no number for their market", "not read")
    both = [
        _of_outcomes(rows.filter(chosen).drop(NUMBERS), context),
        read_predicted(rows.filter(~chosen | projected).drop(_OF_OUTCOMES), context),
    ]
    return pl.concat(both, how="diagonal").sort(LINE, maintain_order=True)
