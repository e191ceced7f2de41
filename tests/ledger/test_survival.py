"""Writers run in a process of their own, which forks them: pytest's has threads, and starts slowly."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def ordeal(name, root):
    command = [sys.executable, "-m", "tests.ledger.ordeals", name, str(root)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
def test_200_random_kills_lose_nothing_acknowledged_and_leave_nothing_half_written(tmp_path):
    tally = ordeal("kills", tmp_path)
    assert tally["kills"] == 200
    assert (tally["lost"], tally["problems"]) == ([], [])
    # The kills did land in the middle of writes.
    assert min(tally["acknowledged"], tally["interrupted"]) >= 20


def test_8_writers_and_a_reader_at_once_lose_nothing(tmp_path):
    tally = ordeal("crowd", tmp_path)
    assert tally["acknowledged"] == tally["sealed"] == 8 * 20
    assert (tally["lost"], tally["problems"]) == ([], [])
