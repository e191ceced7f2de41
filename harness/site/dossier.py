"""All that the live pages say of one protocol, as of its latest report."""

from dataclasses import dataclass
from functools import cached_property

from harness.figures import MARGIN_SIDES, Grading
from harness.ledger.chain import Ledger
from harness.pages import findings
from harness.pages.index import Summary
from harness.pages.side_by_side import Row, side_by_side
from harness.protocol.model import Protocol
from harness.record import Frozen, latest_grading, load_grading, load_protocol
from harness.site.intervals import Strip, scale, strip
from harness.site.timeline import Event, timeline


@dataclass(frozen=True)
class ThenAndNow:
    """An earlier report's figures beside the latest."""

    published: Event
    rows: list[Row]


@dataclass
class Dossier:
    ledger: Ledger
    frozen: Frozen
    summary: Summary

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
        return latest_grading(self.ledger, self.frozen)

    @cached_property
    def version(self) -> Event:
        """The freeze or amendment that the verdicts rest on."""
        entry = self.frozen.versions[self.grading["version"] - 1 if self.grading else -1]
        return next(event for event in self.events if event.entry is entry)

    @cached_property
    def protocol(self) -> Protocol:
        return load_protocol(self.ledger, self.version.entry)

    @property
    def has_rows(self) -> bool:
        return self.grading is not None and not self.grading["withheld"]

    @property
    def has_leaderboard(self) -> bool:
        return bool(self.grading and self.grading["leaderboard"])

    @cached_property
    def tests(self) -> list[tuple[findings.Shown, Strip | None]]:
        found = self.grading["hypotheses"] if self.grading else {}
        shown = [findings.show(self.protocol, *test, self.summary.exploratory) for test in found.items()]
        return [(test, _strip(test)) for test in shown]

    @cached_property
    def then_and_now(self) -> ThenAndNow | None:
        """With the first report that ended the protocol, or until then with the one before the latest."""
        ended = [report for report in self.reports if report.kind != "interim"]
        candidates = ended or self.reports[-2:-1]
        if not (self.grading and candidates):
            return None
        published = load_grading(self.ledger, candidates[0].entry)
        return ThenAndNow(candidates[0], side_by_side(published, self.grading))


def _strip(test: findings.Shown) -> Strip | None:
    expect, margin = test.hypothesis["expect"], test.hypothesis["margin"] or 0
    # This verdict rests on a weight, and a picture of the difference in score could seem to gainsay it.
    if expect == "adds_information":
        return None
    margins = [side * margin for side in MARGIN_SIDES.get(expect, [])]
    return strip(test.finding, scale([test.finding], margin), margins)
