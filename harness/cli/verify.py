from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.console import JsonOption, LabOption, SheetOption, progress_bar, show, source
from harness.errors import Problem
from harness.lab import Lab

if TYPE_CHECKING:
    from harness.commands.verify import VerifyResult


def verify(
    recompute: Annotated[bool, typer.Option("--recompute", help="Also redo every grading and page.")] = False,
    head: Annotated[
        str | None, typer.Option(metavar="HASH", help="A head that was posted, which the lab must hold.")
    ] = None,
    trust: Annotated[
        list[Path] | None,
        typer.Option(metavar="ROOT", help="Also trust this root certificate for stamps. May be repeated."),
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Compare starts, results, stats and voids with a file that you trust."
        ),
    ] = None,
    format: Annotated[str | None, typer.Option(help="That file's layout, if it is not recognised.")] = None,
    league: Annotated[str | None, typer.Option(help="Its league, where it does not say.")] = None,
    sheet: SheetOption = None,
    date_order: Annotated[str | None, typer.Option(help="How to read its 01/02/2027: dmy or mdy.")] = None,
    timezone: Annotated[str | None, typer.Option(help="The zone of its times that give no offset.")] = None,
    skip_invalid: Annotated[bool, typer.Option("--skip-invalid", help="Pass over its bad rows.")] = False,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the chain, hashes, reports and stamps, and say what is and is not proven."""
    with progress_bar() as progress:
        result = Lab(lab).verify(
            recompute=recompute,
            head=head,
            trust=trust or (),
            against=against and source(against),
            format=format,
            league=league,
            sheet=sheet,
            date_order=date_order,
            timezone=timezone,
            skip_invalid=skip_invalid,
            progress=progress,
        )
    show(result, as_json, _lines)


def _lines(result: VerifyResult) -> Iterator[str]:
    if compared := result.get("against"):
        yield compared["summary"]
    if not result["ok"]:
        yield "This lab differs from the file." if compared else "This lab fails verification."
        yield from (f"  {Problem(**problem)}" for problem in result["problems"])
        return
    yield f"This lab verifies. Its head is {result['head']}"
    sections = {
        "Protocols": [f"{row['protocol']}: {row['headline']}" for row in result["protocols"]],
        "Proven": result["proven"],
        "Not proven": result["not_proven"],
    }
    for heading, sentences in sections.items():
        if sentences:
            yield f"\n{heading}"
            yield from (f"  - {sentence}" for sentence in sentences)
