"""Refusing files that will not fit, since a process that runs out of memory is killed with no message."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from harness.errors import CheckError, Problem

FIX = "Nothing sealed is lost. Add fewer or smaller files at a time, or run it with more memory."
_MB = 1_000_000


def check_room(files: Iterable[Path], system: Path = Path("/")) -> None:
    """Reading files takes at least as much memory as they take on disk."""
    needed = sum(file.stat().st_size for file in files if os.path.isfile(file))  # noqa: PTH113 (never raises)
    if (free := min(_free(system), default=needed)) < needed:
        cause = f"Reading this needs over {needed // _MB:,} MB of memory, and {free // _MB:,} MB is free."
        raise CheckError(Problem(cause, FIX))


def _free(system: Path) -> Iterable[int]:
    """What Linux says of the machine, and of a container's limit."""
    if found := re.findall(r"(?:MemAvailable|SwapFree): +(\d+) kB", _text(system / "proc/meminfo")):
        yield sum(map(int, found)) * 1024
    if (limit := _text(system / "sys/fs/cgroup/memory.max").strip()).isdigit():
        yield int(limit)


def _text(file: Path) -> str:
    return file.read_text("ascii") if file.is_file() else ""
