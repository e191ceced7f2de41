"""The page that records a protocol as it was frozen, or as it was amended."""

from datetime import datetime
from hashlib import sha256

from harness.ledger.entries import post_line
from harness.ledger.protocols import changes_in, frozen_protocols, load_protocol, protocol_path
from harness.model.figures.grading import EventKind
from harness.model.figures.power import Power
from harness.protocol.english import reworded, sections
from harness.protocol.schema import Protocol
from harness.reports.addresses import registration_path
from harness.reports.charts.power import power_chart
from harness.reports.frame import Frame
from harness.reports.power import pacing, power_sentences
from harness.reports.tries import count_tries
from harness.workspace.folder import Workspace


def registration_page(
    workspace: Workspace,
    name: str,
    protocol: Protocol,
    content: bytes,
    version: int,
    at: datetime,
    timezone: str,
    power: dict[str, Power],
    reason: str | None,
    games_started: int | None,
    events: EventKind | None = None,
) -> dict[str, bytes]:
    """The page and its charts, for the entry that is about to be appended."""
    ledger = workspace.ledger
    frame = Frame(
        registration_path(name, version), workspace.about, not protocol.forward, ledger.simulated, events
    )
    everything = frozen_protocols(ledger.entries)
    others = [frozen for frozen in everything.values() if frozen.name != name]
    amendment = {}
    if version > 1:
        earlier = everything[name].versions[-1]
        was, now = reworded(load_protocol(ledger, earlier), earlier.data["timezone"], protocol, timezone)
        amendment = {"changes": changes_in(protocol, ledger, earlier), "was": was, "now": now}
    return frame.write(
        "registration.md",
        name=name,
        protocol=protocol,
        version=version,
        at=at,
        reason=reason,
        games_started=games_started,
        **amendment,
        sections=sections(protocol, timezone),
        power={key: (power_sentences(hope), power_chart(hope)) for key, hope in power.items()},
        pacing={key: pacing(hope) for key, hope in power.items()},
        tries=count_tries(ledger, others),
        stored=protocol_path(name, version, "yaml"),
        digest=sha256(content).hexdigest(),
        head=post_line(ledger.head),
    )
