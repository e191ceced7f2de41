"""`harness new`: write a commented protocol to edit."""

import json
from datetime import timedelta
from pathlib import Path
from typing import TypedDict

from harness import protocol
from harness.errors import InputError, Problem, suggest
from harness.ledger import journal
from harness.protocol.schema import Protocol
from harness.workspace.drafts import check_name
from harness.workspace.folder import Workspace

SCHEMA = "protocol.schema.json"
_SEASON = timedelta(days=180)


class NewResult(TypedDict):
    protocol: str
    template: str
    file: str


def new(workspace: Workspace, name: str, template: str) -> NewResult:
    check_name(name)
    templates = {
        path.stem: path for path in sorted((Path(protocol.__file__).parent / "templates").glob("*.yaml"))
    }
    if template not in templates:
        raise InputError(Problem(f"There is no template named `{template}`.", suggest(template, templates)))
    if name.casefold() in map(str.casefold, workspace.drafts()):
        raise InputError(
            Problem(f"There is already a protocol named `{name}`.", "Edit it, or choose another name.")
        )
    text = templates[template].read_text(encoding="utf-8")
    today = workspace.today()
    first = today - _SEASON if "\nmode: retrospective" in text else today + timedelta(days=1)
    text = text.replace("FIRST_DAY", str(first)).replace("LAST_DAY", str(first + _SEASON - timedelta(days=1)))
    folder = workspace.root / "protocols"
    with journal.writing(workspace.root):
        folder.mkdir(exist_ok=True)
        (folder / SCHEMA).write_bytes(json.dumps(Protocol.model_json_schema(), indent=2).encode() + b"\n")
        (folder / f"{name}.yaml").write_bytes(f"# yaml-language-server: $schema={SCHEMA}\n{text}".encode())
    return {"protocol": name, "template": template, "file": f"protocols/{name}.yaml"}
