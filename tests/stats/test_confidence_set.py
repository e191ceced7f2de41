import numpy as np
import pytest
from arch.bootstrap import MCS

from harness.stats.confidence_set import confidence_set


def on_every_game(losses):
    return confidence_set(list(losses.T), [np.arange(len(losses))] * losses.shape[1])


@pytest.mark.parametrize("seed", range(3))
def test_p_values_match_arch(seed):
    rng = np.random.default_rng(seed)
    losses = rng.normal(size=(500, 1)) + rng.normal(
        [0, 0.03, 0.08, 0.12, 0.2, 0.4], [1, 1, 0.5, 1, 2, 1], (500, 6)
    )
    oracle = MCS(losses, size=0.05, reps=4000, block_size=1, method="R", bootstrap="circular", seed=seed)
    oracle.compute()
    assert on_every_game(losses) == pytest.approx(oracle.pvalues.sort_index()["Pvalue"].to_numpy(), abs=0.03)


def test_equals_who_pick_different_games_are_all_kept_and_a_bad_one_is_not():
    rng, kept, caught = np.random.default_rng(0), [], []
    for _ in range(300):
        luck = rng.normal(size=150)
        games = [np.sort(rng.choice(150, size, replace=False)) for size in (30, 40, 80, 150, 150)]
        losses = [luck[own] + rng.normal(size=len(own)) for own in games]
        kept.append((confidence_set(losses, games) > 0.05).all())
        caught.append(confidence_set([*losses[:-1], losses[-1] + 0.6], games)[-1] <= 0.05)
    assert 0.92 <= np.mean(kept) <= 0.985
    assert np.mean(caught) > 0.95


def test_copying_a_question_within_its_game_adds_no_evidence():
    losses = np.random.default_rng(0).normal([0, 0.1, 0.3], 1, (100, 3))
    copied = confidence_set(list(losses.repeat(5, axis=0).T), [np.arange(100).repeat(5)] * 3)
    assert copied == pytest.approx(on_every_game(losses), abs=1e-3)


def test_twins_are_never_told_apart_and_a_constant_gap_always_is():
    loss = np.random.default_rng(0).normal(size=50)
    assert on_every_game(np.column_stack([loss, loss, loss + 0.01])).tolist() == [1, 1, 0]
    assert on_every_game(np.zeros((50, 2))).tolist() == [1, 1]
