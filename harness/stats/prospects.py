"""The chance of a `supported` verdict by each number of games, from what one game is expected to bring."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import special

from harness.model.arrays import Floats
from harness.stats.games import MIN_GAMES
from harness.stats.sequential import LOG_WEIGHTS, STAKES, log_factors, ruled_out
from harness.stats.toll import Toll

# No protocol can plan more games than this.
MOST_GAMES = 10_000_000
_LOOKS, _PATHS = 300, 2000
# A random walk that is watched at steps of one standard deviation misses a boundary by this much (Siegmund).
_OVERSHOOT = 0.5826


@dataclass(frozen=True)
class Bet:
    """One side of a sequential test. For each stake, a game adds stake × difference − cost to log wealth."""

    stakes: Floats
    cost: Floats
    deviation: Floats


@dataclass(frozen=True)
class Outlook:
    """What the average game brings, in units of the difference a question."""

    difference: float
    # The standard error on g games is deviation / √g, and the guard widens it by `guard`.
    deviation: float
    guard: float = 1.0
    # Effective games for each game played.
    evenness: float = 1.0
    # For a sequential test: the bets on a higher and on a lower difference.
    bets: tuple[Bet, ...] = ()
    # For a fixed test: what its confirming bet costs, and the games in each of the bet's steps.
    toll: Toll | None = None
    games_a_cluster: float = 1.0

    def by_games(self, each: float) -> "Outlook":
        """From the outlook of a cluster that holds this many games, that of one game."""
        return replace(
            self,
            deviation=self.deviation * each**0.5,
            evenness=self.evenness / each,
            bets=tuple(Bet(b.stakes / each, b.cost / each, b.deviation / each**0.5) for b in self.bets),
            games_a_cluster=each,
        )

    @property
    def fewest_games(self) -> int:
        return int(np.ceil(MIN_GAMES / self.evenness - 1e-9))


def bets(stake: float, sums: Floats, least: Floats, greatest: Floats) -> tuple[Bet, ...]:
    """How the sequential test's bets would fare on games like these."""
    stakes, found = stake * STAKES[:, None], []
    for gains, worst in ((sums, least), (-sums, -greatest)):
        logs = log_factors(stakes, gains, worst)
        cost = (stakes * gains - logs).mean(axis=1, keepdims=True)
        found.append(Bet(stakes, cost, np.maximum(logs.std(axis=1, keepdims=True), 1e-9)))
    return tuple(found)


def chance(outlook: Outlook, room: tuple[float, float], alpha: float, games: Floats) -> Floats:
    """`room` is how far the true difference lies above the claim's lower end and below its upper one."""
    if outlook.fewest_games > MOST_GAMES:
        return np.zeros(len(games))
    enough = np.maximum(games, outlook.fewest_games)
    found = (_by_any_look if outlook.bets else _at_one_look)(outlook, room, alpha, enough)
    return np.where(games >= outlook.fewest_games, found, 0.0)


def _at_one_look(outlook: Outlook, room: tuple[float, float], alpha: float, games: Floats) -> Floats:
    if outlook.deviation == 0:
        return np.full(len(games), float(min(room) > 0))
    needed = outlook.guard * special.stdtrit(games * outlook.evenness - 1, 1 - alpha / 2)
    missed = np.zeros(len(games))
    for sign, side in zip((1, -1), room, strict=True):
        if np.isfinite(side):
            toll = outlook.toll.at(games / outlook.games_a_cluster, sign, alpha) if outlook.toll else 0
            missed += special.ndtr(needed + toll - side * np.sqrt(games) / outlook.deviation)
    return np.asarray(np.maximum(1 - missed, 0))


def _by_any_look(outlook: Outlook, room: tuple[float, float], alpha: float, games: Floats) -> Floats:
    """The share of seeded random walks on which, at some look, both ends of the claim were ruled out."""
    looks = np.geomspace(outlook.fewest_games, max(MOST_GAMES, 2 * outlook.fewest_games), _LOOKS)
    looks = looks[: np.searchsorted(looks, games.max()) + 1]
    steps = np.sqrt(np.diff(looks, prepend=0))
    luck = (_draws()[: len(looks)] * steps[:, None]).cumsum(axis=0)
    # The test looks after every game, and these walks less often.
    missed = np.r_[0, _OVERSHOOT * (steps[1:] - 1)]
    inside = np.ones(luck.shape, dtype=bool)
    for sign, side, bet in zip((1, -1), room, outlook.bets, strict=True):
        if np.isfinite(side):
            expected = LOG_WEIGHTS[:, None] + (bet.stakes * side - bet.cost) * looks
            inside &= sign * luck > (-ruled_out(expected, bet.deviation, alpha) - missed)[:, None]
    return np.asarray(np.interp(games, looks, np.logical_or.accumulate(inside).mean(axis=1)))


@cache
def _draws() -> Floats:
    half = np.random.default_rng(0).normal(size=(_LOOKS, _PATHS // 2))
    return np.hstack([half, -half])
