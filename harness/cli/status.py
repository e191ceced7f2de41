from collections.abc import Iterator
from typing import Any

from harness.cli.console import JsonOption, LabOption, show
from harness.lab import Lab


def status(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Show each protocol's state and progress, what is unmatched, and what to do next."""
    show(Lab(lab).status(), as_json, _lines)


def _lines(result: dict[str, Any]) -> Iterator[str]:
    yield f"{result['lab']}: {result['entries']:,} ledger entries"
    for protocol in result["protocols"]:
        yield ""
        yield f"{protocol['protocol']} ({protocol['state']}): {protocol['summary']}"
        if protocol["report"]:
            yield f"  Latest report: {protocol['report']}"
        for row in protocol["unmatched"]:
            yield f"  Unmatched: {row['what']}. {row['reason']}"
            yield from (f"    If they are the same: {command}" for command in row["commands"])
    yield ""
    yield from (f"Next: {step}" for step in result["next"])
