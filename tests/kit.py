"""A lab under a test clock, and simulated seasons to put in it."""

import json
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml

from harness import Lab
from harness.cli import main

FIRST = datetime(2025, 9, 7, 18, tzinfo=UTC)
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
CLAIM = {"claim": "The model is better.", "forecaster": "model", "against": "market"}
MODEL, DEFAULT_MARKET = {"kind": "submitted"}, {"kind": "market", "at": "1h"}
# Most tests seal a whole season's prices at once, long before the games.
MARKET = DEFAULT_MARKET | {"max_age": "365d", "max_lag": "any"}


@dataclass
class Game:
    id: str
    start: datetime
    home: str
    away: str
    model: float = 0.7
    market: float = 0.5
    home_wins: bool = True

    @property
    def difference(self):
        return (self.model - self.home_wins) ** 2 - (self.market - self.home_wins) ** 2

    def fixture(self, **changes):
        return {"league": "test", "start": self.start, "home": self.home, "away": self.away} | changes

    def listing(self, **changes):
        return {"game": self.id, **self.fixture()} | changes

    def forecast(self, **changes):
        row = {"game": self.id, "forecaster": "model", "market": "moneyline", "outcome": "home"}
        return row | {"prob": self.model} | changes

    def prices(self, prob=None, lead=2 * HOUR, sides=("home", "away"), **changes):
        prob = self.market if prob is None else prob
        row = {"game": self.id, "book": "north", "market": "moneyline", "quoted_at": self.start - lead}
        return [
            row | {"outcome": side, "price": 0.96 / p} | changes
            for side, p in zip(sides, (prob, 1 - prob), strict=True)
        ]

    def result(self, **changes):
        return {"game": self.id, "home_score": 20 + (7 if self.home_wins else -7), "away_score": 20} | changes

    def status(self, status):
        return {"game": self.id, "status": status, "home_score": None, "away_score": None}


def season(count, seed=0, model_noise=0.0, market_noise=1.0, gap=6 * HOUR):
    """By default the model knows the true chances and the market is far off."""
    rng = np.random.default_rng(seed)
    edge = rng.normal(0, 1, count)
    model, market, truth = (
        (1 / (1 + np.exp(-edge - rng.normal(0, noise, count)))).clip(0.08, 0.92).round(4)
        for noise in (model_noise, market_noise, 0)
    )
    wins = rng.random(count) < truth
    return [
        Game(
            f"g{n:03}",
            FIRST + n * gap,
            f"Home {n}",
            f"Away {n}",
            float(model[n]),
            float(market[n]),
            bool(wins[n]),
        )
        for n in range(count)
    ]


def frame(rows):
    text = [{key: v.isoformat() if isinstance(v, datetime) else v for key, v in row.items()} for row in rows]
    return pl.DataFrame(text, infer_schema_length=None)


class World:
    def __init__(self, root, **settings):
        self.root, self.now = root, FIRST - 10 * DAY
        self.lab = Lab(root, clock=lambda: self.now)
        self.forecasters = {"model": MODEL, "market": MARKET}
        self.lab.init(**settings)

    def at(self, moment):
        self.now = moment
        return self

    def write(self, name="test", sample=None, **keys):
        protocol = {
            "title": "A test",
            "seen": "Nothing.",
            "sample": {"league": "test", "from": "2025-09-01", "to": "2025-12-31"} | (sample or {}),
            "forecasters": self.forecasters,
            "hypotheses": {"claim": CLAIM},
            "report": {"every": "0m"},
        } | keys
        (self.root / "protocols" / f"{name}.yaml").write_text(
            yaml.safe_dump(protocol, sort_keys=False), "utf-8"
        )

    def freeze(self, name="test", **keys):
        self.write(name, **keys)
        return self.lab.freeze(name)

    def add(self, *tables, **options):
        """Each table is a row or a list of rows."""
        frames = [frame([rows] if isinstance(rows, dict) else rows) for rows in tables if rows]
        return self.lab.add(*frames, **options)

    def prepare(self, games):
        """Seal all that is due before these games."""
        prices = [row for game in games for row in game.prices()]
        self.add([game.listing() for game in games], [game.forecast() for game in games], prices)

    def finish(self, games, after=4 * HOUR):
        self.at(max(self.now, games[-1].start + after)).add([game.result() for game in games])

    def grade(self, name="test"):
        [grading] = self.lab.grade(name)["gradings"]
        return grading

    def finding(self, name="test"):
        return self.grade(name)["hypotheses"]["claim"]

    def states(self, name="test"):
        return {state: count for state, count in self.finding(name)["accounting"].items() if count}

    def end(self):
        """A moment after the sample's last day and every grace."""
        return self.at(datetime(2026, 2, 1, tzinfo=UTC))

    def files(self):
        found = (path for folder in ("results", "reports") for path in (self.root / folder).rglob("*"))
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in found if path.is_file()}


def listed(grading):
    return {(row["game"], row["effect"]) for row in grading["after_start"]}


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def harness(*arguments):
    """Run the command line in this process."""
    out, err = TextIOWrapper(BytesIO(), encoding="utf-8"), StringIO()
    status = 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    out.flush()
    return Ran(status, out.buffer.getvalue().decode(), err.getvalue())


def follow(page, monkeypatch):
    """Do as a page of the manual says: write each titled block to its file, and run each shell line."""
    printed = {}
    for language, title, body in re.findall(r'```(\w+)(?: title="(.*?)")?\n(.*?)```', page, re.DOTALL):
        if title:
            Path(title).write_text(body, "utf-8")
        for line in body.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                monkeypatch.chdir(*arguments)
            else:
                ran = harness(*arguments)
                assert (program, ran.status) == ("harness", 0), ran.err
                printed[line] = ran.out
    return printed


def near(figure):
    """Equal to as many decimals as the figure was published with."""
    return pytest.approx(float(figure), abs=0.51 * 10 ** -len(figure.partition(".")[2]))


def run(lab, *arguments):
    ran = harness(*arguments, "--lab", lab, "--json")
    assert ran.status == 0, ran.err
    return ran.json


def study(lab, name, sample, forecasters, claim=None, **keys):
    protocol = {
        "title": name,
        "mode": "retrospective",
        "seen": "All of it.",
        "sample": sample,
        "forecasters": forecasters,
    }
    if claim:
        protocol["hypotheses"] = {"claim": {"claim": name} | claim}
    (lab / "protocols" / f"{name}.yaml").write_text(yaml.safe_dump(protocol | keys, sort_keys=False))
    run(lab, "freeze", name)
    [grading] = run(lab, "grade", name)["gradings"]
    assert grading["state"] == "final"
    return grading, grading["hypotheses"].get("claim")
