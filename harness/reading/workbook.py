"""Excel workbooks, measured before they are opened."""

import io
import re
import zipfile
import zlib
from datetime import date, datetime, time
from functools import cache, partial
from itertools import pairwise
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from harness.errors import suggest
from harness.reading.cells import CELL, spelled
from harness.reading.findings import Findings, refusal
from harness.reading.options import Options
from harness.reading.sheet import MAX_TYPED_CELLS, TOP_ROWS, Sheet, find_header, make_sheet

MAX_UNPACKED = 250_000_000
MAX_TEXT = 500_000_000
_TAG = rb"<(?:\w{1,20}:)?"
# A row, or a cell that is not empty, with its attributes and any whole value.
_PIECE = re.compile(_TAG + rb"(?:row\b([^<>]*+)|c(\s[^<>]*+)?(?<!/)>(?:" + _TAG + rb"v>(\d{1,9})<)?)")
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,9})(\d{1,12})""")
_SHARED = re.compile(rb"""["']s["']""")


def _weigh(xml: bytes, lengths: list[int]) -> tuple[int, int]:
    """The cells from A1 to the last row and column in use, and the shared text in them: all get allocated."""
    height = width = text = line = column = 0
    for piece in _PIECE.finditer(xml):
        row, cell, value = piece.groups()
        place = _PLACE.search(row or cell or b"")
        if row is not None:
            line, column = int(place[2]) if place else line + 1, 0
            continue
        column = _column_number(place[1]) if place else column + 1
        height, width = max(height, int(place[2]) if place else line), max(width, column)
        if value and int(value) < len(lengths) and _SHARED.search(cell or b""):
            text += lengths[int(value)]
    return height * width, text


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _measure(content: bytes, file: str) -> None:
    fix = "Delete stray cells far from the table, or save the sheet as CSV."
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            cause = "This archive is not an Excel workbook."
            raise refusal(file, cause, "Unpack it, or save it as .xlsx or CSV.")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise refusal(file, f"The workbook unpacks past the limit of {MAX_UNPACKED:,} bytes.", fix)
        # A member that understates its size fails its checksum here.
        members = [
            (each.filename, archive.open(each).read(each.file_size + 1)) for each in archive.infolist()
        ]
    shared = b"".join(xml for name, xml in members if name.lower().endswith("sharedstrings.xml"))
    starts = [entry.start() for entry in re.finditer(_TAG + rb"si\b", shared)]
    lengths = [end - start for start, end in pairwise([*starts, len(shared)])]
    cells, text = map(sum, zip(*(_weigh(xml, lengths) for _, xml in members), strict=True))
    if cells > MAX_TYPED_CELLS or text > MAX_TEXT:
        limits = f"{MAX_TYPED_CELLS:,} cells or {MAX_TEXT:,} characters"
        raise refusal(file, f"The workbook is past the limit of {limits}.", fix)


def _choose(book: CalamineWorkbook, options: Options, findings: Findings) -> CalamineSheet:
    names = {name.lower(): name for name in book.sheet_names}
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if options.sheet:
        if options.sheet.lower() not in names:
            cause = f"There is no sheet `{options.sheet}`."
            raise refusal(findings.file, cause, suggest(options.sheet, book.sheet_names))
        return load(names[options.sheet.lower()])
    layouts = (each for name, each in options.formats.items() if options.format_name in (None, name.lower()))
    described = sorted({(layout.sheet or "").lower() for layout in layouts} & names.keys())
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = [load(name) for name in [names[each] for each in described] or visible]
    tables = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    if len(tables) > 1:
        cause = f"The workbook has several tables: {', '.join(sheet.name for sheet in tables)}."
        raise refusal(findings.file, cause, "Name one with --sheet, or with `sheet` in its layout.")
    chosen = tables[0] if tables else load(next(iter(names.values()), ""))
    if len(names) > 1:
        findings.notes.append(f"Only the sheet `{chosen.name}` was read.")
    return chosen


def _texts(cells: list[Any]) -> list[str | None]:
    # A workbook gives midnight as a bare date, so among times a date is midnight.
    if any(isinstance(cell, datetime) for cell in cells):
        cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    return [cell.value if isinstance(cell, CellError) else spelled(cell) for cell in cells]


def read_workbook(content: bytes, options: Options, findings: Findings) -> Sheet:
    try:
        if content.startswith(b"PK"):
            _measure(content, findings.file)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheet = _choose(book, options, findings)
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
