"""The scores of numbers against scoringrules, and the bounds that two forecasts put on their difference."""

import numpy as np
import pytest
import scoringrules
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import InputError, scores
from harness.model.numbers import Numbers
from harness.stats.errors import differences, errors

LEVELS = np.array([0.025, 0.1, 0.5, 0.6, 0.9])


def test_the_public_scores_match_scoringrules():
    rng = np.random.default_rng(0)
    samples, actual = rng.gamma(2, 10, (50, 33)), rng.gamma(2, 10, 50)
    quantiles = np.quantile(samples, LEVELS, axis=1).T
    assert scores.crps(samples, actual) == pytest.approx(
        scoringrules.crps_ensemble(actual, samples, estimator="nrg")
    )
    assert scores.wis(quantiles, actual, LEVELS) == pytest.approx(
        scoringrules.crps_quantile(actual, quantiles, LEVELS)
    )


def test_the_spherical_score_is_proper():
    said = np.linspace(0.01, 0.99, 99)
    expected = 0.3 * scores.spherical(said, 1) + 0.7 * scores.spherical(said, 0)
    assert (said[expected.argmin()], expected.min()) == pytest.approx((0.3, 1 - np.hypot(0.3, 0.7)))


@pytest.mark.parametrize(
    "call",
    [
        lambda: scores.absolute([1, 2], [1, 2, 3]),
        lambda: scores.absolute([[1], [2]], [1, 2]),
        lambda: scores.crps([[1, 2], [3, 4]], [1, 2, 3]),
        lambda: scores.wis([[1, 2]], [1], [25, 75]),
        lambda: scores.wis([[2, 1]], [1], [0.25, 0.75]),
        lambda: scores.wis([[1, 2]], [1], [0.5]),
    ],
)
def test_arrays_that_do_not_fit_are_refused(call):
    with pytest.raises(InputError):
        call()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(["absolute", "wis", "crps"]), st.integers(1, 7), st.integers(1, 7), st.integers(0, 99))
def test_no_result_takes_a_difference_past_its_bounds(score, ours, theirs, seed):
    rng = np.random.default_rng(seed)

    def forecast(size):
        levels = np.tile(np.linspace(0, 1, size + 2)[1:-1], (200, 1)) if score == "wis" and size > 1 else None
        return Numbers(np.sort(rng.normal(0, 5, (200, size))), levels)

    first, second, result = forecast(ours), forecast(theirs), rng.normal(0, 12, 200)
    found, swapped = errors(score, first, second, result), errors(score, second, first, result)
    d, judged = found.forecaster_loss - found.against_loss, ~np.isnan(found.apart)
    assert ((found.least - 1e-9 <= d) & (d <= found.greatest + 1e-9) == judged).all()
    assert swapped.least == pytest.approx(-found.greatest, nan_ok=True)


@pytest.mark.parametrize("score", ["absolute", "squared"])
def test_what_a_bet_goes_by_owes_nothing_to_its_own_game_or_a_later_one(score):
    rng = np.random.default_rng(1)
    sides, results = [Numbers(rng.normal(0, 3, (40, 1))) for _ in "ab"], rng.normal(0, 10, 40)
    cluster, every = np.arange(40) // 2, np.ones(40, bool)
    first, second = (
        differences(errors(score, *sides, result), every, cluster, 0 * cluster)
        for result in (results, np.where(cluster < 10, results, 99))
    )
    for name in ("least", "greatest", "variance", "stake", "if_against_right"):
        assert getattr(first, name)[:22].tolist() == getattr(second, name)[:22].tolist()
    assert first.if_against_right[22] != second.if_against_right[22] or first.least[22] != second.least[22]
