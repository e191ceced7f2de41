from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.console import JsonOption, LabOption, ProtocolName, show
from harness.lab import Lab

if TYPE_CHECKING:
    from harness.commands.demo import DemoResult
    from harness.commands.init import InitResult

_TEMPLATES = sorted(file.stem for file in (Path(__file__).parents[1] / "protocol/templates").glob("*.yaml"))
Folder = Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Where to make the lab.")]


def demo(folder: Folder = None, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Play a simulated season, from freeze to final report, offline."""
    show(Lab(folder or lab).demo(), as_json, _demo_lines)


def _demo_lines(result: DemoResult) -> Iterator[str]:
    yield f"Played a simulated season in {result['lab']}. {result['gradings'][0]['title']}"
    yield ""
    yield from result["gradings"][0]["summary"]
    yield ""
    yield f"Report: {result['report']}"
    yield f"Check it: harness verify --recompute --lab {result['lab']}"


def init(
    folder: Folder = None,
    name: Annotated[str | None, typer.Option(help="The lab's name on its pages.")] = None,
    timezone: Annotated[
        str | None, typer.Option(help="Of your files and days, such as America/New_York.")
    ] = None,
    witness: Annotated[
        bool, typer.Option("--witness", help="Have Sigstore and DigiCert time-stamp the ledger.")
    ] = False,
    github: Annotated[
        bool, typer.Option("--github", help="Write a workflow that runs and publishes the lab.")
    ] = False,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a lab, or add witnesses or a workflow to one."""
    show(
        Lab(folder or lab).init(name=name, timezone=timezone, witness=witness, github=github),
        as_json,
        _init_lines,
    )


def _init_lines(result: InitResult) -> Iterator[str]:
    yield f"{'Made a' if result['new'] else 'Updated the'} lab in {result['lab']}."
    if result["witnessed"]:
        yield "Its ledger will be time-stamped by the witnesses in lab.yaml."
    if result["workflow"]:
        yield f"Wrote {result['workflow']}. Its first lines say what to set on GitHub."
    if result["new"]:
        yield "Next, in that folder: harness new NAME"


def new(
    name: ProtocolName,
    template: Annotated[str, typer.Option(help=f"One of: {', '.join(_TEMPLATES)}.")] = "model-vs-market",
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a commented protocol to edit."""
    show(
        Lab(lab).new(name, template),
        as_json,
        lambda made: [f"Wrote {made['file']}. Edit it, then: harness check {made['protocol']}"],
    )
