"""From a sheet and the plan for reading it to checked tables."""

from collections.abc import Collection
from dataclasses import replace
from typing import get_args
from zoneinfo import ZoneInfo

import polars as pl

from harness.errors import suggest
from harness.model.names import fold
from harness.model.sides import NO_SIDES
from harness.model.tables import COLUMNS, TEXT, Tables
from harness.reading.cells import CELL, rewritten
from harness.reading.files.sheet import Sheet, key
from harness.reading.layouts.choice import OWN, choose
from harness.reading.layouts.columns import EVENT_COLUMNS, GAME_COLUMNS, WIDE_LINES
from harness.reading.layouts.headers import guess
from harness.reading.layouts.layout import DateOrder, Layout, OddsFormat, ProbScale
from harness.reading.layouts.plan import Plan
from harness.reading.layouts.reshape import ours, prepare, table_rows, tallies
from harness.reading.layouts.unread import check_unread
from harness.reading.options import Options
from harness.reading.problems import BAD, LINE, Findings, refusal
from harness.reading.validate.checks import CHECKS
from harness.reading.validate.context import Context
from harness.reading.validate.draws import check_for_draws
from harness.reading.validate.games import games_table, name_games
from harness.reading.validate.oddities import always_wins, note_oddities
from harness.reading.values.dates import Calendar

# Marks a forecast's further columns, whose names could be those of working ones.
_KEPT = "KEPT "
_MOST_LISTED = 20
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
        options.dates_from or layout.dates_from,
        keeps_midnight=options.as_written,
    )
    defaults = {
        "league": (options.league, layout.league),
        "forecaster": (options.forecaster, layout.forecaster),
    }
    leagues = {fold(alias): name for alias, name in options.aliases("*").items()} if options.aliases else {}
    return Context(
        findings,
        calendar,
        chosen["odds"],
        chosen["prob_scale"],
        sheet.mark,
        defaults,
        leagues,
        options.as_written,
    )


def _spelled_alike(cell: str) -> str:
    return cell.lower() if cell.lower() in ("true", "false") else cell


def _further(
    cells: pl.DataFrame, games: pl.DataFrame, plan: Plan, wanted: Collection[str], context: Context
) -> list[pl.Series]:
    """The columns that are kept as text, for `where` and `by`."""
    reserved = GAME_COLUMNS if context.as_written else (*GAME_COLUMNS, *EVENT_COLUMNS)
    kept = [
        column if column.dtype == pl.String else rewritten(column, _spelled_alike)
        for column in cells
        if column.name in wanted and column.name not in reserved and not column.name.startswith("unnamed:")
    ]
    return [*kept, *tallies(cells, games, plan.layout)]


def _to_keep(sheet: Sheet, plan: Plan) -> list[str]:
    """In our own tables, the other headers. A line with no price is one too, for a protocol's `where`."""
    used = replace(plan, parts=[part for part in plan.parts if not part.only_lines] or plan.parts).used()
    return [*(header for header in sheet.headers if header not in used), "season", "year"]


def _game_numbers(cells: pl.DataFrame, games: pl.DataFrame, plan: Plan) -> list[pl.Series]:
    """A date's `game_number` goes into an id. Beside a time it is kept, to tell two games apart."""
    numbers = ours(cells, ["game_number"], plan.sources, plan.layout)["game_number"]
    numbers = games.select(pl.when(pl.col("game").is_null()).then(numbers).alias(numbers.name)).to_series()
    return [numbers] if numbers.count() else []


def _sealed_form(table: str, rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.with_columns(pl.lit(None).alias(name) for name in COLUMNS[table] if name not in rows.schema)
    columns = (pl.col(name).cast(CELL if dtype == TEXT else dtype) for name, dtype in COLUMNS[table].items())
    if table == "games":
        return rows.select(*columns, pl.exclude(*COLUMNS[table], LINE, BAD))
    rows = rows.select(*columns, pl.col(f"^{_KEPT}.*$").name.map(lambda name: name.removeprefix(_KEPT)))
    # A result stands on every row of its game in a file of forecasts or prices.
    return rows.unique(maintain_order=True) if table == "results" else rows


def _note_columns(sheet: Sheet, unused: list[str], tables: Tables, own: bool, findings: Findings) -> None:
    of_games = [key for key in unused if key in tables.get("games", pl.DataFrame()).columns]
    of_forecasts = [key for key in unused if key in tables.get("forecasts", pl.DataFrame()).columns]
    odd = [key for key in of_games if (guess(sheet.headers[key]) or "").endswith(("prob", "odds", "_score"))]
    said = {
        "Columns not read": [key for key in unused if key not in (*of_games, *of_forecasts)],
        "Kept as text about each game, and never scored without a format": odd if own else [],
        "Kept as text with each forecast": [key for key in of_forecasts if key not in of_games],
    }
    for what, keys in said.items():
        if keys:
            listed = ", ".join(sheet.headers[key] for key in keys[:_MOST_LISTED])
            findings.notes.append(f"{what}: {listed}{', …' * (len(keys) > _MOST_LISTED)}.")


def tabulate(sheet: Sheet, name: str, plan: Plan, options: Options, findings: Findings) -> Tables:
    """`name` is that of the plan's format."""
    context, own = _context(sheet, plan, options, findings), name == OWN
    cells, games = name_games(prepare(sheet, plan, findings), plan, own, context)
    unused = [header for header in sheet.headers if header not in plan.used()]
    wanted = _to_keep(sheet, plan) if own else list(map(key, plan.layout.keep))
    further = _further(cells, games, plan, wanted, context)
    # A column that has one value for each game of this file may have several in the next.
    by_row = [each.alias(_KEPT + each.name) for each in further if each.name not in COLUMNS["forecasts"]]
    found = {}
    for table in dict.fromkeys(part.table for part in plan.parts):
        rows = table_rows(table, plan, cells, games, by_row if table == "forecasts" else [])
        found[table] = CHECKS[table](rows, context)
    doubting = not options.as_written
    if doubting and "results" in found and (side := always_wins(found["results"])):
        said = f"The {side} side wins every game, so the file seems to put the winner there."
        if "sides" in plan.sources:
            findings.notes.append(
                "The order of the names tells the winner of every game. Check how they were made."
            )
        elif "game" in plan.sources:
            findings.notes.append(f"{said} If so, head its teams `winner` and `loser`, or set `sides: none`.")
        else:
            findings.notes.append(f"{said} It was read as two entrants with no home side.")
            return tabulate(
                sheet, name, replace(plan, sources=plan.sources | {"sides": NO_SIDES}), options, findings
            )
    check_for_draws(found, context)
    note_oddities(found, findings)
    moved = found["results"].filter(status="postponed") if "results" in found else games.clear()
    schedule = games_table(
        games, further + _game_numbers(cells, games, plan) * doubting, plan, moved[LINE], findings
    )
    users = own or name in options.formats
    if doubting and users and found.keys() & {"forecasts", "prices", "settlements"}:
        check_unread(cells, sheet, plan.explained(), findings)
    found = {table: findings.without_bad(rows) for table, rows in {"games": schedule, **found}.items()}
    tables = {table: _sealed_form(table, rows) for table, rows in found.items() if rows.height}
    if sheet.cells.is_empty():
        findings.notes.append("There are no rows under the header.")
    elif users:
        _note_columns(sheet, unused, tables, own, findings)
        if "prices" not in found and plan.sources.keys() & WIDE_LINES and "outcome" not in plan.sources:
            findings.notes.append(
                "To seal its lines for `kind: line`, give the file a `book` and a `quoted_at`."
            )
    elif "forecasts" not in tables:
        # A model's file can have all of a publisher's headers, and its own beside them.
        headers = (sheet.headers[each] for each in unused)
        if missed := ", ".join(each for each in headers if (guess(each) or "").endswith("_prob")):
            fix = "To read them, give the file a format of its own."
            findings.notes.append(f"The format `{name}` reads no forecasts from: {missed}. {fix}")
    return tables


def tables_in(sheet: Sheet, layout: Layout, options: Options, file: str) -> tuple[Tables, list[str]]:
    """The tables and notes that a sheet would give if this layout stood in lab.yaml."""
    options, findings = replace(options, format="tried", formats={"tried": layout}), Findings(file)
    tables = tabulate(sheet, *choose(sheet, options, file), options, findings)
    findings.conclude(skip_invalid=False)
    return tables, list(dict.fromkeys(findings.notes))
