"""The blocks of some games, one for each kind of question, and what each comparison takes from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.grading.gains import gains
from harness.grading.number_pairing import number_pairing
from harness.grading.pairing import Pairing
from harness.grading.probability_pairing import probability_pairing
from harness.grading.services import Services
from harness.grading.table import ScoreTable
from harness.matching.sample import Played, Sample
from harness.model.arrays import Flags
from harness.protocol.schema import Hypothesis
from harness.questions.block import Block
from harness.questions.field import FieldBlock
from harness.questions.numbers import NumberBlock
from harness.questions.selection import Selection

_TABLES = {Block: "all forecasters", FieldBlock: "the field", NumberBlock: "the numbers"}


@dataclass(frozen=True)
class Blocks:
    """They are apart so that a field of 156 entrants widens no other question's arrays."""

    outcomes: Block
    field: FieldBlock
    numbers: NumberBlock

    def rated_on(self, limit: int) -> "Blocks":
        return replace(self, outcomes=self.outcomes.rated_on(limit), field=self.field.rated_on(limit))

    def pairing(self, hypothesis: Hypothesis) -> Pairing:
        if hypothesis.form == "numbers":
            return number_pairing(self.numbers, hypothesis)
        markets = hypothesis.markets_in(self.outcomes.protocol.sample)
        pair = probability_pairing if hypothesis.form == "probabilities" else gains
        return pair(self.field if markets[0] in self.field.markets else self.outcomes, hypothesis)

    @property
    def used(self) -> list[Block]:
        """Those that the protocol's markets and forecasts call for."""
        protocol, sent = self.outcomes.protocol, self.outcomes.sample.forecasts
        numbers = bool(self.numbers.markets) and (protocol.uses_numbers or sent["predicted"].count() > 0)
        forms = {claim.form for claim in protocol.hypotheses.values()} - {"numbers"}
        only_numbers = numbers and not (forms or protocol.priced or sent["prob"].count())
        chances = [block for block in (self.outcomes, self.field) if block.markets and not only_numbers]
        return [*chances, *[self.numbers] * numbers] or [self.outcomes]

    def selections(self) -> list[Selection]:
        """A pairing for each hypothesis, or else the tables of scores; then any leaderboard's picks."""
        block, protocol = self.outcomes, self.outcomes.protocol
        selections: list[Selection] = [self.pairing(claim) for claim in protocol.hypotheses.values()]
        if not selections and protocol.named:
            selections = [ScoreTable(each, len(block.games)).selection for each in self.used]
        if protocol.describe.leaderboard:
            selections.append(Services(block.sample, block.games, block.awaited).selection)
        return selections

    @property
    def names(self) -> list[str]:
        """Of the selections."""
        protocol = self.outcomes.protocol
        tables = [_TABLES[type(block)] for block in self.used if protocol.named]
        return [*(protocol.hypotheses or tables), *["the leaderboard"] * bool(protocol.describe.leaderboard)]


def blocks_of(sample: Sample, games: Sequence[Played], awaited: Flags | None = None) -> Blocks:
    given = sample, games, awaited
    return Blocks(Block(*given), FieldBlock(*given), NumberBlock(*given))
