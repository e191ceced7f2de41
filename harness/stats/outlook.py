"""What the average game will bring, worked out from two forecasts and no outcome."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from harness.model.arrays import Flags, Floats, Integers
from harness.model.numbers import Numbers
from harness.model.scoring import ScoreSpec
from harness.stats import errors
from harness.stats.dependence import covariance, cuts
from harness.stats.encompassing import added
from harness.stats.games import effective_games, totals
from harness.stats.losses import chances, differences, extremes, moments, natural_stake
from harness.stats.paired import widening
from harness.stats.prospects import Outlook, bets
from harness.stats.toll import Toll

# The games that are played out to see how the bets fare, and the most questions in them.
_TRIAL_GAMES, _TRIAL_QUESTIONS = 40_000, 1_000_000


class Possible(NamedTuple):
    """A row for each question, and a column for each way that it could go."""

    # What d would be, and the chance of that.
    gaps: Floats
    truth: Floats
    # As in `Differences`.
    least: Floats
    greatest: Floats
    variance: Floats
    stake: float
    # The size of the difference in score, where `gaps` are of another statistic.
    difference: float | None = None


@dataclass(frozen=True)
class Forecasts:
    # For a truth that lies this share of the way from `against` to `forecaster`.
    possible: Callable[[float], Possible]
    game: Integers
    cluster: Integers
    # The share of each outcome's latent variance that its game has in common.
    correlation: float

    @cached_property
    def games(self) -> int:
        return len(np.unique(self.game))

    @cached_property
    def clusters(self) -> int:
        return len(np.unique(self.cluster))


def of_probabilities(
    score: ScoreSpec, forecaster: Floats, against: Floats, partial: Flags, share: float
) -> Possible:
    gaps = differences(score, forecaster, against, partial)
    return Possible(
        gaps,
        chances(share * forecaster + (1 - share) * against, partial),
        *extremes(gaps, forecaster, partial),
        moments(gaps, chances((forecaster + against) / 2, partial))[1],
        float(natural_stake(score, (~np.isnan(forecaster)).sum(axis=1)).min()),
    )


def of_regression(
    score: ScoreSpec, forecaster: Floats, against: Floats, partial: Flags, share: float
) -> Possible:
    """The same for the encompassing test, whose statistic is also a sum over questions."""
    in_score, truth, *_ = of_probabilities(score, forecaster, against, partial, share)
    fitted, news = added(forecaster[:, 0], against[:, 0], truth[:, 0])
    gains = news[:, None] * ((np.arange(truth.shape[1]) == 0) - fitted[:, None])
    difference = abs(float(moments(in_score, truth)[0].mean()))
    return Possible(
        gains, truth, *extremes(gains, forecaster, partial), news**2 * fitted * (1 - fitted), 1.0, difference
    )


def of_numbers(
    score: str, forecaster: Numbers, against: Numbers, deviation: Floats, share: float
) -> Possible:
    """`deviation` is each question's typical miss."""
    ours, theirs = errors.outcomes(forecaster, deviation), errors.outcomes(against, deviation)
    results = share * ours + (1 - share) * theirs
    if forecaster.is_point != against.is_point:
        # A point says nothing of the spread, so only the middle moves towards it.
        own = theirs if forecaster.is_point else ours
        results = own + (results - own).mean(axis=1, keepdims=True)
    found = [errors.errors(score, forecaster, against, result) for result in results.T]
    gaps = np.column_stack([one.forecaster_loss - one.against_loss for one in found])
    truth, far = np.full(gaps.shape, 1 / gaps.shape[1]), 2 * errors.REACH * abs(gaps).max(axis=1)
    least, greatest = np.where(np.isnan(found[0].least), [-far, far], [found[0].least, found[0].greatest])
    stake = np.nan_to_num(errors.natural_stake(found[0].apart.mean(keepdims=True)), nan=1)
    return Possible(gaps, truth, least, greatest, moments(gaps, truth)[1], float(stake[0]))


def outlook(given: Forecasts, share: float, sequential: bool, regression: bool = False) -> Outlook:
    possible = given.possible(share)
    mean, variance = moments(possible.gaps, possible.truth)
    seen, floor = variance.sum() + len(mean) * mean.var(), possible.variance.sum()
    deviation, evenness = _spread(given, possible.gaps, possible.truth)
    by_games = (deviation * len(mean)) ** 2 / given.clusters
    guard = 1.0
    if deviation:
        guard = float(max(1, floor / by_games) ** 0.5) if regression else widening(floor, seen, by_games)
    played = _played(given, possible)
    found = Outlook(float(mean.mean()), deviation, guard, evenness, toll=None if sequential else played)
    if sequential:
        size = len(mean) / given.clusters
        found = replace(found, bets=bets(possible.stake * size, played.sums, played.least, played.greatest))
    return found.by_games(given.games / given.clusters)


def _spread(given: Forecasts, gaps: Floats, truth: Floats) -> tuple[float, float]:
    """An outlook's deviation and evenness."""
    mean, variance = moments(gaps, truth)
    sizes, sums = totals(given.cluster, mean)
    spread = variance.sum() + ((sums - sizes * mean.mean()) ** 2).sum()
    spread += covariance(gaps, truth, given.game, given.correlation)
    return float(np.sqrt(spread / len(sizes)) / sizes.mean()), float(effective_games(sizes)[-1] / len(sizes))


def _played(given: Forecasts, possible: Possible) -> Toll:
    """Each cluster played several times over, in units of the difference a question."""
    gaps, truth = possible.gaps, possible.truth
    game, cluster = (np.unique(each, return_inverse=True)[1] for each in (given.game, given.cluster))
    sizes, *known = totals(cluster, possible.least, possible.greatest, moments(gaps, truth)[1])
    rounds = max(1, min(_TRIAL_GAMES // len(sizes), _TRIAL_QUESTIONS // len(game)))
    rng, shared = np.random.default_rng(0), given.correlation
    luck = shared**0.5 * rng.normal(size=(rounds, given.games))[:, game]
    luck += (1 - shared) ** 0.5 * rng.normal(size=luck.shape)
    happened = sum(luck > cut for cut in cuts(truth).T[:-1])
    played = np.arange(rounds)[:, None] * len(sizes) + cluster
    sums = totals(played.ravel(), gaps[np.arange(len(game)), happened].ravel())[1]
    least, greatest, variance = (np.tile(each, rounds) / sizes.mean() for each in known)
    return Toll(sums / sizes.mean(), least, greatest, variance / sizes.mean())
