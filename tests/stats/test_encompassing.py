import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special

from harness import odds
from harness.stats.encompassing import encompass
from harness.stats.verdicts import assess, decide


def judged(pairs):
    found = assess(pairs, "adds_information", None, 0.05, False, 1)
    return found, decide([found], "holm", 0.05)[0]


@pytest.mark.parametrize("market_varies", [True, False])
def test_the_coefficient_matches_statsmodels(paired, sample, market_varies):
    p, q, y, game = sample(1, most=5)
    y[::17] = 0.5
    columns = [np.ones(len(y)), *[special.logit(q)] * market_varies, special.logit(p)]
    model = sm.GLM(y, np.column_stack(columns), family=sm.families.Binomial())
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": game})
    found = encompass(paired(p, q if market_varies else np.full(len(y), 0.6), y, game))
    assert (found.coefficient, found.coefficient_se) == pytest.approx((fit.params[-1], fit.bse[-1]))


def test_the_score_test_is_statsmodels_or_more_cautious(paired, sample):
    ratios = []
    for seed in range(8):
        p, q, y, _ = sample(seed)
        null = sm.GLM(y, sm.add_constant(special.logit(q)), family=sm.families.Binomial()).fit()
        classical = null.score_test(exog_extra=special.logit(p)[:, None])[0].item()
        score = encompass(paired(p, q, y)).score
        ratios.append((score.mean / score.se) ** 2 / classical)
    assert max(ratios) == pytest.approx(1)
    assert 0.7 < min(ratios) < 0.999


def test_copies_within_a_game_are_no_more_evidence(paired, sample):
    pairs = paired(*sample(2, share=1))
    copied = pairs.take(np.repeat(np.arange(200), 10))
    assert judged(copied)[0].p == pytest.approx(judged(pairs)[0].p, abs=0.01)


def test_a_model_can_lose_to_the_market_and_still_add_to_it(paired, sample):
    found, decision = judged(paired(*sample(3, games=8000, share=0.3)))
    assert found.low > 0
    assert decision.verdict == "supported"
    assert judged(paired(*sample(3, games=8000, noise=0.3, share=-0.6)))[1].verdict == "contradicted"


def test_separation_leaves_a_test_and_no_coefficient(paired, sample):
    p, q, _, _ = sample(4)
    found, decision = judged(paired(p, q, p > 0.5))
    assert (found.coefficient, found.coefficient_se, decision.verdict) == (None, None, "supported")


def test_nothing_is_added_by_a_copy_or_to_a_perfect_fit(paired, sample):
    p, q, y, _ = sample(5)
    rescaled = special.expit(0.2 + 1.5 * special.logit(q))
    for forecaster, outcome in [(q, y), (rescaled, y), (np.full(200, 0.6), y), (p, q > 0.5), (p, y * 0)]:
        found, decision = judged(paired(forecaster, q, outcome))
        assert (found.coefficient, found.p, decision.verdict) == (None, 1, "inconclusive")


def test_certain_forecasts_are_clipped(paired, sample):
    p, q, y, _ = sample(6, games=2000, share=1)
    # One extreme forecast that comes true must not look like separation.
    p[0], q[1], y[:2] = 1, 0, (1, 0)
    assert judged(paired(p, q, y))[0].coefficient == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("games", [1, 2, 3, 4, 5])
def test_a_handful_of_games_gives_no_verdict(paired, sample, games):
    for seed in range(20):
        found, decision = judged(paired(*sample(seed, games=games)))
        assert decision.because == "few_games"
        assert found.coefficient_se is None or np.isfinite(found.coefficient_se)


def test_elo_adds_to_the_nfl_market_as_statsmodels_found(paired, shared):
    elo = pd.read_csv(shared / "data/fivethirtyeight/nfl_elo_2012-2021_subset.csv")
    elo = elo.replace({"OAK": "LV", "LAR": "LA", "WSH": "WAS"})
    other_way = elo.assign(team1=elo["team2"], team2=elo["team1"], qbelo_prob1=elo["qbelo_prob2"])
    games = pd.read_csv(shared / "data/nflverse/games.csv").replace({"OAK": "LV", "STL": "LA", "SD": "LAC"})
    rows = games.query("result != 0").merge(
        pd.concat([elo, other_way]),
        left_on=["gameday", "home_team", "away_team"],
        right_on=["date", "team1", "team2"],
    )
    rows = rows.dropna(subset=["home_moneyline", "away_moneyline"])
    market = odds.devig(odds.from_american(rows[["home_moneyline", "away_moneyline"]]))[:, 0]
    found, _ = judged(paired(rows["qbelo_prob1"], market, rows["result"] > 0))
    assert found.questions == 2679
    assert (found.forecaster_score, found.against_score) == pytest.approx((0.215175, 0.211326), abs=5e-7)
    assert found.se == pytest.approx(0.0014003, abs=5e-8)
    assert (found.coefficient, found.coefficient_se) == pytest.approx((0.25320, 0.12141), abs=5e-6)
