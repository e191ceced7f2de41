"""Builds the labs that `speed.py` times, and times calls from inside Python."""

import importlib
import json
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import yaml

from harness import Lab, odds

FIRST = datetime(2025, 1, 5, tzinfo=UTC)
MARKET = {"kind": "market", "at": "close"}


def pad(lab, entries):
    """One small price batch an entry, as from a feed, at a moment that the protocol does not use."""
    quote = {
        "game": "g000000",
        "book": "extra",
        "market": "moneyline",
        "outcome": ["home", "away"],
        "quoted_at": "open",
    }
    Lab(lab).add([pl.DataFrame(quote | {"price": [1.5 + n / 1e5, 2.5]}) for n in range(int(entries))])


def split(season, out, pieces):
    """Write a season's last day to `day`, and the rest to `before`, its prices in pieces as they came."""
    tables = {path.stem: pl.read_csv(path, infer_schema=False) for path in sorted(Path(season).glob("*.csv"))}
    date = pl.col("start").str.head(10)
    last = pl.col("game").is_in(tables["games"].filter(date == date.max())["game"].implode())
    day, before = Path(out, "day"), Path(out, "before")
    for folder in (day, before):
        folder.mkdir(parents=True)
    for name, rows in tables.items():
        rows.filter(last).write_csv(day / f"{name}.csv")
        rows, count = rows.filter(~last), int(pieces) if name == "prices" else 1
        rows = rows.sort("quoted_at", maintain_order=True) if count > 1 else rows
        for n, piece in enumerate(rows.iter_slices(-(-rows.height // count))):
            piece.write_csv(before / f"{name}{n:04}.csv")


def _lab(root, games, seed, services=("model",), results=True):
    rng, lab = np.random.default_rng(int(seed)), Lab(root, clock=lambda: FIRST)
    lab.init()
    chance, ids = rng.uniform(0.2, 0.8, games), [f"g{n}" for n in range(games)]
    starts = [FIRST + timedelta(days=1 + 340 * n / games) for n in range(games)]
    question = {"game": ids, "market": "moneyline"}
    lab.add(
        pl.DataFrame({"game": ids, "league": "sim", "start": starts, "home": ids, "away": "Visitors"}),
        pl.concat(
            pl.DataFrame(
                question | {"book": "one", "quoted_at": "close", "outcome": side, "price": 0.96 / prob}
            )
            for side, prob in (("home", chance), ("away", 1 - chance))
        ),
        pl.concat(
            pl.DataFrame(
                question
                | {
                    "forecaster": name,
                    "outcome": "home",
                    "price": 1 / chance,
                    "prob": chance + rng.uniform(-0.1, 0.1, games),
                }
            )
            for name in services
        ),
    )
    won = pl.DataFrame({"game": ids, "winner": np.where(rng.random(games) < chance, "home", "away")})
    if results:
        lab.add(won)
    return lab, won, starts


def _freeze(lab, name="study", **keys):
    protocol = {
        "title": name,
        "mode": "retrospective",
        "seen": "All of it.",
        "sample": {"league": "sim", "from": "2025-01-01", "to": "2025-12-31"},
        "forecasters": {"model": {"kind": "submitted"}, "market": MARKET},
        "hypotheses": {"claim": {"claim": "It is better.", "forecaster": "model", "against": "market"}},
    }
    (lab.path / "protocols" / f"{name}.yaml").write_text(yaml.safe_dump(protocol | keys), encoding="utf-8")
    lab.freeze(name)


def protocols(root, count, seed):
    lab, _, _ = _lab(root, 272, seed)
    for n in range(int(count)):
        _freeze(lab, f"study-{n}")


def services(root, count, seed):
    lab, _, _ = _lab(root, 1_000, seed, [f"Service {n}" for n in range(int(count))])
    forecasters = {"services": {"kind": "submitted", "name": "*"}, "market": MARKET}
    _freeze(lab, forecasters=forecasters, hypotheses={}, describe={"leaderboard": True})


def grid(root, games, seed):
    lab, _, _ = _lab(root, int(games), seed)
    forecasters = {
        "model": {"kind": "submitted"},
        "market": MARKET,
        "additive": MARKET | {"devig": "additive"},
    }
    _freeze(lab, forecasters=forecasters, describe={"beta_grid": True})


def reports(root, count, seed):
    """Ten protocols, each graded after every game."""
    lab, won, starts = _lab(root, int(count) // 10, seed, results=False)
    # Every price is sealed before the season.
    forecasters = {"model": {"kind": "submitted"}, "market": MARKET | {"max_age": "365d"}}
    for n in range(10):
        _freeze(lab, f"study-{n}", mode="forward", forecasters=forecasters)
    for result, start in zip(won.iter_slices(1), starts, strict=True):
        lab.clock = lambda start=start: start + timedelta(hours=4)
        lab.add(result)
        lab.grade()


def _seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def call(root, command, *arguments):
    for module in (f"commands.{command}", "grading.examination", "reports.report", "workspace.settings"):
        importlib.import_module(f"harness.{module}")
    print(_seconds(getattr(Lab(root), command), *arguments))


def time_odds(count, seed):
    import shin

    prices = 1 / (1.05 * np.random.default_rng(int(seed)).dirichlet([9, 6, 7], int(count)))
    prices = prices.clip(1.01)
    found = {
        f"`odds.devig`, {method}": _seconds(odds.devig, prices, method)
        for method in ("proportional", "power", "shin")
    }
    found["The `shin` package"] = _seconds(
        lambda rows: [shin.calculate_implied_probabilities(r) for r in rows], prices.tolist()
    )
    print(json.dumps(found))


if __name__ == "__main__":
    jobs = (pad, split, protocols, services, grid, reports, call, time_odds)
    {job.__name__: job for job in jobs}[sys.argv[1]](*sys.argv[2:])
