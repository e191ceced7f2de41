"""DataFrames and Parquet, turned to text so that they meet the same checks as any file."""

from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import polars as pl

from harness.reading.cells import CELL, mostly_numbers, spelled
from harness.reading.files.sheet import TOP_ROWS, Sheet, check_size, make_sheet
from harness.reading.problems import Findings, refusal

if TYPE_CHECKING:
    import pandas as pd


def _text(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Datetime):
        if column.dtype.time_zone:
            return column.dt.convert_time_zone("UTC").dt.to_string("%FT%T%.fZ")
        # pandas holds a column of dates as midnights.
        dates = (column.dt.truncate("1d") == column).all()
        return column.dt.to_string("%F" if dates else "%FT%T%.f")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration, pl.Binary):
        return pl.Series([spelled(cell) for cell in column.to_list()], dtype=pl.String)
    return column if column.dtype == CELL else column.cast(pl.String)


def _from_pandas(column: "pd.Series") -> pl.Series:
    """Through numpy or plain values, since polars' own conversion needs pyarrow."""
    if column.dtype.kind == "M" and hasattr(column.dtype, "tz"):
        return _from_pandas(column.dt.tz_convert(None)).dt.replace_time_zone("UTC")
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufM":
        return pl.Series(column.to_numpy("M8[us]" if column.dtype.kind == "M" else None), nan_to_null=True)
    if column.dtype.name in ("str", "string", "category"):
        places, values = column.factorize()
        # A blank cell's place is -1.
        return pl.Series([*map(spelled, values), None], dtype=CELL).gather(places)
    return pl.Series([spelled(cell) for cell in column.tolist()], dtype=pl.String)


def read_dataframe(frame: "pl.DataFrame | pd.DataFrame", findings: Findings) -> Sheet:
    findings.unit = "row"
    check_size(len(frame.columns), len(frame), findings)
    if isinstance(frame, pl.DataFrame):
        columns = frame.iter_columns()
    else:
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        columns = (_from_pandas(column) for _, column in frame.items())
    texts = (
        text if mostly_numbers(text.head(TOP_ROWS).to_list()) else text.cast(CELL)
        for text in map(_text, columns)
    )
    lines = pl.int_range(1, len(frame) + 1, eager=True)
    return make_sheet([str(name) for name in frame.columns], texts, lines, findings, ".")


def read_parquet(stream: BinaryIO, findings: Findings) -> Sheet:
    try:
        scan = pl.scan_parquet(stream.read())
        check_size(len(scan.collect_schema()), scan.select(pl.len()).collect().item(), findings)
        frame = scan.with_columns(pl.col(pl.String).cast(CELL)).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise refusal(findings.file, "The Parquet file is damaged.", "Write it again.") from None
    return read_dataframe(frame, findings)
