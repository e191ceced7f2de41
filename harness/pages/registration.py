"""The page that records a protocol as it was frozen, or as it was amended."""

from datetime import datetime
from hashlib import sha256

from harness.figures import Power
from harness.ledger.entries import post_line
from harness.pages.addresses import registration_path
from harness.pages.charts.power import power_chart
from harness.pages.frame import Frame
from harness.pages.power import pacing, power_sentences
from harness.pages.tries import count_tries
from harness.protocol.english import sections
from harness.protocol.model import Protocol
from harness.record import frozen_protocols, protocol_path
from harness.workspace import Workspace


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
    changes: list[str],
) -> dict[str, bytes]:
    """The page and its charts, for the entry that is about to be appended."""
    ledger = workspace.ledger
    frame = Frame(registration_path(name, version), workspace.about, not protocol.forward, ledger.simulated)
    others = [frozen for frozen in frozen_protocols(ledger.entries).values() if frozen.name != name]
    return frame.write(
        "registration.md",
        name=name,
        protocol=protocol,
        version=version,
        at=at,
        reason=reason,
        changes=changes,
        sections=sections(protocol, timezone),
        power={key: (power_sentences(hope), power_chart(hope)) for key, hope in power.items()},
        pacing={key: pacing(hope) for key, hope in power.items()},
        tries=count_tries(ledger, others),
        stored=protocol_path(name, version, "yaml"),
        digest=sha256(content).hexdigest(),
        head=post_line(ledger.head),
    )
