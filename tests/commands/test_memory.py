import json
import subprocess
import sys

import pytest

from harness import CheckError
from harness.workspace.memory import check_room
from tests.kit import frame, season


@pytest.mark.parametrize(
    ("available", "container", "fits"),
    [(4_000, "max", True), (2_000, "max", False), (4_000, "2000000", False)],
)
def test_files_larger_than_the_free_memory_are_refused_unread(tmp_path, available, container, fits):
    for name, text in {
        "proc/meminfo": f"MemTotal: 9000 kB\nMemAvailable:  {available} kB\nSwapFree:  100 kB\n",
        "sys/fs/cgroup/memory.max": f"{container}\n",
        "prices.csv": "x" * 1_500_000,
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "ascii")
    try:
        check_room([tmp_path / "prices.csv"] * 2, tmp_path)
        said = None
    except CheckError as error:
        said = error.problems[0].cause
    assert said == (None if fits else "Reading this needs over 3 MB of memory, and 2 MB is free.")


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")
@pytest.mark.parametrize(("megabytes", "fits"), [(150, False), (64_000, True)])
def test_under_a_memory_limit_add_works_or_says_why_not(world, megabytes, fits):
    frame([game.listing() for game in season(3)]).write_csv(file := world.root / "games.csv")
    script = f'ulimit -v {megabytes * 1000} && exec "$@"'
    command = ["sh", "-c", script, "sh", sys.executable, "-m", "harness", "add", file, "--json"]
    done = subprocess.run(command, cwd=world.root, capture_output=True, text=True, timeout=60)
    said = json.loads(done.stdout)
    if fits:
        assert (done.returncode, said["batches"][0]["rows"]) == (0, {"games": 3})
    else:
        assert (done.returncode, "for want of memory" in said["errors"][0]["cause"]) == (1, True)
    assert world.at(world.lab.open().ledger.head.time).lab.verify()["ok"]
