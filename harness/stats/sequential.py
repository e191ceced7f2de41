"""A test that is valid at every look: bet on each game's summed difference, and watch the wealth.

Let a game's sum s have expectation μ, given the forecasts and the past. For a stake λ and any c fixed before
the game, exp(λc)·(1 + λ(s − c)) is a tangent to exp(λs), so its expectation is at most exp(λμ). The product
of these factors times exp(−λ·Σμ) is therefore a supermartingale, and so is a mixture over stakes. By Ville's
inequality it ever reaches 2 / alpha with probability at most alpha / 2. The interval is every Σμ at which
neither the bet on s nor the bet on −s has got there.
"""

from dataclasses import dataclass

import numpy as np

from harness.model.arrays import Flags, Floats, Integers
from harness.stats.differences import Differences
from harness.stats.games import MIN_GAMES, Games, effective_games

# Multiples of the score's natural stake, which suits a clear difference and gets the most weight. Smaller
# stakes find faint differences and suit many props a game. Larger ones suit long shots and wide margins.
_DOUBLINGS = np.arange(-9, 15)
STAKES = 2.0**_DOUBLINGS
_WEIGHTS = (1.0 + abs(_DOUBLINGS)) ** np.where(_DOUBLINGS < 0, -1.5, -3)
LOG_WEIGHTS = np.log(_WEIGHTS / _WEIGHTS.sum())
# The most that 1 + λ(s − c) may fall below 1. c is 0 unless the game's worst outcome would go past this.
AT_RISK = 0.95


@dataclass(frozen=True)
class Wealth:
    """The weighted log wealth of each stake (rows) after each game (columns)."""

    stakes: Floats
    on_higher: Floats
    on_lower: Floats
    questions: Floats
    # Whether a verdict may be given at that look.
    counts: Flags

    def above(self, value: float | Floats) -> Floats:
        """At each look, the doubled one-sided p-value for a true mean above `value`."""
        return self._doubled(self.on_higher, value)

    def below(self, value: float | Floats) -> Floats:
        return self._doubled(self.on_lower, -value)

    def intervals(self, games: Integers, alpha: float) -> list[tuple[float, float] | tuple[None, None]]:
        """The interval after each of these numbers of games, where a verdict may be given."""
        looks = games - 1
        lows = ruled_out(self.on_higher[:, looks], self.stakes, alpha) / self.questions[looks]
        highs = -ruled_out(self.on_lower[:, looks], self.stakes, alpha) / self.questions[looks]
        return [
            (float(low), float(high)) if counts else (None, None)
            for low, high, counts in zip(lows, highs, self.counts[looks], strict=True)
        ]

    def _doubled(self, log_wealth: Floats, value: float | Floats) -> Floats:
        mixed, _ = _mix(log_wealth - self.stakes * (value * self.questions))
        return np.where(self.counts, np.exp(np.minimum(np.log(2) - mixed, 0)), 1)


def bet(paired: Differences, games: Games) -> Wealth:
    # The first game sets the scale, since a stake may depend on nothing that comes later.
    telling = ~np.isnan(paired.stake)
    first = telling & (paired.cluster == paired.cluster[telling].min(initial=paired.cluster.max()))
    stakes = STAKES[:, None] * (paired.stake[first].min() if first.any() else 1.0)
    return Wealth(
        stakes=stakes,
        on_higher=LOG_WEIGHTS[:, None] + log_factors(stakes, games.d, games.least).cumsum(axis=1),
        on_lower=LOG_WEIGHTS[:, None]
        + log_factors(stakes, -games.d - games.allowance, -games.greatest).cumsum(axis=1),
        questions=games.questions.cumsum(),
        counts=effective_games(games.questions) >= MIN_GAMES,
    )


def log_factors(stakes: Floats, sums: Floats, least: Floats) -> Floats:
    """The log of what each game multiplies each stake's wealth by."""
    centre = np.minimum(stakes * least + AT_RISK, 0)
    return centre + np.log1p(np.maximum(stakes * sums - centre, -AT_RISK))


def ruled_out(log_wealth: Floats, stakes: Floats, alpha: float) -> Floats:
    """For each column, the total at which wealth × exp(−stake × total), mixed, is 2 / alpha."""
    goal = np.log(2 / alpha)
    # Start where the best stake alone gets there. The mixture's log is convex, so Newton never overshoots.
    total: Floats = ((log_wealth - goal) / stakes).max(axis=0)
    for _ in range(50):
        mixed, shares = _mix(log_wealth - stakes * total)
        if (mixed - goal < 1e-12).all():
            break
        total = total + (mixed - goal) * shares.sum(axis=0) / (stakes * shares).sum(axis=0)
    return total


def _mix(log_wealth: Floats) -> tuple[Floats, Floats]:
    """The log of each column's summed wealth, and each stake's wealth beside the greatest."""
    top = log_wealth.max(axis=0)
    shares = np.exp(np.maximum(log_wealth - top, -100))
    return top + np.log(shares.sum(axis=0)), shares
