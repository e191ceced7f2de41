"""Seals what has been read: all of it, or nothing."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

import polars as pl

from harness.ledger import batches
from harness.ledger.chain import Ledger
from harness.ledger.entries import BatchEntry, as_kind
from harness.ledger.files import Staged
from harness.ledger.kinds import BatchData, SkippedRow, StoredPart
from harness.ledger.parts import (
    WrongKeyError,
    check_key,
    encrypt_withheld,
    has_part,
    restore_part,
    stage_part,
)
from harness.ledger.protocols import standing_batches
from harness.model.prose import some
from harness.reading.source import Reading
from harness.sealing.admission import admit
from harness.sealing.known import Catalogue
from harness.sealing.released import READING
from harness.sealing.revisions import changed_back
from harness.sealing.shipped import unsealed
from harness.workspace.folder import Workspace

# Told what is being done, and how much of it is done, from 0 to 1.
Progress = Callable[[str, float], None]

UNLISTED = "Some rows give an id that no sealed games table has. They are unmatched until one does."
_WRITERS = 3


def quietly(doing: str, share: float) -> None:
    pass


class BatchSummary(TypedDict):
    source: str
    format: str
    rows: dict[str, int]
    skipped: list[SkippedRow]
    notes: list[str]
    entry: NotRequired[int]
    new: NotRequired[bool]
    withheld: NotRequired[bool]
    first_rows: NotRequired[dict[str, list[dict[str, object]]]]


def seal(
    workspace: Workspace,
    readings: Sequence[Reading],
    *,
    withhold: bool | None = None,
    feed: str | None = None,
    again: bool = False,
    skip: bool = False,
    replaces: Sequence[BatchEntry] = (),
    progress: Progress = quietly,
    extra: Mapping[str, Any] | None = None,
) -> list[BatchSummary]:
    """Rows that are sealed already are left alone, unless `again` is set or a feed says they are new.

    The batches in `replaces` are retracted, once nothing can refuse their mended copies.
    """
    ledger, replaced = workspace.ledger, {batch.n for batch in replaces}
    with ledger.staging() as folder:
        catalogue, shipped = catalogue_for(workspace, readings, replaced)
        readings = [r if withhold is None else replace(r, withheld=withhold) for r in readings]
        if any(reading.withheld for reading in readings):
            check_key(ledger)
        # A feed gives only a file's new rows, and has asked about the whole file itself.
        fed = feed is not None
        readings = admit(catalogue, readings, workspace.clock(), again=again or fed, skip=skip or fed)
        staged = _stage(workspace, folder, readings, catalogue, progress)
        for n in sorted(replaced):
            reason = f"Replaced by {some([reading.name for reading in readings])}."
            ledger.append("retract", {"entry": n, "reason": reason, "lost": False})
        known = {_contents(entry.data): entry for entry in standing_batches(ledger.entries)}
        summaries, before = [], ledger.head.n
        for reading, (data, files) in zip(readings, staged, strict=True):
            if reading.sealed_in:
                summaries.append(
                    _as_sealed(reading, as_kind(BatchEntry, ledger.entries[reading.sealed_in - 1]))
                )
                continue
            data = cast(BatchData, {**data, "feed": feed, **(extra or {})})
            twin = None if again or (feed and reading.tables) else known.get(_contents(data))
            if (
                twin
                and not _restore(ledger, twin, files)
                and changed_back(workspace, twin, reading, readings)
            ):
                twin = None
            if not twin:
                _append_shipped(workspace, folder, catalogue, shipped)
                known[_contents(data)], shipped = as_kind(BatchEntry, ledger.append("batch", data, files)), []
            entry = known[_contents(data)]
            told = summary(replace(reading, notes=reading.notes + [UNLISTED] * data["touches"]["unlisted"]))
            summaries.append(told | {"entry": entry.n, "new": not twin, "withheld": entry.data["withheld"]})
        written = _prices(readings, staged)
        batches.prepare(ledger, standing_batches(ledger.entries), workspace.cache, before, written)
        # With another key, only older parts can lack a copy, and they are warned of.
        with suppress(WrongKeyError):
            encrypt_withheld(ledger)
    return summaries


def catalogue_for(
    workspace: Workspace, readings: Sequence[Reading], replaced: Container[int] = ()
) -> tuple[Catalogue, list[Reading]]:
    """What the lab knows, with the shipped aliases that these readings need and it has yet to seal."""
    catalogue = Catalogue(workspace.ledger, workspace.cache, replaced)
    tables = (table for reading in readings for table in reading.tables.values())
    leagues = {name for table in tables for name in table["league"].unique().drop_nulls()}
    return catalogue, unsealed(workspace.ledger, catalogue, leagues)


def seal_shipped(workspace: Workspace, leagues: Iterable[str]) -> None:
    """Seal the shipped aliases of these leagues."""
    with workspace.ledger.staging() as folder:
        catalogue = Catalogue(workspace.ledger, workspace.cache)
        _append_shipped(workspace, folder, catalogue, unsealed(workspace.ledger, catalogue, leagues))


def summary(reading: Reading) -> BatchSummary:
    return {
        "source": reading.name,
        "format": reading.format,
        "rows": {table: rows.height for table, rows in reading.tables.items()},
        "skipped": [{"line": problem.line, "cause": problem.cause} for problem in reading.skipped],
        "notes": reading.notes,
    }


def _as_sealed(reading: Reading, batch: BatchEntry) -> BatchSummary:
    rows: dict[str, int] = {}
    for part in batch.data["parts"]:
        rows[part["table"]] = rows.get(part["table"], 0) + part["rows"]
    told = summary(replace(reading, format=batch.data["format"]))
    return told | {"rows": rows, "entry": batch.n, "new": False, "withheld": batch.data["withheld"]}


def _append_shipped(workspace: Workspace, folder: Path, catalogue: Catalogue, shipped: list[Reading]) -> None:
    for data, files in _stage(workspace, folder, shipped, catalogue, quietly):
        workspace.ledger.append("batch", data | {"shipped": True}, files)


def _stage(
    workspace: Workspace, folder: Path, readings: Sequence[Reading], catalogue: Catalogue, progress: Progress
) -> list[tuple[BatchData, dict[str, Staged]]]:
    """Each reading's entry, with its parts written and ready to be moved into place."""
    parts: list[list[StoredPart]] = [[] for _ in readings]
    files: list[dict[str, Staged]] = [{} for _ in readings]
    pieces = [
        (n, table, piece)
        for n, reading in enumerate(readings)
        for table, rows in reading.tables.items()
        for piece in batches.slices(rows)
    ]
    done, total = 0, sum(piece.height for *_, piece in pieces)

    def write(n: int, table: str, piece: pl.DataFrame) -> list[tuple[StoredPart, dict[str, Staged]]]:
        written = []
        for content, rows in batches.cut(piece):
            sha256, staged = stage_part(folder, content, readings[n].withheld)
            batches.remember(workspace.cache, [(sha256, rows)])
            written.append((StoredPart(table=table, sha256=sha256, rows=rows.height), staged))
        return written

    # Spelling, hashing and writing all let go of the interpreter's lock.
    with ThreadPoolExecutor(_WRITERS) as pool:
        for (n, *_), written in zip(pieces, pool.map(lambda piece: write(*piece), pieces), strict=True):
            for part, staged in written:
                parts[n].append(part)
                files[n] |= staged
                done += part["rows"]
                progress(f"Sealing {readings[n].name}", done / total)
    return [(_entry_data(r, parts[n], catalogue), files[n]) for n, r in enumerate(readings)]


def _prices(
    readings: Sequence[Reading], staged: Sequence[tuple[BatchData, dict[str, Staged]]]
) -> dict[str, pl.DataFrame]:
    """The rows of each table of prices that fitted in one part, by its hash."""
    found = {}
    for reading, (data, _) in zip(readings, staged, strict=True):
        if len(own := [part for part in data["parts"] if part["table"] == "prices"]) == 1:
            [found[own[0]["sha256"]]] = batches.slices(reading.tables["prices"])
    return found


def _entry_data(reading: Reading, parts: list[StoredPart], catalogue: Catalogue) -> BatchData:
    return {
        "source": reading.name,
        "source_sha256": reading.sha256,
        "source_place": reading.place,
        "format": reading.format,
        "reading": READING,
        "feed": None,
        "credit": reading.credit,
        "withheld": reading.withheld,
        "shipped": False,
        "parts": parts,
        "skipped": summary(reading)["skipped"],
        "touches": catalogue.touches(reading.tables),
    }


def _contents(data: BatchData) -> str:
    """What makes two batches the same: their rows or, with none, what they skipped."""
    return " ".join(part["sha256"] for part in data["parts"]) or repr((data["skipped"], data["feed"]))


def _restore(ledger: Ledger, twin: BatchEntry, files: dict[str, Staged]) -> bool:
    """Put back a withheld batch, if this copy of the lab lacks it."""
    if not twin.data["withheld"] or all(
        has_part(ledger, part["sha256"], True) for part in twin.data["parts"]
    ):
        return False
    for staged in files.values():
        restore_part(ledger, staged.place.read_bytes())
    return True
