"""A protocol run on the lab as it is now, for the commands that look and write nothing."""

from datetime import datetime

from harness.grading.examination import Examination
from harness.grading.study import Study
from harness.ledger.protocols import frozen_protocols
from harness.matching.sealed import Sealed
from harness.matching.terms import Terms
from harness.model.instants import ticks
from harness.protocol.schema import Protocol
from harness.workspace.drafts import read_draft
from harness.workspace.folder import Workspace


def as_if_frozen(workspace: Workspace, protocol: Protocol, frozen_at: datetime | None = None) -> Study:
    """A protocol as if it were frozen now, or at `frozen_at`."""
    ledger = workspace.ledger
    now = ledger.now()
    terms = Terms(protocol, workspace.about.zone, ticks(frozen_at or now), ticks(now))
    return Study(Sealed(ledger, ledger.entries, terms, workspace.cache))


def study_named(workspace: Workspace, name: str) -> Study:
    """The registered version of a frozen protocol, or else the draft."""
    ledger = workspace.ledger
    if name in frozen_protocols(ledger.entries):
        return Examination(ledger, ledger.entries, name, ledger.now(), workspace.cache).study
    return as_if_frozen(workspace, read_draft(workspace, name)[0])


rehearsal = as_if_frozen
