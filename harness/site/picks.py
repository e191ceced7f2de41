"""The lists of picks behind the latest report: one for each test, service and described forecaster."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import polars as pl
from markupsafe import Markup, escape

from harness.model.figures.grading import EventKind
from harness.model.market_rows import HANDICAP
from harness.model.prose import worded
from harness.reports.notation import DASH
from harness.reports.rendering import one_line
from harness.site.addresses import picks_address

PAGE_ROWS, MOST_PAGES = 500, 10
_TEXT = [
    "game",
    "start",
    "home",
    "away",
    "market",
    "subject",
    "outcome",
    "state",
    "result",
    "confidence",
    "forecaster",
]
_NUMBERS = [
    "line",
    "forecaster_prob",
    "against_prob",
    "price",
    "claimed_price",
    "close_prob",
    "forecaster_score",
    "against_score",
    *("forecaster_predicted", "against_predicted", "actual"),
    *("stake", "profit", "closing_line_value", "move"),
]


class PickTable(NamedTuple):
    # What its first column is called.
    first: str
    headings: list[tuple[str, bool]]
    body: Markup


class PickList(NamedTuple):
    section: str
    name: str
    rows: pl.DataFrame

    @property
    def pages(self) -> int:
        return min(MOST_PAGES, max(1, -(-self.rows.height // PAGE_ROWS)))


def listings(rows: pl.DataFrame) -> list[PickList]:
    """Newest first. The table of scores is listed only where there is no test or leaderboard."""
    main = rows.filter(pl.col("section") != "scores")
    rows = rows if main.is_empty() else main
    said = [name for name in ("outcome", "forecaster_predicted") if name in rows.schema]
    # A game on which no bet was made is in the CSV alone.
    rows = rows.filter(pl.any_horizontal(False, *(pl.col(name).is_not_null() for name in said)))
    if rows.is_empty():
        return []
    name = pl.coalesce(column for column in ("hypothesis", "forecaster") if column in rows.schema)
    groups = rows.with_columns(_name=name).partition_by("section", "_name", as_dict=True)
    return [PickList(str(section), str(name), own.reverse()) for (section, name), own in groups.items()]


def pages(protocol: str, listing: PickList, events: EventKind) -> Iterator[tuple[str, int, PickTable]]:
    headings, lines = _lines(listing.rows.head(PAGE_ROWS * MOST_PAGES), events, ())
    for n in range(1, listing.pages + 1):
        body = Markup("\n".join(lines.slice((n - 1) * PAGE_ROWS, PAGE_ROWS)))
        yield (
            picks_address(protocol, listing.section, listing.name, n),
            n,
            PickTable(worded("Game", events), headings, body),
        )


def upcoming_table(rows: pl.DataFrame, events: EventKind) -> PickTable:
    more = (
        ("Forecaster", False, lambda: pl.col("forecaster")),
        ("Entry", True, lambda: pl.col("entry").cast(pl.String)),
    )
    headings, lines = _lines(rows.head(PAGE_ROWS * MOST_PAGES), events, more)
    return PickTable(worded("Game", events), headings, Markup("\n".join(lines)))


def _lines(
    rows: pl.DataFrame, events: EventKind, more: tuple[tuple[str, bool, Callable[[], pl.Expr]], ...]
) -> tuple[list[tuple[str, bool]], pl.Series]:
    """Built by column, since a template takes seconds over a large leaderboard's picks."""
    rows = rows.with_columns(
        *(
            _escaped(rows[name]) if name in rows.schema else pl.lit(None, pl.String).alias(name)
            for name in _TEXT
        ),
        *(pl.lit(None, pl.Float64).alias(name) for name in _NUMBERS if name not in rows.schema),
    )
    sides = (
        pl.format("{} v {}", "home", "away")
        if events == "two entrants"
        else pl.format("{} at {}", "away", "home")
    )
    teams = pl.coalesce(sides, "game", pl.lit(DASH))
    game = pl.concat_str(
        teams, pl.format(" <small>{}</small>", pl.col("start").str.head(10)), ignore_nulls=True
    )
    cut = pl.when(pl.col("claimed_price") > pl.col("price")).then(
        pl.format(" <small>claimed {}</small>", _fixed("claimed_price", 2))
    )
    price = pl.coalesce(_fixed("price", 2), _fixed("claimed_price", 2))
    why = pl.when(~pl.col("state").is_in(["scored", "push"])).then(
        pl.col("state").replace("unforecast", "no probability")
    )
    columns = [
        ("Pick", False, _pick()),
        (
            "Said",
            True,
            pl.coalesce(_percent("forecaster_prob"), _number("forecaster_predicted"), "confidence"),
        ),
        (
            "Result",
            False,
            pl.coalesce(pl.format("{} <small>{}</small>", "result", why), "result", why, _number("actual")),
        ),
        ("Price", True, pl.coalesce(pl.format("{}{}", price, cut), price)),
        ("Rival", True, pl.coalesce(_percent("against_prob"), _number("against_predicted"))),
        ("Close", True, _percent("close_prob")),
        *_scores(rows),
        *((heading, number, cell()) for heading, number, cell in more),
    ]
    cells = rows.select(game.alias("Game"), *(cell.alias(heading) for heading, _, cell in columns))
    shown = [(heading, number) for heading, number, _ in columns if cells[heading].count()]
    opening = {True: '<td class="number">{}</td>', False: "<td>{}</td>"}
    line = pl.concat_str(
        pl.format('<tr data-item><th scope="row" class="name">{}</th>', "Game"),
        *(pl.format(opening[number], pl.col(heading).fill_null(DASH)) for heading, number in shown),
        pl.lit("</tr>"),
    )
    return shown, cells.select(line).to_series()


def _scores(rows: pl.DataFrame) -> list[tuple[str, bool, pl.Expr]]:
    """A gain is shown as itself, and not as the loss that its test takes."""
    if rows["stake"].count() or rows["move"].count():
        return [
            ("Stake", True, _number("stake")),
            ("Profit", True, _signed(pl.col("profit") * pl.col("stake"), 2)),
            ("Closing line value", True, pl.format("{}%", _signed(pl.col("closing_line_value") * 100, 1))),
            ("Move, in points", True, _signed(pl.col("move") * 100, 1)),
        ]
    return [
        ("Score", True, _fixed("forecaster_score", 4)),
        ("Rival's score", True, _fixed("against_score", 4)),
    ]


def _escaped(column: pl.Series) -> pl.Series:
    known = column.unique().drop_nulls()
    return column.replace(known, pl.Series([str(escape(one_line(text))) for text in known], dtype=pl.String))


def _fixed(name: str, places: int, times: int = 1) -> pl.Expr:
    return (pl.col(name) * times).round(places).cast(pl.Decimal(38, places)).cast(pl.String)


def _signed(value: pl.Expr, places: int) -> pl.Expr:
    value = value.round(places)
    sign = pl.when(value < 0).then(pl.lit("−")).when(value > 0).then(pl.lit("+")).otherwise(pl.lit(""))
    return pl.format("{}{}", sign, value.abs().cast(pl.Decimal(38, places)).cast(pl.String))


def _number(name: str) -> pl.Expr:
    return (pl.col(name).round(2) + 0.0).cast(pl.String).str.strip_suffix(".0").str.replace("^-", "−")


def _percent(name: str) -> pl.Expr:
    return pl.format("{}%", _fixed(name, 1, 100))


def _pick() -> pl.Expr:
    outcome, market, line = pl.col("outcome"), pl.col("market"), pl.col("line")
    side = pl.coalesce(pl.when(outcome == "home").then("home").when(outcome == "away").then("away"), outcome)
    sign = pl.when(line < 0).then(pl.lit("−")).when(HANDICAP).then(pl.lit("+")).otherwise(pl.lit(""))
    number = pl.format("{}{}", sign, line.abs().cast(pl.String).str.strip_suffix(".0"))
    words = pl.concat_str(
        "subject", side, number, pl.format("<small>{}</small>", market), separator=" ", ignore_nulls=True
    )
    return pl.when(market.is_not_null()).then(words)
