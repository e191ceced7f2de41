"""`harness demo`: a simulated season through the real code, from freeze to final report."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import polars as pl

from harness.commands.add import add, reading_options
from harness.commands.freeze import freeze
from harness.commands.grade import Graded, grade
from harness.commands.init import init
from harness.errors import InputError, Problem
from harness.model.times import iso
from harness.workspace.folder import Workspace

NAME = "model-vs-market"
ROUNDS, TEAMS = 8, 100
OPENING = datetime(2025, 9, 6, 17, tzinfo=UTC)

PROTOCOL = """\
title: Does the model beat the market?
seen: Nothing. The league, the model and the books are simulated.

sample: {league: simulated, from: 2025-09-06, to: 2025-10-26, markets: [moneyline]}

forecasters:
  model: {kind: submitted}
  market: {kind: market, at: 1h, devig: proportional}
  favourite: {kind: favourite, of: market, rate: 0.65}
  coin: {kind: constant, prob: 0.5}

hypotheses:
  beats-market:
    claim: The model's Brier score is lower than the market's.
    forecaster: model
    against: market
    score: brier
    expect: better

report: {every: 14d}
"""


class DemoResult(TypedDict):
    lab: str
    report: str
    gradings: list[Graded]


@dataclass
class _Clock:
    now: datetime

    def __call__(self) -> datetime:
        return self.now


def demo(folder: Path | None) -> DemoResult:
    names = (Path(f"demo-lab{f'-{n}' if n > 1 else ''}") for n in count(1))
    root = folder or next(name for name in names if not name.exists())
    if root.is_file() or (root.is_dir() and any(root.iterdir())):
        raise InputError(Problem("The demo needs a new or empty folder.", "Name another.", str(root)))
    clock, rng = _Clock(OPENING - timedelta(days=5)), np.random.default_rng(2025)
    init(root.resolve(), clock, name="A simulated lab", simulated=True)
    (root / "protocols" / f"{NAME}.yaml").write_bytes(PROTOCOL.encode())
    workspace = Workspace(root.resolve(), clock)
    freeze(workspace, NAME)
    strength = rng.normal(0, 0.6, TEAMS)
    for week in range(ROUNDS):
        start = OPENING + timedelta(weeks=week)
        for hours, tables in _round(rng, strength, week, start).items():
            clock.now = start + timedelta(hours=hours)
            add(workspace, tables, reading_options(workspace))
        [grading] = grade(workspace)["gradings"]
    return {"lab": str(root), "report": str(root / str(grading["report"])), "gradings": [grading]}


def _round(
    rng: np.random.Generator, strength: Any, week: int, start: datetime
) -> dict[int, list[pl.DataFrame]]:
    """One round's tables, by how many hours after its start they arrive. The books beat the model."""
    home, away = rng.permutation(TEAMS).reshape(2, -1)
    ids, size = [f"week{week + 1}-{n + 1:02}" for n in range(len(home))], len(home)
    edge = 0.2 + strength[home] - strength[away]

    def chance(noise: float) -> Any:
        return 1 / (1 + np.exp(-edge - rng.normal(0, noise, size)))

    teams = {"home": [f"Team {n + 1}" for n in home], "away": [f"Team {n + 1}" for n in away]}
    games = pl.DataFrame({"game": ids, "league": "simulated", "start": iso(start), **teams})
    question = {"game": ids, "market": "moneyline"}
    forecasts = pl.DataFrame(
        {**question, "forecaster": "model", "outcome": "home", "prob": chance(0.55).round(3)}
    )
    quoted = iso(start - timedelta(hours=2))
    prices = pl.concat(
        pl.DataFrame(
            {
                **question,
                "book": book,
                "outcome": side,
                "price": (0.96 / prob).clip(1.01).round(2),
                "quoted_at": quoted,
            }
        )
        for book, fair in {book: chance(0.08) for book in ("north", "south", "east")}.items()
        for side, prob in (("home", fair), ("away", 1 - fair))
    )
    margin = (
        np.where(rng.random(size) < chance(0), 1, -1) * rng.integers(1, 20, size) * (rng.random(size) > 0.01)
    )
    results = pl.DataFrame({"game": ids, "home_score": 21 + margin, "away_score": 21})
    # Now and then a forecast comes after the start, as happens in real labs.
    late = pl.Series(rng.random(size) < 0.02)
    return {
        -2: [games, forecasts.filter(~late), prices],
        40: [results, *([forecasts.filter(late)] if late.any() else [])],
    }
