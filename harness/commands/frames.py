"""The tables that `Lab` returns, as pandas frames. polars' own conversion would need pyarrow."""

import pandas as pd
import polars as pl


def to_pandas(table: pl.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({column.name: _series(column) for column in table})


def _series(column: pl.Series) -> "pd.Series":
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return pd.Series(column.to_list(), dtype="str")
    values: pd.Series = pd.Series(column.to_numpy(writable=True))
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        values = values.dt.tz_localize("UTC").dt.tz_convert(column.dtype.time_zone)
    return values
