"""Times whole processes beside a baseline script, checks that the figures agree, and reports peak memory.

    python benchmarks/speed.py BASELINES [--seed N] [--only PART ...]

BASELINES is a folder that holds `make_season.py` and `notebook.py`. Linux and macOS only.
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
from pathlib import Path

HARNESS = Path(sys.executable).with_name("harness")
SMALL, MEDIUM, LARGE = (272, 0, 6), (250, 25, 10), (2500, 25, 10)
TABLES = ("games", "forecasts", "prices", "results", "stats")


@dataclass
class Cost:
    seconds: float
    megabytes: float
    printed: str = ""

    def __add__(self, other):
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes), other.printed)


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
        return Cost(
            seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), out.read().decode()
        )


def typical(costs):
    costs = list(costs)
    return Cost(
        statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs), costs[-1].printed
    )


def harness(lab, *arguments):
    return measure(HARNESS, *arguments, "--lab", lab, "--json")


def aside(*arguments):
    """Set-up runs in a process of its own, since a child's peak memory starts from its parent's."""
    return measure(sys.executable, Path(__file__).with_name("labs.py"), *arguments).printed


def row(work, ours, theirs=None):
    against = (
        f"{theirs.seconds / ours.seconds:.1f}x | {ours.megabytes / theirs.megabytes:.0%}"
        if theirs
        else "– | –"
    )
    print(f"| {work} | {ours.seconds:.2f} s | {ours.megabytes:,.0f} MB | {against} |", flush=True)


class Bench:
    def __init__(self, baselines, folder, seed):
        self.baselines, self.folder, self.seed = baselines, folder, seed
        self.seasons = {}

    def season(self, shape):
        """A season's folder, and what the baseline costs and finds on it."""
        if shape not in self.seasons:
            place = self.folder / f"season-{shape[0]}-{shape[1]}"
            sizes = [f"--{name}={n}" for name, n in zip(("games", "props", "snapshots"), shape, strict=True)]
            measure(sys.executable, self.baselines / "make_season.py", place, *sizes, f"--seed={self.seed}")
            notebook = typical(
                measure(sys.executable, self.baselines / "notebook.py", place) for _ in range(3)
            )
            row(f"`notebook.py`, {self.rows(place)} price rows", notebook)
            self.seasons[shape] = place, notebook
        return self.seasons[shape]

    @staticmethod
    def rows(place):
        with (place / "prices.csv").open("rb") as file:
            return f"{sum(1 for _ in file) - 1:,}"

    def lab(self, place):
        lab = Path(tempfile.mkdtemp(dir=self.folder))
        harness(lab, "init")
        shutil.copy(place / "season.yaml", lab / "protocols")
        harness(lab, "freeze", "season")
        return lab

    def repeated(self, lab, work, times=3):
        """The cost of work that changes a lab, each time on a fresh copy."""
        costs = []
        for _ in range(times):
            copy = shutil.copytree(lab, self.folder / "copy")
            os.sync()
            costs.append(work(copy))
            shutil.rmtree(copy)
        return typical(costs)

    def graded(self, lab, notebook):
        return agreeing(self.repeated(lab, lambda copy: harness(copy, "grade")), notebook)

    def small(self):
        place, notebook = self.season(SMALL)
        lab = self.lab(place)
        row(
            "`add`, small season",
            self.repeated(lab, lambda copy: harness(copy, "add", *files(place))),
            notebook,
        )
        harness(lab, "add", *files(place))
        row("First `grade`, small season", self.graded(lab, notebook), notebook)
        row("`--help`", typical(measure(HARNESS, "--help") for _ in range(5)), notebook)
        for label in ("", ", 10,000 entries"):
            if label:
                aside("pad", lab, 10_000)
                row("`grade` after an `add`, 10,000 entries", self.graded(lab, notebook), notebook)
            harness(lab, "grade")
            for command, state in (("grade", " with nothing new"), ("status", "")):
                row(f"`{command}`{state}{label}", typical(harness(lab, command) for _ in range(5)), notebook)

    def whole(self, shape, label):
        place, notebook = self.season(shape)
        lab = self.lab(place)
        row(f"`add`, {label}", self.repeated(lab, lambda copy: harness(copy, "add", *files(place))), notebook)
        harness(lab, "add", *files(place))
        row(f"First `grade`, {label}", self.graded(lab, notebook), notebook)
        row(f"`verify`, {label}", typical(harness(lab, "verify") for _ in range(3)), notebook)
        shutil.rmtree(lab / ".harness")
        row(f"First `grade` with no cache, {label}", self.graded(lab, notebook), notebook)
        shutil.rmtree(lab)

    def large(self):
        self.whole(MEDIUM, "medium season")
        self.whole(LARGE, "large season")

    def daily(self, shape=LARGE, pieces=1, label="large season"):
        place, notebook = self.season(shape)
        lab, parts = self.lab(place), self.folder / "parts"
        aside("split", place, parts, pieces)
        adding = harness(lab, "add", *files(parts / "before"))
        if pieces > 1:
            row(f"`add`, {label}", adding, notebook)
            row(f"First `grade`, {label}", self.repeated(lab, lambda copy: harness(copy, "grade")), notebook)
            row(f"`verify`, {label}", typical(harness(lab, "verify") for _ in range(3)), notebook)
        harness(lab, "grade")
        day = files(parts / "day")
        cost = self.repeated(lab, lambda copy: harness(copy, "add", *day) + harness(copy, "grade"))
        row(f"`add` one more day and `grade`, {label}", agreeing(cost, notebook), notebook)
        shutil.rmtree(lab)
        shutil.rmtree(parts)

    def batches(self):
        self.daily(MEDIUM, 250, "medium season in 250 files")
        self.daily(LARGE, 2500, "large season in 2,500 files")

    def rest(self):
        for work, kind, size, command in (
            ("`grade`, 5 protocols", "protocols", 5, ["grade"]),
            ("`grade`, 50 protocols", "protocols", 50, ["grade"]),
            ("`grade`, leaderboard of 20 services", "services", 20, ["grade"]),
            ("`grade`, leaderboard of 200 services", "services", 200, ["grade"]),
            ("`grade`, 31 by 31 beta grid on 10,000 games", "grid", 10_000, ["grade"]),
            ("`power`, 10,000 games", "grid", 10_000, ["power", "study"]),
            ("`publish`, 1,000 reports", "reports", 1_000, ["publish"]),
        ):
            lab = self.folder / f"{kind}-{size}"
            if not lab.exists():
                aside(kind, lab, size, self.seed)
            row(work, self.repeated(lab, lambda copy, command=command: harness(copy, *command)))
            inside = self.repeated(lab, lambda copy, command=command: through_python(copy, *command))
            row(f"The same through `Lab.{command[0]}`, after imports", inside)
        for name, seconds in json.loads(aside("time_odds", 1_000_000, self.seed)).items():
            print(f"| {name}, a million markets | {seconds:.2f} s | – | – | – |")


def through_python(lab, *command):
    cost = measure(sys.executable, Path(__file__).with_name("labs.py"), "call", lab, *command)
    return Cost(float(cost.printed), cost.megabytes)


def files(place):
    return [path for name in TABLES for path in sorted(place.glob(f"{name}*.csv"))]


def agreeing(ours, notebook):
    found = json.loads(ours.printed)["gradings"][0]["hypotheses"]["beats-market"]
    for name, expected in json.loads(notebook.printed).items():
        if not math.isclose(found[name], expected, rel_tol=1e-9):
            raise SystemExit(f"{name} is {found[name]}, and the baseline finds {expected}")
    return ours


if __name__ == "__main__":
    parts = ["small", "large", "daily", "batches", "rest"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("baselines", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    # Both sides run from compiled bytecode, as they would on a user's machine.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Work | Time | Peak memory | Faster by | Share of its memory |\n|:--|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.baselines, Path(scratch), options.seed)
        for part in options.only:
            getattr(bench, part)()
