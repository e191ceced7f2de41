import numpy as np
import pytest
from model_diagnostics.scoring import SquaredError, decompose
from statsmodels.stats.proportion import proportion_confint

from harness import scores
from harness.stats.calibration import bands, murphy_banded, murphy_isotonic

P = np.array([0.1, 0.3, 0.4, 0.6, 0.7, 0.8, 0.55, 0.2])
Y = np.array([0.0, 1, 0, 1, 1, 0, 1, 0])


def test_bands_of_single_games_have_statsmodels_wilson_interval(sample):
    p, _, y, game = sample(1, games=500)
    found = bands(p, y, game, 10, 0.05)
    assert sum(band["questions"] for band in found) == 500
    for band in found:
        inside = (band["edges"][0] <= p) & (p < band["edges"][1])
        expected = proportion_confint(y[inside].sum(), inside.sum(), method="wilson")
        assert (band["low"], band["high"]) == pytest.approx(expected)
        assert (band["forecast"], band["gap"]) == pytest.approx((p[inside].mean(), (y - p)[inside].mean()))


def test_copies_within_a_game_do_not_narrow_a_band(sample):
    p, _, y, game = sample(2)
    copied = bands(np.tile(p, 9), np.tile(y, 9), np.tile(game, 9), 5, 0.05)
    for once, often in zip(bands(p, y, game, 5, 0.05), copied, strict=True):
        assert (often["low"], often["high"], often["games"]) == pytest.approx(
            (once["low"], once["high"], once["games"])
        )


def test_independent_questions_in_one_game_do_narrow_it(sample):
    p, _, y, game = sample(3, games=3000)
    [alone], [grouped] = bands(p, y, game, 1, 0.05), bands(p, y, game // 10, 1, 0.05)
    assert grouped["high"] - grouped["low"] == pytest.approx(alone["high"] - alone["low"], rel=0.1)


@pytest.mark.parametrize("games", [1, 5])
def test_a_band_of_wins_is_worth_only_its_games(games):
    [band] = bands(np.full(20, 0.9), np.ones(20), np.arange(20) % games, 10, 0.05)
    assert (band["low"], band["high"]) == pytest.approx(proportion_confint(games, games, method="wilson"))


def test_forecasts_on_an_edge_go_in_the_band_above():
    prob = np.array([0, 1 - 0.9, 0.3, 0.1 + 0.2, 0.7, 1])
    found = bands(prob, np.ones(6), np.arange(6), 10, 0.05)
    assert [band["edges"] for band in found] == [[0, 0.1], [0.1, 0.2], [0.3, 0.4], [0.7, 0.8], [0.9, 1]]
    own = bands(prob, np.ones(6), np.arange(6), [0.3, 0.7], 0.05)
    assert [(band["edges"], band["questions"]) for band in own] == [
        ([0, 0.3], 2),
        ([0.3, 0.7], 2),
        ([0.7, 1], 2),
    ]
    assert bands(prob[:0], prob[:0], np.arange(0), 10, 0.05) == []


def test_corp_worked_example():
    assert list(murphy_isotonic(P, Y).values()) == pytest.approx([0.2240625, 0.0678125, 0.09375, 0.25, 0])
    assert scores.log(P, Y).mean() == pytest.approx(0.6397597470, abs=1e-10)


@pytest.mark.parametrize("decimals", [1, 9])
def test_corp_matches_model_diagnostics(sample, decimals):
    p, _, y, _ = sample(4)
    expected = decompose(y, p.round(decimals), scoring_function=SquaredError()).row(0, named=True)
    names = ("score", "miscalibration", "discrimination", "uncertainty")
    assert list(murphy_isotonic(p.round(decimals), y).values())[:4] == pytest.approx(
        [expected[name] for name in names]
    )


def test_the_banded_remainder_is_the_variance_less_twice_the_covariance_within_bands():
    found, upper = murphy_banded(P, Y, 2), P >= 0.5
    spread = P - np.where(upper, 0.6625, 0.25)
    assert found["reliability"] == pytest.approx((0.75 - 0.6625) ** 2 / 2)
    assert (found["resolution"], found["uncertainty"]) == pytest.approx((0.0625, 0.25))
    assert found["remainder"] == pytest.approx((spread**2).mean() - 2 * (spread * Y).mean())
