"""Mistakes that show only when rows are set side by side."""

from functools import reduce
from operator import xor

import polars as pl

from harness.model.markets import MARKETS, SUM_TOLERANCE
from harness.model.tables import FIXTURE
from harness.reading.problems import BAD, LINE, Findings

_PRICE_HASHES = 2**24


def about(*columns: str) -> list[pl.Expr]:
    """A row's game, by its id within its league or else by its teams and start, and these columns."""
    unnamed = [pl.when(pl.col("game").is_null()).then(name).alias(f"{name} if no id") for name in FIXTURE[1:]]
    return [*unnamed, *map(pl.col, ("game", "league", *columns))]


def reject_differing(
    rows: pl.DataFrame,
    among: pl.Expr,
    same: list[pl.Expr],
    values: list[str],
    what: str,
    fix: str,
    findings: Findings,
) -> pl.DataFrame:
    """Mark the rows that agree on `same` and differ in a value. Neither can be trusted, so both are bad."""
    differ = pl.any_horizontal(pl.col(value).drop_nulls().n_unique() > 1 for value in values)
    candidates = rows.filter(among & ~pl.col(BAD)).select(LINE, *same, *values)
    keys = candidates.drop(LINE, *values).columns
    repeated = candidates.filter(pl.len().over(keys) > 1)
    clashing = repeated.filter(differ.over(keys)) if repeated.height else repeated
    if clashing.is_empty():
        return rows
    usual = pl.struct(values).eq_missing(pl.struct(values).first())
    other = pl.when(usual).then(pl.col(LINE).filter(~usual).first()).otherwise(pl.first(LINE)).over(keys)
    findings.record(clashing, pl.format(f"{findings.unit.capitalize()} {{}} gives {what}.", other), fix)
    return rows.with_columns(pl.col(BAD) | pl.col(LINE).is_in(clashing[LINE].implode()))


def check_forecasts(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    asked = about("forecaster", "made_at", "market", "subject")
    stated = pl.col("prob").is_not_null()
    what, fix = "another probability for the same forecast", "Keep one, or tell them apart by `made_at`."
    rows = reject_differing(rows, stated, [*asked, pl.col("line", "outcome")], ["prob"], what, fix, findings)

    # Both sides of a spread are one question, but which side a team's name is shows only once it is matched.
    spread, away = pl.col("market") == "spread", pl.col("outcome") == "away"
    placed = ~spread | pl.col("outcome").is_in(["home", "away"])
    line = pl.when(spread & away).then(0.0 - pl.col("line")).otherwise("line").alias("line")
    sets = rows.filter(stated & placed & ~pl.col(BAD)).select(LINE, *asked, line, "outcome", "prob")
    question = sets.drop(LINE, "outcome", "prob").columns
    sets = sets.filter(pl.len().over(question) > 1)
    once = pl.col("outcome").is_first_distinct()
    sets = sets.with_columns(
        total=pl.col("prob").filter(once).sum().over(question), given=pl.n_unique("outcome").over(question)
    )
    sizes = {name: len(market.outcomes) or None for name, market in MARKETS.items()}
    full = pl.col("given") >= pl.col("market").cast(pl.String).replace_strict(sizes, default=2)
    gap = (pl.col("total") - 1).round(9)
    wrong = sets.filter((gap > SUM_TOLERANCE) | (full & (gap < -SUM_TOLERANCE)))
    cause = pl.format("The probabilities of this question's outcomes sum to {}.", pl.col("total").round(4))
    findings.record(
        wrong, cause, f"They must sum to 1, within {SUM_TOLERANCE}. A market with a draw is `1x2`."
    )
    return rows


def check_prices(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """Feeds and archives repeat rows, so only a different price is a mistake."""
    quote = ("book", "market", "subject", "line", "outcome", "quoted_at", "label")
    # Grouping millions of rows by all these columns is slow. One hash shows quickly which few need it.
    game = about() if rows["game"].has_nulls() else [pl.col("game")]
    telling = [*game, *(pl.col(name) for name in quote if rows[name].count())]
    hashed = reduce(xor, (each.to_physical().hash(seed) for seed, each in enumerate(telling)))
    # With the price in its last bits, one sort sets the different prices of a quote side by side.
    packed = hashed // _PRICE_HASHES * _PRICE_HASHES + pl.col("price").hash() % _PRICE_HASHES
    hashes = rows.lazy().select(packed).collect(engine="streaming").to_series()
    ordered = hashes.sort()
    step = ordered.tail(-1) ^ ordered.head(-1)
    suspects = ordered.tail(-1).filter((step > 0) & (step < _PRICE_HASHES)) // _PRICE_HASHES
    if suspects.is_empty():
        return rows
    among = pl.lit((hashes // _PRICE_HASHES).is_in(suspects.implode()))
    what = "another price for the same book, outcome and time"
    fix = "Keep one, or tell them apart by `quoted_at`. A doubleheader needs ids, or times."
    return reject_differing(rows, among, about(*quote), ["price"], what, fix, findings)


def check_results(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """A postponement may stand beside a final. A cancellation may not."""
    ended = pl.col("status") != "postponed"
    placed = pl.when(pl.col("winner").is_in(["home", "draw", "away"])).then("winner")
    lead = pl.col("home_score") - pl.col("away_score")
    by_score = pl.when(lead > 0).then(pl.lit("home")).when(lead < 0).then(pl.lit("away"))
    rows = rows.with_columns(
        won=pl.coalesce(by_score, placed.cast(pl.String)), named=pl.when(placed.is_null()).then("winner")
    )
    fix = "Keep the right one. Two games of a doubleheader each need an id, or a time."
    values = ["status", "home_score", "away_score", "won", "named"]
    rows = reject_differing(rows, ended, about(), values, "a different result for this game", fix, findings)
    contradicted = pl.col("won") != placed.cast(pl.String)
    return findings.reject(
        rows, contradicted, "The winner is not the side with the higher score.", "Mend one."
    )
