"""Fills the site's templates. Whatever they print is escaped, unless it is marked as markup."""

from functools import cache
from typing import Any

from jinja2 import Environment, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from harness.ledger.entries import head_line
from harness.ledger.protocols import grading_path, version_path
from harness.model import prose
from harness.model.row_columns import COLUMNS
from harness.protocol import english
from harness.reports import gains, notation
from harness.reports.addresses import profile_path
from harness.reports.hypotheses import level
from harness.reports.rendering import one_line, templates_beside
from harness.reports.verdict import mishaps, places
from harness.site import addresses, picks


@pass_context
def _link(context: Context, target: str) -> str:
    return addresses.link(context["page"], target)


@cache
def _environment() -> Environment:
    environment = templates_beside(
        __file__, lambda value: value if isinstance(value, Markup) else one_line(value)
    )
    environment.filters.update(link=_link, day=prose.day, counted=prose.counted, worded=prose.worded)
    environment.globals.update(
        addresses=addresses,
        columns=COLUMNS,
        page_rows=picks.PAGE_ROWS,
        most_rows=picks.PAGE_ROWS * picks.MOST_PAGES,
        english=english,
        gains=gains,
        notation=notation,
        words=prose,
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
