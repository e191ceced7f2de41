"""One hypothesis's questions and where each ends, whatever the form of its forecasts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from harness.model.arrays import Flags, Integers
from harness.model.figures.findings import Details
from harness.protocol.schema import Condition, Hypothesis
from harness.questions.block import Block
from harness.questions.selection import Selection
from harness.stats.differences import Differences
from harness.stats.outlook import Possible


@dataclass(frozen=True)
class Pairing(Selection, ABC):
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
        return self.hypothesis.markets_in(self.block.protocol.sample)

    @cached_property
    def let_in(self) -> Flags:
        """The games that only the author's word after their start puts in the sample."""
        sample, where = self.block.sample, _columns(self.block, self.hypothesis)
        return np.array([sample.let_in(played, where) for played in self.block.games], bool)

    def clusters(self, rows: Flags) -> Integers:
        return np.asarray(self.block.cluster[self.block.questions.g[rows]])


def _columns(block: Block, hypothesis: Hypothesis) -> dict[str, Condition]:
    return {
        name: wanted for name, wanted in hypothesis.where.items() if name not in block.protocol.forecasters
    }


def games_for(block: Block, hypothesis: Hypothesis) -> Flags:
    columns = _columns(block, hypothesis)
    return np.array([block.sample.passes(played, columns) for played in block.games], bool)


def questions_for(block: Block, hypothesis: Hypothesis, games: Flags) -> Flags:
    """The questions of its forecasters, in its markets and games, that meet its `where` columns."""
    questions = block.questions
    return np.asarray(
        block.asked((hypothesis.forecaster, hypothesis.against))
        & games[questions.g]
        & block.meets(hypothesis.where)
        & questions.of(*hypothesis.markets_in(block.protocol.sample))
    )
