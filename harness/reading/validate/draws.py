"""Whether a market that names only two sides has a draw.

Read as two-way, a three-way market would have its draws left out and its prices scaled up,
which turns a perfect model into a poor one.
"""

import polars as pl

from harness.model.sides import DRAW, SIDE_WORDS, winner_by_score
from harness.model.tables import Tables
from harness.reading.cells import CELL, distinct
from harness.reading.problems import BAD, LINE
from harness.reading.validate.conflicts import about
from harness.reading.validate.context import Context, given
from harness.reading.values.outcomes import EITHER, TWO_WAY, WITH_DRAW

# A working column: whether a row is two-way only because its file names no draw.
UNSAID = "UNSAID"
_THREE_WAY_OF = dict(EITHER.values())
_FIX = (
    f"Add the draw, or name the market, as in `fixed: {{market: {WITH_DRAW}}}`. "
    f"For draw no bet, or to go through, it is `{TWO_WAY}`."
)
# Two sides that come to less than this leave room for a third.
_WHOLE = 0.95
_FEWEST_BOOKS, _FEWEST_RESULTS, _MOST_DRAWS = 5, 30, 0.15
_ROWS_WEIGHED = 50_000


def with_or_without_draw(rows: pl.DataFrame, speaker: list[str]) -> pl.DataFrame:
    for name in EITHER.keys() & distinct(rows["market"]):
        either = pl.col("market") == name
        drawn = (either & (pl.col("outcome") == DRAW)).any().over(about(*speaker))
        two_way, three_way = (pl.lit(market, CELL) for market in EITHER[name])
        rows = rows.with_columns(
            pl.col(UNSAID) | (either & ~drawn),
            market=pl.when(either & drawn).then(three_way).when(either).then(two_way).otherwise("market"),
        )
    return rows


def _unsaid_in_soccer(rows: pl.DataFrame, context: Context) -> pl.Expr | None:
    soccer = [league for league in distinct(rows["league"]) if context.sport(league) == "soccer"]
    return pl.col(UNSAID) & pl.col("league").is_in(soccer) if soccer and rows[UNSAID].any() else None


def _as_three_way(rows: pl.DataFrame, which: pl.Expr, context: Context) -> pl.DataFrame:
    rows = rows.with_columns(drawn=which.fill_null(False))
    context.findings.note(rows.filter("drawn"), "Soccer with no draw given", f"read as `{WITH_DRAW}`")
    three_way = pl.col("market").cast(pl.String).replace(_THREE_WAY_OF).cast(CELL)
    return rows.with_columns(
        pl.col(UNSAID) & ~pl.col("drawn"), market=pl.when("drawn").then(three_way).otherwise("market")
    ).drop("drawn")


def _sum_of_sides(chance: pl.Expr, *speaker: str) -> pl.Expr:
    """Null unless both sides are given."""
    first = pl.col("outcome").is_first_distinct()
    return pl.when(first.sum() == 2).then(chance.filter(first).sum()).over(about(*speaker, "market"))


def soccer_forecasts(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """A pick on a soccer team loses to a draw. A lone probability could allow for one, or not."""
    if (unsaid := _unsaid_in_soccer(rows, context)) is None:
        return rows
    short = _sum_of_sides(pl.col("prob"), "forecaster", "made_at") < _WHOLE
    rows = _as_three_way(rows, unsaid & (~given("prob") | short), context)
    if (doubtful := rows.filter(unsaid, ~pl.col(BAD))).height:
        cause = "This soccer forecast gives no chance of a draw, so it could be two-way or three-way."
        context.findings.fatal.append(context.findings.problem(cause, _FIX, doubtful[LINE][0]))
    return rows


def soccer_prices(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    if (unsaid := _unsaid_in_soccer(rows, context)) is None:
        return rows
    total = _sum_of_sides(1 / pl.col("price"), "book", "quoted_at", "label")
    # A book takes a fee, so two-way prices come to more than 1.
    return _as_three_way(rows, unsaid & (total < 1).fill_null(True), context)


def soccer_settlements(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    unsaid = _unsaid_in_soccer(rows, context)
    return rows if unsaid is None else _as_three_way(rows, unsaid, context)


def _two_way_books(prices: pl.DataFrame) -> pl.DataFrame:
    sides = prices.head(_ROWS_WEIGHED).filter(pl.col("market").is_in(list(_THREE_WAY_OF)), ~pl.col(BAD))
    total = _sum_of_sides(1 / pl.col("price"), "book", "quoted_at", "label")
    return sides.select(LINE, total=total).drop_nulls()


def check_for_draws(tables: Tables, context: Context) -> None:
    """In any league, a file's prices or results can show that its two-way market has a draw."""
    findings = context.findings
    books = _two_way_books(tables["prices"]) if "prices" in tables else pl.DataFrame()
    if books.height >= 2 * _FEWEST_BOOKS:
        if (usual := books.select(pl.median("total")).item()) < _WHOLE:
            cause = f"The two sides' prices usually imply only {usual:.0%}, so this market has a draw."
            line = books.filter(pl.col("total") < _WHOLE)[LINE][0]
            findings.fatal.append(findings.problem(cause, _FIX, line))
    elif "results" in tables and "forecasts" in tables and tables["forecasts"][UNSAID].any():
        unsaid = tables["forecasts"].filter(UNSAID).select("league").unique()
        unknown = [league for league in unsaid["league"] if not (league and context.sport(league))]
        finals = tables["results"].filter(pl.col("league").is_in(unknown, nulls_equal=True), status="final")
        winner = pl.coalesce(
            pl.col("winner").cast(pl.String).str.to_lowercase().replace(SIDE_WORDS),
            winner_by_score(pl.col("home_score"), pl.col("away_score")),
        )
        drawn = finals.unique(about()).select(winner == DRAW).to_series()
        if len(drawn) >= _FEWEST_RESULTS and drawn.sum() > _MOST_DRAWS * len(drawn):
            cause = f"{drawn.sum()} of these {len(drawn)} games were drawn, and the forecasts give no draw."
            findings.fatal.append(findings.problem(cause, _FIX))
