"""A protocol together with the moments that a grading of it depends on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from harness.model.instants import NEVER, Start, midnight, span
from harness.protocol.forecasters import Quoted
from harness.protocol.schema import Protocol


@dataclass(frozen=True)
class Terms:
    protocol: Protocol
    zone: ZoneInfo
    frozen_at: int
    now: int
    withdrawn_at: int = NEVER
    # For each hypothesis, the games that its freeze recorded as planned.
    planned: Mapping[str, int | None] = field(default_factory=dict)
    # Whether to pass over what the author sealed after a game, where it overrides a sealed fact.
    without_overrides: bool = False

    @property
    def forward(self) -> bool:
        return self.protocol.forward

    @cached_property
    def opens(self) -> int:
        """The first moment at which a sample game can start."""
        first = midnight(self.protocol.sample.first, self.zone)
        return max(first, self.frozen_at + 1) if self.forward else first

    @cached_property
    def planned_end(self) -> int:
        return midnight(self.protocol.sample.last + timedelta(days=1), self.zone)

    @cached_property
    def ends(self) -> int:
        """The first moment at which a game is too late for the sample."""
        return min(self.planned_end, self.withdrawn_at + 1)

    @cached_property
    def grace(self) -> int:
        return span(self.protocol.settle.grace)

    @cached_property
    def postponed(self) -> int:
        return span(self.protocol.settle.postponed)

    def lag(self, market: Quoted) -> int | None:
        """How much newer than this market's price a forecast may be, if there is a limit."""
        return span(market.max_lag) if self.forward and market.limits_lag else None

    def covers(self, start: Start) -> bool:
        """Whether a game with this start is in the sample's days. A bare date is that day in any zone."""
        if start.day is None:
            return self.opens <= start.at < self.ends
        sample = self.protocol.sample
        in_time = (self.frozen_at < start.at or not self.forward) and start.at <= self.withdrawn_at
        return in_time and sample.first.toordinal() <= start.day <= sample.last.toordinal()
