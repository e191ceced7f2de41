"""One hypothesis's questions, with both sides' probabilities and where each question ends."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import polars as pl

from harness.grading.pairing import Pairing, games_for, questions_for
from harness.grading.told import from_side, known, side
from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap
from harness.protocol.schema import Between, Hypothesis
from harness.questions.arrays import Answer
from harness.questions.block import Block
from harness.questions.derived import together
from harness.stats.losses import Paired, differences, pair
from harness.stats.outlook import Possible, of_probabilities, of_regression


@dataclass(frozen=True)
class ProbabilityPairing(Pairing):
    forecaster: Floats
    against: Floats
    partial: Flags
    # The outcome that each question is narrowed to, if the hypothesis names one.
    only: Integers | None

    @property
    def outcome(self) -> Floats:
        outcome = self.block.settled.outcome
        return outcome if self.only is None else _one_against_the_rest(outcome, self.only)

    def paired(self, rows: Flags) -> Paired:
        return self._pair(rows, self.forecaster[rows], self.against[rows], self.outcome[rows])

    def filled(self, rows: Flags, worst: bool, doubted: Flags | bool = False) -> Paired:
        """These rows, with the open and the `doubted` ones at their best or their worst for `forecaster`."""
        forecaster, against, outcome = self.forecaster[rows], self.against[rows], self.outcome[rows]
        missing = self.open | doubted
        settled = (self.block.settled.gap == Gap.NONE) & ~np.asarray(doubted)
        extremes = self._extremes(rows & missing, settled[rows & missing, None], 1 if worst else -1)
        forecaster[missing[rows]], against[missing[rows]], outcome[missing[rows]] = extremes
        return self._pair(rows, forecaster, against, outcome)

    def possible(self, rows: Flags, share: float) -> Possible:
        sides = self.forecaster[rows], self.against[rows], self.partial[rows]
        of_claim = of_regression if self.hypothesis.expect == "adds_information" else of_probabilities
        return of_claim(self.hypothesis.score_spec, *sides, share)

    def told(self, q: Integers, as_picked: bool) -> pl.DataFrame:
        block, only = self.block, self.hypothesis.outcome
        k = np.zeros(len(q), np.int64) if only else side(block, q, self.forecaster, self.outcome, as_picked)
        sides = {"forecaster": self.forecaster, "against": self.against}
        rows = from_side(block, q, k, self.gap, self.outcome, sides, as_picked, only)
        if not as_picked:
            return rows
        own = k if self.only is None else self.only[q]
        return rows.with_columns(
            price=known(block.prices(self.compared)[q, own]),
            close_prob=known(block.closing(self.compared)[q, own]),
        )

    def _extremes(self, rows: Flags, settled: Flags, sign: int) -> Floats:
        listed = self.block.questions.listed[rows] if self.only is None else np.ones((rows.sum(), 2), bool)
        columns, possible = np.arange(listed.shape[1]), listed.sum(axis=1) + self.partial[rows]
        found = np.zeros((3, *listed.shape))
        furthest = np.full(len(listed), -np.inf)
        winners = [k % possible for k in range(possible.max(initial=0))]
        if self.block.questions.where(lambda market: market.quantity == "entrant").any():
            # No score favours one entrant's place in the list, so equal chances can stand for a missing side.
            equal = np.where(listed, 1 / possible[:, None], np.nan)
            ours, theirs = (
                np.where(np.isnan(p[rows, :1]), equal, p[rows]) for p in (self.forecaster, self.against)
            )
            gaps = sign * differences(self.hypothesis.score_spec, ours, theirs, self.partial[rows])[:, :-1]
            winners = [np.where(listed, gaps, -np.inf).argmax(axis=1)]
        for k, *guesses_right in product(winners, (True, False), (True, False)):
            outcome = np.where(settled, self.outcome[rows], columns == k[:, None])
            # A price that never came could have been certain of the outcome, or of the one furthest from it.
            wrong = columns == np.where(outcome[:, 0] > 0, listed.sum(axis=1) - 1, 0)[:, None]
            sides = [
                np.where(np.isnan(prob[:, :1]), np.where(listed, outcome if right else wrong, np.nan), prob)
                for prob, right in zip(
                    (self.forecaster[rows], self.against[rows]), guesses_right, strict=True
                )
            ]
            d = sign * self._pair(rows, sides[0], sides[1], outcome).d
            found[:, d > furthest] = np.stack([*sides, outcome])[:, d > furthest]
            furthest = np.maximum(furthest, d)
        return found

    def _pair(self, rows: Flags, forecaster: Floats, against: Floats, outcome: Floats) -> Paired:
        score = self.hypothesis.score_spec
        return pair(score, forecaster, against, outcome, self.partial[rows], self.clusters(rows))


def probability_pairing(block: Block, hypothesis: Hypothesis) -> ProbabilityPairing:
    protocol, questions = block.protocol, block.questions
    compared = (hypothesis.forecaster, hypothesis.against)
    games = games_for(block, hypothesis)
    asked = questions_for(block, hypothesis, games)
    only = None
    if hypothesis.outcome:
        places = (list(questions.outcomes(q)) for q in range(questions.count))
        only = np.array(
            [p.index(hypothesis.outcome) if hypothesis.outcome in p else -1 for p in places], np.int64
        )
        asked &= only >= 0
    needed = [_narrowed(block.answer(key, compared), only) for key in compared]
    for key, wanted in hypothesis.where.items():
        if key in protocol.forecasters and isinstance(wanted, Between):
            # A question on which the range cannot be judged stays in the accounting.
            judge = _narrowed(block.answer(key, (*compared, key)), only)
            prob = judge.prob[:, 0].round(12)
            asked &= ~((prob < wanted.low) | (prob > wanted.high))
            needed.append(judge)
    partial = questions.partial & (only is None)
    return ProbabilityPairing(
        block,
        compared,
        asked,
        together(needed),
        hypothesis,
        games,
        needed[0].prob,
        needed[1].prob,
        partial,
        only,
    )


def _narrowed(answer: Answer, only: Integers | None) -> Answer:
    if only is None:
        return answer
    prob = _one_against_the_rest(answer.prob, only)
    enough = (answer.gap == Gap.INCOMPLETE) & ~np.isnan(prob[:, 0])
    return replace(answer, prob=prob, gap=np.where(enough, Gap.NONE, answer.gap).astype(np.int8))


def _one_against_the_rest(rows: Floats, only: Integers) -> Floats:
    chosen = rows[np.arange(len(rows)), only]
    return np.column_stack([chosen, 1 - chosen])
