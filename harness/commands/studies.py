"""A protocol run on the lab as it is now, for the commands that look and write nothing."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from harness.grading.graded import GradedProtocol
from harness.grading.study import Study
from harness.ledger.entries import VersionEntry
from harness.ledger.protocols import frozen_protocols
from harness.matching.calendars import sample_zone
from harness.matching.sealed import Sealed
from harness.matching.terms import Terms
from harness.model.instants import ticks
from harness.protocol.schema import Protocol
from harness.workspace.drafts import read_draft
from harness.workspace.folder import Workspace


def zone_for(workspace: Workspace, protocol: Protocol, earlier: Sequence[VersionEntry] = ()) -> str:
    """The zone of a sample's days. Unless the lab names one, an amendment moves no day."""
    if earlier and workspace.about.timezone == "UTC":
        return earlier[0].data["timezone"]
    return sample_zone(workspace.about.timezone, protocol.sample.league)


def as_if_frozen(workspace: Workspace, protocol: Protocol, frozen_at: datetime | None = None) -> Study:
    """A protocol as if it were frozen now, or at `frozen_at`."""
    ledger = workspace.ledger
    now = ledger.now()
    terms = Terms(protocol, ZoneInfo(zone_for(workspace, protocol)), ticks(frozen_at or now), ticks(now))
    return Study(Sealed(ledger, ledger.entries, terms, workspace.cache))


def study_named(workspace: Workspace, name: str) -> Study:
    """The registered version of a frozen protocol, or else the draft."""
    ledger = workspace.ledger
    if name in frozen_protocols(ledger.entries):
        return GradedProtocol(ledger, ledger.entries, name, ledger.now(), workspace.cache).study
    return as_if_frozen(workspace, read_draft(workspace, name)[0])
