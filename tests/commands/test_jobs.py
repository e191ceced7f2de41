"""The workflow's own shell steps, run as a runner would: a fresh shallow clone each time, and one cache."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
import yaml

from harness import Lab
from harness.commands.workflow import write_workflow
from tests.ledger.labs import commit, git

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not all(map(shutil.which, ["bash", "git", "openssl"])),
    reason="needs Linux with bash, git and openssl",
)

FORECAST = "game,forecaster,market,outcome,prob\n{},model,moneyline,home,0.6\n"


@dataclass
class Job:
    root: Path
    temp: Path
    key: str

    def step(self, name):
        steps = yaml.safe_load(write_workflow(self.temp).read_bytes())["jobs"]["run"]["steps"]
        [script] = (step["run"] for step in steps if step.get("name", "").startswith(name))
        environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.temp),
            "RUNNER_TEMP": str(self.temp),
            "HARNESS_KEY": self.key,
            "GITHUB_EVENT_NAME": "schedule",
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
        }
        command = ["bash", "-eo", "pipefail", "-c", f"sleep() {{ :; }}\n{script}"]
        return subprocess.run(command, cwd=self.root, env=environment, capture_output=True, encoding="utf-8")

    def passes(self, *names):
        for name in names:
            done = self.step(name)
            assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
    git(tmp_path, "init", "--bare", "-b", "main", "remote")
    git(tmp_path, "clone", "remote", "laptop")
    lab = Lab(tmp_path / "laptop")
    lab.init()
    push(lab)
    return lab


@pytest.fixture
def start(tmp_path, laptop):
    numbers = count(1)

    def start(key=""):
        n = next(numbers)
        job = Job(tmp_path / f"job{n}", tmp_path / f"temp{n}", key)
        git(tmp_path, "clone", "--depth", "1", (tmp_path / "remote").as_uri(), job.root)
        job.temp.mkdir()
        if n > 1:
            shutil.copytree(tmp_path / f"temp{n - 1}/kept", job.temp / "kept")
        job.passes("Resume")
        return job

    return start


def push(lab):
    commit(lab.path)
    git(lab.path, "push", "-u", "origin", "HEAD:main")


def seal(root, game, **options):
    return Lab(root).add(FORECAST.format(game).encode(), **options)["head"]


def published(laptop):
    git(laptop.path, "pull", "--ff-only")
    assert laptop.verify()["problems"] == []
    files = (laptop.path / "results/batches").rglob("*.csv")
    rows = (file.read_text("utf-8").splitlines()[1] for file in files)
    return sorted(row.partition(",")[0] for row in rows if ",moneyline," in row)


def test_a_rejected_push_is_rejoined(laptop, start):
    job = start()
    seal(job.root, "job")
    seal(laptop.path, "laptop")
    push(laptop)
    job.passes("Push")
    assert published(laptop) == ["job", "laptop"]
    assert not (job.temp / "kept/unpushed.bundle").exists()


@pytest.mark.slow
@pytest.mark.parametrize("meanwhile", [[], ["laptop"]])
def test_what_two_runs_could_neither_push_nor_fetch_is_pushed_by_the_third(laptop, start, meanwhile):
    for game in ("first", "second"):
        job = start()
        head = seal(job.root, game)
        git(job.root, "remote", "set-url", "origin", job.temp / "unreachable")
        failed = job.step("Push")
        assert (failed.returncode, "the next run pushes it" in failed.stdout) == (1, True)
    for game in meanwhile:
        seal(laptop.path, game)
        push(laptop)
    start().passes("Push")
    assert published(laptop) == sorted(["first", "second", *meanwhile])
    # With no rival entries, they keep the times at which they were sealed.
    assert laptop.verify(head=head)["ok"] == (not meanwhile)


def test_no_entry_is_pushed_or_kept_whose_rows_would_be_lost_or_exposed(laptop, start):
    job = start()
    seal(job.root, "secret", withhold=True)
    refused = job.step("Push")
    assert (refused.returncode, "Set the secret HARNESS_KEY" in refused.stdout) == (1, True)
    job.passes("Keep")
    assert (published(laptop), list((job.temp / "kept").iterdir())) == ([], [])


def test_the_cache_is_kept_under_the_key(start):
    job = start("key")
    (job.root / ".harness").mkdir()
    (job.root / ".harness/rows").write_text("withheld prices", "utf-8")
    job.passes("Keep")
    assert b"withheld prices" not in (job.temp / "kept/cache.enc").read_bytes()
    assert (start("key").root / ".harness/rows").read_text("utf-8") == "withheld prices"
    assert not (start("another").root / ".harness/rows").exists()


@pytest.mark.slow
def test_only_a_changed_site_is_deployed(laptop, start):
    def deploys():
        job = start()
        job.passes("Run", "Push", "Compare", "Note", "Keep")
        return (job.temp / "output").exists()

    assert [deploys(), deploys()] == [True, False]
    (laptop.path / "lab.yaml").write_text("name: Renamed", "utf-8")
    push(laptop)
    assert deploys()


def test_the_summary_tells_of_a_failing_feed_as_plain_text(laptop, start):
    (laptop.path / "lab.yaml").write_text("feeds: [{kind: url, name: sheet, url_env: SHEET}]", "utf-8")
    push(laptop)
    job = start()
    assert job.step("Run").returncode == 1
    job.passes("Summary")
    lines = (job.temp / "summary").read_text("utf-8").splitlines()
    assert any("sheet: SHEET is not set" in line for line in lines)
    assert all(line.startswith("    ") for line in lines)


def test_the_install_says_when_it_has_no_source(start):
    failed = start().step("Install")
    assert (failed.returncode, "HARNESS_SOURCE" in failed.stdout) == (1, True)
