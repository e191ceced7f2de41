"""`harness verify`: check a lab as a stranger would, and say what that does and does not prove."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.audit.claims import check_claims
from harness.audit.contents import check_sealed, check_strays, check_withheld
from harness.audit.outcome import Outcome, some
from harness.audit.stamps import check_stamps
from harness.audit.wording import check_headlines, check_pages, stored_headline
from harness.cache import Cache
from harness.errors import HarnessError, InputError, OutOfReach, Problem
from harness.ledger import journal
from harness.ledger.chain import Ledger
from harness.ledger.entries import Entry, entry_path, post_line, read_post
from harness.ledger.files import ENTRIES, LIVE_PAGE, SEALED_FOLDERS, walk
from harness.ledger.history import read_history
from harness.ledger.parts import WrongKeyError
from harness.record import frozen_protocols
from harness.words import counted
from harness.workspace import Workspace

_NEVER_PROVEN = [
    "That the prices, results and start times were true when they were sealed.",
    f"Anything outside the ledger: {LIVE_PAGE}, the site, lab.yaml and the drafts in protocols/.",
]


def verify(
    workspace: Workspace, recompute: bool = False, head: str | None = None, trust: Sequence[Path] = ()
) -> dict[str, Any]:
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
        check_stamps(ledger, trust, outcome)
        check_withheld(ledger, present, outcome)
        check_headlines(ledger, outcome)
        _check_figures(ledger, recompute, outcome)
        _check_head(entries, posted, outcome)

    ok = not outcome.problems
    return {
        "ok": ok,
        "entries": len(entries),
        "head": post_line(entries[-1]) if ok else None,
        "problems": [
            {"file": p.file, "cause": p.cause, "fix": p.fix} for p in dict.fromkeys(outcome.problems)
        ],
        "protocols": _standings(ledger, outcome) if ok else [],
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


def _check_figures(ledger: Ledger, recompute: bool, outcome: Outcome) -> None:
    gradings = [entry for entry in ledger.entries if entry.kind == "grading"]
    if not recompute:
        if gradings:
            outcome.not_proven.append(
                "That the figures follow from the sealed rows, and that each page shows them faithfully "
                "below its verdict. --recompute checks both."
            )
        return
    from harness.grading import redoing

    skipped, parsed = [], Cache()
    for entry in gradings:
        with outcome.checking(entry):
            try:
                if differences := redoing.recompute(ledger, entry, parsed):
                    cause = f"The sealed rows do not give this report's figures: {some(differences)}."
                    outcome.fail(entry.data["report"], cause)
            except (OutOfReach, WrongKeyError):
                skipped.append(entry.data["report"])
    if redone := len(gradings) - len(skipped):
        outcome.proven.append(
            f"The figures of {counted(redone, 'report')} follow from the sealed protocols and rows."
        )
    if skipped:
        outcome.not_proven.append(f"The figures of {some(skipped)}, which rest on withheld batches.")
    check_pages(ledger, outcome)


def _check_head(entries: list[Entry], posted: tuple[int | None, str] | None, outcome: Outcome) -> None:
    if not posted:
        outcome.not_proven.append(
            "That this is the lab's only history, or all of it. An author can keep two copies and show the "
            "lucky one, or cut entries off the end. Pass a head that was posted before the games to --head."
        )
        return
    n, posted_hash = posted
    found = next((entry for entry in entries if entry.hash == posted_hash and n in (None, entry.n)), None)
    if not found:
        why = "Entries are missing from its end" if n and n > len(entries) else "It is another history"
        cause = f"The posted head is not in this ledger. {why}, or this copy is out of date."
        outcome.fail(entry_path(n) if n else ENTRIES, cause)
        return
    outcome.proven.append(f"Entries 1 to {found.n:,} are the very ones that the given head stood for.")
    outcome.not_proven.append(
        f"That the head was public before the games and was the only one, or that the history after entry "
        f"{found.n:,} is whole and had no rival. Check where and when the head was posted."
    )


def _standings(ledger: Ledger, outcome: Outcome) -> list[dict[str, Any]]:
    """Where each protocol stands by its sealed figures, since an author can simply stop grading."""
    last_rows = max((entry.n for entry in ledger.entries if entry.kind in ("batch", "retract")), default=0)
    standings, stale = [], []
    for name, frozen in frozen_protocols(ledger.entries).items():
        latest = frozen.gradings[-1] if frozen.gradings else None
        standings.append(
            {
                "protocol": name,
                "state": latest.data["state"] if latest else "waiting",
                "report": latest and latest.data["report"],
                "headline": stored_headline(ledger, frozen, latest) if latest else "No report yet.",
            }
        )
        stale += [name] if latest and latest.n < last_rows else []
    if stale:
        outcome.not_proven.append(
            f"That the latest report of {some(stale)} is still current: rows were sealed after it. "
            "Run `harness grade` in your copy to see."
        )
    return standings
