"""A table of clean text under its headers: what every kind of container is turned into."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from harness.model.prose import counted
from harness.reading.cells import CELL, clean, cleaned, distinct, folded, remembered
from harness.reading.layouts.columns import OUR_COLUMNS
from harness.reading.problems import LINE, Findings, refusal

MAX_COLUMNS = 2_000
MAX_CELLS = 500_000_000
# Workbooks and JSON hold each cell as an object of its own.
MAX_TYPED_CELLS = 20_000_000
# The header is looked for among this many rows.
TOP_ROWS = 50
_UNIT = re.compile(r"[(\[]?[$€£%][)\]]?")
_MARKDOWN = re.compile(r"```|:?-{3,}:?")


@dataclass(frozen=True)
class Sheet:
    # Columns of text, most of them categorical, each named by the `key` of its header, and LINE.
    cells: pl.DataFrame
    # Each header as the file spells it, by key.
    headers: dict[str, str]
    repeated: frozenset[str] = frozenset()
    # The decimal mark that this kind of file usually has, if any.
    mark: str | None = None


@remembered
def key(header: str) -> str:
    """
    >>> key(" Home Score "), key("made-at")
    ('home_score', 'made_at')
    """
    # polars would take `*` and `^...$` for patterns of names.
    return re.sub(r"(?<=.)[ -]+", "_", folded(clean(header) or "").strip("*^ "))


def likeness(row: Iterable[str | None]) -> tuple[int, int]:
    """How much a row looks like a header: by our own names in it, then by its different words."""
    words = {word for cell in row if cell and re.match(r"[^\d+-]", word := key(cell[:200]))}
    ours = len(words.intersection(OUR_COLUMNS))
    return ours if ours > 2 else 0, len(words)


def find_header(rows: Sequence[Sequence[str | None]], findings: Findings) -> int:
    """The place of the header among the top rows, below any titles."""
    if not any(cell and cell.strip() for row in rows for cell in row):
        raise refusal(findings.file, "The file is empty.", "Check the export that made it.")
    check_size(max(map(len, rows)), len(rows), findings)
    place = max(range(len(rows)), key=lambda index: likeness(rows[index]))
    if titles := sum(any(row) for row in rows[:place]):
        findings.notes.append(f"Above the header: {counted(titles, 'row')} left out.")
    return place


def check_size(width: int, height: int, findings: Findings, most: int = MAX_CELLS) -> None:
    if width > MAX_COLUMNS or width * height > most:
        cause = f"The table is past the limit of {MAX_COLUMNS:,} columns or {most:,} cells."
        raise refusal(
            findings.file, cause, "Keep only the columns that matter, or split it into several files."
        )


def make_sheet(
    header: Sequence[str | None],
    columns: Iterable[pl.Series],
    lines: pl.Series,
    findings: Findings,
    mark: str | None = None,
) -> Sheet:
    """Clean the cells, and drop blank rows and the columns that have no header."""
    keys = [key(cell or "") for cell in header]
    headers: dict[str, str] = {}
    kept = [lines.cast(pl.UInt32).alias(LINE)]
    for place, (name, cell, column) in enumerate(zip(keys, header, columns, strict=True), 1):
        if name and name not in headers:
            headers[name] = clean(cell or "") or name
            kept.append(cleaned(column).alias(name))
        elif not name and column.count() and any(map(clean, distinct(column))):
            findings.notes.append(f"Column {place} has no header, and was not read.")
    if not headers:
        raise refusal(findings.file, "There is no table with headers here.", "Name each column.")
    cells = pl.DataFrame(kept)
    blank = cells.select(pl.all_horizontal(pl.exclude(LINE).is_null())).to_series()
    if blank.any():
        cells = cells.filter(~blank)
    # Markdown puts a fence around a table, and a rule under its header.
    first = cells.columns[1]
    if cells[first].dtype == CELL and (marks := list(filter(_MARKDOWN.fullmatch, distinct(cells[first])))):
        cells = cells.filter(~pl.col(first).is_in(marks).fill_null(False))
    if cells.height and all(_UNIT.fullmatch(cell) for cell in cells.row(0)[1:] if cell):
        cells = findings.leave_out(cells, pl.col(LINE) == cells[LINE][0], "Units under the header")
    # Files that were joined end to end repeat their header.
    again = pl.all_horizontal(pl.nth(n) == text for n, text in enumerate(list(headers.values())[:5], 1))
    cells = findings.leave_out(cells, again, "The header again")
    return Sheet(cells, headers, frozenset(name for name, n in Counter(keys).items() if n > 1), mark)
