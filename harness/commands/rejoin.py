"""`harness rejoin`: append this copy's unpushed entries after the published ones, as sealed now."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NotRequired, TypedDict

from harness.commands.closing import close
from harness.commands.freeze import refreeze
from harness.errors import InputError, Problem
from harness.ledger import batches, journal
from harness.ledger.entries import (
    BatchEntry,
    EncryptEntry,
    Entry,
    PollEntry,
    ProtocolEntry,
    RetractEntry,
    VersionEntry,
    WithdrawEntry,
    marker_path,
    of_kind,
    post_line,
)
from harness.ledger.files import JOURNAL, is_withheld, move_durably
from harness.ledger.parts import (
    KEY_VARIABLE,
    copy_path,
    copy_warnings,
    key_in_use,
    part_path,
    read_part,
    without_copy,
)
from harness.ledger.protocols import frozen_protocols, standing_batches, version_path
from harness.ledger.rejoin.fork import Snapshot, Unpushed, origin, take_published
from harness.ledger.rejoin.git import Git
from harness.model.prose import counted
from harness.protocol.documents import load
from harness.reading.source import Reading
from harness.sealing.revisions import revised
from harness.sealing.seal import seal
from harness.workspace.folder import SETTINGS_FILE, Workspace
from harness.workspace.settings import Settings

# For withheld parts that no entry seals any more, since git does not have them.
_SET_ASIDE = f"{JOURNAL}/outdated"


class Moved(TypedDict):
    """What became of an unpushed entry."""

    was: int
    kind: str
    about: str
    # Its number now, if it was appended.
    entry: NotRequired[int]
    # Why it was left out, if it was.
    cause: NotRequired[str]


class RejoinResult(TypedDict):
    ok: bool
    appended: list[Moved]
    dropped: list[Moved]
    left_out: list[Moved]
    warnings: list[str]
    conflicts: list[str]
    head: str


def rejoin(workspace: Workspace) -> RejoinResult:
    git = Git(workspace.root)
    with journal.lock(workspace.root), journal.writing(workspace.root):
        unpushed = take_published(git)
    # The merge may have changed the settings, or left them in conflict.
    merged = Workspace(workspace.root, workspace.clock)
    if SETTINGS_FILE in git.conflicts():
        merged.settings = load(git.blob(f"HEAD:./{SETTINGS_FILE}"), SETTINGS_FILE, Settings)
    with merged.ledger.locked():
        replay = _Replay(merged, unpushed or [])
        warnings = replay.run()
        if unpushed is not None:
            warnings = close(merged, warnings)["warnings"]
            git.commit_sealed("Rejoin the published ledger")
    conflicts = git.conflicts()
    return {
        "ok": not conflicts,
        "appended": replay.appended,
        "dropped": replay.dropped,
        "left_out": replay.left_out,
        "warnings": warnings,
        "conflicts": conflicts,
        "head": post_line(merged.ledger.head),
    }


class _Replay:
    """Appends whatever is not in the ledger yet, so it may be run again after a kill."""

    def __init__(self, workspace: Workspace, unpushed: list[Unpushed]) -> None:
        # Bad settings must stop the rejoin here, and not pass for the fault of one entry.
        _ = workspace.settings
        self.workspace, self.ledger, self.unpushed = workspace, workspace.ledger, unpushed
        # Where each entry now stands, by its origin.
        self.placed = {origin(entry)["hash"]: entry for entry in self.ledger.entries}
        ours = {origin(item.entry)["hash"] for item in unpushed}
        fork = min((item.entry.n for item in unpushed), default=1)
        self.their_batches = standing_batches(
            [entry for entry in self.ledger.entries[fork - 1 :] if origin(entry)["hash"] not in ours]
        )
        # Protocols that the other copy froze differently: what followed here was about another text.
        self.rivals: set[str] = set()
        # Withheld parts whose rows were sealed afresh or left out.
        self.outdated: list[str] = []
        self.warnings: list[str] = []
        self.appended: list[Moved] = []
        self.dropped: list[Moved] = []
        self.left_out: list[Moved] = []

    def run(self) -> list[str]:
        """Gives the warnings."""
        for item in self.unpushed:
            entry, head, first_hash = item.entry, self.ledger.head, origin(item.entry)["hash"]
            if first_hash in self.placed:
                continue
            row = Moved(was=entry.n, kind=entry.kind, about=_about(entry))
            try:
                if placed := self._replay(entry, item.snapshot):
                    self.placed[first_hash] = placed
                else:
                    self.dropped.append(row)
            except InputError as error:
                self.rivals |= {row["about"]} if entry.kind == "freeze" else set()
                self.left_out.append(row | {"cause": str(error)})
                self.warnings.append(
                    f"Entry {entry.n} ({entry.kind} {row['about']}) was left out. {error} "
                    f"Git still has it, in commit {item.snapshot.commit[:10]}."
                )
            if self.ledger.head is not head:
                self.appended.append(row | {"entry": self.ledger.head.n})
        for path in set(self.outdated).difference(*(entry.files for entry in self.ledger.entries)):
            if (place := self.ledger.root / path).exists():
                move_durably(place, self.ledger.root / _SET_ASIDE / place.name)
        return [*self.warnings, *copy_warnings(self.ledger)]

    def _replay(self, entry: Entry, snapshot: Snapshot) -> Entry | None:
        """Other kinds are about one place in the history, and are made afresh when they are next needed."""
        match entry:
            case VersionEntry() | WithdrawEntry() if entry.data["protocol"] in self.rivals:
                raise InputError(Problem("It is about a freeze that was left out."))
            case VersionEntry():
                return self._version(entry, snapshot)
            case WithdrawEntry():
                frozen = frozen_protocols(self.ledger.entries)[entry.data["protocol"]]
                return frozen.withdrawal or self._copy(entry, snapshot)
            case BatchEntry():
                return self._batch(entry, snapshot)
            case EncryptEntry():
                return self._encrypt(entry, snapshot)
            case RetractEntry():
                return self._retract(entry, snapshot)
        return None

    def _copy(
        self,
        entry: Entry,
        snapshot: Snapshot,
        paths: Iterable[str] | None = None,
        changes: Mapping[str, object] | None = None,
    ) -> Entry:
        files = {
            path: None if is_withheld(path) else snapshot.read(entry, path)
            for path in paths or entry.files
            if path != marker_path(entry.n)
        }
        return self.ledger.append(
            entry.kind, {**entry.data, **(changes or {}), "rejoined": origin(entry)}, files
        )

    def _batch(self, entry: BatchEntry, snapshot: Snapshot) -> Entry:
        """Rows that both copies sealed keep their published time."""
        for twin in self.their_batches:
            if all(twin.data[key] == entry.data[key] for key in ("parts", "withheld", "skipped")):
                self.their_batches.remove(twin)
                return twin
        return self._unrevised(entry, snapshot) or self._copy(entry, snapshot)

    def _unrevised(self, entry: BatchEntry, snapshot: Snapshot) -> Entry | None:
        """What is left of a feed's batch, if the other copy has since had newer word on some of its rows."""
        data = entry.data
        newer = [
            e
            for e in self.their_batches
            if e.data["feed"] == data["feed"] and _collected(e) > _collected(entry)
        ]
        if not (data["feed"] and newer):
            return None
        contents = {part["sha256"]: self._content(entry, snapshot, part["sha256"]) for part in data["parts"]}
        if not all(contents.values()):
            return None
        tables = batches.tables_of(entry, lambda part: contents[part.sha256])
        if not (stale := revised(self.workspace, entry, tables, newer)):
            return None
        self.outdated += filter(is_withheld, entry.files)
        tables |= {table: tables[table].filter(~marks) for table, marks in stale.items()}
        if not (tables := {table: rows for table, rows in tables.items() if rows.height}):
            raise InputError(Problem("Its feed has since revised all of its rows."))
        rows = counted(sum(int(marks.sum()) for marks in stale.values()), "row")
        self.warnings.append(
            f"Entry {entry.n} ({data['source']}) lost {rows} that its feed has since revised."
        )
        skipped = [Problem(row["cause"], line=row["line"]) for row in data["skipped"]]
        about = (data["source"], data["source_sha256"], data["format"])
        reading = Reading(*about, tables, data["credit"], data["withheld"], skipped, [])
        seal(
            self.workspace,
            [reading],
            feed=data["feed"],
            extra={"rejoined": origin(entry)} | {k: v for k, v in data.items() if k == "publisher"},
        )
        return next(e for e in reversed(self.ledger.entries) if e.kind == "batch")

    def _content(self, entry: BatchEntry, snapshot: Snapshot, sha256: str) -> bytes:
        """A part's bytes, or none if it is withheld and out of reach."""
        if not entry.data["withheld"]:
            return snapshot.read(entry, part_path(sha256, withheld=False))
        aside = self.ledger.root / _SET_ASIDE / f"{sha256}.csv"
        return aside.read_bytes() if aside.exists() else read_part(self.ledger, sha256, withheld=True) or b""

    def _encrypt(self, entry: EncryptEntry, snapshot: Snapshot) -> Entry:
        if key_in_use(self.ledger) not in (None, entry.data["key_check"]):
            raise InputError(Problem(f"The other copy encrypts with another {KEY_VARIABLE}."))
        lacking = without_copy(self.ledger)
        parts = [part for part in entry.data["parts"] if part in lacking]
        paths = (copy_path(part, entry.data.get("key_number", 1)) for part in parts)
        return self._copy(entry, snapshot, paths, {"parts": parts}) if parts else self.ledger.head

    def _retract(self, entry: RetractEntry, snapshot: Snapshot) -> Entry:
        batch = self.placed.get(origin(snapshot.entry(entry.data["entry"]))["hash"])
        if batch is None:
            raise InputError(Problem("The batch that it retracts was left out."))
        said = (e for e in of_kind(RetractEntry, self.ledger.entries) if e.data["entry"] == batch.n)
        twins = (e for e in said if e.data.get("lost") or not entry.data.get("lost"))
        return next(twins, None) or self._copy(entry, snapshot, changes={"entry": batch.n})

    def _version(self, entry: VersionEntry, snapshot: Snapshot) -> Entry:
        """Frozen anew, since its page states the time."""
        name = entry.data["protocol"]
        content = snapshot.read(entry, version_path(entry, "yaml"))
        if frozen := frozen_protocols(self.ledger.entries).get(name):
            twin = frozen.versions[0 if entry.kind == "freeze" else -1]
            if self.ledger.read(twin, version_path(twin, "yaml")) == content:
                return twin
            if entry.kind == "freeze":
                raise InputError(
                    Problem("The other copy froze another text.", "Freeze yours under a new name.")
                )
            if frozen.withdrawal:
                raise InputError(Problem("The other copy withdrew the protocol."))
        return refreeze(self.workspace, name, content, entry.data.get("reason"), origin(entry))


def _collected(entry: Entry) -> datetime:
    """When its rows were fetched, however often it has been appended again."""
    return datetime.fromisoformat(origin(entry)["time"])


def _about(entry: Entry) -> str:
    if isinstance(entry, ProtocolEntry):
        return entry.data["protocol"]
    return entry.data["source"] if isinstance(entry, BatchEntry | PollEntry) else ""
