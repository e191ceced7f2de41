"""`harness publish`: build the static site in `site/`."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypedDict

from harness.errors import OutOfReach
from harness.ledger.entries import REDATE, GradingEntry
from harness.ledger.files import digest
from harness.ledger.parts import WrongKeyError
from harness.ledger.protocols import Frozen
from harness.ledger.software import code_hash
from harness.site.addresses import HOME
from harness.site.folder import SiteFolder
from harness.workspace.folder import SETTINGS_FILE, Workspace

if TYPE_CHECKING:
    import polars as pl

    from harness.grading.graded import GradedProtocol


class PublishResult(TypedDict):
    site: str
    home: str
    pages: int
    changed: bool
    notes: list[str]


def publish(workspace: Workspace) -> PublishResult:
    notes = []
    with workspace.alone("publish"):
        workspace.ledger.refresh()
        folder, edition = SiteFolder(workspace.root), _edition(workspace)
        if changed := not folder.holds(edition):
            from harness.commands.workflow import install_source
            from harness.site.contents import contents
            from harness.site.links import links

            found = links(workspace, install_source())
            files = contents(workspace, found, partial(_rows, workspace), partial(_upcoming, workspace))
            folder.update(edition, files, workspace.scratch / "publishing")
            if absent := " and ".join(
                f"`{key}`" for key in ("repository", "tool") if not getattr(found, key)
            ):
                notes.append(f"Set {absent} in {SETTINGS_FILE}, for readers to find them.")
    return {
        "site": str(folder.path),
        "home": str(folder.path / HOME),
        "pages": sum(path.endswith(".html") for path in folder.written),
        "changed": changed,
        "notes": notes,
    }


def _edition(workspace: Workspace) -> str:
    """Names all that the site depends on. Other entries show in it only through a report."""
    ledger = workspace.ledger
    news = (entry for entry in reversed(ledger.entries) if "protocol" in entry.data or entry.kind == REDATE)
    shown = ledger.head if workspace.about.shows_upcoming else next(news, ledger.entries[0])
    settings = (workspace.root / SETTINGS_FILE).read_bytes()
    return digest(f"{code_hash()} {shown.hash} {workspace.today()} ".encode() + settings)


def _rows(workspace: Workspace, frozen: Frozen) -> "pl.DataFrame | None":
    from harness.grading.graded import regraded

    latest = frozen.gradings[-1]
    return report_rows(workspace, latest, lambda: regraded(workspace.ledger, latest, workspace.cache))


def report_rows(
    workspace: Workspace, report: GradingEntry, get_graded: Callable[[], "GradedProtocol"]
) -> "pl.DataFrame | None":
    """Kept until the protocol's next report, since the rows take a whole grading to work out."""
    item = f"site-rows-{digest(report.data['protocol'].encode())[:16]}"
    if (rows := workspace.cache.get_frame(item, report.hash)) is None:
        from harness.grading.public import public_rows

        with suppress(OutOfReach, WrongKeyError):
            rows = public_rows(get_graded().study)
            workspace.cache.put_frame(item, report.hash, rows)
    return rows


def _upcoming(workspace: Workspace, frozen: Frozen) -> "pl.DataFrame | None":
    from harness.commands.studies import study_named
    from harness.grading.upcoming import upcoming_rows

    with suppress(OutOfReach, WrongKeyError):
        study = study_named(workspace, frozen.name)
        return upcoming_rows(study) if study.protocol.submitted else None
    return None
