"""The user's own tables, at an address or in a folder. They are sealed with or without a protocol."""

import os
import time
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from harness.errors import Problem
from harness.feeds.pull import Pull
from harness.feeds.web import FeedError
from harness.ledger.entries import Entry
from harness.model.prose import counted
from harness.sealing.known import Catalogue
from harness.sealing.mending import has_unnamed
from harness.workspace.feed_settings import Folder, OfFiles, Url

SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods"}
# A file changed this many seconds ago may still be being written.
SETTLING = 2.0


def url(pull: Pull, feed: Url) -> None:
    address = feed.url or os.environ.get(feed.url_env or "", "").strip()
    if not address:
        raise FeedError(Problem(f"{feed.url_env} is not set.", "Set it to the table's address."))
    if feed.base_url and "://" not in address:
        address = pull.address(feed.base_url, address)
    _keep(pull, feed, feed.label, pull.web.get(address).content)


def folder(pull: Pull, feed: Folder) -> None:
    place = pull.ledger.root / Path(feed.path).expanduser()
    own = (pull.ledger.root / "results").resolve()
    if own.is_relative_to(place.resolve()) or place.resolve().is_relative_to(own):
        raise FeedError(
            Problem(f"`{feed.path}` holds the lab's own results.", "Name a folder such as inbox.")
        )
    if not place.is_dir():
        # git keeps no empty folder, so a fresh checkout has none until the model has run.
        pull.outcome.warnings.append(f"There is no folder `{feed.path}`.")
        return
    # In order of name, since a checkout gives every file the same time.
    for file in sorted(place.rglob("*"), key=Path.as_posix):
        name = file.relative_to(place)
        if not file.is_file() or any(part.startswith((".", "~")) for part in name.parts):
            continue
        if file.suffix.lower() not in SUFFIXES:
            pull.outcome.notes.append(f"{name.as_posix()} is not a table, and was passed over.")
            continue
        with pull.attempt():
            _take(pull, feed, name.as_posix(), _finished(pull, file))


def _finished(pull: Pull, file: Path) -> bytes:
    """A file's bytes, once they have stopped changing. Half a line could read as another probability."""
    try:
        before = file.stat()
        if time.time() - before.st_mtime < SETTLING:
            pull.web.sleep(SETTLING)
        content, after = file.read_bytes(), file.stat()
    except OSError as error:
        raise FeedError(Problem(f"It cannot be read: {error.strerror}.", file=file.name)) from None
    if (before.st_mtime_ns, before.st_size) != (after.st_mtime_ns, after.st_size):
        raise FeedError(Problem("It is still being written.", "The next run takes it.", file.name))
    return content


def _take(pull: Pull, feed: Folder, name: str, content: bytes) -> None:
    # Each file is compared with its own past, or two that disagree would take turns at being the latest.
    own = pull.past(name)
    seen = own[-1:] or [entry for entry in pull.ledger.entries if entry.kind == "batch"]
    if sha256(content).hexdigest() not in {entry.data["source_sha256"] for entry in seen}:
        _keep(pull, feed, name, content, own)
    elif skipped := own and own[-1].data["skipped"]:
        first = Problem(skipped[0]["cause"], file=name, line=skipped[0]["line"])
        pull.outcome.warnings.append(f"Still skipping {counted(len(skipped), 'row')}. The first: {first}")


def _keep(
    pull: Pull, feed: OfFiles, name: str, content: bytes, earlier: Sequence[Entry] | None = None
) -> None:
    reading = pull.read(
        content, name, format=feed.format, forecaster=feed.forecaster, league=feed.league, sheet=feed.sheet
    )
    # Only the new rows are sealed, so only here is it seen that the sheet has lost others.
    if pull.keep(reading, earlier) and has_unnamed(reading.tables):
        catalogue = Catalogue(pull.ledger, pull.cache)
        if left := catalogue.left_behind(catalogue.sheet(reading.format, reading.tables)):
            fix = f"If this file mends them, run {left.retraction} and then `harness add` it whole."
            pull.outcome.warnings.append(str(Problem(left.cause, fix, name)))
