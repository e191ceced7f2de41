"""Builds the files and labs that `speed.py` times."""

import json
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import yaml

from harness import Lab

FIRST = datetime(2025, 1, 5, 19, tzinfo=UTC)
GAMES, BOOKS, SERVICES = 8, 6, 5
MODEL, MARKET = {"kind": "submitted"}, {"kind": "market", "at": "1h"}
CLAIM = {"claim": "The model is better.", "forecaster": "model", "against": "market"}
PROTOCOLS = {
    "brier": {"hypotheses": {"claim": CLAIM}},
    "log": {"hypotheses": {"claim": CLAIM | {"score": "log"}}},
    "adds": {"hypotheses": {"claim": CLAIM | {"expect": "adds_information"}}},
    "board": {
        "forecasters": {"services": MODEL | {"name": "*"}, "market": MARKET},
        "describe": {"leaderboard": True},
    },
}


def split(season, pieces):
    """Write the last day to `day`, and the rest to `before` and, with its prices cut up, to `pieces`."""
    tables = {path.stem: pl.read_csv(path, infer_schema=False) for path in sorted(Path(season).glob("*.csv"))}
    date = pl.col("start").str.head(10)
    last = pl.col("game").is_in(tables["games"].filter(date == date.max())["game"].implode())
    day, before, cut = folders = [Path(season, name) for name in ("day", "before", "pieces")]
    for folder in folders:
        folder.mkdir()
    for name, rows in tables.items():
        rows.filter(last).write_csv(day / f"{name}.csv")
        rows, count = rows.filter(~last), int(pieces) if name == "prices" else 1
        rows.write_csv(before / f"{name}.csv")
        rows = rows.sort("quoted_at", maintain_order=True) if count > 1 else rows
        for n, piece in enumerate(rows.iter_slices(-(-rows.height // count))):
            piece.write_csv(cut / f"{name}{n:04}.csv")


def daily(root, days, seed):
    """Run a forward lab once a day, and print the seconds that each run took."""
    rng, now = np.random.default_rng(int(seed)), FIRST - timedelta(days=2)
    lab = Lab(root, clock=lambda: now)
    lab.init()
    for name, keys in PROTOCOLS.items():
        protocol = {
            "title": name,
            "seen": "Nothing.",
            "sample": {"league": "sim", "from": "2025-01-01", "to": "2025-12-31"},
            "forecasters": {"model": MODEL, "market": MARKET},
        }
        (lab.path / "protocols" / f"{name}.yaml").write_text(yaml.safe_dump(protocol | keys), "utf-8")
        lab.freeze(name)
    seconds = []
    for day in range(int(days)):
        start = FIRST + timedelta(days=day)
        *before, results = _tables(rng, day, start)
        now = start - timedelta(minutes=90)
        lab.add(before)
        now = start + timedelta(hours=4)
        lab.add(results)
        began = time.perf_counter()
        assert lab.run()["ok"]
        seconds.append(time.perf_counter() - began)
    print(json.dumps(seconds))


def _tables(rng, day, start):
    ids, chance = [f"day{day}-{n}" for n in range(GAMES)], rng.uniform(0.25, 0.75, GAMES)
    home, away = rng.permutation([f"Team {n}" for n in range(30)])[: 2 * GAMES].reshape(2, -1)
    question = {"game": ids, "market": "moneyline"}

    def guess(noise):
        return (chance + rng.uniform(-noise, noise, GAMES)).round(3)

    games = pl.DataFrame({"game": ids, "league": "sim", "start": start, "home": home, "away": away})
    prices = pl.concat(
        pl.DataFrame(
            question
            | {"book": f"book{book}", "quoted_at": start - timedelta(hours=hours)}
            | {"outcome": side, "price": (0.96 / prob).round(2)}
        )
        for book in range(BOOKS)
        for hours in (12, 6, 2)
        for fair in [guess(0.02)]
        for side, prob in (("home", fair), ("away", 1 - fair))
    )
    forecasts = pl.concat(
        pl.DataFrame(question | {"forecaster": name, "outcome": "home", "prob": guess(0.1)})
        for name in ("model", *(f"Service {n}" for n in range(SERVICES)))
    )
    results = pl.DataFrame({"game": ids, "winner": np.where(rng.random(GAMES) < chance, "home", "away")})
    return games, prices, forecasts, results


if __name__ == "__main__":
    {"split": split, "daily": daily}[sys.argv[1]](*sys.argv[2:])
