"""`harness add`: read, validate and seal files."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import polars as pl

from harness.commands.retract import batches_named
from harness.commands.stamp import try_stamp
from harness.diagnosis.near_misses import notes_on
from harness.errors import InputError, Problem
from harness.ledger.entries import BatchEntry, post_line
from harness.ledger.parts import copy_warnings
from harness.matching.aliases import spellings
from harness.model.markets import MARKETS
from harness.reading.files.containers import named
from harness.reading.source import Options, Reading, Source, read
from harness.sealing.admission import admit
from harness.sealing.released import read_again
from harness.sealing.revisions import place_of
from harness.sealing.seal import BatchSummary, Progress, catalogue_for, quietly, seal, summary
from harness.workspace.drafts import read_draft
from harness.workspace.folder import Workspace

_READERS = 2
PREVIEW_ROWS = 5


def reading_options(workspace: Workspace, **overrides: Any) -> Options:
    settings = workspace.settings
    shared = {
        name: getattr(settings, name) for name in ("timezone", "formats", "date_order", "odds", "prob_scale")
    }
    if isinstance(day := overrides.get("dates_from"), str):
        overrides["dates_from"] = _day(day)
    return Options(
        aliases=spellings, **shared | {name: value for name, value in overrides.items() if value is not None}
    )


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise InputError(
            Problem(f"`{text:.40}` is no day to count from.", "Write it like 2027-09-01.")
        ) from None


class AddResult(TypedDict):
    dry_run: bool
    batches: list[BatchSummary]
    replaced: list[int]
    head: NotRequired[str]
    warnings: NotRequired[list[str]]


def add(
    workspace: Workspace,
    sources: Sequence[Any],
    options: Options,
    *,
    dry_run: bool = False,
    withhold: bool | None = None,
    again: bool = False,
    replaces: Sequence[int | str] = (),
    progress: Progress = quietly,
) -> AddResult:
    """Each source is a path, bytes or a DataFrame. Each of `replaces` is a batch's number or file name."""
    once = partial(read_again, workspace, anew=again or bool(replaces), alone=len(sources) == 1)
    reader = partial(read if dry_run else once, options=options)
    readings = _with_near_misses(workspace, _read_all(workspace, sources, reader, progress))
    ledger, skip = workspace.ledger, options.skip_invalid
    with nullcontext() if dry_run else ledger.locked():
        old = batches_named(ledger, replaces) if replaces else []
        replaced, warnings = sorted({batch.n for batch in old}), _left_out(old, readings)
        if dry_run:
            catalogue, _ = catalogue_for(workspace, readings, replaced)
            previews = map(_preview, admit(catalogue, readings, workspace.clock(), again=again, skip=skip))
            return {"dry_run": True, "batches": list(previews), "replaced": replaced, "warnings": warnings}
        sealed = seal(
            workspace, readings, withhold=withhold, again=again, skip=skip, replaces=old, progress=progress
        )
    warnings += [note for reading in readings if reading.sealed_in for note in reading.notes]
    warnings += [*copy_warnings(ledger), *try_stamp(workspace)]
    head = post_line(ledger.head)
    return {"dry_run": False, "batches": sealed, "replaced": replaced, "head": head, "warnings": warnings}


def alias(workspace: Workspace, league: str, spelling: str, name: str) -> AddResult:
    table = pl.DataFrame({"league": [league], "alias": [spelling], "name": [name]})
    return add(workspace, [table], reading_options(workspace))


def _left_out(old: Sequence[BatchEntry], readings: Sequence[Reading]) -> list[str]:
    """A warning for each batch that is replaced by less than it held, as a sheet of the last few days is."""
    new = sum((Counter(summary(reading)["rows"]) for reading in readings), Counter[str]())
    warnings = []
    for batch in old:
        held = sum((Counter({part["table"]: part["rows"]}) for part in batch.data["parts"]), Counter[str]())
        if fewer := [f"{count:,} in {table}" for table, count in (held - new).items()]:
            warnings.append(
                f"Entry {batch.n} had more rows ({', '.join(fewer)}). All of its rows are taken back."
            )
    return warnings


def _with_near_misses(workspace: Workspace, readings: list[Reading]) -> list[Reading]:
    if not any("forecasts" in reading.tables for reading in readings):
        return readings
    markets, forecasters = set(MARKETS), set[str]()
    for name in workspace.drafts():
        with suppress(InputError):
            protocol, _ = read_draft(workspace, name)
            markets.update(protocol.sample.markets)
            forecasters.update(name.lower() for name in protocol.submitted.values())
    return [
        replace(r, notes=[*r.notes, *notes_on(r.tables["forecasts"], markets, forecasters)])
        if "forecasts" in r.tables
        else r
        for r in readings
    ]


def _preview(reading: Reading) -> BatchSummary:
    return {**summary(reading), "first_rows": {name: _first(rows) for name, rows in reading.tables.items()}}


def _read_all(
    workspace: Workspace, sources: Sequence[Any], reader: Callable[[Source, str], Reading], progress: Progress
) -> list[Reading]:
    def one(source: Source, shown: str) -> Reading | InputError:
        # Messages give the path as typed. The ledger, which is public, keeps only the file's name.
        name, place = (
            (source.name, place_of(workspace, source)) if isinstance(source, Path) else (shown, None)
        )
        try:
            return replace(reader(source, shown), name=name, place=place)
        except InputError as error:
            return error

    readings: list[Reading] = []
    problems: list[Problem] = []
    given = list(map(named, sources))
    # A day's file is too short for polars to spread over the cores.
    with ThreadPoolExecutor(_READERS) as pool:
        found = pool.map(lambda pair: one(*pair), given)
        for done, (_, shown) in enumerate(given):
            progress(f"Reading {Path(shown).name}", done / len(given))
            if isinstance(reading := next(found), InputError):
                problems += reading.problems
            else:
                readings.append(reading)
    if problems or not sources:
        raise InputError(*problems or [Problem("There is nothing to add.", "Give a file or a DataFrame.")])
    return readings


def _first(rows: pl.DataFrame) -> Any:
    head = rows.head(PREVIEW_ROWS)
    return json.loads(head.select(c for c in head if c.null_count() < head.height).write_json())
