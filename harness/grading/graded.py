"""A frozen protocol's figures: a pure function of its versions, the ledger up to one entry, and a time."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from harness.grading.accounting import events_of, other_markets
from harness.grading.coverage import why_empty
from harness.grading.study import Study
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.entries import (
    BatchEntry,
    Entry,
    GradingEntry,
    RetractEntry,
    StampEntry,
    VersionEntry,
    as_kind,
    of_kind,
)
from harness.ledger.protocols import changes_in, frozen_named, load_protocol
from harness.matching.sealed import Sealed
from harness.matching.terms import Terms
from harness.model.figures.grading import Amendment, Figures, Provenance, Retraction, Withdrawal
from harness.model.instants import NEVER, ticks
from harness.model.times import iso


class GradedProtocol:
    def __init__(
        self, ledger: Ledger, entries: Sequence[Entry], name: str, now: datetime, cache: Cache
    ) -> None:
        self.ledger, self.entries, self.now, self.cache = ledger, entries, now, cache
        [self.frozen] = frozen_named(entries, name)
        self.version = self.frozen.versions[0]
        self.study = self._study(self.version, self.version)
        self.amendments: list[Amendment] = []
        self.amended: Study | None = None
        for previous, version in zip(self.frozen.versions, self.frozen.versions[1:], strict=False):
            self._amend(previous, version)

    def _study(self, version: VersionEntry, since: VersionEntry) -> Study:
        withdrawal = self.frozen.withdrawal
        terms = Terms(
            protocol=load_protocol(self.ledger, version),
            zone=ZoneInfo(version.data["timezone"]),
            frozen_at=ticks(since.time),
            now=ticks(self.now),
            withdrawn_at=ticks(withdrawal.time) if withdrawal else NEVER,
            planned={name: power["planned_games"] for name, power in version.data["power"].items()},
        )
        return Study(Sealed(self.ledger, self.entries, terms, self.cache), since.n)

    def _amend(self, previous: VersionEntry, version: VersionEntry) -> None:
        """An amendment replaces the registered test only if no game of either sample had started."""
        at, amended = ticks(version.time), self._study(version, self.version)
        started = max(self.study.started_by(at), amended.started_by(at))
        registered = not started and not self.amended
        if registered:
            self.version, self.study = version, self._study(version, version)
        else:
            self.amended = amended
        self.amendments.append(
            Amendment(
                version=version.data["version"],
                entry=version.n,
                at=iso(version.time),
                reason=version.data["reason"],
                changes=changes_in(amended.protocol, self.ledger, previous),
                games_started=started,
                registered=registered,
            )
        )

    @cached_property
    def figures(self) -> Figures:
        withdrawal = None
        if entry := self.frozen.withdrawal:
            started = self.study.started_by(ticks(entry.time))
            withdrawal = Withdrawal(at=iso(entry.time), reason=entry.data["reason"], games_started=started)
        return Figures(
            **self.study.analysis(),
            version=self.version.data["version"],
            amendments=self.amendments,
            amended=self.amended.analysis() if self.amended else None,
            withdrawal=withdrawal,
        )

    @property
    def studies(self) -> list[Study]:
        return [study for study in (self.study, self.amended) if study]

    @cached_property
    def provenance(self) -> Provenance:
        witnessed = self.figures["evidence"] == "witnessed"
        used = {entry.n: entry.data for study in self.studies for entry in study.sealed.relied_on}
        stamps = of_kind(StampEntry, self.entries[self.version.n :])
        retractions = [
            (entry, as_kind(BatchEntry, self.entries[entry.data["entry"] - 1]))
            for entry in of_kind(RetractEntry, self.entries)
        ]
        return Provenance(
            authorities=sorted({entry.data["authority"] for entry in stamps if witnessed}),
            credits=sorted({batch["credit"] for batch in used.values() if batch["credit"]}),
            withheld=any(batch["withheld"] for batch in used.values()),
            retractions=[
                Retraction(
                    entry=batch.n,
                    source=batch.data["source"],
                    at=iso(entry.time),
                    reason=entry.data["reason"],
                )
                for entry, batch in retractions
                if self.study.sealed.concerns(batch)
            ],
            skipped_rows=sum(len(batch["skipped"]) for batch in used.values()),
            other_markets=other_markets(self.study.block),
            events=events_of(self.study.sample.games, self.study.protocol),
            empty_because=why_empty(self.study.sample),
        )


def regraded(ledger: Ledger, grading: GradingEntry, cache: Cache) -> GradedProtocol:
    """A stored grading's protocol, as of the entries that it saw and the time that it was made."""
    return GradedProtocol(
        ledger, ledger.before(grading).entries, grading.data["protocol"], grading.time, cache
    )
