"""The user's own tables, at an address or in a folder. They are sealed with or without a protocol."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import file_digest, sha256
from pathlib import Path

from harness.errors import Problem
from harness.feeds.faults import FeedError
from harness.feeds.pull import Pull
from harness.ledger.entries import BatchEntry, Entry, of_kind
from harness.model.prose import counted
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
    inbox = _Inbox(pull, feed)
    # In order of name, since a checkout gives every file the same time.
    for file in sorted(place.rglob("*"), key=Path.as_posix):
        name = file.relative_to(place)
        if not file.is_file() or any(part.startswith((".", "~")) for part in name.parts):
            continue
        if file.suffix.lower() not in SUFFIXES:
            pull.outcome.notes.append(f"{name.as_posix()} is not a table, and was passed over.")
            continue
        with pull.attempt():
            inbox.take(name.as_posix(), file)
    inbox.close()


def _digest(file: Path) -> str:
    with _reading(file), file.open("rb") as opened:
        return file_digest(opened, "sha256").hexdigest()


def _finished(pull: Pull, file: Path) -> bytes:
    """A file's bytes, once they have stopped changing. Half a line could read as another probability."""
    with _reading(file):
        before = file.stat()
        if time.time() - before.st_mtime < SETTLING:
            pull.web.sleep(SETTLING)
        content, after = file.read_bytes(), file.stat()
    if (before.st_mtime_ns, before.st_size) != (after.st_mtime_ns, after.st_size):
        raise FeedError(Problem("It is still being written.", "The next run takes it.", file.name))
    return content


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FeedError(Problem(f"It cannot be read: {error.strerror}.", file=file.name)) from None


class _Inbox:
    """A folder's files, with the hash of each from the last run, so that an unchanged one is not read."""

    def __init__(self, pull: Pull, feed: Folder) -> None:
        self.pull, self.feed = pull, feed
        self._item = f"folder-{sha256(feed.label.encode()).hexdigest()[:16]}", feed.path
        self._before: dict[str, str] = pull.workspace.cache.get_json(*self._item) or {}
        self._hashes: dict[str, str] = {}
        self._own: dict[str, list[BatchEntry]] = defaultdict(list)
        for batch in of_kind(BatchEntry, pull.past()):
            self._own[batch.data["source"]].append(batch)
        self._sealed = {batch.data["source_sha256"] for batch in of_kind(BatchEntry, pull.ledger.entries)}

    def take(self, name: str, file: Path) -> None:
        # Each file is compared with its own past, or two that disagree would take turns at being the latest.
        with _reading(file):
            own, stat = self._own[name], file.stat()
        seen = {own[-1].data["source_sha256"]} if own else self._sealed
        state = f"{name} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
        digest = self._before.get(state) or _digest(file)
        if digest not in seen:
            content = _finished(self.pull, file)
            _keep(self.pull, self.feed, name, content, own)
            self._sealed.add(sha256(content).hexdigest())
            own = []
        self._hashes[state] = digest
        if skipped := own and own[-1].data["skipped"]:
            first = Problem(skipped[0]["cause"], file=name, line=skipped[0]["line"])
            self.pull.outcome.warnings.append(
                f"Still skipping {counted(len(skipped), 'row')}. The first: {first}"
            )

    def close(self) -> None:
        if self._hashes != self._before:
            self.pull.workspace.cache.put_json(*self._item, self._hashes)


def _keep(
    pull: Pull, feed: OfFiles, name: str, content: bytes, earlier: Sequence[Entry] | None = None
) -> None:
    from harness.sealing.admission import without_doubts
    from harness.sealing.known import Catalogue
    from harness.sealing.released import is_last_released, without_released
    from harness.sealing.sheets import lists_without_ids

    earlier = pull.past() if earlier is None else earlier
    if is_last_released(earlier, sha256(content).hexdigest()):
        return
    reading = pull.read(
        content, name, format=feed.format, forecaster=feed.forecaster, league=feed.league, sheet=feed.sheet
    )
    # Only new rows are sealed, so only here is it seen that the sheet may mend others.
    if lists_without_ids(reading.tables):
        catalogue, known = Catalogue(pull.ledger, pull.workspace.cache), len(reading.skipped)
        reading = without_doubts(catalogue, reading, pull.ledger.now(), feed.label)
        pull.outcome.warnings += (f"{doubt} Do so with `harness add`." for doubt in reading.skipped[known:])
    pull.keep(without_released(pull.workspace, reading, earlier), earlier)
