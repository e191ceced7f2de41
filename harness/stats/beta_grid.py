"""Which forecaster is best under each beta score with whole parameters.

Totals would not do: under a score that stresses other probabilities, two forecasters' totals agree to more
digits than a float holds. So this integrates their difference. At each threshold t that is a difference of
two counts, which is exact, weighted by a power of t and of 1 − t.
"""

from itertools import combinations

import numpy as np

from harness.model.arrays import Floats
from harness.model.formulas import FLOOR
from harness.stats.losses import SAME

# Between these cuts no weight changes by more than a factor of 2, so four points integrate it to 1e-11.
_CUTS = np.r_[0, FLOOR, 1 / (1 + np.exp(-np.arange(-14, 14.005, 0.01))), 1]
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(4)
_BLOCK = 8192
# A net difference this small beside the gains and losses that make it up is a tie.
_TIE = 1e-9


def beta_grid(probs: list[Floats], outcome: Floats, max: int) -> list[list[int | None]]:
    """best[a][b] is the index of the forecaster with the lowest loss, or None if several share it."""
    best = np.ones((len(probs), max + 1, max + 1), dtype=bool)
    for one, other in combinations(range(len(probs)), 2):
        net, gross = difference(probs[one], probs[other], outcome, max)
        best[one] &= net < -_TIE * gross
        best[other] &= net > _TIE * gross
    return [[int(cell.argmax()) if cell.any() else None for cell in row] for row in best.transpose(1, 2, 0)]


def difference(p: Floats, q: Floats, outcome: Floats, most: int) -> tuple[Floats, Floats]:
    """p's total loss minus q's for each (a, b), and the same with every part counted as positive."""
    differ = abs(p - q) >= SAME
    p, q, outcome = p[differ], q[differ], outcome[differ]
    # A loss is a win for the other side, under the score with its parameters swapped.
    both = _on_wins(p, q, outcome, most) + _on_wins(1 - p, 1 - q, 1 - outcome, most).transpose(0, 2, 1)
    return both[0], both[1]


def _on_wins(p: Floats, q: Floats, wins: Floats, most: int) -> Floats:
    """The integral of t^(a−1) (1−t)^b times how many more wins p put below t than q did: net, and gross."""
    p, q, wins = p[wins > 0], q[wins > 0], wins[wins > 0]
    cuts = np.r_[p, q, _CUTS]
    order = np.argsort(cuts)
    more = np.r_[wins, -wins, np.zeros(len(_CUTS))][order].cumsum()[:-1]
    starts, widths = cuts[order][:-1], np.diff(cuts[order])
    pieces = np.flatnonzero(more * widths)
    found = np.zeros((2, most + 1, most + 1))
    for block in np.split(pieces, range(_BLOCK, len(pieces), _BLOCK)):
        t = (starts[block, None] + widths[block, None] * (_NODES + 1) / 2).ravel()
        weight = (more[block, None] * widths[block, None] * _NODE_WEIGHTS / 2).ravel()
        rising = np.column_stack([(t > FLOOR) / t, np.vander(t, most, increasing=True)]).T
        falling = np.vander(1 - t, most + 1, increasing=True)
        found += (rising * weight) @ falling, (rising * abs(weight)) @ falling
    return found
