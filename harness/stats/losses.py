"""Losses on questions of any width, and two forecasters' losses side by side.

`prob` has a row a question, padded on the right with NaN. `outcome` holds weights in the same shape. A
`partial` row lists only some outcomes, as a grid of scorelines does: all zeros there means "other".
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harness.model import formulas
from harness.model.arrays import Flags, Floats, Integers
from harness.model.scoring import ScoreSpec, score_named
from harness.stats.differences import Differences

# Forecasts this close differ only by rounding.
SAME = 1e-12


@dataclass(frozen=True)
class Paired(Differences):
    """The differences between two sets of probabilities, with the first outcome for the encompassing test."""

    forecaster_prob: Floats
    against_prob: Floats
    happened: Floats


def losses(score: ScoreSpec, prob: Floats, outcome: Floats, partial: Flags) -> Floats:
    found = np.empty(len(prob))
    for rows, width, some in _shapes(prob, partial):
        found[rows] = _loss(score, _block(prob, rows, width), _block(outcome, rows, width), some)
    return found


def pair(
    score: ScoreSpec, forecaster: Floats, against: Floats, outcome: Floats, partial: Flags, cluster: Integers
) -> Paired:
    forecaster, against, outcome = (np.asfortranarray(given) for given in (forecaster, against, outcome))
    gaps = differences(score, forecaster, against, partial)
    middle, variance = moments(gaps, chances((forecaster + against) / 2, partial))
    if_against_right = (gaps * chances(against, partial)).sum(axis=1)
    least, greatest = extremes(gaps, forecaster, partial)
    listed = ~np.isnan(forecaster)
    return Paired(
        forecaster_loss=losses(score, forecaster, outcome, partial),
        against_loss=losses(score, against, outcome, partial),
        d=(gaps * _with_other(np.where(listed, outcome, 0.0), partial)).sum(axis=1),
        weight=np.ones(len(gaps)),
        least=least,
        greatest=greatest,
        variance=variance,
        stake=natural_stake(score, listed.sum(axis=1)),
        if_forecaster_right=2 * middle - if_against_right,
        if_against_right=if_against_right,
        allowance=np.zeros(len(gaps)),
        cluster=np.asarray(cluster),
        forecaster_prob=forecaster[:, 0],
        against_prob=against[:, 0],
        happened=outcome[:, 0].astype(float),
    )


def differences(score: ScoreSpec, forecaster: Floats, against: Floats, partial: Flags) -> Floats:
    """What d would be under each outcome, with a last column for "other". 0 where there is no outcome."""
    gaps = np.zeros((len(forecaster), forecaster.shape[1] + 1), order="F")
    for rows, width, some in _shapes(forecaster, partial):
        p, q = _block(forecaster, rows, width), _block(against, rows, width)
        q = np.where(abs(p - q).max(axis=1, keepdims=True) < SAME, p, q)
        for column in [*range(width), -1] if some else range(width):
            gaps[rows, column] = _difference(score, p, q, column, some)
    return gaps


def extremes(gaps: Floats, prob: Floats, partial: Flags) -> tuple[Floats, Floats]:
    """The least and greatest of `differences` over the outcomes that each question has."""
    real = np.vstack([~np.isnan(prob.T), partial]).T
    return gaps.min(axis=1, where=real, initial=np.inf), gaps.max(axis=1, where=real, initial=-np.inf)


def chances(prob: Floats, partial: Flags) -> Floats:
    """Rows that sum to exactly 1, in the columns of `differences`."""
    whole = _with_other(np.nan_to_num(prob), partial)
    return np.asarray(whole / whole.sum(axis=1, keepdims=True))


def moments(gaps: Floats, truth: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of each question's d, if outcomes are drawn from `truth`."""
    mean = (gaps * truth).sum(axis=1)
    return mean, (truth * (gaps - mean[:, None]) ** 2).sum(axis=1)


def natural_stake(score: ScoreSpec, width: Integers) -> Floats:
    stake = score_named(score).stake
    return np.array([stake(outcomes) for outcomes in range(width.max(initial=0) + 1)], float)[width]


def _shapes(prob: Floats, partial: Flags) -> Iterator[tuple[Flags, int, bool]]:
    """The rows of each kind of question, with their width and whether they are partial."""
    kinds = 2 * (~np.isnan(prob)).sum(axis=1) + partial
    for kind in np.flatnonzero(np.bincount(kinds)):
        yield kinds == kind, int(kind // 2), bool(kind % 2)


def _block(values: Floats, rows: Flags, width: int) -> Floats:
    """Stored column by column, as all tables are here: numpy sums short rows several times faster so."""
    return np.compress(rows, values.T[:width], axis=1).T


def _with_other(listed: Floats, partial: Flags | bool = True) -> Floats:
    return np.vstack([listed.T, partial * np.maximum(1 - listed.sum(axis=1), 0)]).T


def _loss(score: ScoreSpec, prob: Floats, outcome: Floats, partial: bool) -> Floats:
    if partial and not score_named(score).cells_only:
        prob, outcome = _with_other(prob), _with_other(outcome)
    if isinstance(score, str):
        return np.asarray(getattr(formulas, score)(prob, outcome))
    return formulas.beta(prob, outcome, *score)


def _difference(score: ScoreSpec, p: Floats, q: Floats, column: int, partial: bool) -> Floats:
    outcome = np.zeros_like(p)
    outcome[:, np.arange(p.shape[1]) == column] = 1
    plain = _loss(score, p, outcome, partial) - _loss(score, q, outcome, partial)
    if isinstance(score, str):
        return plain
    # Far from the probabilities that a beta score stresses, both losses round to their ceiling. What each
    # falls short of it by is still exact.
    happened = column == 0
    a, b = (score[1], score[0]) if happened else score
    if b <= 0:
        return plain
    missed_p, missed_q = (1 - p[:, 0], 1 - q[:, 0]) if happened else (p[:, 0], q[:, 0])
    short_p, short_q = (formulas.beta_integral(b, a + 1, 1 - missed) for missed in (missed_p, missed_q))
    return np.where(np.minimum(missed_p, missed_q) > (a + 1) / (a + b + 1), short_q - short_p, plain)
