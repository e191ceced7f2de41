"""`harness run`: everything that a scheduler does, in order."""

from collections.abc import Callable
from typing import Any

from harness.commands.collect import collect
from harness.commands.grade import grade
from harness.commands.publish import publish
from harness.commands.stamp import try_stamp
from harness.errors import HarnessError
from harness.feeds.web import Web
from harness.ledger.entries import post_line
from harness.workspace.folder import Workspace


def run(workspace: Workspace, web: Web | None = None) -> dict[str, Any]:
    """Collect, stamp, grade and publish. A step that fails is reported, and the others still run."""
    errors: list[str] = []

    def attempt(step: Callable[[Workspace], dict[str, Any]]) -> dict[str, Any]:
        try:
            return step(workspace)
        except HarnessError as error:
            errors.extend(map(str, error.problems))
            return {"ok": False}

    with workspace.alone("run"):
        collected = collect(workspace, web)
        stamped, graded, published = [attempt(step) for step in (_stamp, grade, publish)]
    steps = (collected, stamped, graded, published)

    return {
        "ok": all(step.get("ok", True) for step in steps),
        "feeds": collected["feeds"],
        "gradings": graded.get("gradings", []),
        "site": published.get("site"),
        "head": post_line(workspace.ledger.head),
        "errors": list(dict.fromkeys([*collected["errors"], *errors])),
        "warnings": [warning for step in steps for warning in step.get("warnings", ())],
    }


def _stamp(workspace: Workspace) -> dict[str, Any]:
    return {"warnings": try_stamp(workspace)}
