"""The sortable leaderboard: its columns, and what each cell shows and sorts by."""

from collections.abc import Callable
from typing import NamedTuple

from harness.model.figures.services import Service
from harness.reports.charts.axes import Axis
from harness.reports.leaderboard import boards
from harness.reports.notation import DASH, count, figure, percent
from harness.site.intervals import Strip, scale, strip


class Column(NamedTuple):
    heading: str
    # The direction that puts the best first.
    order: str
    value: Callable[[Service], float | None]
    text: Callable[[Service], str]


class ServiceTable(NamedTuple):
    market: str
    sentences: list[str]
    # Those after Rank, Service and Against market, which every table has.
    columns: list[Column]
    rows: list[tuple[Service, Strip | None]]


def _paired(row: Service) -> int | None:
    return row["against_market"]["questions"] or None


def _could_be_best(row: Service) -> int | None:
    return None if (found := row.get("could_be_best")) is None else int(found)


def _share_won(row: Service) -> float | None:
    return row["won"] / decided if (decided := row["won"] + row["lost"]) else None


def _pending(row: Service) -> int | None:
    return row["accounting"]["pending"] or None


_COLUMNS = [
    Column("Paired", "descending", _paired, lambda row: count(_paired(row))),
    Column(
        "Could be best",
        "descending",
        _could_be_best,
        lambda row: {1: "yes", 0: "no", None: DASH}[_could_be_best(row)],
    ),
    Column("Brier", "ascending", lambda row: row["brier"], lambda row: figure(row["brier"], 4)),
    Column("n", "descending", lambda row: row["questions"], lambda row: count(row["questions"])),
    Column("Log loss", "ascending", lambda row: row["log"], lambda row: figure(row["log"], 4)),
    Column("Record", "descending", _share_won, lambda row: "{won}–{lost}–{pushed}".format_map(row)),
    Column("Pending", "descending", _pending, lambda row: count(_pending(row))),
    Column(
        "Closing line value",
        "descending",
        lambda row: row["closing_line_value"]["mean"],
        lambda row: percent(row["closing_line_value"]["mean"], 1, "+"),
    ),
    Column(
        "Return",
        "descending",
        # A return that no quote bears out sorts last, or an invented price would head the table.
        lambda row: None if row.get("as_claimed") else row["flat_return"]["mean"],
        lambda row: percent(row["flat_return"]["mean"], 1, "+") + " claimed" * row.get("as_claimed", False),
    ),
]


def _strip(row: Service, axis: Axis) -> Strip | None:
    found = strip(row["against_market"], axis) if row["rank"] else None
    behind = (row["against_market"]["low"] or 0) > 0
    return found and found._replace(clear_of_zero=row["beats_market"] or behind, worse=behind)


def tables(services: list[Service]) -> list[ServiceTable]:
    """One for each market, in the grading's order. A column with no figure at all is left out."""
    found = []
    for board in boards(services):
        rows = board.rows
        axis = scale(row["against_market"] for row in rows if row["rank"])
        columns = [column for column in _COLUMNS if any(column.text(row) != DASH for row in rows)]
        found.append(
            ServiceTable(board.market, board.sentences, columns, [(row, _strip(row, axis)) for row in rows])
        )
    return found
