"""The credits and the repository growth of a busy month in each league: `python -m benchmarks.feeds`.

Credits come from the feed's own rules. Growth is measured in git on some days of a simulated NBA lab,
and scaled to each league's calls and games.
"""

import os
import subprocess
from bisect import bisect_right
from collections import Counter
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.feeds.budget import FREE_PLAN, Costs
from harness.feeds.estimate import DAYS, MONTHS, half_hourly, spend
from harness.model.leagues import LEAGUES
from harness.protocol.forecasters import Consensus
from tests.feeds import season
from tests.feeds.labs import make_lab
from tests.feeds.publishers import KEY, serving

MEASURED_DAYS, HOURS = 4, (9, 15, 19, 21, 22.5, 23.5)
BOOKS = 10
AN_HOUR_BEFORE = Consensus(kind="market", at="1h")


class Sizes(NamedTuple):
    """Packed bytes."""

    price: float
    # A call's entries, with its commit.
    call: float
    # Pages, results and the rest, for each day with games.
    day: float


def git(root: Path, *arguments: str, given: str | None = None) -> str:
    command = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org", *arguments]
    return subprocess.run(command, cwd=root, input=given, capture_output=True, check=True, text=True).stdout


def measure(root: Path) -> Sizes:
    os.environ |= {"ODDS_API_KEY": KEY, "HARNESS_KEY": KEY, "HARNESS_EPHEMERAL": "1", "no_proxy": "127.0.0.1"}
    lab, games = make_lab(root), season.nba_month()
    books = tuple(f"book{number}" for number in range(BOOKS))
    api = season.Books(lab.clock, games, books, "basketball_nba", ahead=timedelta(days=2))
    with serving() as publisher:
        season.serve(publisher, api, espn=season.Espn(lab.clock, games))
        lab.set_feeds(*({"kind": kind, "base_url": publisher.url} for kind in ("odds-api", "espn")))
        lab.freeze(sample={"league": "nba", "from": "2027-11-01", "to": "2027-11-30"})
        git(root, "init")
        git(root, "add", ".")
        git(root, "commit", "--message", "Freeze")
        frozen = git(root, "rev-parse", "HEAD").strip()
        for at in (
            season.FIRST + timedelta(day, hours=hour) for day in range(MEASURED_DAYS) for hour in HOURS
        ):
            season.job(lab, lambda _: 0.5, at)
            git(root, "add", ".")
            git(root, "commit", "--allow-empty", "--message", "Collect and grade")
    git(root, "gc")
    objects = git(root, "rev-list", "--objects", f"{frozen}..HEAD")
    sizes: Counter[str] = Counter()
    prices = [part for batch in lab.batches for part in batch.data["parts"] if part["table"] == "prices"]
    for line in git(root, "cat-file", "--batch-check=%(objectsize:disk) %(rest)", given=objects).splitlines():
        size, _, path = line.partition(" ")
        daily = path.startswith(("reports/", "results/gradings/", "results/batches/", "results/encrypted/"))
        sizes["price" if any(part["sha256"] in path for part in prices) else "day" if daily else "call"] += (
            int(size)
        )
    rows = sum(part["rows"] for part in prices)
    return Sizes(sizes["price"] / rows, sizes["call"] / len(api.calls), sizes["day"] / MEASURED_DAYS)


def row(league: str, sizes: Sizes) -> str:
    month, starts = MONTHS[league], MONTHS[league].schedule()
    runs, alone, beside = half_hourly(starts), Costs(1, 0, 2), Costs(1, 0, 0)
    freshest = [
        spend(starts, runs, [AN_HOUR_BEFORE], costs).credits for costs in (alone, beside, Costs(0, 1, 0))
    ]
    paced = spend(starts, runs, [AN_HOUR_BEFORE], alone, plan=FREE_PLAN)
    ages = [age / timedelta(minutes=1) for age in paced.ages(starts, AN_HOUR_BEFORE) if age is not None]
    # Books list a daily league two days ahead, and a weekly one two weeks.
    ahead = timedelta(days=2 if month.days == DAYS else 14)
    quotes = BOOKS * 2 * 3 if LEAGUES[league].sport == "soccer" else BOOKS * 2
    calls = paced.calls[None]
    listed = sum(bisect_right(starts, call + ahead) - bisect_right(starts, call) for call in calls)
    growth = listed * quotes * sizes.price + len(calls) * sizes.call + month.days * sizes.day
    cells = [*freshest[:2], paced.credits, round(median(ages)), round(max(ages)), freshest[2]]
    return (
        f"| `{league}` | {month.games:,} | {' | '.join(f'{cell:,}' for cell in cells)} | {growth / 1e6:.1f} |"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        measured = measure(Path(folder))
    print(measured, *(row(league, measured) for league in MONTHS), sep="\n")
