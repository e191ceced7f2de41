from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.console import JsonOption, LabOption, show
from harness.lab import Lab

if TYPE_CHECKING:
    from harness.commands.grade import GradeResult
    from harness.commands.run import RunResult


def grade(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="By default, every frozen protocol.")
    ] = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Grade frozen protocols, and write a dated report for each whose figures changed."""
    show(Lab(lab).grade(*names or ()), as_json, grading_lines)


def grading_lines(result: GradeResult | RunResult) -> Iterator[str]:
    for grading in result["gradings"]:
        yield f"{grading['protocol']} ({grading['state']})"
        yield from (f"  {sentence}" for sentence in grading["summary"])
        if grading["page_waits"]:
            yield f"  The next interim report is not yet due. The latest is {grading['report']}"
        elif grading["report"]:
            yield f"  {'Wrote' if grading['new'] else 'No new report. The latest is'} {grading['report']}"
