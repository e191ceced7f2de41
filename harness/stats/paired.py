"""The paired test at one look: a mean clustered by game, guarded against the cases where plain t fails."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from harness.model.arrays import Floats, Integers
from harness.model.figures.findings import RunningPoint
from harness.model.figures.services import Mean
from harness.stats.differences import Differences
from harness.stats.games import Games, by_game, effective_games, totals
from harness.stats.sequential import bet

# A sum of squares this small beside the squares themselves is rounding, not spread.
_ROUNDING = 1e-12
_ORDINARY_SHORTFALL = 1.2


@dataclass(frozen=True)
class Estimate:
    """A mean with Student's t around it."""

    mean: float
    se: float
    freedom: float

    def interval(self, alpha: float) -> tuple[float, float] | tuple[None, None]:
        # When one game holds nearly every question, t has no usable quantile.
        if self.freedom < 0.5:
            return None, None
        reach = float(special.stdtrit(self.freedom, 1 - alpha / 2)) * self.se
        return self.mean - reach, self.mean + reach

    def above(self, value: float) -> Floats:
        """The doubled one-sided p-value for a true mean above `value`."""
        return self._doubled(value - self.mean)

    def below(self, value: float) -> Floats:
        return self._doubled(self.mean - value)

    def _doubled(self, distance: float) -> Floats:
        if self.se == 0:
            return np.array([float(distance >= 0)])
        return np.minimum(1, [2 * special.stdtr(self.freedom, distance / self.se)])


def clustered_se(sums: Floats, sizes: Floats) -> float | None:
    if len(sums) < 2:
        return None
    spread = (_residuals(sums, sizes) ** 2).sum()
    spread *= spread > _ROUNDING**2 * (sums**2).sum()
    return float(np.sqrt(len(sums) / (len(sums) - 1) * spread) / sizes.sum())


def guarded(games: Games) -> Estimate | None:
    """The jackknife, widened if the outcomes varied less than the forecasts say that they should."""
    if len(games) < 2:
        return None
    questions, squares = games.questions.sum(), games.squares.sum()
    estimate = _jackknife(games.d, games.questions)
    spread = squares - estimate.mean * (2 * games.products.sum() - estimate.mean * games.weights.sum())
    if min(spread, (estimate.se * questions) ** 2) > _ROUNDING * squares:
        by_games = (_residuals(games.d, games.questions) ** 2).sum()
        se = estimate.se * widening(games.variance.sum(), spread, by_games)
    else:
        # Every game came out alike, so go by the forecasts, as if a game's questions moved as one.
        se = np.sqrt((games.deviation**2).sum()) / questions
    return Estimate(estimate.mean, float(se), estimate.freedom)


def widening(expected: float, seen: float, by_games: float) -> float:
    """The guard, from three sums of squares: of the questions as forecast and as seen, and of the games.

    When few long shots come in, questions vary less in proportion, but what a game's questions have in common
    shrinks as the square. So past an ordinary shortfall that part is widened twice.
    """
    shortfall, common = max(1, expected / seen), max(0, 1 - seen / by_games)
    return float(np.sqrt(shortfall * (1 + common * max(0, shortfall / _ORDINARY_SHORTFALL - 1))))


def mean_interval(values: Floats, cluster: Integers, alpha: float) -> Mean:
    """The mean of any value that picks have. It has no interval until the games differ from each other."""
    if not len(values):
        return Mean(picks=0, mean=None, low=None, high=None)
    sizes, sums = totals(cluster, values)
    varied = (_residuals(sums, sizes) ** 2).sum() > _ROUNDING * (values**2).sum()
    low, high = _jackknife(sums, sizes).interval(alpha) if varied else (None, None)
    return Mean(picks=len(values), mean=float(values.mean()), low=low, high=high)


def running(paired: Differences, alpha: float, sequential: bool, points: int = 150) -> list[RunningPoint]:
    """The difference so far, at up to `points` looks that end with the last game.

    The band is the interval that `assess` gives at that look. For a sequential test among m hypotheses,
    pass alpha / m.
    """
    games = by_game(paired)
    if not len(games):
        return []
    counts = np.unique(np.linspace(len(games), 1, min(points, len(games))).round().astype(int))
    if sequential:
        bands = bet(paired, games).intervals(counts, alpha)
    else:
        estimates = (guarded(games.first(count)) for count in counts)
        bands = [estimate.interval(alpha) if estimate else (None, None) for estimate in estimates]
    means = games.d.cumsum() / games.questions.cumsum()
    return [
        RunningPoint(games=int(count), difference=float(means[count - 1]), low=low, high=high)
        for count, (low, high) in zip(counts, bands, strict=True)
    ]


def _residuals(sums: Floats, sizes: Floats) -> Floats:
    return np.asarray(sums - sizes * (sums.sum() / sizes.sum()))


def _jackknife(sums: Floats, sizes: Floats) -> Estimate:
    shifts = _residuals(sums, sizes) / (sizes.sum() - sizes)
    se = np.sqrt((len(sums) - 1) / len(sums) * (shifts**2).sum())
    return Estimate(float(sums.sum() / sizes.sum()), float(se), float(effective_games(sizes)[-1] - 1))
