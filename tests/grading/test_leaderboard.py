import numpy as np
import pytest
from scipy import stats

from tests.kit import HOUR, MARKET, season

GAMES = season(40)


@pytest.fixture
def board(world):
    forecasters = {"services": {"kind": "submitted", "name": "*"}, "market": MARKET}
    world.freeze(forecasters=forecasters, hypotheses={}, describe={"leaderboard": True})
    world.prepare(GAMES)
    world.add([row for g in GAMES for row in g.prices(0.5, HOUR / 2)])
    world.add(
        [g.forecast(forecaster="Coin", prob=0.55) for g in GAMES],
        [g.forecast(forecaster="Few") for g in GAMES[:29]],
    )
    world.add(
        [g.forecast(forecaster="Stars", prob=None, price=1.9, confidence="92% confidence") for g in GAMES]
    )
    world.finish(GAMES)
    world.add(GAMES[0].forecast(forecaster="Hindsight"))
    return {row["service"]: row for row in world.end().grade()["leaderboard"]}


def test_ranking_is_by_brier_and_needs_thirty_picks(board):
    assert [(name, row["rank"]) for name, row in board.items()][:3] == [
        ("model", 1),
        ("Coin", 2),
        ("Few", None),
    ]
    assert board["model"]["brier"] == pytest.approx(np.mean([(g.model - g.home_wins) ** 2 for g in GAMES]))
    assert board["model"]["won"] == sum((g.model > 0.5) == g.home_wins for g in GAMES)
    assert (board["Hindsight"]["picks"], board["Hindsight"]["accounting"]["late"]) == (0, 1)


def test_picks_without_probabilities_have_a_record_and_no_score(board):
    stars, wins = board["Stars"], sum(g.home_wins for g in GAMES)
    assert (stars["brier"], stars["questions"], stars["labels"]) == (None, 0, {"92% confidence": 40})
    assert (stars["won"], stars["lost"]) == (wins, 40 - wins)
    assert stars["flat_return"]["mean"] == pytest.approx(wins * 1.9 / 40 - 1)
    assert stars["closing_line_value"]["mean"] == pytest.approx(-0.05)


def test_each_service_is_paired_with_the_market_on_its_own_picks(board):
    differences, found = [g.difference for g in GAMES[:29]], board["Few"]["against_market"]
    assert (found["difference"], found["se"]) == pytest.approx((np.mean(differences), stats.sem(differences)))
    found = board["model"]["against_market"]
    assert found["high"] - found["difference"] > stats.t.ppf(1 - 0.025 / len(board), 39) * found["se"]


def test_a_service_has_one_name_in_every_market_and_unpaired_picks_are_warned_of(world):
    forecasters = {"services": {"kind": "submitted", "name": "*"}, "market": MARKET}
    sample = {"markets": ["moneyline", "spread"]}
    world.freeze(sample=sample, forecasters=forecasters, hypotheses={}, describe={"leaderboard": True})
    game = GAMES[0]
    picks = [game.forecast(forecaster="Tip"), game.forecast(forecaster="TIP", market="spread", line=-3.5)]
    world.add(game.listing(), picks)
    world.finish([game])
    assert world.lab.check()["protocols"][0]["dry_run"]["lacking"] == []
    graded = world.lab.grade()
    assert [row["service"] for row in graded["gradings"][0]["leaderboard"]] == ["Tip", "Tip"]
    assert "only 0 of 2 scored picks can be paired" in graded["warnings"][0]
