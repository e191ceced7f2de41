"""`harness grade`: write a dated report for each frozen protocol whose figures changed."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import count
from typing import TYPE_CHECKING, Any, TypedDict
from zoneinfo import ZoneInfo

from harness.commands.closing import write_index
from harness.commands.standing import Standing, mostly_lost, on_demand, standing
from harness.errors import OutOfReach
from harness.ledger.entries import GradingEntry, as_kind, post_line
from harness.ledger.kinds import GradingData
from harness.ledger.protocols import Frozen, frozen_named, grading_path, latest_grading, protocol_json
from harness.ledger.software import is_ours
from harness.model.figures.grading import Corrects, Figures, Grading, State
from harness.model.result import differences, moved, result_of
from harness.model.times import duration, iso
from harness.reports.verdict import headline, verdict_sentence
from harness.workspace.drafts import edits
from harness.workspace.folder import Workspace

if TYPE_CHECKING:
    from harness.grading.graded import GradedProtocol


class Graded(Grading):
    # Whether this run wrote its report.
    new: bool
    # Whether these figures are newer than the report, as the next interim page is not yet due.
    page_waits: bool
    summary: list[str]


class GradeResult(TypedDict):
    gradings: list[Graded]
    head: str
    warnings: list[str]
    ok: bool


def grade(
    workspace: Workspace,
    names: Sequence[str] = (),
    reported: Callable[[GradingEntry, Callable[[], "GradedProtocol"]], object] | None = None,
) -> GradeResult:
    """`reported` is told of each new report, while the work behind it is still at hand."""
    ledger = workspace.ledger
    gradings, ok = [], True
    with ledger.locked():
        chosen = frozen_named(ledger.entries, *names)
        warnings = list(edits(workspace, chosen))
        for frozen in chosen:
            now = ledger.now()
            last = latest_grading(ledger, frozen)
            if not last and (why := _held_back(workspace, frozen)):
                warnings.append(why)
                ok = False
                continue
            get_graded = on_demand(workspace, frozen.name, now)
            try:
                found = standing(workspace, frozen.name, now, get_graded)
            except OutOfReach as error:
                warnings.append(f"{frozen.name} cannot be graded here. {error}")
                # A finished study whose data a clone lacks is no failure of the job that grades the rest.
                ok &= bool(last and last["finished"] and not names)
                gradings += [_told(workspace, frozen, last)] if last else []
                continue
            warnings += [*_warnings(frozen.name, found), *mostly_lost(frozen.name, found)]
            gradings.append(_graded(workspace, frozen, found, last, now))
            if reported and gradings[-1]["new"]:
                reported(as_kind(GradingEntry, ledger.head), get_graded)
        write_index(workspace)
    if not chosen:
        warnings.append("No protocol is frozen. Freeze one with `harness freeze NAME`.")
    return {"gradings": gradings, "head": post_line(ledger.head), "warnings": warnings, "ok": ok}


def _held_back(workspace: Workspace, frozen: Frozen) -> str | None:
    if not workspace.about.has_feeds:
        return None
    from harness.feeds.health import held_back

    return held_back(workspace, frozen.name)


def _warnings(name: str, found: Standing) -> list[str]:
    empty, strays = found["provenance"]["empty_because"], found["attention"]["unmatched"]
    said = [f"The sample of {name} holds no game. {empty}"] if empty else []
    return said + ([f"Some rows for {name} match no game or name. See `harness status`."] if strays else [])


def state_of(figures: Figures, last: Grading | None, ended: bool) -> State:
    """`ended` says whether a final page has been written."""
    if figures["withdrawal"]:
        return "withdrawn"
    if last and ended:
        return "correction" if moved(last, figures) else "final"
    if figures["finished"]:
        return "final"
    return "interim" if last or figures["progress"]["started"] else "waiting"


def current(
    workspace: Workspace, frozen: Frozen, found: Standing, last: Grading | None, now: datetime
) -> Grading:
    """The grading as it stands, which is the last one if no figure has changed since."""
    if last and not any(differences(result_of(last), result_of(found["figures"]))):
        return last
    version, head = frozen.version_of(found["figures"]), workspace.ledger.head
    ended = any(entry.data["state"] == "final" for entry in frozen.gradings)
    return Grading(
        protocol=frozen.name,
        title=version.data["title"],
        mode=version.data["mode"],
        exploratory=version.data["mode"] == "retrospective",
        state=state_of(found["figures"], last, ended),
        graded_at=iso(now),
        upto=head.n,
        head=head.hash,
        report=last["report"] if last else None,
        corrects=None,
        **found["figures"],
        **found["provenance"],
    )


def _graded(
    workspace: Workspace, frozen: Frozen, found: Standing, last: Grading | None, now: datetime
) -> Graded:
    grading = current(workspace, frozen, found, last, now)
    if last and grading is not last:
        grading["corrects"] = _corrects(workspace, frozen, last, grading)
    if new := is_due(workspace, frozen, grading, last, now):
        from harness.reports.report import report_page

        grading["report"] = report = _free_name(frozen, now)
        stored = json.dumps(grading, indent=1, ensure_ascii=False, allow_nan=False).encode() + b"\n"
        data = GradingData(
            protocol=frozen.name,
            state=grading["state"],
            upto=grading["upto"],
            report=report,
            **workspace.authorship(),
        )
        workspace.ledger.append(
            "grading", data, {grading_path(report): stored, **report_page(workspace, grading)}, now
        )
    return _told(workspace, frozen, grading, new, bool(last) and grading is not last and not new)


def _corrects(workspace: Workspace, frozen: Frozen, last: Grading, grading: Grading) -> Corrects | None:
    """New rows correct a finished result. A release corrects any that its rules would not have given."""
    entry, found = frozen.gradings[-1], Corrects(report=frozen.gradings[-1].data["report"], causes=[])
    then: Figures = last
    if not is_ours(entry.data):
        from harness.grading.graded import regraded

        with suppress(OutOfReach):
            then = regraded(workspace.ledger, entry, workspace.cache).figures
    if (last["finished"] or grading["state"] == "correction") and moved(then, grading):
        found["causes"].append("data")
    if any(differences(result_of(last), result_of(then))):
        found["causes"].append("release")
    return found if found["causes"] else None


def _told(
    workspace: Workspace, frozen: Frozen, grading: Grading, new: bool = False, page_waits: bool = False
) -> Graded:
    stored = protocol_json(workspace.ledger, frozen.version_of(grading))
    summary = [headline(grading, stored)]
    if len(grading["hypotheses"]) > 1 and grading["state"] != "waiting":
        for name, finding in grading["hypotheses"].items():
            summary.append(
                f"{name}. {verdict_sentence(finding, stored['hypotheses'][name], grading['exploratory'])}"
            )
    return {**grading, "new": new, "page_waits": page_waits, "summary": summary}


def is_due(
    workspace: Workspace, frozen: Frozen, grading: Grading, last: Grading | None, now: datetime
) -> bool:
    """Whether a grading gets a page now. Only those that bring running figures and no other news wait."""
    if grading is last or grading["state"] == "waiting":
        return False
    if not last or grading["corrects"] or grading["state"] == "correction" or _news(grading) != _news(last):
        return True
    then = frozen.gradings[-1].time
    if every := protocol_json(workspace.ledger, frozen.versions[-1])["report"]["every"]:
        return now - then >= duration(every)
    return _day(frozen, now) > _day(frozen, then)


def _day(frozen: Frozen, moment: datetime) -> date:
    return moment.astimezone(ZoneInfo(frozen.versions[0].data["timezone"])).date()


def _news(grading: Grading) -> list[Any]:
    analyses = [analysis for analysis in (grading, grading["amended"]) if analysis]
    verdicts = [
        (a["finished"], [finding["verdict"] for finding in a["hypotheses"].values()]) for a in analyses
    ]
    return [verdicts, len(grading["amendments"]), bool(grading["withdrawal"])]


def _free_name(frozen: Frozen, now: datetime) -> str:
    day = _day(frozen, now)
    taken = {entry.data["report"] for entry in [*frozen.gradings, *frozen.set_aside]}
    names = (f"reports/{frozen.name}/{day}{f'-{n}' if n > 1 else ''}.md" for n in count(1))
    return next(name for name in names if name not in taken)
