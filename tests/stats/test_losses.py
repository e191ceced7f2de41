import numpy as np
import pytest

from harness.stats.losses import losses, pair

NAN = np.nan
# A two-way question, a three-way one, and two grids of scorelines: a listed one happens, then another.
PROB = np.array([[0.7, 0.3, NAN, NAN], [0.5, 0.3, 0.2, NAN], [0.1, 0.2, 0.1, 0.2], [0.1, 0.2, 0.1, 0.2]])
OTHER = np.array([[0.6, 0.4, NAN, NAN], [0.3, 0.3, 0.4, NAN], [0.2, 0.2, 0.2, 0.3], [0.2, 0.2, 0.2, 0.3]])
OUTCOME = np.array([[0, 1, 0, 0], [1, 0, 0, NAN], [0, 1, 0, 0], [0, 0, 0, 0]])
PARTIAL = np.array([False, False, True, True])


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("brier", [0.49, 0.38 / 3, 0.70 / 4, 0.10 / 4]),
        ("brier_sum", [0.98, 0.38, 0.70, 0.10]),
        ("log", -np.log([0.3, 0.5, 0.2, 0.4])),
    ],
)
def test_questions_of_every_width_in_one_array(score, expected):
    assert losses(score, PROB, OUTCOME, PARTIAL) == pytest.approx(expected)


@pytest.mark.parametrize("score", ["brier", "brier_sum", "log", "rps"])
def test_the_range_and_variance_are_those_of_every_outcome_in_turn(score):
    found = pair(score, PROB, OTHER, OUTCOME, PARTIAL, np.arange(4))
    assert found.d == pytest.approx(found.forecaster_loss - found.against_loss)
    for row, outcomes in enumerate([2, 3, 5, 5]):
        each, rows = np.eye(5, 4)[:outcomes], [row] * outcomes
        d = losses(score, PROB[rows], each, PARTIAL[rows]) - losses(score, OTHER[rows], each, PARTIAL[rows])
        middle = np.nan_to_num(PROB[row] + OTHER[row]) / 2
        chance = np.r_[middle, 1 - middle.sum()][:outcomes]
        assert (found.least[row], found.greatest[row]) == pytest.approx((d.min(), d.max()))
        assert found.variance[row] == pytest.approx(chance @ d**2 - (chance @ d) ** 2)


def test_a_tie_lies_midway_between_the_outcomes(paired):
    found = paired([0.7], [0.6], [0.5])
    assert found.d == pytest.approx([0.04 - 0.01])
    assert found.d == pytest.approx((found.least + found.greatest) / 2)


def test_a_beta_difference_survives_where_both_losses_round_alike(paired):
    exact = (0.2**30 - 0.1**30) / 30
    assert paired([0.9], [0.8], [0], score=(0, 30)).d == pytest.approx([exact], rel=1e-10, abs=0)
    assert paired([0.1], [0.2], [1], score=(30, 0)).d == pytest.approx([exact], rel=1e-10, abs=0)


def test_rounding_is_not_a_difference(paired):
    assert paired([0.3, 0.6], [0.1 + 0.2, 0.6 + 1e-15], [1, 0]).identical
    assert not paired([0.3, 0.6], [0.3, 0.6 + 1e-9], [1, 0]).identical
