"""Checks what has been read against the games that the lab has already."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

import polars as pl

from harness.errors import InputError, Problem
from harness.model.instants import start_of, ticks
from harness.reading.source import Reading
from harness.sealing import mending
from harness.sealing.known import Catalogue

_OTHERWISE = "For another spelling of a team, use `harness alias`. For other games, pass --again."


def checked(
    catalogue: Catalogue, readings: Sequence[Reading], now: datetime, again: bool, skip: bool = False
) -> list[Reading]:
    """Refuse an id that changes what earlier rows mean, a game scored twice, and a question settled two ways.

    With `skip`, such an id's games row is left out, and nothing is refused.
    """
    passed: list[Reading] = []
    problems: list[Problem] = []
    previous = None
    for reading in sorted(readings, key=lambda reading: "aliases" not in reading.tables):
        games = reading.tables.get("games")
        if games is not None and (reused := dict(catalogue.reused_ids(games, reading.name))):
            problems += reused.values()
            reading = _without(reading, reused)
        if not skip and mending.has_unnamed(reading.tables):
            # A file with a game yet to start is never held up, as that could make a forecast late.
            starts = reading.tables["games"]["start"].unique()
            strict = not again and all(start_of(start).at <= ticks(now) for start in starts)
            for left, fix in _left_behind(catalogue, reading, previous):
                if strict and left.twice:
                    problems.append(Problem(left.cause, f"{fix} {_OTHERWISE}", reading.name))
                else:
                    reading = replace(reading, notes=[*reading.notes, f"{left.cause} {fix}"])
            previous = reading
        catalogue.learn(reading.tables)
        if "settlements" in reading.tables:
            problems += catalogue.contradictions(reading.tables["settlements"], reading.name)
        passed.append(reading)
    if problems and not skip:
        raise InputError(*problems)
    return passed


def _without(reading: Reading, reused: dict[str, Problem]) -> Reading:
    games = reading.tables["games"].filter(~pl.col("game").is_in(list(reused)).fill_null(False))
    tables = {table: rows for table, rows in (reading.tables | {"games": games}).items() if rows.height}
    return replace(reading, tables=tables, skipped=[*reading.skipped, *reused.values()])


def _left_behind(
    catalogue: Catalogue, reading: Reading, previous: Reading | None
) -> Iterator[tuple[mending.LeftBehind, str]]:
    """What a sheet seems to mend, in the ledger and in the sheet given before it, with what to do."""
    sheet = catalogue.sheet(reading.format, reading.tables)
    if left := catalogue.left_behind(sheet):
        yield left, f"If this file mends them, {left.retraction} takes them back."
    if previous:
        before = catalogue.sheet(previous.format, previous.tables)
        if left := mending.left_behind(sheet, [previous.name], lambda _: before):
            yield left, "If this file mends them, only it should be added."
