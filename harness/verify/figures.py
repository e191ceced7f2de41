"""The sealed figures follow from the sealed rows, and are still current."""

from collections.abc import Callable
from typing import TypedDict, cast

from harness.errors import OutOfReach
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.entries import GradingEntry
from harness.ledger.parts import WrongKeyError
from harness.ledger.protocols import Frozen, frozen_protocols, load_grading, protocol_json
from harness.ledger.software import is_ours, named, software_of
from harness.model.figures.grading import Grading, State
from harness.model.prose import counted, some
from harness.model.result import differences, provenance_of, result_of
from harness.reports.verdict import headline
from harness.verify.pages import check_pages, stored_headline
from harness.verify.proof import Proof


class LatestVerdict(TypedDict):
    protocol: str
    state: State
    report: str | None
    headline: str


def check_figures(
    ledger: Ledger, recompute: bool, proof: Proof, progress: Callable[[str, float], None]
) -> None:
    gradings = [(one, entry) for one in frozen_protocols(ledger.entries).values() for entry in one.gradings]
    if not recompute:
        if gradings:
            proof.not_proven.append(
                "That the figures follow from the sealed rows, and that each page shows them faithfully "
                "below its verdict. --recompute checks both."
            )
        return
    skipped, redone, parsed = [], 0, Cache()
    # In the order of the ledger, each reads the parts that the one before did, and a few more.
    for done, (frozen, entry) in enumerate(sorted(gradings, key=lambda pair: pair[1].n)):
        progress(f"Recomputing {entry.data['report']}", done / len(gradings))
        with proof.checking(entry):
            try:
                redone += _follows(ledger, frozen, entry, parsed, proof)
            except (OutOfReach, WrongKeyError):
                skipped.append(entry.data["report"])
    if redone:
        proof.proven.append(
            f"The figures of {counted(redone, 'report')} follow from the sealed protocols and rows."
        )
    if skipped:
        proof.not_proven.append(f"The figures of {some(skipped)}, which rest on withheld batches.")
    check_pages(ledger, proof, progress)


def _follows(ledger: Ledger, frozen: Frozen, entry: GradingEntry, parsed: Cache, proof: Proof) -> bool:
    """`parsed` is a cache in memory, through which gradings share the parts that they read, and no figure."""
    from harness.grading.graded import regraded
    from harness.questions.kept import CACHED_AS

    parsed.forget(CACHED_AS)
    stored, redone = load_grading(ledger, entry), regraded(ledger, entry, parsed)
    fresh = cast(Grading, {**stored, **redone.figures, **redone.provenance})
    old, new = (result_of(grading) | provenance_of(grading) for grading in (stored, fresh))
    # This software writes every key, so one that its grading lacks was taken out.
    found = list(differences(old, new)) or list(differences(new, old) if is_ours(entry.data) else ())
    if not found:
        return True
    report, software = entry.data["report"], named(software_of(entry.data))
    if is_ours(entry.data):
        proof.fail(report, f"The sealed rows do not give this report's figures: {some(found)}.")
    elif entry is frozen.gradings[-1] and not _holds_today(ledger, frozen, stored, parsed):
        cause = (
            f"Today's rules do not give this report's figures: {some(found)}. Either a rule has been fixed "
            f"since the release that it names, {software}, or the figures were forged."
        )
        proof.fail(report, cause, "`harness grade` writes a correction, which shows both results.")
    else:
        since = (
            " too early for today's rules"
            if entry is frozen.gradings[-1]
            else " and a later report supersedes"
        )
        today = headline(fresh, protocol_json(ledger, frozen.version_of(fresh)))
        proof.not_proven.append(
            f"The figures of {report}, which {software} wrote{since}. It says: "
            f"{stored_headline(ledger, frozen, entry)} Today's rules give: {today} ({some(found, 3)}.)"
        )
    return False


def _holds_today(ledger: Ledger, frozen: Frozen, stored: Grading, parsed: Cache) -> bool:
    """Whether the rows sealed since give this very result, which leaves `grade` nothing to correct."""
    from harness.grading.graded import GradedProtocol

    today = GradedProtocol(ledger, ledger.entries, frozen.name, max(ledger.clock(), ledger.head.time), parsed)
    old, new = (
        result_of(stored) | provenance_of(stored),
        result_of(today.figures) | provenance_of(today.provenance),
    )
    return not any(differences(old, new))


def standings(ledger: Ledger, proof: Proof) -> list[LatestVerdict]:
    """Where each protocol stands by its sealed figures, since an author can simply stop grading."""
    last_rows = max((entry.n for entry in ledger.entries if entry.kind in ("batch", "retract")), default=0)
    found, stale = list[LatestVerdict](), []
    for name, frozen in frozen_protocols(ledger.entries).items():
        latest = frozen.gradings[-1] if frozen.gradings else None
        found.append(
            {
                "protocol": name,
                "state": latest.data["state"] if latest else "waiting",
                "report": latest.data["report"] if latest else None,
                "headline": stored_headline(ledger, frozen, latest) if latest else "No report yet.",
            }
        )
        stale += [name] if latest and latest.n < last_rows else []
    if stale:
        proof.not_proven.append(
            f"That the latest report of {some(stale)} is still current: rows were sealed after it. "
            "Run `harness grade` in your copy to see."
        )
    return found
