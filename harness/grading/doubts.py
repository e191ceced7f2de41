"""What rests on the author's word after the start and overrides nothing, so that it can only be bounded."""

from typing import NamedTuple

import numpy as np

from harness.grading.pairing import Pairing
from harness.model.arrays import Flags
from harness.model.figures.findings import Doubts, Verdict
from harness.model.markets import market_named
from harness.questions.lost import games_lacking, lost_entries


class Doubted(NamedTuple):
    voided: Flags
    settled: Flags
    let_in: Flags

    @property
    def unknown(self) -> Flags:
        """The questions that could have gone any way. Those that were let in are simply left out."""
        return self.voided | self.settled

    def any(self) -> bool:
        return any(each.any() for each in self)

    def counted(self, verdict: Verdict) -> Doubts:
        voided, settled, let_in = (int(each.sum()) for each in self)
        return Doubts(voided=voided, settled=settled, let_in=let_in, verdict=verdict)


def doubted(pairing: Pairing, among: Flags) -> Doubted:
    block = pairing.block
    among = among & block.terms.forward
    if not among.any():
        return Doubted(among, among, among)
    decided = among & (pairing.scored | pairing.unscored)
    let_in = decided & pairing.let_in[block.questions.g]
    voided = decided & ~let_in & pairing.voided_late
    return Doubted(voided, decided & ~let_in & ~voided & block.settled.unbacked, let_in)


def hides_questions(pairing: Pairing, limit: int, unmatched: int) -> bool:
    """Whether a lost batch could have held whole questions, which no bound can cover."""
    block = pairing.block
    protocol, sealed = block.protocol, block.sample.sealed
    listings = lost_entries(sealed, block.last_start(limit), "games", "aliases")
    # The games of a lost listing show only through their forecasts, unless those are lost too.
    if listings and (unmatched or any(sealed.lost("forecasts")) or not protocol.submitted):
        return True
    markets = pairing.markets
    if all(market_named(name).every_game for name in markets) and set(pairing.compared) <= {*protocol.named}:
        return False
    question_sources = (protocol.quoted.get(key) for key in block.question_sources(pairing.compared))
    return bool(np.any([games_lacking(sealed, block.times, spec)[:limit] for spec in question_sources]))
