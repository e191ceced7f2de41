from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.cli.console import JsonOption, LabOption, show
from harness.lab import Lab
from harness.model.prose import counted

if TYPE_CHECKING:
    from harness.commands.publish import PublishResult


def publish(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Build the static site in site/, for GitHub Pages or any other host."""
    show(Lab(lab).publish(), as_json, _lines)


def _lines(result: PublishResult) -> Iterator[str]:
    pages = counted(result["pages"], "page")
    yield f"Built a site of {pages}." if result["changed"] else f"The site's {pages} are up to date."
    yield f"Open it: {result['home']}"
    yield from result["notes"]
