"""Where a test ends. It depends only on the order of games, never on when grading happens to run."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from harness.model.arrays import Flags, Integers
from harness.model.instants import day_of
from harness.questions.block import Block
from harness.questions.selection import Selection


class Stop(NamedTuple):
    # The test takes the games before this one in the order of starts. Until it has stopped, that is all.
    limit: int
    reached: bool
    # Whether a withdrawal ended it before its own rule did.
    cut_short: bool = False
    # Whether its own rule ended it at a game, so that whatever starts later is none of its business.
    at_a_game: bool = False


def frontier(selection: Selection, games: Flags) -> int:
    """The first game that the stop may not pass: one yet to start, or still open within its grace."""
    block = selection.block
    waiting = games & ~block.begun & ~block.void
    open_games = block.questions.g[selection.open]
    in_grace = block.awaited & (block.end + block.terms.grace > block.terms.now)
    waiting[open_games[in_grace[open_games]]] = True
    return int(waiting.argmax()) if waiting.any() else len(waiting)


def nth_game(block: Block, g: Integers) -> int | None:
    """The limit that takes as many of these games as the stop asks for, if there are that many."""
    count, same = block.protocol.stop.games, block.twins.game[g]
    games = np.unique(same)
    return int(g[same <= games[count - 1]].max()) + 1 if count and len(games) >= count else None


def find_stop(
    selection: Selection, games: Flags, crossing: Callable[[Flags], int | None] | None = None
) -> Stop:
    """`crossing` gives the number of clusters at which a sequential test on some questions stops."""
    block, scored = selection.block, selection.scored
    terms, g, total = block.terms, block.questions.g, len(block.games)
    clear = frontier(selection, games)
    over = clear == total and terms.now >= terms.ends - 1 and (total > 0 or terms.ends < terms.planned_end)
    limit = nth_game(block, g[scored & (g < clear)])
    if crossing:
        seen = scored & (g < (limit or clear))
        if not (limit or over) and block.protocol.cluster == "day":
            # A day counts once it is over and all of its games are in.
            today = day_of(terms.now, terms.zone).toordinal()
            seen &= block.cluster[g] < min([today, *block.cluster[clear : clear + 1]])
        if clusters := crossing(seen):
            last = np.unique(block.cluster[g[seen]])[clusters - 1]
            limit = int(g[seen & (block.cluster[g] <= last)].max()) + 1
    if limit:
        return Stop(limit, True, at_a_game=True)
    return Stop(total, over, over and terms.ends < terms.planned_end)


def last_of(stops: list[Stop]) -> Stop:
    return Stop(
        max(stop.limit for stop in stops),
        all(stop.reached for stop in stops),
        at_a_game=all(stop.at_a_game for stop in stops),
    )
