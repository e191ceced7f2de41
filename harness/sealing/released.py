"""A file that release 0.1.0 sealed is known by its hash, since today's reading of it gives other parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from harness.errors import InputError
from harness.ledger import batches
from harness.ledger.entries import BatchEntry, Entry, of_kind
from harness.ledger.files import digest
from harness.ledger.parts import has_part, restore_part
from harness.ledger.protocols import standing_batches
from harness.model.tables import Tables
from harness.reading.files.containers import open_source
from harness.reading.problems import Findings
from harness.reading.released import as_released, trimmed
from harness.reading.source import Options, Reading, Source, read
from harness.sealing.revisions import changed_back, place_of
from harness.sealing.statements import new_rows
from harness.workspace.folder import Workspace

# Recorded with each batch. The release recorded none.
READING = 2

_HOLDS_MORE = (
    "{name} is sealed in entry {n} as an earlier release read it. Today's reading holds more, or differs, "
    "and is not sealed. To add it, pass --again. To put it in that entry's place, pass --replaces {n}."
)
_UNRESTORED = (
    "Entry {n} was sealed from {name} and could not be restored from it. Give the options and settings that "
    "it had, set the lab's key, or add it with forecast-harness 0.1.0. --again seals today's reading."
)


def _is_released(batch: BatchEntry) -> bool:
    return "reading" not in batch.data and not batch.data["shipped"]


def _contents(tables: Tables) -> Iterator[bytes]:
    pieces = (piece for rows in tables.values() for piece in batches.slices(rows))
    return (content for piece in pieces for content, _ in batches.cut(piece))


def _hashes(batch: BatchEntry) -> set[str]:
    return {part["sha256"] for part in batch.data["parts"]}


def _lacking(workspace: Workspace, batch: BatchEntry) -> set[str]:
    withheld = _hashes(batch) if batch.data["withheld"] else ()
    return {part for part in withheld if not has_part(workspace.ledger, part, True)}


def _rebuilds(workspace: Workspace, batch: BatchEntry, tables: Tables) -> bool:
    """Whether these tables are the batch. Each part that the lab lacks, and they have, is put back."""
    lacking, made = _lacking(workspace, batch), set()
    for content in _contents(tables):
        made.add(part := digest(content))
        if part in lacking:
            restore_part(workspace.ledger, content)
    return made == _hashes(batch)


def _names(tables: Tables, *columns: str) -> set[str]:
    given = (rows[name] for rows in tables.values() for name in columns if name in rows.schema)
    return {cell[:10] if each.name == "start" else cell for each in given for cell in each.unique() if cell}


def _is_meant(workspace: Workspace, batch: BatchEntry, tables: Tables) -> bool:
    """Whether rows that differ from a batch's are its own, and not another sheet's or forecaster's."""
    if _lacking(workspace, batch):
        return True
    held = {part["table"] for part in batch.data["parts"]}
    sealed = {table: batches.load(workspace.ledger, [batch], table, workspace.cache) for table in held}
    whose, games = ("forecaster", "book", "league"), ("game", "start")
    same_games = _names(sealed, *games) & _names(tables, *games)
    return bool(same_games) and held <= tables.keys() and _names(sealed, *whose) <= _names(tables, *whose)


def _recognised(
    workspace: Workspace, earlier: list[BatchEntry], source: Source, options: Options, today: Tables
) -> tuple[BatchEntry, Tables] | None:
    """The latest of these batches that this source and these options stand for, and its rows."""
    formats = {batch.data["format"] for batch in earlier}
    proposed = {format: [today, *as_released(source, format, options)] for format in formats}
    pairs = [(batch, tables) for batch in earlier for tables in proposed[batch.data["format"]] if tables]
    found = [pair for pair in pairs if _rebuilds(workspace, *pair)]
    found = found or [pair for pair in pairs if _is_meant(workspace, *pair)]
    return found[-1] if found else None


def _in_another_format(batch: BatchEntry, today: Reading, options: Options) -> bool:
    chosen = options.format or today.format in options.formats
    return bool(chosen) and batch.data["format"] not in today.format.split(", ")


def read_again(
    workspace: Workspace, source: Source, name: str, options: Options, *, anew: bool, alone: bool
) -> Reading:
    """Read a source. If the release sealed it, restore what is withheld and, unless `anew`, give no rows.

    `alone` says that no other source is added with it.
    """
    standing = standing_batches(workspace.ledger.entries)
    if not any(map(_is_released, standing)):
        return read(source, name, options)
    try:
        today, refusal = read(source, name, options), None
    except InputError as error:
        # Today's reading asks about some things that the release let pass.
        sha256, refusal = open_source(source, options, Findings(name))[1], error
        today = Reading(name, sha256, "", {}, None, False, [], [])
    same = [batch for batch in standing if batch.data["source_sha256"] == today.sha256]
    earlier = [b for b in same if _is_released(b) and (refusal or not _in_another_format(b, today, options))]
    found = _recognised(workspace, earlier, source, options, today.tables) if earlier else None
    if found and not anew:
        batch, tables = found
        ours = set(map(digest, _contents(today.tables)))
        since = any(not _is_released(each) and _hashes(each) == ours for each in same)
        if not since and not _is_back(workspace, batch, source, replace(today, tables=tables), alone):
            told = _UNRESTORED if _lacking(workspace, batch) else _HOLDS_MORE * (ours != _hashes(batch))
            notes = [told.format(name=name, n=batch.n)] if told else []
            return replace(today, tables={}, skipped=[], notes=notes, sealed_in=batch.n)
    if refusal:
        raise refusal
    return today


def _is_back(workspace: Workspace, batch: BatchEntry, source: Source, then: Reading, alone: bool) -> bool:
    """A source that was revised, and now holds its first rows again, must say so."""
    place = place_of(workspace, source) if isinstance(source, Path) else None
    return bool(place or alone) and changed_back(workspace, batch, replace(then, place=place), [])


def is_last_released(earlier: Sequence[Entry], sha256: str) -> bool:
    """Whether a feed's last batch is the release's reading of these very bytes."""
    last = of_kind(BatchEntry, earlier)[-1:]
    return any(_is_released(batch) and batch.data["source_sha256"] == sha256 for batch in last)


def without_released(workspace: Workspace, reading: Reading, earlier: Sequence[Entry]) -> Reading:
    """A feed's file, less the rows that stand as the release sealed them and have only gained columns."""
    ledger, tables = workspace.ledger, dict(reading.tables)
    for table, rows in reading.tables.items():
        held = [batch for batch in of_kind(BatchEntry, earlier) if batches.within_reach(ledger, batch, table)]
        if released := list(filter(_is_released, held)):
            then = trimmed(table, rows)
            sealed = (batches.load(ledger, some, table, workspace.cache) for some in (released, held))
            news = pl.concat(new_rows(table, then, each) for each in sealed)
            standing = then.join(news, then.columns, "anti", nulls_equal=True)
            tables[table] = rows.join(standing, then.columns, "anti", nulls_equal=True, maintain_order="left")
    return replace(reading, tables=tables)
