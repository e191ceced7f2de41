"""All that the live pages say of one protocol, as of its latest report."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from harness.ledger.chain import Ledger
from harness.ledger.entries import VersionEntry
from harness.ledger.protocols import Frozen, load_protocol
from harness.model.figures.findings import MARGIN_SIDES
from harness.model.figures.grading import EventKind, Grading
from harness.model.prose import month
from harness.protocol.schema import Protocol
from harness.reports import hypotheses
from harness.reports.addresses import file_stem
from harness.reports.index import Summary
from harness.reports.side_by_side import Figure, side_by_side
from harness.site.corrections import Corrected, corrected_reports
from harness.site.intervals import Strip, scale, strip
from harness.site.timeline import Event, timeline


@dataclass
class Dossier:
    ledger: Ledger
    frozen: Frozen
    summary: Summary
    # Whether this copy of the lab can publish its rows, and the address of each list of picks.
    has_rows: bool = False
    lists: dict[tuple[str, str], str] = field(default_factory=dict)

    @cached_property
    def events(self) -> list[Event]:
        return timeline(self.ledger, self.frozen)

    @cached_property
    def reports(self) -> list[Event]:
        return [event for event in self.events if event.is_report]

    @cached_property
    def changes(self) -> list[Event]:
        """Its amendments and its withdrawal."""
        return [event for event in self.events[1:] if event.kind in ("amend", "withdraw")]

    @cached_property
    def grading(self) -> Grading | None:
        return self.reports[-1].grading if self.reports else None

    @cached_property
    def version(self) -> Event:
        """The freeze or amendment that the verdicts rest on."""
        return next(event for event in self.events if event.entry is self._version)

    @property
    def _version(self) -> VersionEntry:
        return self.frozen.versions[self.grading["version"] - 1 if self.grading else -1]

    @cached_property
    def protocol(self) -> Protocol:
        return load_protocol(self.ledger, self._version)

    @property
    def event_kind(self) -> EventKind:
        return self.grading["events"] if self.grading else "home and away"

    @property
    def has_leaderboard(self) -> bool:
        return bool(self.grading and self.grading["leaderboard"])

    @cached_property
    def tests(self) -> list[tuple[hypotheses.Shown, Strip | None]]:
        found = self.grading["hypotheses"] if self.grading else {}
        shown = [hypotheses.show(self.protocol, *test, self.summary.exploratory) for test in found.items()]
        return [(test, _strip(test)) for test in shown]

    @cached_property
    def corrected(self) -> dict[int, Corrected]:
        return corrected_reports(self.reports)

    @cached_property
    def since_the_last(self) -> tuple[Event, list[Figure]] | None:
        """While it runs: the report before the latest, with its figures beside today's."""
        if self.summary.state != "interim" or len(self.reports) < 2:
            return None
        before = self.reports[-2]
        return (
            (before, side_by_side(before.grading, self.grading)) if before.grading and self.grading else None
        )

    @cached_property
    def months(self) -> list[tuple[str, list[Event]]]:
        """Its events by month, newest first."""
        groups = groupby(reversed(self.events), key=lambda event: f"{month(event.day)} {event.day.year}")
        return [(name, list(events)) for name, events in groups]

    @cached_property
    def services(self) -> dict[str, str]:
        """The address of each service's picks, by the file name that its profile has in every report."""
        return {
            f"{file_stem(name)}.md": place
            for (section, name), place in self.lists.items()
            if section == "leaderboard"
        }


def _strip(test: hypotheses.Shown) -> Strip | None:
    expect, margin = test.hypothesis["expect"], test.hypothesis["margin"] or 0
    # This verdict rests on a weight, and a picture of the difference in score could seem to gainsay it.
    if expect == "adds_information":
        return None
    margins = [side * margin for side in MARGIN_SIDES.get(expect, [])]
    found = strip(test.finding, scale([test.finding], margin), margins)
    if found and "bets" in test.finding:
        # A gain is drawn with the good side on the right.
        return found._replace(low=100 - found.high, point=100 - found.point, high=100 - found.low)
    return found
