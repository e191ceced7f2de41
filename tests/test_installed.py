"""The package as a user installs it, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_and_publishes_when_installed(tmp_path, source):
    if not (uv := shutil.which("uv")) or not (PROJECT / ".git").exists():
        pytest.skip("needs uv and a git checkout")
    if source == "wheel":
        subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, PROJECT], check=True)
    package = next(tmp_path.glob("*.whl"), f"git+{PROJECT.as_uri()}")
    target = tmp_path / "installed"
    subprocess.run(
        [
            uv,
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--python",
            sys.executable,
            "--target",
            target,
            package,
        ],
        check=True,
    )

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(target)}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    assert str(target) in run("-c", "import harness; print(harness.__file__)")
    assert "Contradicted" in run("-m", "harness", "demo")
    for command in (["new", "props", "--template", "props"], ["publish"], ["verify"]):
        run("-m", "harness", *command, "--lab", "demo-lab")
    assert (tmp_path / "demo-lab/site/index.html").is_file()
    assert list(target.glob("harness/ledger/stamps/roots/*.pem"))
