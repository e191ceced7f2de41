"""What the commands that change a lab have in common."""

from collections.abc import Iterable
from typing import TypedDict

from harness.commands.stamp import try_stamp
from harness.errors import InputError, Problem
from harness.ledger import journal
from harness.ledger.entries import post_line
from harness.ledger.files import LIVE_PAGE
from harness.workspace.folder import Workspace


class Closed(TypedDict):
    head: str
    warnings: list[str]


def given_reason(reason: str) -> str:
    if not reason.strip():
        raise InputError(Problem("The reason is empty.", "Say why with --reason; readers will see it."))
    return reason.strip()


def write_index(workspace: Workspace) -> None:
    with workspace.ledger.locked(), journal.writing(workspace.root):
        # Kept, since loading the templates would be much of an idle command's time.
        key = f"{workspace.ledger.head.hash} {workspace.today()} {workspace.about}"
        if (page := workspace.cache.get("index", key)) is None:
            from harness.reports.index import index_page

            workspace.cache.put("index", key, page := index_page(workspace))
        place = workspace.root / LIVE_PAGE
        if not place.is_file() or place.read_bytes() != page:
            journal.put(workspace.root, LIVE_PAGE, page)


def close(workspace: Workspace, warnings: Iterable[str] = ()) -> Closed:
    """Have the new entries witnessed, bring the live record up to date, and give the head to post."""
    warnings = [*warnings, *try_stamp(workspace)]
    write_index(workspace)
    return {"head": post_line(workspace.ledger.head), "warnings": warnings}
