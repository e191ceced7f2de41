"""What verifying has established so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from harness.errors import HarnessError, Problem
from harness.ledger.entries import Entry, entry_path


@dataclass
class Proof:
    problems: list[Problem] = field(default_factory=list)
    proven: list[str] = field(default_factory=list)
    not_proven: list[str] = field(default_factory=list)

    def fail(self, file: str, cause: str, fix: str = "") -> None:
        self.problems.append(Problem(cause, fix, file))

    @contextmanager
    def checking(self, entry: Entry) -> Iterator[None]:
        """A stranger's entry may hold anything, so whatever it breaks is a finding about that entry."""
        path = entry_path(entry.n)
        try:
            yield
        except HarnessError as error:
            for problem in error.problems:
                self.fail(problem.file or path, problem.cause, problem.fix)
        except Exception as error:
            what = f"{type(error).__name__}: {str(error).partition(chr(10))[0]:.120}"
            self.fail(path, f"This entry, or a file that it seals, is malformed ({what}).")
