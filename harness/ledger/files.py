"""Where a lab stores things, and reading and writing there without ever leaving the lab."""

import os
import re
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from harness.errors import CheckError, Problem

MAX_BYTES = 25_000_000
SEALED_FOLDERS = ("results", "reports")
LIVE_PAGE = "reports/README.md"
ENTRIES = "results/ledger"
WITHHELD = "results/withheld"
# Unlike the cache, this may not be deleted at will: it is how an interrupted write is undone.
JOURNAL = ".harness-journal"

RESTORE = "Restore it from git or a backup."

_STEP = r"[^\x00-\x1f\ud800-\udfff/\\:*?\"<>|]{0,200}[^\x00-\x20\ud800-\udfff/\\:*?\"<>|.]"
_SEALABLE = re.compile(rf"(?:{'|'.join(SEALED_FOLDERS)})(?:/{_STEP}){{1,8}}")
_LITTER = re.compile(r"\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|\.directory|\.gitkeep", re.IGNORECASE)


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()


class Staged(NamedTuple):
    """A finished file in a scratch folder, ready to be moved into the lab."""

    place: Path
    sha256: str


def stage(folder: Path, content: bytes) -> Staged:
    place = folder / os.urandom(16).hex()
    place.write_bytes(content)
    return Staged(place, digest(content))


def is_sealable(path: str) -> bool:
    """Whether an entry may name this path.

    >>> [is_sealable(path) for path in ("reports/a/b.md", "results/../lab.yaml", "/etc/passwd")]
    [True, False, False]
    """
    return bool(_SEALABLE.fullmatch(path)) and path != LIVE_PAGE and not path.startswith(f"{ENTRIES}/")


def is_withheld(path: str) -> bool:
    return path.startswith(f"{WITHHELD}/")


def is_litter(name: str) -> bool:
    """Whether a file is one that file browsers and git leave in folders."""
    return bool(_LITTER.fullmatch(name))


def locate(root: Path, path: str) -> Path:
    """The place of a lab-relative path, refusing one that passes through a link."""
    place = os.fspath(root)
    for step in path.split("/"):
        place = f"{place}/{step}"
        if os.path.islink(place):  # noqa: PTH114 (pathlib takes several times as long)
            raise CheckError(Problem("This is reached through a link, which is not followed.", RESTORE, path))
    return Path(place)


def read_file(root: Path, path: str) -> bytes:
    place = locate(root, path)
    if not os.path.isfile(place):  # noqa: PTH113 (unlike Path.is_file, it never raises)
        raise CheckError(Problem("This file is missing.", RESTORE, path))
    return read_regular(place, path)


def read_regular(place: Path | str, path: str) -> bytes:
    """The bytes of what is already known to be a regular file inside the lab."""
    try:
        with open(place, "rb", buffering=0) as file:  # noqa: PTH123
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise CheckError(Problem(f"This file is over {MAX_BYTES:,} bytes.", RESTORE, path))
            return file.readall()
    except OSError as error:
        raise CheckError(Problem(f"This file cannot be read: {error.strerror}.", "", path)) from None


def read_sealed(root: Path, path: str, sealed_hash: str) -> bytes:
    content = read_file(root, path)
    if digest(content) != sealed_hash:
        raise CheckError(altered(path, content, "This file has changed since it was sealed."))
    return content


def has_conflict(content: bytes) -> bool:
    return content.startswith(b"<<<<<<< ") or b"\n<<<<<<< " in content


def altered(path: str, content: bytes, cause: str) -> Problem:
    """Why a file is not what it was, naming git where git is the likely reason."""
    if has_conflict(content):
        cause = "This file holds a git conflict: two copies of the lab both added to the ledger."
        return Problem(cause, "Run `harness rejoin`.", path)
    if b"\r\n" in content and content.count(b"\r\n") == content.count(b"\n"):
        fix = "If git gave it Windows line endings, commit the lab's .gitattributes and clone again."
        return Problem(cause, f"{RESTORE} {fix}", path)
    return Problem(cause, RESTORE, path)


def walk(root: Path, folder: str) -> dict[str, os.DirEntry[str]]:
    """Everything but folders and litter under one folder, by lab-relative path. Links are not followed."""
    found = {}
    folders = [folder] if locate(root, folder).is_dir() else []
    while folders:
        current = folders.pop()
        try:
            items = list(os.scandir(root / current))
        except FileNotFoundError:
            continue
        except OSError as error:
            raise CheckError(Problem(f"This folder cannot be read: {error.strerror}.", "", current)) from None
        for item in items:
            if item.is_dir(follow_symlinks=False):
                folders.append(f"{current}/{item.name}")
            elif not is_litter(item.name):
                found[f"{current}/{item.name}"] = item
    return found


def write_durably(place: Path, content: bytes) -> None:
    with place.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def move_durably(source: Path, target: Path) -> None:
    """Rename a finished file into place, so that a power cut cannot reorder it with a later one."""
    new_folders = [folder for folder in target.parents if not folder.exists()]
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
    # Windows cannot open a folder to flush it.
    for changed in [target, *new_folders] if os.name == "posix" else []:
        descriptor = os.open(changed.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
