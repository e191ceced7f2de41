"""What went wrong, where, and what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Problem:
    cause: str
    fix: str = ""
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        return " ".join(filter(None, [place and f"{place}:", self.cause, self.fix]))


class HarnessError(Exception):
    """A failure that the user can act on. It carries every problem found, not only the first."""

    exit_status = 1

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class InputError(HarnessError):
    """Bad input or usage. Nothing was written."""

    exit_status = 2


class CheckError(HarnessError):
    """The lab is damaged, or something outside it failed."""


class OutOfReach(CheckError):
    """A batch that is needed is withheld, and this copy of the lab lacks it."""

    def __init__(self, entry: int, source: str) -> None:
        cause = f"The batch of entry {entry} ({source}) is withheld, and is not in this copy."
        fix = (
            "Set HARNESS_KEY, or add the same source file again. If the key is set, the batch has no "
            "encrypted copy: run `harness collect` with the key where it was sealed, and push. "
            f"If it is lost for good, `harness retract {entry} --reason ...` lets grading go on without it."
        )
        super().__init__(Problem(cause, fix))


def suggest(word: str, known: Iterable[str]) -> str:
    """The fix for an unknown word: the nearest known one, or else all of them."""
    choices = list(known)
    if near := get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean `{near[0]}`?"
    return f"Use one of: {', '.join(choices)}." if choices else ""
