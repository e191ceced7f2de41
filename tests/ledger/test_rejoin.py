"""A laptop and a scheduled job, with real git repositories."""

import shutil
from datetime import timedelta
from gzip import compress
from itertools import count, cycle

import pytest

from harness import CheckError, InputError, Lab
from harness.ledger import batches, journal
from harness.ledger.cache import Cache
from harness.ledger.entries import entry_path
from harness.ledger.parts import encrypt_withheld, read_part
from harness.ledger.protocols import standing_batches
from harness.ledger.rejoin.git import Git
from harness.reading.source import Options, read
from harness.sealing.seal import seal as seal_readings
from tests.ledger import season
from tests.ledger.labs import Clock, add_batch, commit, git, stored
from tests.ledger.season import PROTOCOL, draft

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def _frozen(tmp_path_factory):
    lab = season.start_lab(tmp_path_factory.mktemp("frozen"), Clock())
    lab.freeze("nfl")
    return lab


@pytest.fixture
def copies(request, _frozen, tmp_path, clock):
    """Two clones of one published lab, which may be a subfolder of its repository."""
    inside = getattr(request, "param", "")
    git(tmp_path, "init", "--bare", "-b", "main", "origin")
    git(tmp_path, "clone", "origin", "job")
    shutil.copytree(_frozen.path, tmp_path / "job" / inside, dirs_exist_ok=True)
    job = Lab(tmp_path / "job" / inside, clock=clock)
    push(job)
    git(tmp_path, "clone", "origin", "laptop")
    return Lab(tmp_path / "laptop" / inside, clock=clock), job


def push(lab):
    commit(lab.path)
    git(lab.path, "push", "-u", "origin", "HEAD:main")


def seal(lab, *labels, withheld=False):
    """Gives the last entry."""
    lab.clock.advance(minutes=1)
    ledger = lab.open().ledger
    return [add_batch(ledger, f"row\n{label}\n".encode(), withheld=withheld) for label in labels][-1]


def labels(lab):
    ledger = lab.open().ledger
    batches = [entry.data for entry in ledger.entries if entry.data.get("source") == "prices.csv"]
    return " ".join(
        read_part(ledger, b["parts"][0]["sha256"], b["withheld"]).decode().split()[1] for b in batches
    )


def assert_joined(laptop, job):
    """The laptop can push, and the job then has the same sound lab with its own files untouched."""
    before = {path: content for path, content in stored(job.path).items() if "README" not in path}
    assert git(laptop.path, "status", "--porcelain").stdout == ""
    git(laptop.path, "push")
    git(job.path, "pull", "--ff-only")
    assert before.items() <= stored(job.path).items()
    assert laptop.verify()["problems"] == job.verify()["problems"] == []
    assert laptop.open().ledger.head == job.open().ledger.head


def by_hand(*resolve):
    return [["pull", "--no-rebase"], *resolve, ["add", "-A"], ["commit", "-m", "By hand"]]


WAYS = {
    "fetched": [["fetch"]],
    "merge": [["pull", "--no-rebase"]],
    "rebase": [["pull", "--rebase"]],
    "rebase by patches": [["fetch"], ["rebase", "--apply"]],
    "merge, all staged": [["pull", "--no-rebase"], ["add", "-A"]],
    "markers committed": by_hand(),
    "theirs committed": by_hand(["checkout", "--theirs", "."]),
    "ours committed": by_hand(["checkout", "--ours", "."]),
}


# The published side is by turns the shorter and the longer.
@pytest.mark.parametrize(("way", "published"), list(zip(WAYS, cycle(["x", "x y z"]))))
def test_unpushed_batches_follow_the_published_ones(copies, clock, way, published):
    laptop, job = copies
    for label in "ab":
        seal(laptop, label)
        commit(laptop.path)
    seal(job, *published.split())
    push(job)
    for command in WAYS[way]:
        git(laptop.path, *command, check=False)
    clock.advance(hours=1)
    result = laptop.rejoin()
    assert (result["ok"], len(result["appended"]), result["warnings"]) == (True, 2, [])
    assert labels(laptop) == f"{published} a b"
    assert [entry.time for entry in laptop.open().ledger.entries[-2:]] == [clock.now] * 2
    assert laptop.rejoin()["appended"] == []
    assert_joined(laptop, job)


@pytest.mark.parametrize(
    ("copies", "way"),
    [("", "fetched"), ("labs/nfl", "rebase"), ("labs/nfl", "merge, all staged")],
    indirect=["copies"],
)
def test_uncommitted_and_withheld_batches_are_kept(copies, way):
    laptop, job = copies
    seal(laptop, "a")
    if way != "fetched":
        commit(laptop.path)
    seal(laptop, "b", withheld=True)
    seal(job, "x")
    push(job)
    for command in WAYS[way]:
        git(laptop.path, *command, check=False)
    laptop.rejoin()
    assert labels(laptop) == "x a b"
    assert_joined(laptop, job)


@pytest.mark.parametrize(
    "stash", [[["stash", "-u"]], [["add", "-A"], ["stash"]]], ids=["untracked", "staged"]
)
def test_entries_stashed_to_make_way_for_a_pull_are_kept(copies, stash):
    laptop, job = copies
    seal(laptop, "a", "b")
    seal(job, "x")
    push(job)
    for command in [*stash, ["pull", "--ff-only"], ["stash", "pop"]]:
        git(laptop.path, *command, check=False)
    laptop.rejoin()
    assert labels(laptop) == "x a b"
    assert_joined(laptop, job)


def test_other_commands_point_to_rejoin(copies):
    laptop, job = copies
    seal(laptop, "a")
    commit(laptop.path)
    seal(job, "x")
    push(job)
    git(laptop.path, "pull", "--no-rebase", check=False)
    with pytest.raises(CheckError, match="harness rejoin"):
        laptop.grade()
    assert "harness rejoin" in laptop.verify()["problems"][0]["fix"]


def test_a_second_race_appends_nothing_twice_and_retractions_follow_their_batches(copies):
    laptop, job = copies
    laptop.retract(seal(laptop, "both", "a").n, "Wrong file")
    for published in (["x", "both"], ["y"]):
        seal(job, *published)
        push(job)
        git(laptop.path, "fetch")
        laptop.rejoin()
    assert labels(laptop) == "x both y a"
    batch, retraction = laptop.open().ledger.entries[-2:]
    assert retraction.data["entry"] == batch.n
    assert_joined(laptop, job)


def test_a_forecast_rejoined_after_the_start_is_late_and_the_unpushed_report_goes(copies):
    laptop, job = copies
    season.before_the_games(laptop, 0)
    job.add(season.games(0), season.prices(0))
    push(job)
    assert season.after_the_games(laptop, 0)["progress"]["scored"] == 6
    git(laptop.path, "fetch")
    assert [row["kind"] for row in laptop.rejoin()["dropped"]] == ["grading"]
    assert_joined(laptop, job)
    assert laptop.grade()["gradings"][0]["hypotheses"]["beats-market"]["accounting"]["late"] == 6


def test_freezes_and_amendments_get_new_pages_and_a_new_stamp(copies, clock, authority):
    laptop, job = copies
    authority.witness(laptop.path)
    draft(laptop, "second")
    laptop.freeze("second")
    draft(laptop, "second", PROTOCOL + "alpha: 0.01\n")
    laptop.amend("second", "Stricter")
    laptop.withdraw("nfl", "Replaced")
    commit(laptop.path)
    seal(job, "x")
    push(job)
    clock.advance(hours=5)
    git(laptop.path, "pull", "--rebase", check=False)
    result = laptop.rejoin()
    assert [row["kind"] for row in result["appended"]] == ["freeze", "amend", "withdraw"]
    assert [row["kind"] for row in result["dropped"]] == ["stamp"] * 3
    assert "17:01 UTC" in (laptop.path / "reports/second/registration.md").read_text("utf-8")
    assert laptop.open().ledger.head.kind == "stamp"
    assert laptop.verify(recompute=True, trust=[authority.root])["ok"]


def test_a_rival_freeze_is_left_out_in_the_open_and_other_conflicts_are_left_to_the_user(copies):
    laptop, job = copies
    for lab, extra in [(laptop, "alpha: 0.01\n"), (job, "")]:
        draft(lab, "second", PROTOCOL + extra)
        (lab.path / "lab.yaml").write_text(f"name: {lab.path.name}\n", "utf-8")
        lab.freeze("second")
    laptop.withdraw("second", "Mine, not theirs")
    seal(laptop, "a")
    commit(laptop.path)
    push(job)
    git(laptop.path, "pull", "--no-rebase", check=False)
    result = laptop.rejoin()
    assert [row["kind"] for row in result["left_out"]] == ["freeze", "withdraw"]
    assert (result["ok"], result["conflicts"]) == (False, ["lab.yaml", "protocols/second.yaml"])
    git(laptop.path, "checkout", "--theirs", *result["conflicts"])
    commit(laptop.path)
    assert labels(laptop) == "a"
    assert_joined(laptop, job)


def test_encrypted_copies_are_kept_where_the_plain_parts_are_absent(copies, monkeypatch):
    laptop, job = copies
    monkeypatch.setenv("HARNESS_KEY", "key")
    seal(laptop, "a", withheld=True)
    laptop.add(season.games(0))
    shutil.rmtree(laptop.path / "results/withheld")
    seal(job, "x")
    push(job)
    git(laptop.path, "fetch")
    laptop.rejoin()
    assert_joined(laptop, job)
    assert labels(job) == "x a"


def test_two_copies_may_compress_one_part_differently(copies, monkeypatch):
    laptop, job = copies
    monkeypatch.setenv("HARNESS_KEY", "key")
    for lab, level in ((laptop, 0), (job, 9)):
        monkeypatch.setattr("gzip.compress", lambda content, n=level, **_: compress(content, n, mtime=0))
        seal(lab, "same", withheld=True)
        encrypt_withheld(lab.open().ledger)
    push(job)
    git(laptop.path, "fetch")
    laptop.rejoin()
    assert_joined(laptop, job)
    shutil.rmtree(laptop.path / "results/withheld")
    assert labels(laptop) == "same"


def test_a_copy_that_is_only_ahead_or_behind_moves_no_entry(copies):
    laptop, job = copies
    seal(job, "x")
    before = stored(job.path), git(job.path, "rev-parse", "HEAD").stdout
    assert job.rejoin()["appended"] == []
    assert (stored(job.path), git(job.path, "rev-parse", "HEAD").stdout) == before
    push(job)
    git(laptop.path, "fetch")
    assert laptop.rejoin()["appended"] == []
    assert laptop.open().ledger.entries == job.open().ledger.entries


def test_a_merge_that_git_refuses_loses_nothing(copies):
    laptop, job = copies
    for lab in copies:
        seal(lab, lab.path.name)
        (lab.path / "lab.yaml").write_text(f"name: {lab.path.name}\n", "utf-8")
    push(job)
    git(laptop.path, "fetch")
    with pytest.raises(CheckError, match=r"lab\.yaml"):
        laptop.rejoin()
    assert (labels(laptop), (laptop.path / "lab.yaml").read_text("utf-8")) == ("laptop", "name: laptop\n")


def test_a_damaged_unpushed_entry_stops_the_rejoin(copies):
    laptop, job = copies
    path = entry_path(seal(laptop, "a").n)
    (laptop.path / path).write_bytes(b"{}")
    commit(laptop.path)
    seal(job, "x")
    push(job)
    git(laptop.path, "fetch")
    with pytest.raises(CheckError, match=path):
        laptop.rejoin()


def test_a_lab_with_nothing_to_rejoin_is_told_why(played):
    with pytest.raises(InputError, match="not in a git repository"):
        played.rejoin()
    git(played.path, "init")
    commit(played.path)
    with pytest.raises(InputError, match="no upstream"):
        played.rejoin()


class Killed(BaseException):
    pass


def test_a_rejoin_stopped_at_any_step_carries_on(copies, clock, monkeypatch):
    laptop, job = copies
    seal(laptop, "a")
    commit(laptop.path)
    laptop.retract(seal(laptop, "b").n, "Wrong file")
    seal(job, "x")
    push(job)
    git(laptop.path, "restore", "reports")
    git(laptop.path, "pull", "--rebase", check=False)
    writes = {"update-index", "rebase", "merge", "add", "commit", "reset", "checkout-index"}

    def stopping(real, steps, stop):
        def step(first, name, *more, **named):
            if (name in writes or not isinstance(first, Git)) and next(steps) >= stop:
                raise Killed
            return real(first, name, *more, **named)

        return step

    for stop in count():
        lab, steps = Lab(shutil.copytree(laptop.path, laptop.path.with_name(str(stop))), clock=clock), count()
        try:
            with monkeypatch.context() as patch:
                for owner, name in [(Git, "attempt"), (journal, "put"), (journal, "remove")]:
                    patch.setattr(owner, name, stopping(getattr(owner, name), steps, stop))
                lab.rejoin()
            break
        except Killed:
            clock.now += timedelta(seconds=1)
        lab.rejoin()
        assert labels(lab) == "x a b"
        assert [entry.kind for entry in lab.open().ledger.entries].count("retract") == 1
        assert (lab.verify()["problems"], git(lab.path, "status", "--porcelain").stdout) == ([], "")
    assert stop > 15


def collected(lab, scores, withhold):
    """Have a feed seal these home scores."""
    lab.clock.advance(minutes=1)
    table = "game,home_score,away_score\n" + "".join(f"{game},{score},0\n" for game, score in scores.items())
    seal_readings(lab.open(), [read(table.encode(), "scores", Options())], withhold=withhold, feed="espn")


@pytest.mark.parametrize("withhold", [False, True])
@pytest.mark.parametrize(("unpushed", "said"), [({"a": 1, "b": 5}, "lost 1 row"), ({"a": 1}, "revised all")])
def test_a_feeds_stale_rows_do_not_overrule_its_newer_ones(copies, monkeypatch, withhold, unpushed, said):
    laptop, job = copies
    monkeypatch.setenv("HARNESS_KEY", "ours")
    collected(laptop, unpushed, withhold)
    collected(job, {"a": 2}, withhold)
    push(job)
    git(laptop.path, "fetch")
    [warning] = laptop.rejoin()["warnings"]
    assert said in warning
    assert laptop.rejoin()["appended"] == []
    assert_joined(laptop, job)
    ledger = job.open().ledger
    results = batches.load(ledger, standing_batches(ledger.entries), "results", Cache())
    assert results.select("game", "home_score").rows() == list((unpushed | {"a": 2}).items())


def test_copies_made_with_another_key_are_left_out_and_made_again(copies, monkeypatch):
    laptop, job = copies
    for lab, key, scores in ((job, "ours", {"a": 1}), (laptop, "mistaken", {"b": 2})):
        monkeypatch.setenv("HARNESS_KEY", key)
        collected(lab, scores, withhold=True)
    push(job)
    git(laptop.path, "fetch")
    left_out, lacking = laptop.rejoin()["warnings"]
    assert ("another HARNESS_KEY" in left_out, "harness collect" in lacking) == (True, True)
    monkeypatch.setenv("HARNESS_KEY", "ours")
    assert laptop.collect()["warnings"] == []
    commit(laptop.path)
    assert_joined(laptop, job)
    assert not any("withheld" in sentence for sentence in job.verify()["not_proven"])


def test_a_feeds_rows_are_as_old_as_when_they_were_fetched_and_not_rejoined(copies):
    laptop, job = copies
    collected(job, {"b": 1}, withhold=False)
    push(job)
    collected(laptop, {"a": 1}, withhold=False)
    collected(job, {"a": 2}, withhold=False)
    for lab in copies:
        lab.clock.advance(hours=1)
        git(lab.path, "fetch")
        assert lab.rejoin()["warnings"] == []
        git(lab.path, "push")
    assert job.open().ledger.head.data["parts"] != laptop.open().ledger.head.data["parts"]
