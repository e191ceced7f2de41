"""`harness retract`: take back a batch that was sealed by mistake, in the open."""

from pathlib import Path
from typing import Any

from harness.commands.closing import close, given_reason
from harness.errors import InputError, Problem
from harness.record import standing_batches
from harness.workspace import Workspace


def retract(workspace: Workspace, batch: int | str, reason: str) -> dict[str, Any]:
    """`batch` is its entry's number, or the name of its source file."""
    ledger, wanted = workspace.ledger, Path(str(batch)).name
    with ledger.locked():
        standing = [entry for entry in standing_batches(ledger.entries) if not entry.data["shipped"]]
        found = [e for e in standing if str(e.n) == wanted] or [
            e for e in standing if e.data["source"] == wanted
        ]
        if len(found) != 1:
            listed = ", ".join(f"{entry.n} ({entry.data['source']})" for entry in (found or standing)[-10:])
            cause = f"`{batch}` names {'several batches' if found else 'no batch that still stands'}."
            raise InputError(Problem(cause, f"Give an entry's number: {listed}." if listed else ""))
        ledger.append("retract", {"entry": found[0].n, "reason": given_reason(reason)})
    return {"retracted": found[0].n, "source": found[0].data["source"], **close(workspace)}
