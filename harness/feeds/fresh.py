"""The rows of a pull that differ from what the same feed last sealed."""

import polars as pl

from harness.tables import FIXTURE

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


def new_rows(table: str, rows: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    """The rows whose statement is new, or differs from its latest in `earlier`, which has an `entry`."""
    both = pl.concat([rows, earlier], how="diagonal")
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
    kept = pulled.with_row_index().join(changed, on="_key", how="semi", nulls_equal=True)
    return rows[kept["index"].sort()]
