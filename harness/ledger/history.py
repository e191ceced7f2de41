"""Reading the chain of entries from disk, with everything that is wrong with it."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from harness.errors import CheckError, InputError, Problem
from harness.ledger.entries import FORMAT, REDATE, Entry, decode, entry_path, is_intact, redated
from harness.ledger.files import ENTRIES, RESTORE, altered, read_file, read_regular, walk

_NUMBER = re.compile(r"(\d{6,9})\.json$")


def entry_number(path: str) -> int | None:
    """The number of the entry that belongs at this path, if any does."""
    found = _NUMBER.search(path)
    return n if found and (n := int(found[1])) and entry_path(n) == path else None


def read_history(root: Path) -> tuple[list[Entry], list[Problem]]:
    """The entries that can be read, in order, and the problems that make them less than a whole chain."""
    listed = {n: item for path, item in walk(root, ENTRIES).items() if (n := entry_number(path))}
    if not listed:
        return [], [Problem("The ledger's first entry is missing.", RESTORE, entry_path(1))]
    entries: list[Entry] = []
    problems: list[Problem] = []
    last = 0
    for n in sorted(listed):
        # A folder's listing can miss a file that a writer adds meanwhile, and still show the next.
        while last + 1 < n and (root / entry_path(last + 1)).exists():
            last += 1
            _take(root, last, None, entries, problems)
        if last + 1 < n:
            more = f", and so are the next {n - last - 2:,}" if n - last > 2 else ""
            problems.append(Problem(f"This entry is missing{more}.", RESTORE, entry_path(last + 1)))
        _take(root, n, listed[n], entries, problems)
        last = n
    return entries, problems


def _take(
    root: Path, n: int, item: os.DirEntry[str] | None, entries: list[Entry], problems: list[Problem]
) -> None:
    path = entry_path(n)
    before = entries[-1] if entries and entries[-1].n == n - 1 else None
    try:
        regular = item and item.is_file(follow_symlinks=False)
        content = read_regular(item.path, path) if item and regular else read_file(root, path)
        if (entry := follow(before, n, content)).kind == REDATE:
            entries[:] = redated(entries, entry)
        entries.append(entry)
    except CheckError as error:
        problems += error.problems


def follow(before: Entry | None, n: int, content: bytes) -> Entry:
    """Entry `n`, checked against the one before it where that is known."""
    if n == 1:
        _refuse_newer(content)
    if not is_intact(content):
        raise CheckError(altered(entry_path(n), content, "This entry has changed since it was written."))
    try:
        entry, previous = decode(content)
    except ValueError:
        raise _broken(n, "This is not a well-formed entry.") from None
    if entry.n != n:
        raise _broken(n, f"This file holds entry {entry.n}, not entry {n}.")
    if (n == 1) != (entry.kind == "init") or (
        n == 1 and (previous, entry.data.get("format")) != (None, FORMAT)
    ):
        raise _broken(n, "A ledger has one `init` entry, which comes first and names the format.")
    if before and previous != before.hash:
        cause = f"This is not the entry that {entry_path(n)} was written after: one of them was replaced."
        fix = f"If git merged two copies of the lab, run `harness rejoin`. If not: {RESTORE.lower()}"
        raise CheckError(Problem(cause, fix, entry_path(before.n)))
    if before and entry.time < before.time and entry.kind != REDATE:
        raise _broken(n, "This entry is dated before the one it follows.")
    return entry


def _broken(n: int, cause: str) -> CheckError:
    return CheckError(Problem(cause, RESTORE, entry_path(n)))


def _refuse_newer(first: bytes) -> None:
    """Checked before anything else, since a newer format may lay out an entry differently."""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        if (version := json.loads(first)["data"]["format"]) > FORMAT:
            cause = f"This lab is stored in format {version}, and this release reads format {FORMAT}."
            raise InputError(Problem(cause, "Upgrade forecast-harness.", entry_path(1)))
