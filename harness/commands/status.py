"""`harness status`: each protocol's state and progress, what is unmatched, and what to do next."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NotRequired, TypedDict

from harness.commands.grade import current, is_due
from harness.commands.standing import Standing, mostly_lost, standing
from harness.errors import OutOfReach
from harness.ledger.entries import post_line
from harness.ledger.protocols import Frozen, frozen_named, latest_grading, protocol_json
from harness.model.prose import counted, worded
from harness.model.times import in_words
from harness.reports.index import Summary, progress, summaries
from harness.reports.verdict import headline
from harness.workspace.drafts import edits, is_edited
from harness.workspace.folder import Workspace

if TYPE_CHECKING:
    from harness.diagnosis.unmatched import Unmatched

SOON = timedelta(hours=24)


class ProtocolStatus(TypedDict):
    protocol: str
    state: str
    summary: str
    report: str | None
    unmatched: "list[Unmatched]"
    # A draft has none of these.
    overdue: NotRequired[bool]
    progress: NotRequired[str]
    ungraded: NotRequired[bool]
    edited: NotRequired[bool]
    # Why it cannot be graded in this copy.
    out_of_reach: NotRequired[str]


class StatusResult(TypedDict):
    lab: str
    entries: int
    head: str
    protocols: list[ProtocolStatus]
    next: list[str]
    warnings: list[str]


def status(workspace: Workspace) -> StatusResult:
    ledger, drafts = workspace.ledger, workspace.drafts()
    now, frozen = ledger.now(), frozen_named(ledger.entries)
    protocols, steps, warnings = [], [], list(edits(workspace, frozen))
    for one, summary in zip(frozen, summaries(workspace), strict=True):
        told = _published(summary) | {"edited": is_edited(drafts.pop(one.name, None), one)}
        try:
            found = standing(workspace, one.name, now)
        except OutOfReach as error:
            told["out_of_reach"] = str(error)
        else:
            told = _live(workspace, one, told, found, now)
            warnings += [*_warnings(workspace, one.name, found, now), *mostly_lost(one.name, found)]
        if summary.overdue:
            warnings.append(f"{one.name} is overdue: its sample has ended, and it has no final report.")
        if told["ungraded"]:
            steps.append(f"`harness grade {one.name}`, as its figures have changed since the last report")
        protocols.append(told)
    if workspace.about.has_feeds:
        from harness.feeds.health import failing

        warnings += failing(workspace)
    for name in drafts:
        protocols.append(
            {"protocol": name, "state": "draft", "summary": "Not frozen.", "report": None, "unmatched": []}
        )
        steps.append(f"`harness check {name}`, then `harness freeze {name}`")
    if not protocols:
        steps.append("`harness new NAME`, to write a protocol")
    return {
        "lab": workspace.about.name,
        "entries": len(ledger.entries),
        "head": post_line(ledger.head),
        "protocols": protocols,
        "next": steps,
        "warnings": warnings,
    }


def _published(summary: Summary) -> ProtocolStatus:
    return {
        "protocol": summary.name,
        "state": summary.state,
        "overdue": summary.overdue,
        "progress": summary.progress,
        "summary": summary.headline,
        "report": summary.reports[-1] if summary.reports else None,
        "ungraded": False,
        "unmatched": [],
    }


def _live(
    workspace: Workspace, frozen: Frozen, published: ProtocolStatus, found: Standing, now: datetime
) -> ProtocolStatus:
    last = latest_grading(workspace.ledger, frozen)
    grading = current(workspace, frozen, found, last, now)
    stored = protocol_json(workspace.ledger, frozen.version_of(grading))
    return {
        **published,
        "state": grading["state"],
        "progress": progress(grading, stored),
        "summary": found["provenance"]["empty_because"] or headline(grading, stored),
        "ungraded": is_due(workspace, frozen, grading, last, now),
        "unmatched": found["attention"]["unmatched"],
    }


def _warnings(workspace: Workspace, name: str, found: Standing, now: datetime) -> Iterator[str]:
    lacking: dict[str, dict[str, timedelta]] = defaultdict(dict)
    for game in found["attention"]["upcoming"]:
        if timedelta(0) < (left := datetime.fromisoformat(game["due"]) - now) <= SOON:
            lacking[game["lacks"]][game["game"]] = left
    events = found["provenance"]["events"]
    for lacks, games in lacking.items():
        first = min(games, key=games.__getitem__)
        lack = f"no {lacks} is sealed for {worded(counted(len(games), 'game'), events)}"
        yield f"{name}: {lack}. That for {first} is due in {in_words(games[first])}."
    if workspace.about.has_feeds and (unsettled := found["attention"]["unsettled"]):
        from harness.feeds.reach import reach_warnings

        yield from reach_warnings(workspace.settings.feeds, unsettled, now)
