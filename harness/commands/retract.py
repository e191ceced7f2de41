"""`harness retract`: take back batches that were sealed by mistake, in the open."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from harness.commands.closing import Closed, close, given_reason
from harness.errors import InputError, Problem
from harness.ledger.chain import Ledger
from harness.ledger.entries import BatchEntry, of_kind
from harness.ledger.parts import has_part, lost_batches
from harness.ledger.protocols import standing_batches
from harness.workspace.folder import Workspace

_LOST = (
    "The rows of entry {} are not in this copy, so it is recorded as lost. Grading goes on without it, "
    "and a verdict must hold whatever it held."
)


class Retracted(TypedDict):
    entry: int
    source: str


class RetractResult(Closed):
    retracted: list[Retracted]
    lost: list[int]


def retract(workspace: Workspace, names: Sequence[int | str], reason: str) -> RetractResult:
    ledger, reason = workspace.ledger, given_reason(reason)
    with ledger.locked():
        gone = {entry.n for entry in unreadable(ledger)}
        sources = {entry.n: entry.data["source"] for entry in batches_named(ledger, names)}
        for n in sources:
            ledger.append("retract", {"entry": n, "reason": reason, "lost": n in gone})
    retracted = [Retracted(entry=n, source=name) for n, name in sources.items()]
    lost = [n for n in sources if n in gone]
    return {"retracted": retracted, "lost": lost, **close(workspace, map(_LOST.format, lost))}


def batches_named(ledger: Ledger, names: Sequence[int | str]) -> list[BatchEntry]:
    """Each name is a batch's entry number, or the name of its source file."""
    own = (entry for entry in standing_batches(ledger.entries) if not entry.data["shipped"])
    standing = {entry.n: entry for entry in (*own, *unreadable(ledger))}
    found = [_named(name, [*standing.values()]) for name in names] or [Problem("Name a batch to retract.")]
    if problems := [each for each in found if isinstance(each, Problem)]:
        raise InputError(*problems)
    return [each for each in found if not isinstance(each, Problem)]


def unreadable(ledger: Ledger) -> list[BatchEntry]:
    """The withheld batches whose rows this copy lacks, and that are not yet recorded as lost."""
    lost = lost_batches(ledger.entries)
    withheld = (e for e in of_kind(BatchEntry, ledger.entries) if e.data["withheld"] and e.n not in lost)
    return [e for e in withheld if not all(has_part(ledger, p["sha256"], True) for p in e.data["parts"])]


def _named(name: int | str, standing: Sequence[BatchEntry]) -> BatchEntry | Problem:
    wanted = Path(str(name)).name
    found = [e for e in standing if str(e.n) == wanted] or [e for e in standing if e.data["source"] == wanted]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(f"{entry.n} ({entry.data['source']})" for entry in (found or standing)[-10:])
    cause = f"`{name}` names {'several batches' if found else 'no batch that still stands'}."
    return Problem(cause, f"Give an entry's number: {listed}." if listed else "")
