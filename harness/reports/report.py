"""The dated page of one grading."""

from datetime import datetime
from posixpath import basename, dirname, relpath
from typing import Any
from zoneinfo import ZoneInfo

from harness import __version__
from harness.ledger.entries import head_line
from harness.ledger.protocols import Frozen, frozen_protocols, latest_grading, load_protocol, protocol_json
from harness.model.figures.grading import Grading
from harness.model.markets import SCORELINES
from harness.model.prose import share
from harness.protocol import english
from harness.reports import descriptions, hypotheses, leaderboard
from harness.reports.addresses import profile_path, registration_path
from harness.reports.charts.beta_grid import beta_grid_chart
from harness.reports.frame import Frame
from harness.reports.index import progress
from harness.reports.side_by_side import side_by_side
from harness.reports.tries import count_tries, related
from harness.reports.verdict import companies, due, headline, verdict_sentence
from harness.workspace.folder import Workspace


def report_page(workspace: Workspace, grading: Grading) -> dict[str, bytes]:
    """The report with its charts and profiles, for a grading whose entry is about to be appended."""
    if (path := grading["report"]) is None:
        return {}
    ledger, folder = workspace.ledger, dirname(path)
    everything = frozen_protocols(ledger.entries)
    frozen = everything[grading["protocol"]]
    version = frozen.version_of(grading)
    protocol, stored = load_protocol(ledger, version), protocol_json(ledger, version)
    zone = ZoneInfo(frozen.versions[0].data["timezone"])
    today = datetime.fromisoformat(grading["graded_at"]).astimezone(zone).date()
    frozen_on = version.time.astimezone(zone).date()
    grid = grading["describe"]["beta_grid"]

    frame = Frame(path, workspace.about, grading["exploratory"], ledger.simulated, grading["events"])
    files = frame.write(
        "report.md",
        grading=grading,
        protocol=protocol,
        today=today,
        headline=headline(grading, stored),
        progress=progress(grading, stored),
        overdue=grading["state"] == "interim" and today > due(stored, frozen_on),
        registration=basename(registration_path(frozen.name, grading["version"])),
        frozen_at=version.time,
        frozen_on=frozen_on,
        sample=next(english.sample(protocol, version.data["timezone"])),
        endings=list(english.endings(protocol)),
        scorelines=SCORELINES,
        stopping=english.stopping(protocol),
        forecasters=[english.forecaster(protocol, key) for key in protocol.forecasters],
        companies=companies(grading),
        score_tables=descriptions.score_tables(grading),
        tests=[
            hypotheses.show(protocol, name, finding, grading["exploratory"])
            for name, finding in grading["hypotheses"].items()
        ],
        boards=leaderboard.boards(grading["leaderboard"]),
        profiles={
            row["service"]: profile_path(basename(path), row["service"]) for row in grading["leaderboard"]
        },
        calibrations=list(descriptions.calibrations(grading, protocol)),
        scoreline_grid=descriptions.scoreline_grid,
        beta_grid=grid and beta_grid_chart(grid),
        accounts=descriptions.accounts(grading),
        tries=count_tries(ledger, everything.values()),
        related=[
            (other.name, other.versions[-1].data["title"], relpath(f"/{_latest_page(other)}", f"/{folder}"))
            for other in related(frozen, everything.values())
        ],
        head=head_line(grading["upto"], grading["head"]),
        set_aside=[basename(entry.data["report"]) for entry in frozen.set_aside],
        **_correction(workspace, frozen, grading),
        **_amended(workspace, frozen, grading),
    )
    return files | leaderboard.profile_pages(frame, grading, today, share(1 - protocol.alpha))


def _latest_page(frozen: Frozen) -> str:
    return frozen.gradings[-1].data["report"] if frozen.gradings else registration_path(frozen.name)


def _correction(workspace: Workspace, frozen: Frozen, grading: Grading) -> dict[str, Any]:
    earlier, corrects = latest_grading(workspace.ledger, frozen), grading["corrects"]
    if not (earlier and corrects):
        return {"previous": None}
    causes = {
        "data": "data that came in later",
        "release": f"a fix to the rules in release {__version__} of forecast-harness",
    }
    return {
        "previous": basename(corrects["report"]),
        "causes": [causes[cause] for cause in corrects["causes"]],
        "changes": side_by_side(earlier, grading),
    }


def _amended(workspace: Workspace, frozen: Frozen, grading: Grading) -> dict[str, Any]:
    if (amended := grading["amended"]) is None:
        return {}
    hypotheses = protocol_json(workspace.ledger, frozen.versions[-1])["hypotheses"]
    return {
        "amended_sentences": {
            name: verdict_sentence(finding, hypotheses[name], exploratory=True)
            for name, finding in amended["hypotheses"].items()
        },
        "amended_rows": side_by_side(grading, amended),
    }
