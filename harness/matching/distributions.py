"""The rows of one distribution folded into one, so that ten thousand draws are matched once."""

from collections.abc import Iterable

import polars as pl

from harness.ledger.batches import Run, side_by_side
from harness.model.tables import REFERENCE

POINT, QUANTILES, SAMPLES = "a number", "quantiles", "samples"

_ONE_FORECAST = [*REFERENCE, "market", "subject", "forecaster", "made_at", "entry", "form"]
_FORM = (
    pl.when(pl.col("quantile").is_not_null())
    .then(pl.lit(QUANTILES, pl.Categorical))
    .when(pl.col("sample").is_not_null())
    .then(pl.lit(SAMPLES, pl.Categorical))
    .otherwise(pl.lit(POINT, pl.Categorical))
)


def gathered(runs: Iterable[Run]) -> pl.DataFrame:
    """Forecast rows. Each forecast of a number has one, with its `form`, `values` and any `levels`."""
    rows = pl.concat(side_by_side(lambda run: _folded(run.rows()), runs), how="diagonal")
    if "form" not in rows.schema:
        return rows
    # A distribution can lie across two parts.
    split = rows.select(pl.col("form").is_not_null() & (pl.len().over(_ONE_FORECAST) > 1)).to_series()
    if not split.any():
        return rows
    lists, rest = pl.col("values", "levels"), pl.exclude(*_ONE_FORECAST, "values", "levels")
    whole = rows.filter(split).group_by(_ONE_FORECAST, maintain_order=True)
    return pl.concat(
        [rows.filter(~split), whole.agg(lists.explode().drop_nulls(), rest.first())], how="diagonal"
    )


def _folded(rows: pl.DataFrame) -> pl.DataFrame:
    if not rows["predicted"].count():
        return rows
    numbers = pl.col("predicted").is_not_null()
    filled = rows.select(column.name for column in rows if column.count()).with_columns(
        rows.select(form=_FORM)
    )
    key = [name for name in _ONE_FORECAST if name in filled.schema]
    levels = pl.col("quantile") if "quantile" in filled.schema else pl.col("predicted").head(0)
    folded = (
        filled.filter(numbers)
        .group_by(key, maintain_order=True)
        .agg(pl.exclude(key).first(), values="predicted", levels=levels.drop_nulls())
    )
    return pl.concat([rows.filter(~numbers), folded], how="diagonal")
