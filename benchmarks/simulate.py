"""Simulated seasons through the harness's own tests: false verdicts, coverage, power and speed to a verdict.

    python benchmarks/simulate.py [--runs N] [TABLE...]

Prints Markdown tables, and exits with 1 if a figure misses its target by more than simulation error.
"""

import argparse
import sys
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy import optimize, special

from harness.model.arrays import Flags, Floats, Integers
from harness.model.scoring import ScoreSpec
from harness.stats import power
from harness.stats.dependence import estimate
from harness.stats.games import by_game
from harness.stats.losses import Paired, chances, differences, pair
from harness.stats.outlook import of_probabilities, of_regression
from harness.stats.sequential import bet
from harness.stats.verdicts import Assessment, assess, decide

ALPHA = 0.05
Random = np.random.Generator
# From a normal lean for each question: the forecaster's and the market's probabilities.
Market = Callable[[Random, Floats], tuple[Floats, Floats]]


def two_way(first: Floats) -> Floats:
    return np.array([first, 1 - first]).T


def ordinary(rng: Random, lean: Floats) -> tuple[Floats, Floats]:
    logit = rng.normal(0, 0.6, len(lean))
    return two_way(special.expit(logit + lean)), two_way(special.expit(logit))


def long_shots(rng: Random, lean: Floats) -> tuple[Floats, Floats]:
    market = rng.uniform(0.03, 0.10, len(lean))
    return two_way(1.5 * market), two_way(market)


def three_way(rng: Random, lean: Floats) -> tuple[Floats, Floats]:
    logits = np.log([0.45, 0.27, 0.28]) + rng.normal(0, 0.5, (len(lean), 1)) * [1, 0, -1]
    return special.softmax(logits + lean[:, None] * [0.5, 0, -0.5], axis=1), special.softmax(logits, axis=1)


def scorelines(rng: Random, lean: Floats) -> tuple[Floats, Floats]:
    def grid(rates: Floats) -> Floats:
        goals = np.exp(-rates[..., None]) * rates[..., None] ** np.arange(4) / [1, 1, 2, 6]
        return (goals[0, :, :, None] * goals[1, :, None, :]).reshape(-1, 16)

    rates = np.array([[1.5], [1.15]]) * np.exp(rng.normal(0, 0.25, (2, len(lean))))
    return grid(rates * np.exp([lean / 2, -lean / 2])), grid(rates)


@dataclass(frozen=True)
class World:
    market: Market = ordinary
    # Questions a game. 0 stands for very unequal games of 1 to 40.
    props: int = 1
    score: ScoreSpec = "brier"
    # The standard deviation of the forecaster's lean from the market, on the logit scale.
    noise: float = 0.5
    # The share of each outcome's latent variance, and of each lean's, that its game has in common.
    correlation: float = 0.3
    shared_lean: float = 0.5


@dataclass(frozen=True)
class Season:
    world: World
    forecaster: Floats
    against: Floats
    partial: Flags
    game: Integers

    def truth(self, share: float) -> Floats:
        """True chances that lie this share of the way from the market to the forecaster."""
        return chances(share * self.forecaster + (1 - share) * self.against, self.partial)

    def expected(self, share: float) -> Floats:
        gaps = differences(self.world.score, self.forecaster, self.against, self.partial)
        return (gaps * self.truth(share)).sum(axis=1)

    def even(self) -> Floats:
        """For each question, the share at which the two are equally good. For Brier it is a half."""
        worst, best = self.expected(0), self.expected(1)
        return np.divide(worst, worst - best, out=np.full(len(best), 0.5), where=worst != best)[:, None]

    def play(self, rng: Random, share: float) -> Paired:
        luck = special.ndtr(correlated(rng, self.game, self.world.correlation))
        happened = (luck[:, None] > self.truth(share).cumsum(axis=1)[:, :-1]).sum(axis=1)
        outcome = (happened[:, None] == np.arange(self.against.shape[1])).astype(float)
        return pair(self.world.score, self.forecaster, self.against, outcome, self.partial, self.game)


def correlated(rng: Random, game: Integers, shared: float) -> Floats:
    return shared**0.5 * rng.normal(size=game[-1] + 1)[game] + (1 - shared) ** 0.5 * rng.normal(
        size=len(game)
    )


def season(rng: Random, world: World, games: int) -> Season:
    sizes = world.props or np.minimum(np.ceil(rng.lognormal(1.5, 1.1, games)), 40).astype(int)
    game = np.repeat(np.arange(games), sizes)
    forecaster, against = world.market(rng, world.noise * correlated(rng, game, world.shared_lean))
    return Season(world, forecaster, against, np.full(len(game), world.market is scorelines), game)


WORLDS = {
    "One question a game": World(),
    "10 props": World(props=10),
    "40 props": World(props=40),
    "1 to 40 props, unequal": World(props=0),
    "One long shot": World(long_shots),
    "10 long shots": World(long_shots, props=10),
    "40 long shots": World(long_shots, props=40),
    "40 long shots, correlation 0.5": World(long_shots, props=40, correlation=0.5),
    "Three-way, RPS": World(three_way, score="rps"),
    "Scorelines, Brier": World(scorelines),
    "Scorelines, log": World(scorelines, score="log"),
    "Beta (2, 8)": World(score=(2, 8)),
}


def seeded(*key: object) -> Random:
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def verdict(found: Assessment) -> str:
    return decide([found], "holm", ALPHA)[0].verdict


def fixed(name: str, games: int, runs: int) -> tuple[float, float]:
    """False verdicts between equals, and how often the interval holds the difference of a true forecaster."""
    rng, world = seeded("fixed", name, games), WORLDS[name]
    difference = season(rng, world, 200_000 // (world.props or 8)).expected(1).mean()
    false = covered = 0
    for _ in range(runs):
        drawn = season(rng, world, games)
        false += (
            verdict(assess(drawn.play(rng, drawn.even()), "better", None, ALPHA, False, 1)) != "inconclusive"
        )
        found = assess(drawn.play(rng, 1), "better", None, ALPHA, False, 1)
        covered += found.low <= difference <= found.high
    return false / runs, covered / runs


def sequential(name: str, games: int, runs: int) -> tuple[float, float]:
    """False verdicts at any look, and how often the interval holds the running difference at every look."""
    rng = seeded("sequential", name, games)
    false = covered = 0
    for _ in range(runs):
        drawn = season(rng, WORLDS[name], games)
        false += (
            verdict(assess(drawn.play(rng, drawn.even()), "better", None, ALPHA, True, 1)) != "inconclusive"
        )
        paired = drawn.play(rng, 1)
        wealth = bet(paired, by_game(paired))
        so_far = np.bincount(drawn.game, drawn.expected(1)).cumsum() / wealth.questions
        # The interval is the values that neither side's bet rules out.
        covered += min(wealth.above(so_far).min(), wealth.below(so_far).min()) > ALPHA
    return false / runs, covered / runs


def other_claims(name: str, games: int, runs: int) -> tuple[float, ...]:
    """False support for no_worse and equivalent at the margin, fixed then sequential; false information."""
    rng, world = seeded("claims", name, games), WORLDS[name]
    margin = season(rng, world, 200_000 // (world.props or 8)).expected(0).mean()
    false = np.zeros(5)
    for _ in range(runs):
        paired = season(rng, world, games).play(rng, 0)
        false[:4] += [
            verdict(assess(paired, expect, margin, ALPHA, looks, 1)) == "supported"
            for looks in (False, True)
            for expect in ("no_worse", "equivalent")
        ]
        false[4] += verdict(assess(paired, "adds_information", None, ALPHA, False, 1)) != "inconclusive"
    return tuple(false / runs)


def predicted_power(
    world: World, expect: str, looks: bool, hypotheses: int, runs: int
) -> tuple[int, float, float]:
    """The games that `power` asks for, the power that it predicts for them, and the share supported."""
    rng = seeded("power", world.market.__name__, world.props, world.score, expect, looks)
    pilot = season(rng, world, 5000)
    with_margin = expect in ("no_worse", "equivalent")
    margin = pilot.expected(0).mean() if with_margin else None
    design = power.Design(
        expect=expect, margin=margin, alpha=ALPHA, hypotheses=hypotheses, sequential=looks, planned_games=None
    )
    # As in a lab with 2,000 finished games.
    finished = season(rng, world, 2000).play(rng, 1)
    found = estimate(finished.against_prob, finished.happened, finished.cluster)
    of_claim = of_regression if expect == "adds_information" else of_probabilities
    possible = partial(of_claim, world.score, pilot.forecaster, pilot.against, pilot.partial)
    plan = power.from_forecasts(possible, pilot.game, dependence=found, **design)
    games, supported = plan["games_needed"], 0
    for _ in range(runs):
        drawn = season(rng, world, games)
        paired = drawn.play(rng, drawn.even() if with_margin else float(expect != "worse"))
        found = assess(paired, expect, margin, ALPHA, looks, hypotheses)
        supported += decide([found] + [None] * (hypotheses - 1), "holm", ALPHA)[0].verdict == "supported"
    return games, dict(plan["curve"])[games], supported / runs


@cache
def published_boundary() -> tuple[Floats, Floats]:
    """Choe and Ramdas's gamma-exponential mixture for differences in [−1, 1], tuned to a variance of 10."""
    level = -np.log(ALPHA)
    rho = 10 / (2 * level + np.log1p(2 * level))

    def log_gamma_integral(shape: float, rate: float) -> float:
        return special.gammaln(shape) + np.log(special.gammainc(shape, rate)) - shape * np.log(rate) + rate

    def surplus(total: float, variance: float) -> float:
        mixture = log_gamma_integral((variance + rho) / 4, (2 * total + variance + rho) / 4)
        return mixture - log_gamma_integral(rho / 4, rho / 4) - np.log(2 / ALPHA)

    variances = np.r_[0, np.geomspace(1e-3, 1e4, 300)]
    return variances, np.array([optimize.brentq(surplus, 0, 1e4, args=(each,)) for each in variances])


def published_games(paired: Paired) -> int:
    games = by_game(paired)
    means = games.d / games.questions
    guesses = np.r_[0, means.cumsum()[:-1] / np.arange(1, len(means))]
    crossed = abs(means.cumsum()) > np.interp(((means - guesses) ** 2).cumsum(), *published_boundary())
    return int(crossed.argmax()) + 1 if crossed.any() else len(means) + 1


def speed(props: int, noise: float, games: int, runs: int) -> tuple[float, float, float]:
    """Median games to a verdict on a noisy copy of a true market, published and ours; our false verdicts."""
    rng, world = seeded("speed", props, noise), World(props=props, noise=noise, shared_lean=0.25)
    theirs, ours, false = [], [], 0
    for _ in range(runs):
        drawn = season(rng, world, games)
        paired = drawn.play(rng, 0)
        theirs.append(published_games(paired))
        ours.append(assess(paired, "worse", None, ALPHA, True, 1).crossing or games + 1)
        false += verdict(assess(drawn.play(rng, 0.5), "worse", None, ALPHA, True, 1)) != "inconclusive"
    return float(np.median(theirs)), float(np.median(ours)), false / runs


def slack(rate: float, runs: int) -> float:
    """Simulation error: three standard errors, since the tables hold over a hundred figures."""
    return 3 * (rate * (1 - rate) / runs) ** 0.5


def shown(rate: float, met: bool) -> str:
    return f"{rate:.1%}" + ("" if met else " MISSED")


def at_most(rate: float, target: float, runs: int) -> str:
    return shown(rate, rate <= target + slack(target, runs))


def validity_row(name: str, runs: int) -> list[str]:
    # Unequal games need about 100 to be worth 30.
    results = [fixed(name, games, runs) for games in (30, 100, 3000)] + [sequential(name, 3000, runs)]
    return [name] + [
        f"{at_most(false, ALPHA, runs)} / {shown(covered, covered >= 1 - ALPHA - slack(ALPHA, runs))}"
        for false, covered in results
    ]


def claims_row(name: str, runs: int) -> list[str]:
    targets = [ALPHA / 2] * 4 + [ALPHA]
    rates = other_claims(name, 300, runs)
    return [name, *(at_most(rate, target, runs) for rate, target in zip(rates, targets, strict=True))]


def power_row(case: tuple[str, World, str, int], runs: int) -> list[str]:
    name, world, expect, hypotheses = case
    row = [name, f"`{expect}`" + (f", one of {hypotheses}" if hypotheses > 1 else "")]
    for looks in (False,) if expect == "adds_information" else (False, True):
        games, predicted, simulated = predicted_power(world, expect, looks, hypotheses, runs)
        met = abs(predicted - simulated) <= 0.05
        row += [f"{games:,}", f"{predicted:.1%} / {shown(simulated, met)}"]
    return row + ["–"] * (6 - len(row))


def speed_row(case: tuple[int, float, int], runs: int) -> list[str]:
    theirs, ours, false = speed(*case, runs)
    ratio = shown(ours / theirs, ours / theirs <= 0.4)
    return [str(case[0]), str(case[1]), f"{theirs:,.0f}", f"{ours:,.0f}", ratio, at_most(false, ALPHA, runs)]


def power_cases() -> Iterator[tuple[str, World, str, int]]:
    # A smaller lean, so that many props a game still need more than the 30 games of any verdict.
    worlds = {name: replace(world, noise=0.3) for name, world in WORLDS.items()}
    yield from ((name, world, "better", 1) for name, world in worlds.items() if "correlation" not in name)
    for expect in ("worse", "different", "no_worse", "equivalent", "adds_information"):
        yield "10 props", worlds["10 props"], expect, 1
    yield "10 props", worlds["10 props"], "better", 5
    for correlation in (0.1, 0.5):
        yield (
            f"10 props, correlation {correlation}",
            replace(worlds["10 props"], correlation=correlation),
            "better",
            1,
        )


TABLES = {
    "validity": (
        "Sample | 30 games | 100 games | 3,000 games | Sequential, to 3,000",
        validity_row,
        list(WORLDS),
    ),
    "claims": (
        "Sample | `no_worse` | `equivalent` | `no_worse`, sequential | `equivalent`, sequential"
        " | `adds_information`",
        claims_row,
        [name for name, world in WORLDS.items() if world.market in (ordinary, long_shots)],
    ),
    "power": (
        "Sample | Claim | Games, fixed | Predicted / simulated | Games, sequential | Predicted / simulated",
        power_row,
        list(power_cases()),
    ),
    "speed": (
        "Questions a game | Noise | Published | Harness | Ratio | False verdicts",
        speed_row,
        [(1, 0.25, 12000), (1, 0.5, 5000), (1, 1.0, 3000), (10, 0.25, 6000), (10, 0.5, 3000)],
    ),
}


def print_tables(tables: dict, description: str, runs: int) -> int:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"{', '.join(tables)}; by default all")
    parser.add_argument("--runs", type=int, default=runs, help="seasons for each figure")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"no such table: {', '.join(unknown)}")
    missed = False
    with ProcessPoolExecutor() as pool:
        for table in arguments.tables or tables:
            header, row, cases = tables[table]
            print(f"\n| {header} |\n|{'---|' * len(header.split('|'))}")
            for cells in pool.map(row, cases, [arguments.runs] * len(cases)):
                line = f"| {' | '.join(cells)} |"
                missed |= "MISSED" in line
                print(line, flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(print_tables(TABLES, __doc__, runs=1000))
