"""`read`: from a file, bytes or a DataFrame to validated tables."""

from dataclasses import dataclass, replace
from typing import get_args
from zoneinfo import ZoneInfo

import polars as pl

from harness.errors import Problem, suggest
from harness.reading.catalogue import OWN, built_in, choose, own_plan
from harness.reading.cells import CELL
from harness.reading.checks import CHECKS
from harness.reading.containers import Source, open_source
from harness.reading.context import Context
from harness.reading.findings import LINE, Findings, refusal
from harness.reading.games import games_table, name_games
from harness.reading.layout import GAME_COLUMNS, DateOrder, OddsFormat, ProbScale
from harness.reading.moments import Calendar
from harness.reading.options import Options
from harness.reading.plan import Plan
from harness.reading.records import read_records
from harness.reading.replies import Flattened
from harness.reading.reshape import prepare, table_rows
from harness.reading.sheet import Sheet, key
from harness.tables import COLUMNS, TEXT, Tables

__all__ = ["Options", "Reading", "Source", "read"]

_CHOICES = {"date_order": DateOrder, "odds": OddsFormat, "prob_scale": ProbScale}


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


def _context(sheet: Sheet, plan: Plan, options: Options, findings: Findings) -> Context:
    """A layout knows its own files, so its settings come before the lab's."""
    layout, chosen = plan.layout, {}
    for name, choices in _CHOICES.items():
        value = getattr(layout, name) or getattr(options, name)
        chosen[name] = value and value.strip().lower()
        if chosen[name] and chosen[name] not in get_args(choices):
            raise refusal(findings.file, f"`{name}` cannot be `{value}`.", suggest(value, get_args(choices)))
    calendar = Calendar(
        ZoneInfo(layout.timezone or options.timezone), chosen["date_order"], layout.clock_change
    )
    defaults = {
        "league": (options.league, layout.league),
        "forecaster": (options.forecaster, layout.forecaster),
    }
    return Context(findings, calendar, chosen["odds"], chosen["prob_scale"], sheet.mark, defaults)


def _sealed_form(table: str, rows: pl.DataFrame, extras: list[str]) -> pl.DataFrame:
    columns = (pl.col(name).cast(CELL if dtype == TEXT else dtype) for name, dtype in COLUMNS[table].items())
    rows = rows.select(*columns, *(name for name in rows.columns if name in extras and table == "games"))
    # A result stands on every row of its game in a file of forecasts or prices.
    return rows.unique(maintain_order=True) if table == "results" else rows


def _tables(sheet: Sheet, name: str, plan: Plan, options: Options, findings: Findings) -> Tables:
    context = _context(sheet, plan, options, findings)
    cells, games = name_games(prepare(sheet, plan.layout, findings), plan, name == OWN, context)
    found = {}
    for table in dict.fromkeys(part.table for part in plan.parts):
        wide = any(part.rows for part in plan.parts if part.table == table)
        found[table] = CHECKS[table](table_rows(table, plan, cells, games), wide, context)

    unused = [header for header in sheet.headers if header not in plan.used()]
    wanted = unused if name == OWN else list(map(key, plan.layout.keep))
    extras = [header for header in sheet.headers if header in wanted and header not in GAME_COLUMNS]
    extras = [header for header in extras if not header.startswith("unnamed:")]
    moved = found["results"].filter(status="postponed") if "results" in found else games.clear()
    schedule = games_table(games, [cells[header] for header in extras], plan, moved[LINE], findings)
    unread = [sheet.headers[header] for header in unused if header not in schedule.columns]
    if unread and (name == OWN or name in options.formats or name not in built_in()):
        findings.notes.append(f"Columns not read: {', '.join(unread[:20])}{', …' * (len(unread) > 20)}.")
    if sheet.cells.is_empty():
        findings.notes.append("There are no rows under the header.")
    found = {table: findings.without_bad(rows) for table, rows in {"games": schedule, **found}.items()}
    return {table: _sealed_form(table, rows, extras) for table, rows in found.items() if rows.height}


def _reply_tables(reply: Flattened, options: Options, findings: Findings) -> tuple[Tables, list[Problem]]:
    """Each list of a reply is one table. Only the first gives games, with their further columns."""
    options = replace(options, odds="decimal", prob_scale="fraction")
    tables: Tables = {}
    skipped: list[Problem] = []
    findings.notes += reply.notes
    for table, records in reply.tables.items():
        if records:
            own = Findings(findings.file, f"{table} row", findings.notes)
            sheet = read_records(records, own, list(range(1, len(records) + 1)))
            tables = _tables(sheet, OWN, own_plan(sheet, options), options, own) | tables
            findings.fatal += own.fatal
            skipped += replace(own, fatal=[]).conclude(skip_invalid=True)
    return tables, skipped


def _sheet_name(options: Options) -> str | None:
    """The sheet is chosen before the headers can be seen, so a layout's counts where it is beyond doubt."""
    layouts = [
        each for name, each in options.formats.items() if name.lower() == (options.format or "").lower()
    ]
    return options.sheet or next((layout.sheet for layout in layouts), None)


def read(source: Source, name: str, options: Options) -> Reading:
    """Read and validate a source, raising every problem at once. `name` is what messages call it."""
    findings = Findings(name)
    content, sha256 = open_source(source, findings, _sheet_name(options), options.format)
    if isinstance(content, Flattened):
        tables, skipped = _reply_tables(content, options, findings)
        format, credit, withheld = content.format, content.credit, content.withheld
        if not options.skip_invalid:
            findings.fatal += skipped
        findings.conclude(options.skip_invalid)
    else:
        format, plan = choose(content, options, name)
        tables = _tables(content, format, plan, options, findings)
        credit, withheld = plan.layout.credit, plan.layout.withheld
        skipped = findings.conclude(options.skip_invalid)
    return Reading(
        name, sha256, format, tables, credit, withheld, skipped, list(dict.fromkeys(findings.notes))
    )
