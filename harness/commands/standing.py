"""Where a frozen protocol stands now. It is kept until an entry or the clock could change it."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING, TypedDict

from harness.model.figures.grading import Figures, Provenance
from harness.model.prose import counted
from harness.model.times import iso
from harness.workspace.folder import Workspace

if TYPE_CHECKING:
    from harness.diagnosis.unmatched import Attention
    from harness.grading.graded import GradedProtocol

# Entries of these kinds change no figure.
_IDLE = ("grading", "encrypt", "poll")


class Standing(TypedDict):
    figures: Figures
    provenance: Provenance
    attention: "Attention"
    since: str
    until: str | None


def mostly_lost(name: str, found: Standing) -> Iterator[str]:
    """A warning for each hypothesis, or leaderboard, that loses more questions to one cause than it keeps."""
    for key, finding in found["figures"]["hypotheses"].items():
        scored, both = finding["accounting"]["scored"], finding.get("overrides")
        if both and finding["because"] == "overrides" and both["without"]["questions"] < scored:
            yield (
                f"{name}: `{key}` has no verdict without what was changed after the games. If a late alias "
                "matched its results or stats, seal them again under names that matched already."
            )
        for row in finding["reasons"]:
            if row["state"] in ("late", "unpriced") and row["questions"] > scored:
                counts = f"scores {counted(scored, 'question')}, and has {row['questions']:,} {row['state']}"
                yield f"{name}: `{key}` {counts}: {row['reason']}. See `harness check {name}`."
    board = found["figures"]["leaderboard"]
    picks, paired = (
        sum(row["questions"] for row in board),
        sum(row["against_market"]["questions"] for row in board),
    )
    if 2 * paired < picks:
        counts = f"{paired:,} of {counted(picks, 'scored pick')}"
        yield f"{name}: only {counts} can be paired with a price. See `harness check {name}`."


def on_demand(workspace: Workspace, name: str, now: datetime) -> Callable[[], "GradedProtocol"]:
    """The protocol on today's entries, worked out at most once, and only if it is asked for."""
    ledger, entries = workspace.ledger, workspace.ledger.entries

    @cache
    def graded() -> "GradedProtocol":
        from harness.grading.graded import GradedProtocol

        return GradedProtocol(ledger, entries, name, now, workspace.cache)

    return graded


def standing(
    workspace: Workspace, name: str, now: datetime, get_graded: Callable[[], "GradedProtocol"] | None = None
) -> Standing:
    ledger, item = workspace.ledger, f"standing-{sha256(name.encode()).hexdigest()[:16]}"
    key = f"{name} {next(entry.hash for entry in reversed(ledger.entries) if entry.kind not in _IDLE)}"
    kept: Standing | None = workspace.cache.get_json(item, key)
    if (
        kept
        and datetime.fromisoformat(kept["since"]) <= now
        and not (kept["until"] and datetime.fromisoformat(kept["until"]) <= now)
    ):
        return kept

    from harness.diagnosis.unmatched import attention
    from harness.model.instants import NEVER, moment_of

    graded = (get_graded or on_demand(workspace, name, now))()
    until = min(study.next_change() for study in graded.studies)
    found = Standing(
        figures=graded.figures,
        provenance=graded.provenance,
        attention=attention(graded.study),
        since=iso(now),
        until=iso(moment_of(until)) if until < NEVER else None,
    )
    workspace.cache.put_json(item, key, found)
    return found
