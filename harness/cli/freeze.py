from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.cli.console import JsonOption, LabOption, ProtocolName, ReasonOption, head_line, show
from harness.cli.power import outlook_lines
from harness.lab import Lab

if TYPE_CHECKING:
    from harness.commands.freeze import FreezeResult


def freeze(name: ProtocolName, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Seal a protocol and write its dated registration page."""
    show(Lab(lab).freeze(name), as_json, _lines)


def amend(
    name: ProtocolName, reason: ReasonOption, lab: LabOption = None, as_json: JsonOption = False
) -> None:
    """Change a frozen protocol, in the open. Edit its file first."""
    show(Lab(lab).amend(name, reason), as_json, _lines)


def _lines(result: FreezeResult) -> Iterator[str]:
    done = "Already frozen:" if not result["new"] else "Froze" if result["version"] == 1 else "Amended"
    yield f"{done} {result['protocol']}, in entry {result['entry']}. Its page: {result['page']}"
    if result["version"] > 1:
        yield "If a sample game has started, the verdict stays as registered and this version is exploratory."
    for name, sentences in result["outlook"].items():
        yield from outlook_lines(name, sentences)
    yield from result["feed_costs"]
    yield head_line(result)


def withdraw(
    name: ProtocolName, reason: ReasonOption, lab: LabOption = None, as_json: JsonOption = False
) -> None:
    """End a frozen protocol, in the open."""
    said = "It stays on the index, and `harness grade` still scores the games that have started."
    show(
        Lab(lab).withdraw(name, reason),
        as_json,
        lambda done: [f"Withdrew {done['protocol']}. {said}", head_line(done)],
    )
