"""Return, closing line value and line move, as the differences that a test sees: a gain is a loss below zero.

A gain that is not known yet is NaN. `head_start` is how much newer than its price a forecast could be, as a
share of the time from that price to the close.
"""

from dataclasses import fields, replace

import numpy as np

from harness.model.arrays import Flags, Floats, Integers
from harness.model.moves import leaning, move
from harness.model.scoring import SCORES
from harness.stats.differences import Differences

# The bets are sized for a fair probability that moves no further than this. A larger move counts in full.
# At half this, backing the side that only rare news would hurt wins a short test far too often.
REACH = 0.2
_ON_RETURN, _ON_VALUE, _ON_MOVE = (SCORES[name].stake(2) for name in ("return", "clv", "move"))


def of_returns(profit: Floats, price: Floats, stake: Floats, cluster: Integers) -> Differences:
    """`profit` is on a stake of 1. The variance is that of a pick that breaks even."""
    extremes, variance = (-stake, stake * (price - 1)), stake**2 * (price - 1)
    return _as_losses(stake * profit, cluster, stake, extremes, variance, _ON_RETURN / stake, 0 * stake)


def of_closing_values(price: Floats, close: Floats, head_start: Floats, cluster: Integers) -> Differences:
    value, none = price * close - 1, np.zeros(len(price))
    extremes = -np.minimum(REACH * price, 1), np.minimum(REACH * price, price - 1)
    return _as_losses(value, cluster, none + 1, extremes, none, none + _ON_VALUE, _copied(value, head_start))


def of_moves(
    forecaster: Floats, against: Floats, close: Floats, head_start: Floats, cluster: Integers
) -> Differences:
    """Each of the three has a row a question and a column an outcome."""
    gain, none = move(forecaster, against, close), np.zeros(len(cluster))
    reach = np.where(
        leaning(forecaster, against).any(axis=1) | np.isnan(move(forecaster, against, against)), REACH, 0
    )
    return _as_losses(
        gain, cluster, none + 1, (-reach, reach), none, none + _ON_MOVE, _copied(gain, head_start)
    )


def by_question(picks: Differences, question: Integers) -> Differences:
    """Sums over the picks of each question. `question` is sorted, and leaves none out."""
    first = np.flatnonzero(np.diff(question, prepend=-1))
    sums = (np.add.reduceat(getattr(picks, field.name), first) for field in fields(picks))
    return replace(Differences(*sums), cluster=picks.cluster[first], stake=picks.stake[first])


def at_extreme(found: Differences, unknown: Flags, worst: bool) -> Differences:
    """With the `unknown` gains at their worst, or at their best."""
    d = np.where(unknown, found.greatest if worst else found.least, np.nan_to_num(found.d))
    return replace(found, d=d, forecaster_loss=d)


def _copied(gain: Floats, head_start: Floats) -> Floats:
    """What copying the live line would gain, if the line wanders at an even pace."""
    return np.sqrt(head_start) * abs(np.nan_to_num(gain))


def _as_losses(
    gain: Floats,
    cluster: Integers,
    weight: Floats,
    extremes: tuple[Floats, Floats],
    variance: Floats,
    stake: Floats,
    allowance: Floats,
) -> Differences:
    none = np.zeros(len(gain))
    return Differences(
        forecaster_loss=-gain,
        against_loss=none,
        d=-gain,
        cluster=cluster,
        weight=weight,
        least=-extremes[1],
        greatest=-extremes[0],
        variance=variance,
        stake=stake,
        allowance=allowance,
        if_forecaster_right=none,
        if_against_right=none,
    )
