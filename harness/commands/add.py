"""`harness add`: read, validate and seal files."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from harness.commands.stamp import try_stamp
from harness.errors import InputError, Problem
from harness.ledger.entries import post_line
from harness.ledger.parts import copy_warnings
from harness.reading.files.containers import named
from harness.reading.source import Options, Reading, read
from harness.sealing.admission import checked
from harness.sealing.known import Catalogue
from harness.sealing.revisions import place_of
from harness.sealing.seal import Progress, quietly, seal, summary
from harness.workspace.folder import Workspace

PREVIEW_ROWS = 5


def reading_options(workspace: Workspace, **overrides: Any) -> Options:
    settings = workspace.settings
    shared = {
        name: getattr(settings, name) for name in ("timezone", "formats", "date_order", "odds", "prob_scale")
    }
    return Options(**shared | {name: value for name, value in overrides.items() if value is not None})


def add(
    workspace: Workspace,
    sources: Sequence[Any],
    options: Options,
    *,
    dry_run: bool = False,
    withhold: bool | None = None,
    again: bool = False,
    progress: Progress = quietly,
) -> dict[str, Any]:
    """Each source is a path, bytes or a DataFrame."""
    readings = _read_all(workspace, sources, options, progress)
    if dry_run:
        readings = checked(Catalogue(workspace.ledger, workspace.cache), readings, workspace.clock(), again)
        previews = [
            summary(r) | {"first_rows": {t: _first(rows) for t, rows in r.tables.items()}} for r in readings
        ]
        return {"dry_run": True, "batches": previews}
    sealed = seal(workspace, readings, withhold=withhold, again=again, progress=progress)
    warnings = [*copy_warnings(workspace.ledger), *try_stamp(workspace)]
    return {
        "dry_run": False,
        "batches": sealed,
        "head": post_line(workspace.ledger.head),
        "warnings": warnings,
    }


def alias(workspace: Workspace, league: str, spelling: str, name: str) -> dict[str, Any]:
    table = pl.DataFrame({"league": [league], "alias": [spelling], "name": [name]})
    return add(workspace, [table], reading_options(workspace))


def _read_all(
    workspace: Workspace, sources: Sequence[Any], options: Options, progress: Progress
) -> list[Reading]:
    readings: list[Reading] = []
    problems: list[Problem] = []
    for done, (source, shown) in enumerate(map(named, sources)):
        # Messages give the path as typed. The ledger, which is public, keeps only the file's name.
        name, place = (
            (source.name, place_of(workspace, source)) if isinstance(source, Path) else (shown, None)
        )
        progress(f"Reading {name}", done / len(sources))
        try:
            readings.append(replace(read(source, shown, options), name=name, place=place))
        except InputError as error:
            problems += error.problems
    if problems or not sources:
        raise InputError(*problems or [Problem("There is nothing to add.", "Give a file or a DataFrame.")])
    return readings


def _first(rows: pl.DataFrame) -> Any:
    head = rows.head(PREVIEW_ROWS)
    return json.loads(head.select(c for c in head if c.null_count() < head.height).write_json())
