"""`harness publish`: build the static site in `site/`."""

from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from harness import __version__, site
from harness.ledger.files import digest
from harness.record import frozen_named
from harness.site.addresses import HOME
from harness.site.folder import Folder
from harness.workspace import SETTINGS_FILE, Workspace


def publish(workspace: Workspace) -> dict[str, Any]:
    workspace.cache.mkdir(exist_ok=True)
    # Not the ledger's lock: a long build must not make a forecast late.
    with FileLock(workspace.cache / "publish.lock"):
        workspace.ledger.refresh()
        folder, builder = Folder(workspace.root), _builder()
        edition = _edition(workspace, builder)
        if changed := not folder.holds(edition):
            from harness.site.contents import contents

            files = contents(workspace, builder, partial(_rows_csv, workspace))
            folder.update(edition, files, workspace.cache / "publishing")
    return {
        "site": str(folder.path),
        "home": str(folder.path / HOME),
        "pages": sum(path.endswith(".html") for path in folder.written),
        "changed": changed,
    }


def _builder() -> str:
    """Names the code and templates that make the site, so that an upgrade remakes it."""
    files = sorted(file for file in Path(site.__file__).parent.rglob("*.*") if file.suffix != ".pyc")
    return digest(b"".join([__version__.encode(), *(file.read_bytes() for file in files)]))


def _edition(workspace: Workspace, builder: str) -> str:
    """Names all that the site depends on. Batches and stamps show in it only through a report."""
    ledger = workspace.ledger
    shown = next((entry for entry in reversed(ledger.entries) if "protocol" in entry.data), ledger.entries[0])
    today = ledger.now().astimezone(workspace.about.zone).date()
    return digest(f"{builder} {shown.hash} {today} ".encode() + (workspace.root / SETTINGS_FILE).read_bytes())


def _rows_csv(workspace: Workspace, name: str) -> bytes:
    """Kept until the protocol's next report, since the rows take a whole grading to work out."""
    [frozen] = frozen_named(workspace.ledger.entries, name)
    item, key = f"site-rows-{digest(name.encode())[:16]}", frozen.gradings[-1].hash
    if (content := workspace.kept.get(item, key)) is None:
        from harness.commands.rows import rows
        from harness.spreadsheet import to_csv

        content = to_csv(rows(workspace, name))
        workspace.kept.put(item, key, content)
    return content
