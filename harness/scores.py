"""Proper scores. Each gives one loss a question, and lower is better.

For two-way questions `prob` holds the first side's probability (home, over or yes), and `outcome` is 1 if
that side happened, 0 if not and 0.5 for a tie. Otherwise `prob` has a column for each outcome, and
`outcome` is the index of the column that happened, or a row of weights. A NaN in either gives a NaN loss.

The scores of numbers take what was `predicted` and the `actual` number.
"""

import numpy as np
from numpy.typing import ArrayLike

from harness.model import formulas
from harness.model.arrays import Floats, floats, refusal, refuse_any, same_length
from harness.model.markets import SUM_TOLERANCE

__all__ = ["absolute", "beta", "brier", "brier_sum", "crps", "log", "rps", "spherical", "squared", "wis"]


def brier(prob: ArrayLike, outcome: ArrayLike) -> Floats:
    """The squared error, averaged over a question's outcomes.

    >>> brier([0.7, 0.7, 0.7], [1, 0, 0.5])
    array([0.09, 0.49, 0.04])
    """
    return formulas.brier(*_questions(prob, outcome))


def brier_sum(prob: ArrayLike, outcome: ArrayLike) -> Floats:
    """The squared error, summed over a question's outcomes: from 0 to 2.

    >>> brier_sum([[0.5, 0.3, 0.2]], [0])
    array([0.38])
    """
    return formulas.brier_sum(*_questions(prob, outcome))


def log(prob: ArrayLike, outcome: ArrayLike) -> Floats:
    """Minus the natural log of the probability given to what happened, floored at 1e-6.

    >>> log([0.99, 1.0], [0, 0]).round(3)
    array([ 4.605, 13.816])
    """
    return formulas.log(*_questions(prob, outcome))


def rps(prob: ArrayLike, outcome: ArrayLike) -> Floats:
    """The ranked probability score, for outcomes in their natural order, divided by their number less 1.

    >>> rps([[0.5, 0.3, 0.2]], [0])
    array([0.145])
    """
    return formulas.rps(*_questions(prob, outcome))


def spherical(prob: ArrayLike, outcome: ArrayLike) -> Floats:
    """1 less the probability given to what happened over the length of the row of probabilities.

    >>> spherical([[0.8, 0.2], [0.5, 0.5]], [0, 1]).round(4)
    array([0.0299, 0.2929])
    """
    return formulas.spherical(*_questions(prob, outcome))


def beta(prob: ArrayLike, outcome: ArrayLike, a: float, b: float) -> Floats:
    """The beta family, for two-way questions: (0, 0) is `log`, and (1, 1) is half of `brier`.

    It stresses probabilities near a / (a + b), so which side comes first matters.

    >>> beta([0.7, 0.7], [1, 0], 1, 1)
    array([0.045, 0.245])
    """
    if not (-1 < a < np.inf and -1 < b < np.inf):
        raise refusal(f"There is no beta score with a = {a} and b = {b}.", "Both must be above -1.")
    return formulas.beta(*_questions(prob, outcome), a, b)


def absolute(predicted: ArrayLike, actual: ArrayLike) -> Floats:
    """
    >>> absolute([3.5, -7], [10, -3])
    array([6.5, 4. ])
    """
    return formulas.absolute(*_numbers(predicted, actual, "predicted", 0))


def squared(predicted: ArrayLike, actual: ArrayLike) -> Floats:
    """
    >>> squared([3.5, -7], [10, -3])
    array([42.25, 16.  ])
    """
    return formulas.squared(*_numbers(predicted, actual, "predicted", 0))


def wis(quantiles: ArrayLike, actual: ArrayLike, levels: ArrayLike) -> Floats:
    """The weighted interval score: twice the pinball loss, averaged over a row of quantiles.

    >>> wis([[40, 45, 50]], [53], levels=[0.25, 0.5, 0.75]).round(3)
    array([6.333])
    """
    (x, y), at = _numbers(quantiles, actual, "quantiles", 1), floats(levels, "levels")
    if at.shape != x.shape[-1:]:
        raise refusal(f"There are {at.size} levels for {x.shape[-1]} quantiles.", "Give one for each column.")
    refuse_any(~((at > 0) & (at < 1)), at, "levels", "A level is between 0 and 1: divide percentages by 100.")
    rising = x[..., np.argsort(at)]
    refuse_any(
        np.diff(rising, prepend=-np.inf) < 0,
        rising,
        "quantiles",
        "A quantile cannot fall as its level rises.",
    )
    return formulas.wis(x, y, at)


def crps(samples: ArrayLike, actual: ArrayLike) -> Floats:
    """The continuous ranked probability score of a row of samples: mean|x − y| − mean|x − x′| / 2.

    >>> crps([[40, 50, 45, 45]], [53])
    array([6.125])
    """
    x, y = _numbers(samples, actual, "samples", 1)
    return formulas.crps(np.sort(x, axis=-1), y)


def _numbers(given: ArrayLike, actual: ArrayLike, name: str, further_axes: int) -> tuple[Floats, Floats]:
    x, y = floats(given, name), floats(actual, "actual")
    questions = x.shape[: x.ndim - further_axes]
    if (
        x.ndim < further_axes
        or 0 in x.shape[len(questions) :]
        or (questions and y.ndim and questions != y.shape)
    ):
        each = "one row" if further_axes else "one number"
        raise refusal(
            f"`{name}` has shape {x.shape} and `actual` has shape {y.shape}.", f"Give {each} a question."
        )
    return x, y


def _questions(prob: ArrayLike, outcome: ArrayLike) -> tuple[Floats, Floats]:
    """Probabilities and outcome weights of one shape, with the outcomes on the last axis."""
    p, y = floats(prob, "prob"), floats(outcome, "outcome")
    refuse_any((p < 0) | (p > 1), p, "prob", "A probability is from 0 to 1: divide percentages by 100.")
    if p.ndim and y.ndim:
        same_length(prob=p, outcome=y)
    if p.ndim <= 1 and y.ndim <= 1:
        fix = "Use 1, 0 or 0.5 for a tie. For more outcomes, give `prob` one row a question."
        refuse_any(~np.isin(y, (0, 0.5, 1)) & ~np.isnan(y), y, "outcome", fix)
        return np.stack([p, 1 - p], axis=-1), np.stack([y, 1 - y], axis=-1)
    if p.ndim != 2 or p.shape[1] < 2 or (y.ndim > 1 and y.shape != p.shape):
        raise refusal(
            f"`prob` has shape {p.shape} and `outcome` has shape {y.shape}.",
            "Give one probability a question, or one row a question with a column for each outcome.",
        )
    _check_sums(p, "prob")
    if y.ndim == 2:
        refuse_any((y < 0) | (y > 1), y, "outcome", "A weight is from 0 to 1.")
        _check_sums(y, "outcome")
        return p, y
    columns = np.arange(p.shape[1])
    fix = f"Give the index of the column that happened, from 0 to {columns[-1]}."
    refuse_any(~np.isin(y, columns) & ~np.isnan(y), y, "outcome", fix)
    return p, np.where(np.isnan(y[..., None]), np.nan, y[..., None] == columns)


def _check_sums(rows: Floats, name: str) -> None:
    sums = rows.sum(axis=1)
    fix = "Each row must sum to 1: add a column for any other outcome."
    refuse_any(abs(sums - 1) > SUM_TOLERANCE + 1e-12, sums, f"{name}.sum(axis=1)", fix)
