"""Which rows repeat, add to or contradict what a source has said at another time."""

import polars as pl

from harness.model.tables import FIXTURE

# What a source states as a whole, beside its game. If one row of it changes, all are sealed again:
# a grading takes a book's quote to be the rows of one batch, and a forecast to be a full set of outcomes.
_STATEMENTS: dict[str, list[pl.Expr]] = {
    "games": [],
    "results": [],
    "prices": [pl.col("book", "market", "subject", "quoted_at", "label")],
    "forecasts": [pl.col("forecaster", "market", "subject", "made_at"), pl.col("line").abs()],
    "stats": [pl.col("market", "subject")],
    "settlements": [pl.col("market", "subject", "line", "outcome")],
    "aliases": [pl.col("league", "alias")],
}


def new_rows(table: str, rows: pl.DataFrame, sealed: pl.DataFrame) -> pl.DataFrame:
    """The rows whose statement is new, or differs from its latest in `sealed`, which has an `entry`."""
    return rows.filter(_compared(table, rows, sealed)["changed"])


def contradicted(table: str, rows: pl.DataFrame, sealed: pl.DataFrame) -> pl.Series:
    """For each row, whether `sealed` makes its statement too, and last made it differently."""
    found = _compared(table, rows, sealed)
    return found["changed"] & found["made"]


def _compared(table: str, rows: pl.DataFrame, sealed: pl.DataFrame) -> pl.DataFrame:
    both = pl.concat(
        [rows.drop("entry", strict=False).cast({pl.Categorical: pl.String}), sealed], how="diagonal"
    )
    given = pl.col("entry").is_null()
    keys = list(_STATEMENTS[table])
    if table != "aliases":
        fixture = [pl.when(pl.col("game").is_null()).then(name) for name in FIXTURE]
        keys += [pl.col("game"), *fixture]
        if table != "games":
            # A start that drifts is news for the games table alone.
            both = both.with_columns(fixture[FIXTURE.index("start")])
    both = both.with_columns(_key=pl.struct(keys), _row=pl.struct(pl.exclude("entry")))
    pulled = both.filter(given)
    latest = both.filter(pl.col("entry") == pl.col("entry").max().over("_key"))
    changed = pl.concat(
        one.join(other, on="_row", how="anti", nulls_equal=True).select("_key")
        for one, other in [(pulled, latest), (latest, pulled)]
    )
    keyed = pulled.select("_key")
    for name, among in (("changed", changed), ("made", latest)):
        marked = among.select("_key").unique().with_columns(pl.lit(True).alias(name))
        keyed = keyed.join(marked, on="_key", how="left", nulls_equal=True, maintain_order="left")
    return keyed.drop("_key").fill_null(False)
