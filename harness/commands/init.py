"""`harness init`: make a lab."""

import json
from pathlib import Path
from typing import TypedDict

from harness.commands.closing import write_index
from harness.errors import InputError, Problem
from harness.ledger import journal
from harness.ledger.chain import Ledger
from harness.ledger.files import ENTRIES
from harness.ledger.stamps.witness import DEFAULT_WITNESSES
from harness.model.times import Clock
from harness.protocol.documents import load
from harness.workspace.folder import SETTINGS_FILE, Workspace
from harness.workspace.settings import DISCLAIMER, Settings

_SETTINGS = """\
name: {name}
disclaimer: {disclaimer}

# The zone of a sample's days, and of any date or time that a file gives without an offset.
{timezone}

# Where `harness collect` and `harness run` get schedules, prices and results:
# feeds:
#   - {{kind: odds-api, league: nfl, markets: [moneyline]}}
"""


class InitResult(TypedDict):
    lab: str
    new: bool
    witnessed: bool
    workflow: str | None


def init(
    root: Path,
    clock: Clock,
    *,
    name: str | None = None,
    timezone: str | None = None,
    witness: bool = False,
    github: bool = False,
    simulated: bool = False,
) -> InitResult:
    """In a lab that exists, this only adds the witnesses or the workflow."""
    workspace, place = Workspace(root, clock), root / SETTINGS_FILE
    exists = (root / ENTRIES).is_dir()
    if exists and place.is_file() and not (witness or github):
        raise InputError(
            Problem("This is already a lab.", "See where it stands with `harness status`.", str(root))
        )
    quoted = json.dumps(name or root.name or "Forecast lab", ensure_ascii=False)
    zone = f"timezone: {timezone}" if timezone else "# timezone: America/New_York"
    fresh = _SETTINGS.format(name=quoted, disclaimer=DISCLAIMER, timezone=zone).encode()
    content = place.read_bytes() if place.is_file() else fresh
    if not load(content, SETTINGS_FILE, Settings).witnesses and witness:
        content += (
            f"\n# Authorities that time-stamp the ledger. Only a hash is sent.\n{DEFAULT_WITNESSES}".encode()
        )
        load(content, SETTINGS_FILE, Settings)
    if not exists:
        Ledger.create(root, clock, simulated)
    with journal.writing(root):
        place.write_bytes(content)
        (root / "protocols").mkdir(exist_ok=True)
    write_index(workspace)
    workflow = None
    if github:
        from harness.commands.workflow import write_workflow

        workflow = write_workflow(root).relative_to(root).as_posix()
    return {
        "lab": str(root),
        "new": not exists,
        "witnessed": bool(workspace.settings.witnesses),
        "workflow": workflow,
    }
