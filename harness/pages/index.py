"""The live record: every protocol ever frozen, and where it stands today."""

from dataclasses import dataclass
from datetime import date

from harness.figures import Grading, State, Verdict
from harness.pages.addresses import registration_path
from harness.pages.rendering import render
from harness.pages.tries import count_tries
from harness.pages.verdict import Stored, due, headline
from harness.record import Frozen, frozen_protocols, latest_grading, protocol_json
from harness.words import counted, day
from harness.workspace import Workspace


@dataclass(frozen=True)
class Summary:
    """One protocol as of its latest report. Text is plain, and paths are relative to the lab."""

    name: str
    title: str
    exploratory: bool
    state: State
    overdue: bool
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


def progress(grading: Grading | None, stored: Stored) -> str:
    """How far a protocol has come towards its stop."""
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
