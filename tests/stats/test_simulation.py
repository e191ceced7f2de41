"""A short, seeded run of benchmarks/simulate.py. Each bound is its target plus simulation error."""

import pytest

from benchmarks import gaming, numeric, simulate
from benchmarks.simulate import ALPHA, WORLDS, World, slack

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", WORLDS)
def test_false_verdicts_and_coverage(name):
    games = 100 if "unequal" in name else 30
    for design, runs in ((simulate.fixed, 250), (simulate.sequential, 80)):
        false, covered = design(name, games if design is simulate.fixed else 150, runs)
        assert max(false, 1 - covered) <= ALPHA + slack(ALPHA, runs)


@pytest.mark.parametrize("name", ["10 props", "10 long shots"])
def test_false_support_at_a_margin_and_for_added_information(name):
    *at_margin, information = simulate.other_claims(name, 60, 200)
    assert max(at_margin) <= ALPHA / 2 + slack(ALPHA / 2, 200)
    assert information <= ALPHA + slack(ALPHA, 200)


@pytest.mark.parametrize(
    ("expect", "sequential"),
    [("better", False), ("better", True), ("equivalent", True), ("adds_information", False)],
)
def test_predicted_power_is_the_simulated_power(expect, sequential):
    _, predicted, simulated = simulate.predicted_power(World(props=5), expect, sequential, 2, 800)
    assert simulated == pytest.approx(predicted, abs=0.05)


@pytest.mark.parametrize("case", [(1, 1.0, 1200), (10, 0.5, 1200)])
def test_a_verdict_takes_at_most_two_fifths_of_the_published_games(case):
    published, ours, false = simulate.speed(*case, 120)
    assert ours <= 0.4 * published < 0.4 * case[-1]
    assert false <= ALPHA + slack(ALPHA, 120)


def test_many_long_shots_that_move_together_do_not_fool_the_guard():
    false, _ = simulate.fixed("40 long shots, correlation 0.5", 30, 1500)
    assert false <= ALPHA


@pytest.mark.parametrize("name", gaming.CHEATS)
def test_no_strategy_without_skill_is_supported_more_often_than_alpha(name):
    alone, with_bet = gaming.cheating(name, 200)
    assert with_bet <= ALPHA + slack(ALPHA, 200)
    if "doubles" in name.lower() or name == "One probability for two lines":
        assert alone > 0.25


@pytest.mark.parametrize(("planned", "target"), [(272, 0.03), (204, 0.1), (340, 0.1)])
def test_the_bet_costs_an_honest_author_little(planned, target):
    alone, with_bet = gaming.honest("better", 272, planned, 300)
    assert alone > 0.7
    assert alone - with_bet <= target


@pytest.mark.parametrize("score", ["absolute", "squared", "wis", "crps"])
def test_doubling_when_behind_earns_no_verdict_on_a_number(score):
    alone, with_bet, sequential = numeric.cheating("Also doubles its tilt when behind", score, 80)
    assert alone > 0.15
    assert max(with_bet, sequential) <= ALPHA + slack(ALPHA, 80)
