"""What the checks of one source share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from harness.model.leagues import LEAGUES, Sport
from harness.model.names import fold
from harness.reading.cells import CELL, clean, parse
from harness.reading.problems import LINE, Findings
from harness.reading.values.dates import Calendar
from harness.reading.values.numbers import read_numbers, read_prices

KEEP_ONE = "Keep the right one."


def given(*columns: str) -> pl.Expr:
    """Whether a row fills any of these columns."""
    return pl.any_horizontal(pl.col(columns).is_not_null())


@dataclass(frozen=True)
class Context:
    findings: Findings
    calendar: Calendar
    odds: str | None
    prob_scale: str | None
    mark: str | None
    # For each of `league` and `forecaster`: what the command line gives, then what the layout does.
    defaults: dict[str, tuple[str | None, str | None]]
    # The shipped name of a league, by its folded spelling.
    leagues: Mapping[str, str]
    as_written: bool

    def sport(self, league: str) -> Sport | None:
        if self.as_written:
            return None
        if known := LEAGUES.get(self.leagues.get(fold(league), league)):
            return known.sport
        return "soccer" if league.startswith("soccer") else None

    def numbers(
        self, rows: pl.DataFrame, parser: Callable[[str, str | None], float], *columns: str
    ) -> pl.DataFrame:
        for column in columns:
            rows = read_numbers(rows, column, parser, self.mark, self.findings)
        return rows

    def prices(self, rows: pl.DataFrame, column: str) -> pl.DataFrame:
        return read_prices(rows, column, self.odds, self.mark, self.findings)

    def names(self, rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """Names stay as written, but a spreadsheet's error is no name."""
        for column in columns:
            rows = parse(rows, column, str, CELL, self.findings)
        return rows

    def filled(self, rows: pl.DataFrame, column: str) -> pl.DataFrame:
        """A default names the rows that have no name. It never renames one."""
        asked, usual = self.defaults[column]
        if asked and (others := rows.select(LINE, column).drop_nulls()).height:
            others = others.filter(pl.col(column).cast(pl.String).str.to_lowercase() != asked.lower())
            self.findings.note(others, f"Rows that name their own {column}", f"not renamed to `{asked}`")
        default = clean(asked or usual or "")
        return rows.with_columns(pl.col(column).fill_null(pl.lit(default, CELL))) if default else rows

    def require(
        self, rows: pl.DataFrame, columns: Iterable[str], where: pl.Expr | None = None
    ) -> pl.DataFrame:
        for column in columns:
            blank = pl.col(column).is_null() & (True if where is None else where)
            if column in self.defaults and rows[column].null_count() == rows.height:
                if rows.select(blank.any()).item():
                    fix = f"Pass --{column}, or add a `{column}` column."
                    self.findings.fatal.append(self.findings.problem(f"No {column} is named.", fix))
            elif rows[column].has_nulls():
                rows = self.findings.reject(
                    rows, blank, f"The {column} is blank.", f"Fill in the {column}, or delete the row."
                )
        return rows
