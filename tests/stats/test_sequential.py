import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.stats.sequential import LOG_WEIGHTS, STAKES, log_factors
from harness.stats.verdicts import assess


def watch(pairs, hypotheses=1):
    return assess(pairs, "better", None, 0.05, True, hypotheses)


@given(st.lists(st.tuples(st.floats(-30, 30), st.floats(0.001, 1)), min_size=1, max_size=6))
def test_no_game_of_any_distribution_lets_a_bet_expect_more_than_its_mean(outcomes):
    sums, weights = np.array(outcomes).T
    chance, stakes = weights / weights.sum(), STAKES[:, None]
    expected = np.logaddexp.reduce(log_factors(stakes, sums, sums.min()) + np.log(chance), axis=1)
    assert (expected <= STAKES * (sums @ chance) + 1e-9).all()


def test_the_bettor_starts_with_one():
    assert np.exp(LOG_WEIGHTS).sum() == pytest.approx(1)


def test_p_is_two_over_the_peak_of_a_plain_product(paired):
    # So close that even the largest stake cannot be ruined.
    lucky = paired([0.50002] * 40, [0.5] * 40, [1] * 38 + [0] * 2)
    wealth = np.exp(LOG_WEIGHTS) @ np.cumprod(1 - STAKES[:, None] * lucky.d, axis=1)
    assert watch(lucky).p == pytest.approx(2 / wealth[37])


def test_the_first_crossing_decides_whenever_it_is_looked_for(paired, sample):
    p, q, y, game = sample(1, games=2000, most=3, share=1)
    pairs = paired(p, q, y, game)
    found = watch(pairs)
    assert found.games == found.crossing < 1000
    assert watch(pairs.take(game < found.crossing - 1)).crossing is None
    assert watch(pairs.take(game < found.crossing)) == found
    assert watch(paired(p, q, np.where(game < found.crossing, y, p < q), game)) == found


def test_more_hypotheses_need_more_evidence(paired, sample):
    pairs = paired(*sample(1, games=3000, share=1))
    alone, among_many = watch(pairs), watch(pairs, hypotheses=50)
    assert alone.crossing < among_many.crossing
    assert among_many.p <= 0.001


def test_a_score_and_its_multiple_stop_together(paired, sample):
    data = sample(2, games=3000, share=1)
    brier, double, half, ranked = (
        watch(paired(*data, score=s)) for s in ("brier", "brier_sum", (1, 1), "rps")
    )
    assert brier.crossing == double.crossing == half.crossing == ranked.crossing
    assert (double.high, half.high) == pytest.approx((2 * brier.high, brier.high / 2))


def test_a_tiny_beta_score_can_reach_a_verdict(paired, sample):
    found = watch(paired(*sample(3, games=6000, share=1), score=(30, 30)))
    assert found.crossing is not None
    assert -1e-19 < found.low < found.high < 0


def test_a_regression_fitted_on_the_sample_has_one_look(paired, sample):
    with pytest.raises(ValueError, match="one look"):
        assess(paired(*sample(1)), "adds_information", None, 0.05, True, 1)
