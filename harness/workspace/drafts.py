"""The working YAML files under `protocols/`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import InputError, Problem, suggest
from harness.ledger.files import digest, is_sealable
from harness.ledger.protocols import Frozen, protocol_path, version_path
from harness.workspace.folder import Workspace

if TYPE_CHECKING:
    from harness.protocol.schema import Protocol


def stem(name: str) -> str:
    """A protocol's name, from that or from the path that a shell completed."""
    path = Path(name)
    return path.stem if path.suffix.lower() in (".yaml", ".yml") else name


def check_name(name: str) -> None:
    plain = re.fullmatch(r"\w[\w. -]{0,63}", name) and name.casefold() != "readme.md"
    if not (plain and is_sealable(protocol_path(name, 1, "yaml"))):
        raise InputError(
            Problem(f"`{name}` cannot name a protocol.", "Use letters, digits and hyphens, like nfl-2027.")
        )


def read_draft(workspace: Workspace, name: str) -> tuple["Protocol", bytes]:
    from harness.protocol.checks import read_protocol

    drafts = workspace.drafts()
    if name not in drafts:
        fix = suggest(name, drafts) or f"Write it with `harness new {name}`."
        raise InputError(Problem(f"There is no protocols/{name}.yaml.", fix))
    content = drafts[name].read_bytes()
    return read_protocol(content, f"protocols/{drafts[name].name}"), content


def edits(workspace: Workspace, frozen: list[Frozen]) -> Iterator[str]:
    """A warning for each frozen protocol whose working YAML is no longer what was frozen."""
    drafts = workspace.drafts()
    for one in frozen:
        if is_edited(drafts.get(one.name), one):
            yield (
                f"protocols/{drafts[one.name].name} has been edited since it was frozen, and the edit "
                f"changes no figure. Make it count with `harness amend {one.name} --reason ...`, or restore "
                f"the file from {version_path(one.versions[-1], 'yaml')}."
            )


def is_edited(draft: Path | None, frozen: Frozen) -> bool:
    latest = frozen.versions[-1]
    return draft is not None and digest(draft.read_bytes()) != latest.files[version_path(latest, "yaml")]
