"""The templates, commands and manual of bets, as a newcomer would meet them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import harness
from benchmarks import gains as simulated
from harness.errors import InputError
from tests.grading.bets import a_day_before, close, freeze, pick, together
from tests.kit import DAY, FIRST, World, follow
from tests.reports.made import Read

SHOWN = {
    "bets": "Picks that only break even",
    "closing-line-value": "Beat the close",
    "move": "Anticipating the market is not beating it",
}


def played(root):
    """A lab that has frozen each template, untouched, and whose market moves towards its model."""
    world, games, rng = World(root), together(90), np.random.default_rng(0)
    for name in SHOWN:
        world.lab.new(name, template=name)
        world.lab.freeze(name)
    side = {g.id: "home" if g.model > 0.5 else "away" for g in games}
    picks = [pick(g, 1.92, forecaster="picks", outcome=side[g.id]) for g in games]
    a_day_before(world, games, [g.forecast() for g in games], picks, league="nfl")
    closes = {g.id: rng.normal(0.5 + (g.model - 0.5) / 4, 0.02) for g in games}
    close(world, games, lambda game: closes[game.id])
    world.finish(games)
    return world.at(FIRST + 200 * DAY)


@pytest.mark.slow
def test_each_template_runs_as_written_to_a_finished_page(tmp_path):
    world = played(tmp_path)
    for name, words in SHOWN.items():
        grading = world.grade(name)
        [finding], page = grading["hypotheses"].values(), Read((tmp_path / grading["report"]).read_bytes())
        assert (grading["state"], finding["verdict"], words in page.text) == ("final", "supported", True)
        assert not {"none", "nan"} & {cell.lower() for row in page.rows for cell in row}
    assert world.lab.verify(recompute=True)["ok"]


@pytest.mark.slow
def test_a_brier_test_with_little_chance_is_pointed_to_the_move(world):
    frozen = world.freeze("brier", stop={"games": 272})
    assert any("`score: move`" in sentence for sentence in frozen["outlook"]["claim"])
    freeze(world, "move", stop={"games": 100})
    move = world.lab.power("test")
    assert move["games_needed"] == pytest.approx(world.lab.power("brier")["games_for_a_move"], rel=0.05)
    games = move["games_needed"]
    reached = simulated.rates(lambda rng: simulated.anticipating(games, 0, rng), games, 200, "power")[1]
    assert (games < 100, reached) == (True, pytest.approx(0.8, abs=0.12))


def test_the_games_that_a_return_needs_are_near_those_of_the_normal_formula(world):
    freeze(world, "return")
    chance = 1.05 / 1.91
    needed = (stats.norm.ppf([0.975, 0.8]).sum() * 1.91 / 0.05) ** 2 * chance * (1 - chance)
    assert world.lab.power("test")["games_needed"] == pytest.approx(needed, rel=0.1)


@pytest.mark.parametrize(
    "case", [("return", "Doubles up to 8, and stops when ahead"), ("move", "Copies a line an hour newer")]
)
def test_authors_who_beat_the_t_test_do_not_get_a_verdict(case):
    alone, fixed, sequential = simulated.rates(simulated.CHEATS[case], simulated.GAMES, 150, *case)
    assert alone > 0.05 >= max(fixed, sequential)


def test_compare_takes_a_log_of_bets():
    log = pd.DataFrame(
        {"odds": ["+100", "+300", "-200", "+100"], "won": ["W", "L", "W", "push"], "units": [1, 1, 2, 1]}
    )
    found = harness.compare(log, score="return", price="odds", outcome="won", stake="units")
    assert (found["mean"], found["questions"], found["left_out"]["ties"]) == (0.25, 3, 1)
    lines = pd.DataFrame({"ours": [0.6, 0.4, 0.7], "then": 0.5, "last": [0.53, 0.51, 0.54]})
    found = harness.compare(lines, score="move", forecast="ours", against="then", close="last")
    assert (found["mean"], found["se"]) == pytest.approx((0.02, stats.sem([0.03, -0.01, 0.04])))
    with pytest.raises(InputError, match="Give --price and --close"):
        harness.compare(log, score="clv", price="odds")


def test_the_manual_runs(tmp_path, monkeypatch):
    harness.Lab(tmp_path).init()
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs" / "bets.md").read_text("utf-8").partition("## Simulation")[0]
    assert "a return of +80.0%" in follow(page, monkeypatch)["harness grade"]
