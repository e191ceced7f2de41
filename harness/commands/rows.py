"""`harness rows`: the questions of a protocol's latest grading."""

import polars as pl

from harness.errors import InputError, Problem
from harness.grading.graded import regraded
from harness.grading.rows import in_columns, scored_rows, sections
from harness.ledger.protocols import frozen_named
from harness.workspace.folder import Workspace


def rows(workspace: Workspace, name: str, everything: bool = False) -> pl.DataFrame:
    [frozen] = frozen_named(workspace.ledger.entries, name)
    if not frozen.gradings:
        raise InputError(
            Problem(f"`{name}` has no grading yet.", "Run `harness grade` once its games are under way.")
        )
    study = regraded(workspace.ledger, frozen.gradings[-1], workspace.cache).study
    return (
        in_columns([each.rows for each in sections(study, whole=True)]) if everything else scored_rows(study)
    )
