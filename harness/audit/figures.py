"""The sealed figures follow from the sealed rows, and are still current."""

from typing import Any

from harness.audit.outcome import Outcome
from harness.audit.wording import check_pages, stored_headline
from harness.cache import Cache
from harness.errors import OutOfReach
from harness.ledger.chain import Ledger
from harness.ledger.parts import WrongKeyError
from harness.record import frozen_protocols
from harness.words import counted, some


def check_figures(ledger: Ledger, recompute: bool, outcome: Outcome) -> None:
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


def standings(ledger: Ledger, outcome: Outcome) -> list[dict[str, Any]]:
    """Where each protocol stands by its sealed figures, since an author can simply stop grading."""
    last_rows = max((entry.n for entry in ledger.entries if entry.kind in ("batch", "retract")), default=0)
    found, stale = [], []
    for name, frozen in frozen_protocols(ledger.entries).items():
        latest = frozen.gradings[-1] if frozen.gradings else None
        found.append(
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
    return found
