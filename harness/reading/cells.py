"""Cells as text, and the way every parser is applied: once to each distinct value, however many rows."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from datetime import date, time
from functools import lru_cache
from typing import Any

import polars as pl

from harness.reading.problems import BAD, LINE, Findings

CELL = pl.Categorical()
NO_CELL = pl.lit(None, CELL)

_BLANKS = {"", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "None", "-", "–", "—"}
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
# A number made whole, and text that was guarded against being taken for a formula.
_WRAPPED = re.compile(r"""([+-]?\d+)\.0+|'([=+\-@].*)|="(.*)\"""")
_CLEAN_NUMBER = r"^-?[0-9]+(\.[0-9]*[1-9][0-9]*)?$"
_FEW = 40
_DASHES = str.maketrans("−–‒‐’", "----'")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?]|#+)")

# The files of a season repeat each other's names, lines and prices.
remembered = lru_cache(maxsize=20_000)


class Unreadable(Exception):
    """What a parser raises: the cause, then the fix."""


@remembered
def clean(cell: str) -> str | None:
    """
    >>> [clean(cell) for cell in (" New  York ", "12.0", "007", "'-3.5", "NA")]
    ['New York', '12', '007', '-3.5', None]
    """
    cell = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
    if wrapped := _WRAPPED.fullmatch(cell):
        cell = wrapped[wrapped.lastindex or 0]
    return None if cell in _BLANKS else cell


def cleaned(cells: pl.Series) -> pl.Series:
    """A column of clean cells. Plain text holds numbers that mostly differ, too many to visit in turn."""
    if cells.dtype != pl.String:
        return rewritten(cells.cast(CELL), clean)
    odd = (~cells.str.contains(_CLEAN_NUMBER)).arg_true()
    return cells.scatter(odd, rewritten(cells[odd].cast(CELL), clean).cast(pl.String)) if len(odd) else cells


def mostly_numbers(cells: Sequence[str | None]) -> bool:
    """Whether a column with these first cells is best held as plain text, and not as categories."""
    return len({cell for cell in cells if cell and re.match(_CLEAN_NUMBER, cell) and "." in cell}) > _FEW


def spelled(value: object) -> str | None:
    """A typed cell as a CSV file would hold it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date | time):
        return value.isoformat()
    return None if value is None else str(value).encode(errors="ignore").decode()


def folded(cell: str) -> str:
    """A fixed word or a number, without the ways of typing it that mean nothing."""
    return (cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_DASHES)).lower()


def shown(cell: str) -> str:
    return f"`{cell[:60]}…`" if len(cell) > 60 else f"`{cell}`"


def distinct(cells: pl.Series) -> list[str]:
    return cells[cells.arg_unique()].drop_nulls().to_list()


def _telling(keys: pl.DataFrame) -> list[str]:
    return [column.name for column in keys if column.count()] or keys.columns[:1]


def _known(keys: pl.DataFrame) -> pl.DataFrame:
    """The distinct rows."""
    if len(names := _telling(keys)) == 1:
        return keys[keys[names[0]].arg_unique()]
    known = keys.lazy().select(names).unique().collect(engine="streaming")
    return known.select(name if name in names else pl.lit(None).alias(name) for name in keys.columns)


def _look_up(keys: pl.DataFrame, known: pl.DataFrame, values: pl.DataFrame) -> pl.DataFrame:
    """For each row of `keys`, the row of `values` that stands beside its like in `known`."""
    names = _telling(keys)
    places = known.lazy().select(names).with_row_index(LINE)
    found = keys.lazy().select(names).join(places, on=names, nulls_equal=True, maintain_order="left")
    return values[found.select(LINE).collect(engine="streaming").to_series().rechunk()]


def rewritten(cells: pl.Series, rewrite: Callable[[str], str | None]) -> pl.Series:
    keys = cells.to_frame("cell")
    known = _known(keys)
    before = known.to_series().to_list()
    after = [cell if cell is None else rewrite(cell) for cell in before]
    if after == before:
        return cells
    if not any(after):
        return pl.repeat(None, cells.len(), dtype=CELL, eager=True).alias(cells.name)
    return _look_up(keys, known, pl.Series(cells.name, after, CELL).to_frame()).to_series()


def derive(
    rows: pl.DataFrame,
    keys: pl.DataFrame,
    parser: Callable[..., tuple[Any, ...]],
    schema: Mapping[str, pl.DataType],
    findings: Findings,
) -> pl.DataFrame:
    """Add the columns that `parser` makes of each row of `keys`, and mark the rows that it refuses."""
    known = _known(keys)
    made, refusals = [], []
    for key in known.iter_rows():
        try:
            made.append(parser(*key))
            refusals.append((None, None))
        except Unreadable as unreadable:
            made.append((None,) * len(schema))
            refusals.append(unreadable.args)
    values = pl.DataFrame(made, schema=schema, orient="row")
    if not any(cause for cause, _ in refusals):
        unchanged = all(
            name in keys.columns and values[name].equals(known[name], check_dtypes=True) for name in schema
        )
        return rows if unchanged else rows.with_columns(_look_up(keys, known, values))
    said = pl.DataFrame(refusals, schema={"cause": pl.String, "fix": pl.String}, orient="row")
    found = _look_up(keys, known, values.hstack(said))
    wrong = found["cause"].is_not_null()
    findings.record(found.with_columns(rows[LINE]).filter(wrong), pl.col("cause"), pl.col("fix"))
    return rows.with_columns(found.select(*schema)).with_columns(pl.col(BAD) | wrong)


def parse(
    rows: pl.DataFrame, column: str, parser: Callable[[str], Any], dtype: pl.DataType, findings: Findings
) -> pl.DataFrame:
    """Replace a column of text by its values. Blank cells stay blank."""

    def one(cell: str | None) -> tuple[Any]:
        try:
            if cell and cell[0] == "#" and _SPREADSHEET_ERROR.fullmatch(cell):
                raise Unreadable("is a spreadsheet error", "Mend the formula, or clear the cell.")
            return (None if cell is None else parser(cell),)
        except Unreadable as unreadable:
            cause, fix = unreadable.args
            raise Unreadable(f"The {column} {shown(cell or '')} {cause}.", fix) from None

    if rows[column].null_count() == rows.height:
        return rows.with_columns(pl.lit(None, dtype).alias(column))
    return derive(rows, rows.select(column), one, {column: dtype}, findings)


def unsettled(
    rows: pl.DataFrame, column: str, cells: list[str], doubt: str, fix: str, findings: Findings
) -> pl.DataFrame:
    """Report a doubt once for the column, and blank the cells that it hangs over."""
    doubtful = pl.col(column).is_in(cells).fill_null(False)
    line, cell = rows.select(LINE, column).filter(doubtful).row(0)
    findings.fatal.append(findings.problem(f"The {column} {shown(cell)} {doubt}.", fix, line))
    return rows.with_columns(pl.when(~doubtful).then(column), pl.col(BAD) | doubtful)
