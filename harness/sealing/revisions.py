"""Rows that later batches from the same source have revised."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from harness.ledger import batches
from harness.ledger.entries import BatchEntry, of_kind
from harness.ledger.files import digest
from harness.matching.sealed import share_days
from harness.model.tables import Tables
from harness.reading.source import Reading
from harness.sealing.statements import contradicted
from harness.workspace.folder import Workspace


def place_of(workspace: Workspace, file: Path) -> str:
    """A hash, since the ledger is public. A path inside the lab is the same in every clone."""
    path = file.resolve()
    path = path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path
    return digest(workspace.ledger.entries[0].hash.encode() + os.fsencode(path.as_posix()))[:16]


def changed_back(
    workspace: Workspace, twin: BatchEntry, reading: Reading, together: Sequence[Reading]
) -> bool:
    """Whether a source was revised after these rows were sealed, and now holds them again."""
    since = of_kind(BatchEntry, workspace.ledger.entries[twin.n :])
    if reading.place:
        return any(e.data.get("source_place") == reading.place and _may_share_days(twin, e) for e in since)
    # A frame has no identity, so it takes a contradiction, and one that this very call does not repeat.
    if any(other is not reading and other.tables.keys() & reading.tables.keys() for other in together):
        return False
    return bool(
        revised(workspace, twin, reading.tables, (e for e in since if e.data["source"] == reading.name))
    )


def revised(
    workspace: Workspace, batch: BatchEntry, tables: Tables, later: Iterable[BatchEntry]
) -> dict[str, pl.Series]:
    """For each of a batch's tables that has any, which of its rows the `later` batches contradict."""
    ledger, later = workspace.ledger, [entry for entry in later if _may_share_days(batch, entry)]
    found = {}
    for table, rows in tables.items():
        held = [e for e in later if batches.parts([e], table) and batches.within_reach(ledger, e, table)]
        # A price with a time is about that moment alone, and there can be millions.
        if held and (table != "prices" or rows["label"].count()):
            found[table] = contradicted(table, rows, batches.load(ledger, held, table, workspace.cache))
    return {table: marks for table, marks in found.items() if marks.any()}


def _may_share_days(one: BatchEntry, other: BatchEntry) -> bool:
    ours, theirs = one.data["touches"], other.data["touches"]
    return any(each["unlisted"] or not each["from"] for each in (ours, theirs)) or share_days(ours, theirs)
