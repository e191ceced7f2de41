"""Which score settles a market when a game ends unusually, and which part of the game it is on."""

import pytest

from tests.kit import FIRST, World
from tests.reports.made import Read

PAST = {"mode": "retrospective", "forecasters": {"model": {"kind": "submitted"}}, "hypotheses": {}}
# For each market, the outcome that is forecast, and its line.
ASKED = {
    "moneyline": ("home", None),
    "1x2": ("draw", None),
    "spread": ("home", -0.5),
    "total": ("over", 4.5),
    "moneyline_h1": ("home", None),
    "1x2_h1": ("draw", None),
    "spread_h1": ("away", 1.5),
    "total_h1": ("over", 1.5),
}


def settled(tmp_path, league, result, settle=None, markets=("moneyline", "1x2", "spread", "total")):
    """For each market: whether the forecast side won, or else the question's state."""
    world = World(tmp_path, timezone="UTC").end()
    rows = []
    for market in markets:
        outcome, line = ASKED[market]
        rest = {"home": 0.2, "away": 0.2} if outcome == "draw" else {}
        rows += [
            {
                "game": "g",
                "forecaster": "model",
                "market": market,
                "line": line,
                "outcome": side,
                "prob": prob,
            }
            for side, prob in ({outcome: 0.6} | rest).items()
        ]
    game = {"game": "g", "league": league, "start": FIRST, "home": "Alder", "away": "Birch"}
    world.add(game, rows, {"game": "g"} | result)
    world.freeze(sample={"league": league, "markets": list(markets)}, settle=settle or {}, **PAST)
    world.page = (tmp_path / world.grade()["report"]).read_bytes()
    found = world.lab.rows("test", all=True).set_index("market")
    told = {m: row["result"] if row["state"] == "scored" else row["state"] for m, row in found.iterrows()}
    return [told[market] for market in markets], Read(world.page).text


def score(home, away, status="final", **more):
    return {"home_score": home, "away_score": away, "status": status} | more


AT_90 = {"home_score_regulation": 1, "away_score_regulation": 1}


@pytest.mark.parametrize(
    ("league", "result", "settle", "expected"),
    [
        ("nhl", score(3, 2, "Final/OT"), {}, "won won won won"),
        ("nhl", score(3, 2, "Final/SO"), {}, "won won won won"),
        ("nhl", score(2, 2, winner="home"), {}, "won won won won"),
        ("nhl", score(3, 2, ending="regulation"), {}, "won lost won won"),
        ("nhl", score(3, 2), {}, "won pending won won"),
        ("nhl", score(3, 1), {}, "won lost won lost"),
        ("nhl", score(3, 2, "Final/OT"), {"overtime": "excluded"}, "push won lost lost"),
        ("nhl", score(3, 2, "Final/OT"), {"overtime": "included"}, "won lost won won"),
        ("nba", score(120, 110, "Final/OT"), {}, "won won won won"),
        ("ucl", score(4, 1, "AET", **AT_90), {}, "push won lost lost"),
        ("ucl", score(4, 1, "AET"), {}, "pending pending pending pending"),
        ("ucl", score(3, 3, winner="home"), {}, "push won lost pending"),
        ("ucl", score(0, 0, winner="home"), {}, "push won lost lost"),
        ("mlb", score(3, 1, "Final/5"), {}, "won lost void void"),
        ("mlb", score(9, 1, "Final/5"), {"shortened": "void"}, "void void void void"),
        ("atp", {"winner": "home", "status": "Retired"}, {}, "void void void void"),
        ("atp", {"winner": "home", "status": "Retired"}, {"retired": "winner"}, "won lost void void"),
        ("atp", {"winner": "home", "status": "Walkover"}, {"retired": "winner"}, "void void void void"),
    ],
)
def test_each_sport_has_its_rule(tmp_path, league, result, settle, expected):
    assert settled(tmp_path, league, result, settle)[0] == expected.split()


@pytest.mark.parametrize(
    ("half", "expected"),
    [
        ((0, 2), "lost lost won won"),
        ((0, 0), "push won won lost"),
        ((2, 0), "won lost lost won"),
        (None, "pending " * 4),
    ],
)
def test_the_first_half_is_settled_from_its_own_score(tmp_path, half, expected):
    result = score(5, 2) | (dict(zip(("home_score_h1", "away_score_h1"), half, strict=True)) if half else {})
    assert settled(tmp_path, "epl", result, markets=[m for m in ASKED if "h1" in m])[0] == expected.split()


def test_the_page_states_the_rule(tmp_path):
    assert "Every market is settled on regulation time" in settled(tmp_path, "epl", score(1, 0))[1]
