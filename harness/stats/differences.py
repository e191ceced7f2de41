"""All that a test sees of two forecasters, whatever they forecast and however it is scored."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from harness.model.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class Differences:
    """Every field has one value a question. A gain is a loss below zero."""

    forecaster_loss: Floats
    against_loss: Floats
    # The first loss minus the second.
    d: Floats
    # Integers that rise in order of start. The rows may come in any order.
    cluster: Integers
    # The rest is known before the game. A mean is the sum of d over that of the weights, which are 1
    # unless picks have stakes.
    weight: Floats
    # The range of d. Where a score has none, this is the range that the bets size their stakes by.
    least: Floats
    greatest: Floats
    # Of d. It paces the confirming bet, and the t-test is widened if less than this is seen.
    variance: Floats
    # Roughly the best bet on d, which sets the scale of the sequential test. NaN where it tells nothing.
    stake: Floats
    # What d is expected to be if one or the other forecaster is right.
    if_forecaster_right: Floats
    if_against_right: Floats
    # What `forecaster` could expect to gain with no skill. Only the bets on its side have to make that up.
    allowance: Floats

    def take(self, index: Integers | Flags | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[index] for field in fields(self)))

    def joined(self, other: Self) -> Self:
        pairs = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(self))
        return type(self)(*map(np.concatenate, pairs))

    @property
    def identical(self) -> bool:
        """Whether no outcome could have told the two apart."""
        return self.d.size > 0 and not (self.least.any() or self.greatest.any() or self.d.any())
