"""The commands that get a lab going again after a wrong clock or a lost key."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.cli.console import JsonOption, LabOption, ReasonOption, head_line, show
from harness.lab import Lab
from harness.model.prose import counted

if TYPE_CHECKING:
    from harness.commands.redate import RedateResult
    from harness.commands.rekey import RekeyResult


def redate(reason: ReasonOption, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """After a wrong clock: count the entries that are dated in the future as sealed now."""
    show(Lab(lab).redate(reason), as_json, _redated)


def rekey(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """After a lost key: make HARNESS_KEY the lab's key, and encrypt the withheld rows at hand with it."""
    show(Lab(lab).rekey(), as_json, _rekeyed)


def _redated(result: RedateResult) -> Iterator[str]:
    yield f"Redated {counted(len(result['redated']), 'entry', 'entries')} to now."
    yield from (f"Set aside: {report}" for report in result["set_aside"])
    yield "Next: `harness grade`"
    yield head_line(result)


def _rekeyed(result: RekeyResult) -> Iterator[str]:
    yield f"The lab has a new key, with {counted(result['encrypted'], 'withheld file')} encrypted under it."
    if gone := " ".join(map(str, result["out_of_reach"])):
        yield "Some withheld batches are not in this copy. Add their source files again or, if they are lost,"
        yield f"run `harness retract {gone} --reason ...`"
    yield head_line(result)
