"""Which rows of a file have the cells that a layout names."""

import polars as pl

from harness.reading.cells import NO_CELL, clean
from harness.reading.files.sheet import key
from harness.reading.layouts.layout import Condition


def holds(condition: Condition, cells: pl.DataFrame) -> pl.Expr:
    def one(header: str, texts: list[str]) -> pl.Expr:
        wanted = "|".join(".*".join(map(pl.escape_regex, (clean(text) or "").split("*"))) for text in texts)
        column = pl.col(key(header)) if key(header) in cells.columns else NO_CELL
        return column.cast(pl.String).fill_null("").str.contains(f"(?i)^(?:{wanted})$")

    return pl.all_horizontal(one(header, texts) for header, texts in condition.items())
