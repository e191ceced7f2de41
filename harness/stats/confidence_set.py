"""Which of several forecasters cannot be told from the best: Hansen, Lunde and Nason's model confidence set.

Each forecaster has losses on its own questions, which need not be the others'. Their means are compared by
the range statistic, with a covariance that is clustered by game.
"""

from collections.abc import Sequence
from hashlib import shake_128

import numpy as np
from scipy import special

from harness.model.arrays import Floats, Integers

_DRAWS = 4000
# A standard error this small beside the forecasters' own is rounding.
_ROUNDING = 1e-6


def confidence_set(losses: Sequence[Floats], clusters: Sequence[Integers]) -> Floats:
    """A p-value for each forecaster. The set at level alpha is those above alpha, and the best has 1.

    Each forecaster needs losses in two clusters or more.
    """
    if len(losses) < 2:
        return np.ones(len(losses))
    means = np.array([own.mean() for own in losses])
    covariance, games = _covariance(losses, clusters)
    variance = np.diag(covariance)
    least = _ROUNDING**2 * max(variance.max(), _ROUNDING**2)
    se = np.sqrt(np.maximum(variance[:, None] + variance - 2 * covariance, least))
    # The draws below are normal, so each t is put on that scale.
    t = (means[:, None] - means) / se
    z = -np.sign(t) * special.ndtri(special.stdtr(np.minimum(games[:, None], games) - 1, -abs(t)))

    order, excess = _worst_first(z)
    draws, widest, p = _draws(covariance)[order], np.zeros(_DRAWS), np.ones(len(order))
    for n in range(len(order) - 2, -1, -1):
        gaps = abs(draws[n] - draws[n + 1 :]) / se[order[n], order[n + 1 :], None]
        widest = np.maximum(widest, gaps.max(axis=0))
        p[n] = (widest >= excess[n]).mean()
    return np.asarray(np.maximum.accumulate(p)[np.argsort(order)])


def _covariance(losses: Sequence[Floats], clusters: Sequence[Integers]) -> tuple[Floats, Floats]:
    """Of the mean losses, and how many games of equal size each forecaster's are worth."""
    every = np.unique(np.concatenate(clusters))
    shares, games = np.zeros((len(losses), len(every))), np.zeros(len(losses))
    for n, (own, cluster) in enumerate(zip(losses, clusters, strict=True)):
        position = np.searchsorted(every, cluster)
        sizes = np.bincount(position, minlength=len(every))
        count = np.count_nonzero(sizes)
        residuals = np.bincount(position, own - own.mean(), len(every))
        shares[n] = residuals / len(own) * np.sqrt(count / (count - 1))
        games[n] = len(own) ** 2 / (sizes**2).sum()
    return shares @ shares.T, games


def _worst_first(z: Floats) -> tuple[Integers, list[float]]:
    """The order in which forecasters leave the set, and how far each then trails the one it trails most."""
    left, order, excess = list(range(len(z))), [], []
    while left:
        trailing = z[np.ix_(left, left)].max(axis=1)
        order.append(left.pop(int(trailing.argmax())))
        excess.append(float(trailing.max()))
    return np.array(order), excess


def _draws(covariance: Floats) -> Floats:
    """Normal draws, a row a forecaster. They come from a hash, which no release of numpy can change."""
    stream = shake_128(b"confidence set").digest(4 * _DRAWS * len(covariance))
    normal = special.ndtri((np.frombuffer(stream, "<u4") + 0.5) / 2**32).reshape(-1, _DRAWS)
    values, vectors = np.linalg.eigh(covariance)
    # The symmetric root is the same whichever eigenvectors a machine finds.
    values = np.where(values > _ROUNDING**2 * values.max(), values, 0)
    return np.asarray(vectors * np.sqrt(values) @ vectors.T @ normal)
