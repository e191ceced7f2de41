"""How many games a hypothesis needs, and what it can detect with those planned."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, NotRequired, TypedDict, Unpack

import numpy as np
from scipy import special

from harness.model.arrays import Floats, Integers
from harness.model.figures.findings import MARGIN_SIDES
from harness.model.figures.power import Correlation, Power
from harness.model.numbers import Numbers
from harness.model.scoring import ScoreSpec, score_named
from harness.stats import gains_outlook
from harness.stats.dependence import ASSUMED, Dependence
from harness.stats.errors import MISS_OVER_GAP
from harness.stats.games import MIN_GAMES
from harness.stats.losses import natural_stake
from harness.stats.outlook import Forecasts, Possible, of_numbers, of_probabilities, of_regression, outlook
from harness.stats.prospects import MOST_GAMES, Outlook, bets, chance
from harness.stats.toll import Toll

Basis = Literal["lab", "finished", "stated", "typical"]
TARGET = 0.8
# To be partly right is to have the truth this share of the way from the other forecaster.
_PARTLY = 0.75


class Design(TypedDict):
    expect: str
    margin: float | None
    alpha: float
    hypotheses: int
    sequential: bool
    planned_games: int | None
    # Where a cluster is not a game: what it is, and how many of equal size the sample is worth, at most.
    cluster_by: NotRequired[str]
    clusters: NotRequired[float]
    clusters_so_far: NotRequired[float]


def from_forecasts(
    possible: Callable[[float], Possible],
    game: Integers,
    *,
    cluster: Integers | None = None,
    dependence: Dependence = ASSUMED,
    **design: Unpack[Design],
) -> Power:
    """From at least one pair of forecasts and no outcome.

    The side that the claim favours is taken to be the truth. With a margin the two are taken to be equally
    good, and `detectable_difference` is the smallest margin that the planned games can show.
    """
    clusters, expect = game if cluster is None else cluster, design["expect"]
    given = Forecasts(possible, game, clusters, dependence.value)
    best = _outlook(given, 1, design)
    partly = None if expect in MARGIN_SIDES else _outlook(given, _PARTLY, design, best)
    power = _plan(best, partly, design, "lab", given.games)
    if expect == "adds_information":
        # The regression's statistic is not a difference in score.
        power["difference"], power["detectable_difference"] = possible(1).difference, None
    if len(game) > given.games:
        ends = [_outlook(replace(given, correlation=end), 1, design, best) for end in dependence[1:3]]
        planned = design["planned_games"]
        power["correlation"] = Correlation(
            value=dependence.value,
            low=dependence.low,
            high=dependence.high,
            games=dependence.games,
            games_needed=[_games_needed(end, design) for end in ends],
            power=[_power(end, design, planned) for end in ends] if planned else None,
        )
    return power


def _outlook(given: Forecasts, right: float, design: Design, like: Outlook | None = None) -> Outlook:
    """With the truth this share of the way to the side that the claim favours. `like` lends its toll."""
    expect, sequential = design["expect"], design["sequential"]
    if expect in MARGIN_SIDES:
        found = replace(outlook(given, 0.5, sequential), difference=0.0)
    else:
        found = outlook(
            given, 1 - right if expect == "worse" else right, sequential, expect == "adds_information"
        )
    return replace(found, toll=like.toll) if like else found


def from_estimate(
    difference: float,
    se: float,
    games: int,
    *,
    basis: Basis,
    score: ScoreSpec = "brier",
    with_bet: bool = True,
    **design: Unpack[Design],
) -> Power:
    """From a difference and its standard error on so many games. Its sign matters only with a margin.

    For `adds_information`, give the coefficient and its standard error. `score` scales a sequential test.
    """
    best = Outlook(difference, se * games**0.5)
    if design["sequential"]:
        # Nothing more is known of a game, so take it for one even-money question.
        sums = difference + np.array([-best.deviation, best.deviation])
        stake = float(natural_stake(score, np.array([2]))[0])
        best = replace(best, bets=bets(stake, sums, sums[:1], sums[1:]))
    elif with_bet:
        sums = special.ndtri(np.linspace(0, 1, 202)[1:-1])
        best = replace(best, toll=Toll(sums, -abs(sums), abs(sums), sums**2))
    partly = (
        None if design["expect"] in MARGIN_SIDES else replace(best, difference=difference * (2 * _PARTLY - 1))
    )
    return _plan(best, partly, design, basis, games)


def typical(score: ScoreSpec, **design: Unpack[Design]) -> Power:
    """With nothing to go on: one question a game, on which the forecasters differ by a usual amount."""
    against = np.repeat(np.linspace(0.25, 0.75, 21), 2)
    lean, numbers = np.resize([1.0, -1.0], len(against)), score_named(score).form == "numbers"
    if score_named(score).form in ("picks", "moves"):
        possible = partial(gains_outlook.typical, str(score), len(lean))
    elif numbers:
        sides = Numbers(lean[:, None] / MISS_OVER_GAP), Numbers(0 * lean[:, None])
        possible = partial(of_numbers, str(score), *sides, np.ones(len(lean)))
    else:
        ours, theirs = (np.column_stack([prob, 1 - prob]) for prob in (against + 0.05 * lean, against))
        of_claim = of_regression if design["expect"] == "adds_information" else of_probabilities
        possible = partial(of_claim, score, ours, theirs, np.zeros(len(against), bool))
    power = from_forecasts(possible, np.arange(len(against)), **design)
    power["basis"], power["basis_games"] = "typical", 0
    if numbers:
        # They would be in units of a typical miss, which is not known.
        power["difference"] = power["detectable_difference"] = None
    return power


def _plan(best: Outlook, partly: Outlook | None, design: Design, basis: Basis, basis_games: int) -> Power:
    planned, needed = design["planned_games"], _games_needed(best, design)
    last = max(2 * (needed or 500), planned or 0)
    games = np.unique(np.r_[np.linspace(0, last, 41)[1:].round(), planned or last, needed or last])
    return Power(
        basis=basis,
        basis_games=basis_games,
        difference=abs(best.difference),
        games_needed=needed,
        games_needed_if_partly_right=_games_needed(partly, design) if partly else None,
        planned_games=planned,
        detectable_difference=_detectable(best, design, planned) if planned else None,
        power=_power(best, design, planned) if planned else None,
        cluster=design.get("cluster_by", "game"),
        planned_clusters=design.get("clusters"),
        clusters_so_far=design.get("clusters_so_far"),
        correlation=None,
        curve=list(zip(games.astype(int).tolist(), _curve(best, design, games).tolist(), strict=True)),
    )


def _curve(outlook: Outlook, design: Design, games: Floats) -> Floats:
    difference, margin = outlook.difference, design["margin"] or 0.0
    rooms = {
        "no_worse": (np.inf, margin - difference),
        "equivalent": (margin + difference, margin - difference),
    }
    beyond_zero = (difference, np.inf) if difference > 0 else (np.inf, -difference)
    room = rooms.get(design["expect"], beyond_zero)
    # Holm's first step: the level that holds whatever becomes of the other hypotheses.
    alpha = design["alpha"] / design["hypotheses"]
    if (clusters := design.get("clusters")) is not None:
        # With no planned games, any number of them still fall in those clusters.
        planned = design["planned_games"] or (MOST_GAMES if clusters < MIN_GAMES else clusters)
        outlook = replace(outlook, evenness=min(outlook.evenness, clusters / planned))
    return chance(outlook, room, alpha, games)


def _power(outlook: Outlook, design: Design, games: float) -> float:
    return float(_curve(outlook, design, np.array([float(games)]))[0])


def _games_needed(outlook: Outlook, design: Design) -> int | None:
    games = _least(lambda games: _power(outlook, design, np.floor(games)), 1, MOST_GAMES)
    return None if games is None else int(games)


def _detectable(outlook: Outlook, design: Design, games: int) -> float | None:
    def power(size: float) -> float:
        if design["expect"] in MARGIN_SIDES:
            return _power(outlook, design | {"margin": size}, games)
        return _power(replace(outlook, difference=np.copysign(size, outlook.difference)), design, games)

    se = outlook.deviation / games**0.5
    return _least(power, se, abs(outlook.difference) + 20 * se) if se else None


def _least(power: Callable[[float], float], low: float, high: float) -> float | None:
    """The least value at which a rising `power` reaches the target, or None if `high` does not."""
    if power(high) < TARGET:
        return None
    for _ in range(30):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if power(middle) >= TARGET else (middle, high)
    return high
