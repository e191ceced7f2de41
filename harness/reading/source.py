"""`read`: from a file, bytes or a DataFrame to validated tables."""

from dataclasses import dataclass, replace

from harness.errors import InputError, Problem
from harness.model.tables import COLUMNS, Tables
from harness.reading.files.containers import Source, open_source
from harness.reading.files.records import read_records
from harness.reading.layouts.choice import OWN, choose, own_plan, unknown_layout
from harness.reading.options import Options
from harness.reading.problems import Findings
from harness.reading.replies import Flattened
from harness.reading.suggesting.suggestion import suggestion
from harness.reading.tabulate import tabulate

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


def _reply_tables(reply: Flattened, options: Options, findings: Findings) -> tuple[Tables, list[Problem]]:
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


def read(source: Source, name: str, options: Options) -> Reading:
    """Read and validate a source, raising every problem at once. `name` is what messages call it."""
    findings = Findings(name)
    content, sha256 = open_source(source, options, findings)
    credit: str | None
    if isinstance(content, Flattened):
        format, credit, withheld = content.format, content.credit, content.withheld
        tables, skipped = _reply_tables(content, options, findings)
    else:
        format, plan = choose(content, options, name)
        if plan.lacks:
            raise unknown_layout(content, plan, options, name, suggestion(content, options, name))
        credit, withheld = plan.layout.credit, plan.layout.withheld
        tables, skipped = tabulate(content, format, plan, options, findings), []
    skipped += findings.conclude(options.skip_invalid)
    notes = list(dict.fromkeys(findings.notes))
    return Reading(name, sha256, format, tables, credit, withheld, skipped, notes)
