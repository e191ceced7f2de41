"""Two forecasts of a number side by side: their losses, and the bounds that they put on the difference."""

from typing import NamedTuple

import numpy as np
from scipy import special

from harness.model import formulas
from harness.model.arrays import Flags, Floats, Integers
from harness.model.numbers import Numbers, between
from harness.model.scoring import SCORES
from harness.stats.differences import Differences
from harness.stats.losses import SAME

# A score without bounds sizes its bets for a miss of this many times the largest so far.
REACH = 1.5
# With no results to tell, a typical miss is taken to be this many times the gap between two forecasts.
MISS_OVER_GAP = 4
# Levels that stand for a whole distribution, when power is worked out.
GRID = (np.arange(21) + 0.5) / 21
# The height of a normal density at its middle, times its standard deviation.
_PEAK = 0.4


class Errors(NamedTuple):
    """A value for each question. The losses are NaN with no result, and the bounds if the score has none."""

    forecaster_loss: Floats
    against_loss: Floats
    least: Floats
    greatest: Floats
    # How far apart the forecasts are. NaN if the score cannot judge them.
    apart: Floats
    # How far the result fell from the middle of the two.
    miss: Floats

    def take(self, rows: Flags | Integers) -> "Errors":
        return Errors(*(column[rows] for column in self))


def errors(score: str, forecaster: Numbers, against: Numbers, result: Floats) -> Errors:
    takes = SCORES[score].takes
    if takes == "quantiles":
        return _of_quantiles(forecaster, against, result)
    if takes == "samples":
        return _of_samples(forecaster.values, against.values, result)
    x, z = (one.mean() if takes == "mean" else one.quantile(0.5) for one in (forecaster, against))
    z, loss = np.where(abs(x - z) < SAME, x, z), getattr(formulas, score)
    # A bounded difference is at its furthest once the result is at either forecast.
    ends = np.sort([loss(x, at) - loss(z, at) for at in (x, z)], axis=0)
    least, greatest = ends if SCORES[score].bounded else ends * np.nan
    return Errors(loss(x, result), loss(z, result), least, greatest, abs(x - z), result - (x + z) / 2)


def _of_quantiles(forecaster: Numbers, against: Numbers, result: Floats) -> Errors:
    """On the levels that both give. A point stands at every level."""
    x, z = forecaster.values, against.values
    given = [one.levels for one in (forecaster, against) if one.levels is not None]
    levels = given[0] if given else np.full(x.shape, 0.5)
    weights = np.ones(levels.shape)
    if not np.array_equal(levels, given[-1] if given else levels):
        same = np.isclose(levels[:, :, None], given[-1][:, None, :])
        z, weights = np.take_along_axis(z, same.argmax(axis=2), axis=1), same.any(axis=2).astype(float)
    weights /= np.where(weights.any(axis=1), weights.sum(axis=1), np.nan)[:, None]

    def mean(values: Floats) -> Floats:
        return np.asarray((weights * values).sum(axis=1))

    below, above = 2 * (1 - levels) * (x - z), -2 * levels * (x - z)
    ours, theirs = (mean(2 * formulas.pinball(one - result[:, None], levels)) for one in (x, z))
    least, greatest = mean(np.minimum(below, above)), mean(np.maximum(below, above))
    return Errors(ours, theirs, least, greatest, mean(abs(x - z)), result - mean((x + z) / 2))


def _of_samples(x: Floats, z: Floats, result: Floats) -> Errors:
    """The mean distances to any result differ by no more than the distance between the distributions."""
    if x.shape == z.shape or 1 in (counts := (x.shape[1], z.shape[1])):
        apart = abs(x - z).mean(axis=1)
    else:
        edges = np.union1d(*(np.arange(count + 1) / count for count in counts))
        ours, theirs = (((edges[:-1] + edges[1:]) / 2 * count).astype(np.int64) for count in counts)
        apart = np.einsum("...i,i", abs(x[:, ours] - z[:, theirs]), np.diff(edges))
    wider = (formulas.mean_difference(x) - formulas.mean_difference(z)) / 2
    miss = result - (x.mean(axis=1) + z.mean(axis=1)) / 2
    return Errors(
        formulas.crps(x, result), formulas.crps(z, result), -apart - wider, apart - wider, apart, miss
    )


def differences(found: Errors, scored: Flags, cluster: Integers, market: Integers) -> Differences:
    """What the forecasts do not say beforehand is judged from the earlier clusters of the same market."""
    d, bounded = found.forecaster_loss - found.against_loss, ~np.isnan(found.least)
    position, miss = np.unique(cluster, return_inverse=True)[1], np.where(scored, abs(found.miss), 0)

    def earlier(values: Floats, join: np.ufunc = np.add) -> Floats:
        table = np.zeros((position.max(initial=0) + 2, market.max(initial=0) + 1))
        join.at(table, (position + 1, market), np.where(scored, values, 0))
        return np.asarray(join.accumulate(table)[position, market])

    apart, size = found.apart, (found.greatest - found.least) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        typical = np.sqrt(earlier(miss**2) / earlier(np.ones(len(d))))
        ratio = (earlier(d**2) + size**2) / (earlier(size**2) + size**2)
        # Until a miss has been seen, nothing is staked on a score without bounds.
        limit = np.where(typical > 0, 2 * apart * REACH * earlier(miss, np.maximum), np.inf)
        cost = np.nan_to_num(np.where(bounded, np.fmin(apart, _PEAK * apart**2 / typical), apart**2))
    limit[apart == 0] = 0
    return Differences(
        forecaster_loss=found.forecaster_loss,
        against_loss=found.against_loss,
        d=np.nan_to_num(d),
        cluster=cluster,
        weight=np.ones(len(d)),
        least=np.where(bounded, found.least, -limit),
        greatest=np.where(bounded, found.greatest, limit),
        variance=np.nan_to_num(np.where(bounded, size**2 * ratio, (2 * apart * typical) ** 2)),
        stake=natural_stake(apart),
        if_forecaster_right=-cost,
        if_against_right=cost,
        allowance=np.zeros(len(d)),
    )


def natural_stake(apart: Floats) -> Floats:
    """From the forecasts alone. A typical miss is taken to be at least 1."""
    return np.where(apart > 0, _PEAK / np.maximum(MISS_OVER_GAP * apart, 1), np.nan)


def outcomes(numbers: Numbers, deviation: Floats) -> Floats:
    """Equally likely results, were this forecast right. A point is the middle of a normal distribution."""
    if numbers.is_point:
        normal = special.ndtri(GRID)
        return np.asarray(numbers.values + deviation[:, None] * normal / normal.std())
    if numbers.levels is None:
        return np.column_stack([numbers.quantile(at) for at in GRID])
    return np.column_stack(
        [between(np.full(len(deviation), at), numbers.levels, numbers.values) for at in GRID]
    )
