"""Mistakes that show only when rows are set side by side."""

from functools import reduce
from operator import xor

import polars as pl

from harness.model.tables import FIXTURE
from harness.reading.problems import BAD, LINE, Findings

_PRICE_HASHES = 2**24


def about(*columns: str) -> list[pl.Expr]:
    """A row's game, by its id within its league or else by its teams and start, and these columns."""
    unnamed = [pl.when(pl.col("game").is_null()).then(name).alias(f"{name} if no id") for name in FIXTURE[1:]]
    return [*unnamed, *map(pl.col, ("game", "league", *columns))]


def hashed(rows: pl.DataFrame, *columns: str) -> pl.Expr:
    """One number for a row's game and these columns, since grouping millions of rows by them all is slow."""
    game = about() if rows["game"].has_nulls() else [pl.col("game"), pl.col("league")]
    telling = [*game, *(pl.col(name) for name in columns if rows[name].count())]
    return reduce(xor, (each.to_physical().hash(seed) for seed, each in enumerate(telling)))


def repeated(rows: pl.DataFrame, *columns: str) -> pl.Series:
    """Marks each row that shares its game and these columns with another, and very rarely one more."""
    hashes = rows.lazy().select(hashed(rows, *columns)).collect(engine="streaming").to_series()
    ordered = hashes.sort()
    return hashes.is_in(ordered.filter(ordered == ordered.shift()).implode())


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
    several = candidates.filter(pl.len().over(keys) > 1)
    clashing = several.filter(differ.over(keys)) if several.height else several
    if clashing.is_empty():
        return rows
    usual = pl.struct(values).eq_missing(pl.struct(values).first())
    other = pl.when(usual).then(pl.col(LINE).filter(~usual).first()).otherwise(pl.first(LINE)).over(keys)
    findings.record(clashing, pl.format(f"{findings.unit.capitalize()} {{}} gives {what}.", other), fix)
    return rows.with_columns(pl.col(BAD) | pl.col(LINE).is_in(clashing[LINE].implode()))


def check_prices(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """Feeds and archives repeat rows, so only a different price is a mistake."""
    quote = ("book", "market", "subject", "line", "outcome", "quoted_at", "label")
    # With the price in its last bits, one sort sets the different prices of a quote side by side.
    packed = hashed(rows, *quote) // _PRICE_HASHES * _PRICE_HASHES + pl.col("price").hash() % _PRICE_HASHES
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
