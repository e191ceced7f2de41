"""The panels of some games, one for each kind of question, and what each comparison takes from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.grading.contest import contest
from harness.grading.gains import gains
from harness.grading.number_pairing import number_pairing
from harness.grading.pairing import Pairing
from harness.grading.services import Services
from harness.grading.table import Table
from harness.matching.sample import Played, Sample
from harness.model.arrays import Flags
from harness.protocol.schema import Hypothesis
from harness.questions.field import FieldPanel
from harness.questions.numbers import NumberPanel
from harness.questions.panel import Panel
from harness.questions.view import View

_TABLES = {Panel: "all forecasters", FieldPanel: "the field", NumberPanel: "the numbers"}


@dataclass(frozen=True)
class Panels:
    """They are apart so that a field of 156 entrants widens no other question's arrays."""

    outcomes: Panel
    field: FieldPanel
    numbers: NumberPanel

    def rated_on(self, limit: int) -> "Panels":
        return replace(self, outcomes=self.outcomes.rated_on(limit), field=self.field.rated_on(limit))

    def pairing(self, hypothesis: Hypothesis) -> Pairing:
        if hypothesis.form == "numbers":
            return number_pairing(self.numbers, hypothesis)
        markets = hypothesis.markets_in(self.outcomes.protocol.sample)
        pair = contest if hypothesis.form == "probabilities" else gains
        return pair(self.field if markets[0] in self.field.markets else self.outcomes, hypothesis)

    @property
    def used(self) -> list[Panel]:
        """Those that the protocol's markets and forecasts call for."""
        protocol, sent = self.outcomes.protocol, self.outcomes.sample.forecasts
        numbers = bool(self.numbers.markets) and (protocol.uses_numbers or sent["predicted"].count() > 0)
        forms = {claim.form for claim in protocol.hypotheses.values()} - {"numbers"}
        only_numbers = numbers and not (forms or protocol.priced or sent["prob"].count())
        chances = [panel for panel in (self.outcomes, self.field) if panel.markets and not only_numbers]
        return [*chances, *[self.numbers] * numbers] or [self.outcomes]

    def views(self) -> list[View]:
        """A pairing for each hypothesis, or else the tables of scores; then any leaderboard's picks."""
        panel, protocol = self.outcomes, self.outcomes.protocol
        views: list[View] = [self.pairing(claim) for claim in protocol.hypotheses.values()]
        if not views and protocol.named:
            views = [Table(each, len(panel.games)).view for each in self.used]
        if protocol.describe.leaderboard:
            views.append(Services(panel.sample, panel.games, panel.awaited).view)
        return views

    @property
    def names(self) -> list[str]:
        """Of the views."""
        protocol = self.outcomes.protocol
        tables = [_TABLES[type(panel)] for panel in self.used if protocol.named]
        return [*(protocol.hypotheses or tables), *["the leaderboard"] * bool(protocol.describe.leaderboard)]


def panels_of(sample: Sample, games: Sequence[Played], awaited: Flags | None = None) -> Panels:
    given = sample, games, awaited
    return Panels(Panel(*given), FieldPanel(*given), NumberPanel(*given))
