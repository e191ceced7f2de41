"""`harness verify`: check a lab as a stranger would, and say what that does and does not prove."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from harness.errors import HarnessError, InputError, Problem
from harness.ledger import journal
from harness.ledger.chain import Ledger
from harness.ledger.entries import Entry, post_line, read_post
from harness.ledger.files import LIVE_PAGE, SEALED_FOLDERS, walk
from harness.ledger.history import read_history
from harness.verify.claims import check_claims
from harness.verify.contents import check_sealed, check_strays, check_withheld
from harness.verify.figures import LatestVerdict, check_figures, standings
from harness.verify.head import check_head
from harness.verify.outcome import Outcome
from harness.verify.pages import check_headlines
from harness.verify.stamps import check_stamps
from harness.verify.times import check_times
from harness.workspace.folder import Workspace

_NEVER_PROVEN = [
    "That the prices, results and start times were true when they were sealed.",
    f"Anything outside the ledger: {LIVE_PAGE}, the site, lab.yaml and the drafts in protocols/.",
]


class Failure(TypedDict):
    file: str | None
    cause: str
    fix: str


class VerifyResult(TypedDict):
    ok: bool
    entries: int
    head: str | None
    problems: list[Failure]
    protocols: list[LatestVerdict]
    proven: list[str]
    not_proven: list[str]


def verify(
    workspace: Workspace, recompute: bool = False, head: str | None = None, trust: Sequence[Path] = ()
) -> VerifyResult:
    posted = None if head is None else read_post(head)
    if head is not None and not posted:
        fix = "Give it as it was posted (forecast-harness:N:HASH), or give the 64-digit hash alone."
        raise InputError(Problem(f"`{head:.100}` is not a head.", fix))

    outcome = Outcome()
    entries, present = _check_storage(workspace.root, outcome)
    if not outcome.problems:
        ledger = Ledger(workspace.root, workspace.clock, entries)
        check_claims(ledger, outcome)
    # Each later step relies on the entries being well formed.
    if not outcome.problems:
        check_times(ledger, outcome)
        check_stamps(ledger, trust, outcome)
        check_withheld(ledger, present, outcome)
        check_headlines(ledger, outcome)
        check_figures(ledger, recompute, outcome)
        check_head(entries, posted, outcome)

    ok = not outcome.problems
    return {
        "ok": ok,
        "entries": len(entries),
        "head": post_line(entries[-1]) if ok else None,
        "problems": [
            {"file": p.file, "cause": p.cause, "fix": p.fix} for p in dict.fromkeys(outcome.problems)
        ],
        "protocols": standings(ledger, outcome) if ok else [],
        "proven": outcome.proven if ok else [],
        "not_proven": outcome.not_proven + _NEVER_PROVEN if ok else ["Anything, until the lab is put right."],
    }


def _check_storage(root: Path, outcome: Outcome) -> tuple[list[Entry], set[str]]:
    try:
        # In this order, a file that a writer adds meanwhile is either announced or sealed by then.
        present = {path for folder in SEALED_FOLDERS for path in walk(root, folder)}
        unfinished = journal.unfinished(root)
        entries, broken = read_history(root)
    except HarnessError as error:
        outcome.problems += error.problems
        return [], set()
    outcome.problems += broken
    check_sealed(root, entries, present, outcome)
    # The files of an entry that cannot be read would all look like strays.
    if not broken:
        check_strays(root, entries, present, unfinished, outcome)
    return entries, present
