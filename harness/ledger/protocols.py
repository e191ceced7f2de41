"""What the ledger says of each protocol: its versions, its withdrawal and its gradings."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from harness.errors import InputError, Problem, suggest
from harness.ledger.chain import Ledger
from harness.ledger.entries import (
    BatchEntry,
    Entry,
    GradingEntry,
    ProtocolEntry,
    RetractEntry,
    VersionEntry,
    WithdrawEntry,
    of_kind,
)
from harness.ledger.kinds import Outline
from harness.model.figures.grading import Figures, Grading
from harness.protocol.upgrade import upgraded_grading, upgraded_protocol

if TYPE_CHECKING:
    from harness.protocol.schema import Protocol


@dataclass
class Frozen:
    name: str
    # The freeze, then each amendment.
    versions: list[VersionEntry] = field(default_factory=list)
    withdrawal: WithdrawEntry | None = None
    gradings: list[GradingEntry] = field(default_factory=list)
    # Gradings that a wrong clock dated in the future. Their pages stay, and count for nothing.
    set_aside: list[GradingEntry] = field(default_factory=list)

    def version_of(self, figures: Figures) -> VersionEntry:
        """The version that these figures were graded under."""
        return self.versions[figures["version"] - 1]


def frozen_protocols(entries: Iterable[Entry]) -> dict[str, Frozen]:
    found: dict[str, Frozen] = {}
    for entry in entries:
        if isinstance(entry, ProtocolEntry):
            name = entry.data["protocol"]
            frozen = found.setdefault(name, Frozen(name))
            if isinstance(entry, GradingEntry):
                (frozen.set_aside if entry.misdated else frozen.gradings).append(entry)
            elif isinstance(entry, WithdrawEntry):
                frozen.withdrawal = entry
            else:
                frozen.versions.append(entry)
    return found


def frozen_named(entries: Iterable[Entry], *names: str) -> list[Frozen]:
    """The frozen protocols with these names, or all of them where none is given."""
    frozen = frozen_protocols(entries)
    problems = [
        Problem(
            f"No protocol named `{name}` is frozen.",
            f"{suggest(name, frozen)} Freeze a draft with `harness freeze NAME`.".strip(),
        )
        for name in names
        if name not in frozen
    ]
    if problems:
        raise InputError(*problems)
    return [frozen[name] for name in dict.fromkeys(names or frozen)]


def protocol_path(name: str, version: int, suffix: str) -> str:
    return f"results/protocols/{name}/{version}.{suffix}"


def version_path(version: VersionEntry, suffix: str) -> str:
    return protocol_path(version.data["protocol"], version.data["version"], suffix)


def grading_path(report: str) -> str:
    """
    >>> grading_path("reports/nfl/2027-12-14-2.md")
    'results/gradings/nfl/2027-12-14-2.json'
    """
    return f"results/gradings/{report.removeprefix('reports/').removesuffix('.md')}.json"


def protocol_json(ledger: Ledger, version: VersionEntry) -> dict[str, Any]:
    return upgraded_protocol(json.loads(ledger.read(version, version_path(version, "json"))))


def load_protocol(ledger: Ledger, version: VersionEntry) -> "Protocol":
    from harness.protocol.schema import Protocol

    return Protocol.model_validate(protocol_json(ledger, version))


def changes_in(protocol: "Protocol", ledger: Ledger, earlier: VersionEntry) -> list[str]:
    """What an amendment changes. Both versions are taken in today's keys, so a new key is no change."""
    from harness.protocol.changes import changes

    return changes(*(one.model_dump(mode="json") for one in (load_protocol(ledger, earlier), protocol)))


def load_grading(ledger: Ledger, entry: GradingEntry) -> Grading:
    stored = json.loads(ledger.read(entry, grading_path(entry.data["report"])))
    return cast(Grading, upgraded_grading(stored))


def latest_grading(ledger: Ledger, frozen: Frozen) -> Grading | None:
    return load_grading(ledger, frozen.gradings[-1]) if frozen.gradings else None


def standing_batches(entries: Sequence[Entry]) -> list[BatchEntry]:
    """The batches that have not been retracted."""
    retracted = {entry.data["entry"] for entry in of_kind(RetractEntry, entries)}
    return [entry for entry in of_kind(BatchEntry, entries) if entry.n not in retracted]


def outline(protocol: "Protocol") -> Outline:
    sample = protocol.sample
    return {
        "title": protocol.title,
        "mode": protocol.mode,
        "alpha": protocol.alpha,
        "hypotheses": list(protocol.hypotheses),
        "forecasters": list(protocol.submitted.values()),
        "sample": {"league": sample.league, "from": str(sample.first), "to": str(sample.last)},
    }
