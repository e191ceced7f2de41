"""Excel and OpenDocument workbooks."""

import io
import re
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


def _choose(book: CalamineWorkbook, options: Options, findings: Findings) -> list[CalamineSheet]:
    """The sheets that are asked for, or else that a layout describes, or else all that hold a table."""
    names = {name.lower(): name for name in book.sheet_names}
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if options.sheet:
        asked = [options.sheet] if options.sheet.lower() in names else re.split(", ?", options.sheet)
        for name in asked:
            if name.lower() not in names:
                raise refusal(findings.file, f"There is no sheet `{name}`.", suggest(name, book.sheet_names))
        return [load(names[name.lower()]) for name in asked]
    layouts = (each for name, each in options.formats.items() if options.format_name in (None, name.lower()))
    described = {(layout.sheet or "").lower() for layout in layouts}
    grids = (sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    visible = [sheet.name for sheet in grids if sheet.visible == SheetVisibleEnum.Visible]
    sheets = [load(name) for name in [names[each] for each in names if each in described] or visible]
    chosen = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    chosen = chosen or [load(next(iter(names.values()), ""))]
    if len(names) > len(chosen):
        read = ", ".join(f"`{sheet.name}`" for sheet in chosen)
        findings.notes.append(
            f"Only the sheets {read} were read." if chosen[1:] else f"Only the sheet {read} was read."
        )
    return chosen


def _texts(cells: list[Any]) -> list[str | None]:
    # A workbook gives midnight as a bare date, so among times a date is midnight.
    if any(isinstance(cell, datetime) for cell in cells):
        cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    return [cell.value if isinstance(cell, CellError) else spelled(cell) for cell in cells]


def _sheet(rows: list[list[Any]], findings: Findings) -> Sheet:
    top = [_texts(row) for row in rows[:TOP_ROWS]]
    place = find_header(top, findings)
    body = rows[place + 1 :]
    columns = (pl.Series(_texts([row[n] for row in body]), dtype=CELL) for n in range(len(top[place])))
    lines = pl.int_range(place + 2, len(rows) + 1, eager=True)
    return make_sheet(top[place], columns, lines, findings, ".")


def read_workbook(
    content: bytes, options: Options, findings: Findings
) -> Sheet | dict[str, tuple[Sheet, Findings]]:
    try:
        if content.startswith(b"PK"):
            measure(content, findings.file)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            grids = {
                sheet.name: sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
                for sheet in _choose(book, options, findings)
            }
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
    if len(grids) == 1:
        return _sheet(next(iter(grids.values())), findings)
    each = {name: Findings(f"{findings.file}, sheet {name}") for name in grids}
    return {name: (_sheet(rows, each[name]), each[name]) for name, rows in grids.items()}
