"""`harness run`: everything that a scheduler does, in order."""

from collections.abc import Callable
from functools import partial
from typing import TypedDict, TypeVar

from harness.commands.collect import FeedResult, attention_warnings, collect
from harness.commands.grade import Graded, grade
from harness.commands.publish import publish, report_rows
from harness.commands.stamp import try_stamp
from harness.errors import HarnessError
from harness.feeds.web import Web
from harness.ledger.entries import post_line
from harness.workspace.folder import Workspace

Result = TypeVar("Result")


class RunResult(TypedDict):
    ok: bool
    feeds: list[FeedResult]
    gradings: list[Graded]
    site: str | None
    head: str
    errors: list[str]
    warnings: list[str]


def run(workspace: Workspace, web: Web | None = None) -> RunResult:
    """Collect, stamp, grade and publish. A step that fails is reported, and the others still run."""
    errors: list[str] = []

    def attempt(step: Callable[[Workspace], Result]) -> Result | None:
        try:
            return step(workspace)
        except HarnessError as error:
            errors.extend(map(str, error.problems))
            return None

    with workspace.alone("run"):
        collected = collect(workspace, web, look_over=False)
        unstamped = try_stamp(workspace)
        graded = attempt(partial(grade, reported=partial(report_rows, workspace)))
        published = attempt(publish)
        # After grading, this costs nothing more.
        pending = attempt(lambda _: list(attention_warnings(workspace))) if collected["feeds"] else None
    return {
        "ok": bool(collected["ok"] and graded and graded["ok"] and published),
        "feeds": collected["feeds"],
        "gradings": graded["gradings"] if graded else [],
        "site": published["site"] if published else None,
        "head": post_line(workspace.ledger.head),
        "errors": list(dict.fromkeys([*collected["errors"], *errors])),
        "warnings": [
            *collected["warnings"],
            *(pending or ()),
            *unstamped,
            *(graded["warnings"] if graded else ()),
        ],
    }
