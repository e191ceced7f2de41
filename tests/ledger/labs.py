"""Small labs, and the means to damage them."""

import subprocess
from datetime import UTC, datetime, timedelta

from harness.ledger.entries import encode, entry_path
from harness.ledger.files import digest
from harness.ledger.history import read_history
from harness.ledger.parts import stage_part

START = datetime(2027, 9, 1, 12, tzinfo=UTC)


class Clock:
    def __init__(self, now=START):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def add_batch(ledger, *contents, withheld=False):
    """Seal each content as one part, without reading it as a table."""
    with ledger.staging() as folder:
        parts, files = [], {}
        for content in contents:
            sha256, staged = stage_part(folder, content, withheld)
            parts.append({"table": "unread", "sha256": sha256, "rows": content.count(b"\n") - 1})
            files |= staged
        data = {"source": "prices.csv", "withheld": withheld, "parts": parts, "touches": {}}
        data |= {
            "source_sha256": "",
            "format": "",
            "feed": None,
            "credit": None,
            "shipped": False,
            "skipped": [],
        }
        return ledger.append("batch", data, files)


def stored(root):
    """The bytes of every file in the sealed folders."""
    files = [file for folder in ("results", "reports") for file in (root / folder).rglob("*")]
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files if file.is_file()}


def git(folder, *arguments, check=True):
    done = subprocess.run(["git", *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Work")


def rebuild(root, change=lambda entries: entries):
    """Write the chain again as a careful cheat would, with every hash made right."""
    entries, _ = read_history(root)
    for entry in entries:
        (root / entry_path(entry.n)).unlink()
    previous = None
    for n, entry in enumerate(change(entries), start=1):
        files = {
            path: digest((root / path).read_bytes()) if (root / path).is_file() else sealed
            for path, sealed in entry.files.items()
        }
        content = encode(n, entry.time, entry.kind, previous, entry.data, files)
        (root / entry_path(n)).write_bytes(content)
        previous = digest(content)
