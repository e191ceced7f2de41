"""What happened on each question, and what that rests on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap, Gaps
from harness.questions.arrays import Questions


@dataclass(frozen=True)
class Settled:
    # A weight for each outcome. A scoreline outside the cells has none.
    outcome: Floats
    gap: Gaps
    # The margin, total or stat that decides it, and by how much its first side won. NaN if unknown.
    number: Floats
    edge: Floats
    # The entry that settled it.
    entry: Integers
    # Whether another row had settled it differently, or a settlement alone made it a push.
    revised: Flags
    # Whether more than one row spoke of it, so that one could have overridden another.
    contested: Flags
    # Whether a settlement decided it with no result or stat behind it.
    unbacked: Flags
    # Whether its stat found it only through an entry sealed after the start: see `Link.late`.
    late: NDArray[np.int8]

    def record(self, which: Flags | Integers, k: Integers | int) -> None:
        self.outcome[which] = np.arange(self.outcome.shape[1]) == np.asarray(k)[..., None]
        self.gap[which] = Gap.NONE


def unsettled(questions: Questions) -> Settled:
    count = questions.count
    return Settled(
        outcome=np.zeros(questions.listed.shape),
        gap=np.full(count, Gap.NO_RESULT, np.int8),
        number=np.full(count, np.nan),
        edge=np.full(count, np.nan),
        entry=np.zeros(count, np.int64),
        revised=np.zeros(count, bool),
        contested=np.zeros(count, bool),
        unbacked=np.zeros(count, bool),
        late=np.zeros(count, np.int8),
    )
