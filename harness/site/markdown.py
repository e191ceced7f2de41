"""A sealed Markdown page as HTML. Its words stay as they are, and its links point into the site."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from html import escape
from posixpath import dirname, join, normpath
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from harness.site.addresses import address, link

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")


class Article(NamedTuple):
    title: str
    html: str
    # The id and the text of each main heading.
    sections: list[tuple[str, str]]
    # Its first quotation, which holds its finding.
    opening: str


def article(path: str, content: bytes, published: Container[str]) -> Article:
    """`published` holds the lab's paths that the site has. A link to anything else becomes plain text."""
    tokens = _PARSER.parse(content.decode())
    headings = list(_name_headings(tokens))
    for token in tokens:
        if token.children and "](" in token.content:
            token.children = list(_relinked(token.children, path, published))
    _mark_caveats(tokens)
    return Article(
        title=headings[0][2] if headings else path,
        html=_PARSER.renderer.render(list(_laid_out(tokens)), _PARSER.options, {}),
        sections=[(anchor, text) for tag, anchor, text in headings if tag == "h2"],
        opening=next(
            (_text(tokens[n + 2]) for n, one in enumerate(tokens) if one.type == "blockquote_open"), ""
        ),
    )


def _text(inline: Token) -> str:
    return "".join(child.content for child in inline.children or [])


def _name_headings(tokens: list[Token]) -> Iterator[tuple[str, str, str]]:
    seen: Counter[str] = Counter()
    for n, token in enumerate(tokens):
        if token.type == "heading_open":
            text = _text(tokens[n + 1])
            slug = "-".join(re.findall("[a-z0-9]+", text.lower())) or "section"
            seen[slug] += 1
            token.attrs["id"] = anchor = slug if seen[slug] == 1 else f"{slug}_{seen[slug]}"
            yield token.tag, anchor, text


def _relinked(children: list[Token], path: str, published: Container[str]) -> Iterator[Token]:
    dropped = False
    for token in children:
        if token.type in ("link_open", "image"):
            attribute = "src" if token.type == "image" else "href"
            place, mark, fragment = str(token.attrs[attribute]).partition("#")
            target = normpath(join(dirname(path), unquote(place))) if place else path
            if target in published:
                token.attrs[attribute] = link(address(path), target) + mark + fragment
            elif token.type == "image":
                token = Token("text", "", 0, content=_text(token))
            else:
                dropped = True
                continue
            if token.children:
                # The renderer leaves escaped characters out of alt text unless they are plain text.
                token.children = [Token("text", "", 0, content=_text(token))]
        elif token.type == "link_close" and dropped:
            dropped = False
            continue
        yield token


def _mark_caveats(tokens: list[Token]) -> None:
    """The bold notes between the dateline and the verdict, such as that the lab is simulated."""
    for n, token in enumerate(tokens):
        if token.tag in ("blockquote", "h2"):
            return
        if token.type == "paragraph_open" and tokens[n + 1].content.startswith("**"):
            token.attrs["class"] = "caveat"


def _laid_out(tokens: list[Token]) -> Iterator[Token]:
    """Each table in a named region that a keyboard can scroll, and aligned by class."""
    heading, tables = "", 0
    for n, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = _text(tokens[n + 1])
        elif token.type == "table_open":
            tables += 1
            label = escape(f"Table {tables}: {heading}")
            yield _markup(f'<div class="scroll" role="region" tabindex="0" aria-label="{label}">')
        elif token.type in ("th_open", "td_open"):
            token.attrs = {"class": "number"} if token.attrs.get("style") == "text-align:right" else {}
        yield token
        if token.type == "table_close":
            yield _markup("</div>")


def _markup(html: str) -> Token:
    return Token("html_block", "", 0, content=html)
