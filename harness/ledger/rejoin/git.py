"""The few things that rejoining asks of git. Paths are relative to the lab, which may be a subfolder."""

import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness.errors import CheckError, InputError, Problem
from harness.ledger.files import SEALED_FOLDERS


@dataclass(frozen=True)
class Git:
    root: Path

    def attempt(self, *arguments: str, paths: Iterable[str] = ()) -> subprocess.CompletedProcess[bytes]:
        """Run git, with any `paths` on its standard input."""
        listing = "".join(f"{path}\0" for path in paths).encode("utf-8", "surrogateescape")
        try:
            return subprocess.run(["git", *arguments], cwd=self.root, input=listing, capture_output=True)
        except OSError:
            raise InputError(Problem("Git could not be started.", "Install it, or put it on PATH.")) from None

    def run(self, *arguments: str, paths: Iterable[str] = ()) -> bytes:
        done = self.attempt(*arguments, paths=paths)
        if done.returncode:
            raise refusal(done)
        return done.stdout

    def names(self, command: str, *arguments: str) -> list[str]:
        return self.run(command, "-z", *arguments).decode("utf-8", "surrogateescape").split("\0")[:-1]

    def commit_of(self, name: str) -> str | None:
        return (
            self.attempt("rev-parse", "-q", "--verify", f"{name}^{{commit}}").stdout.decode().strip() or None
        )

    def contains(self, commit: str, ancestor: str) -> bool:
        return not self.attempt("merge-base", "--is-ancestor", ancestor, commit).returncode

    def stored(self, commit: str) -> dict[str, str]:
        """The blob of each file in a commit's sealed folders."""
        rows = (row.partition("\t") for row in self.names("ls-tree", "-r", commit, "--", *SEALED_FOLDERS))
        return {path: about.split()[2] for about, _, path in rows}

    def blob(self, name: str) -> bytes:
        return self.run("cat-file", "blob", name)

    def conflicts(self) -> list[str]:
        """The unmerged files of the whole repository."""
        return sorted({row.partition("\t")[2] for row in self.names("ls-files", "--unmerged", "--", ":/")})

    def rebase(self) -> tuple[str, str] | None:
        """If a rebase has stopped: the branch's own commit, and the one that it is moving onto."""
        for name in ("rebase-merge", "rebase-apply"):
            folder = self.root / self.run("rev-parse", "--git-path", name).decode().strip()
            if (folder / "onto").exists():
                tip, onto = ((folder / file).read_text("utf-8").strip() for file in ("orig-head", "onto"))
                return tip, onto
        return None

    def commit_sealed(self, message: str) -> None:
        """Commit the sealed folders and nothing else, or, during a merge, conclude it."""
        folders = [name for name in SEALED_FOLDERS if self.names("ls-files", "-co", "--", name)]
        self.run("add", "--all", "--", *folders)
        if self.commit_of("MERGE_HEAD"):
            if not self.conflicts():
                self.run("commit", "-m", message)
        elif changed := [
            name for name in folders if self.names("diff", "--cached", "--name-only", "--", name)
        ]:
            self.run("commit", "-m", message, "--", *changed)


def refusal(done: subprocess.CompletedProcess[bytes]) -> CheckError:
    said = (done.stderr or done.stdout).decode("utf-8", "replace").strip()
    fix = "Nothing is lost. Put that right, and run `harness rejoin` again."
    return CheckError(Problem(f"`git {done.args[1]}` failed:\n{said}\n", fix))
