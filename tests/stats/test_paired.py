from dataclasses import asdict, replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from harness.stats.paired import mean_interval, running
from harness.stats.verdicts import assess

seeds = st.integers(0, 10_000)


def judge(pairs, sequential=False):
    return assess(pairs, "better", None, 0.05, sequential, 1)


def test_standard_errors_match_statsmodels(paired, sample):
    pairs = paired(*sample(1, most=12))
    model, found = sm.OLS(pairs.d, np.ones(len(pairs.d))), judge(pairs)
    clustered = model.fit(cov_type="cluster", cov_kwds={"groups": pairs.cluster})
    assert found.difference == pytest.approx(clustered.params[0], rel=1e-12)
    assert found.se == pytest.approx(clustered.bse[0], rel=1e-12)
    assert found.plain_se == pytest.approx(model.fit().bse[0], rel=1e-12)


def test_where_the_guard_is_idle_it_is_scipys_t_test(paired, sample):
    p, q, _, _ = sample(2)
    # Favourites that always lose vary more than the forecasts expect.
    pairs = paired(p, q, p + q < 1)
    found, expected = judge(pairs), stats.ttest_1samp(pairs.d, 0)
    assert found.p == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_the_guard_matches_leaving_out_each_game_in_turn(paired, sample):
    p, q, _, game = sample(3, games=60, most=9)
    pairs = paired(p, q, p + q > 1, game)
    d, sizes, middle = pairs.d, np.bincount(game), (p + q) / 2
    without = np.array([d[game != left].mean() for left in range(60)])
    widening = (4 * (p - q) ** 2 * middle * (1 - middle)).sum() / ((d - d.mean()) ** 2).sum()
    se = np.sqrt(59 / 60 * ((without - d.mean()) ** 2).sum() * widening)
    effective, found = len(d) ** 2 / (sizes**2).sum(), judge(pairs)
    assert widening > 1
    assert (found.guarded_se, found.effective_games) == pytest.approx((se, effective))
    assert found.p == pytest.approx(2 * stats.t.sf(abs(d.mean()) / se, effective - 1))


def test_long_shots_that_all_lose_prove_nothing(paired):
    found = judge(paired([0.03] * 30, [0.02] * 30, [0] * 30))
    assert found.se == pytest.approx(0)
    assert found.guarded_se == pytest.approx(np.sqrt(4 * 0.01**2 * 0.025 * 0.975 / 30))
    assert found.low < 0 < found.high


@pytest.mark.parametrize("sequential", [False, True])
@given(seeds)
def test_swapping_the_forecasters_negates_the_difference(paired, sample, sequential, seed):
    p, q, y, game = sample(seed, most=4, share=1)
    one, other = judge(paired(p, q, y, game), sequential), judge(paired(q, p, y, game), sequential)
    assert (one.difference, one.low, one.high) == pytest.approx((-other.difference, -other.high, -other.low))
    assert (one.se, one.p, one.crossing) == pytest.approx((other.se, other.p, other.crossing))


@pytest.mark.parametrize("sequential", [False, True])
@given(seeds)
def test_row_order_changes_no_figure(paired, sample, sequential, seed):
    pairs = paired(*sample(seed, most=4, share=1))
    shuffled = pairs.take(np.random.default_rng(seed).permutation(len(pairs.d)))
    one, other = (judge(each, sequential) for each in (shuffled, pairs))
    assert asdict(replace(one, confirms=None)) == pytest.approx(asdict(replace(other, confirms=None)))
    assert sequential or one.confirms(0.5) == other.confirms(0.5)


@given(seeds, st.integers(2, 5))
def test_copying_every_question_within_its_game_changes_no_standard_error(paired, sample, seed, copies):
    pairs = paired(*sample(seed, most=4))
    once, often = judge(pairs), judge(pairs.take(np.repeat(np.arange(len(pairs.d)), copies)))
    assert (often.se, often.guarded_se, often.p) == pytest.approx((once.se, once.guarded_se, once.p))
    assert often.plain_se < once.plain_se


@pytest.mark.parametrize("sequential", [False, True])
def test_figures_that_do_not_exist_are_none(paired, sequential):
    empty, single = (judge(paired([0.6] * n, [0.5] * n, [1] * n, [7] * n), sequential) for n in (0, 3))
    assert (empty.difference, empty.se, empty.p, empty.identical) == (None, None, None, False)
    assert single.difference == pytest.approx(0.16 - 0.25)
    assert (single.se, single.guarded_se, single.low, single.high, single.p) == (None,) * 5


def test_one_huge_game_beside_a_small_one_has_no_interval(paired, sample):
    p, q, y, _ = sample(4, games=500)
    found = judge(paired(p, q, y, np.arange(500) // 499))
    assert (found.low, found.high) == (None, None)
    assert found.p > 0.5


def test_tiny_beta_scores_have_figures_of_their_own_size(paired, sample):
    found = judge(paired(*sample(5, games=3000, share=1), score=(30, 30)))
    assert -1e-19 < found.low < found.difference < found.high < 0
    assert found.p < 0.01


@pytest.mark.parametrize("sequential", [False, True])
def test_the_running_band_is_the_interval_at_each_look(paired, sample, sequential):
    pairs = paired(*sample(6, games=400, most=3))
    points = running(pairs, 0.01, sequential, points=20)
    assert (len(points), points[0]["games"], points[-1]["games"]) == (20, 1, 400)
    for point in points:
        found = assess(pairs.take(pairs.cluster < point["games"]), "better", None, 0.01, sequential, 1)
        assert point == pytest.approx({key: getattr(found, key) for key in point})
    assert running(pairs.take(slice(0)), 0.05, sequential) == []


def test_mean_interval_matches_scipy_and_respects_games():
    values = np.random.default_rng(7).normal(size=40)
    low, high = stats.ttest_1samp(values, 0).confidence_interval(0.9)
    expected = {"picks": 120, "mean": values.mean(), "low": low, "high": high}
    assert mean_interval(np.tile(values, 3), np.tile(np.arange(40), 3), 0.1) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("values", "games", "mean"), [([], [], None), ([1, 2], [0, 0], 1.5), ([0.1] * 7, range(7), 0.1)]
)
def test_a_mean_has_no_interval_until_games_differ(values, games, mean):
    found = mean_interval(np.array(values, float), np.array(games, int), 0.05)
    assert found == pytest.approx({"picks": len(values), "mean": mean, "low": None, "high": None})


def test_games_that_all_came_out_alike_have_a_standard_error_of_exactly_zero(paired):
    assert assess(paired([0.8] * 60, [0.5] * 60, [1] * 60), "better", None, 0.05, False, 1).se == 0
