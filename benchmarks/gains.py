"""Return, closing line value and line move: authors with no skill, and what an honest one needs.

    python -m benchmarks.gains [--runs N] [TABLE...]

Prints Markdown tables, and exits with 1 if a figure misses its target by more than simulation error.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.gaming import supported
from benchmarks.simulate import ALPHA, Random, at_most, print_tables, seeded, shown, slack, two_way
from harness.model.arrays import Floats
from harness.stats.confirming import Pacing
from harness.stats.differences import Differences
from harness.stats.gains import by_question, of_closing_values, of_moves, of_returns
from harness.stats.verdicts import assess

GAMES = 272
# How far a fair price typically wanders from a day before the start to the close.
WANDER = 0.025


def bets(won: Floats, price: Floats, stake: Floats) -> Differences:
    return of_returns(won * price - 1.0, price, stake, np.arange(len(won)))


def at_fair_prices(rng: Random, low: float, high: float) -> tuple[Floats, Floats]:
    """With no fee, which is the kindest case for an author with no skill."""
    chance = rng.uniform(low, high, GAMES)
    return rng.random(GAMES) < chance, 1 / chance


def flat(low: float, high: float, rng: Random) -> Differences:
    return bets(*at_fair_prices(rng, low, high), np.ones(GAMES))


def stopping(play: Callable[[Random], Differences], rng: Random) -> Differences:
    """Makes no more forecasts once the t-test would be won."""
    season = play(rng)
    n, total = np.arange(1, GAMES + 1), -season.d.cumsum()
    spread = np.maximum((season.d**2).cumsum() - total**2 / n, season.variance.cumsum())
    ahead = np.flatnonzero((total > 2.2 * np.sqrt(spread)) & (n > 30))
    return season.take(slice(ahead[0] + 1)) if len(ahead) else season


def chasing(most: float, rng: Random) -> Differences:
    """Doubles the stake after each loss, up to a limit."""
    won, price = at_fair_prices(rng, 0.45, 0.55)
    stakes = [1.0]
    for last in won[:-1]:
        stakes.append(1.0 if last else min(2 * stakes[-1], most))
    return bets(won, price, np.array(stakes))


def both_sides(rng: Random) -> Differences:
    """Backs two outcomes of three, which wins a little most of the time."""
    chances = rng.dirichlet([45, 50, 5], GAMES)
    winner = (rng.random((GAMES, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    won, price, game = winner[:, None] == [0, 1], 1 / chances[:, :2], np.arange(GAMES).repeat(2)
    return by_question(of_returns((won * price - 1).ravel(), price.ravel(), 1 / price.ravel(), game), game)


def leaning(score: str, lean: Floats, then: Floats, close: Floats, head_start: float = 0) -> Differences:
    """Takes the first side where `lean` is above zero, and for `clv` pays no fee."""
    game, share = np.arange(len(then)), np.full(len(then), head_start)
    if score == "move":
        return of_moves(two_way(then + lean), two_way(then), two_way(close), share, game)
    then, close = (np.where(lean > 0, each, 1 - each) for each in (then, close))
    return of_closing_values(1 / then, close, share, game)


def guessing(score: str, rng: Random) -> Differences:
    then = rng.uniform(0.3, 0.7, GAMES)
    return leaning(score, rng.normal(0, 0.04, GAMES), then, then + rng.normal(0, WANDER, GAMES))


def copying(score: str, minutes: float, rng: Random) -> Differences:
    """Copies the live line so many minutes after the sealed quote, a day before the close."""
    then, share = rng.uniform(0.3, 0.7, GAMES), minutes / 1440
    seen, rest = (rng.normal(0, WANDER * part**0.5, GAMES) for part in (share, 1 - share))
    return leaning(score, seen, then, then + seen + rest, share)


def on_no_news(score: str, chance: float, jump: float, rng: Random) -> Differences:
    """Backs the side that drifts up a little unless rare news sends it far down."""
    then = rng.uniform(0.5, 0.7, GAMES)
    close = then + jump * (chance - (rng.random(GAMES) < chance)) + rng.normal(0, 0.01, GAMES)
    return leaning(score, np.full(GAMES, 0.01), then, close)


def long_shots(score: str, sign: int, rng: Random) -> Differences:
    then = rng.uniform(0.02, 0.1, GAMES)
    return leaning(score, np.full(GAMES, sign * 0.01), then, then * rng.lognormal(-0.125, 0.5, GAMES))


def cut_short(play: Callable[[Random], Differences], rng: Random) -> Differences:
    return play(rng).take(slice(PLANNED[SHORT]))


SHORT = "The same, in a test of only 45 games"
PLANNED = {SHORT: 45}
CHEATS: dict[tuple[str, str], Callable[[Random], Differences]] = {
    ("return", "Bets at random"): partial(flat, 0.3, 0.7),
    ("return", "Backs long shots, at 20 to 100"): partial(flat, 0.01, 0.05),
    ("return", "Backs 99% favourites"): partial(flat, 0.985, 0.995),
    ("return", "Stops when ahead"): partial(stopping, partial(flat, 0.3, 0.7)),
    ("return", "Backs long shots and stops when ahead"): partial(stopping, partial(flat, 0.01, 0.05)),
    ("return", "Doubles after a loss"): partial(chasing, np.inf),
    ("return", "Doubles up to 8, and stops when ahead"): partial(stopping, partial(chasing, 8)),
    ("return", "Backs two outcomes of three, and stops when ahead"): partial(stopping, both_sides),
}
for gain in ("clv", "move"):
    CHEATS |= {
        (gain, "Leans at random"): partial(guessing, gain),
        (gain, "Stops when ahead"): partial(stopping, partial(guessing, gain)),
        (gain, "Copies a line 5 minutes newer"): partial(copying, gain, 5),
        (gain, "Copies a line an hour newer"): partial(copying, gain, 60),
        (gain, "Backs long shots and stops when ahead"): partial(stopping, partial(long_shots, gain, 1)),
        (gain, "Opposes long shots and stops when ahead"): partial(stopping, partial(long_shots, gain, -1)),
        (gain, "Bets on no news (20 points, 1 game in 5), and stops"): partial(
            stopping, partial(on_no_news, gain, 0.2, 0.2)
        ),
        (gain, "The same with 30 points, 1 game in 20"): partial(
            stopping, partial(on_no_news, gain, 0.05, 0.3)
        ),
        (gain, SHORT): partial(cut_short, partial(on_no_news, gain, 0.05, 0.3)),
    }


def verdicts(season: Differences, planned: int) -> tuple[bool, bool, bool]:
    """Whether it is supported by the t-test alone, by the fixed test and by the sequential one."""
    plan = Pacing(lambda clusters: np.full((1, len(clusters)), float(planned)))
    fixed, sequential = (assess(season, "better", None, ALPHA, every, 1, plan) for every in (False, True))
    return *supported(fixed), supported(sequential)[1]


def rates(play: Callable[[Random], Differences], planned: int, runs: int, *key: object) -> Floats:
    rng = seeded("gains", *key)
    return np.mean([verdicts(play(rng), planned) for _ in range(runs)], axis=0)


def cheat_row(case: tuple[str, str], runs: int) -> list[str]:
    alone, *real = rates(CHEATS[case], PLANNED.get(case[1], GAMES), runs, *case)
    return [f"`{case[0]}`", case[1], f"{alone:.1%}", *(at_most(rate, ALPHA, runs) for rate in real)]


def anticipating(games: int, minutes: float, rng: Random) -> Differences:
    """A model 2 points off the truth, and a market 4 off that closes half its gap, with 1.5 of noise."""
    truth = rng.uniform(0.3, 0.7, games)
    model, then = (truth + rng.normal(0, off, games) for off in (0.02, 0.04))
    close = (then + truth) / 2 + rng.normal(0, 0.015, games)
    return leaning("move", model - then, then, close, minutes / 1440)


def honest_row(case: tuple[int, float, float], runs: int) -> list[str]:
    games, minutes, target = case
    _, *real = rates(partial(anticipating, games, minutes), games, runs, "honest", games)
    return [str(games), f"{minutes:g}", *(shown(rate, rate >= target - slack(target, runs)) for rate in real)]


TABLES = {
    "cheats": ("Score | Author | t-test alone | Fixed test | Sequential", cheat_row, list(CHEATS)),
    "honest": (
        "Games | Minutes newer than the price | Fixed test | Sequential",
        honest_row,
        [(60, 0, 0), (100, 0, 0.8), (100, 10, 0), (100, 60, 0)],
    ),
}

if __name__ == "__main__":
    sys.exit(print_tables(TABLES, __doc__, runs=1000))
