"""The ledger's own files in the site. Each page is set in a frame that points to what came after it."""

from collections.abc import Callable, Iterator, Sequence
from posixpath import basename
from typing import Any

from harness.ledger.files import LIVE_PAGE
from harness.site.addresses import PUBLIC, address
from harness.site.dossier import Dossier
from harness.site.markdown import Article, article
from harness.workspace.folder import Workspace

Render = Callable[..., tuple[str, bytes]]


def sealed_files(
    workspace: Workspace, dossiers: Sequence[Dossier], render: Render
) -> Iterator[tuple[str, bytes]]:
    # Reading Markdown is most of a build's work, and a sealed page never changes.
    kept: dict[str, Any] = workspace.cache.get_json("site-articles", "") or {}
    articles: dict[str, Article] = {}
    files = (path for dossier in dossiers for event in dossier.events for path in event.entry.files)
    published = {LIVE_PAGE, *(path for path in files if path.startswith(PUBLIC))}
    for dossier in dossiers:
        # A service's profile has the same file name in every report.
        newest = {basename(path): path for entry in dossier.frozen.gradings[-1:] for path in entry.files}
        for n, event in enumerate(dossier.events):
            for path in filter(published.__contains__, event.entry.files):
                content = workspace.ledger.read(event.entry, path)
                if not path.endswith(".md"):
                    yield path, content
                    continue
                key = f"{event.entry.files[path]} {path}"
                articles[key] = Article(*kept[key]) if key in kept else article(path, content, published)
                yield render(
                    "sealed.html",
                    address(path),
                    article=articles[key],
                    dossier=dossier,
                    event=event,
                    is_profile=path != event.page,
                    before=dossier.events[n - 1] if n else None,
                    after=dossier.events[n + 1] if event is not dossier.events[-1] else None,
                    newest=newest.get(basename(path)),
                    picks=dossier.services.get(basename(path)),
                )
    if articles.keys() != kept.keys():
        workspace.cache.put_json("site-articles", "", articles)
