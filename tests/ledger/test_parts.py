import shutil

import pytest

from harness.errors import CheckError
from harness.ledger.files import digest
from harness.ledger.parts import (
    WrongKeyError,
    copy_path,
    encrypt_withheld,
    has_part,
    part_path,
    read_part,
    restore_part,
)
from tests.ledger.labs import add_batch, stored

ROWS = b"game,price\ng1,1.91\n"
HASH = digest(ROWS)


def as_in_a_clone(ledger):
    shutil.rmtree(ledger.root / "results/withheld")


def test_a_part_is_checked_against_its_name(ledger):
    add_batch(ledger, ROWS)
    assert read_part(ledger, HASH, withheld=False) == ROWS
    (ledger.root / part_path(HASH, withheld=False)).write_bytes(ROWS.replace(b"1.91", b"2.91"))
    with pytest.raises(CheckError, match="has changed"):
        read_part(ledger, HASH, withheld=False)


def test_a_withheld_part_is_out_of_reach_until_it_is_restored(ledger):
    add_batch(ledger, ROWS, withheld=True)
    before = stored(ledger.root)
    as_in_a_clone(ledger)
    assert (has_part(ledger, HASH, True), read_part(ledger, HASH, True)) == (False, None)
    restore_part(ledger, b"never sealed\n")
    restore_part(ledger, ROWS)
    assert stored(ledger.root) == before


def test_a_key_set_later_covers_earlier_parts_once(ledger, monkeypatch):
    add_batch(ledger, ROWS, withheld=True)
    add_batch(ledger, b"public\n")
    assert encrypt_withheld(ledger) == 0
    monkeypatch.setenv("HARNESS_KEY", "córrect horse")
    assert [encrypt_withheld(ledger), encrypt_withheld(ledger)] == [1, 0]
    as_in_a_clone(ledger)
    assert not any(b"1.91" in content or b"horse" in content for content in stored(ledger.root).values())

    monkeypatch.setenv("HARNESS_KEY", "córrect horse\n")
    assert (has_part(ledger, HASH, True), read_part(ledger, HASH, True)) == (True, ROWS)
    monkeypatch.delenv("HARNESS_KEY")
    assert (has_part(ledger, HASH, True), read_part(ledger, HASH, True)) == (False, None)


def test_a_wrong_key_is_told_apart_from_a_damaged_copy(ledger, monkeypatch):
    monkeypatch.setenv("HARNESS_KEY", "right")
    add_batch(ledger, ROWS, withheld=True)
    encrypt_withheld(ledger)
    as_in_a_clone(ledger)
    monkeypatch.setenv("HARNESS_KEY", "mistaken")
    with pytest.raises(WrongKeyError, match="HARNESS_KEY is not the key") as refusal:
        read_part(ledger, HASH, True)
    assert "mistaken" not in str(refusal.value)

    monkeypatch.setenv("HARNESS_KEY", "right")
    copy = ledger.root / copy_path(HASH)
    copy.write_bytes(copy.read_bytes()[:-1])
    with pytest.raises(CheckError, match="has changed"):
        read_part(ledger, HASH, True)


def test_copies_are_compressed_and_those_that_are_not_still_open(ledger, monkeypatch):
    monkeypatch.setenv("HARNESS_KEY", "key")
    earlier, later = (b"game,price\n" + b"g%d,1.91\n" % n * 1000 for n in (1, 2))
    with monkeypatch.context() as released:
        released.setattr("gzip.compress", lambda content, **_: content)
        add_batch(ledger, earlier, withheld=True)
        encrypt_withheld(ledger)
    add_batch(ledger, later, withheld=True)
    encrypt_withheld(ledger)
    as_in_a_clone(ledger)
    whole, packed = ((ledger.root / copy_path(digest(rows))).stat().st_size for rows in (earlier, later))
    assert packed < whole / 10
    assert [read_part(ledger, digest(rows), True) for rows in (earlier, later)] == [earlier, later]
