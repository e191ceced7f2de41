"""The ledger of one lab: reading it, and appending to it."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import MappingProxyType
from typing import Self

from harness.errors import CheckError, InputError, Problem
from harness.ledger import journal
from harness.ledger.entries import (
    FORMAT,
    REDATE,
    SKEW,
    Entry,
    InitEntry,
    as_kind,
    encode,
    entry_path,
    extended,
    marker_path,
)
from harness.ledger.files import (
    ENTRIES,
    JOURNAL,
    MAX_BYTES,
    WITHHELD,
    Staged,
    digest,
    is_sealable,
    is_withheld,
    locate,
    read_file,
    read_sealed,
    walk,
)
from harness.ledger.history import follow, read_history
from harness.model.times import Clock, in_words, iso

REDATE_FIX = "If this computer's clock is right, run `harness redate --reason ...`. If not, set it right."
# After a silence this long, the clock is checked against the witnesses before anything is sealed.
_SILENCE = timedelta(hours=1)

_GIT_LINES = {
    # A checkout that changed line endings would change the hashes.
    ".gitattributes": ["/results/** -text", "/reports/** -text", "/protocols/** -text"],
    # The `!` lines keep a rule such as `*.csv` from leaving sealed files out of a commit.
    ".gitignore": [
        "!/results/",
        "!/results/**",
        "!/reports/",
        "!/reports/**",
        f"/{WITHHELD}/",
        "/.harness/",
        f"/{JOURNAL}/",
        "/site/",
    ],
}


class Ledger:
    def __init__(
        self,
        root: Path,
        clock: Clock,
        entries: list[Entry] | None = None,
        ask_time: Callable[[], datetime | None] = lambda: None,
    ) -> None:
        """Open a lab's ledger, or a view of `entries` where the caller has already read them."""
        self.root = Path(root)
        self.clock = clock
        self.entries = entries or self._load()
        self._ask_time = ask_time
        # The time by an outside clock, and how far that may be behind.
        self._heard: tuple[datetime, timedelta] | None = None
        self._threads = threading.RLock()
        self._holding = False

    @classmethod
    def create(cls, root: Path, clock: Clock, simulated: bool = False) -> Self:
        root = Path(root)
        with journal.writing(root):
            root.mkdir(parents=True, exist_ok=True)
            with journal.lock(root):
                if walk(root, ENTRIES):
                    raise InputError(Problem("This is already a lab.", "Choose another folder.", str(root)))
                for name, lines in _GIT_LINES.items():
                    _add_lines(root / name, lines)
                data = {"format": FORMAT, "lab": os.urandom(16).hex(), "simulated": simulated}
                journal.commit(root, {}, entry_path(1), encode(1, clock(), "init", None, data, {}))
        return cls(root, clock)

    @property
    def head(self) -> Entry:
        return self.entries[-1]

    @property
    def first(self) -> InitEntry:
        return as_kind(InitEntry, self.entries[0])

    @property
    def simulated(self) -> bool:
        return bool(self.first.data.get("simulated"))

    def before(self, entry: Entry) -> "Ledger":
        """A view of the ledger as it stood when this entry, which is not misdated, was appended."""
        return Ledger(self.root, lambda: entry.time, self.entries[: entry.n - 1])

    def _load(self) -> list[Entry]:
        entries, problems = read_history(self.root)
        if problems:
            raise CheckError(*problems)
        return entries

    def refresh(self) -> None:
        """Take in what other processes, or git, have written since the ledger was read."""
        with self._threads:
            try:
                read_sealed(self.root, entry_path(self.head.n), self.head.hash)
            except CheckError:
                self.entries = self._load()
            while (self.root / entry_path(n := self.head.n + 1)).exists():
                self.entries = extended(
                    self.entries, follow(self.head, n, read_file(self.root, entry_path(n)))
                )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer, with the entries up to date. It may be nested."""
        with self._threads:
            if self._holding:
                yield
                return
            with journal.lock(self.root):
                with journal.writing(self.root):
                    self._recover()
                    journal.clear_scratch(self.root)
                self._holding = True
                try:
                    yield
                finally:
                    self._holding = False

    def _recover(self) -> None:
        self.refresh()
        journal.roll_back(self.root, self.entries)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A scratch folder whose files `append` can move into place. It holds the lock."""
        from tempfile import TemporaryDirectory

        with (
            self.locked(),
            journal.writing(self.root),
            TemporaryDirectory(dir=journal.scratch(self.root)) as folder,
        ):
            yield Path(folder)

    def now(self) -> datetime:
        """The time for a new entry: the clock's, but never before the head's."""
        return self._not_before_head(self.clock())

    def _not_before_head(self, moment: datetime) -> datetime:
        if moment.tzinfo is None:
            raise InputError(Problem("The clock gives no time zone.", "Use one like `datetime.now(UTC)`."))
        if moment < self.head.time - SKEW:
            cause = (
                f"The ledger's last entry is dated {iso(self.head.time)}, "
                f"{in_words(self.head.time - moment)} ahead of the clock, which says {iso(moment)}."
            )
            raise CheckError(Problem(cause, REDATE_FIX))
        return max(moment.astimezone(UTC), self.head.time)

    def hear(self, time: datetime, slack: timedelta) -> None:
        """Take note of what time an outside clock says that it is."""
        self._heard = max(filter(None, [self._heard, (time, slack)]))

    def _time_for(self, at: datetime | None) -> datetime:
        """Refuses to date the first entry in the future, which would lock the lab until then."""
        time = self._not_before_head(at or self.clock())
        if time - self.head.time > _SILENCE and (witnessed := self._ask_time()):
            self.hear(witnessed, SKEW)
        if self._heard and self.head.time <= self._heard[0] + self._heard[1] < time - _SILENCE:
            cause = f"The clock says {iso(time)}, but a witness or a publisher says {iso(self._heard[0])}."
            raise CheckError(Problem(cause, "Nothing was sealed. Set this computer's clock right."))
        return time

    def append(
        self,
        kind: str,
        data: Mapping[str, object],
        files: Mapping[str, bytes | Staged | None] = MappingProxyType({}),
        at: datetime | None = None,
    ) -> Entry:
        """Add an entry with its files, all or nothing.

        A staged file is moved. None stands for a withheld part, which is named by its hash.
        """
        with self.locked(), journal.writing(self.root):
            time = (at or self.clock()).astimezone(UTC) if kind == REDATE else self._time_for(at)
            hashes = {path: _hash_of(path, content) for path, content in files.items()}
            new = {
                path: content
                for path, content in files.items()
                if content is not None and self._is_new(path, hashes[path])
            }
            n = self.head.n + 1
            if all(map(is_withheld, new)):
                new[marker_path(n)] = marker = f"The ledger reached entry {n}.\n".encode()
                hashes[marker_path(n)] = digest(marker)
            content = encode(n, time, kind, self.head.hash, data, hashes)
            _refuse_large(entry_path(n), len(content))
            entry = follow(self.head, n, content)
            if (self.root / entry_path(n)).exists():
                cause = "This entry appeared while the lab was locked, perhaps from a `git pull`."
                raise CheckError(Problem(cause, "Run the command again.", entry_path(n)))
            try:
                journal.commit(self.root, new, entry_path(n), content)
            except BaseException:
                with suppress(OSError):
                    self._recover()
                raise
            # A new list, so that one a caller is looping over does not grow.
            self.entries = extended(self.entries, entry)
            return entry

    def _is_new(self, path: str, content_hash: str) -> bool:
        if not is_sealable(path):
            raise InputError(Problem("A lab cannot store a file of this name.", "Use a plainer name.", path))
        _refuse_other_case(self.root, path)
        if not locate(self.root, path).exists():
            return True
        if digest(read_file(self.root, path)) != content_hash:
            cause = "A different file is already here, and stored files are never overwritten."
            raise CheckError(Problem(cause, "Run `harness verify`.", path))
        return False

    def read(self, entry: Entry, path: str) -> bytes:
        """A file that an entry sealed, checked against its hash."""
        if path not in entry.files or not is_sealable(path):
            cause = f"This entry does not seal `{path}` inside the lab."
            raise CheckError(Problem(cause, "Run `harness verify`.", entry_path(entry.n)))
        return read_sealed(self.root, path, entry.files[path])


def _hash_of(path: str, content: bytes | Staged | None) -> str:
    if content is None:
        return Path(path).stem
    if isinstance(content, Staged):
        _refuse_large(path, content.place.stat().st_size)
        return content.sha256
    _refuse_large(path, len(content))
    return digest(content)


def _refuse_large(path: str, size: int) -> None:
    if size > MAX_BYTES:
        cause = f"This would take {size:,} bytes, and no stored file may be over {MAX_BYTES:,}."
        raise InputError(Problem(cause, "Seal less at a time.", path))


def _refuse_other_case(root: Path, path: str) -> None:
    """Two names that differ only in case would be one file on Windows and macOS."""
    folder = root / path.split("/")[0]
    for step in path.split("/")[1:]:
        for name in os.listdir(folder) if folder.is_dir() else []:  # noqa: PTH208
            if name != step and name.casefold() == step.casefold():
                cause = f"`{step}` differs only in letter case from `{name}`, which the lab already has."
                raise InputError(Problem(cause, "Choose another name.", path))
        folder /= step


def _add_lines(place: Path, lines: list[str]) -> None:
    """Append the lines as one block, since their order matters to git."""
    present = place.read_bytes() if place.exists() else b""
    block = "".join(f"{line}\n" for line in lines).encode()
    if block not in present:
        with place.open("ab") as file:
            file.write(block if present.endswith(b"\n") or not present else b"\n" + block)
