"""`read`: from a file, bytes or a DataFrame to validated tables."""

from dataclasses import dataclass, replace

from harness.errors import InputError, Problem
from harness.model.tables import COLUMNS, Tables
from harness.reading.files.containers import Source, open_source
from harness.reading.files.records import read_records
from harness.reading.files.sheet import Sheet
from harness.reading.layouts.choice import OWN, choose, own_plan, unknown_layout
from harness.reading.options import Options
from harness.reading.problems import Findings
from harness.reading.replies import Flattened
from harness.reading.tabulate import tabulate
from harness.reading.validate.sheets import joined

__all__ = ["Options", "Reading", "Source", "read"]


@dataclass(frozen=True)
class Reading:
    name: str
    sha256: str
    format: str
    tables: Tables
    credit: str | None
    withheld: bool
    skipped: list[Problem]
    notes: list[str]
    # For a file: what tells it from others of its name.
    place: str | None = None
    # The entry that holds an earlier release's reading of this source, which then has no tables.
    sealed_in: int | None = None


def reply_tables(reply: Flattened, options: Options, findings: Findings) -> tuple[Tables, list[Problem]]:
    """Every list of a reply names games. Its list of games has their further columns, and so wins."""
    options = replace(options, odds="decimal", prob_scale="fraction")
    tables: Tables = {}
    skipped: list[Problem] = []
    findings.notes += reply.notes
    for table in (table for table in COLUMNS if reply.tables.get(table)):
        own = Findings(findings.file, f"{table} row", findings.notes)
        sheet = read_records(reply.tables[table], own)
        tables = tabulate(sheet, OWN, own_plan(sheet, options), options, own) | tables
        try:
            skipped += own.conclude(options.skip_invalid)
        except InputError as error:
            findings.fatal += error.problems
    return tables, skipped


def _reading(content: Sheet | Flattened, sha256: str, options: Options, findings: Findings) -> Reading:
    name = findings.file
    credit: str | None
    if isinstance(content, Flattened):
        format, credit, withheld = content.format, content.credit, content.withheld
        tables, skipped = reply_tables(content, options, findings)
    else:
        format, plan = choose(content, options, name)
        if plan.lacks:
            from harness.reading.suggesting.suggestion import suggestion

            raise unknown_layout(content, plan, options, name, suggestion(content, options, name))
        credit, withheld = plan.layout.credit, plan.layout.withheld
        tables, skipped = tabulate(content, format, plan, options, findings), []
    skipped += findings.conclude(options.skip_invalid)
    notes = list(dict.fromkeys(findings.notes))
    return Reading(name, sha256, format, tables, credit, withheld, skipped, notes)


def _workbook(
    sheets: dict[str, tuple[Sheet, Findings]], sha256: str, options: Options, findings: Findings
) -> Reading:
    """Each sheet is read as a file would be, and together they make one batch."""
    readings: dict[str, Reading] = {}
    for name, (sheet, own) in sheets.items():
        formats = {
            each: layout
            for each, layout in options.formats.items()
            if (layout.sheet or name).lower() == name.lower()
        }
        try:
            readings[name] = _reading(sheet, sha256, replace(options, formats=formats), own)
        except InputError as error:
            findings.fatal += error.problems
    if findings.fatal and readings:
        fix = f'To add only those, pass --sheet "{", ".join(readings)}".'
        findings.fatal.append(findings.problem("The other sheets can be read.", fix))
    tables = joined({name: reading.tables for name, reading in readings.items()}, findings)
    findings.conclude(skip_invalid=False)
    parts = readings.values()
    return Reading(
        findings.file,
        sha256,
        ", ".join(dict.fromkeys(part.format for part in parts)),
        tables,
        "; ".join(dict.fromkeys(part.credit for part in parts if part.credit)) or None,
        any(part.withheld for part in parts),
        [
            replace(row, cause=f"Sheet {name}: {row.cause}")
            for name, part in readings.items()
            for row in part.skipped
        ],
        [
            *findings.notes,
            *(f"Sheet {name}: {note}" for name, part in readings.items() for note in part.notes),
        ],
    )


def read(source: Source, name: str, options: Options) -> Reading:
    """Read and validate a source, raising every problem at once. `name` is what messages call it."""
    findings = Findings(name)
    content, sha256 = open_source(source, options, findings)
    if isinstance(content, dict):
        return _workbook(content, sha256, options, findings)
    return _reading(content, sha256, options, findings)
