import numpy as np
import pytest

from harness.stats.losses import pair


def _two_way(first):
    first = np.asarray(first, dtype=float)
    return np.column_stack([first, 1 - first])


def _paired(p, q, y, game=None, score="brier"):
    game = np.arange(len(p)) if game is None else np.asarray(game)
    return pair(score, _two_way(p), _two_way(q), _two_way(y), np.zeros(len(p), bool), game)


def _sample(seed, games=200, most=1, noise=0.5, share=0.5):
    rng = np.random.default_rng(seed)
    game = np.repeat(np.arange(games), rng.integers(1, most + 1, games))
    logit = rng.normal(0, 0.6, len(game))
    p, q = (1 / (1 + np.exp(-x)) for x in (logit + noise * rng.normal(size=len(game)), logit))
    return p, q, (rng.random(len(game)) < share * p + (1 - share) * q).astype(float), game


@pytest.fixture(scope="session")
def two_way():
    return _two_way


@pytest.fixture(scope="session")
def paired():
    """Pairs two-way forecasts, given as the first side's probabilities."""
    return _paired


@pytest.fixture(scope="session")
def sample():
    """(p, q, y, game), with the truth `share` of the way from q to p and up to `most` questions a game."""
    return _sample
