"""The Atom feed (RFC 4287): the latest registrations, amendments, withdrawals and reports."""

from collections.abc import Sequence
from uuid import UUID, uuid5

from harness.model.times import iso
from harness.site.addresses import FEED
from harness.site.dossier import Dossier
from harness.site.links import Links
from harness.site.rendering import render
from harness.workspace.folder import Workspace

MOST_ENTRIES = 100


def feed(workspace: Workspace, links: Links, dossiers: Sequence[Dossier]) -> tuple[str, bytes]:
    first = workspace.ledger.first
    events = [(event, dossier) for dossier in dossiers for event in dossier.events]
    latest = sorted(events, key=lambda pair: -pair[0].entry.n)[:MOST_ENTRIES]
    # Ids come from the ledger alone, so that a site that moves repeats nothing in a feed reader.
    lab_id = UUID(first.data["lab"])
    return render(
        "feed.xml",
        FEED,
        lab=workspace.about,
        simulated=workspace.ledger.simulated,
        base=links.base,
        id=lab_id.urn,
        updated=iso(latest[0][0].entry.time if latest else first.time),
        entries=[
            (uuid5(lab_id, event.entry.hash).urn, iso(event.entry.time), event, dossier.summary)
            for event, dossier in latest
        ],
    )
