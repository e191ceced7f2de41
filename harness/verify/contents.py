"""The files under results/ and reports/ are exactly those that the entries seal."""

import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from os.path import lexists
from pathlib import Path

from harness.errors import CheckError, Problem
from harness.ledger.chain import Ledger
from harness.ledger.entries import Entry, entry_path
from harness.ledger.files import LIVE_PAGE, RESTORE, is_sealable, is_withheld, read_sealed
from harness.ledger.history import entry_number
from harness.ledger.parts import KEY_VARIABLE, WrongKeyError, read_part
from harness.model.prose import counted, some
from harness.verify.proof import Proof

_THREADS = 4
# Every entry that adds anything to git adds a file with a name like one of these.
_OF_AN_ENTRY = re.compile(
    r"""results/(
        (batches|encrypted)/\w\w/\w{64} | (stamps|markers)/\d+/\d+
        | protocols/[^/]+/\d+ | gradings/[^/]+/\d{4}-[\d-]+
    )\.\w+""",
    re.VERBOSE,
)


def check_sealed(root: Path, entries: Sequence[Entry], present: set[str], proof: Proof) -> None:
    sealed: dict[str, str] = {}
    for entry in entries:
        for path, sha256 in entry.files.items():
            if not is_sealable(path):
                proof.fail(entry_path(entry.n), f"This entry names `{path:.200}`, which a lab cannot seal.")
            elif sealed.setdefault(path, sha256) != sha256:
                proof.fail(entry_path(entry.n), f"This entry gives {path} a second, different hash.")
    expected = [item for item in sealed.items() if item[0] in present or not is_withheld(item[0])]

    def check(share: int) -> list[Problem]:
        problems: list[Problem] = []
        for path, sha256 in expected[share::_THREADS]:
            try:
                read_sealed(root, path, sha256)
            except CheckError as error:
                problems += error.problems
        return problems

    with ThreadPoolExecutor(_THREADS) as pool:
        proof.problems += sorted(chain(*pool.map(check, range(_THREADS))), key=str)
    proof.proven.append(
        f"The ledger is one unbroken chain of {counted(len(entries), 'entry', 'entries')} in order of time, "
        f"and each of the {counted(len(expected), 'sealed file')} here has the hash that it records."
    )


def check_strays(
    root: Path, entries: Sequence[Entry], present: set[str], unfinished: set[str], proof: Proof
) -> None:
    unsealed = present.difference([LIVE_PAGE], *(entry.files for entry in entries))
    # A writer may have taken a file back since it was listed.
    unsealed = {path for path in unsealed if not entry_number(path) and lexists(root / path)}
    strays = sorted(unsealed - unfinished)
    if lost := [path for path in strays if _OF_AN_ENTRY.fullmatch(path)]:
        cause = f"This entry seems to have been deleted, since none that remains seals {some(lost)}."
        proof.fail(entry_path(entries[-1].n + 1), cause, RESTORE)
    for path in strays:
        proof.fail(path, "No entry seals this file.", "Move it out of the lab's results and reports.")
    if left := sorted(unsealed & unfinished):
        proof.not_proven.append(
            f"These files are no part of the record: {some(left)}. A command was still writing them, or was "
            "interrupted, in which case the next one that writes removes them."
        )


def check_withheld(ledger: Ledger, present: set[str], proof: Proof) -> None:
    """Check absent withheld parts through their encrypted copies, and say which are out of reach."""
    unchecked, wrong_key = [], False
    for entry in ledger.entries:
        absent = (sha256 for path, sha256 in entry.files.items() if is_withheld(path) and path not in present)
        with proof.checking(entry):
            try:
                unchecked += [] if _all_readable(ledger, absent) else [entry.n]
            except WrongKeyError:
                unchecked.append(entry.n)
                wrong_key = True
    if unchecked:
        way = (
            f"{KEY_VARIABLE} is set, but is not the key that their copies were encrypted with."
            if wrong_key
            else f"Set {KEY_VARIABLE} if the lab has encrypted copies, or add the same source files again."
        )
        proof.not_proven.append(
            f"The rows of {counted(len(unchecked), 'withheld batch', 'withheld batches')} are not in this "
            f"copy and were not checked (entry {some(unchecked)}). {way}"
        )


def _all_readable(ledger: Ledger, hashes: Iterable[str]) -> bool:
    return all(read_part(ledger, sha256, withheld=True) is not None for sha256 in hashes)
