"""Some of a block's questions, as one comparison sees them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.model.arrays import Flags
from harness.model.gaps import UNSETTLED, Gap, Gaps, in_state
from harness.questions.arrays import Answer
from harness.questions.block import Block, Compared


@dataclass(frozen=True)
class Selection:
    """Every array has a row for each of the block's questions."""

    block: Block
    compared: Compared
    asked: Flags
    # What the compared forecasters' answers rest on between them.
    answers: Answer

    def _ends(self, given: Gaps) -> Gaps:
        """Where each question ends, given the forecasters' own gaps."""
        return self.block.gaps(given)

    @cached_property
    def gap(self) -> Gaps:
        return self._ends(self.answers.gap)

    @cached_property
    def scored(self) -> Flags:
        return np.asarray(self.asked & (self.gap == Gap.NONE))

    @cached_property
    def open(self) -> Flags:
        """Questions that will be scored if their result, or their archive's price, is ever sealed."""
        hoped = self._ends(np.where(self.answers.awaited, Gap.NONE, self.answers.gap).astype(np.int8))
        return np.asarray(self.asked & np.isin(hoped, (*UNSETTLED, Gap.NONE)) & ~self.scored)

    @cached_property
    def unscored(self) -> Flags:
        """Questions that were answered and then pushed or voided."""
        return np.asarray(self.asked & (self.answers.gap == Gap.NONE) & in_state(self.gap, "void", "push"))

    @cached_property
    def voided_late(self) -> Flags:
        """Questions that were answered, and first declared void after their game's start."""
        block, g = self.block, self.block.questions.g
        sealed = block.sealed_at(block.settled.entry)
        foreseen = np.array([played.called_off for played in block.games], bool)[g]
        late = np.where(block.void[g], ~foreseen, sealed >= block.times["earliest"].to_numpy()[g])
        return np.asarray(self.unscored & in_state(self.gap, "void") & (self.gap != Gap.QUARTER_LINE) & late)

    def before(self, limit: int) -> Flags:
        """The questions of the games before this place in the order of starts."""
        return np.asarray(self.block.questions.g < limit)
