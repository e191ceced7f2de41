"""The package as the workflow installs it: away from the checkout, with only what it depends on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from harness.commands.workflow import write_workflow

PROJECT = Path(__file__).parents[1]
EXPORT = "uv export --no-dev --no-hashes --no-emit-project --no-header --no-annotate --frozen"

pytestmark = pytest.mark.skipif(
    not (shutil.which("uv") and shutil.which("bash") and (PROJECT / ".git").exists()),
    reason="needs uv, bash and a git checkout",
)


def test_the_versions_that_the_workflow_installs_are_those_of_the_lock():
    shipped = "harness/commands/requirements.txt"
    locked = subprocess.check_output(EXPORT.split(), cwd=PROJECT, text=True)
    assert (PROJECT / shipped).read_text("utf-8") == locked, f"Run: {EXPORT} > {shipped}"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_and_the_python_examples_run_when_installed(tmp_path, source):
    venv = tmp_path / "venv"
    environment = os.environ | {"VIRTUAL_ENV": str(venv), "PYTHONPATH": ""}

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    if source == "wheel":
        run("uv", "build", "--wheel", "--out-dir", tmp_path, PROJECT)
    environment["SOURCE"] = str(next(tmp_path.glob("*.whl"), f"git+{PROJECT.as_uri()}"))
    run("uv", "venv", "--python", sys.executable, venv)
    steps = yaml.safe_load(write_workflow(tmp_path).read_bytes())["jobs"]["run"]["steps"]
    run("bash", "-ec", next(step["run"] for step in steps if step.get("name") == "Install harness"))
    run("uv", "pip", "check")

    assert "Contradicted" in run(venv / "bin/harness", "demo")
    for command in (["new", "props", "--template", "props"], ["publish"], ["verify"]):
        run(venv / "bin/harness", *command, "--lab", "demo-lab")
    assert (tmp_path / "demo-lab/site/index.html").is_file()
    assert list(venv.glob("lib/*/site-packages/harness/ledger/stamps/roots/*.pem"))
    # DataFrames go in and come out with no pyarrow.
    assert not list(venv.glob("lib/*/site-packages/pyarrow"))
    run(venv / "bin/python", "-m", "doctest", PROJECT / "docs/python.md")
