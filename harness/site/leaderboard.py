"""The sortable leaderboard: its columns, and what each cell shows and sorts by."""

from collections.abc import Callable
from typing import NamedTuple

from harness.model.figures.services import Service
from harness.reports.charts.axes import Axis
from harness.reports.leaderboard import boards
from harness.reports.notation import count, figure, percent
from harness.site.intervals import Strip, scale, strip


class Column(NamedTuple):
    heading: str
    # The direction that puts the best first.
    order: str
    value: Callable[[Service], float | None]
    text: Callable[[Service], str]


class Table(NamedTuple):
    market: str
    # Those after Rank, Service, Brier and Against market, which every table has.
    columns: list[Column]
    rows: list[tuple[Service, Strip | None]]


def _share_won(row: Service) -> float | None:
    return row["won"] / decided if (decided := row["won"] + row["lost"]) else None


_COLUMNS = [
    Column("n", "descending", lambda row: row["questions"], lambda row: count(row["questions"])),
    Column("Log loss", "ascending", lambda row: row["log"], lambda row: figure(row["log"], 4)),
    Column("Record", "descending", _share_won, lambda row: "{won}–{lost}–{pushed}".format_map(row)),
    Column(
        "Closing line value",
        "descending",
        lambda row: row["closing_line_value"]["mean"],
        lambda row: percent(row["closing_line_value"]["mean"], 1, "+"),
    ),
    Column(
        "Return",
        "descending",
        lambda row: row["flat_return"]["mean"],
        lambda row: percent(row["flat_return"]["mean"], 1, "+"),
    ),
]


def _strip(row: Service, axis: Axis) -> Strip | None:
    found = strip(row["against_market"], axis) if row["rank"] else None
    behind = (row["against_market"]["low"] or 0) > 0
    return found and found._replace(clear_of_zero=row["beats_market"] or behind, worse=behind)


def tables(services: list[Service]) -> list[Table]:
    """One for each market, in the grading's order. A column with no figure at all is left out."""
    found = []
    for market, rows, _ in boards(services):
        axis = scale(row["against_market"] for row in rows if row["rank"])
        columns = [column for column in _COLUMNS if any(column.value(row) is not None for row in rows)]
        strips = [_strip(row, axis) for row in rows]
        found.append(Table(market, columns, list(zip(rows, strips, strict=True))))
    return found
