"""`harness verify`: check a lab as a stranger would, and say what that does and does not prove."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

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
from harness.verify.pages import check_headlines
from harness.verify.proof import Proof
from harness.verify.stamps import check_stamps
from harness.verify.times import check_times
from harness.workspace.folder import Workspace

if TYPE_CHECKING:
    from harness.reading.source import Reading
    from harness.verify.against.report import Against

_UNCHECKED_FACTS = (
    "That the prices, results and start times were true when they were sealed. "
    "--against compares all but the prices with a file that you trust."
)
_UNSEALED = f"Anything outside the ledger: {LIVE_PAGE}, the site, lab.yaml and the drafts in protocols/."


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
    against: NotRequired["Against"]


def verify(
    workspace: Workspace,
    recompute: bool = False,
    head: str | None = None,
    trust: Sequence[Path] = (),
    against: "Reading | None" = None,
    progress: Callable[[str, float], None] = lambda doing, share: None,
) -> VerifyResult:
    posted = None if head is None else read_post(head)
    if head is not None and not posted:
        fix = "Give it as it was posted (forecast-harness:N:HASH), or give the 64-digit hash alone."
        raise InputError(Problem(f"`{head:.100}` is not a head.", fix))

    proof = Proof()
    entries, present = _check_storage(workspace.root, proof)
    if not proof.problems:
        ledger = Ledger(workspace.root, workspace.clock, entries)
        check_claims(ledger, proof)
    # Each later step relies on the entries being well formed.
    if not proof.problems:
        check_times(ledger, proof)
        check_stamps(ledger, trust, proof)
        check_withheld(ledger, present, proof)
        check_headlines(ledger, proof)
        check_figures(ledger, recompute, proof, progress)
        check_head(entries, posted, proof)

    compared = None
    if against and not proof.problems:
        from harness.verify.against.report import check_against

        compared = check_against(ledger, against, proof)
    facts = "That the prices were true." if compared else _UNCHECKED_FACTS

    ok = not proof.problems
    result: VerifyResult = {
        "ok": ok,
        "entries": len(entries),
        "head": post_line(entries[-1]) if ok else None,
        "problems": [{"file": p.file, "cause": p.cause, "fix": p.fix} for p in dict.fromkeys(proof.problems)],
        "protocols": standings(ledger, proof) if ok else [],
        "proven": proof.proven if ok else [],
        "not_proven": [*proof.not_proven, facts, _UNSEALED]
        if ok
        else ["Anything, until the lab is put right."],
    }
    if compared:
        result["against"] = compared
    return result


def trusted_file(workspace: Workspace, source: Any, **options: Any) -> "Reading":
    """A path, bytes or a DataFrame, read as `add` would read it."""
    from harness.commands.add import reading_options
    from harness.reading.files.containers import named
    from harness.reading.source import read

    if zone := options["timezone"]:
        _check_zone(zone)
    reading = read(*named(source), reading_options(workspace, **options))
    if not reading.tables.keys() & {"games", "results", "stats", "settlements"}:
        cause = "This holds no games, results, stats or settlements to compare with."
        raise InputError(Problem(cause, "Give a schedule or a file of results.", reading.name))
    return reading


def _check_zone(name: str) -> None:
    from harness.reading.layouts.layout import known_zone

    try:
        known_zone(name)
    except ValueError as error:
        raise InputError(Problem(str(error))) from None


def _check_storage(root: Path, proof: Proof) -> tuple[list[Entry], set[str]]:
    try:
        # In this order, a file that a writer adds meanwhile is either announced or sealed by then.
        present = {path for folder in SEALED_FOLDERS for path in walk(root, folder)}
        unfinished = journal.unfinished(root)
        entries, broken = read_history(root)
    except HarnessError as error:
        proof.problems += error.problems
        return [], set()
    proof.problems += broken
    check_sealed(root, entries, present, proof)
    # The files of an entry that cannot be read would all look like strays.
    if not broken:
        check_strays(root, entries, present, unfinished, proof)
    return entries, present
