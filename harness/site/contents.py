"""Every file of the site."""

from collections.abc import Iterator
from html import escape
from posixpath import dirname, join, normpath
from urllib.parse import unquote

from markdown_it import MarkdownIt

from harness.ledger.files import LIVE_PAGE
from harness.pages.index import index_page
from harness.site.addresses import address, link
from harness.workspace import Workspace


def contents(workspace: Workspace) -> Iterator[tuple[str, bytes]]:
    ledger = workspace.ledger
    for entry in ledger.entries:
        for path in entry.files:
            if path.startswith("reports/"):
                content = ledger.read(entry, path)
                yield address(path), _page(workspace, path, content) if path.endswith(".md") else content
    yield address(LIVE_PAGE), _page(workspace, LIVE_PAGE, index_page(workspace))


def _page(workspace: Workspace, path: str, content: bytes) -> bytes:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(content.decode())
    for token in (child for block in tokens for child in block.children or [] if child.type == "link_open"):
        target = normpath(join(dirname(path), unquote(str(token.attrs["href"]))))
        token.attrs["href"] = link(address(path), target)
    head = f'<!doctype html><meta charset="utf-8"><title>{escape(workspace.about.name)}</title>'
    return f"{head}{parser.renderer.render(tokens, parser.options, {})}".encode()
