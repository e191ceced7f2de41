"""What a question could bring to a test of a gain, for its power.

`share` is 1 if the forecaster is as good as it claims, and a half if it has no edge.
"""

import numpy as np
from scipy import special

from harness.model.arrays import Floats
from harness.stats.differences import Differences
from harness.stats.gains import of_closing_values, of_moves, of_returns
from harness.stats.outlook import Possible

# Against a market 4 points off the truth that closes half its gap with 1.5 points of noise, a model 2 points
# off sees the close come this share of the way to it, give or take this much.
FOLLOWED, WANDER, _DISAGREEMENT = 0.4, 0.0175, 0.0447
# What picks are taken to be worth where they state no probability.
USUAL_RETURN, USUAL_VALUE = 0.05, 0.02


def _normal(count: int) -> Floats:
    points = special.ndtri((np.arange(count) + 0.5) / count)
    return np.asarray(points / points.std())


def of_bets(known: Differences, edge: Floats, share: float) -> Possible:
    """Each question wins or loses all that it can, with chances that give it this return."""
    unit = known.weight.mean()
    best, worst = known.least / unit, known.greatest / unit
    wins = ((worst + (2 * share - 1) * edge * known.weight / unit) / (worst - best)).clip(0, 1)
    gaps, truth = np.column_stack([best, worst]), np.column_stack([wins, 1 - wins])
    return Possible(gaps, truth, best, worst, known.variance / unit**2, float(known.stake[0] * unit))


def of_closes(known: Differences, gain: Floats, scale: Floats, share: float) -> Possible:
    """The close wanders about this gain. `scale` is what a point of it is worth."""
    gaps = -((2 * share - 1) * gain[:, None] + WANDER * scale[:, None] * _normal(9))
    truth = np.full(gaps.shape, 1 / gaps.shape[1])
    return Possible(gaps, truth, known.least, known.greatest, known.variance, float(known.stake[0]))


def typical(score: str, questions: int, share: float) -> Possible:
    """With nothing to go on: picks at 1.91, or the model and the market above."""
    none, game = np.zeros(questions), np.arange(questions)
    price, evens = none + 1.91, np.full((questions, 2), 0.5)
    if score == "return":
        return of_bets(of_returns(none, price, none + 1, game), none + USUAL_RETURN, share)
    if score == "clv":
        return of_closes(of_closing_values(price, none, none, game), none + USUAL_VALUE, price, share)
    known = of_moves(evens + np.array([0.1, -0.1]), evens, evens, none, game)
    return of_closes(known, FOLLOWED * _DISAGREEMENT * abs(_normal(questions)), none + 1, share)
