"""How the outcomes of one game move together. They are taken to share one normal factor."""

from typing import NamedTuple

import numpy as np
from scipy import special

from harness.model.arrays import Floats, Integers
from harness.stats.encompassing import added
from harness.stats.games import totals

FEWEST_GAMES = 10
_CORRELATIONS = np.linspace(0, 0.95, 20)
# Enough to see the correlation to a few hundredths, even among long shots.
_MOST_QUESTIONS = 100_000


class Dependence(NamedTuple):
    """The share of each outcome's latent variance that its game has in common, and its plausible range."""

    value: float
    low: float
    high: float
    # The finished games that it was estimated from. With none, it is assumed.
    games: int = 0


# Two even-money props then have a correlation of about 0.2.
ASSUMED = Dependence(0.3, 0.0, 0.6)


def cuts(truth: Floats) -> Floats:
    """Where a standard normal draw passes from each outcome to the next."""
    return np.asarray(special.ndtri(np.clip(truth.cumsum(axis=1), 0, 1)))


def covariance(values: Floats, truth: Floats, game: Integers, shared: float) -> float:
    """What the factor adds to the variance of a sum over questions. `values` has a column an outcome."""
    factors, weights = np.polynomial.hermite_e.hermegauss(9)
    edges, mean, total = cuts(truth), (values * truth).sum(axis=1), 0.0
    for factor, weight in zip(factors, weights / weights.sum(), strict=True):
        below = special.ndtr((edges - shared**0.5 * factor) / (1 - shared) ** 0.5)
        shift = (values * np.diff(below, prepend=0)).sum(axis=1) - mean
        total += weight * ((totals(game, shift)[1] ** 2).sum() - (shift**2).sum())
    return float(total)


def estimate(prob: Floats, happened: Floats, game: Integers) -> Dependence:
    """The correlation under which one forecaster's errors on the first outcome covary as they did."""
    latest = slice(-_MOST_QUESTIONS, None)
    prob, happened, game = prob[latest], happened[latest], game[latest]
    # A forecaster that is too high in every game has errors in common that no game explains.
    prob = added(prob, prob, happened)[0] if len(prob) else prob
    sizes, sums, squares = totals(game, happened - prob, (happened - prob) ** 2)
    products = (sums**2 - squares)[sizes > 1]
    if len(products) < FEWEST_GAMES or not products.any():
        return ASSUMED
    truth, first = np.column_stack([prob, 1 - prob]), np.array([[1.0, 0.0]])
    expected = [covariance(first, truth, game, shared) for shared in _CORRELATIONS]
    reach = 2 * products.std(ddof=1) * len(products) ** 0.5
    value, low, high = np.interp(products.sum() + np.array([0, -reach, reach]), expected, _CORRELATIONS)
    return Dependence(float(value), float(low), float(high), len(products))
