"""`harness publish`: build the static site in `site/`."""

from pathlib import Path
from typing import Any

from filelock import FileLock

from harness import __version__, site
from harness.ledger.files import digest
from harness.site.addresses import HOME
from harness.site.folder import Folder
from harness.workspace import SETTINGS_FILE, Workspace


def publish(workspace: Workspace) -> dict[str, Any]:
    workspace.cache.mkdir(exist_ok=True)
    # Not the ledger's lock: a long build must not make a forecast late.
    with FileLock(workspace.cache / "publish.lock"):
        workspace.ledger.refresh()
        folder, edition = Folder(workspace.root), _edition(workspace, _builder())
        if changed := not folder.holds(edition):
            from harness.site.contents import contents

            folder.update(edition, contents(workspace), workspace.cache / "publishing")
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
