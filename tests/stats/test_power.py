import json
from functools import partial

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

from harness.stats import power
from harness.stats.dependence import Dependence, estimate
from harness.stats.outlook import of_probabilities, of_regression

DESIGN = {
    "expect": "better",
    "margin": None,
    "alpha": 0.05,
    "hypotheses": 1,
    "sequential": False,
    "planned_games": 500,
}
EXPECTS = ["better", "worse", "different", "no_worse", "equivalent"]
DESIGNS = [(expect, looks) for expect in EXPECTS for looks in (False, True)] + [("adds_information", False)]


def stated(difference=0.00136, **changes):
    return power.from_estimate(
        difference, 0.00068, 338, basis="stated", **{"with_bet": False} | DESIGN | changes
    )


@pytest.fixture
def plan(two_way):
    def plan(p, q, game, **changes):
        of_claim = of_regression if changes.get("expect") == "adds_information" else of_probabilities
        possible = partial(of_claim, "brier", two_way(p), two_way(q), game < 0)
        return power.from_forecasts(possible, game, **DESIGN | changes)

    return plan


def test_a_stated_difference_matches_statsmodels():
    found, effect, oracle = stated(), 2 / 338**0.5, TTestPower()
    assert found["games_needed"] == pytest.approx(660, abs=7)
    assert found["games_needed"] == pytest.approx(oracle.solve_power(effect, alpha=0.05, power=0.8), abs=2)
    assert found["games_needed_if_partly_right"] == pytest.approx(4 * found["games_needed"], rel=0.01)
    assert found["power"] == pytest.approx(oracle.power(effect, 500, 0.05), abs=0.002)
    assert stated(found["detectable_difference"])["power"] == pytest.approx(0.8)
    assert stated(-0.00136) == found
    assert stated(hypotheses=5)["power"] == pytest.approx(oracle.power(effect, 500, 0.01), abs=0.002)


def test_forecasts_give_the_mean_and_variance_of_the_formula(plan):
    found = plan(np.full(10, 0.5), np.full(10, 0.45), np.arange(10))
    effect = 0.05**2 / np.sqrt(4 * 0.05**2 * 0.25)
    assert (found["basis"], found["basis_games"], found["difference"]) == ("lab", 10, pytest.approx(0.05**2))
    assert found["games_needed"] == pytest.approx(
        TTestPower().solve_power(effect, alpha=0.05, power=0.8) * 1.01, rel=0.01
    )
    assert found["games_needed_if_partly_right"] == pytest.approx(4 * found["games_needed"], rel=0.01)


def test_props_that_share_a_game_are_worth_less_by_the_design_effect(plan):
    p, q, game = np.full(100, 0.5), np.full(100, 0.49), np.arange(100) // 10
    independent, shared = (
        plan(p, q, game, dependence=Dependence(share, 0, 0.6))["games_needed"] for share in (0, 0.3)
    )
    assert independent == pytest.approx(plan(p, q, np.arange(100))["games_needed"] / 10, rel=0.02)
    # Sheppard's formula for the correlation of two even-money outcomes.
    assert shared / independent == pytest.approx(1 + 9 * 2 / np.pi * np.arcsin(0.3), rel=0.02)


def test_looking_early_costs_games():
    assert 1.3 < stated(0.004, sequential=True)["games_needed"] / stated(0.004)["games_needed"] < 4


def test_a_margin_is_measured_from_the_signed_difference():
    assert stated(-0.00036, expect="no_worse", margin=0.001)["games_needed"] == stated()["games_needed"]
    assert stated(0.002, expect="no_worse", margin=0.001)["games_needed"] is None
    assert stated(-0.002, expect="equivalent", margin=0.001)["games_needed"] is None


@pytest.mark.parametrize(("expect", "sequential"), DESIGNS)
def test_every_design_has_a_rising_curve_that_agrees_with_its_figures(expect, sequential):
    found = power.typical("log", **DESIGN | {"expect": expect, "margin": 0.005, "sequential": sequential})
    curve = dict(found["curve"])
    assert json.loads(json.dumps(found, allow_nan=False))["basis"] == "typical"
    assert list(curve.values()) == sorted(curve.values())
    assert curve[500] == pytest.approx(found["power"])
    assert curve[found["games_needed"]] == pytest.approx(0.8, abs=0.005)


@pytest.mark.parametrize(("expect", "sequential"), DESIGNS)
def test_identical_forecasts_can_only_be_shown_to_be_as_good(plan, sample, expect, sequential):
    p, _, _, game = sample(1)
    found = plan(p, p, game, expect=expect, margin=0.01, sequential=sequential)
    assert found["games_needed"] == (30 if expect in ("no_worse", "equivalent") else None)


def test_too_few_games_have_no_power_and_no_plan_has_none():
    few, unplanned = stated(1, planned_games=29), stated(planned_games=None)
    assert (few["power"], few["games_needed"], few["detectable_difference"]) == (0, 30, None)
    assert (unplanned["power"], unplanned["detectable_difference"]) == (None, None)


@pytest.mark.parametrize("shared", [0.0, 0.3, 0.6])
def test_the_correlation_of_a_gaussian_copula_is_recovered(shared):
    rng, game = np.random.default_rng(1), np.arange(12_000) // 20
    prob = rng.uniform(0.3, 0.7, len(game))
    luck = shared**0.5 * rng.normal(size=600)[game] + (1 - shared) ** 0.5 * rng.normal(size=len(game))
    found = estimate(prob, (luck < stats.norm.ppf(prob)) * 1.0, game)
    assert found.low <= shared <= found.high
    assert (found.value, found.games) == (pytest.approx(shared, abs=0.05), 600)


def test_the_bet_asks_for_a_few_more_games_than_the_t_test():
    alone, with_bet = (stated(0.004, with_bet=bet)["games_needed"] for bet in (False, True))
    assert alone < with_bet < 1.25 * alone
