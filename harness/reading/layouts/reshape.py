"""Carrying out a plan: from the file's columns to ours, still as text."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from harness.reading.cells import CELL, Unreadable, clean, derive, folded, rewritten, shown
from harness.reading.files.sheet import Sheet, key
from harness.reading.layouts.columns import GAME_COLUMNS, OUR_COLUMNS, SCORES, TAKES
from harness.reading.layouts.conditions import holds
from harness.reading.layouts.layout import Layout, split_names
from harness.reading.layouts.plan import STATED, Cells, Plan, Sources, TablePlan, split_header
from harness.reading.layouts.two_rows import paired
from harness.reading.problems import BAD, LINE, SPREAD_OUT, TURNED, Findings

# These can differ on each of millions of rows, and so stay plain text.
_FINE = ("predicted", "prob")
_SUMMED = ("value", "played", "predicted", *(name for pair in SCORES for name in pair))


def _pieces(patterns: list[str], kept: list[str], cell: str | None) -> tuple[str | None, ...]:
    """
    >>> _pieces(["away @ home", "home v away"], [], "Bills v Jets")
    ('Jets', 'Bills')
    """
    names = split_names(patterns[0], kept)
    if cell is None:
        return (None,) * len(names)
    for pattern in patterns:
        order = split_names(pattern, kept)
        gaps = re.split(rf"\b(?:{'|'.join(order)})\b", pattern)
        # Beside a sign such as @ the spaces are optional. Beside a word or a hyphen they tell it from a name.
        marks = [re.escape(gap if re.search(r"[\w-]", gap) else gap.strip() or gap) for gap in gaps]
        if len(cell) <= 200 and (match := re.fullmatch("(.+?)".join(marks), cell, re.IGNORECASE)):
            found = dict(zip(order, match.groups(), strict=True))
            return tuple(clean(found.get(name, "")) for name in names)
    raise Unreadable(
        f"{shown(cell)} is not in the form `{patterns[0]}`.", "Mend it, or add its form to `split`."
    )


def _negative(cell: str) -> str:
    text = folded(cell)
    return text[1:] if text[0] == "-" else f"-{text.removeprefix('+')}" if not text[0].isalpha() else cell


def _column(
    cells: pl.DataFrame, name: str, source: Cells | str | None, layout: Layout
) -> pl.Series | pl.Expr:
    kind = pl.String() if name in _FINE else CELL
    if not isinstance(source, Cells):
        return pl.lit(source, kind).alias(name)
    column = cells[source.headers[0]]
    if len(source.headers) > 1:
        # A sum stays text, for its terms to be read like any other number.
        between = " - " if source.difference else " + " if name in _SUMMED else " "
        whole = source.difference or name == "predicted"
        joined = pl.concat_str(source.headers, separator=between, ignore_nulls=not whole)
        column = cells.select(joined.replace("", None).cast(CELL)).to_series()
    if words := {folded(clean(theirs) or ""): ours for theirs, ours in layout.values.get(name, {}).items()}:
        column = rewritten(column, lambda cell: clean(words.get(folded(cell), cell)))
    if source.negated:
        column = rewritten(column, _negative)
    column = column.cast(kind)
    return (column.fill_null(layout.fixed[name]) if name in layout.fixed else column).alias(name)


def ours(cells: pl.DataFrame, names: Iterable[str], sources: Sources, layout: Layout) -> pl.DataFrame:
    columns = [_column(cells, name, sources.get(name), layout) for name in names]
    return cells.select(LINE, BAD).with_columns(columns)


def _split(cells: pl.DataFrame, header: str, layout: Layout, findings: Findings) -> pl.DataFrame:
    patterns = layout.split[header]
    names = {split_header(header, name): name for name in split_names(patterns[0], layout.keep)}
    pieces = partial(_pieces, patterns, layout.keep)
    cells = derive(cells, cells.select(key(header)), pieces, dict.fromkeys(names, CELL), findings)
    kept = {key(name): piece for piece, name in names.items() if name not in OUR_COLUMNS}
    return cells.with_columns(**kept)


def prepare(sheet: Sheet, plan: Plan, findings: Findings) -> pl.DataFrame:
    """The sheet's cells, without the rows that the layout leaves out and with the headers that it makes."""
    cells, layout = sheet.cells.with_columns(pl.lit(False).alias(BAD)), plan.layout
    for reason, condition in layout.leave_out.items():
        cells = findings.leave_out(cells, holds(condition, cells), reason[0].upper() + reason[1:])
    if layout.two_rows:
        cells = paired(cells, layout.two_rows, plan.of_both_rows(), findings)
    for header, values in layout.repeat.items():
        if key(header) not in cells.columns:
            cells = cells.join(
                pl.Series(key(header), values, CELL).to_frame(), how="cross", maintain_order="left_right"
            )
    for header in layout.split:
        cells = _split(cells, header, layout, findings)
    return cells


def tallies(cells: pl.DataFrame, games: pl.DataFrame, layout: Layout) -> Iterator[pl.Series]:
    """For each row, how many rows of its game are of each kind that the layout counts."""
    game = [pl.lit(games[name]) for name in GAME_COLUMNS]
    for name, kind in layout.tally.items():
        counted = ~pl.col(key(kind)).is_first_distinct() if isinstance(kind, str) else holds(kind, cells)
        yield cells.select(counted.sum().over(game).cast(pl.String).cast(CELL).alias(key(name))).to_series()


def _part_rows(part: TablePlan, cells: pl.DataFrame, games: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    spread_out = part.rows is not None and (part.table != "forecasts" or any(map(part.sources.get, STATED)))
    rows = games.with_columns(pl.lit(spread_out).alias(SPREAD_OUT))
    rows = rows.hstack(ours(cells, TAKES[part.table], part.sources, layout).drop(LINE, BAD))
    if part.table == "prices" and not part.own_line:
        rows = rows.with_columns(pl.when(pl.col("price").is_not_null()).then(pl.col("line", "home_line")))
    when, unless = (part.rows.when, part.rows.unless) if part.rows else (None, None)
    if not (when or unless):
        return rows
    wanted = (holds(when, cells) if when else pl.lit(True)) & ~(
        holds(unless, cells) if unless else pl.lit(False)
    )
    return rows.filter(cells.with_columns(wanted.alias(BAD))[BAD])


def table_rows(
    table: str, plan: Plan, cells: pl.DataFrame, games: pl.DataFrame, further: Iterable[pl.Series] = ()
) -> pl.DataFrame:
    """One table's rows in the order of the file. `games` names the game of each row of `cells`."""
    games = games.select(LINE, BAD, TURNED, *GAME_COLUMNS, *further)
    parts = [_part_rows(part, cells, games, plan.layout) for part in plan.parts if part.table == table]
    return parts[0] if len(parts) == 1 else pl.concat(parts).sort(LINE, maintain_order=True)
