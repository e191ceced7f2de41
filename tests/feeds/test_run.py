import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from harness import Lab
from harness.commands import run as running
from harness.commands.workflow import write_workflow
from harness.errors import CheckError, Problem
from harness.ledger import batches
from harness.ledger.cache import Cache
from harness.ledger.protocols import standing_batches
from harness.model.times import system_clock
from tests.feeds.labs import PROMPT, FedLab
from tests.feeds.publishers import FAULTS, HOUR, KEY, Clock, Game, OddsApi
from tests.feeds.test_docs import blocks

pytestmark = pytest.mark.slow

FORECAST = "game,forecaster,market,outcome,prob\n{},model,moneyline,home,0.6\n"


def test_two_runs_at_once_seal_once_and_exit_1_for_a_failed_feed(tmp_path, publisher):
    lab = Lab(tmp_path)
    lab.init()
    publisher.routes |= {"/good.csv": FORECAST.format("g1"), "/bad.csv": FAULTS["bad key"]}
    feeds = [{"kind": "url", "name": name, "url": f"{publisher.url}/{name}.csv"} for name in ("bad", "good")]
    (tmp_path / "lab.yaml").write_text(yaml.safe_dump({"feeds": feeds}), encoding="utf-8")
    command = [sys.executable, "-m", "harness", "run", "--lab", tmp_path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen([*command, "--json"], **pipes) as other:
        (text, errors), (document, _) = one.communicate(), other.communicate()
    ledger = lab.open().ledger
    assert (one.returncode, other.returncode) == (1, 1)
    assert [entry.data["feed"] for entry in ledger.entries if entry.data.get("feed")] == ["good"]
    assert ledger.head.hash in text
    assert ledger.head.hash in json.loads(document)["head"]
    assert "Error: bad: The publisher refused the call with status 401." in errors
    assert KEY not in text + errors + document
    assert (tmp_path / "site/index.html").is_file()


def test_a_grading_that_fails_is_reported_and_the_site_is_still_built(lab, monkeypatch):
    def fail(_, **options):
        raise CheckError(Problem("The disk is full."))

    monkeypatch.setattr(running, "grade", fail)
    result = running.run(lab.workspace, PROMPT)
    assert (result["ok"], result["errors"]) == (False, ["The disk is full."])
    assert Path(result["site"], "index.html").is_file()


@pytest.fixture
def job(tmp_path):
    """A laptop's lab, its remote, and a shallow checkout in which to run the workflow's own steps."""
    if os.name == "nt" or not (shutil.which("bash") and shutil.which("git")):
        pytest.skip("needs git and a POSIX bash")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": str(tmp_path), "RUNNER_TEMP": str(tmp_path), "HARNESS_KEY": ""}

    def shell(folder, script):
        steps = yaml.safe_load(write_workflow(tmp_path).read_bytes())["jobs"]["run"]["steps"]
        script = next((step["run"] for step in steps if step.get("name") == script), script)
        options = {"cwd": tmp_path / folder, "env": environment, "capture_output": True, "encoding": "utf-8"}
        return subprocess.run(["bash", "-e", "-c", script], **options)

    Lab(tmp_path / "laptop").init()
    made = shell(
        ".",
        """git config --global user.name Test; git config --global user.email test@example.org
        git init -q --bare -b main remote; cd laptop; git init -q -b main; git add .; git commit -qm Start
        git remote add origin ../remote; git push -qu origin main; cd ..
        git clone -q --depth 1 "file://$PWD/remote" job""",
    )
    assert made.returncode == 0, made.stderr
    return shell


@pytest.mark.parametrize("script", ["Forecast", "sh run.sh"])
def test_the_tutorials_model_forecasts_under_either_scheduler(job, tmp_path, publisher, script):
    lab = FedLab(tmp_path / "job", Clock(system_clock()))
    start = lab.clock() + 20 * HOUR
    publisher.routes["*"] = OddsApi(lab.clock, [Game("a1", start)])
    lab.set_feeds({"kind": "odds-api", "base_url": publisher.url})
    (lab.root / "protocols").mkdir(exist_ok=True)
    lab.freeze(sample={"from": f"{start - 24 * HOUR:%F}", "to": f"{start + 48 * HOUR:%F}"})
    (lab.root / "model.py").write_text(blocks("scheduling.md", "python")[0], encoding="utf-8")
    (lab.root / "run.sh").write_text(blocks("scheduling.md", "sh")[0], encoding="utf-8")
    (tmp_path / ".harness-keys").write_text(f"export ODDS_API_KEY={KEY}\n", encoding="utf-8")
    if script == "Forecast":
        lab.collect()
    done = job("job", script)
    assert done.returncode == 0, done.stderr
    ledger = Lab(lab.root).open().ledger
    forecasts = batches.load(ledger, standing_batches(ledger.entries), "forecasts", Cache())
    assert forecasts.select("game", "forecaster", "outcome", "prob").row(0) == ("a1", "model", "home", 0.55)
    assert job("remote", "git rev-list --count main").stdout == ("1\n" if script == "Forecast" else "2\n")
