"""One hypothesis's questions and where each ends, whatever the form of its forecasts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from harness.model.arrays import Flags, Integers
from harness.model.figures.findings import Details
from harness.protocol.schema import Condition, Hypothesis
from harness.questions.panel import Panel
from harness.questions.view import View
from harness.stats.differences import Differences
from harness.stats.outlook import Possible


@dataclass(frozen=True)
class Pairing(View, ABC):
    """Each form of forecast has a subclass. Stops, tests, verdicts and accounting use only this."""

    hypothesis: Hypothesis
    # The games that it could take questions from.
    games: Flags

    @abstractmethod
    def paired(self, rows: Flags) -> Differences:
        """One value for each of these questions. Of a push or void, only what was known before is used."""

    @abstractmethod
    def filled(self, rows: Flags, worst: bool, doubted: Flags | bool = False) -> Differences:
        """These rows, with the open and the `doubted` ones at their best or their worst for `forecaster`."""

    @abstractmethod
    def told(self, q: Integers, as_picked: bool) -> pl.DataFrame:
        """These questions as `harness rows` lists them, but for the two scores and their difference."""

    @abstractmethod
    def possible(self, rows: Flags, share: float) -> Possible:
        """What these questions could bring, with the truth this share of the way to `forecaster`."""

    def details(self, scored: Flags, asked: Flags) -> Details:
        """What its finding holds beyond the figures of every test."""
        return Details()

    @property
    def markets(self) -> list[str]:
        return self.hypothesis.markets_in(self.panel.protocol.sample)

    @cached_property
    def let_in(self) -> Flags:
        """The games that only the author's word after their start puts in the sample."""
        sample, where = self.panel.sample, _columns(self.panel, self.hypothesis)
        return np.array([sample.let_in(played, where) for played in self.panel.games], bool)

    def clusters(self, rows: Flags) -> Integers:
        return np.asarray(self.panel.cluster[self.panel.questions.g[rows]])


def _columns(panel: Panel, hypothesis: Hypothesis) -> dict[str, Condition]:
    return {
        name: wanted for name, wanted in hypothesis.where.items() if name not in panel.protocol.forecasters
    }


def games_for(panel: Panel, hypothesis: Hypothesis) -> Flags:
    columns = _columns(panel, hypothesis)
    return np.array([panel.sample.passes(played, columns) for played in panel.games], bool)


def questions_for(panel: Panel, hypothesis: Hypothesis, games: Flags) -> Flags:
    """The questions of its forecasters, in its markets and games, that meet its `where` columns."""
    questions = panel.questions
    return np.asarray(
        panel.asked((hypothesis.forecaster, hypothesis.against))
        & games[questions.g]
        & panel.meets(hypothesis.where)
        & questions.of(*hypothesis.markets_in(panel.protocol.sample))
    )
