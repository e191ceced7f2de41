"""A hypothesis about forecasts of a number."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from harness.grading.pairing import Pairing, games_for, questions_for
from harness.grading.told import described, known
from harness.model.arrays import Flags, Floats, Integers
from harness.model.figures.findings import Details
from harness.model.gaps import Gap, Gaps
from harness.model.numbers import Numbers, as_numbers, sizes
from harness.model.scoring import SCORES
from harness.protocol.schema import Between, Hypothesis
from harness.questions.arrays import Answer
from harness.questions.block import Block
from harness.questions.derived import together
from harness.questions.numbers import NumberBlock, centres, chosen
from harness.stats import errors
from harness.stats.differences import Differences
from harness.stats.games import MIN_GAMES
from harness.stats.outlook import Possible, of_numbers

# Power is worked out from at most this many values of a distribution.
_MOST_DRAWS = 30

Pairs = list[tuple[Integers, Numbers, Numbers]]


@dataclass(frozen=True)
class NumberPairing(Pairing):
    # The questions that both answered, by the form and size of the two forecasts.
    pairs: Pairs
    losses: errors.Errors

    @property
    def _score(self) -> str:
        return str(self.hypothesis.score)

    @cached_property
    def _market(self) -> Integers:
        return np.unique(self.block.questions.frame["market"].to_physical().to_numpy(), return_inverse=True)[
            1
        ]

    @cached_property
    def _differences(self) -> Differences:
        cluster = self.block.cluster[self.block.questions.g]
        return errors.differences(self.losses, self.scored, cluster, self._market)

    def paired(self, rows: Flags) -> Differences:
        return self._differences.take(rows)

    def filled(self, rows: Flags, worst: bool, doubted: Flags | bool = False) -> Differences:
        """What no two forecasts bound is taken to be further out than any miss in the test."""
        found, whole, missing = self.losses, self._differences, self.open | doubted
        reach = errors.REACH * (abs(found.miss) + found.apart)[self.scored].max(initial=0)
        apart = np.nan_to_num(found.apart, nan=reach)
        far = apart if SCORES[self._score].bounded else 2 * apart * reach
        least, greatest = np.where(np.isnan(found.least), [-far, far], [found.least, found.greatest])
        return replace(
            whole,
            d=np.where(missing, greatest if worst else least, whole.d),
            least=np.where(missing, least, whole.least),
            greatest=np.where(missing, greatest, whole.greatest),
        ).take(rows)

    def possible(self, rows: Flags, share: float) -> Possible:
        deviation = self._deviation()
        parts = [
            of_numbers(self._score, _thinned(x), _thinned(z), deviation[q], share) for q, x, z in self.pairs
        ]
        places = np.concatenate([q for q, *_ in self.pairs])
        order = np.argsort(places)[rows[np.sort(places)]]
        gaps, truth, least, greatest, variance = (
            np.concatenate([part[n] for part in parts])[order] for n in range(5)
        )
        return Possible(gaps, truth, least, greatest, variance, min(part.stake for part in parts))

    def _deviation(self) -> Floats:
        """Each question's typical miss: the rival's in its market, which says nothing of who is ahead."""
        rival = centres(self.block.answer(self.hypothesis.against, self.compared), "mean")
        miss, found = self.block.settled.number - rival, np.zeros(len(rival))
        for market in np.unique(self._market):
            own = self._market == market
            seen, gaps = (values[own & ~np.isnan(values)] for values in (miss, self.losses.apart))
            guess = seen if len(seen) >= MIN_GAMES else errors.MISS_OVER_GAP * gaps
            found[own] = np.sqrt((guess**2).sum() / max(len(guess), 1))
        return found

    def details(self, scored: Flags, asked: Flags) -> Details:
        spread = SCORES[self._score].takes in ("quantiles", "samples")
        easy = any(scored[q].any() and z.is_point and not x.is_point for q, x, z in self.pairs)
        return Details(against_a_point=True) if spread and easy else Details()

    def told(self, q: Integers, as_picked: bool) -> pl.DataFrame:
        takes = "mean" if SCORES[self._score].takes == "mean" else "median"
        ours, theirs = (centres(self.block.answer(key, self.compared), takes) for key in self.compared)
        return number_rows(self.block, q, self.gap, {"forecaster": ours, "against": theirs})


def number_rows(block: Block, q: Integers, gap: Gaps, sides: dict[str, Floats]) -> pl.DataFrame:
    settled = block.gaps(np.full(block.questions.count, Gap.NONE, np.int8)) == Gap.NONE
    return described(block, q, gap).with_columns(
        *(known(values[q]).alias(f"{side}_predicted") for side, values in sides.items()),
        actual=known(np.where(settled, block.settled.number, np.nan)[q]),
    )


def _thinned(numbers: Numbers) -> Numbers:
    count = numbers.values.shape[1]
    if numbers.levels is not None or count <= _MOST_DRAWS:
        return numbers
    return Numbers(numbers.values[:, ((np.arange(_MOST_DRAWS) + 0.5) * count / _MOST_DRAWS).astype(np.int64)])


def _pairs(ours: Answer, theirs: Answer, takes: str) -> Iterator[tuple[Integers, Numbers, Numbers]]:
    first, second = chosen(ours, takes), chosen(theirs, takes)
    q, own, other = np.intersect1d(first["q"].to_numpy(), second["q"].to_numpy(), return_indices=True)
    kinds = sizes(first)[own].astype(np.int64) << 32 | sizes(second)[other]
    for kind in np.unique(kinds):
        alike = kinds == kind
        yield q[alike], as_numbers(first[own[alike]]), as_numbers(second[other[alike]])


def number_pairing(block: NumberBlock, hypothesis: Hypothesis) -> NumberPairing:
    compared, score = (hypothesis.forecaster, hypothesis.against), str(hypothesis.score)
    games = games_for(block, hypothesis)
    asked, needed = questions_for(block, hypothesis, games), [block.answer(key, compared) for key in compared]
    pairs = list(_pairs(needed[0], needed[1], str(SCORES[score].takes)))
    found = np.full((len(errors.Errors._fields), len(asked)), np.nan)
    for q, ours, theirs in pairs:
        found[:, q] = errors.errors(score, ours, theirs, block.settled.number[q])
    for key, wanted in hypothesis.where.items():
        if key in block.protocol.forecasters and isinstance(wanted, Between):
            needed.append(block.answer(key, (*compared, key)))
            number = centres(needed[-1], "median").round(12)
            asked &= ~((number < wanted.low) | (number > wanted.high))
    answers, judged = together(needed), errors.Errors(*found)
    answers = answers.lacking((answers.gap == Gap.NONE) & np.isnan(judged.apart), Gap.OTHER_FORM)
    return NumberPairing(block, compared, asked, answers, hypothesis, games, pairs, judged)
