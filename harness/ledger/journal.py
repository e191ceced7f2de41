"""Putting an entry and its files in place together, or not at all.

A writer lists the files that it is about to add, adds them, and then adds the entry, which is the moment
that they count. Whoever next holds the lock removes any listed file that no entry names.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.errors import CheckError, Problem
from harness.ledger.entries import Entry
from harness.ledger.files import JOURNAL, Staged, is_sealable, locate, move_durably, read_file, write_durably

LOCK_WAIT_SECONDS = 900
_INTENT = f"{JOURNAL}/intent.json"
_SCRATCH = f"{JOURNAL}/scratch"


@contextmanager
def writing(root: Path) -> Iterator[None]:
    """Report a full disk or a read-only lab as what it is."""
    try:
        yield
    except OSError as error:
        cause = f"The lab cannot be written to: {error.strerror or error}."
        fix = "Nothing sealed is lost. Free some space or check the folder's permissions, and try again."
        raise CheckError(Problem(cause, fix, str(root))) from error


@contextmanager
def lock(root: Path) -> Iterator[None]:
    """Exclude other writers. The operating system lets go of the lock if its holder dies."""
    from filelock import FileLock, Timeout  # Slow to import, and readers never need it.

    held = FileLock(locate(root, f"{JOURNAL}/lock"))
    with writing(root):
        locate(root, JOURNAL).mkdir(exist_ok=True)
        try:
            held.acquire(timeout=LOCK_WAIT_SECONDS, poll_interval=0.01)
        except Timeout:
            cause = f"Another command has been writing to this lab for {LOCK_WAIT_SECONDS // 60} minutes."
            raise CheckError(Problem(cause, "Let it finish, or stop it, and try again.")) from None
    try:
        yield
    finally:
        held.release()


def scratch(root: Path) -> Path:
    """A folder on the lab's file system for the lock's holder. The next holder empties it."""
    folder = locate(root, _SCRATCH)
    folder.mkdir(exist_ok=True)
    return folder


def put(root: Path, path: str, content: bytes | Staged) -> None:
    """Make one file appear whole."""
    if isinstance(content, Staged):
        finished = content.place
        with finished.open("r+b") as file:
            os.fsync(file.fileno())
    else:
        finished = scratch(root) / "next"
        write_durably(finished, content)
    move_durably(finished, locate(root, path))


def commit(root: Path, files: Mapping[str, bytes | Staged], path: str, entry: bytes) -> None:
    if files:
        put(root, _INTENT, json.dumps(list(files)).encode())
    for name, content in files.items():
        put(root, name, content)
    put(root, path, entry)
    (root / _INTENT).unlink(missing_ok=True)


def unfinished(root: Path) -> set[str]:
    """The files that a writer is adding now, or was adding when it was killed."""
    try:
        return {path for path in json.loads(read_file(root, _INTENT)) if is_sealable(path)}
    except (CheckError, ValueError, TypeError, RecursionError):
        return set()


def roll_back(root: Path, entries: Sequence[Entry]) -> None:
    if paths := unfinished(root):
        for path in paths.difference(*(entry.files for entry in entries)):
            remove(root, path)
        (root / _INTENT).unlink()


def clear_scratch(root: Path) -> None:
    shutil.rmtree(locate(root, _SCRATCH), ignore_errors=True)


def remove(root: Path, path: str) -> None:
    """Delete a file, and its folder if that leaves it empty."""
    place = locate(root, path)
    place.unlink(missing_ok=True)
    with suppress(OSError):
        place.parent.rmdir()
