"""From paired losses to figures, and from every hypothesis's figures to verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from harness.model.arrays import Flags, Floats
from harness.model.figures.findings import Verdict
from harness.stats.confirming import Pacing, Side, confirmed
from harness.stats.differences import Differences
from harness.stats.encompassing import encompass
from harness.stats.games import MIN_GAMES, Games, by_game, effective_games
from harness.stats.losses import Paired
from harness.stats.paired import Estimate, clustered_se, guarded
from harness.stats.sequential import Wealth, bet

# For each expectation: the p-values that support it and that contradict it, given a test and the margin.
_CLAIMS: dict[str, Callable[[Estimate | Wealth, float], tuple[Floats, Floats | float]]] = {
    "better": lambda test, _: (test.below(0), test.above(0)),
    "worse": lambda test, _: (test.above(0), test.below(0)),
    "different": lambda test, _: (np.minimum(test.above(0), test.below(0)), 1.0),
    "adds_information": lambda test, _: (test.above(0), test.below(0)),
    "no_worse": lambda test, margin: (test.below(margin), test.above(margin)),
    "equivalent": lambda test, margin: (
        np.maximum(test.below(margin), test.above(-margin)),
        np.minimum(test.above(margin), test.below(-margin)),
    ),
}


@dataclass(frozen=True)
class Assessment:
    """One hypothesis's figures, before any correction. A figure that does not exist is None."""

    sequential: bool
    questions: int = 0
    games: int = 0
    forecaster_score: float | None = None
    against_score: float | None = None
    difference: float | None = None
    se: float | None = None
    plain_se: float | None = None
    guarded_se: float | None = None
    effective_games: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    coefficient: float | None = None
    coefficient_se: float | None = None
    identical: bool = False
    # The number of games at which a sequential test stopped. Every other figure is then as of that game.
    crossing: int | None = None
    # The verdict, should p be small enough.
    leaning: Verdict = "inconclusive"
    # For a fixed test: whether the confirming bet bears that verdict out at some level.
    confirms: Callable[[float], bool] | None = field(default=None, compare=False)


class Decision(NamedTuple):
    p_adjusted: float | None
    verdict: Verdict
    because: Literal["chance", "correction", "unconfirmed", "few_games", "identical"] | None


def assess(
    paired: Differences,
    expect: str,
    margin: float | None,
    alpha: float,
    sequential: bool,
    hypotheses: int,
    plan: Pacing | None = None,
) -> Assessment:
    """A sequential test and its interval are at alpha / hypotheses. A fixed test's interval is at alpha."""
    if sequential and expect == "adds_information":
        raise ValueError("The encompassing regression is fitted on the sample, so it has only one look.")
    games = by_game(paired)
    if not len(games):
        return Assessment(sequential)
    if sequential:
        return _at_every_look(paired, games, expect, margin or 0, alpha / hypotheses)
    found, test = _describe(paired, games, sequential), guarded(games)
    if test is None:
        return found
    low, high = test.interval(alpha)
    if expect == "adds_information":
        assert isinstance(paired, Paired)
        regression = encompass(paired)
        found = replace(found, coefficient=regression.coefficient, coefficient_se=regression.coefficient_se)
        test = regression.score
    p, supports = _p_values(test, expect, margin or 0)
    sides = _sides(expect, margin or 0, bool(supports[0]), 1 if test.mean > 0 else -1)

    @cache
    def confirms(level: float) -> bool:
        information = expect == "adds_information"
        return all(confirmed(paired, plan or Pacing(), side, information, level) for side in sides)

    return replace(found, low=low, high=high, p=float(p[0]), leaning=_leaning(supports[0]), confirms=confirms)


def _sides(expect: str, margin: float, supports: bool, sign: int) -> list[Side]:
    """The bets that a verdict needs. `sign` is that of the difference."""
    if expect == "equivalent" and supports:
        return [Side(-1, margin), Side(1, -margin)]
    if expect in ("equivalent", "different"):
        return [Side(sign, sign * margin)]
    claims_above = expect in ("worse", "adds_information")
    return [Side(1 if claims_above == supports else -1, margin)]


def at_any_look(paired: Differences, alpha: float) -> Assessment:
    """The figures of all the games so far, with an interval and p that hold however often anyone looks."""
    games = by_game(paired)
    if not len(games):
        return Assessment(True)
    wealth = bet(paired, games)
    [(low, high)] = wealth.intervals(np.array([len(games)]), alpha)
    p = float(_p_values(wealth, "different", 0)[0][-1]) if wealth.counts[-1] else None
    return replace(_describe(paired, games, sequential=True), low=low, high=high, p=p)


def decide(assessments: Sequence[Assessment | None], correction: str, alpha: float) -> list[Decision]:
    """One decision for each hypothesis of a protocol. None stands for an unfinished one: it is pending."""
    p = np.array([1.0 if found is None or found.p is None else found.p for found in assessments])
    sequential = any(found and found.sequential for found in assessments)
    adjusted = np.minimum(1, p * len(p)) if sequential else adjust(p, correction)
    ranks = np.arange(len(p))
    # Every level at which the correction can test a hypothesis, from the easiest down.
    levels = alpha / (1 + ranks) if correction == "holm" else alpha * (1 - ranks / max(len(p), 1))
    bets = np.array([_least_confirmed(found, levels) for found in assessments])
    passed = adjust(np.maximum(p, bets * (1 - 1e-9)), correction) <= alpha
    return [
        _decision(found, float(adjusted[n]), alpha, bool(passed[n]), bool(bets[n]))
        for n, found in enumerate(assessments)
    ]


def _least_confirmed(found: Assessment | None, levels: Floats) -> float:
    """The bet's p-value: the last level before one that it fails. 0 if it goes as far as the t-test does."""
    least = 1.0
    for level in levels.tolist():
        if not (found and found.confirms and found.p is not None and found.p <= level):
            break
        if not found.confirms(level):
            return least
        least = level
    return 0.0


def adjust(p: Floats, correction: str) -> Floats:
    """Holm's adjusted p-values, or for `fdr` those of Benjamini and Hochberg."""
    order, rank = np.argsort(p), np.arange(1, len(p) + 1)
    adjusted = np.empty(len(p))
    if correction == "holm":
        adjusted[order] = np.maximum.accumulate(p[order] * rank[::-1])
    else:
        adjusted[order] = np.minimum.accumulate((p[order] * len(p) / rank)[::-1])[::-1]
    return np.minimum(1, adjusted)


def _decision(
    found: Assessment | None, adjusted: float, alpha: float, passed: bool, lost_bet: bool
) -> Decision:
    if found is None:
        return Decision(None, "pending", None)
    adjusted_p = None if found.p is None else adjusted
    enough = (found.effective_games or 0) >= MIN_GAMES
    significant = found.crossing is not None if found.sequential else passed
    if enough and significant:
        return Decision(adjusted_p, found.leaning, None)
    if found.identical:
        return Decision(adjusted_p, "inconclusive", "identical")
    if found.p is None or not enough:
        return Decision(adjusted_p, "inconclusive", "few_games")
    if lost_bet and adjusted <= alpha:
        return Decision(adjusted_p, "inconclusive", "unconfirmed")
    return Decision(adjusted_p, "inconclusive", "correction" if found.p <= alpha else "chance")


def _at_every_look(paired: Differences, games: Games, expect: str, margin: float, alpha: float) -> Assessment:
    wealth = bet(paired, games)
    p, supports = _p_values(wealth, expect, margin)
    crossed = np.flatnonzero(p <= alpha)
    crossing = int(crossed[0]) + 1 if crossed.size else None
    count = crossing or len(games)
    so_far = paired.take(paired.cluster <= np.unique(paired.cluster)[count - 1])
    [(low, high)] = wealth.intervals(np.array([count]), alpha)
    return replace(
        _describe(so_far, games.first(count), sequential=True),
        low=low,
        high=high,
        p=float(p[:count].min()) if wealth.counts.any() else None,
        crossing=crossing,
        leaning=_leaning(supports[count - 1]),
    )


def _p_values(test: Estimate | Wealth, expect: str, margin: float) -> tuple[Floats, Flags]:
    """At each look, the p-value and whether the evidence is for the claim."""
    supporting, contradicting = _CLAIMS[expect](test, margin)
    return np.minimum(supporting, contradicting), supporting < contradicting


def _leaning(supports: bool) -> Verdict:
    return "supported" if supports else "contradicted"


def _describe(paired: Differences, games: Games, sequential: bool) -> Assessment:
    test, weight = guarded(games), paired.weight.sum()
    return Assessment(
        sequential,
        questions=len(paired.d),
        games=len(games),
        forecaster_score=float(paired.forecaster_loss.sum() / weight),
        against_score=float(paired.against_loss.sum() / weight),
        difference=float(paired.d.sum() / weight),
        se=clustered_se(games.d, games.questions),
        plain_se=clustered_se(paired.d, paired.weight),
        guarded_se=test.se if test else None,
        effective_games=float(effective_games(games.questions)[-1]),
        identical=paired.identical,
    )
