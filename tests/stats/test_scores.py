import numpy as np
import pandas as pd
import polars as pl
import pytest
import scoringrules
from scipy import integrate

from harness import scores
from harness.errors import InputError


def test_brier_and_log_match_worked_examples():
    assert scores.brier([0.7, 0.7, 0.5, 0.95], [1, 0, 1, 0]) == pytest.approx([0.09, 0.49, 0.25, 0.9025])
    assert scores.brier([0.7, 0.7, 0.7, 0.6], [1, 1, 0, 0]).mean() == pytest.approx(0.2575)
    assert scores.brier_sum(0.7, 0) == pytest.approx(0.98)
    assert scores.log([0.99, 1, 0], [0, 0, 1]) == pytest.approx([4.605, 13.816, 13.816], abs=5e-4)
    assert scores.rps([[0.5, 0.3, 0.2]], [0]) == pytest.approx([0.145])


@pytest.mark.parametrize(
    ("says", "wins", "expected"), [(0.6, 0.6, 0.24), (0.9, 0.6, 0.33), (0.83, 0.83, 0.141)]
)
def test_expected_brier(says, wins, expected):
    assert scores.brier(says, [1, 0]) @ [wins, 1 - wins] == pytest.approx(expected, abs=5e-4)


def test_two_way_scores_match_scoringrules(sample):
    p, _, y, _ = sample(0)
    assert scores.brier(p, y) == pytest.approx(scoringrules.brier_score(y, p))
    assert scores.log(p, y) == pytest.approx(scoringrules.log_score(y, p))
    assert scores.rps(p, y) == pytest.approx(scoringrules.brier_score(y, p))


@pytest.mark.parametrize("width", [3, 5])
def test_wider_scores_match_scoringrules(width):
    rng = np.random.default_rng(width)
    prob, index = rng.dirichlet(np.ones(width), 50), rng.integers(0, width, 50)
    weights = np.eye(width)[index]
    for outcome in (index, weights):
        assert scores.rps(prob, outcome) == pytest.approx(
            scoringrules.rps_score(index + 1, prob) / (width - 1)
        )
        assert scores.brier(prob, outcome) == pytest.approx(
            scoringrules.brier_score(weights, prob).mean(axis=1)
        )
        assert scores.brier_sum(prob, outcome) == pytest.approx(
            scoringrules.brier_score(weights, prob).sum(axis=1)
        )
        assert scores.log(prob, outcome) == pytest.approx(
            scoringrules.log_score(np.ones(50), prob[weights == 1])
        )


@pytest.mark.parametrize(
    ("a", "b", "happens", "does_not"),
    [
        (0, 0, 0.356674943938732, 1.20397280432594),
        (1, 1, 0.045, 0.245),
        (0, 5, 1.63943938732379e-4, 0.199514),
        (-0.5, -0.5, 1.30930734141595, 3.05505046330389),
        (2, 8, 1.59651e-6, 2.77336003777778e-3),
        (30, 30, 1.02602043544312e-22, 2.81596607815897e-19),
    ],
)
def test_beta_matches_reference_values(a, b, happens, does_not):
    assert scores.beta([0.7, 0.7], [1, 0], a, b) == pytest.approx([happens, does_not], rel=1e-10, abs=0)


@pytest.mark.parametrize("a", [-0.99, -0.5, -1e-9, 0, 1e-9, 0.5, 7, 30, 100])
@pytest.mark.parametrize("b", [-0.9, 0, 2.5, 30, 100])
def test_beta_matches_scipy_quadrature(a, b):
    def on_log_scale(u):
        return np.exp(a * u) * (-np.expm1(u)) ** b

    for p in (1e-5, 0.01, 0.08, 0.12, 0.4, 0.95):
        middle = max(p, 0.9)
        near = integrate.quad(on_log_scale, np.log(p), np.log(middle), epsabs=0)[0]
        rest = integrate.quad(lambda t: t ** (a - 1), middle, 1, weight="alg", wvar=(0, b), epsabs=0)[0]
        assert scores.beta(p, 1, a, b) == pytest.approx(near + rest, rel=1e-6, abs=0)
        assert scores.beta(1 - p, 0, b, a) == pytest.approx(near + rest, rel=1e-6, abs=0)


def test_beta_is_floored_like_log():
    certain, outcome = [0, 0, 1, 1], [0, 1, 0, 1]
    assert scores.beta(certain, outcome, 0, 0) == pytest.approx(scores.log(certain, outcome))


def test_a_tie_is_half_a_win():
    assert scores.brier(0.7, 0.5) == pytest.approx(0.04)
    assert scores.log(0.7, 0.5) == pytest.approx(-np.log(0.7 * 0.3) / 2)
    assert scores.beta(0.7, 0.5, 1, 1) == pytest.approx((0.045 + 0.245) / 2)


def test_series_frames_booleans_and_missing_values():
    assert scores.brier(pd.Series([0.7, 0.2], index=[5, 3]), pl.Series([True, False])) == pytest.approx(
        [0.09, 0.04]
    )
    assert scores.rps(pd.DataFrame([[0.5, 0.3, 0.2]]), pd.Series([0])) == pytest.approx([0.145])
    assert np.isnan(scores.log(pd.Series([0.5, None], dtype="Float64"), [None, 1])).all()
    assert np.isnan(scores.rps([[0.5, 0.3, 0.2]], [None])).all()
    assert scores.brier([], []).shape == (0,)


@pytest.mark.parametrize(
    ("prob", "outcome", "says"),
    [
        ([0.5, 61], [1, 1], "holds 61 at position 1"),
        ([0.5], [2], "Use 1, 0 or 0.5"),
        ([0.5], [1, 0], "lengths differ"),
        (["likely"], [1], "not an array of numbers"),
        ([[0.5, 0.3]], [0], "sum to 1"),
        ([[0.5, 0.5]], [2], "from 0 to 1"),
        ([[0.5, 0.5]], [[1, 1]], "sum to 1"),
        ([[0.5, 0.5]], [[1, 0, 0]], "shape"),
        ([[0.5], [0.5]], [1, 0], "shape"),
    ],
)
def test_bad_input_is_named(prob, outcome, says):
    with pytest.raises(InputError, match=says):
        scores.brier(prob, outcome)


def test_beta_refuses_what_it_does_not_define():
    with pytest.raises(ValueError, match="above -1"):
        scores.beta(0.5, 1, -1, 0)
    with pytest.raises(ValueError, match="two-way"):
        scores.beta([[0.5, 0.3, 0.2]], [0], 1, 1)
