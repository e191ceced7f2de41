"""One hypothesis's questions, with both sides' probabilities and where each question ends."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap
from harness.protocol.schema import Between, Condition, Hypothesis
from harness.questions.block import Answer
from harness.questions.derived import together
from harness.questions.panel import Panel
from harness.questions.view import View
from harness.stats.losses import Paired, ScoreSpec, pair


@dataclass(frozen=True)
class Contest(View):
    hypothesis: Hypothesis
    # The games that it could take questions from.
    games: Flags
    forecaster: Floats
    against: Floats
    partial: Flags
    # The outcome that each question is narrowed to, if the hypothesis names one.
    only: Integers | None

    @property
    def score(self) -> ScoreSpec:
        return score_spec(self.hypothesis)

    @property
    def outcome(self) -> Floats:
        outcome = self.panel.settled.outcome
        return outcome if self.only is None else _one_against_the_rest(outcome, self.only)

    def paired(self, rows: Flags) -> Paired:
        return self._pair(rows, self.forecaster[rows], self.against[rows], self.outcome[rows])

    def filled(self, rows: Flags, worst: bool, doubted: Flags | bool = False) -> Paired:
        """These rows, with the open and the `doubted` ones at their best or their worst for `forecaster`."""
        forecaster, against, outcome = self.forecaster[rows], self.against[rows], self.outcome[rows]
        missing = self.open | doubted
        known = (self.panel.settled.gap == Gap.NONE) & ~np.asarray(doubted)
        extremes = self._extremes(rows & missing, known[rows & missing, None], 1 if worst else -1)
        forecaster[missing[rows]], against[missing[rows]], outcome[missing[rows]] = extremes
        return self._pair(rows, forecaster, against, outcome)

    @cached_property
    def let_in(self) -> Flags:
        """The games that only the author's word after their start puts in the sample."""
        sample, where = self.panel.sample, _columns(self.panel, self.hypothesis)
        return np.array([sample.let_in(played, where) for played in self.panel.games], bool)

    def _extremes(self, rows: Flags, known: Flags, sign: int) -> Floats:
        listed = self.panel.questions.listed[rows] if self.only is None else np.ones((rows.sum(), 2), bool)
        columns, possible = np.arange(listed.shape[1]), listed.sum(axis=1) + self.partial[rows]
        found = np.zeros((3, *listed.shape))
        furthest = np.full(len(listed), -np.inf)
        for k, *guesses_right in product(range(possible.max(initial=0)), (True, False), (True, False)):
            outcome = np.where(known, self.outcome[rows], columns == (k % possible)[:, None])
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
        cluster = self.panel.cluster[self.panel.questions.g[rows]]
        return pair(self.score, forecaster, against, outcome, self.partial[rows], cluster)


def score_spec(hypothesis: Hypothesis) -> ScoreSpec:
    return hypothesis.score if isinstance(hypothesis.score, str) else hypothesis.score.beta


def _columns(panel: Panel, hypothesis: Hypothesis) -> dict[str, Condition]:
    return {
        name: wanted for name, wanted in hypothesis.where.items() if name not in panel.protocol.forecasters
    }


def games_for(panel: Panel, hypothesis: Hypothesis) -> Flags:
    columns = _columns(panel, hypothesis)
    return np.array([panel.sample.passes(played, columns) for played in panel.games], bool)


def contest(panel: Panel, hypothesis: Hypothesis) -> Contest:
    protocol, questions = panel.protocol, panel.questions
    company = (hypothesis.forecaster, hypothesis.against)
    games = games_for(panel, hypothesis)
    asked = (
        panel.asked(company)
        & games[questions.g]
        & questions.of(*hypothesis.markets or protocol.sample.markets)
    )

    only = None
    if hypothesis.outcome:
        places = (list(questions.outcomes(q)) for q in range(questions.count))
        only = np.array(
            [p.index(hypothesis.outcome) if hypothesis.outcome in p else -1 for p in places], np.int64
        )
        asked &= only >= 0
    needed = [_narrowed(panel.answer(key, company), only) for key in company]
    for key, wanted in hypothesis.where.items():
        if key in protocol.forecasters and isinstance(wanted, Between):
            # A question on which the range cannot be judged stays in the accounting.
            judge = _narrowed(panel.answer(key, (*company, key)), only)
            prob = judge.prob[:, 0].round(12)
            asked &= ~((prob < wanted.low) | (prob > wanted.high))
            needed.append(judge)
    partial = questions.partial & (only is None)
    return Contest(
        panel,
        company,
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
