"""One entry of the ledger, and the JSON file that holds it."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TypeVar

from harness.errors import CheckError, Problem
from harness.ledger import kinds
from harness.ledger.files import ENTRIES, digest
from harness.model.times import iso

FORMAT = 1
# How far two honest clocks may disagree.
SKEW = timedelta(minutes=5)
# The one kind of entry that may be dated before those that it follows.
REDATE = "redate"

_CHECK = b'  "check": "%b"\n}\n'
_CHECK_LENGTH = len(_CHECK % bytes(64))
_POSTED = re.compile(r"(?:forecast-harness:(\d{1,9}):)?\b([0-9a-f]{64})\b")


@dataclass(frozen=True)
class Entry:
    n: int
    time: datetime
    kind: str
    # The SHA-256 of the entry's own file.
    hash: str
    data: Mapping[str, object]
    # Lab-relative POSIX paths, with the SHA-256 of each.
    files: dict[str, str]
    # The time in its file, if a later `redate` entry has given it another.
    misdated: datetime | None = None


class InitEntry(Entry):
    data: kinds.InitData


class VersionEntry(Entry):
    """A freeze or an amendment."""

    data: kinds.VersionData


class WithdrawEntry(Entry):
    data: kinds.WithdrawData


class BatchEntry(Entry):
    data: kinds.BatchData


class RetractEntry(Entry):
    data: kinds.RetractData


class EncryptEntry(Entry):
    data: kinds.EncryptData


class GradingEntry(Entry):
    data: kinds.GradingData


class StampEntry(Entry):
    data: kinds.StampData


class PollEntry(Entry):
    data: kinds.PollData


class RedateEntry(Entry):
    data: kinds.RedateData


# An entry of a kind that only a later release knows is a plain `Entry`.
KINDS: dict[str, type[Entry]] = {
    "init": InitEntry,
    "freeze": VersionEntry,
    "amend": VersionEntry,
    "withdraw": WithdrawEntry,
    "batch": BatchEntry,
    "retract": RetractEntry,
    "encrypt": EncryptEntry,
    "grading": GradingEntry,
    "stamp": StampEntry,
    "poll": PollEntry,
    REDATE: RedateEntry,
}
# The entries that name a protocol.
ProtocolEntry = VersionEntry | WithdrawEntry | GradingEntry

Kind = TypeVar("Kind", bound=Entry)


def of_kind(kind: type[Kind], entries: Iterable[Entry]) -> list[Kind]:
    return [entry for entry in entries if isinstance(entry, kind)]


def as_kind(kind: type[Kind], entry: Entry) -> Kind:
    """An entry whose kind is known, such as the batch that a retraction names."""
    if not isinstance(entry, kind):
        cause = f"This entry is a `{entry.kind:.40}`, and is named elsewhere as another kind."
        raise CheckError(Problem(cause, "Run `harness verify`.", entry_path(entry.n)))
    return entry


def extended(entries: list[Entry], entry: Entry) -> list[Entry]:
    """A new list with one more entry. After a `redate`, no earlier entry counts as later than it."""
    return [*(redated(entries, entry) if entry.kind == REDATE else entries), entry]


def redated(entries: list[Entry], by: Entry) -> list[Entry]:
    return [
        replace(e, time=by.time, misdated=e.misdated or e.time) if e.time > by.time else e for e in entries
    ]


def numbered(n: int) -> str:
    """A file stem that sorts by number and keeps a folder to a thousand numbers."""
    return f"{n // 1000:03}/{n:06}"


def entry_path(n: int) -> str:
    """
    >>> entry_path(1234)
    'results/ledger/001/001234.json'
    """
    return f"{ENTRIES}/{numbered(n)}.json"


def token_path(n: int) -> str:
    return f"results/stamps/{numbered(n)}.tsr"


def marker_path(n: int) -> str:
    """What an entry leaves if it adds no other file to git, so that its loss would show."""
    return f"results/markers/{numbered(n)}.txt"


def encode(
    n: int, time: datetime, kind: str, previous: str | None, data: Mapping[str, object], files: dict[str, str]
) -> bytes:
    """An entry's file. It ends with a hash of its other lines, as no later entry vouches for the newest."""
    fields = {"n": n, "time": iso(time), "kind": kind, "previous": previous, "data": data, "files": files}
    text = json.dumps(fields, indent=2, ensure_ascii=False, allow_nan=False)
    body = (text.removesuffix("\n}") + ",\n").encode("utf-8", "backslashreplace")
    return body + _CHECK % digest(body).encode()


def is_intact(content: bytes) -> bool:
    return content[-_CHECK_LENGTH:] == _CHECK % digest(content[:-_CHECK_LENGTH]).encode()


def decode(content: bytes) -> tuple[Entry, str | None]:
    """An entry and the hash that it gives for the one before. Raises ValueError if it is malformed."""
    try:
        fields = json.loads(content.decode("utf-8"))
        n, kind, data, files = fields["n"], fields["kind"], fields["data"], fields["files"]
        time, previous = datetime.fromisoformat(fields["time"]), fields["previous"]
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError("not an entry") from error
    in_utc = time.utcoffset() == timedelta(0) and 1 < time.year < 9999
    if not in_utc or (type(n), type(kind), type(data), type(files)) != (int, str, dict, dict):
        raise ValueError("not an entry")
    return KINDS.get(kind, Entry)(n, time, kind, digest(content), data, files), previous


def head_line(n: int, entry_hash: str) -> str:
    """A head in a form fit to post: one word that survives a shell, a chat message and a search."""
    return f"forecast-harness:{n}:{entry_hash}"


def post_line(entry: Entry) -> str:
    return head_line(entry.n, entry.hash)


def read_post(text: str) -> tuple[int | None, str] | None:
    """The entry number, if given, and the hash in a posted head or a bare hash."""
    found = _POSTED.findall(text.lower())
    if len(found) != 1:
        return None
    n, entry_hash = found[0]
    return int(n) if n else None, entry_hash
