"""A source's tables as release 0.1.0 sealed them: today's reading, less what has been added since.

This only proposes. What it gives is used once its hashes are found in the ledger, and is never sealed.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from harness.errors import InputError
from harness.model.markets import HEAD_TO_HEAD, MARKETS, markets_where
from harness.model.sides import DRAW
from harness.model.tables import REFERENCE, Tables
from harness.protocol.documents import encoding_of
from harness.reading.cells import rewritten
from harness.reading.files.containers import Source, open_source
from harness.reading.files.records import load_json
from harness.reading.files.sheet import Sheet
from harness.reading.layouts.choice import OWN, built_in
from harness.reading.layouts.layout import Layout
from harness.reading.layouts.plan import make_plan
from harness.reading.options import Options
from harness.reading.problems import Findings
from harness.reading.replies import FORMATS, flatten
from harness.reading.replies.rows import items, text
from harness.reading.source import reply_tables
from harness.reading.tabulate import tabulate
from harness.reading.values.outcomes import WITH_DRAW

_QUESTION = [*REFERENCE, "market", "subject", "line", "outcome"]
# The columns that the release sealed, in the tables that have gained some.
_SEALED = {
    "forecasts": [*_QUESTION, "forecaster", "prob", "made_at", "price", "confidence", "season"],
    "results": [*REFERENCE, "status", "home_score", "away_score", "winner"],
    "stats": [*REFERENCE, "market", "subject", "value", "played"],
}
# What each of its rows had, in the tables that have gained rows without it.
_FILLED = {"forecasts": "outcome", "prices": "price"}
# The headers that it read with no mapping.
_HEADERS = {
    *(name for names in _SEALED.values() for name in names),
    *("game_number", "subject_id", "home_line", "total_line", "book", "quoted_at", "result", "alias", "name"),
    *(
        f"{side}_{kind}"
        for side in ("home", "draw", "away", "home_spread", "away_spread", "over", "under")
        for kind in ("prob", "odds")
    ),
}
# A letter that no source has. Inside a word of a reply, it keeps today's reader from acting on that word.
_MASK = "\u01c2"
_ACTED_ON = re.compile(r"(?i)pre(?=season)|all(?=-?star)|status_final_(?=aet|agt|pen)")


def trimmed(table: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Without the columns and the kinds of row that the release did not have."""
    rows = rows.drop_nulls(_FILLED.get(table, []))
    rows = rows.select(_SEALED.get(table, rows.columns))
    return rows.unique(maintain_order=True) if table == "results" else rows


def _of_sheet(sheet: Sheet, format: str, layout: Layout, options: Options) -> Tables:
    hidden = [*layout.ignore, *(header for header in sheet.headers if header not in _HEADERS)]
    plan = make_plan(layout.model_copy(update={"ignore": hidden}), sheet.headers, bool(options.forecaster))
    if format.startswith("odds-api"):
        halves: dict[str, Any] = {"halves": {"market": ["*_h1"]}}
        layout = layout.model_copy(update={"leave_out": layout.leave_out | halves})
    plan.sources.pop("sides", None)
    plan = replace(plan, layout=layout, parts=[part for part in plan.parts if not part.only_lines])
    return {} if plan.lacks else tabulate(sheet, format, plan, options, Findings(format))


def _in_filed_order(markets: list[Any]) -> list[Any]:
    """Today's reader moves a book's three-way market to the front, unless it has the plain key."""
    three_way = [one for one in markets if text(one, "key") in MARKETS[WITH_DRAW].spellings]

    def is_second_copy(market: Any) -> bool:
        names = [(text(outcome, "name") or "").lower() for outcome in items(market, "outcomes")]
        return bool(three_way) and text(market, "key") == HEAD_TO_HEAD and DRAW in names

    kept = (one for one in markets if not is_second_copy(one))
    return [one | {"key": HEAD_TO_HEAD} if one in three_way else one for one in kept]


def _masked(value: Any, name: str = "") -> Any:
    """A reply in which nothing marks an exhibition, extra time or a sport with no home side."""
    if isinstance(value, dict):
        return {key: _masked(each, key) for key, each in value.items() if (name, key) != ("season", "type")}
    if isinstance(value, list):
        return [_masked(each) for each in (_in_filed_order(value) if name == "markets" else value)]
    if not isinstance(value, str):
        return value
    return f"{_MASK}{value}{_MASK}" if name == "sport_key" else _ACTED_ON.sub(rf"\g<0>{_MASK}", value)


def _of_reply(content: bytes, format: str, options: Options) -> Tables:
    document, _ = load_json(content.decode(encoding_of(content, format)).lstrip("\ufeff"), format)
    reply = flatten(_masked(document), format)
    tables = reply_tables(reply, options, Findings(format))[0] if reply else {}
    if "prices" in tables:
        # The release read a half only as a player's market.
        halves = markets_where(lambda market: market.period)
        tables["prices"] = tables["prices"].remove(pl.col("market").is_in(halves))
    return {
        table: rows.with_columns(
            rewritten(column, lambda cell: cell.replace(_MASK, ""))
            for column in rows.select(pl.col(pl.Categorical))
        )
        for table, rows in tables.items()
    }


def _readings(source: Source, format: str, options: Options) -> Iterator[Tables]:
    if format in FORMATS and format not in options.formats and isinstance(source, Path | bytes):
        yield _of_reply(source if isinstance(source, bytes) else source.read_bytes(), format, options)
    elif layout := {**built_in(), **options.formats, OWN: Layout.model_construct()}.get(format):
        content, _ = open_source(source, options, Findings(format))
        # The release read one sheet of a workbook at a time.
        for sheet in [each for each, _ in content.values()] if isinstance(content, dict) else [content]:
            if isinstance(sheet, Sheet):
                with suppress(InputError):
                    yield _of_sheet(sheet, format, layout, options)


def as_released(source: Source, format: str, options: Options) -> Iterator[Tables]:
    """What the release may have made of a source that it read in this format."""
    options = replace(options, timezone=options.timezone or "UTC", skip_invalid=True, as_written=True)
    with suppress(InputError, OSError, UnicodeError):
        for tables in _readings(source, format, options):
            found = {table: trimmed(table, rows) for table, rows in tables.items()}
            yield {table: rows for table, rows in found.items() if rows.height}
