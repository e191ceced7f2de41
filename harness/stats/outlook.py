"""What the average game will bring, worked out from two forecasters' probabilities and no outcome."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from harness.arrays import Flags, Floats, Integers
from harness.stats.encompassing import added
from harness.stats.games import effective_games, totals
from harness.stats.losses import ScoreSpec, chances, differences, extremes, moments, natural_stake
from harness.stats.paired import widening
from harness.stats.prospects import Bet, Outlook, bets

# The games that are played out to see how a sequential test's bets fare, and the most questions in them.
_TRIAL_GAMES, _TRIAL_QUESTIONS = 40_000, 1_000_000


@dataclass(frozen=True)
class Forecasts:
    score: ScoreSpec
    forecaster: Floats
    against: Floats
    partial: Flags
    cluster: Integers
    # The share of each outcome's latent variance that its game has in common.
    correlation: float

    def truth(self, share: float) -> Floats:
        """Chances that lie this share of the way from `against` to `forecaster`."""
        return chances(share * self.forecaster + (1 - share) * self.against, self.partial)


def of_score(given: Forecasts, share: float, sequential: bool) -> Outlook:
    truth = given.truth(share)
    gaps = differences(given.score, given.forecaster, given.against, given.partial)
    mean, variance = moments(gaps, truth)
    seen, floor = variance.sum() + len(mean) * mean.var(), moments(gaps, given.truth(0.5))[1].sum()
    deviation, evenness = _spread(given, gaps, truth)
    by_games = (deviation * len(mean)) ** 2 / len(np.unique(given.cluster))
    guard = widening(floor, seen, by_games) if deviation else 1.0
    return Outlook(
        float(mean.mean()), deviation, guard, evenness, _bets(given, gaps, truth) if sequential else ()
    )


def of_regression(given: Forecasts, share: float) -> Outlook:
    """The same for the encompassing test, whose statistic is also a sum over questions."""
    truth = given.truth(share)
    fitted, news = added(given.forecaster[:, 0], given.against[:, 0], truth[:, 0])
    gains = news[:, None] * ((np.arange(truth.shape[1]) == 0) - fitted[:, None])
    deviation, evenness = _spread(given, gains, truth)
    floor = np.sqrt((news**2 * fitted * (1 - fitted)).sum() * len(np.unique(given.cluster))) / len(news)
    guard = float(max(1, floor / deviation)) if deviation else 1.0
    return Outlook(float(moments(gains, truth)[0].mean()), deviation, guard, evenness)


def _spread(given: Forecasts, gaps: Floats, truth: Floats) -> tuple[float, float]:
    """An outlook's deviation and evenness."""
    mean, variance = moments(gaps, truth)
    sizes, sums = totals(given.cluster, mean)
    spread = variance.sum() + ((sums - sizes * mean.mean()) ** 2).sum()
    # Questions of one game covary through its factor, which is integrated out.
    factors, weights = np.polynomial.hermite_e.hermegauss(9)
    cuts, shared = _cuts(truth), given.correlation
    for factor, weight in zip(factors, weights / weights.sum(), strict=True):
        below = special.ndtr((cuts - shared**0.5 * factor) / (1 - shared) ** 0.5)
        shift = (gaps * np.diff(below, prepend=0)).sum(axis=1) - mean
        spread += weight * ((totals(given.cluster, shift)[1] ** 2).sum() - (shift**2).sum())
    return float(np.sqrt(spread / len(sizes)) / sizes.mean()), float(effective_games(sizes)[-1] / len(sizes))


def _bets(given: Forecasts, gaps: Floats, truth: Floats) -> tuple[Bet, ...]:
    game = np.unique(given.cluster, return_inverse=True)[1]
    sizes, least, greatest = totals(game, *extremes(gaps, given.forecaster, given.partial))
    rounds = max(1, min(_TRIAL_GAMES // len(sizes), _TRIAL_QUESTIONS // len(game)))
    rng, shared = np.random.default_rng(0), given.correlation
    luck = shared**0.5 * rng.normal(size=(rounds, len(sizes)))[:, game]
    luck += (1 - shared) ** 0.5 * rng.normal(size=luck.shape)
    happened = sum(luck > cut for cut in _cuts(truth).T[:-1])
    played = np.arange(rounds)[:, None] * len(sizes) + game
    sums = totals(played.ravel(), gaps[np.arange(len(game)), happened].ravel())[1]
    stake, size = natural_stake(given.score, (~np.isnan(given.forecaster)).sum(axis=1)).min(), sizes.mean()
    return bets(stake * size, sums / size, np.tile(least, rounds) / size, np.tile(greatest, rounds) / size)


def _cuts(truth: Floats) -> Floats:
    """Where a standard normal draw passes from each outcome to the next."""
    return np.asarray(special.ndtri(np.clip(truth.cumsum(axis=1), 0, 1)))
