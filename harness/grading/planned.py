"""How many games a forward test was expected to score, judged before each game from what was sealed by then.

The confirming bet paces itself by this. If anything sealed after a game could move it, an author could tune
the stakes to the results.
"""

from bisect import bisect_left

import numpy as np

from harness.grading.pairing import Pairing
from harness.model.arrays import Flags, Floats, Integers
from harness.model.instants import DAY

# The share of games that get scored is taken to be all of them, with the weight of this many games.
_PRIOR_GAMES = 20


def expected_clusters(
    pairing: Pairing, planned: int | None, rows: Flags, of_games: Integers, clusters: Integers
) -> Floats:
    """A row for each guess, and a column for each of the `clusters` that these rows fall in.

    `of_games` is each game's cluster.
    """
    block, stop = pairing.block, pairing.block.protocol.stop
    games = np.unique(block.questions.g[rows])
    games = games[np.argsort(of_games[games], kind="stable")]
    first = np.searchsorted(of_games[games], clusters)
    g, scored = games[first], first + 1
    sizes = np.diff(first, append=len(games))
    if planned and planned in (stop.games, stop.planned):
        totals = np.full((1, len(g)), float(planned))
    else:
        guesses, place = (
            (np.array([[planned]]), (pairing.games & ~pairing.let_in).cumsum()[g])
            if planned
            else _by_the_schedule(pairing, g)
        )
        share = np.minimum(1, (scored + _PRIOR_GAMES) / (place - place[:1] + 1 + _PRIOR_GAMES))
        totals = scored + np.maximum(guesses - place, 0) * share
    return np.asarray(totals * np.arange(1, len(g) + 1) / (first + sizes))


def _by_the_schedule(pairing: Pairing, g: Integers) -> tuple[Floats, Integers]:
    """With no plan: the games listed so far are all, or more come at their pace. Also each game's place."""
    block = pairing.block
    sample, terms = block.sample, block.terms
    listed = [(at, start) for at, start in sample.announced() if terms.opens <= start < terms.planned_end]
    sealed, starts = np.array([(0, terms.opens), *listed]).T
    count = np.searchsorted(sealed[1:], block.place[g])
    first = np.minimum.accumulate(np.r_[terms.planned_end, starts[1:]])[count]
    span = np.maximum(np.maximum.accumulate(starts)[count] - first, 0) + DAY
    order = sorted(
        played.order for played in sample.candidates if played.foreseen and sample.in_period(played)
    )
    place = np.array([bisect_left(order, block.games[one].order) + 1 for one in g.tolist()])
    return np.array([count, count * np.maximum(1, (terms.planned_end - first) / span)]), place
