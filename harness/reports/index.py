"""The live record: every protocol ever frozen, and where it stands today."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from harness.ledger.chain import Ledger
from harness.ledger.protocols import Frozen, frozen_protocols, latest_grading, load_grading, protocol_json
from harness.model.figures.findings import Verdict
from harness.model.figures.grading import Grading, State
from harness.model.prose import counted, day, days, league, listing, worded
from harness.model.result import moved
from harness.model.times import duration
from harness.reports.addresses import registration_path
from harness.reports.rendering import render
from harness.reports.tries import count_tries
from harness.reports.verdict import Stored, due, headline
from harness.workspace.folder import Workspace


@dataclass(frozen=True)
class Summary:
    """One protocol as of its latest report. Text is plain, and paths are relative to the lab."""

    name: str
    title: str
    exploratory: bool
    state: State
    overdue: bool
    # Whether a finished result has been corrected, whatever came after.
    corrected: bool
    # What it is waiting for, once its verdict is due.
    waiting: str | None
    # Its leagues and days.
    sample: str
    # The day of its latest report.
    figures_of: date | None
    frozen_on: date
    amendments: int
    # The reason that was given, if it was withdrawn.
    withdrawn: str | None
    scored_games: int
    planned_games: int | None
    progress: str
    headline: str
    verdicts: dict[str, Verdict]
    registration: str
    # Oldest first.
    reports: list[str]


def summaries(workspace: Workspace) -> list[Summary]:
    """In the order of their freezing."""
    frozen = frozen_protocols(workspace.ledger.entries)
    return [_summary(workspace, protocol) for protocol in frozen.values()]


def index_page(workspace: Workspace) -> bytes:
    ledger = workspace.ledger
    return render(
        "index.md",
        lab=workspace.about,
        simulated=ledger.simulated,
        today=workspace.today(),
        protocols=summaries(workspace)[::-1],
        tries=count_tries(ledger, frozen_protocols(ledger.entries).values()),
    )


def _summary(workspace: Workspace, frozen: Frozen) -> Summary:
    ledger = workspace.ledger
    grading = latest_grading(ledger, frozen)
    stored = protocol_json(ledger, frozen.versions[grading["version"] - 1 if grading else -1])
    frozen_on = frozen.versions[0].time.astimezone(workspace.about.zone).date()
    state: State = "withdrawn" if frozen.withdrawal else grading["state"] if grading else "waiting"
    found = grading["hypotheses"] if grading else {}
    return Summary(
        name=frozen.name,
        title=stored["title"],
        exploratory=stored["mode"] == "retrospective",
        state=state,
        overdue=state in ("waiting", "interim") and workspace.today() > due(stored, frozen_on),
        corrected=_corrected(ledger, frozen),
        waiting=_waiting(grading, stored, workspace.today()) if state in ("waiting", "interim") else None,
        sample=f"{listing(map(league, stored['sample']['league']))}, {days(*_days(stored))}",
        figures_of=frozen.gradings[-1].time.astimezone(ZoneInfo(frozen.versions[0].data["timezone"])).date()
        if grading
        else None,
        frozen_on=frozen_on,
        amendments=len(frozen.versions) - 1,
        withdrawn=frozen.withdrawal.data["reason"] if frozen.withdrawal else None,
        scored_games=grading["progress"]["scored"] if grading else 0,
        planned_games=stored["stop"]["games"],
        progress=progress(grading, stored),
        headline=headline(grading, stored) if grading else "No report has been written.",
        verdicts={name: found[name]["verdict"] if found else "pending" for name in stored["hypotheses"]},
        registration=registration_path(frozen.name),
        reports=[entry.data["report"] for entry in frozen.gradings],
    )


def _days(stored: Stored) -> tuple[date, date]:
    return date.fromisoformat(stored["sample"]["from"]), date.fromisoformat(stored["sample"]["to"])


def _corrected(ledger: Ledger, frozen: Frozen) -> bool:
    ended = [entry for entry in frozen.gradings if entry.data["state"] != "interim"]
    if any(entry.data["state"] == "correction" for entry in ended):
        return True
    # A withdrawn protocol keeps that state through its corrections.
    gradings = [load_grading(ledger, entry) for entry in ended] if frozen.withdrawal and ended[1:] else []
    return any(old["finished"] and moved(old, new) for old, new in pairwise(gradings))


def _waiting(grading: Grading | None, stored: Stored, today: date) -> str | None:
    """Once the last day has passed, or the games of the stop are scored."""
    last, wanted = _days(stored)[1], stored["stop"]["games"]
    if grading and grading["period"] and wanted and grading["progress"]["scored"] >= wanted:
        last = min(last, date.fromisoformat(grading["period"]["last"]))
    elif today <= last:
        return None
    accounts = [one["accounting"] for one in grading["hypotheses"].values()] if grading else []
    accounts += [grading["accounting"]] if grading and grading["accounting"] else []
    until = last + duration(stored["settle"]["grace"]) + timedelta(days=1)
    if not (pending := max((account["pending"] for account in accounts), default=0)) or today > until:
        return "The verdict is due. It waits only for the lab to grade again."
    what = (
        "the results of earlier games"
        if today <= _days(stored)[1]
        else f"the results of {counted(pending, 'question')}"
    )
    return f"The verdict waits for {what}, until {day(until)} at the latest."


def progress(grading: Grading | None, stored: Stored) -> str:
    """How far a protocol has come towards its stop."""
    return worded(_progress(grading, stored), grading["events"] if grading else None)


def _progress(grading: Grading | None, stored: Stored) -> str:
    scored = grading["progress"]["scored"] if grading else 0
    if grading and (grading["finished"] or grading["withdrawal"]):
        return f"{counted(scored, 'game')} scored"
    planned = stored["stop"]["games"]
    if planned and scored >= planned:
        return f"{counted(scored, 'game')} scored, but not yet the first {planned:,} for every test"
    if planned:
        return f"{scored:,} of {counted(planned, 'game')} scored"
    last = day(date.fromisoformat(stored["sample"]["to"]))
    return f"{counted(scored, 'game')} scored, in a sample that runs to {last}"
