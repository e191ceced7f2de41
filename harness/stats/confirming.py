"""The confirming bet, which a fixed test's verdict needs as well as the t-test.

The t-test assumes that forecasts do not react to earlier results, and that no large loss is too rare to have
been seen. An author can break both. The bet starts with a wealth of `level` and must reach 1. Each stake is
fixed before its game and cannot lose everything, so if no game's expected gain is positive the wealth is a
supermartingale. By Ville's inequality it then gets there with probability at most `level`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from harness.model.arrays import Flags, Floats, Integers
from harness.stats.differences import Differences
from harness.stats.encompassing import news_so_far
from harness.stats.games import totals
from harness.stats.losses import Paired
from harness.stats.sequential import AT_RISK

# The bet paces itself for a few more games than are planned, and never takes a game for its last.
_SPARE, _LEAST_LEFT = 1.05, 0.08
# A stake, in standard deviations still to come, is √(_BOLDNESS − _HASTE · ln wealth). These were chosen in
# simulation for the least loss of power when the plan is right or a quarter out. Any values are valid.
_BOLDNESS, _HASTE = 0.75, 1.4
_TINY = 1e-300


def all_of_them(clusters: Integers) -> Floats:
    return np.full((1, len(clusters)), float(len(clusters)))


@dataclass(frozen=True)
class Pacing:
    """What was known before each game, beyond its scored questions."""

    # For these clusters in turn, how many the test was then expected to score in all. A row is one guess.
    games: Callable[[Integers], Floats] = all_of_them
    # Questions that were pushed or voided. Leaving them out would let a game's outcome set its own stake.
    unscored: Differences | None = None


class Payoffs(NamedTuple):
    """What a stake of 1 wins. The worst case and the variance go by the forecasts alone."""

    gain: Floats
    worst: Floats
    variance: Floats


class Side(NamedTuple):
    """The claim that the true difference is above `value` (sign 1) or below it (sign −1)."""

    sign: int
    value: float


def confirmed(paired: Differences, plan: Pacing, side: Side, information: bool, level: float) -> bool:
    """With `information`, the side is that of the encompassing coefficient."""
    asked = paired.joined(plan.unscored) if plan.unscored else paired
    scored = np.arange(len(asked.d)) < len(paired.d)
    clusters, position = np.unique(asked.cluster, return_inverse=True)
    counted = np.isin(clusters, paired.cluster)
    planned = plan.games(clusters[counted])
    for gains in (_on_information if information else _on_score)(asked, position, side):
        _, *sums = totals(position, gains.gain * scored, np.minimum(gains.worst, 0), gains.variance)
        if not reached(Payoffs(*(each[counted, None] for each in sums)), planned, level)[0]:
            return False
    return True


def reached(games: Payoffs, planned: Floats, level: float) -> Flags:
    """Whether the wealth got to 1. `games` has a row a game and a column a season.

    The wealth is split evenly between the guesses in `planned`, and each part is staked by its own.
    """
    before = np.arange(len(games.gain))
    left = np.maximum(_SPARE * planned - before - 1, _LEAST_LEFT * before).T[:, :, None]
    squares = games.gain**2
    typical = (np.cumsum(np.r_[0 * squares[:1], squares[:-1]], axis=0) + games.variance) / (before + 1)[
        :, None
    ]
    pace = 1 / np.sqrt(np.maximum(games.variance[:, None] + left * typical[:, None], _TINY))
    most = AT_RISK / np.maximum(-games.worst, _TINY)
    parts = np.full(pace.shape[1:], level / len(planned))
    wealth = parts.sum(axis=0)
    for t in before:
        urgency = np.sqrt(_BOLDNESS - _HASTE * np.log(wealth.clip(_TINY, 1))) * (wealth < 1)
        # The floor is reached only by a score without bounds.
        parts *= 1 + np.maximum(np.minimum(urgency * pace[t], most[t]) * games.gain[t], -AT_RISK)
        wealth = parts.sum(axis=0)
        if wealth.min() >= 1:
            break
    return np.asarray(wealth >= 1)


def _on_score(asked: Differences, position: Integers, side: Side) -> Iterator[Payoffs]:
    sign, value = side
    worst = asked.least if sign > 0 else -asked.greatest
    yield Payoffs(
        sign * (asked.d - value) - (sign < 0) * asked.allowance, worst - sign * value, asked.variance
    )
    # Inside a margin, copying the rival wins that bet for nothing. So where having no skill would put the
    # difference outside it, a second bet shares the margin out by what each question would then cost.
    margin, cost = -sign * value, asked.if_against_right if sign < 0 else -asked.if_forecaster_right
    if 0 < margin <= cost.mean():
        sizes, costs = (each.cumsum() for each in totals(position, cost))
        allowed = cost * np.minimum(1, margin * sizes / np.maximum(costs, _TINY))[position]
        yield Payoffs(sign * asked.d + allowed, worst + allowed, asked.variance)


def _on_information(asked: Differences, position: Integers, side: Side) -> Iterator[Payoffs]:
    assert isinstance(asked, Paired)
    prob = asked.against_prob
    lean = side.sign * news_so_far(asked.forecaster_prob, prob, position)
    worst = np.minimum(-lean * prob, lean * (1 - prob))
    yield Payoffs(lean * (asked.happened - prob), worst, lean**2 * prob * (1 - prob))
