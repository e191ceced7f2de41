"""CSV and TSV, read a block at a time so that memory follows the table and not the text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TextIO

import polars as pl

from harness.reading.cells import CELL, mostly_numbers
from harness.reading.files.sheet import TOP_ROWS, Sheet, check_size, find_header, likeness, make_sheet
from harness.reading.problems import LINE, Findings, refusal

BLOCK = 1 << 22
MAX_LINE = 1_000_000
_PARSERS = 2
_SEPARATORS = ",;\t|"
_LINE = re.compile(r".*\n|.+")

Schema = dict[str, pl.DataType]


def _blocks(text: TextIO, file: str) -> Iterator[str]:
    """Whole rows, which end outside any quotes."""
    while block := text.read(BLOCK):
        pieces = [block, text.readline(MAX_LINE)]
        quotes = sum(piece.count('"') for piece in pieces if '"' in piece)
        while quotes % 2 and pieces[-1].endswith("\n"):
            pieces.append(text.readline(MAX_LINE))
            quotes += pieces[-1].count('"')
        if len(pieces[-1]) == MAX_LINE:
            raise refusal(file, f"A line is past the limit of {MAX_LINE:,} characters.", "Is this a table?")
        yield "".join(pieces)


def _top(block: str, separator: str) -> list[tuple[list[str], int]]:
    """The first rows, each with the line on which it ends."""
    lines = (line[0] for line in _LINE.finditer(block, 0, MAX_LINE))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[tuple[list[str], int]] = []
    try:
        rows.extend((row, reader.line_num) for row in islice(reader, TOP_ROWS))
    except csv.Error:
        return rows or [([block[:80]], 1)]
    return rows


def _regular(block: str, separator: str, width: int, first: int, findings: Findings) -> str:
    """Rows typed by hand, written again in the strict form that polars takes, each on its own line."""
    reader = csv.reader(io.StringIO(block), delimiter=separator, skipinitialspace=True, strict=True)
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    line, overlong = first, []
    try:
        for row in reader:
            if any(cell.strip() for cell in row[width:]):
                overlong.append(line)
                row = ["\n" * "".join(row).count("\n")]
            writer.writerow(row[:width])
            line = first + reader.line_num
    except csv.Error:
        fix = 'Close the quotes just before the next separator, and write a quote inside them as "".'
        raise refusal(findings.file, "A quoted cell does not end properly.", fix, line) from None
    cause = f"This row has more cells than the {width} of the header."
    findings.record(
        pl.DataFrame({LINE: overlong}), cause, f"Put quotes around a cell that holds {separator!r}."
    )
    return out.getvalue()


def _parse(block: str, separator: str, schema: Schema) -> pl.DataFrame:
    # The first row tells polars the width, and keeps it from taking the text for a compressed file.
    content = f"{separator.join(schema)}\n{block}".encode()
    return pl.read_csv(content, separator=separator, schema=schema).rechunk()


def _rows(
    block: str, separator: str, schema: Schema, first: int, ends: int, findings: Findings
) -> pl.DataFrame:
    """The rows of a block that starts on line `first` and holds so many line `ends`, each with its line."""
    try:
        rows = None if '"' in block and f'{separator} "' in block else _parse(block, separator, schema)
    except pl.exceptions.PolarsError:
        rows = None
    if rows is None:
        rows = _parse(_regular(block, separator, len(schema), first, findings), separator, schema)
    lines = pl.int_range(first, first + rows.height, dtype=pl.UInt32)
    # A quoted cell can hold line ends, which push the later rows down.
    if ends > rows.height - (not block.endswith("\n")) >= 0:
        breaks = pl.sum_horizontal(pl.all().cast(pl.String).str.count_matches("\n", literal=True))
        lines += breaks.cum_sum() - breaks
    return rows.with_columns(lines.alias(LINE))


def _body(
    blocks: Iterable[str], separator: str, schema: Schema, line: int, findings: Findings
) -> pl.DataFrame:
    """The next block is decoded while those before it are parsed."""
    parsing: list[Future[pl.DataFrame]] = []
    with ThreadPoolExecutor(_PARSERS) as pool:
        for block in blocks:
            ends = block.count("\n")
            check_size(len(schema), line + ends, findings)
            parsing.append(pool.submit(_rows, block, separator, schema, line, ends, findings))
            line += ends
            if len(parsing) > _PARSERS:
                parsing[-_PARSERS - 1].result()
    return pl.concat(each.result() for each in parsing)


def read_delimited(text: TextIO, findings: Findings) -> Sheet:
    blocks = _blocks(text, findings.file)
    head = next(blocks, "")
    tops = {separator: _top(head, separator) for separator in _SEPARATORS}
    separator = max(tops, key=lambda each: max((likeness(row) for row, _ in tops[each]), default=(0, 0)))
    top = [row for row, _ in tops[separator]]
    header, last = tops[separator][find_header(top, findings)]
    columns_of_numbers = (mostly_numbers([row[n] for row in top if n < len(row)]) for n in range(len(header)))
    schema: Schema = {str(n): pl.String() if plain else CELL for n, plain in enumerate(columns_of_numbers)}
    body = "".join(head.split("\n", last)[last:])
    cells = _body(chain([body], blocks), separator, schema, last + 1, findings)
    lines = cells.drop_in_place(LINE).rechunk()
    # Each column's blocks are freed as it is joined up, so that the table is never held twice.
    columns = (cells.drop_in_place(name).rechunk() for name in cells.columns)
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    mark = "," if separator == ";" else None
    return make_sheet(header, columns, lines, findings, mark)
