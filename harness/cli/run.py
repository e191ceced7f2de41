from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.cli.collect import feed_lines, tell_errors
from harness.cli.console import JsonOption, LabOption, head_line, show
from harness.cli.grade import grading_lines
from harness.lab import Lab

if TYPE_CHECKING:
    from harness.commands.run import RunResult


def run(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """For a scheduler: collect, stamp, grade and publish. Safe to repeat, late or twice at once."""
    result = Lab(lab).run()
    tell_errors(result)
    show(result, as_json, _lines)


def _lines(result: RunResult) -> Iterator[str]:
    yield from feed_lines(result)
    yield from grading_lines(result)
    yield head_line(result)
