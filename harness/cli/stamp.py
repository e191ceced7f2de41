from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.cli.console import JsonOption, LabOption, head_line, show
from harness.lab import Lab

if TYPE_CHECKING:
    from harness.commands.stamp import StampResult


def stamp(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Have an outside time-stamp authority witness the ledger's head. Only a hash is sent."""
    show(Lab(lab).stamp(), as_json, _lines)


def _lines(result: StampResult) -> Iterator[str]:
    for made in result["stamps"]:
        verb = "witnessed" if made["new"] else "had already witnessed"
        yield f"{made['authority']} {verb} the ledger up to entry {made['upto']}, at {made['at']}."
    yield head_line(result)
