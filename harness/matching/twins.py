"""Games that are listed under several ids. However many there are, they are one piece of evidence."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harness.matching.played import Played
from harness.matching.sample import Sample
from harness.model.arrays import Integers
from harness.model.instants import SAME, SECOND, Start, closeness

_MINUTE = 60 * SECOND


class Twins(NamedTuple):
    """For each game, the place of the first that it cannot be told from."""

    # The same teams in the same minute, which count as one game.
    game: Integers
    # The same teams at about the same time, which could be a doubleheader and are only clustered.
    cluster: Integers


def twins(sample: Sample, games: Sequence[Played]) -> Twins:
    found = Twins(np.arange(len(games)), np.arange(len(games)))
    minutes: dict[object, int] = {}
    met: dict[object, list[tuple[Start, int]]] = defaultdict(list)
    # A game that was listed late goes last, so that it cannot give another game its place.
    for g in sorted(range(len(games)), key=lambda g: not games[g].foreseen):
        played = games[g]
        fixture = played.game.fixture
        if not fixture.home:
            continue
        teams = fixture.league, frozenset(sample.schedule.teams.sides(fixture, hindsight=True))
        start = played.game.start_at(played.place)
        if not start.day:
            found.game[g] = minutes.setdefault((teams, start.at // _MINUTE), g)
        elif not sample.terms.forward:
            continue
        like = (first for other, first in reversed(met[teams][-2:]) if closeness(other, start) == SAME)
        found.cluster[g] = next(like, found.cluster[found.game[g]])
        if found.cluster[g] == g:
            met[teams].append((start, g))
    return found
