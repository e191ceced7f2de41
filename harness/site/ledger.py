"""The ledger's own files in the site. Each page is set in a frame that points to what came after it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from harness.ledger.files import LIVE_PAGE, digest
from harness.site.addresses import PUBLIC, address
from harness.site.dossier import Dossier
from harness.site.folder import SITE
from harness.site.markdown import article
from harness.site.timeline import Event
from harness.workspace.folder import Workspace

Render = Callable[..., tuple[str, bytes]]


class Around(NamedTuple):
    """The events that a page's frame names."""

    before: Event | None
    after: Event | None
    # The latest report, and the last amendment or withdrawal, if they came after the page.
    latest: Event | None
    change: Event | None
    # Whether a later report is known only as such, so that older pages do not change with each new one.
    undated: bool


def _around(dossier: Dossier, n: int) -> Around:
    events, event = dossier.events, dossier.events[n]
    latest, change = (
        next((one for one in some[-1:] if one.entry.n > event.entry.n), None)
        for some in (dossier.reports, dossier.changes)
    )
    after = events[n + 1] if n + 1 < len(events) else None
    passing = latest is not None and latest.kind == "interim" and latest is not after
    undated = passing and event.is_report and event.entry.n not in dossier.corrected
    return Around(events[n - 1] if n else None, after, None if undated else latest, change, undated)


def _state(dossier: Dossier, event: Event, around: Around) -> str:
    """All that a report's frame takes from its protocol."""
    named = [one and (one.entry.hash, one.kind) for one in (event, *around[:-1])]
    tests = [item for item in dossier.lists.items() if item[0][0] != "leaderboard"]
    corrected = event.entry.n in dossier.corrected and dossier.summary.headline
    lists = tests, min(len(dossier.lists), 2), dossier.has_leaderboard
    return repr((named, around.undated, corrected, lists, dossier.summary.exploratory))


def sealed_files(
    workspace: Workspace, dossiers: Sequence[Dossier], render: Render, look: str
) -> Iterator[tuple[str, bytes]]:
    """`look` names all that `render` adds to every page."""
    # For each report's page as it was last made: what it rested on, and its hash.
    known: dict[str, str] = workspace.cache.get_json("site-pages", look) or {}
    made = {}
    files = (path for dossier in dossiers for event in dossier.events for path in event.entry.files)
    published = {LIVE_PAGE, *(path for path in files if path.startswith(PUBLIC))}
    for dossier in dossiers:
        # A service's profile has the same file name in every report.
        newest = {basename(path): path for entry in dossier.frozen.gradings[-1:] for path in entry.files}
        for n, event in enumerate(dossier.events):
            around = _around(dossier, n)
            state = _state(dossier, event, around)
            for path in filter(published.__contains__, event.entry.files):
                content = workspace.ledger.read(event.entry, path)
                if not path.endswith(".md"):
                    yield path, content
                    continue
                place, picks = address(path), dossier.services.get(basename(path))
                key = digest(f"{path} {picks} {state}".encode())
                if not (page := _as_published(workspace.root / SITE / place, known.get(key))):
                    _, page = render(
                        "sealed.html",
                        place,
                        article=article(path, content, published),
                        dossier=dossier,
                        event=event,
                        is_profile=path != event.page,
                        newest=newest.get(basename(path)),
                        picks=picks,
                        **around._asdict(),
                    )
                if event.is_report:
                    made[key] = digest(page)
                yield place, page
    if made != known:
        workspace.cache.put_json("site-pages", look, made)


def _as_published(path: Path, expected: str | None) -> bytes | None:
    with suppress(OSError):
        if expected and digest(content := path.read_bytes()) == expected:
            return content
    return None
