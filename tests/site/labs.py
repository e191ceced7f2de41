"""A lab with every kind of page, played through the real commands."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from harness import Lab
from tests.kit import CLAIM as KIT_CLAIM
from tests.kit import DAY, FIRST, World, season
from tests.kit import MARKET as KIT_MARKET
from tests.ledger.authority import Authority

OPENING = datetime(2026, 9, 6, 17, tzinfo=UTC)
GAMES = 40
HOSTILE = ["<script>alert(1)</script>", "a|b", "{{ x }}", "../x", "=1+1"]
TITLE = " ".join([*HOSTILE, '"q" & ]]> [a](//example.org) ![b](x.png)', "W" * 60])
# Each service's noise, and how many games of a week it picks. With no noise it gives no probability.
SERVICES = {
    "Steady Edge": (0.1, GAMES),
    **{name: (0.5 * n, GAMES - n) for n, name in enumerate(HOSTILE, 1)},
    "Newcomer": (0.3, 2),
    "Five Stars": (None, 20),
}

MARKET = {"kind": "market", "at": "1h"}
CLAIM = {
    "claim": "The model's Brier score is lower than the market's.",
    "forecaster": "model",
    "against": "market",
    "expect": "better",
}


@dataclass
class Clock:
    now: datetime

    def __call__(self):
        return self.now


def new_lab(root, name="Sunday Numbers"):
    lab = Lab(root, Clock(OPENING - timedelta(days=5)))
    lab.init(name=name)
    return lab


def write(lab, name, title, league="nfl", to="2026-09-21", **keys):
    protocol = {
        "title": title,
        "seen": "Nothing.",
        "sample": {"league": league, "from": "2026-09-01", "to": to, "markets": ["moneyline"]},
        "forecasters": {"model": {"kind": "submitted"}, "market": MARKET},
        "hypotheses": {"beats-market": CLAIM},
    }
    (lab.path / "protocols" / f"{name}.yaml").write_text(json.dumps(protocol | keys), encoding="utf-8")


def freeze(lab, name, title, **keys):
    write(lab, name, title, **keys)
    lab.freeze(name)


def play(lab, week, league="nfl", withhold=False):
    """Seal a week's games, forecasts and prices in time, and then its results, which it returns."""
    rng, start = np.random.default_rng(week), OPENING + timedelta(weeks=week)
    ids, edge = [f"{league}-{week}-{n}" for n in range(GAMES)], rng.normal(0.2, 0.9, GAMES)
    fair, asked = 1 / (1 + np.exp(-edge)), {"game": ids, "market": "moneyline"}
    teams = {"home": [f"=Home {n}" for n in range(GAMES)], "away": [f"Away {n}" for n in range(GAMES)]}
    tables = [pl.DataFrame({"game": ids, "league": league, "start": start.isoformat(), **teams})]
    for side, prob in {"home": fair, "away": 1 - fair}.items():
        quote = {"book": "north", "outcome": side, "quoted_at": (start - timedelta(hours=3)).isoformat()}
        tables.append(pl.DataFrame({**asked, **quote, "price": (0.96 / prob).clip(1.01).round(2)}))
    picks = []
    for name, (noise, picked) in {"model": (1.2, GAMES), **SERVICES}.items():
        prob = noise and (1 / (1 + np.exp(-edge - rng.normal(0, noise, GAMES)))).clip(0.01, 0.99).round(3)
        price = None if name in ("model", "a|b") else (0.98 / fair).clip(1.01).round(2)
        pick = {"forecaster": name, "outcome": "home", "prob": prob, "price": price}
        picks.append(pl.DataFrame(asked | pick).head(picked))
    results = pl.DataFrame({"game": ids, "home_score": 20 * (rng.random(GAMES) < fair), "away_score": 10})
    lab.clock.now = max(lab.clock.now, start - timedelta(hours=2))
    lab.add(*tables, pl.concat(picks, how="vertical_relaxed"), withhold=withhold)
    lab.clock.now = max(lab.clock.now, start + timedelta(days=2))
    lab.add(results)
    return results


def full_lab(root, each_week=lambda lab: None):
    lab = new_lab(root)
    freeze(lab, "model", "Does our NFL model beat the market?")
    close = CLAIM | {"claim": "The model is within 0.02 of the market.", "expect": "no_worse", "margin": 0.02}
    adds = CLAIM | {
        "claim": "The model knows something that the market does not.",
        "expect": "adds_information",
    }
    several = {"to": "2026-12-31", "hypotheses": {"close": close, "adds": adds}}
    freeze(lab, "dropped one", TITLE, **several)
    freeze(
        lab,
        "picks",
        "Which pick services beat the market?",
        to="2026-12-31",
        forecasters={"services": {"kind": "submitted", "name": "*"}, "market": MARKET},
        hypotheses={},
        describe={"leaderboard": {"min_picks": 30}},
    )
    freeze(lab, "long", "Does the model hold up over 300 games?", to="2027-06-30", stop={"games": 300})
    freeze(lab, "hockey", "Does it carry over to hockey?", league="nhl", to="2027-04-30")
    for week in range(3):
        results = play(lab, week)
        lab.grade()
        each_week(lab)
        if week == 0:
            write(lab, "dropped one", TITLE, alpha=0.1, **several)
            lab.amend("dropped one", TITLE)
        if week == 1:
            lab.withdraw("dropped one", TITLE)
    lab.clock.now += timedelta(days=3)
    lab.add(results.head(2).with_columns(home_score=20 - pl.col("home_score")))
    play(lab, 0, "afl", withhold=True)
    freeze(lab, "past", "How did it do in the AFL?", league="afl", mode="retrospective")
    lab.grade()
    return lab


LONG_NAMES = [f"The Very Long Name of a Tipping Service, number {n}" for n in (1, 2)]


def busy_lab(root, protocols=8, services=40, reports=12):
    """A witnessed lab with much to search, and a verdict that is overturned."""
    world = World(root, name="Sunday Numbers")
    games = [
        replace(g, model=0.8 if g.home_wins else 0.2, market=0.5) for g in season(60, gap=timedelta(hours=1))
    ]
    weekly = [
        replace(g, id=f"w{n}", start=FIRST + (n + 1) * 10 * DAY) for n, g in enumerate(season(reports + 1))
    ]
    settings = "url: https://example.org/lab/\nrepository: https://example.org/lab.git\n"
    settings += "tool: https://example.org/forecast-harness\nupcoming: true\n"
    with Authority(root.parent / "authority", lambda: world.now) as authority:
        authority.witness(root)
        week, year = {"to": "2025-09-10"}, {"league": "weekly", "to": "2030-12-31"}
        world.freeze("flipped", title="Is the model better?", sample=week, stop={"planned": 60})
        world.freeze("dropped", title="Was it better before?", sample=week, report={"every": "300d"})
        two = {"one": KIT_CLAIM, "two": KIT_CLAIM | {"score": "log"}}
        world.freeze("weekly", title="Does it last all year?", sample=year, hypotheses=two)
        board = {"services": {"kind": "submitted", "name": "*"}, "market": KIT_MARKET}
        world.freeze(
            "tips",
            title="Who can tip?",
            forecasters=board,
            hypotheses={},
            sample={"to": "2030-12-31"},
            describe={"leaderboard": True},
        )
        world.at(FIRST - timedelta(hours=2)).prepare(games)
        rng, picks = np.random.default_rng(0), []
        for name in ["Awful", *LONG_NAMES, *(f"Tipster {n}" for n in range(services - 4))]:
            for g in games:
                home = g.home_wins != (name == "Awful" or rng.random() < 0.5)
                prob = 0.9 if name == "Awful" else 0.55
                picks.append(
                    g.forecast(forecaster=name, outcome="home" if home else "away", prob=prob, price=1.9)
                )
        world.add(
            picks,
            [g.listing(league="weekly") for g in weekly],
            [g.forecast() for g in weekly],
            [r for g in weekly for r in g.prices()],
        )
        world.finish(games)
        world.at(FIRST + 4 * DAY).lab.grade()
    (root / "lab.yaml").write_text(f"name: Sunday Numbers\n{settings}", encoding="utf-8")
    world.lab.withdraw("dropped", "It is over.")
    world.lab.grade()
    for slips in (games[:25], games[25:26]):
        world.at(world.now + DAY).add([replace(g, home_wins=not g.home_wins).result() for g in slips])
        world.lab.grade("flipped", "dropped")
    world.write("flipped", title="Is the model really better?", sample=week, stop={"planned": 60})
    world.at(world.now + DAY).lab.amend("flipped", "A typo.")
    world.lab.grade("flipped")
    for game in weekly[:-1]:
        world.finish([game])
        world.lab.grade("weekly")
    world.now = weekly[-1].start - 9 * DAY
    soon = replace(games[0], id="soon", start=world.now + timedelta(hours=1))
    world.freeze("late", title="Are the results in?", sample={"league": "late", "to": str(soon.start.date())})
    world.add(soon.listing(league="late"), soon.forecast(), soon.prices())
    for n in range(protocols - 5):
        world.freeze(
            f"other-{n}",
            title=f"Does it work in league {n}?",
            sample={"league": f"league {n}", "to": "2030-12-31"},
        )
    world.at(world.now + 2 * DAY).lab.grade("late")
    world.lab.publish()
    return world.lab
