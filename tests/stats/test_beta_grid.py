from fractions import Fraction
from math import comb

import numpy as np
import pytest

from harness import scores
from harness.stats.beta_grid import beta_grid, difference


def exact_loss(p, won, a, b):
    """By expanding the polynomial in rational numbers, for a and b of 1 or more."""
    a, b, upper = (b, a, 1 - Fraction(p)) if won else (a, b, Fraction(p))
    return sum(comb(b - 1, k) * (-1) ** k * upper ** (a + k + 1) / (a + k + 1) for k in range(b))


@pytest.mark.parametrize(("a", "b"), [(1, 1), (1, 50), (50, 1), (2, 8), (30, 30), (50, 50)])
def test_differences_match_rational_arithmetic(a, b):
    p, q, y = np.random.default_rng(1).uniform(0.75, 0.95, (3, 12))
    y = (y > 0.82).astype(float)
    expected = sum(exact_loss(p[i], y[i], a, b) - exact_loss(q[i], y[i], a, b) for i in range(12))
    assert difference(p, q, y, 50)[0][a, b] == pytest.approx(float(expected), rel=1e-9, abs=0)


def test_the_best_has_the_lowest_beta_score(sample):
    p, q, y, _ = sample(2, games=100)
    p[:3], y[:4] = (0, 1, 1e-8), (1, 1, 0, 0.5)
    probs = [p, q, np.clip(p + q - 0.5, 0, 1)]
    expected = [
        [np.argmin([scores.beta(f, y, a, b).sum() for f in probs]) for b in range(9)] for a in range(9)
    ]
    assert beta_grid(probs, y, 8) == expected
    assert len(np.unique(expected)) > 1
    assert difference(p, q, y, 1)[0][0, 0] == pytest.approx((scores.log(p, y) - scores.log(q, y)).sum())


def test_a_winner_is_found_where_totals_round_alike():
    probs, lost = [np.array([0.9]), np.array([0.8])], np.zeros(1)
    assert scores.beta(probs[0], lost, 0, 30) == scores.beta(probs[1], lost, 0, 30)
    assert beta_grid(probs, lost, 30)[0][30] == 1


def test_ties(sample):
    p, _, y, _ = sample(3)
    assert beta_grid([p, p + 1e-15], y, 1) == [[None, None], [None, None]]
    assert beta_grid([p, p, y], y, 1) == [[2, 2], [2, 2]]
    assert beta_grid([p[:0], p[:0]], y[:0], 1) == [[None, None], [None, None]]
    mirrored = beta_grid([np.array([0.4, 0.4]), np.array([0.6, 0.6])], np.array([0.0, 1]), 2)
    # One win and one loss: calling it 40% costs more where low probabilities are stressed, with a below b.
    assert mirrored == [[None, 1, 1], [0, None, 1], [0, 0, None]]
