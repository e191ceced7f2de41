"""Times whole processes, checks their figures against a peer's, and prints the table of docs/speed.md.

    python benchmarks/speed.py BASELINES [--seed N] [--only PART ...]

BASELINES is a folder that holds `make_season.py`, `notebook.py` and `polars_peer.py`. Linux and macOS only.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

HARNESS = Path(sys.executable).with_name("harness")
TABLES = ("games", "forecasts", "prices", "results", "stats")
FILES, DAYS_TO_TIME = 400, 10


@dataclass
class Cost:
    seconds: float
    cpu: float
    megabytes: float
    printed: str


def measure(*command):
    with tempfile.TemporaryFile() as out:
        began = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=out, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if status:
            raise SystemExit(f"Failed: {' '.join(map(str, command))}")
        out.seek(0)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, out.read().decode())


def typical(costs):
    costs = list(costs)
    seconds, cpu = (statistics.median(getattr(cost, name) for cost in costs) for name in ("seconds", "cpu"))
    return Cost(seconds, cpu, max(cost.megabytes for cost in costs), costs[-1].printed)


def harness(lab, *arguments):
    return measure(HARNESS, *arguments, "--lab", lab, "--json")


def aside(*arguments):
    """Set-up runs in a process of its own, since a child's peak memory starts from its parent's."""
    return measure(sys.executable, Path(__file__).with_name("labs.py"), *arguments).printed


def row(work, cost, beside=""):
    figures = f"{cost.seconds:.2f} s | {cost.cpu:.2f} s | {cost.megabytes:,.0f} MB"
    print(f"| {work} | {figures} | {beside} |", flush=True)


def files(place):
    return [path for name in TABLES for path in sorted(place.glob(f"{name}*.csv"))]


class Bench:
    def __init__(self, baselines, folder, options):
        self.baselines, self.folder, self.options = baselines, folder, options

    @cached_property
    def season(self):
        """Its folder, which also holds it split into `day`, `before` and `pieces`."""
        place = self.folder / "season"
        sizes = [f"--games={self.options.games}", "--props=25", "--snapshots=10"]
        measure(
            sys.executable, self.baselines / "make_season.py", place, *sizes, f"--seed={self.options.seed}"
        )
        aside("split", place, FILES)
        os.sync()
        return place

    def lab(self):
        lab = Path(tempfile.mkdtemp(dir=self.folder))
        harness(lab, "init")
        shutil.copy(self.season / "season.yaml", lab / "protocols")
        harness(lab, "freeze", "season")
        return lab

    def from_the_same_state(self, lab, *arguments, times=3):
        """Each time in the same folder, since a feed knows its files by their paths."""
        saved, costs = shutil.copytree(lab, self.folder / "saved", copy_function=_link_if_sealed), []
        for _ in range(times):
            os.sync()
            costs.append(harness(lab, *arguments))
            shutil.rmtree(lab)
            shutil.copytree(saved, lab, copy_function=_link_if_sealed)
        shutil.rmtree(saved)
        return typical(costs)

    def baseline(self, script, called):
        """Times a script, and gives what checks and prints a cost beside it."""
        theirs = typical(measure(sys.executable, self.baselines / script, self.season) for _ in range(3))
        row(f"The {called}", theirs)

        def beside(work, cost):
            found = json.loads(cost.printed)["gradings"][0]["hypotheses"]["beats-market"]
            for name, expected in json.loads(theirs.printed).items():
                if not math.isclose(found[name], expected, rel_tol=1e-9):
                    raise SystemExit(f"{name} is {found[name]}, and the {called} finds {expected}")
            row(work, cost, f"{theirs.seconds / cost.seconds:.1f}x the {called}'s speed")

        return beside

    def grade(self):
        beside_the_notebook, lab = self.baseline("notebook.py", "notebook"), self.lab()
        harness(lab, "add", *files(self.season))
        beside_the_notebook("The first `grade`", self.from_the_same_state(lab, "grade"))
        shutil.rmtree(lab)

    def run(self):
        beside_the_peer = self.baseline("polars_peer.py", "peer")
        lab, inbox = (
            self.lab(),
            shutil.copytree(self.season / "before", self.folder / "inbox", copy_function=os.link),
        )
        (lab / "lab.yaml").write_text(
            json.dumps({"feeds": [{"kind": "folder", "path": str(inbox)}]}), "utf-8"
        )
        harness(lab, "run")
        for file in files(self.season / "day"):
            shutil.copy2(file, inbox / f"last-{file.name}")
        # A feed waits for a file that has only just been written.
        time.sleep(3)
        beside_the_peer("`run`, with one more day", self.from_the_same_state(lab, "run"))
        kept = (lab / ".harness").rename(self.folder / "cache")
        beside_the_peer("The same, with no cache", self.from_the_same_state(lab, "run"))
        kept.rename(lab / ".harness")
        harness(lab, "run")
        beside_the_peer("`run`, with nothing new", typical(harness(lab, "run") for _ in range(5)))
        row("`verify`", typical(harness(lab, "verify") for _ in range(3)))
        shutil.rmtree(lab)

    def add(self):
        one, many = (harness(self.lab(), "add", *files(self.season / name)) for name in ("before", "pieces"))
        row("`add`, with the prices in one file", one)
        row(
            f"`add`, with them in {FILES} files",
            many,
            f"{many.seconds / one.seconds:.1f}x the time of one file",
        )

    def daily(self):
        lab, days = self.folder / "daily", self.options.days
        seconds = json.loads(aside("daily", lab, days, self.options.seed))
        for first in (2, days - DAYS_TO_TIME + 1):
            took = statistics.median(seconds[first - 1 :][:DAYS_TO_TIME])
            print(
                f"| Daily lab: `Lab.run`, days {first} to {first + DAYS_TO_TIME - 1} | {took:.2f} s | | | |"
            )
        cost = harness(lab, "verify", "--recompute")
        reports = len(list(lab.glob("results/gradings/*/*.json")))
        row(
            f"Daily lab: `verify --recompute`, {reports} reports",
            cost,
            f"{1000 * cost.cpu / reports:.0f} ms of CPU each",
        )


def _link_if_sealed(source, target):
    """A sealed batch is large, and never changes."""
    (os.link if "/results/batches/" in source else shutil.copy2)(source, target)


if __name__ == "__main__":
    parts = ["grade", "run", "add", "daily"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("baselines", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=2500, help="each has about 4,000 prices")
    parser.add_argument("--days", type=int, default=40, help="of the daily lab")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    # Both sides run from compiled bytecode, as they would on a user's machine.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Work | Time | CPU time | Peak memory | Compared |\n|:--|--:|--:|--:|:--|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.baselines, Path(scratch), options)
        for part in options.only:
            getattr(bench, part)()
