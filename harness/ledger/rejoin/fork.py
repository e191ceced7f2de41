"""Two copies of a lab that both appended: finding the unpushed entries, and taking on the published ones.

Unpushed entries are committed to git before any is removed, and each step finds its bearings from git
alone. So after a kill, starting again picks up where it stopped.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from harness.errors import CheckError, InputError, Problem
from harness.ledger import journal
from harness.ledger.entries import Entry, entry_path
from harness.ledger.files import (
    LIVE_PAGE,
    RESTORE,
    SEALED_FOLDERS,
    digest,
    has_conflict,
    is_sealable,
    is_withheld,
    read_file,
)
from harness.ledger.history import entry_number, follow, read_history
from harness.ledger.kinds import Movable, Origin
from harness.ledger.rejoin.git import Git, refusal
from harness.model.times import iso


@dataclass(frozen=True)
class Snapshot:
    """The lab as one commit has it."""

    git: Git
    commit: str
    blobs: Mapping[str, str]

    @classmethod
    def at(cls, git: Git, commit: str) -> "Snapshot":
        return cls(git, commit, git.stored(commit))

    @property
    def numbers(self) -> list[int]:
        return sorted(filter(None, map(entry_number, self.blobs)))

    def entry(self, n: int) -> Entry:
        return follow(None, n, self.content(entry_path(n)))

    def content(self, path: str) -> bytes:
        if path not in self.blobs:
            fix = "Commit it, and run `harness rejoin` again."
            raise CheckError(Problem(f"Commit {self.commit[:10]} lacks this file.", fix, path))
        return self.git.blob(self.blobs[path])

    def read(self, entry: Entry, path: str) -> bytes:
        if digest(content := self.content(path)) != entry.files[path]:
            raise CheckError(Problem("This file has changed since it was sealed.", RESTORE, path))
        return content

    def shares_start_with(self, other: "Snapshot") -> bool:
        return entry_path(1) in self.blobs and self.blobs[entry_path(1)] == other.blobs.get(entry_path(1))

    def forks_from(self, other: "Snapshot") -> bool:
        paths = map(entry_path, self.numbers)
        return any(other.blobs.get(path, self.blobs[path]) != self.blobs[path] for path in paths)


@dataclass(frozen=True)
class Unpushed:
    entry: Entry
    snapshot: Snapshot


def origin(entry: Entry) -> Origin:
    """What identifies an entry however often it has been appended again."""
    return cast(Movable, entry.data).get("rejoined") or Origin(hash=entry.hash, time=iso(entry.time))


def take_published(git: Git) -> list[Unpushed] | None:
    """Start the git merge, and make the ledger the published one. The caller holds the lock.

    Gives the entries to append after it, or None if the ledger needs nothing.
    """
    if not (head := git.commit_of("HEAD")):
        raise InputError(
            Problem("This lab is not in a git repository with commits.", "There is nothing to rejoin.")
        )
    rebase, merging = git.rebase(), git.commit_of("MERGE_HEAD")
    local = Snapshot.at(git, rebase[0] if rebase else head)
    published = _published(git, rebase[1] if rebase else merging, local)

    if rebase or merging:
        forked = local.forks_from(published)
        if not forked and LIVE_PAGE not in git.conflicts():
            return None
        uncommitted = _files_of(_following(git.root, local)) if forked else set()
        if rebase or uncommitted:
            # Aborting deletes whatever is staged. A rebase would meet the conflict again in each commit.
            git.run("update-index", "--force-remove", "-z", "--stdin", paths=uncommitted)
            git.run("rebase" if rebase else "merge", "--abort")
            merging = None
    behind = not merging and not git.contains(local.commit, published.commit)
    if not merging and not git.conflicts() and _has_uncommitted_fork(git, behind, published):
        git.commit_sealed("Record ledger entries before rejoining")
        local = Snapshot.at(git, "HEAD")

    unpushed = list(_unpushed(git, local, published))
    if behind:
        done = git.attempt("merge", "--no-commit", "--ff", "--no-autostash", published.commit)
        if done.returncode and not git.commit_of("MERGE_HEAD"):
            raise refusal(done)
    elif not merging and not _was_forked(unpushed, published):
        return None
    _check_out(git, published, unpushed)
    return unpushed


def _published(git: Git, incoming: str | None, local: Snapshot) -> Snapshot:
    upstream = git.commit_of("@{upstream}")
    if not (commit := incoming or upstream or git.commit_of("FETCH_HEAD")):
        fix = "Run `git fetch REMOTE BRANCH` or `git pull`, and then `harness rejoin`."
        raise InputError(Problem("This branch has no upstream to rejoin.", fix))
    published = Snapshot.at(git, commit)
    if not local.shares_start_with(published):
        cause = "The other copy does not start with this entry, so the two are not one lab."
        raise InputError(
            Problem(cause, "Clone the published lab, and add your files to that.", entry_path(1))
        )
    if upstream and upstream != commit and Snapshot.at(git, upstream).forks_from(published):
        cause = "The branch being merged disagrees with entries that are already pushed."
        raise InputError(Problem(cause, "Abort, and merge the pushed branch into the other one instead."))
    return published


def _has_uncommitted_fork(git: Git, behind: bool, published: Snapshot) -> bool:
    """Whether the files on disk are a whole ledger that the merge is about to replace."""
    entries, problems = read_history(git.root)
    if problems and behind and git.names("status", "--porcelain", "--", *SEALED_FOLDERS):
        raise CheckError(*(replace(problem, fix=RESTORE) for problem in problems))
    last = published.entry(published.numbers[-1])
    return not problems and (behind or last not in entries[last.n - 1 : last.n])


def _following(root: Path, snapshot: Snapshot) -> list[Entry]:
    """The entries on disk that carry on from a commit's last one."""
    entries = [snapshot.entry(snapshot.numbers[-1])]
    with suppress(CheckError):
        while True:
            n = entries[-1].n + 1
            entries.append(follow(entries[-1], n, read_file(root, entry_path(n))))
    return entries[1:]


def _files_of(entries: list[Entry]) -> set[str]:
    """Withheld parts are left out: git does not have them, so they must stay where they are."""
    sealed = {path for entry in entries for path in entry.files if is_sealable(path)}
    return {entry_path(entry.n) for entry in entries} | {path for path in sealed if not is_withheld(path)}


def _unpushed(git: Git, local: Snapshot, published: Snapshot) -> Iterator[Unpushed]:
    """Oldest first. A merge that was concluded by hand may have lost some, so its parents are read too."""
    merges = git.run("rev-list", "--reverse", "--merges", "--parents", local.commit, f"^{published.commit}")
    parents = [parent for line in merges.decode().splitlines() for parent in line.split()[1:]]
    seen = set()
    for snapshot in [*(Snapshot.at(git, parent) for parent in parents), local, *_stashed(git, published)]:
        for n in snapshot.numbers:
            blob = snapshot.blobs[entry_path(n)]
            if blob != published.blobs.get(entry_path(n)) and blob not in seen:
                seen.add(blob)
                if not (parents and has_conflict(git.blob(blob))):
                    yield Unpushed(snapshot.entry(n), snapshot)


def _stashed(git: Git, published: Snapshot) -> list[Snapshot]:
    """The latest stash, if it can never be popped. Its third parent holds the files that were untracked."""
    commits = list(filter(None, map(git.commit_of, ["refs/stash", "refs/stash^3"])))
    blobs = {path: blob for commit in commits for path, blob in git.stored(commit).items()}
    snapshots = [Snapshot(git, commit, blobs) for commit in commits[:1]]
    return [
        snapshot
        for snapshot in snapshots
        if snapshot.shares_start_with(published) and snapshot.forks_from(published)
    ]


def _was_forked(unpushed: list[Unpushed], published: Snapshot) -> bool:
    return any(entry_path(item.entry.n) in published.blobs for item in unpushed)


def _check_out(git: Git, published: Snapshot, unpushed: list[Unpushed]) -> None:
    git.run("reset", "-q", published.commit, "--", *SEALED_FOLDERS)
    changed = git.names("ls-files", "--modified", "--", *SEALED_FOLDERS)
    git.run("checkout-index", "--force", "-z", "--stdin", paths=changed)
    kept = published.blobs.keys() | _files_of(_following(git.root, published))
    for path in _files_of([item.entry for item in unpushed]) - kept:
        journal.remove(git.root, path)
