"""Cutting a publisher's rows down to what protocols need."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

import polars as pl

from harness.feeds.needs import Need
from harness.ledger.files import digest
from harness.model.tables import COLUMNS, MOMENT
from harness.reading.source import Reading

# A sample's days are in the lab's zone, and a publisher's may be in another.
MARGIN = timedelta(days=1)
# How far two publishers' starts for one game may differ.
SAME_START = timedelta(hours=1)
# A start that gives a time. One that gives only a date is null.
START = pl.col("start").str.to_datetime("%+", time_zone="UTC", strict=False).cast(MOMENT)


def days_of(need: Need) -> tuple[date, date]:
    return need.first - MARGIN, need.last + MARGIN


def needed(reading: Reading, needs: Sequence[Need]) -> Reading:
    """The rows of games that start on a sample's days, or once did, under the league's own name."""
    day = pl.col("start").str.head(10).str.to_date("%F")
    ids = [id for need in needs for game in need.games for id in game.ids]
    wanted = pl.any_horizontal(pl.col("game").is_in(ids), *(day.is_between(*days_of(need)) for need in needs))
    league = pl.lit(needs[0].league)
    tables = {
        table: rows.filter(wanted).with_columns(league=league) for table, rows in reading.tables.items()
    }
    return replace(reading, tables={table: rows for table, rows in tables.items() if rows.height})


def only(reading: Reading, table: str, *conditions: pl.Expr, **columns: pl.Expr) -> Reading:
    """One table of a reading, filtered, and with some columns replaced."""
    rows = reading.tables.get(table)
    if rows is None or (rows := rows.filter(True, *conditions)).is_empty():
        return replace(reading, tables={})
    return replace(reading, tables={table: rows.with_columns(**columns)})


def aliases_reading(source: str, format: str, league: str, aliases: Mapping[str, str]) -> Reading:
    rows = pl.DataFrame([(league, *pair) for pair in aliases.items()], COLUMNS["aliases"], orient="row")
    return Reading(source, digest(rows.write_csv().encode()), format, {"aliases": rows}, None, False, [], [])


def is_near(needs: Sequence[Need], now: datetime) -> bool:
    """Whether any sample has begun, or will within two weeks."""
    return any(need.first - now.date() <= timedelta(days=14) for need in needs)
