"""The chance of a `supported` verdict by each number of games, from what one game is expected to bring."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from harness.arrays import Floats
from harness.stats.games import MIN_GAMES
from harness.stats.sequential import LOG_WEIGHTS, STAKES, ruled_out

# No protocol can plan more games than this.
MOST_GAMES = 10_000_000
_LOOKS, _PATHS = 300, 2000
# A random walk that is watched at steps of one standard deviation misses a boundary by this much (Siegmund).
_OVERSHOOT = 0.5826


@dataclass(frozen=True)
class Outlook:
    """What the average game brings, in units of the difference a question."""

    difference: float
    # The standard error on g games is deviation / √g, and the guard widens it by `guard`.
    deviation: float
    guard: float = 1.0
    # Effective games for each game played.
    evenness: float = 1.0
    # The sequential test's natural stake, times the questions a game.
    stake: float = 1.0

    @property
    def fewest_games(self) -> int:
        return int(np.ceil(MIN_GAMES / self.evenness - 1e-9))


def chance(
    outlook: Outlook, room: tuple[float, float], alpha: float, sequential: bool, games: Floats
) -> Floats:
    """`room` is how far the true difference lies inside the claim's two ends, either of which may be inf."""
    enough = np.maximum(games, outlook.fewest_games)
    found = (_by_any_look if sequential else _at_one_look)(outlook, room, alpha, enough)
    return np.where(games >= outlook.fewest_games, found, 0.0)


def _at_one_look(outlook: Outlook, room: tuple[float, float], alpha: float, games: Floats) -> Floats:
    needed = outlook.guard * special.stdtrit(games * outlook.evenness - 1, 1 - alpha / 2)
    clear = [special.ndtr(side * np.sqrt(games) / outlook.deviation - needed) for side in room]
    return np.asarray(np.maximum(clear[0] + clear[1] - 1, 0))


def _by_any_look(outlook: Outlook, room: tuple[float, float], alpha: float, games: Floats) -> Floats:
    """The share of seeded random walks whose interval has fitted inside the claim."""
    looks = np.geomspace(outlook.fewest_games, max(MOST_GAMES, 2 * outlook.fewest_games), _LOOKS)
    looks = looks[: np.searchsorted(looks, games.max()) + 1]
    steps = np.sqrt(np.diff(looks, prepend=0))
    luck = outlook.deviation * (_draws()[: len(looks)] * steps[:, None]).cumsum(axis=0)
    # To second order a stake λ pays λ²s²/2 a game, and what that rules out is the interval's half-width.
    stakes = outlook.stake * STAKES[:, None]
    paid = stakes**2 / 2 * (outlook.deviation**2 + outlook.difference**2) * looks
    reach = -ruled_out(LOG_WEIGHTS[:, None] - paid, stakes, alpha)
    # The test looks after every game, and these walks less often.
    reach[1:] -= _OVERSHOOT * outlook.deviation * (steps[1:] - 1)
    inside = (luck > (reach - room[0] * looks)[:, None]) & (-luck > (reach - room[1] * looks)[:, None])
    return np.asarray(np.interp(games, looks, np.logical_or.accumulate(inside).mean(axis=1)))


@cache
def _draws() -> Floats:
    half = np.random.default_rng(0).normal(size=(_LOOKS, _PATHS // 2))
    return np.hstack([half, -half])
