from collections.abc import Iterator
from typing import Any

from harness.cli.console import JsonOption, LabOption, head_line, show
from harness.lab import Lab


def stamp(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Have an outside time-stamp authority witness the ledger's head. Only a hash is sent."""
    show(Lab(lab).stamp(), as_json, _lines)


def _lines(result: dict[str, Any]) -> Iterator[str]:
    for made in result["stamps"]:
        verb = "witnessed" if made["new"] else "had already witnessed"
        yield f"{made['authority']} {verb} the ledger up to entry {made['upto']}, at {made['at']}."
    yield head_line(result)
