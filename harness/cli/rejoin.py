from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.cli.console import JsonOption, LabOption, show
from harness.lab import Lab

if TYPE_CHECKING:
    from harness.commands.rejoin import RejoinResult


def rejoin(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """After `git fetch`, or a `git pull` that stopped: put unpushed entries after the published ones."""
    show(Lab(lab).rejoin(), as_json, _lines)


def _lines(result: RejoinResult) -> Iterator[str]:
    for row in result["appended"]:
        yield f"Entry {row['was']} is now entry {row['entry']}: {row['kind']} {row['about']}".rstrip()
    if result["appended"]:
        yield "These count as sealed now. A forecast whose game has started since is late."
    else:
        yield "No entry had to move, going by the last `git fetch`. If a push is rejected, fetch again."
    if any(row["kind"] == "grading" for row in result["dropped"]):
        yield "Unpushed reports were dropped. `harness grade` writes them again."
    if result["conflicts"]:
        yield f"Next: resolve git's conflicts in {', '.join(result['conflicts'])}, then commit and push."
    else:
        yield f"Next: git push. Once it is through, the head to post is {result['head']}"
