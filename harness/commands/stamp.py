"""`harness stamp`: have outside authorities witness the ledger's head."""

from collections.abc import Sequence
from typing import TypedDict

from harness.errors import HarnessError, InputError, Problem
from harness.ledger.entries import Entry, StampEntry, of_kind, post_line
from harness.ledger.kinds import StampData
from harness.workspace.folder import SETTINGS_FILE, Workspace


class Stamp(StampData):
    entry: int
    new: bool


class StampResult(TypedDict):
    ok: bool
    stamps: list[Stamp]
    head: str
    warnings: list[str]


def stamp(workspace: Workspace) -> StampResult:
    """Ask each witness that has not yet stamped the newest entry, stamps aside."""
    from harness.ledger.stamps.stamping import obtain_stamp

    ledger = workspace.ledger
    ledger.refresh()
    if not workspace.settings.witnesses:
        fix = "Add Sigstore and DigiCert with `harness init --witness`."
        raise InputError(Problem("This lab names no witness.", fix, SETTINGS_FILE))
    newest, stamps = _newest(ledger.entries)
    known = len(stamps)
    warnings: list[str] = []
    for witness in workspace.settings.witnesses:
        if witness.public_url not in (made.data["url"] for made in stamps):
            try:
                stamps.append(obtain_stamp(ledger, witness, newest))
            except HarnessError as error:
                warnings += map(str, error.problems)
    return {
        "ok": not warnings,
        "stamps": [{"entry": made.n, **made.data, "new": i >= known} for i, made in enumerate(stamps)],
        "head": post_line(ledger.head),
        "warnings": warnings,
    }


def try_stamp(workspace: Workspace) -> list[str]:
    """Stamp what no witness has seen, if the lab has witnesses. A failure is only a warning."""
    try:
        workspace.ledger.refresh()
        # A feed's note of a call that brought nothing needs no witness.
        _, stamps = _newest(workspace.ledger.entries, ("stamp", "poll"))
        return [] if stamps or not workspace.about.has_witnesses else list(stamp(workspace)["warnings"])
    except HarnessError as error:
        return [str(problem) for problem in error.problems]


def _newest(
    entries: Sequence[Entry], passed_over: Sequence[str] = ("stamp",)
) -> tuple[Entry, list[StampEntry]]:
    """The last entry of any other kind, and the stamps that cover it."""
    newest = next(entry for entry in reversed(entries) if entry.kind not in passed_over)
    return newest, [
        made for made in of_kind(StampEntry, entries[newest.n :]) if made.data["upto"] >= newest.n
    ]
