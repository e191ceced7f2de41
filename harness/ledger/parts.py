"""The CSV parts of batches, stored under their own hashes, and the encrypted copies of withheld ones."""

import gzip
import os
import re
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import CheckError, InputError, Problem
from harness.ledger import journal
from harness.ledger.chain import Ledger
from harness.ledger.entries import EncryptEntry, Entry, RetractEntry, of_kind
from harness.ledger.files import (
    MAX_BYTES,
    RESTORE,
    WITHHELD,
    Staged,
    digest,
    is_withheld,
    locate,
    read_file,
    read_sealed,
    stage,
)
from harness.ledger.kinds import EncryptData
from harness.model.prose import counted

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

KEY_VARIABLE = "HARNESS_KEY"
_GZIP = 16 + zlib.MAX_WBITS
_HASH = re.compile("[0-9a-f]{64}")


class WrongKeyError(InputError):
    """The key that is set does not open an encrypted copy."""


def part_path(sha256: str, withheld: bool) -> str:
    return _addressed(WITHHELD if withheld else "results/batches", sha256, "csv")


def copy_path(sha256: str, key_number: int = 1) -> str:
    return _addressed("results/encrypted", sha256, "enc" if key_number == 1 else f"enc{key_number}")


def _key_number(ledger: Ledger) -> int:
    """Counts the lab's keys. Only the copies under the latest are read."""
    last = _last_encryption(ledger)
    return last.get("key_number", 1) if last else 1


def _last_encryption(ledger: Ledger) -> EncryptData | None:
    return next((e.data for e in reversed(ledger.entries) if isinstance(e, EncryptEntry)), None)


def _addressed(folder: str, sha256: str, suffix: str) -> str:
    if not _HASH.fullmatch(sha256):
        raise CheckError(Problem("An entry names a part by something that is not a hash.", RESTORE))
    return f"{folder}/{sha256[:2]}/{sha256}.{suffix}"


def stage_part(folder: Path, content: bytes, withheld: bool) -> tuple[str, dict[str, Staged]]:
    """A part's hash, and the files for `Ledger.append`. After appending, call `encrypt_withheld`."""
    staged = stage(folder, content)
    return staged.sha256, {part_path(staged.sha256, withheld): staged}


def has_part(ledger: Ledger, sha256: str, withheld: bool) -> bool:
    if locate(ledger.root, part_path(sha256, withheld)).exists():
        return True
    if not (withheld and _passphrase()):
        return False
    return locate(ledger.root, copy_path(sha256, _key_number(ledger))).exists()


def read_part(ledger: Ledger, sha256: str, withheld: bool) -> bytes | None:
    """A part's bytes, checked against its hash. None if it is withheld and out of reach."""
    path = part_path(sha256, withheld)
    if not withheld or locate(ledger.root, path).exists():
        return read_sealed(ledger.root, path, sha256)
    return _decrypt(ledger, sha256) if has_part(ledger, sha256, withheld) else None


def restore_part(ledger: Ledger, content: bytes) -> None:
    """Put back a withheld part. Content that the ledger does not withhold is left alone."""
    path = part_path(digest(content), withheld=True)
    with ledger.locked(), journal.writing(ledger.root):
        if any(path in entry.files for entry in ledger.entries):
            journal.put(ledger.root, path, content)


def without_copy(ledger: Ledger) -> list[str]:
    """The withheld parts that have no encrypted copy."""
    sealed = {path: sha256 for entry in ledger.entries for path, sha256 in entry.files.items()}
    number, lost = _key_number(ledger), lost_batches(ledger.entries)
    wanted = {path: sha256 for e in ledger.entries if e.n not in lost for path, sha256 in e.files.items()}
    return [
        part for path, part in wanted.items() if is_withheld(path) and copy_path(part, number) not in sealed
    ]


def lost_batches(entries: Iterable[Entry]) -> set[int]:
    """The withheld batches that were retracted when their rows were out of reach."""
    return {entry.data["entry"] for entry in of_kind(RetractEntry, entries) if entry.data.get("lost")}


def key_in_use(ledger: Ledger) -> str | None:
    """The check value of the key that this lab's copies are encrypted with, if it has any."""
    last = _last_encryption(ledger)
    return last["key_check"] if last else None


def check_key(ledger: Ledger) -> str | None:
    """The check value of the key that is set, if one is. It must be that of the lab's copies."""
    found = _key_check(ledger) if _passphrase() else None
    if found and key_in_use(ledger) not in (None, found):
        cause = f"{KEY_VARIABLE} is not the key that this lab's copies are encrypted with."
        raise WrongKeyError(Problem(cause, "Set the right key or, if that is lost, run `harness rekey`."))
    return found


def _key_check(ledger: Ledger) -> str:
    return _lab_cipher(ledger).encrypt(b"key check", None).hex()


def copy_warnings(ledger: Ledger) -> list[str]:
    """In a lab that travels with its encrypted copies, a part without one stops every other clone."""
    if not (key_in_use(ledger) and (lacking := without_copy(ledger))):
        return []
    return [
        f"Other clones will lack {counted(len(lacking), 'withheld file')} that no encrypted copy covers. "
        f"Where they were sealed, set the lab's {KEY_VARIABLE} and run `harness collect` before you push."
    ]


def encrypt_withheld(ledger: Ledger, new_key: bool = False) -> int:
    """With a key set, seal an encrypted copy of each withheld part at hand that has none. Gives how many.

    With `new_key`, that key becomes the lab's, and every part at hand gets a copy under it.
    """
    if new_key and (not _passphrase() or key_in_use(ledger) in (None, _key_check(ledger))):
        cause = f"{KEY_VARIABLE} does not hold a new key for a lab that has one."
        raise InputError(Problem(cause, "Set it to the key that is to replace the lost one."))
    if not _passphrase():
        return 0
    with ledger.staging() as folder:
        every = {part: None for e in ledger.entries for path, part in e.files.items() if is_withheld(path)}
        wanted = every if new_key else without_copy(ledger)
        parts = [part for part in wanted if locate(ledger.root, part_path(part, True)).exists()]
        if not (parts or new_key):
            return 0
        key_check = _key_check(ledger) if new_key else check_key(ledger)
        cipher, number, copies = _lab_cipher(ledger), _key_number(ledger) + new_key, {}
        for part in parts:
            content = read_sealed(ledger.root, part_path(part, True), part)
            packed = gzip.compress(content, compresslevel=6, mtime=0)
            copies[copy_path(part, number)] = stage(folder, cipher.encrypt(packed, [part.encode()]))
        ledger.append("encrypt", {"parts": parts, "key_check": key_check, "key_number": number}, copies)
        return len(parts)


def _decrypt(ledger: Ledger, sha256: str) -> bytes:
    from cryptography.exceptions import InvalidTag

    path = copy_path(sha256, _key_number(ledger))
    encrypted = read_file(ledger.root, path)
    try:
        content = _lab_cipher(ledger).decrypt(encrypted, [sha256.encode()])
    except (InvalidTag, ValueError):
        if digest(encrypted) not in (entry.files.get(path) for entry in ledger.entries):
            raise CheckError(Problem("This file has changed since it was sealed.", RESTORE, path)) from None
        cause = f"{KEY_VARIABLE} is not the key that this copy was encrypted with."
        fix = "Set the right key, or unset it and add the source file again. For a lost key: `harness rekey`."
        raise WrongKeyError(Problem(cause, fix, path)) from None
    if digest(content := _unpacked(content)) != sha256:
        raise CheckError(Problem("This is not a copy of the part that it is named for.", RESTORE, path))
    return content


def _unpacked(content: bytes) -> bytes:
    """A copy holds its part in gzip or as it is. No UTF-8 text begins as gzip does."""
    try:
        return zlib.decompressobj(_GZIP).decompress(content, MAX_BYTES)
    except zlib.error:
        return content


def _passphrase() -> str:
    # A secret pasted into a scheduler's settings often gains a line break.
    return os.environ.get(KEY_VARIABLE, "").strip()


def _lab_cipher(ledger: Ledger) -> "AESSIV":
    return _cipher(_passphrase(), salt=ledger.entries[0].hash)


@cache
def _cipher(passphrase: str, salt: str) -> "AESSIV":
    """AES-SIV needs no nonce, so clones that encrypt apart have nothing to agree on."""
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    secret = passphrase.encode("utf-8", "surrogateescape")
    return AESSIV(Scrypt(salt.encode(), length=64, n=2**16, r=8, p=2).derive(secret))
