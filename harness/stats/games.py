"""Questions summed by game, the unit of independence. Under `cluster: day`, a "game" here is a day."""

from dataclasses import dataclass, fields

import numpy as np

from harness.model.arrays import Floats, Integers
from harness.stats.differences import Differences

# With fewer effective games than this there is no verdict.
MIN_GAMES = 30


@dataclass(frozen=True)
class Games:
    """One value a game, in order of start: the sums of its questions' figures."""

    # Their number, or their stakes.
    questions: Floats
    d: Floats
    # Sums of d², of weight × d and of weight².
    squares: Floats
    products: Floats
    weights: Floats
    least: Floats
    greatest: Floats
    variance: Floats
    deviation: Floats
    allowance: Floats

    def __len__(self) -> int:
        return len(self.d)

    def first(self, count: int) -> "Games":
        return Games(*(getattr(self, field.name)[:count] for field in fields(self)))


def by_game(paired: Differences) -> Games:
    d, weight, variance = paired.d, paired.weight, paired.variance
    known = paired.least, paired.greatest, variance, np.sqrt(variance), paired.allowance
    return Games(*totals(paired.cluster, weight, d, d**2, weight * d, weight**2, *known)[1:])


def totals(cluster: Integers, *values: Floats) -> list[Floats]:
    """The size of each cluster, then its sum of each of `values`."""
    position = np.unique(cluster, return_inverse=True)[1]
    return [np.bincount(position, weights).astype(float) for weights in (None, *values)]


def effective_games(sizes: Floats) -> Floats:
    """After each game, how many games of equal size the sample so far is worth."""
    return np.asarray(sizes.cumsum() ** 2 / (sizes**2).cumsum())
