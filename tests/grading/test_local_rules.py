"""Rows about other games, batch boundaries and row order change no figure, with ids or without."""

import random
from datetime import timedelta
from itertools import pairwise

import pytest

from tests.kit import FIRST, MARKET, MODEL, World

pytestmark = pytest.mark.slow

OURS = [("Mets", "Braves"), ("Cubs", "Reds"), ("Twins", "Royals")]
OTHERS = [("Alder", "Birch"), ("Cedar", "Elm")]
# How the results name a game, and how the forecasts and prices do.
STYLES = [("id", "id"), ("id", "time"), ("id", "date"), ("time", "time"), ("time", "date"), ("date", "date")]


def season(rng, pairs):
    """Series, doubleheaders and lone games. Each has a chance of its own, by which its rows are known."""
    for home, away in pairs:
        days = [*range(rng.randint(2, 3)), 8, 15]
        for day in days:
            hours = (0, 5) if day == 1 or rng.random() < 0.2 else (5,)
            for number, hour in enumerate(hours, 1):
                yield {
                    "id": f"{home}-{day}-{number}",
                    "start": FIRST + timedelta(days=day, hours=hour - 5),
                    "teams": {"league": "test", "home": home, "away": away},
                    "number": number,
                    "lone": day > 7 and len(hours) == 1,
                    "chance": round(rng.uniform(0.2, 0.8), 6),
                    "won": rng.random() < 0.5,
                }


def named(game, style, late=False):
    if style == "id":
        return game["teams"] | {"game": game["id"], "start": game["start"]}
    day = game["start"].date() + timedelta(days=late and game["lone"])
    return game["teams"] | {
        "start": game["start"] if style == "time" else str(day),
        "game_number": game["number"],
    }


def tables(games, style):
    """Forecasts of lone games are dated a day late, as a date cut from a time in UTC is."""
    listed, others = style
    close = {"book": "north", "quoted_at": "close"}
    return [
        [
            named(g, listed)
            | {"home_score": round(g["chance"] * 1e6) * g["won"], "away_score": round(g["chance"] * 1e5)}
            for g in games
        ],
        [named(g, others, late=True) | {"forecaster": "model", "home_prob": g["chance"]} for g in games],
        [
            named(g, others) | close | {"home_odds": 1 / g["chance"], "away_odds": 1 / (1 - g["chance"])}
            for g in games
        ],
    ]


def in_pieces(rng, rows):
    rng.shuffle(rows)
    cuts = sorted(rng.sample(range(1, len(rows)), 2))
    return [rows[first:last] for first, last in pairwise([0, *cuts, len(rows)])]


def graded(root, files):
    world = World(root).end()
    world.add(*files, odds="decimal")
    world.freeze(
        mode="retrospective",
        sample={"where": {"home": [home for home, _ in OURS]}},
        forecasters={"model": MODEL, "market": MARKET | {"at": "close"}},
    )
    finding, rows = world.finding(), world.lab.rows("test")
    scored = zip(rows["forecaster_prob"], rows["against_prob"].round(6), rows["happened"], strict=True)
    return sorted(scored), {key: finding[key] for key in ("games", "accounting", "forecaster_score")}


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
@pytest.mark.parametrize("style", STYLES, ids=" and ".join)
def test_other_games_batch_boundaries_and_row_order_change_no_figure(tmp_path, style, seed):
    rng = random.Random(f"{style} {seed}")
    games = list(season(rng, OURS))
    files = [piece for rows in tables(games, style) for piece in in_pieces(rng, rows)]
    files += tables(list(season(rng, OTHERS)), rng.choice(STYLES))
    rng.shuffle(files)
    scored, figures = graded(tmp_path, files)
    assert scored == sorted((g["chance"], g["chance"], g["won"]) for g in games)
    assert (figures["games"], sum(figures["accounting"].values())) == (len(games), len(games))
    brier = sum((g["chance"] - g["won"]) ** 2 for g in games) / len(games)
    assert figures["forecaster_score"] == pytest.approx(brier)
