"""Damage, as from a slip or a careless cheat. Careful cheats are in test_cheats.py."""

import json
import random
import shutil
import subprocess
import sys
from contextlib import contextmanager
from itertools import cycle

import pytest

from harness import InputError, Lab
from harness.ledger.entries import entry_path, post_line
from harness.ledger.files import LIVE_PAGE
from tests.kit import harness
from tests.ledger import season
from tests.ledger.labs import commit, git, stored
from tests.ledger.season import first, forge, named


def sealed_files(lab):
    return {path: content for path, content in stored(lab.path).items() if path != LIVE_PAGE}


def says(sentences, text):
    return any(text in sentence for sentence in sentences)


def test_a_sound_lab_verifies_and_says_what_is_not_proven(played):
    result = played.verify(recompute=True)
    assert (result["ok"], result["problems"]) == (True, [])
    assert says(result["proven"], "figures of 2 reports follow")
    assert says(result["proven"], "Each page and chart")
    for doubt in ("clock turned back", "two copies", "were true when they were sealed"):
        assert says(result["not_proven"], doubt)
    assert [(row["protocol"], row["state"]) for row in result["protocols"]] == [("nfl", "final")]
    assert says(played.verify()["not_proven"], "--recompute")


def test_a_changed_byte_in_any_file_names_that_file_alone(played):
    chance = random.Random(2)
    for path, content in sealed_files(played).items():
        for at in (chance.randrange(len(content)), len(content) - 1):
            (played.path / path).write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
            assert named(played.verify()) == [path]
        (played.path / path).write_bytes(content)


@pytest.mark.parametrize("newest", ["grading", "withdraw"])
def test_any_deleted_file_is_named_first(played, newest):
    if newest == "withdraw":
        played.withdraw("nfl", "Enough")
    for path, content in sealed_files(played).items():
        (played.path / path).unlink()
        assert named(played.verify())[0] == path
        (played.path / path).write_bytes(content)


@pytest.mark.parametrize(
    "stray", ["results/notes.txt", "results/ledger/000/000002 copy.json", "reports/nfl/2027-12-25.md"]
)
def test_a_stray_file_is_named(played, stray):
    (played.path / stray).write_bytes(b"Supported!")
    assert named(played.verify()) == [stray]


def test_litter_the_live_page_the_settings_and_the_cache_do_not_matter(played):
    for path in ("results/.DS_Store", "reports/nfl/Thumbs.db", LIVE_PAGE, "lab.yaml", "protocols/nfl.yaml"):
        (played.path / path).write_bytes(b"\xff: [")
    (played.path / ".harness").write_bytes(b"not even a folder")
    assert played.verify(recompute=True)["ok"]


def test_entries_that_swap_places_are_both_named(played):
    one, other = (played.path / entry_path(n) for n in (4, 5))
    contents = one.read_bytes(), other.read_bytes()
    other.write_bytes(contents[0])
    one.write_bytes(contents[1])
    assert named(played.verify()) == [entry_path(4), entry_path(5)]


def test_verifying_writes_nothing_and_opens_nothing_in_the_lab_but_sealed_files(played):
    script = """if True:
        import json, sys
        from harness import Lab
        seen = []
        events = ("open", "os.mkdir", "os.rename", "os.remove")
        sys.addaudithook(lambda event, about: event in events and seen.append([event, *map(str, about[:2])]))
        assert Lab(sys.argv[1]).verify(recompute=True)["ok"]
        print(json.dumps([row for row in seen if row[1].startswith(sys.argv[1])]))
    """
    done = subprocess.run([sys.executable, "-c", script, played.path], capture_output=True, check=True)
    assert {tuple(row) for row in json.loads(done.stdout)} == {
        ("open", str(played.path / path), "r") for path in sealed_files(played)
    }


@contextmanager
def moved_behind_a_link(lab, path):
    outside = lab.path.parent / "outside"
    (lab.path / path).rename(outside)
    (lab.path / path).symlink_to(outside)
    yield
    (lab.path / path).unlink()
    outside.rename(lab.path / path)


def test_a_link_is_not_followed_even_to_the_right_content(played):
    report = first(played, "grading").data["report"]
    for path in (report, entry_path(3), "reports/nfl", "results/ledger/000", "results"):
        with moved_behind_a_link(played, path):
            result = played.verify()
            assert not result["ok"]
            assert any(file.startswith(path) for file in named(result))


@pytest.mark.parametrize("path", ["../outside", "results/../../outside", "{outside}", "lab.yaml"])
def test_an_entry_cannot_name_a_file_outside_the_sealed_folders(played, path):
    (outside := played.path.parent / "outside").write_bytes(b"private")
    entry = first(played, "batch")
    forge(played, entry, files=entry.files | {path.format(outside=outside): ""})
    assert named(played.verify()) == [entry_path(entry.n)]


def test_junk_in_any_field_of_any_kind_of_entry_gives_no_traceback(played):
    junk = cycle([None, -1, "../x", [[]], {"a": 1}])
    played.retract(played.open().ledger.head.n - 1, "Wrong file")
    played.withdraw("nfl", "Enough")
    original, failures = stored(played.path), 0
    for entry in {entry.kind: entry for entry in played.open().ledger.entries}.values():
        for key in entry.data:
            forge(played, entry, data=entry.data | {key: next(junk)})
            failures += not played.verify()["ok"]
            for path in filter(lambda path: path.startswith("results/ledger"), original):
                (played.path / path).write_bytes(original[path])
    assert failures > 15


def test_a_posted_head_is_found_in_either_form(played):
    entry = first(played, "freeze")
    for head in (post_line(entry), entry.hash):
        assert says(played.verify(head=head)["proven"], f"Entries 1 to {entry.n} are the very ones")
    assert not played.verify(head="0" * 64)["ok"]
    with pytest.raises(InputError, match="not a head"):
        played.verify(head=entry.hash[:12])


def test_a_lab_survives_a_windows_checkout_and_a_move(played, tmp_path):
    git(played.path, "init")
    commit(played.path)
    git(tmp_path, "clone", "-c", "core.autocrlf=true", played.path, "windows")
    assert b"\r\n" in (tmp_path / "windows/lab.yaml").read_bytes()
    moved = Lab(shutil.move(tmp_path / "windows", tmp_path / "moved é lab"), clock=played.clock)
    assert moved.verify(recompute=True)["ok"]
    graded = moved.grade()
    assert (graded["gradings"][0]["new"], graded["warnings"]) == (False, [])


def test_a_clone_says_what_is_withheld_and_the_key_lets_it_check(tmp_path, clock, monkeypatch):
    lab = season.start_lab(tmp_path / "lab", clock)
    lab.freeze("nfl")
    monkeypatch.setenv("HARNESS_KEY", "right")
    season.before_the_games(lab, 0, withhold=True)
    report = season.after_the_games(lab, 0)["report"]
    git(lab.path, "init")
    commit(lab.path)
    git(tmp_path, "clone", lab.path, "clone")
    clone = Lab(tmp_path / "clone")

    result = clone.verify(recompute=True)
    assert says(result["proven"], "figures of 1 report follow")
    assert not says(result["not_proven"], "withheld")
    for key, advice in [("", "Set HARNESS_KEY"), ("wrong", "is not the key")]:
        monkeypatch.setenv("HARNESS_KEY", key)
        result = clone.verify(recompute=True)
        assert result["ok"]
        assert says(result["not_proven"], advice)
        assert says(result["not_proven"], report)
        assert not says(result["proven"], "follow")


def test_the_command_exits_1_and_names_the_file(played):
    sound = harness("verify", "--lab", played.path)
    assert (sound.status, "Not proven" in sound.out) == (0, True)
    (played.path / "reports/nfl/registration.md").write_bytes(b"")
    damaged = harness("verify", "--lab", played.path)
    assert damaged.status == 1
    assert "reports/nfl/registration.md: This file has changed" in damaged.out


def test_recomputing_tells_of_its_progress_report_by_report(played):
    told = []
    played.verify(recompute=True, progress=lambda doing, share: told.append((doing, share)))
    reports = [entry.data["report"] for entry in played.open().ledger.entries if entry.kind == "grading"]
    assert reports
    assert told[: len(reports)] == [(f"Recomputing {r}", n / len(reports)) for n, r in enumerate(reports)]
