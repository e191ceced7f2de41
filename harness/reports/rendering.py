"""Fills the templates. Whatever they print is escaped for its file type, unless it is marked as markup."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from shlex import quote as shell_word
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from markupsafe import Markup, escape

from harness.model import prose
from harness.model.figures.grading import EventKind
from harness.reports import notation

# Line breaks, and characters that XML forbids or that reorder the text around them.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
_MARKDOWN = re.compile(
    r"""
      [\\`*\[\]<>|~$\#&]
    | (?<![^\W_])_ | _(?![^\W_])            # within a word, an underscore is plain
    | :(?=//|[\w+-]+:) | (?<=www)\.         # GitHub links addresses and draws :emoji:
    | ^= | ^[-+](?![\w.])                   # at the start of a line: a heading, rule or list
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def one_line(value: object) -> str:
    return _UNPRINTABLE.sub(" ", str(value)).strip()


def as_markdown(value: object) -> Markup:
    r"""
    >>> print(as_markdown("1. <b>a|b</b> player_pass_yds"))
    1\. \<b\>a\|b\</b\> player_pass_yds
    """
    if isinstance(value, Markup):
        return value
    return Markup(_LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", one_line(value))))


def opening_line(headline: str) -> Markup:
    """A headline as the quotation that opens a page."""
    label, _, rest = headline.partition(": ")
    return Markup(f"> **{as_markdown(label)}:** {as_markdown(rest)}" if rest else f"> {as_markdown(label)}")


def _as_svg(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    return escape(f"{round(value, 1):g}" if isinstance(value, float) else one_line(value))


def _code(text: str) -> Markup:
    """A code span, fenced by more backticks than it holds. Not for table cells."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return Markup(f"{fence}{padding}{one_line(text)}{padding}{fence}")


_FILTERS: dict[str, Any] = {
    "code": _code,
    "opening_line": opening_line,
    "url": lambda path: Markup(quote(path)),
    "shell_word": shell_word,
    "counted": prose.counted,
    "day": prose.day,
    "league": prose.league,
    "listing": prose.listing,
    "markets": prose.markets,
    "quoted": prose.quoted,
    "share": prose.share,
    "band_edges": notation.band_edges,
    "commas": notation.count,
    "figure": notation.figure,
    "lead": notation.lead,
    "moment": notation.moment,
    "months": notation.months,
    "percent": notation.percent,
    "period": notation.period,
    "places_apart": notation.places_apart,
    "signed": notation.signed,
}


class _Worded(Extension):
    """Puts a template's own text in the words of its environment's kind of event."""

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        worded = self.environment.filters["worded"]
        for token in stream:
            yield token._replace(value=worded(token.value)) if token.type == "data" else token


def templates_beside(module: str, escaped: Callable[[Any], str]) -> Environment:
    """The `templates` folder next to a module. `escaped` is applied to all that they print."""
    # With autoescape on, a macro's output is Markup, so that nothing is escaped twice.
    return Environment(
        loader=FileSystemLoader(Path(module).with_name("templates")),
        autoescape=True,
        finalize=escaped,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


@cache
def _environment(svg: bool, events: EventKind | None) -> Environment:
    def worded(text: str) -> str:
        return prose.worded(text, events)

    environment = templates_beside(__file__, _as_svg if svg else as_markdown)
    environment.add_extension(_Worded)
    environment.filters.update(_FILTERS, worded=worded, counted=lambda *given: worded(prose.counted(*given)))
    environment.globals.update(interval=notation.interval, dash=notation.DASH)
    return environment


def render(template: str, events: EventKind | None = None, /, **values: Any) -> bytes:
    """Fill `templates/TEMPLATE.j2`, where TEMPLATE ends in `.md` or `.svg`."""
    text = _environment(template.endswith(".svg"), events).get_template(f"{template}.j2").render(values)
    return (re.sub(r"\n{3,}", "\n\n", text).strip() + "\n").encode()
