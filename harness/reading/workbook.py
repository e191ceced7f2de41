"""Excel workbooks, measured before they are opened."""

import io
import re
import zipfile
import zlib
from datetime import date, datetime, time
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from harness.errors import suggest
from harness.reading.cells import CELL, spelled
from harness.reading.findings import Findings, refusal
from harness.reading.sheet import TOP_ROWS, Sheet, find_header, make_sheet

MAX_UNPACKED = 250_000_000
MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r\s*=\s*["']([A-Za-z]+)(\d{1,12})["'][^<>]*(?<!/)>"""
)


def _spanned(xml: bytes) -> int:
    """The cells from A1 to the furthest row and column in use, all of which the reader allocates."""
    height, widest = 0, (0, b"")
    for cell in _FILLED_CELL.finditer(xml):
        height, widest = max(height, int(cell[2])), max(widest, (len(cell[1]), cell[1].upper()))
    return height * sum((letter - 64) * 26**place for place, letter in enumerate(widest[1][:8][::-1]))


def _measure(content: bytes, file: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise refusal(
                file, "This archive is not an Excel workbook.", "Unpack it, or save it as .xlsx or CSV."
            )
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            cause = f"The workbook unpacks to more than the limit of {MAX_UNPACKED:,} bytes."
            raise refusal(file, cause, "Save the sheet as CSV.")
        for member in archive.infolist():
            # A member that understates its size fails its checksum here.
            with archive.open(member) as packed:
                xml = packed.read(member.file_size + 1)
            if _spanned(xml) > MAX_CELLS:
                cause = f"A sheet spans more than the limit of {MAX_CELLS:,} cells."
                raise refusal(file, cause, "Delete stray cells far from the table, or save it as CSV.")


def _choose(book: CalamineWorkbook, wanted: str | None, findings: Findings) -> CalamineSheet:
    names = {name.lower(): name for name in book.sheet_names}
    if wanted:
        if wanted.lower() not in names:
            raise refusal(findings.file, f"There is no sheet `{wanted}`.", suggest(wanted, book.sheet_names))
        return book.get_sheet_by_name(names[wanted.lower()])
    visible = (sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible)
    tables = [
        each.name for each in map(book.get_sheet_by_name, visible) if each.height > 1 and each.width > 2
    ]
    if len(tables) > 1:
        cause = f"The workbook has several tables: {', '.join(tables)}."
        raise refusal(findings.file, cause, "Name one with --sheet, or with `sheet` in its layout.")
    chosen = book.get_sheet_by_name(tables[0]) if tables else book.get_sheet_by_index(0)
    if len(names) > 1:
        findings.notes.append(f"Only the sheet `{chosen.name}` was read.")
    return chosen


def _texts(cells: list[Any]) -> list[str | None]:
    # A workbook gives midnight as a bare date, so among times a date is midnight.
    if any(isinstance(cell, datetime) for cell in cells):
        cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    return [cell.value if isinstance(cell, CellError) else spelled(cell) for cell in cells]


def read_workbook(content: bytes, wanted: str | None, findings: Findings) -> Sheet:
    try:
        if content.startswith(b"PK"):
            _measure(content, findings.file)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheet = _choose(book, wanted, findings)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        cause = "The workbook is damaged or has a password."
        raise refusal(findings.file, cause, "Save it again without one, or as CSV.") from None
    top = [_texts(row) for row in rows[:TOP_ROWS]]
    place = find_header(top, findings)
    body = rows[place + 1 :]
    columns = (pl.Series(_texts([row[n] for row in body]), dtype=CELL) for n in range(len(top[place])))
    lines = pl.int_range(place + 2, len(rows) + 1, eager=True)
    return make_sheet(top[place], columns, lines, findings, ".")
