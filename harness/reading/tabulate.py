"""From a sheet and the plan for reading it to checked tables."""

from dataclasses import replace
from typing import get_args
from zoneinfo import ZoneInfo

import polars as pl

from harness.errors import suggest
from harness.model.tables import COLUMNS, TEXT, Tables
from harness.reading.cells import CELL
from harness.reading.files.sheet import Sheet, key
from harness.reading.layouts.choice import OWN, choose
from harness.reading.layouts.columns import EVENT_COLUMNS, GAME_COLUMNS
from harness.reading.layouts.headers import guess
from harness.reading.layouts.layout import DateOrder, Layout, OddsFormat, ProbScale
from harness.reading.layouts.plan import Plan
from harness.reading.layouts.reshape import prepare, table_rows
from harness.reading.layouts.unread import check_unread
from harness.reading.options import Options
from harness.reading.problems import LINE, Findings, refusal
from harness.reading.validate.checks import CHECKS
from harness.reading.validate.context import Context
from harness.reading.validate.games import games_table, name_games
from harness.reading.values.dates import Calendar

_CHOICES = {"date_order": DateOrder, "odds": OddsFormat, "prob_scale": ProbScale}


def _context(sheet: Sheet, plan: Plan, options: Options, findings: Findings) -> Context:
    """A layout knows its own files, so its settings come before the lab's."""
    layout, chosen = plan.layout, {}
    for name, choices in _CHOICES.items():
        value = getattr(layout, name) or getattr(options, name)
        chosen[name] = value and value.strip().lower()
        if chosen[name] and chosen[name] not in get_args(choices):
            raise refusal(findings.file, f"`{name}` cannot be `{value}`.", suggest(value, get_args(choices)))
    zone = layout.timezone or options.timezone
    calendar = Calendar(
        ZoneInfo(zone) if zone else None,
        chosen["date_order"],
        layout.clock_change,
        layout.dates_from,
    )
    defaults = {
        "league": (options.league, layout.league),
        "forecaster": (options.forecaster, layout.forecaster),
    }
    return Context(findings, calendar, chosen["odds"], chosen["prob_scale"], sheet.mark, defaults)


def _sealed_form(table: str, rows: pl.DataFrame, extras: list[str]) -> pl.DataFrame:
    rows = rows.with_columns(pl.lit(None).alias(name) for name in COLUMNS[table] if name not in rows.schema)
    columns = (pl.col(name).cast(CELL if dtype == TEXT else dtype) for name, dtype in COLUMNS[table].items())
    rows = rows.select(*columns, *(name for name in rows.columns if name in extras and table == "games"))
    # A result stands on every row of its game in a file of forecasts or prices.
    return rows.unique(maintain_order=True) if table == "results" else rows


def tabulate(sheet: Sheet, name: str, plan: Plan, options: Options, findings: Findings) -> Tables:
    context = _context(sheet, plan, options, findings)
    cells, games = name_games(prepare(sheet, plan.layout, findings), plan, name == OWN, context)
    found = {}
    for table in dict.fromkeys(part.table for part in plan.parts):
        found[table] = CHECKS[table](table_rows(table, plan, cells, games), context)

    unused = [header for header in sheet.headers if header not in plan.used()]
    if found.keys() & {"forecasts", "prices", "settlements"} and (name == OWN or name in options.formats):
        check_unread(cells, sheet, plan.explained(), findings)
    wanted = [*unused, "season", "year"] if name == OWN else list(map(key, plan.layout.keep))
    extras = [
        header
        for header in sheet.headers
        if header in wanted and header not in (*GAME_COLUMNS, *EVENT_COLUMNS)
    ]
    extras = [header for header in extras if not header.startswith("unnamed:")]
    moved = found["results"].filter(status="postponed") if "results" in found else games.clear()
    schedule = games_table(games, [cells[header] for header in extras], plan, moved[LINE], findings)
    unread = [sheet.headers[header] for header in unused if header not in schedule.columns]
    if unread and (name == OWN or name in options.formats):
        findings.notes.append(f"Columns not read: {', '.join(unread[:20])}{', …' * (len(unread) > 20)}.")
    kept = [sheet.headers[header] for header in unused if name == OWN and header in schedule.columns]
    if odd := [header for header in kept if (guess(header) or "").endswith(("prob", "odds", "_score"))]:
        listed = ", ".join(odd[:20])
        findings.notes.append(f"Kept as text about each game, and never scored without a format: {listed}.")
    if sheet.cells.is_empty():
        findings.notes.append("There are no rows under the header.")
    found = {table: findings.without_bad(rows) for table, rows in {"games": schedule, **found}.items()}
    return {
        table: _sealed_form(table, rows, [*extras, *EVENT_COLUMNS])
        for table, rows in found.items()
        if rows.height
    }


def tables_in(sheet: Sheet, layout: Layout, options: Options, file: str) -> tuple[Tables, list[str]]:
    """The tables and notes that a sheet would give if this layout stood in lab.yaml."""
    options, findings = replace(options, format="tried", formats={"tried": layout}), Findings(file)
    tables = tabulate(sheet, *choose(sheet, options, file), options, findings)
    findings.conclude(skip_invalid=False)
    return tables, list(dict.fromkeys(findings.notes))
