"""Fills the site's templates. Whatever they print is escaped, unless it is marked as markup."""

from functools import cache
from typing import Any

from jinja2 import Environment, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from harness import words
from harness.columns import COLUMNS
from harness.ledger.entries import head_line
from harness.pages import notation
from harness.pages.addresses import profile_path
from harness.pages.findings import level
from harness.pages.rendering import one_line, templates_beside
from harness.pages.verdict import mishaps, places
from harness.protocol import english
from harness.record import grading_path, version_path
from harness.site import addresses, picks


@pass_context
def _link(context: Context, target: str) -> str:
    return addresses.link(context["page"], target)


@cache
def _environment() -> Environment:
    environment = templates_beside(
        __file__, lambda value: value if isinstance(value, Markup) else one_line(value)
    )
    environment.filters.update(link=_link, day=words.day, counted=words.counted)
    environment.globals.update(
        addresses=addresses,
        columns=COLUMNS,
        page_rows=picks.PAGE_ROWS,
        most_rows=picks.PAGE_ROWS * picks.MOST_PAGES,
        english=english,
        notation=notation,
        words=words,
        grading_path=grading_path,
        head_line=head_line,
        level=level,
        mishaps=mishaps,
        places=places,
        profile_path=profile_path,
        version_path=version_path,
    )
    return environment


def render(template: str, page: str, /, **values: Any) -> tuple[str, bytes]:
    """Fill `templates/TEMPLATE.j2` for the address `page`, and give both."""
    return page, _environment().get_template(f"{template}.j2").render(values, page=page).encode()
