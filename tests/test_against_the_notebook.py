"""Simulated seasons against an independent pandas and statsmodels script."""

import json
import shutil
import subprocess
import sys

import pytest

from harness import Lab

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("shape", [[], ["--games", "500", "--props", "12"]], ids=["moneylines", "props"])
def test_the_figures_match_the_notebooks(shared, tmp_path, shape):
    season = tmp_path / "season"
    subprocess.run([sys.executable, shared / "bench/make_season.py", season, *shape], check=True)
    expected = json.loads(subprocess.check_output([sys.executable, shared / "bench/notebook.py", season]))
    lab = Lab(tmp_path / "lab")
    lab.init()
    shutil.copy(season / "season.yaml", tmp_path / "lab/protocols")
    lab.add(sorted(season.glob("*.csv")))
    lab.freeze("season")
    found = lab.grade()["gradings"][0]["hypotheses"]["beats-market"]
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-9)
