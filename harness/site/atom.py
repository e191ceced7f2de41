"""The Atom feed (RFC 4287): the latest registrations, amendments, withdrawals and reports."""

from collections.abc import Sequence
from urllib.parse import quote, urlsplit
from uuid import UUID, uuid5

from harness.errors import InputError, Problem
from harness.site.addresses import FEED, HOME
from harness.site.dossier import Dossier
from harness.site.rendering import render
from harness.times import iso
from harness.workspace import SETTINGS_FILE, Workspace

MOST_ENTRIES = 100


def feed(workspace: Workspace, dossiers: Sequence[Dossier]) -> tuple[str, bytes]:
    first = workspace.ledger.entries[0]
    events = [(event, dossier) for dossier in dossiers for event in dossier.events]
    latest = sorted(events, key=lambda pair: -pair[0].entry.n)[:MOST_ENTRIES]
    # Ids come from the ledger alone, so that a site that moves repeats nothing in a feed reader.
    lab_id = UUID(first.data["lab"])
    return render(
        "feed.xml",
        FEED,
        lab=workspace.about,
        simulated=workspace.ledger.simulated,
        base=base_url(workspace.settings.url),
        id=lab_id.urn,
        updated=iso(latest[0][0].entry.time if latest else first.time),
        entries=[
            (uuid5(lab_id, event.entry.hash).urn, iso(event.entry.time), event, dossier.summary)
            for event, dossier in latest
        ],
    )


def base_url(url: str | None) -> str:
    """What goes before an address. With no `url` it is nothing, and links are relative to the feed.

    >>> base_url("https://example.org/my lab"), base_url("HTTPS://example.org/lab/index.html#top")
    ('https://example.org/my%20lab/', 'https://example.org/lab/')
    """
    if not url:
        return ""
    try:
        scheme, host, path, *_ = urlsplit(url.strip())
    except ValueError:
        scheme = host = path = ""
    if scheme not in ("http", "https") or not host or " " in host or "@" in host:
        fix = "Write it in full and with no user name, like https://example.org/my-lab/."
        raise InputError(Problem("`url` is not the address of a site.", fix, SETTINGS_FILE))
    return f"{scheme}://{host}{quote(path.removesuffix(HOME).rstrip('/'), safe='/%')}/"
