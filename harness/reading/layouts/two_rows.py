"""From two neighbouring rows a game, one for each side, to one."""

from contextlib import suppress

import polars as pl

from harness.errors import InputError
from harness.reading.cells import CELL, Unreadable, rewritten
from harness.reading.files.sheet import key
from harness.reading.layouts.conditions import holds
from harness.reading.layouts.layout import TwoRows
from harness.reading.layouts.plan import LINES
from harness.reading.problems import BAD, LINE, Findings
from harness.reading.values.numbers import handicap


def _points(cell: str) -> str | None:
    with suppress(Unreadable):
        return str(abs(handicap(cell, None)))
    return None


def _with_lines(games: pl.DataFrame, header: str, findings: Findings) -> pl.DataFrame:
    """The smaller number is what its side gives, and the larger is the total."""
    home, away = (
        pl.lit(rewritten(games[f"{side}_{header}"], _points)).cast(pl.String).cast(pl.Float64)
        for side in ("home", "away")
    )
    known = (home != away).fill_null(False)
    findings.note(
        games.filter(~known), f"Games without a spread and a total under `{header}`", "given neither"
    )
    lines = pl.when(home < away).then(0.0 - home).otherwise(away), pl.max_horizontal(home, away)
    return games.with_columns(
        pl.when(known).then(line).cast(pl.String).cast(CELL).alias(f"{header}_{name}")
        for name, line in zip(LINES, lines, strict=True)
    )


def paired(cells: pl.DataFrame, how: TwoRows, shared: list[str], findings: Findings) -> pl.DataFrame:
    """One missing row would pair each later team with the wrong opponent, so it stops the file."""
    side = cells.select(
        holds(how.home, cells).cast(pl.Int8) - holds(how.away, cells).cast(pl.Int8)
    ).to_series()
    place = pl.int_range(0, cells.height - 1, 2, eager=True)
    first, second = cells[place], cells[place + 1]
    apart = side[place] + side[place + 1] != 0
    for header in set(shared) & set(cells.columns):
        apart |= (first[header] != second[header]).fill_null(False)
    if apart.any() or cells.height % 2:
        line = first.filter(apart)[LINE][0] if apart.any() else cells[LINE][-1]
        cause = "This row and the next are not the two sides of one game."
        raise InputError(findings.problem(cause, "Add the missing row, or delete the odd one.", line))
    home_first = (side[place] > 0).cast(pl.Int64)
    headers = pl.exclude(LINE, BAD)
    games = first.with_columns(
        *(pl.col(name).fill_null(second[name]) for name in first.select(headers).columns),
        *cells[place + 1 - home_first].select(headers.name.prefix("home_")),
        *cells[place + home_first].select(headers.name.prefix("away_")),
    )
    for header in map(key, how.lines):
        games = _with_lines(games, header, findings) if header in cells.columns else games
    return games
