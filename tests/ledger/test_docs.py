import gzip
import os
import re
import subprocess
from datetime import timedelta
from hashlib import scrypt
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from harness.ledger.entries import entry_path
from harness.ledger.files import digest
from harness.ledger.parts import copy_path, encrypt_withheld
from harness.ledger.stamps.witness import DEFAULT_WITNESSES
from harness.model.times import system_clock
from tests.ledger import season
from tests.ledger.labs import add_batch, rebuild
from tests.ledger.test_tokens import RECORDED

PROJECT = Path(__file__).parents[2]
STORAGE = (PROJECT / "docs/storage.md").read_text("utf-8")
[SCRIPT] = re.findall(r"```sh\n(.*?)```", STORAGE, re.DOTALL)


def shell(script, folder, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(["sh", "-c", script], cwd=folder, env=environment, capture_output=True, text=True)


def test_a_freeze_is_checked_with_sha256sum_and_openssl_alone(tmp_path, authority):
    # The replies are OpenSSL's own, at the real time.
    authority.clock = None
    lab = season.start_lab(tmp_path / "lab", system_clock)
    last_day = (system_clock() + timedelta(days=999)).date()
    season.draft(lab, "nfl", season.PROTOCOL.replace("2027-09-09", str(last_day)))
    lab.freeze("nfl")
    authority.witness(lab.path)
    lab.add(season.games(0))
    assert lab.verify(trust=[authority.root])["ok"]

    def by_hand(roots=authority.root):
        return shell(SCRIPT, lab.path, NAME="nfl", ROOTS=roots)

    done = by_hand()
    assert done.returncode == 0, done.stderr
    assert re.search(r"Verification: OK\nnfl was frozen by .* GMT\n$", done.stdout)
    assert by_hand(PROJECT / "harness/ledger/stamps/roots/Sigstore.pem").returncode

    freeze = lab.path / entry_path(season.first(lab, "freeze").n)
    original = freeze.read_bytes()
    freeze.write_bytes(original.replace(b"forward", b"onward"))
    assert "FAILED" in by_hand().stdout
    freeze.write_bytes(original)
    (lab.path / "results/protocols/nfl/1.yaml").write_bytes(b"title: Another")
    assert by_hand().returncode
    rebuild(lab.path)
    assert "Verification: FAILED" in by_hand().stdout


@pytest.mark.parametrize("name", RECORDED)
def test_the_documented_openssl_lines_accept_real_replies(shared, name):
    lines = re.sub(r'-data ".*"', '-data "$data"', SCRIPT[SCRIPT.index("at=$(openssl") :])
    roots = PROJECT / f"harness/ledger/stamps/roots/{RECORDED[name].authority}.pem"
    done = shell(lines, shared / "data/timestamps", token=f"{name}.tsr", data=f"{name}.data", ROOTS=roots)
    assert "Verification: OK" in done.stdout


def test_a_copy_decrypts_as_documented_with_hashlibs_scrypt(ledger, monkeypatch):
    monkeypatch.setenv("HARNESS_KEY", " key\n")
    add_batch(ledger, rows := b"row\nsecret\n", withheld=True)
    encrypt_withheld(ledger)
    key = scrypt(b"key", salt=ledger.entries[0].hash.encode(), n=65_536, r=8, p=2, dklen=64, maxmem=2**27)
    copy = (ledger.root / copy_path(digest(rows))).read_bytes()
    assert gzip.decompress(AESSIV(key).decrypt(copy, [digest(rows).encode()])) == rows


def test_every_stored_key_and_the_default_witnesses_are_documented(played):
    entries = played.open().ledger.entries
    assert [key for entry in entries for key in (entry.kind, *entry.data) if f"`{key}`" not in STORAGE] == []
    assert DEFAULT_WITNESSES in (PROJECT / "docs/proof.md").read_text("utf-8")
