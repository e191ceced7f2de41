import errno
import itertools
import os
import shutil
from dataclasses import replace
from datetime import timedelta
from hashlib import sha256

import pytest

from harness.errors import CheckError, InputError
from harness.ledger.chain import Ledger
from harness.ledger.entries import entry_path, post_line, read_post
from harness.ledger.files import MAX_BYTES
from tests.ledger.labs import START, add_batch, commit, git, rebuild, stored

PAGE = {"reports/nfl/2027-09-01.md": b"# Report\n", "results/gradings/nfl/2027-09-01.json": b"{}\n"}


def reopen(ledger):
    return Ledger(ledger.root, ledger.clock)


def test_an_entry_reads_back_and_its_hash_is_that_of_its_file(ledger):
    entry = ledger.append("grading", {"title": "Zürich ≥ \udc80", "rows": (1, 2)}, PAGE)
    assert reopen(ledger).entries == ledger.entries
    assert entry.data == {"title": "Zürich ≥ \udc80", "rows": [1, 2]}
    assert entry.hash == sha256((ledger.root / "results/ledger/000/000002.json").read_bytes()).hexdigest()
    assert {path: ledger.read(entry, path) for path in entry.files} == PAGE


def test_a_posted_head_is_read_alone_or_inside_a_message(ledger):
    head = ledger.head
    assert read_post(post_line(head)) == read_post(f"Frozen! {post_line(head)}.") == (1, head.hash)
    assert read_post(f" {head.hash.upper()}\n") == (None, head.hash)
    assert read_post(head.hash[:-1]) is read_post(head.hash + "0") is None


def test_a_changed_file_is_not_read(ledger):
    entry = ledger.append("grading", {}, PAGE)
    (ledger.root / "reports/nfl/2027-09-01.md").write_bytes(b"# Better\n")
    with pytest.raises(CheckError, match=r"2027-09-01\.md: This file has changed"):
        ledger.read(entry, "reports/nfl/2027-09-01.md")


def test_two_views_of_one_lab_append_in_turn(ledger):
    other = reopen(ledger)
    assert [view.append("poll", {}).n for view in (ledger, other, ledger, other)] == [2, 3, 4, 5]


def test_a_clock_a_little_behind_takes_the_heads_time_and_one_far_behind_is_refused(ledger, clock):
    clock.advance(minutes=-4)
    assert ledger.append("poll", {}).time == ledger.now() == START
    clock.advance(minutes=-2)
    with pytest.raises(CheckError, match="clock"):
        ledger.append("poll", {})
    assert reopen(ledger).head.n == 2


@pytest.mark.parametrize(
    "files",
    [
        {"results/../lab.yaml": b""},
        {"results/a\\b.csv": b""},
        {"reports/README.md": b""},
        {"reports/NFL/2027-09-02.md": b""},
        {"reports/nfl/2027-09-01.md": b"# Another\n"},
        {"results/big.csv": bytes(MAX_BYTES + 1)},
    ],
    ids=["outside", "backslash", "live page", "other case", "overwrite", "too large"],
)
def test_a_file_that_cannot_be_stored_stops_the_whole_entry(ledger, files):
    ledger.append("grading", {}, PAGE)
    before = stored(ledger.root)
    with pytest.raises((InputError, CheckError)) as refusal:
        ledger.append("grading", {}, {"reports/nfl/fine.md": b"", **files})
    assert [problem.file for problem in refusal.value.problems] == list(files)
    assert stored(ledger.root) == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.unlink(), "missing"),
        (lambda file: file.write_bytes(file.read_bytes().replace(b"poll", b"pole")), "has changed"),
        (lambda file: file.write_bytes(b"{\n<<<<<<< HEAD\n" + file.read_bytes()), "harness rejoin"),
        (lambda file: file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n")), "line endings"),
        (lambda file: shutil.copy(file.with_name("000002.json"), file), "holds entry 2"),
    ],
)
def test_a_broken_ledger_does_not_open(ledger, damage, message):
    for _ in range(3):
        ledger.append("poll", {})
    damage(ledger.root / entry_path(3))
    with pytest.raises(CheckError, match=message) as refusal:
        reopen(ledger)
    assert [problem.file for problem in refusal.value.problems] == [entry_path(3)]


def test_times_that_run_backwards_do_not_open(ledger):
    ledger.append("poll", {})
    rebuild(ledger.root, lambda both: [both[0], replace(both[1], time=START - timedelta(seconds=1))])
    with pytest.raises(CheckError, match="dated before"):
        reopen(ledger)


def test_a_newer_format_is_refused_whatever_else_has_changed(ledger):
    (ledger.root / entry_path(1)).write_text('{"data": {"format": 2}}', "utf-8")
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        reopen(ledger)


def test_a_lab_is_not_created_twice(ledger):
    with pytest.raises(InputError, match="already a lab"):
        Ledger.create(ledger.root, ledger.clock)


def test_git_takes_sealed_files_and_no_others_whatever_was_ignored_before(tmp_path, clock):
    (tmp_path / ".gitignore").write_bytes(b"*.csv\r\nresults/")
    ledger = Ledger.create(tmp_path, clock)
    public = add_batch(ledger, b"public\n")
    add_batch(ledger, b"secret\n", withheld=True)
    for path in ("mine.csv", ".harness/cache", "site/index.html", "docs/site/kept.md"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    git(tmp_path, "init")
    commit(tmp_path)
    assert set(git(tmp_path, "ls-files").stdout.split()) == {
        *(".gitattributes", ".gitignore", "docs/site/kept.md", "results/markers/000/000003.txt"),
        *map(entry_path, (1, 2, 3)),
        *public.files,
    }


def test_a_disk_that_fills_at_any_step_leaves_the_entry_whole_or_absent(ledger, monkeypatch):
    before, flush = stored(ledger.root), os.fsync
    for allowed in itertools.count():
        calls = itertools.count()

        def filling(descriptor, calls=calls, allowed=allowed):
            if next(calls) >= allowed:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            flush(descriptor)

        monkeypatch.setattr(os, "fsync", filling)
        with pytest.raises(CheckError, match="No space left"):
            ledger.append("grading", {}, PAGE)
        if ledger.head.n == 2:
            break
        assert stored(ledger.root) == before
    assert allowed > 5
    assert stored(ledger.root).keys() == {*before, *PAGE, entry_path(2)}
