"""What the average game will bring, worked out from two forecasters' probabilities and no outcome."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harness.model.arrays import Flags, Floats, Integers
from harness.model.scoring import ScoreSpec
from harness.stats.dependence import covariance, cuts
from harness.stats.encompassing import added
from harness.stats.games import effective_games, totals
from harness.stats.losses import chances, differences, extremes, moments, natural_stake
from harness.stats.paired import widening
from harness.stats.prospects import Outlook, bets
from harness.stats.toll import Toll

# The games that are played out to see how the bets fare, and the most questions in them.
_TRIAL_GAMES, _TRIAL_QUESTIONS = 40_000, 1_000_000


@dataclass(frozen=True)
class Forecasts:
    score: ScoreSpec
    forecaster: Floats
    against: Floats
    partial: Flags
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

    def truth(self, share: float) -> Floats:
        """Chances that lie this share of the way from `against` to `forecaster`."""
        return chances(share * self.forecaster + (1 - share) * self.against, self.partial)


def of_score(given: Forecasts, share: float, sequential: bool) -> Outlook:
    truth = given.truth(share)
    gaps = differences(given.score, given.forecaster, given.against, given.partial)
    mean, variance = moments(gaps, truth)
    seen, floor = variance.sum() + len(mean) * mean.var(), moments(gaps, given.truth(0.5))[1].sum()
    deviation, evenness = _spread(given, gaps, truth)
    by_games = (deviation * len(mean)) ** 2 / given.clusters
    guard = widening(floor, seen, by_games) if deviation else 1.0
    played = _played(given, gaps, truth)
    outlook = Outlook(float(mean.mean()), deviation, guard, evenness, toll=None if sequential else played)
    if sequential:
        stake = natural_stake(given.score, (~np.isnan(given.forecaster)).sum(axis=1)).min()
        size = len(mean) / given.clusters
        outlook = replace(outlook, bets=bets(stake * size, played.sums, played.least, played.greatest))
    return outlook.by_games(given.games / given.clusters)


def of_regression(given: Forecasts, share: float) -> Outlook:
    """The same for the encompassing test, whose statistic is also a sum over questions."""
    truth = given.truth(share)
    fitted, news = added(given.forecaster[:, 0], given.against[:, 0], truth[:, 0])
    gains = news[:, None] * ((np.arange(truth.shape[1]) == 0) - fitted[:, None])
    deviation, evenness = _spread(given, gains, truth)
    floor = np.sqrt((news**2 * fitted * (1 - fitted)).sum() * given.clusters) / len(news)
    guard = float(max(1, floor / deviation)) if deviation else 1.0
    mean, played = float(moments(gains, truth)[0].mean()), _played(given, gains, truth)
    return Outlook(mean, deviation, guard, evenness, toll=played).by_games(given.games / given.clusters)


def _spread(given: Forecasts, gaps: Floats, truth: Floats) -> tuple[float, float]:
    """An outlook's deviation and evenness."""
    mean, variance = moments(gaps, truth)
    sizes, sums = totals(given.cluster, mean)
    spread = variance.sum() + ((sums - sizes * mean.mean()) ** 2).sum()
    spread += covariance(gaps, truth, given.game, given.correlation)
    return float(np.sqrt(spread / len(sizes)) / sizes.mean()), float(effective_games(sizes)[-1] / len(sizes))


def _played(given: Forecasts, gaps: Floats, truth: Floats) -> Toll:
    """Each cluster played several times over, in units of the difference a question."""
    game, cluster = (np.unique(each, return_inverse=True)[1] for each in (given.game, given.cluster))
    sizes, *known = totals(cluster, *extremes(gaps, given.forecaster, given.partial), moments(gaps, truth)[1])
    rounds = max(1, min(_TRIAL_GAMES // len(sizes), _TRIAL_QUESTIONS // len(game)))
    rng, shared = np.random.default_rng(0), given.correlation
    luck = shared**0.5 * rng.normal(size=(rounds, given.games))[:, game]
    luck += (1 - shared) ** 0.5 * rng.normal(size=luck.shape)
    happened = sum(luck > cut for cut in cuts(truth).T[:-1])
    played = np.arange(rounds)[:, None] * len(sizes) + cluster
    sums = totals(played.ravel(), gaps[np.arange(len(game)), happened].ravel())[1]
    least, greatest, variance = (np.tile(each, rounds) / sizes.mean() for each in known)
    return Toll(sums / sizes.mean(), least, greatest, variance / sizes.mean())
