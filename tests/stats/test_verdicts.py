import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import DescrStatsW

from harness.stats.verdicts import Assessment, adjust, assess, decide


def finding(p, sequential=False, **figures):
    return Assessment(sequential, p=p, **{"effective_games": 100, "leaning": "supported", **figures})


@pytest.mark.parametrize(("correction", "method"), [("holm", "holm"), ("fdr", "fdr_bh")])
@pytest.mark.parametrize("p", [[0.03], [0.04, 0.001, 0.04, 1, 0.011, 0, 0.6], [0.02, 0.021, 0.019]])
def test_corrections_match_statsmodels(correction, method, p):
    assert adjust(np.array(p), correction) == pytest.approx(multipletests(p, method=method)[1])


def test_each_reason_for_no_verdict():
    findings = [finding(0.001), finding(0.02), finding(0.4), None, finding(1e-4, effective_games=29.9)]
    assert decide([*findings, finding(1.0, identical=True), Assessment(False)], "holm", 0.05) == [
        (pytest.approx(0.006), "supported", None),
        (pytest.approx(0.1), "inconclusive", "correction"),
        (1, "inconclusive", "chance"),
        (None, "pending", None),
        (pytest.approx(7e-4), "inconclusive", "few_games"),
        (1, "inconclusive", "identical"),
        (None, "inconclusive", "few_games"),
    ]
    assert decide([], "holm", 0.05) == []


def test_sequential_hypotheses_share_alpha_equally():
    assert decide([finding(0.001, True, crossing=50), finding(0.03, True)], "holm", 0.05) == [
        (0.002, "supported", None),
        (0.06, "inconclusive", "correction"),
    ]


def test_equivalence_is_statsmodels_two_one_sided_tests_doubled(paired, sample):
    p, q, _, _ = sample(2)
    pairs = paired(p, q, p + q < 1)
    tost, _, upper = DescrStatsW(pairs.d).ttost_mean(-0.06, 0.06)
    assert assess(pairs, "equivalent", 0.06, 0.05, False, 1).p == pytest.approx(2 * tost)
    assert assess(pairs, "no_worse", 0.06, 0.05, False, 1).p == pytest.approx(2 * upper[1])


READINGS = {
    "better": lambda low, high, _: (high < 0, low > 0),
    "worse": lambda low, high, _: (low > 0, high < 0),
    "different": lambda low, high, _: (high < 0 or low > 0, False),
    "no_worse": lambda low, high, margin: (high < margin, low > margin),
    "equivalent": lambda low, high, margin: (-margin < low and high < margin, low > margin or high < -margin),
}


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("expect", READINGS)
def test_the_verdict_is_the_intervals_unless_the_bet_withholds_it(paired, sample, expect, sequential):
    seen = set()
    for seed in range(60):
        margin, score = (0.004, 0.015)[seed % 2], ("brier", "log", (1, 2))[seed % 3]
        pairs = paired(*sample(seed, games=300, most=3, share=seed % 5 / 4), score=score)
        found = assess(pairs, expect, margin, 0.05, sequential, 1)
        [decision] = decide([found], "holm", 0.05)
        read = READINGS[expect](found.low, found.high, margin)
        verdict = found.leaning if decision.because == "unconfirmed" else decision.verdict
        assert read == (verdict == "supported", verdict == "contradicted")
        assert any(read) == (found.p <= 0.05)
        seen.add(decision.verdict)
    assert len(seen) == (2 if expect == "different" else 3)


@pytest.mark.parametrize("sequential", [False, True])
def test_identical_forecasts_differ_by_nothing_and_are_equivalent(paired, sample, sequential):
    p, _, y, _ = sample(1)
    better, same = (
        assess(paired(p, p, y), claim, 0.001, 0.05, sequential, 1) for claim in ("better", "equivalent")
    )
    assert (better.difference, better.se, better.p, better.identical) == (0, 0, 1, True)
    assert decide([better], "holm", 0.05) == [(1, "inconclusive", "identical")]
    assert decide([same], "holm", 0.05)[0].verdict == "supported"


@pytest.mark.parametrize("sequential", [False, True])
def test_thirty_games_are_the_fewest_for_a_verdict(paired, sequential):
    pairs = paired([0.9] * 30, [0.2] * 30, [1] * 30)
    few, enough = (assess(pairs.take(slice(n)), "better", None, 0.05, sequential, 1) for n in (29, 30))
    assert decide([few], "holm", 0.05)[0][1:] == ("inconclusive", "few_games")
    assert decide([enough], "holm", 0.05)[0].verdict == "supported"
