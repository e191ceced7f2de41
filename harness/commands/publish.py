"""`harness publish`: build the static site in `site/`."""

from functools import partial
from typing import Any

from harness.ledger.entries import REDATE
from harness.ledger.files import digest
from harness.record import frozen_named
from harness.site.addresses import HOME
from harness.site.folder import Folder
from harness.software import code_hash
from harness.workspace import SETTINGS_FILE, Workspace


def publish(workspace: Workspace) -> dict[str, Any]:
    with workspace.alone("publish"):
        workspace.ledger.refresh()
        folder, edition = Folder(workspace.root), _edition(workspace)
        if changed := not folder.holds(edition):
            from harness.site.contents import contents

            files = contents(workspace, partial(_rows_csv, workspace))
            folder.update(edition, files, workspace.scratch / "publishing")
    return {
        "site": str(folder.path),
        "home": str(folder.path / HOME),
        "pages": sum(path.endswith(".html") for path in folder.written),
        "changed": changed,
    }


def _edition(workspace: Workspace) -> str:
    """Names all that the site depends on. Batches and stamps show in it only through a report."""
    ledger = workspace.ledger
    news = (entry for entry in reversed(ledger.entries) if "protocol" in entry.data or entry.kind == REDATE)
    shown = next(news, ledger.entries[0])
    settings = (workspace.root / SETTINGS_FILE).read_bytes()
    return digest(f"{code_hash()} {shown.hash} {workspace.today()} ".encode() + settings)


def _rows_csv(workspace: Workspace, name: str) -> bytes:
    """Kept until the protocol's next report, since the rows take a whole grading to work out."""
    [frozen] = frozen_named(workspace.ledger.entries, name)
    item, key = f"site-rows-{digest(name.encode())[:16]}", frozen.gradings[-1].hash
    if (content := workspace.cache.get(item, key)) is None:
        from harness.commands.rows import rows
        from harness.spreadsheet import to_csv

        content = to_csv(rows(workspace, name))
        workspace.cache.put(item, key, content)
    return content
