"""`harness check`: validate a protocol, restate it, and dry-run it without showing a score."""

from typing import Any, TypedDict

import numpy as np

from harness.commands.studies import as_if_frozen, zone_for
from harness.diagnosis.trace import why_unpriced
from harness.diagnosis.unmatched import loose_ends
from harness.errors import InputError, OutOfReach, Problem
from harness.grading.accounting import account, unmatched
from harness.grading.coverage import just_missed, lacking, why_empty
from harness.grading.study import Study
from harness.ledger.protocols import frozen_protocols
from harness.model.figures.findings import Reason
from harness.model.gaps import Gap
from harness.protocol.english import restate
from harness.questions.view import View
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
    games: int
    empty_because: str | None
    just_missed: str | None
    hypotheses: dict[str, Counts]
    lacking: list[str]
    unmatched: list[dict[str, Any]]


class Checked(TypedDict):
    protocol: str
    frozen: bool
    restated: list[str]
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
            dry_run = _dry_run(
                as_if_frozen(workspace, protocol, frozen[one].versions[0].time if one in frozen else None)
            )
        except OutOfReach as error:
            dry_run = None
            warnings.append(f"{one} cannot be tried here. {error}")
        restated = restate(
            protocol, zone_for(workspace, protocol, frozen[one].versions if one in frozen else ())
        )
        checked.append(Checked(protocol=one, frozen=one in frozen, restated=restated, dry_run=dry_run))
    return {"protocols": checked, "warnings": warnings}


def _dry_run(study: Study) -> DryRun:
    views = {name: _counts(study, view) for name, view in study.named_views.items()}
    return {
        "games": len(study.panel.games),
        "empty_because": why_empty(study.sample),
        "just_missed": just_missed(study.sample),
        "hypotheses": views,
        "lacking": lacking(study.panel),
        "unmatched": loose_ends(study)["unmatched"],
    }


def _counts(study: Study, view: View) -> Counts:
    lost = unmatched(study.panel, view.company, study.protocol.sample.markets, study.stop)
    accounting, reasons = account(view.gap[view.asked], lost)
    coming = view.asked & (view.gap == Gap.NOT_STARTED)
    return {
        "questions": sum(accounting.values()),
        "games": len(np.unique(view.panel.questions.g[view.asked])),
        "accounting": accounting,
        "reasons": reasons,
        "unpriced_because": why_unpriced(view),
        "upcoming": account(view.answers.gap[coming], lost.clear())[0],
    }
