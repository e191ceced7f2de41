"""Rows that later batches from the same source have revised."""

from collections.abc import Iterable

import polars as pl

from harness import batches
from harness.ledger.entries import Entry
from harness.statements import contradicted
from harness.tables import Tables
from harness.workspace import Workspace


def revised(
    workspace: Workspace, batch: Entry, tables: Tables, later: Iterable[Entry]
) -> dict[str, pl.Series]:
    """For each of a batch's tables that has any, which of its rows the `later` batches contradict."""
    ledger, later = workspace.ledger, [entry for entry in later if _share_days(batch, entry)]
    found = {}
    for table, rows in tables.items():
        held = [e for e in later if batches.parts([e], table) and batches.within_reach(ledger, e, table)]
        # A price with a time is about that moment alone, and there can be millions.
        if held and (table != "prices" or rows["label"].count()):
            found[table] = contradicted(table, rows, batches.load(ledger, held, table, workspace.cache))
    return {table: marks for table, marks in found.items() if marks.any()}


def _share_days(one: Entry, other: Entry) -> bool:
    ours, theirs = one.data["touches"], other.data["touches"]
    if not all(each["from"] and not each["unlisted"] for each in (ours, theirs)):
        return True
    return bool(ours["from"] <= theirs["to"] and theirs["from"] <= ours["to"])
