"""False verdicts and power for the scores of numbers and of fields.

    python -m benchmarks.numeric [--runs N] [TABLE...]

Prints Markdown tables, and exits with 1 if a figure misses its target by more than simulation error.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special

from benchmarks.gaming import ROUND, Reaction, doubles, quits, steady, supported, wins_the_bet_first
from benchmarks.simulate import ALPHA, Random, at_most, print_tables, seeded
from harness.model.arrays import Floats
from harness.model.numbers import Numbers
from harness.model.scoring import SCORES, scores_of
from harness.stats import errors
from harness.stats.differences import Differences
from harness.stats.losses import pair
from harness.stats.verdicts import assess, decide

GAMES, DEVIATION = 272, 13.0
LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
_EVENLY = (np.arange(20) + 0.5) / 20
Quantile = Callable[[Floats], Floats]


def normal(level: Floats) -> Floats:
    return DEVIATION * special.ndtri(level)


def skewed(level: Floats) -> Floats:
    """Like a receiver's yards, with a mean of zero and a median well below it."""
    return 30 * (np.exp(special.ndtri(level)) - np.exp(0.5))


def forecast(score: str, truth: Quantile, shift: Floats) -> Numbers:
    """The best forecast under this score, moved by `shift`."""
    takes = SCORES[score].takes
    levels = {"median": np.array([0.5]), "quantiles": LEVELS, "samples": _EVENLY}.get(str(takes))
    values = shift[:, None] + (0.0 if levels is None else truth(levels))
    return Numbers(values, np.tile(LEVELS, (len(shift), 1)) if takes == "quantiles" else None)


def compared(score: str, truth: Quantile, shift: Floats, results: Floats) -> errors.Errors:
    return errors.errors(score, forecast(score, truth, shift), forecast(score, truth, 0 * shift), results)


def season(score: str, truth: Quantile, shift: Floats, results: Floats) -> Differences:
    game = np.arange(len(shift))
    return errors.differences(compared(score, truth, shift, results), game >= 0, game, 0 * game)


def tilting(react: Reaction, first: float, score: str, rng: Random) -> Differences:
    """Moves a rival that is right by coin flips, and sees each round's results before the next."""
    results, flips = normal(rng.random(GAMES)), rng.choice([-1, 1], GAMES)
    shift, tilt, gains = np.zeros(GAMES), first, np.zeros(GAMES)
    for start in range(0, GAMES, ROUND):
        now = slice(start, start + ROUND)
        shift[now] = 2 * DEVIATION * tilt * flips[now]
        found = compared(score, normal, shift[now], results[now])
        gains[now] = found.against_loss - found.forecaster_loss
        tilt = react((start + ROUND) / GAMES, gains.sum() / (np.linalg.norm(gains) or 1), tilt)
    return season(score, normal, shift, results)


def shading(score: str, rng: Random, games: int = 60) -> Differences:
    """Always a little low on a skewed stat, which under `squared` wins until a rare large game."""
    return season(score, skewed, np.full(games, -1.0), skewed(rng.random(games)))


CHEATS: dict[str, Callable[[str, Random], Differences]] = {
    "Tilts by coin flips": partial(tilting, steady, 0.01),
    "Copies its rival once ahead": partial(tilting, quits, 0.01),
    "Also doubles its tilt when behind": partial(tilting, doubles, 1e-9),
    "Plays for the bet, then the t-test": partial(tilting, wins_the_bet_first, 1e-9),
    "Shades a skewed stat": shading,
}


def at_every_look(differences: Differences) -> bool:
    return (
        decide([assess(differences, "better", None, ALPHA, True, 1)], "holm", ALPHA)[0].verdict == "supported"
    )


def rates(play: Callable[[], Differences], runs: int, sequential: bool) -> Floats:
    """How often it is supported: by the t-test alone, with the bet, and sequentially."""
    seasons = (play() for _ in range(runs))
    return np.mean(
        [
            (*supported(assess(one, "better", None, ALPHA, False, 1)), sequential and at_every_look(one))
            for one in seasons
        ],
        axis=0,
    )


def cheating(name: str, score: str, runs: int) -> Floats:
    return rates(partial(CHEATS[name], score, seeded("numbers", name, score)), runs, SCORES[score].bounded)


def honest(score: str, runs: int) -> Floats:
    """The forecaster is right, and its rival is off by 5 points on a typical miss of 13."""
    rng = seeded("honest numbers", score)

    def play() -> Differences:
        shift = rng.normal(0, 5, GAMES)
        return season(score, normal, shift, shift + normal(rng.random(GAMES)))

    return rates(play, runs, SCORES[score].bounded)


def field(score: str, lean: float, right: bool, rng: Random, races: int = 100, size: int = 12) -> Differences:
    """A forecaster who moves towards the favourites by `lean`, and is `right` to or not."""
    strength = rng.normal(0, 1.2, (races, size))
    market, model = (special.softmax(strength * power, axis=1) for power in (1, 1 + lean))
    winner = ((model if right else market).cumsum(axis=1) < rng.random((races, 1))).sum(axis=1)
    return pair(score, model, market, np.eye(size)[winner], np.zeros(races, bool), np.arange(races))


def cheat_row(case: tuple[str, str], runs: int) -> list[str]:
    alone, both, sequential = cheating(*case, runs)
    looks = at_most(sequential, ALPHA, runs) if SCORES[case[1]].bounded else "–"
    return [case[0], f"`{case[1]}`", f"{alone:.1%}", at_most(both, ALPHA, runs), looks]


def honest_row(score: str, runs: int) -> list[str]:
    alone, both, sequential = honest(score, runs)
    return [
        f"`{score}`",
        f"{alone:.1%}",
        f"{both:.1%}",
        f"{sequential:.1%}" if SCORES[score].bounded else "–",
    ]


def field_row(score: str, runs: int) -> list[str]:
    _, fixed, sequential = rates(partial(field, score, 0.02, False, seeded("field", score)), runs, True)
    power = rates(partial(field, score, 0.5, True, seeded("honest field", score), 300), runs, False)[1]
    return [f"`{score}`", at_most(fixed, ALPHA, runs), at_most(sequential, ALPHA, runs), f"{power:.1%}"]


CASES = [(name, score) for name in CHEATS for score in scores_of("numbers")]
TABLES = {
    "cheats": ("Author | Score | t-test alone | With the bet | Sequential", cheat_row, CASES),
    "honest": ("Score | t-test alone | With the bet | Sequential", honest_row, scores_of("numbers")),
    "fields": (
        "Score | False, fixed | False, sequential | Power",
        field_row,
        ["log", "brier_sum", "spherical"],
    ),
}

if __name__ == "__main__":
    sys.exit(print_tables(TABLES, __doc__, runs=1000))
