"""`harness check`: validate a protocol, restate it, and dry-run it without showing a score."""

from typing import TypedDict

import numpy as np

from harness.commands.studies import as_if_frozen, zone_for
from harness.diagnosis.trace import why_unpriced
from harness.diagnosis.unmatched import Unmatched, attention
from harness.errors import InputError, OutOfReach, Problem
from harness.grading.accounting import account, events_of, unmatched
from harness.grading.coverage import just_missed, lacking, why_empty
from harness.grading.study import Study
from harness.ledger.protocols import frozen_protocols
from harness.model.figures.findings import Reason
from harness.model.figures.grading import EventKind
from harness.model.gaps import Gap
from harness.model.prose import clusters_of
from harness.protocol.english import restate
from harness.questions.selection import Selection
from harness.workspace.drafts import edits, read_draft
from harness.workspace.folder import Workspace


class Counts(TypedDict):
    questions: int
    games: int
    accounting: dict[str, int]
    reasons: list[Reason]
    unpriced_because: dict[str, int]
    # What the games yet to start would come to with nothing more sealed.
    upcoming: dict[str, int]


class DryRun(TypedDict):
    events: EventKind
    games: int
    # Such as "12 days", where the unit of independence is not the game.
    clusters: str | None
    empty_because: str | None
    just_missed: str | None
    hypotheses: dict[str, Counts]
    lacking: list[str]
    unmatched: list[Unmatched]


class Checked(TypedDict):
    protocol: str
    frozen: bool
    restated: list[str]
    feed_costs: list[str]
    # None where a batch that it needs is withheld from this copy.
    dry_run: DryRun | None


class CheckResult(TypedDict):
    protocols: list[Checked]
    warnings: list[str]


def check(workspace: Workspace, name: str | None) -> CheckResult:
    protocols, problems = {}, list[Problem]()
    for one in [name] if name else workspace.drafts():
        try:
            protocols[one], _ = read_draft(workspace, one)
        except InputError as error:
            problems += error.problems
    if problems or not protocols:
        raise InputError(
            *problems or [Problem("This lab has no protocol.", "Write one with `harness new NAME`.")]
        )
    frozen = {
        key: found for key, found in frozen_protocols(workspace.ledger.entries).items() if key in protocols
    }
    checked, warnings = [], list(edits(workspace, list(frozen.values())))
    for one, protocol in protocols.items():
        try:
            study = as_if_frozen(workspace, protocol, frozen[one].versions[0].time if one in frozen else None)
            dry_run, (costs, cautions) = _dry_run(study), advice_on(workspace, one, study)
            warnings += cautions
        except OutOfReach as error:
            dry_run, costs = None, []
            warnings.append(f"{one} cannot be tried here. {error}")
        zone = zone_for(workspace, protocol, frozen[one].versions if one in frozen else ())
        restated = restate(protocol, zone, dry_run["events"] if dry_run else None)
        checked.append(
            Checked(protocol=one, frozen=one in frozen, restated=restated, feed_costs=costs, dry_run=dry_run)
        )
    return {"protocols": checked, "warnings": warnings}


def advice_on(workspace: Workspace, name: str, study: Study) -> tuple[list[str], list[str]]:
    """What the feeds will cost, and warnings of what would keep the test from a verdict."""
    warnings, protocol, sample = [], study.protocol, study.sample
    values = (sample.value(played, protocol.cluster)[0] for played in sample.games)
    if protocol.clusters_by_column and sample.games and not any(values):
        warnings.append(
            f"{name}: no game has a `{protocol.cluster}`, so all of them are one cluster. "
            "Add that column to the games, or change `cluster`."
        )
    if not workspace.about.has_feeds:
        return [], warnings
    from harness.feeds.advice import advice

    costs, cautions = advice(workspace, name, study)
    return costs, [*warnings, *cautions]


def _dry_run(study: Study) -> DryRun:
    cluster = study.protocol.cluster
    selections = {name: _counts(study, selection) for name, selection in study.named_selections.items()}
    return {
        "events": events_of(study.sample.games, study.protocol),
        "games": len(study.block.games),
        "clusters": None if cluster == "game" else clusters_of(len(set(study.block.cluster)), cluster),
        "empty_because": why_empty(study.sample),
        "just_missed": just_missed(study.sample),
        "hypotheses": selections,
        "lacking": lacking(study.blocks),
        "unmatched": attention(study)["unmatched"],
    }


def _counts(study: Study, selection: Selection) -> Counts:
    lost = unmatched(study.block, selection.compared, study.protocol.sample.markets, study.stop)
    accounting, reasons = account(selection.gap[selection.asked], lost)
    coming = selection.asked & (selection.gap == Gap.NOT_STARTED)
    return {
        "questions": sum(accounting.values()),
        "games": len(np.unique(selection.block.questions.g[selection.asked])),
        "accounting": accounting,
        "reasons": reasons,
        "unpriced_because": why_unpriced(selection),
        "upcoming": account(selection.answers.gap[coming], lost.clear())[0],
    }
