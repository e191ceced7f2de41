"""`harness rejoin`: append this copy's unpushed entries after the published ones, as sealed now."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from harness.commands.closing import close
from harness.commands.freeze import refreeze
from harness.errors import InputError, Problem
from harness.ledger import batches, journal
from harness.ledger.entries import Entry, marker_path, post_line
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
from harness.ledger.rejoin.fork import Unpushed, origin, take_published
from harness.ledger.rejoin.git import Git
from harness.model.prose import counted
from harness.model.times import iso
from harness.protocol.documents import load
from harness.reading.source import Reading
from harness.sealing.revisions import revised
from harness.sealing.seal import seal
from harness.workspace.folder import SETTINGS_FILE, Workspace
from harness.workspace.settings import Settings

# For withheld parts that no entry seals any more, since git does not have them.
_SET_ASIDE = f"{JOURNAL}/outdated"


def rejoin(workspace: Workspace) -> dict[str, Any]:
    git = Git(workspace.root)
    with journal.lock(workspace.root), journal.writing(workspace.root):
        unpushed = take_published(git)
    # The merge may have changed the settings, or left them in conflict.
    merged = Workspace(workspace.root, workspace.clock)
    if SETTINGS_FILE in git.conflicts():
        merged.settings = load(git.blob(f"HEAD:./{SETTINGS_FILE}"), SETTINGS_FILE, Settings)
    with merged.ledger.locked():
        result = _Replay(merged, unpushed or []).run()
        if unpushed is not None:
            result |= close(merged, result["warnings"])
            git.commit_sealed("Rejoin the published ledger")
    conflicts = git.conflicts()
    return {"ok": not conflicts, **result, "conflicts": conflicts, "head": post_line(merged.ledger.head)}


class _Replay:
    """Appends whatever is not in the ledger yet, so it may be run again after a kill."""

    def __init__(self, workspace: Workspace, unpushed: list[Unpushed]) -> None:
        # Bad settings must stop the rejoin here, and not pass for the fault of one entry.
        _ = workspace.settings
        self.workspace, self.ledger, self.unpushed = workspace, workspace.ledger, unpushed
        # Where each entry now stands, by its origin.
        self.placed = {origin(entry): entry for entry in self.ledger.entries}
        ours = {origin(item.entry) for item in unpushed}
        fork = min((item.entry.n for item in unpushed), default=1)
        self.their_batches = standing_batches(
            [entry for entry in self.ledger.entries[fork - 1 :] if origin(entry) not in ours]
        )
        # Protocols that the other copy froze differently: what followed here was about another text.
        self.rivals: set[str] = set()
        # Withheld parts whose rows were sealed afresh or left out.
        self.outdated: list[str] = []
        self.warnings: list[str] = []

    def run(self) -> dict[str, Any]:
        # Other kinds are about one place in the history, and are made afresh when they are next needed.
        replays: dict[str, Callable[[Unpushed], Entry]] = {
            "batch": self._batch,
            "encrypt": self._encrypt,
            "retract": self._retract,
            "freeze": self._version,
            "amend": self._version,
            "withdraw": self._withdraw,
        }
        result: dict[str, Any] = {"appended": [], "dropped": [], "left_out": [], "warnings": self.warnings}
        for item in self.unpushed:
            entry, head = item.entry, self.ledger.head
            about = entry.data.get("protocol") or entry.data.get("source") or ""
            row = {"was": entry.n, "kind": entry.kind, "about": about}
            if origin(entry) in self.placed:
                continue
            if entry.kind not in replays:
                result["dropped"].append(row)
                continue
            try:
                if entry.data.get("protocol") in self.rivals:
                    raise InputError(Problem("It is about a freeze that was left out."))
                self.placed[origin(entry)] = replays[entry.kind](item)
            except InputError as error:
                self.rivals |= {about} if entry.kind == "freeze" else set()
                result["left_out"].append(row | {"cause": str(error)})
                self.warnings.append(
                    f"Entry {entry.n} ({entry.kind} {about}) was left out. {error} "
                    f"Git still has it, in commit {item.side.commit[:10]}."
                )
            if self.ledger.head is not head:
                result["appended"].append(row | {"entry": self.ledger.head.n})
        for path in set(self.outdated).difference(*(entry.files for entry in self.ledger.entries)):
            if (place := self.ledger.root / path).exists():
                move_durably(place, self.ledger.root / _SET_ASIDE / place.name)
        self.warnings += copy_warnings(self.ledger)
        return result

    def _copy(self, item: Unpushed, paths: Iterable[str] | None = None, **changes: Any) -> Entry:
        entry = item.entry
        files = {
            path: None if is_withheld(path) else item.side.read(entry, path)
            for path in paths or entry.files
            if path != marker_path(entry.n)
        }
        return self.ledger.append(entry.kind, entry.data | changes | _trace(entry), files)

    def _batch(self, item: Unpushed) -> Entry:
        """Rows that both copies sealed keep their published time."""
        for twin in self.their_batches:
            if all(twin.data[key] == item.entry.data[key] for key in ("parts", "withheld", "skipped")):
                self.their_batches.remove(twin)
                return twin
        return self._unrevised(item) or self._copy(item)

    def _unrevised(self, item: Unpushed) -> Entry | None:
        """What is left of a feed's batch, if the other copy has since had newer word on some of its rows."""
        entry, data = item.entry, item.entry.data
        newer = [
            e
            for e in self.their_batches
            if e.data["feed"] == data["feed"] and _collected(e) > _collected(entry)
        ]
        if not (data["feed"] and newer):
            return None
        contents = {part["sha256"]: self._content(item, part["sha256"]) for part in data["parts"]}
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
            extra=_trace(entry) | {k: data[k] for k in data.keys() & {"publisher"}},
        )
        return next(e for e in reversed(self.ledger.entries) if e.kind == "batch")

    def _content(self, item: Unpushed, sha256: str) -> bytes:
        """A part's bytes, or none if it is withheld and out of reach."""
        if not item.entry.data["withheld"]:
            return item.side.read(item.entry, part_path(sha256, withheld=False))
        aside = self.ledger.root / _SET_ASIDE / f"{sha256}.csv"
        return aside.read_bytes() if aside.exists() else read_part(self.ledger, sha256, withheld=True) or b""

    def _encrypt(self, item: Unpushed) -> Entry:
        if key_in_use(self.ledger) not in (None, item.entry.data["key_check"]):
            raise InputError(Problem(f"The other copy encrypts with another {KEY_VARIABLE}."))
        lacking = without_copy(self.ledger)
        parts = [part for part in item.entry.data["parts"] if part in lacking]
        paths = (copy_path(part, item.entry.data.get("key_number", 1)) for part in parts)
        return self._copy(item, paths, parts=parts) if parts else self.ledger.head

    def _retract(self, item: Unpushed) -> Entry:
        batch = self.placed.get(origin(item.side.entry(item.entry.data["entry"])))
        if batch is None:
            raise InputError(Problem("The batch that it retracts was left out."))
        said = (e for e in self.ledger.entries if e.kind == "retract" and e.data["entry"] == batch.n)
        twins = (e for e in said if e.data.get("lost") or not item.entry.data.get("lost"))
        return next(twins, None) or self._copy(item, entry=batch.n)

    def _withdraw(self, item: Unpushed) -> Entry:
        return frozen_protocols(self.ledger.entries)[item.entry.data["protocol"]].withdrawal or self._copy(
            item
        )

    def _version(self, item: Unpushed) -> Entry:
        """Frozen anew, since its page states the time."""
        entry, name = item.entry, item.entry.data["protocol"]
        content = item.side.read(entry, version_path(entry, "yaml"))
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
        return refreeze(self.workspace, name, content, entry.data.get("reason"), _trace(entry))


def _collected(entry: Entry) -> datetime:
    """When its rows were fetched, however often it has been appended again."""
    return datetime.fromisoformat(_trace(entry)["rejoined"]["time"])


def _trace(entry: Entry) -> dict[str, Any]:
    return {"rejoined": entry.data.get("rejoined") or {"hash": entry.hash, "time": iso(entry.time)}}
