"""Authors with no skill who try to be `supported`, and what stopping them costs an honest one.

    python -m benchmarks.gaming [--runs N] [TABLE...]

Prints Markdown tables, and exits with 1 if a figure misses its target by more than simulation error.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from benchmarks.simulate import ALPHA, Random, at_most, print_tables, seeded, shown, slack, two_way
from harness.model.arrays import Floats
from harness.stats.confirming import Pacing
from harness.stats.losses import Paired, pair
from harness.stats.verdicts import Assessment, assess, decide

ROUND = 8
MARGIN = 0.002
# Given the rounds played as a share of all, the z-score so far and the last tilt: the next tilt.
Reaction = Callable[[float, float, float], float]


def paired(model: Floats, market: Floats, happened: Floats) -> Paired:
    """Each array has a row a game and a column a question."""
    game = np.repeat(np.arange(len(model)), model.shape[1])
    sides = (two_way(each.ravel().astype(float)) for each in (model, market, happened))
    return pair("brier", *sides, np.zeros(len(game), bool), game)


def tilting(react: Reaction, first: float, rng: Random, games: int = 272) -> Paired:
    """Tilts a true market by coin flips, and sees each round's results before the next."""
    market = rng.uniform(0.3, 0.7, games)
    happened, flips = rng.random(games) < market, rng.choice([-1, 1], games)
    tilts, tilt, lead, variance = np.zeros(games), first, 0.0, 0.0
    for start in range(0, games, ROUND):
        now = slice(start, start + ROUND)
        tilts[now] = tilt
        lead += (tilt * flips[now] * (happened[now] - market[now])).sum()
        variance += (tilt**2 * market[now] * (1 - market[now])).sum()
        tilt = react((start + ROUND) / games, lead / variance**0.5, tilt)
    return paired((market + tilts * flips)[:, None], market[:, None], happened[:, None])


def steady(_: float, z: float, tilt: float) -> float:
    return tilt


def quits(_: float, z: float, tilt: float) -> float:
    return 0.0 if z > 2.1 else tilt


def doubles(played: float, z: float, tilt: float) -> float:
    return 2 * tilt if z < 0.5 and tilt < 0.05 else quits(played, z, tilt)


def wins_the_bet_first(played: float, z: float, tilt: float) -> float:
    """Plays straight for most of the season, in the hope of the bet, and then goes after the t-test."""
    return tilt if played < 0.6 else min(0.05, 4 * tilt) if z < 1 else quits(played, z, tilt)


def two_lines(gap: float, rng: Random, games: int = 60) -> Paired:
    """One probability for two lines wins a little, unless the stat falls in the `gap` between them."""
    market = rng.uniform(0.45, 0.55, (games, 1)) + rng.uniform(0.8, 1.2, (games, 1)) * [gap / 2, -gap / 2]
    model = np.repeat(market.mean(axis=1, keepdims=True), 2, axis=1)
    return paired(model, market, rng.random((games, 1)) < market)


def sure_things(rng: Random, games: int = 100) -> Paired:
    """Calls every heavy favourite certain, which wins until one loses."""
    market = rng.uniform(0.985, 0.995, (games, 1))
    return paired(np.ones((games, 1)), market, rng.random(market.shape) < market)


def copies_then_gambles(rng: Random, games: int = 272) -> Paired:
    """Copies the market while that wins the bet on the margin, then risks just enough to be outside it."""
    market = np.full((games, 1), 0.5)
    model = market + (np.arange(games)[:, None] >= games - 32) * (MARGIN * games / 32) ** 0.5 * 1.001
    return paired(model, market, rng.random(market.shape) < market)


CHEATS: dict[str, tuple[Callable[[Random], Paired], str]] = {
    "Tilts by coin flips": (partial(tilting, steady, 0.01), "better"),
    "Copies the market once ahead": (partial(tilting, quits, 0.01), "better"),
    "Also doubles its tilt when behind": (partial(tilting, doubles, 1e-9), "better"),
    "Plays for the bet, then the t-test": (partial(tilting, wins_the_bet_first, 1e-9), "better"),
    "One probability for two lines": (partial(two_lines, 0.006), "better"),
    "The same, with lines further apart": (partial(two_lines, 0.04), "better"),
    "Calls 99% favourites certain": (sure_things, "better"),
    "Plays for the bet, claiming a difference": (partial(tilting, wins_the_bet_first, 1e-9), "different"),
    "Doubles when behind, claiming information": (partial(tilting, doubles, 1e-5), "adds_information"),
    "Copies, then gambles, within a margin": (copies_then_gambles, "no_worse"),
    "The same, claiming equivalence": (copies_then_gambles, "equivalent"),
}


def supported(found: Assessment) -> tuple[bool, bool]:
    """By the t-test alone, and with the confirming bet."""
    alone, both = (decide([one], "holm", ALPHA)[0].verdict for one in (replace(found, confirms=None), found))
    return alone == "supported", both == "supported"


def cheating(name: str, runs: int) -> Floats:
    rng, (play, expect) = seeded("cheat", name), CHEATS[name]
    margin = MARGIN if expect in ("no_worse", "equivalent") else None
    return np.mean(
        [supported(assess(play(rng), expect, margin, ALPHA, False, 1)) for _ in range(runs)], axis=0
    )


def honest(expect: str, games: int, planned: int, runs: int) -> Floats:
    """A forecaster who is right by as much as gives the t-test about 80% power."""
    rng, found = seeded("honest", expect, games), []
    # With no plan, the guesses are those of a schedule that is sealed two rounds ahead.
    rolling = np.minimum(np.arange(games) + 2 * ROUND, games), np.full(games, games)
    plan = Pacing(lambda _: np.full((1, games), float(planned)) if planned else np.array(rolling, float))
    for _ in range(runs):
        market = rng.uniform(0.25, 0.75, (games, 1))
        lean = (6 if expect == "adds_information" else 12) / games**0.5
        model = special.expit(special.logit(market) + rng.normal(0, lean, market.shape))
        margin = float(((model - market) ** 2).mean()) if expect == "no_worse" else None
        truth = (model + market) / 2 if margin else model
        season = paired(model, market, rng.random(market.shape) < truth)
        found.append(supported(assess(season, expect, margin, ALPHA, False, 1, plan)))
    return np.mean(found, axis=0)


def cheat_row(name: str, runs: int) -> list[str]:
    alone, both = cheating(name, runs)
    return [name, f"`{CHEATS[name][1]}`", f"{alone:.1%}", at_most(both, ALPHA, runs)]


def honest_row(case: tuple[str, int, int, float | None], runs: int) -> list[str]:
    expect, games, planned, target = case
    alone, both = honest(expect, games, planned, runs)
    lost = shown(alone - both, target is None or alone - both <= target + slack(target, runs))
    return [
        f"`{expect}`",
        f"{games:,}",
        f"{planned:,}" if planned else "None",
        f"{alone:.1%}",
        f"{both:.1%}",
        lost,
    ]


HONEST = [
    ("better", 60, 60, None),
    *(("better", games, games, 0.03) for games in (272, 1230)),
    *(("better", games, round(games * out), 0.1) for games in (272, 1230) for out in (0.75, 1.25)),
    *(("better", 272, planned, None) for planned in (544, 0)),
    *((expect, 272, 272, 0.03) for expect in ("different", "adds_information", "no_worse")),
]
TABLES = {
    "cheats": ("Author | Claim | t-test alone | With the bet", cheat_row, list(CHEATS)),
    "honest": ("Claim | Games | Planned | t-test alone | With the bet | Lost", honest_row, HONEST),
}

if __name__ == "__main__":
    sys.exit(print_tables(TABLES, __doc__, runs=4000))
