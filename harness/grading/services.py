"""Every pick service's questions, and whether its picks beat the market."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from harness.grading.doubts import doubted, hides_questions
from harness.grading.hypothesis import MOST_UNMATCHED
from harness.grading.probability_pairing import ProbabilityPairing
from harness.model.arrays import Flags, Floats
from harness.model.figures.findings import Doubts
from harness.model.gaps import Gap
from harness.protocol.forecasters import Consensus
from harness.protocol.schema import Hypothesis
from harness.questions.arrays import KEY, RETRACTED, Answer, Questions
from harness.questions.block import Compared
from harness.questions.derived import together
from harness.questions.picks import UNQUOTED, Betting, checked, submitted_picks
from harness.questions.selection import Selection
from harness.stats.losses import Paired
from harness.stats.verdicts import at_any_look


class Services(Betting):
    """A block with a row for each question of each service."""

    @cached_property
    def key(self) -> str:
        return next(key for key in self.protocol.forecasters if key not in self.protocol.named)

    @cached_property
    def questions(self) -> Questions:
        rows = self.rows_of(self.key).filter(~RETRACTED, pl.col("market").is_in(self.markets))
        key = [*KEY, "service"]
        return Questions(rows.select(*key, "subject", "forecaster"), self.protocol.sample.cells, key)

    def until(self, key: str, compared: Compared) -> Floats | None:
        """A service's record is that of its last picks, whether or not they can be paired with a price."""
        return None if key == self.key else super().until(key, compared)

    @cached_property
    def compared(self) -> Compared:
        """The services, then their rival if they have one."""
        wanted = self.protocol.describe.leaderboard
        return self.key, *([wanted.against] if wanted and wanted.against else list(self.protocol.priced)[:1])

    @cached_property
    def sides(self) -> tuple[Answer, Answer]:
        own, *rival = (self.answer(key, self.compared) for key in self.compared)
        # Only a bet can be split between two lines.
        own = replace(own, gap=np.where(self.quartered, Gap.QUARTER_LINE, own.gap).astype(np.int8))
        return own, rival[0] if rival else self.questions.blank(Gap.NO_PRICE)

    @cached_property
    def market(self) -> Consensus | None:
        """The rival if that is a market, or else the protocol's first."""
        priced = self.protocol.priced
        return priced.get(self.compared[-1]) or next(iter(priced.values()), None)

    @cached_property
    def picks(self) -> pl.DataFrame:
        """A service may bet at any book, so its price is checked against them all."""
        spec = self.market and self.market.model_copy(update={"books": None})
        return checked(self, submitted_picks(self, self.key, self.compared), spec, self.compared)

    @cached_property
    def selection(self) -> Selection:
        """The picks that were in time, with or without a probability."""
        own, gap = self.sides[0], self.sides[0].gap.copy()
        gap[self.picks["q"].to_numpy()] = Gap.NONE
        # Until its result is in, such a pick is pending like any other: its record still counts.
        bare = np.zeros(len(gap), bool)
        bare[self.picks.filter(UNQUOTED)["q"].to_numpy()] = True
        gap[bare & (own.gap != Gap.NONE) & (self.gaps(gap) == Gap.NONE)] = Gap.NO_PRICE
        answers = replace(together(self.sides), gap=gap, awaited=own.awaited)
        return Selection(self, self.compared, np.ones(self.questions.count, bool), answers)

    @cached_property
    def pairing(self) -> ProbabilityPairing:
        """Each pick against the rival, which is not paired with itself."""
        claim = Hypothesis(claim="It beats the market.", forecaster=self.key, against=self.compared[-1])
        (own, rival), games = self.sides, np.ones(len(self.games), bool)
        answers, partial = together(self.sides), self.questions.partial
        asked = (self.questions.frame["service"] != (self.benchmark or "")).to_numpy()
        return ProbabilityPairing(
            self, self.compared, asked, answers, claim, games, own.prob, rival.prob, partial, None
        )

    @property
    def benchmark(self) -> str | None:
        """The service that is also the rival, if one is."""
        return self.protocol.submitted.get(self.compared[-1], "").lower() or None

    def picks_of(self, service: object, market: object, limit: int) -> Flags:
        own = (pl.col("service") == service) & (pl.col("market") == market) & (pl.col("g") < limit)
        return self.questions.frame.select(own).to_series().to_numpy()

    def ahead(self, rows: Flags, limit: int, unmatched: int, alpha: float) -> bool:
        """Whether these picks beat the rival with every open one at its worst, and none is hidden."""
        pairing = self.pairing
        hidden = unmatched > MOST_UNMATCHED * (unmatched + rows.sum()) or hides_questions(
            pairing, limit, unmatched
        )
        return not hidden and _below_zero(pairing.filled(rows & (pairing.scored | pairing.open), True), alpha)

    def doubts(self, rows: Flags, alpha: float) -> Doubts | None:
        """For picks that are ahead: the doubted ones, if at their worst the rest would not be."""
        pairing, found = self.pairing, doubted(self.pairing, rows)
        kept = rows & (pairing.scored | pairing.open | found.unknown) & ~found.let_in
        holds = not found.any() or _below_zero(pairing.filled(kept, True, found.unknown), alpha)
        return None if holds else found.counted("inconclusive")


def _below_zero(paired: Paired, alpha: float) -> bool:
    high = at_any_look(paired, alpha).high
    return high is not None and high < 0
