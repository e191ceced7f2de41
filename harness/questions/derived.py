"""Forecasters that are worked out from nothing, or from other forecasters."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from harness.model.arrays import Flags, Floats
from harness.model.formulas import FLOOR
from harness.model.gaps import Gap
from harness.protocol.forecasters import Blend, Constant
from harness.questions.arrays import Answer, Questions


def _shared(questions: Questions, chosen: Flags, prob: Floats) -> Floats:
    """`prob` on each row's chosen outcome, and the rest shared equally. With none chosen, all are equal."""
    outcomes = (questions.width + questions.partial)[:, None]
    spread = np.where(chosen, prob[:, None], (1 - prob[:, None]) / (outcomes - 1))
    return np.where(
        questions.listed, np.where(chosen.any(axis=1, keepdims=True), spread, 1 / outcomes), np.nan
    )


def constant(questions: Questions, spec: Constant) -> Answer:
    first = np.zeros_like(questions.listed)
    first[:, 0] = spec.prob is not None
    return questions.blank(Gap.NONE).giving(
        _shared(questions, first, np.full(questions.count, spec.prob or 0.0))
    )


def favoured(source: Answer) -> Flags:
    """The one outcome of each question that is likelier than every other, if there is one."""
    prob = np.nan_to_num(source.prob)
    top: Flags = prob >= prob.max(axis=1, keepdims=True) - 1e-12
    return np.asarray(top & (top.sum(axis=1, keepdims=True) == 1))


def favourite(questions: Questions, source: Answer, rate: Floats) -> Answer:
    return source.giving(_shared(questions, favoured(source), rate))


def together(answers: Sequence[Answer]) -> Answer:
    """What several answers rest on between them, with the first one's probabilities."""
    gap = reduce(np.minimum, (answer.gap for answer in answers))
    could_come = np.all([answer.awaited | (answer.gap == Gap.NONE) for answer in answers], axis=0)
    return replace(
        answers[0],
        gap=gap,
        at=reduce(np.fmax, (answer.at for answer in answers)),
        entry=reduce(np.maximum, (answer.entry for answer in answers)),
        late=reduce(np.maximum, (answer.late for answer in answers)),
        awaited=could_come & (gap != Gap.NONE),
    )


def blend(questions: Questions, parts: Sequence[Answer], spec: Blend) -> Answer:
    """On the logit scale this is a weighted geometric mean, which for two outcomes mixes their log-odds."""
    probs = np.stack([answer.prob for answer in parts])
    # A scoreline grid's missing mass is one more outcome.
    other = np.where(questions.partial, 1 - np.nansum(probs, axis=2), np.nan)
    probs = np.concatenate([probs, other[..., None]], axis=2)
    weights = np.array(list(spec.weights.values()))[:, None, None]
    if spec.scale == "logit":
        logs = (weights * np.log(probs.clip(FLOOR))).sum(axis=0)
        mixed = np.exp(logs - np.nan_to_num(logs, nan=-np.inf).max(axis=1, keepdims=True, initial=-1e300))
    else:
        mixed = (weights * probs).sum(axis=0).clip(0)
    total = np.nansum(mixed, axis=1, keepdims=True)
    return together(parts).giving(mixed[:, :-1] / np.where(total > 0, total, np.nan))
