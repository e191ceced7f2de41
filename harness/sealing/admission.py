"""Checks what has been read against the games that the lab has already, and holds out what is in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import polars as pl

from harness.errors import InputError, Problem
from harness.model.instants import start_of, ticks
from harness.model.prose import counted
from harness.model.tables import FIXTURE, Tables
from harness.reading.source import Reading
from harness.sealing import conflicts
from harness.sealing.known import Catalogue
from harness.sealing.mending import Overlap
from harness.sealing.sheets import SheetOfGames, lists_without_ids, source_of

_MOST_LISTED = 10


def admit(
    catalogue: Catalogue,
    readings: Sequence[Reading],
    now: datetime,
    *,
    again: bool = False,
    skip: bool = False,
) -> list[Reading]:
    """Stop at a row that has two readings, unless that could make another game's forecast late.

    Then, or with `skip`, only its game is held out. `again` takes rows that have no id as they stand.
    """
    readings = sorted(readings, key=lambda reading: "aliases" not in reading.tables)
    for reading in readings:
        if "aliases" in reading.tables:
            catalogue.learn_aliases(reading.tables["aliases"])
    passed, held, refused, reused = [], list[Problem](), list[Problem](), dict[str, Problem]()
    for reading in readings:
        known = len(reading.skipped)
        if ids := conflicts.reused_ids(catalogue, reading.tables, reading.name):
            reading, reused = _without(reading, _with_ids(ids), [*ids.values()]), reused | ids
        if not again and lists_without_ids(reading.tables):
            reading = without_doubts(catalogue, reading, now)
        if "games" in reading.tables:
            catalogue.learn_games(reading.tables["games"])
        held += (doubts := reading.skipped[known:])
        told = [f"Held out: {problem.cause} {problem.fix}".strip() for problem in _first_few(doubts)]
        passed.append(replace(reading, notes=[*reading.notes, *told]))
    if reused:
        # A row with such an id and no teams could be about either game.
        passed = [_without(reading, _with_ids(reused) & pl.col("home").is_null(), []) for reading in passed]
    for n, reading in enumerate(passed):
        if (results := reading.tables.get("results")) is not None and results["winner"].count():
            refused += conflicts.several_winners(catalogue, results, reading.name)
            passed[n] = replace(
                reading, notes=[*reading.notes, *conflicts.unknown_winners(catalogue, results)]
            )
        if "settlements" in reading.tables:
            refused += conflicts.contradictions(catalogue, reading.tables["settlements"], reading.name)
    if not skip and (refused or (held and not any(_has_a_game_to_come(r.tables, now) for r in passed))):
        raise InputError(*refused, *_first_few(held))
    return passed


def without_doubts(catalogue: Catalogue, reading: Reading, now: datetime, feed: str | None = None) -> Reading:
    """A whole file with no ids, less the games that may mend earlier rows, which join its `skipped`."""
    sheets = catalogue.sheets
    source = source_of(reading.format, reading.tables)
    sheet = SheetOfGames(reading.name, source, feed=feed, rows=sheets.rows_of(reading.tables["games"]))
    facts = sheets.facts_in(reading.tables)
    doubts = list(Overlap(sheet, facts, sheets, ticks(now)).doubts())
    held = {doubt.new: doubt.problem for doubt in doubts if doubt.matters}
    if held:
        fixtures = [dict(zip(FIXTURE, sheet.rows.pop(new).reference[1:], strict=True)) for new in held]
        doubted = pl.struct(pl.col(FIXTURE).cast(pl.String)).is_in(pl.Series(fixtures).implode())
        reading = _without(reading, doubted, [*held.values()])
    sheets.add(sheet, {meeting: said for meeting, said in facts.items() if meeting not in held})
    notes = [f"{doubt.problem.cause} {doubt.problem.fix}" for doubt in doubts if not doubt.matters]
    return replace(reading, notes=[*reading.notes, *notes[:_MOST_LISTED]])


def _first_few(problems: list[Problem]) -> list[Problem]:
    more = len(problems) - _MOST_LISTED
    return problems[:_MOST_LISTED] + [Problem(f"So it is with {counted(more, 'more game')}.")] * (more > 0)


def _with_ids(ids: Mapping[str, Problem]) -> pl.Expr:
    return pl.col("game").is_in(list(ids))


def _without(reading: Reading, doubted: pl.Expr, problems: list[Problem]) -> Reading:
    kept = {
        name: rows if name == "aliases" else rows.remove(doubted) for name, rows in reading.tables.items()
    }
    tables = {name: rows for name, rows in kept.items() if rows.height}
    return replace(reading, tables=tables, skipped=[*reading.skipped, *problems])


def _has_a_game_to_come(tables: Tables, now: datetime) -> bool:
    texts = (text for name, rows in tables.items() if name != "aliases" for text in rows["start"].unique())
    return any(max(start.at, start.until) > ticks(now) for start in map(start_of, filter(None, texts)))
