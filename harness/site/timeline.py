"""What has happened to a protocol, in order: its freeze, amendments, reports and withdrawal."""

from dataclasses import dataclass
from datetime import date
from zoneinfo import ZoneInfo

from harness.ledger.chain import Ledger
from harness.ledger.entries import GradingEntry, ProtocolEntry, WithdrawEntry
from harness.ledger.protocols import Frozen, load_grading, protocol_json
from harness.model.figures.grading import Grading
from harness.reports.addresses import registration_path
from harness.reports.verdict import headline
from harness.site.addresses import protocol_address

_LABELS = {
    "freeze": "Registration",
    "amend": "Amendment",
    "withdraw": "Withdrawal",
    "interim": "Interim report",
    "final": "Final report",
    "correction": "Correction",
    "withdrawn": "Closing report",
    "set aside": "Report set aside",
}


@dataclass(frozen=True)
class Event:
    entry: ProtocolEntry
    # A report's state, or else the kind of the entry.
    kind: str
    # In the protocol's own zone, like the names of its reports.
    day: date
    page: str
    text: str
    # The verdict that colours it, if it has just one.
    tone: str = ""
    grading: Grading | None = None

    @property
    def label(self) -> str:
        return _LABELS[self.kind]

    @property
    def is_report(self) -> bool:
        return isinstance(self.entry, GradingEntry) and not self.entry.misdated


def timeline(ledger: Ledger, frozen: Frozen) -> list[Event]:
    """Oldest first."""
    zone = ZoneInfo(frozen.versions[0].data["timezone"])
    versions = [protocol_json(ledger, version) for version in frozen.versions]

    def event(entry: ProtocolEntry) -> Event:
        day = entry.time.astimezone(zone).date()
        if isinstance(entry, GradingEntry):
            if entry in frozen.set_aside:
                text = "It was written while the lab's clock was ahead, and counts for nothing."
                return Event(entry, "set aside", day, entry.data["report"], text)
            grading = load_grading(ledger, entry)
            text = headline(grading, versions[grading["version"] - 1])
            kind = "correction" if grading["corrects"] and grading["finished"] else entry.data["state"]
            return Event(entry, kind, day, entry.data["report"], text, _tone(grading), grading)
        text = (
            "The rules were frozen."
            if entry.kind == "freeze"
            else f"The reason given: {entry.data['reason']}"
        )
        if isinstance(entry, WithdrawEntry):
            return Event(entry, entry.kind, day, protocol_address(frozen.name), text)
        return Event(entry, entry.kind, day, registration_path(frozen.name, entry.data["version"]), text)

    entries: list[ProtocolEntry] = [
        *frozen.versions,
        *frozen.gradings,
        *frozen.set_aside,
        *filter(None, [frozen.withdrawal]),
    ]
    return [event(entry) for entry in sorted(entries, key=lambda entry: entry.n)]


def _tone(grading: Grading) -> str:
    verdicts = {finding["verdict"] for finding in grading["hypotheses"].values()}
    return verdicts.pop() if len(verdicts) == 1 else ""
