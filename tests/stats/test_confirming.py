from itertools import product

import numpy as np
import pytest

from harness.stats.confirming import Pacing, Payoffs, Side, confirmed, reached
from harness.stats.verdicts import Assessment, assess, decide


@pytest.mark.parametrize("chance", [0.5, 0.2, 0.9])
@pytest.mark.parametrize("planned", [[14], [5], [5, 30]])
def test_over_every_possible_season_a_fair_bet_keeps_to_villes_inequality(chance, planned):
    wins = np.array(list(product((0, 1), repeat=14)), float).T
    # The author reacts: each win so far doubles the size of the next game.
    size = 2.0 ** (wins.cumsum(axis=0) - wins)
    games = Payoffs(size * (wins - chance), -size * chance, size**2 * chance * (1 - chance))
    likelihood = np.where(wins, chance, 1 - chance).prod(axis=0)
    won = reached(games, np.array(planned, float)[:, None] * np.ones(14), 0.3)
    assert 0.02 < likelihood[won].sum() <= 0.3


def test_swapping_the_forecasters_swaps_the_bets(paired, sample):
    seen = set()
    for seed in range(20):
        p, q, y, game = sample(seed, games=150, most=3, share=1)
        ahead = confirmed(paired(p, q, y, game), Pacing(), Side(-1, 0), False, 0.05)
        assert ahead == confirmed(paired(q, p, y, game), Pacing(), Side(1, 0), False, 0.05)
        seen.add(ahead)
    assert seen == {True, False}


def test_a_pushed_question_still_limits_its_games_stake(paired):
    small, large = (paired([p] * 40, [0.5] * 40, [1] * 40) for p in (0.51, 0.9))
    assert confirmed(small, Pacing(), Side(-1, 0), False, 0.05)
    assert not confirmed(small, Pacing(unscored=large), Side(-1, 0), False, 0.05)


def test_copying_the_rival_does_not_win_the_bet_on_a_margin(paired):
    # With no skill, the last games would put the difference past the margin. Luck keeps it just inside.
    model, market = np.r_[[0.5] * 200, [0.7] * 40], np.full(240, 0.5)
    pairs = paired(model, market, np.r_[[1] * 200, [1, 0] * 20])
    assert confirmed(pairs, Pacing(), Side(-1, 0.01), False, 0.05)
    assert not confirmed(pairs, Pacing(), Side(-1, 0.006), False, 0.05)


@pytest.mark.parametrize("expect", ["better", "worse", "different", "adds_information"])
@pytest.mark.parametrize("swapped", [False, True])
def test_every_claim_needs_the_bet_in_both_directions(paired, expect, swapped):
    # A plan of a million games makes every stake too small to get anywhere.
    lean = np.r_[0.2, 0.2, np.full(300, 0.01)]
    happened = np.r_[1, 0, [1, 1, 1, 0] * 75] if not swapped else np.r_[1, 0, [0, 0, 0, 1] * 75]
    flip = np.resize([1, 1, -1, -1, 1, -1, 1], 302)
    pairs = paired(0.5 + lean * flip, np.full(302, 0.5), np.where(flip > 0, happened, 1 - happened))
    found = assess(pairs, expect, None, 0.05, False, 1, Pacing(lambda c: np.full((1, len(c)), 1e6)))
    assert found.p < 0.05
    assert decide([found], "holm", 0.05)[0][1:] == ("inconclusive", "unconfirmed")
    assert decide([assess(pairs, expect, None, 0.05, False, 1)], "holm", 0.05)[0].because is None


def test_with_several_hypotheses_the_bet_must_clear_holms_level():
    def found(least):
        return Assessment(
            False, p=1e-6, effective_games=100, leaning="supported", confirms=lambda a: a >= least
        )

    def verdicts(*leasts):
        return [decision.verdict for decision in decide(list(map(found, leasts)), "holm", 0.05)]

    assert verdicts(0.05, 0.05) == ["inconclusive"] * 2
    assert verdicts(0.05, 0.025) == ["supported"] * 2
    assert verdicts(0.5, 0.025) == ["inconclusive", "supported"]
