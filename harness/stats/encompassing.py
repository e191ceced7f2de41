"""Does a forecaster add information? A logistic regression of the outcome on both forecasts' logits."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from harness.model.arrays import Floats, Integers
from harness.model.formulas import FLOOR
from harness.stats.games import effective_games, totals
from harness.stats.losses import Paired
from harness.stats.paired import Estimate

# A column with less than this share of its own, once the others are taken out, is a copy of them.
_COLLINEAR = 1e-7


@dataclass(frozen=True)
class Encompassing:
    # None where the regression has no finite answer: the forecasts separate wins from losses.
    coefficient: float | None
    coefficient_se: float | None
    # The score test of a zero coefficient, which needs only the fit without the forecaster.
    score: Estimate


def encompass(paired: Paired) -> Encompassing:
    """Needs two games or more."""
    sizes = totals(paired.cluster)[0]
    games, freedom = len(sizes), float(effective_games(sizes)[-1] - 1)
    base = _base(paired.against_prob)
    fitted, news = added(paired.forecaster_prob, paired.against_prob, paired.happened)
    if not news.any():
        return Encompassing(None, None, Estimate(0, 0, freedom))
    sums = totals(paired.cluster, news * (paired.happened - fitted))[1]
    clustered = games / (games - 1) * ((sums - sizes * sums.sum() / sizes.sum()) ** 2).sum()
    variance = max(clustered, (fitted * (1 - fitted) * news**2).sum())
    score = Estimate(float(sums.sum()), float(np.sqrt(variance)), freedom)
    # `news` differs from the forecaster's logit only by the other columns, so it has the same coefficient.
    coefficient, se = _last_coefficient(np.column_stack([base, news]), paired)
    return Encompassing(coefficient, se, score)


def added(forecaster: Floats, against: Floats, outcome: Floats) -> tuple[Floats, Floats]:
    """The fit on `against` alone, and the part of the forecaster's logit that it leaves unexplained.

    That part is 0 if the forecaster only rescales `against`, or if `against` already fits perfectly.
    """
    base, logit = _base(against), _logit(forecaster)
    weights = _fit(base, outcome)
    if weights is None:
        return outcome, np.zeros_like(logit)
    fitted = special.expit(base @ weights)
    root = np.sqrt(fitted * (1 - fitted))
    news = logit - base @ np.linalg.lstsq(base * root[:, None], logit * root)[0]
    return fitted, news * (np.linalg.norm(news) > _COLLINEAR * np.linalg.norm(logit))


def news_so_far(forecaster: Floats, against: Floats, position: Integers) -> Floats:
    """Like the news of `added`, but from no outcome, and for each game from no forecast of a later one."""
    x, weight = _logit(against), against * (1 - against)
    lean = _logit(forecaster) - x
    _, *sums = totals(position, weight, weight * x, weight * x**2, weight * lean, weight * x * lean)
    ones, xs, squares, leans, products = (each.cumsum()[position] for each in sums)
    # The line is pulled towards zero, or the first games would explain themselves away.
    ones, squares = ones + 1, squares + 1
    slope = (ones * products - xs * leans) / (ones * squares - xs**2)
    return np.asarray(lean - (leans - slope * xs) / ones - slope * x)


def _logit(prob: Floats) -> Floats:
    return np.asarray(special.logit(np.clip(prob, FLOOR, 1 - FLOOR)))


def _base(against: Floats) -> Floats:
    """An intercept and the logit, unless that is constant."""
    logit, ones = _logit(against), np.ones((len(against), 1))
    return np.column_stack([ones, logit - logit.mean()]) if np.ptp(logit) > _COLLINEAR else ones


def _fit(design: Floats, outcome: Floats) -> Floats | None:
    """Maximum likelihood by Newton's method. None if there is no maximum."""

    def loss(weights: Floats) -> float:
        logit = design @ weights
        return float((np.logaddexp(0, logit) - outcome * logit).sum())

    weights = np.zeros(design.shape[1])
    for _ in range(30):
        fitted = special.expit(design @ weights)
        try:
            step = np.linalg.solve(_information(design, fitted), design.T @ (outcome - fitted))
        except np.linalg.LinAlgError:
            return None
        if abs(design @ step).max() < 1e-7:
            return weights + step
        allowed = loss(weights) * (1 + 1e-12)
        while loss(weights + step) > allowed:
            step = step / 2
        weights = weights + step
    return None


def _information(design: Floats, fitted: Floats) -> Floats:
    return (design.T * (fitted * (1 - fitted))) @ design


def _last_coefficient(design: Floats, paired: Paired) -> tuple[float, float] | tuple[None, None]:
    questions, columns = design.shape
    weights = _fit(design, paired.happened) if questions > columns else None
    if weights is None:
        return None, None
    fitted = special.expit(design @ weights)
    influence = design @ np.linalg.inv(_information(design, fitted))[-1] * (paired.happened - fitted)
    sums = totals(paired.cluster, influence)[1]
    small_sample = len(sums) / (len(sums) - 1) * (questions - 1) / (questions - columns)
    return float(weights[-1]), float(np.sqrt(small_sample * (sums**2).sum()))
