from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.cli.console import JsonOption, LabOption, show
from harness.lab import Lab

if TYPE_CHECKING:
    from harness.commands.status import StatusResult
    from harness.diagnosis.unmatched import Unmatched


def status(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Show each protocol's state and progress, what is unmatched, and what to do next."""
    show(Lab(lab).status(), as_json, _lines)


def _lines(result: StatusResult) -> Iterator[str]:
    yield f"{result['lab']}: head {result['head']}"
    for protocol in result["protocols"]:
        yield ""
        where = ", ".join(filter(None, [protocol["state"], protocol.get("progress")]))
        yield f"{protocol['protocol']} ({where})"
        yield f"  {protocol['summary']}"
        if protocol["report"]:
            yield f"  Latest report: {protocol['report']}"
        if protocol.get("out_of_reach"):
            yield f"  {protocol['out_of_reach']}"
        yield from unmatched_lines(protocol["unmatched"])
    if result["next"]:
        yield ""
    yield from (f"Next: {step}" for step in result["next"])


def unmatched_lines(rows: list[Unmatched]) -> Iterator[str]:
    shown = sorted(rows, key=lambda row: not row["commands"])[:10]
    for row in shown:
        yield f"  Unmatched: {row['what']}. {row['reason']}"
        yield from (f"    If they are the same: {command}" for command in row["commands"])
    if len(rows) > len(shown):
        yield "  More are unmatched: --json lists them."
    if sum(bool(row["commands"]) for row in rows) > 3:
        yield "  `harness alias` lists the likely names, and `harness alias --accept` seals them all."
