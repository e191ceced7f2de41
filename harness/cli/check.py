from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.console import JsonOption, LabOption, show
from harness.cli.status import unmatched_lines
from harness.lab import Lab
from harness.model.prose import counted, worded

if TYPE_CHECKING:
    from harness.commands.check import CheckResult, DryRun


def check(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="By default, every protocol.")] = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Validate a protocol, restate it in plain English, and dry-run it without any score."""
    show(Lab(lab).check(name), as_json, _lines)


def _lines(result: CheckResult) -> Iterator[str]:
    for protocol in result["protocols"]:
        yield f"{protocol['protocol']} is valid{' and frozen' if protocol['frozen'] else ''}."
        yield from (f"  {sentence}" for sentence in protocol["restated"])
        yield ""
        if found := protocol["dry_run"]:
            yield from (worded(line, found["events"]) for line in _dry_run(found))
            yield from unmatched_lines(found["unmatched"])
            yield from protocol["feed_costs"]
            yield ""


def _dry_run(found: DryRun) -> Iterator[str]:
    within = f", in {found['clusters']}" if found["clusters"] else ""
    yield f"On what is sealed now, the sample holds {counted(found['games'], 'game')}{within}."
    yield from (f"  {said}" for said in (found["empty_because"], found["just_missed"]) if said)
    yield from (f"  {sentence}" for sentence in found["lacking"])
    for name, view in found["hypotheses"].items():
        if found["games"] or view["questions"]:
            asked, scored = counted(view["questions"], "question"), view["accounting"]["scored"]
            yield f"  {name}: {asked}, of which {scored:,} would be scored"
        yield from (f"    {row['questions']:,} {row['state']}: {row['reason']}" for row in view["reasons"])
        yield from (
            f"    Prices left out in {counted(n, 'unpriced game')}: {why}"
            for why, n in view["unpriced_because"].items()
        )
        if ahead := [
            f"{n:,} {'ready' if state == 'scored' else state}" for state, n in view["upcoming"].items() if n
        ]:
            yield f"    Of those yet to start, so far: {', '.join(ahead)}"
