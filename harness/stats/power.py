"""How many games a hypothesis needs, and what it can detect with those planned."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TypedDict, Unpack

import numpy as np
from scipy import special

from harness.arrays import Flags, Floats, Integers
from harness.figures import Power
from harness.stats.encompassing import added
from harness.stats.games import effective_games, totals
from harness.stats.losses import ScoreSpec, chances, differences, moments, natural_stake
from harness.stats.prospects import MOST_GAMES, Outlook, chance

Basis = Literal["lab", "finished", "stated", "typical"]
TARGET = 0.8
# Forecasts cannot say how a game's outcomes move together, so a shared normal factor is assumed to explain
# this much of each. Two even-money props then have a correlation of about 0.2.
CORRELATION = 0.3
# Where the truth is taken to lie, from `against` (0) to `forecaster` (1): at best, and if partly right.
_TRUTHS = {"worse": (0.0, 0.25), "no_worse": (0.5, None), "equivalent": (0.5, None)}
_MARGINS = ("no_worse", "equivalent")


class Design(TypedDict):
    expect: str
    margin: float | None
    alpha: float
    hypotheses: int
    sequential: bool
    planned_games: int | None


@dataclass(frozen=True)
class _Questions:
    score: ScoreSpec
    forecaster: Floats
    against: Floats
    partial: Flags
    cluster: Integers


def from_forecasts(
    score: ScoreSpec,
    forecaster: Floats,
    against: Floats,
    partial: Flags,
    cluster: Integers,
    *,
    correlation: float = CORRELATION,
    **design: Unpack[Design],
) -> Power:
    """From at least one pair of forecasts and no outcome.

    The side that the claim favours is taken to be the truth. With a margin the two are taken to be equally
    good, and `detectable_difference` is the smallest margin that the planned games can show.
    """
    questions, expect = _Questions(score, forecaster, against, partial, cluster), design["expect"]
    regression = expect == "adds_information"
    best, partly = (
        None if share is None else _outlook(questions, share, correlation, regression)
        for share in _TRUTHS.get(expect, (1.0, 0.75))
    )
    assert best is not None
    if expect in _MARGINS:
        best = replace(best, difference=0.0)
    power = _plan(best, partly, design, "lab", len(np.unique(cluster)))
    if regression:
        # The regression's statistic is not a difference in score.
        power["difference"] = abs(_outlook(questions, 1.0, correlation, regression=False).difference)
        power["detectable_difference"] = None
    return power


def from_estimate(
    difference: float,
    se: float,
    games: int,
    *,
    basis: Basis,
    score: ScoreSpec = "brier",
    **design: Unpack[Design],
) -> Power:
    """From a difference and its standard error on so many games. Its sign matters only with a margin.

    For `adds_information`, give the coefficient and its standard error. `score` scales a sequential test.
    """
    best = Outlook(difference, se * games**0.5, stake=float(natural_stake(score, np.array([2]))[0]))
    partly = None if design["expect"] in _MARGINS else replace(best, difference=difference / 2)
    return _plan(best, partly, design, basis, games)


def typical(score: ScoreSpec, **design: Unpack[Design]) -> Power:
    """With nothing to go on: one two-way question a game, on which the forecasters differ by 5 points."""
    against = np.repeat(np.linspace(0.25, 0.75, 21), 2)
    forecaster = against + np.resize([0.05, -0.05], len(against))
    sides = np.column_stack([forecaster, 1 - forecaster]), np.column_stack([against, 1 - against])
    power = from_forecasts(score, *sides, np.zeros(len(against), bool), np.arange(len(against)), **design)
    power["basis"], power["basis_games"] = "typical", 0
    return power


def _outlook(questions: _Questions, share: float, correlation: float, regression: bool) -> Outlook:
    forecaster, against, partial = questions.forecaster, questions.against, questions.partial
    truth = chances(share * forecaster + (1 - share) * against, partial)
    if regression:
        fitted, news = added(forecaster[:, 0], against[:, 0], truth[:, 0])
        gaps = news[:, None] * ((np.arange(truth.shape[1]) == 0) - fitted[:, None])
        floor = news**2 * fitted * (1 - fitted)
    else:
        gaps = differences(questions.score, forecaster, against, partial)
        floor = moments(gaps, chances((forecaster + against) / 2, partial))[1]
    mean, variance = moments(gaps, truth)
    sizes, sums = totals(questions.cluster, mean)
    spread = variance.sum() + ((sums - sizes * mean.mean()) ** 2).sum()
    spread += _covariance(gaps, truth, questions.cluster, correlation)
    seen = spread if regression else variance.sum() + len(mean) * mean.var()
    stake = natural_stake(questions.score, (~np.isnan(forecaster)).sum(axis=1)).min()
    return Outlook(
        difference=float(mean.mean()),
        deviation=float(np.sqrt(spread / len(sizes)) / sizes.mean()),
        guard=float(np.sqrt(max(1, floor.sum() / seen))) if seen else 1.0,
        evenness=float(effective_games(sizes)[-1] / len(sizes)),
        stake=float(stake * sizes.mean()),
    )


def _covariance(gaps: Floats, truth: Floats, cluster: Integers, correlation: float) -> float:
    """The sum of the covariances between questions of one game, whose outcomes share a normal factor."""
    cuts, mean = special.ndtri(np.clip(truth.cumsum(axis=1), 0, 1)), (gaps * truth).sum(axis=1)
    factors, weights = np.polynomial.hermite_e.hermegauss(9)
    found = 0.0
    for factor, weight in zip(factors, weights / weights.sum(), strict=True):
        below = special.ndtr((cuts - correlation**0.5 * factor) / (1 - correlation) ** 0.5)
        shift = (gaps * np.diff(below, prepend=0)).sum(axis=1) - mean
        found += weight * ((totals(cluster, shift)[1] ** 2).sum() - (shift**2).sum())
    return found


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
        curve=list(zip(games.astype(int).tolist(), _curve(best, design, games).tolist(), strict=True)),
    )


def _curve(outlook: Outlook, design: Design, games: Floats) -> Floats:
    difference, margin = outlook.difference, design["margin"] or 0.0
    rooms = {
        "no_worse": (np.inf, margin - difference),
        "equivalent": (margin + difference, margin - difference),
    }
    room = rooms.get(design["expect"], (abs(difference), np.inf))
    if outlook.deviation == 0:
        return np.where(games >= outlook.fewest_games, float(min(room) > 0), 0.0)
    # Holm's first step: the level that holds whatever becomes of the other hypotheses.
    return chance(outlook, room, design["alpha"] / design["hypotheses"], design["sequential"], games)


def _power(outlook: Outlook, design: Design, games: float) -> float:
    return float(_curve(outlook, design, np.array([float(games)]))[0])


def _games_needed(outlook: Outlook, design: Design) -> int | None:
    games = _least(lambda games: _power(outlook, design, np.floor(games)), 1, MOST_GAMES)
    return None if games is None else int(games)


def _detectable(outlook: Outlook, design: Design, games: int) -> float | None:
    def power(size: float) -> float:
        if design["expect"] in _MARGINS:
            return _power(outlook, design | {"margin": size}, games)
        return _power(replace(outlook, difference=size), design, games)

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
