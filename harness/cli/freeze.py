from collections.abc import Iterator
from typing import Any

from harness.cli.console import JsonOption, LabOption, ProtocolName, ReasonOption, head_line, show
from harness.cli.power import outlook_lines
from harness.lab import Lab


def freeze(name: ProtocolName, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Seal a protocol and write its dated registration page."""
    show(Lab(lab).freeze(name), as_json, _lines)


def amend(
    name: ProtocolName, reason: ReasonOption, lab: LabOption = None, as_json: JsonOption = False
) -> None:
    """Change a frozen protocol, in the open. Edit its file first."""
    show(Lab(lab).amend(name, reason), as_json, _lines)


def _lines(result: dict[str, Any]) -> Iterator[str]:
    done = "Already frozen:" if not result["new"] else "Froze" if result["version"] == 1 else "Amended"
    yield f"{done} {result['protocol']}, in entry {result['entry']}. Its page: {result['page']}"
    if result["version"] > 1:
        yield "If a sample game has started, the verdict stays as registered and this version is exploratory."
    for name, sentences in result["outlook"].items():
        yield from outlook_lines(name, sentences)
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
