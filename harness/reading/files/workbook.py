"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from datetime import date, datetime, time
from functools import partial
from typing import Any
from xml.parsers.expat import ExpatError

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from harness.errors import suggest
from harness.reading.cells import CELL, spelled
from harness.reading.files.measure import measure
from harness.reading.files.sheet import TOP_ROWS, Sheet, find_header, make_sheet
from harness.reading.options import Options
from harness.reading.problems import Findings, refusal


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
    grids = (sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    visible = [sheet.name for sheet in grids if sheet.visible == SheetVisibleEnum.Visible]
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
            measure(content, findings.file)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheet = _choose(book, options, findings)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
        ExpatError,
    ):
        cause = "The workbook is damaged or has a password."
        raise refusal(findings.file, cause, "Save it again without one, or as CSV.") from None
    top = [_texts(row) for row in rows[:TOP_ROWS]]
    place = find_header(top, findings)
    body = rows[place + 1 :]
    columns = (pl.Series(_texts([row[n] for row in body]), dtype=CELL) for n in range(len(top[place])))
    lines = pl.int_range(place + 2, len(rows) + 1, eager=True)
    return make_sheet(top[place], columns, lines, findings, ".")
