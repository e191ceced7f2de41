"""Brings `site/` up to date, touching only files that an earlier publish wrote and nobody has changed."""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from harness.errors import InputError, Problem
from harness.ledger.files import digest, walk
from harness.site.addresses import HOME

SITE = "site"
MANIFEST = ".harness-site.json"


class SiteFolder:
    """The site as it lies on disk. Its manifest gives the hashes that each published file may have."""

    def __init__(self, root: Path) -> None:
        self.path = root / SITE
        if self.path.is_symlink() or self.path.is_file():
            raise InputError(Problem("This is a file or a link, not a folder.", "Move it away.", SITE))
        found = {path.removeprefix(f"{SITE}/"): item for path, item in walk(root, SITE).items()}
        self.edition, self.written = self._manifest() if found else (None, {})
        self.present = found.keys()
        self.intact = {
            path: content_hash
            for path, item in found.items()
            if path in self.written
            and item.is_file(follow_symlinks=False)
            and (content_hash := digest(Path(item).read_bytes())) in self.written[path]
        }

    def _manifest(self) -> tuple[str | None, dict[str, list[str]]]:
        try:
            manifest = json.loads((self.path / MANIFEST).read_bytes())
            return manifest["edition"], {path: list(hashes) for path, hashes in manifest["files"].items()}
        except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
            cause = f"`harness publish` did not make this folder, or its {MANIFEST} is damaged."
            raise InputError(Problem(cause, "Move or delete the folder, and publish again.", SITE)) from None

    def holds(self, edition: str) -> bool:
        return self.edition == edition and len(self.intact) == len(self.written)

    def update(self, edition: str, files: Iterable[tuple[str, bytes]], scratch: Path) -> None:
        """Nothing in the site changes until every file has been made in `scratch`."""
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            hashes, staged = {}, {}
            for path, content in files:
                hashes[path] = digest(content)
                if hashes[path] != self.intact.get(path):
                    staged[path] = scratch / str(len(hashes))
                    staged[path].write_bytes(content)
            self._refuse_to_overwrite(staged)
            self._move_in(edition, hashes, staged, scratch)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _refuse_to_overwrite(self, paths: Iterable[str]) -> None:
        # A file or link of the user's can also stand where a folder is needed.
        needed = {path.rsplit("/", up)[0] for path in paths for up in range(path.count("/") + 1)}
        cause = "`harness publish` would overwrite this file, which it did not write or which was edited."
        problems = [
            Problem(cause, "Move or delete it, and publish again.", f"{SITE}/{path}")
            for path in sorted(needed & self.present - self.intact.keys())
        ]
        if problems:
            raise InputError(*problems)

    def _move_in(self, edition: str, hashes: dict[str, str], staged: dict[str, Path], scratch: Path) -> None:
        # Both versions are owned up to first, so that the next publish can finish one that was killed.
        either = {path: [old] for path, old in self.intact.items()}
        for path in staged:
            either.setdefault(path, []).append(hashes[path])
        for folder in {path.rpartition("/")[0] for path in staged}:
            (self.path / folder).mkdir(parents=True, exist_ok=True)
        self._record(None, either, scratch)
        # New files come before the pages that link to them, so that a reader never meets a dead link.
        for path in sorted(staged, key=lambda path: (path == HOME, path in self.intact)):
            staged[path].replace(self.path / path)
        for path in self.intact.keys() - hashes.keys():
            (self.path / path).unlink()
            with suppress(OSError):
                os.removedirs((self.path / path).parent)
        self._record(edition, {path: [new] for path, new in hashes.items()}, scratch)

    def _record(self, edition: str | None, written: dict[str, list[str]], scratch: Path) -> None:
        (scratch / MANIFEST).write_bytes(json.dumps({"edition": edition, "files": written}).encode())
        (scratch / MANIFEST).replace(self.path / MANIFEST)
        self.edition, self.written = edition, written
