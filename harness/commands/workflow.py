"""The GitHub workflow that `harness init --github` writes."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from harness.errors import InputError, Problem

WORKFLOW = ".github/workflows/harness.yml"


def write_workflow(root: Path) -> Path:
    source = install_source()
    needed = (
        "to install harness from somewhere else" if source else "REQUIRED: the git URL or wheel of harness"
    )
    template = Path(__file__).with_suffix(".yml").read_text(encoding="utf-8")
    content = template.replace("__SOURCE_NEEDED__", needed).replace("__SOURCE__", source or "")
    place = root / WORKFLOW
    if place.exists() and place.read_text(encoding="utf-8", errors="replace") != content:
        raise InputError(Problem("A different workflow is already here.", "Move it away first.", WORKFLOW))
    place.parent.mkdir(parents=True, exist_ok=True)
    place.write_text(content, encoding="utf-8", newline="\n")
    return place


def install_source() -> str | None:
    """Where this copy was installed from, for pip, if another machine can reach it.

    Never the bare name: the project is not on PyPI, where anyone could take it.
    """
    try:
        origin = json.loads(metadata.distribution("forecast-harness").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    parts, vcs = urlsplit(origin.get("url", "")), origin.get("vcs_info")
    if parts.scheme not in ("https", "ssh"):
        return None
    # Credentials sit before the host or in the query. A runner has no SSH key, so it uses HTTPS.
    host = parts.hostname if parts.scheme == "ssh" else parts.netloc.rpartition("@")[2]
    source = f"https://{host}{parts.path}"
    if vcs:
        source = f"{vcs['vcs']}+{source}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        source += f"#subdirectory={folder}"
    # It is written inside a quoted expression of the workflow.
    return source if re.fullmatch(r"[\w+:/.@#=%~-]+", source) else None
