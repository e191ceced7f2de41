"""A protocol together with the moments that a grading of it depends on."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from harness.grading.moments import NEVER, midnight, span
from harness.protocol.model import Protocol


@dataclass(frozen=True)
class Terms:
    protocol: Protocol
    zone: ZoneInfo
    frozen_at: int
    now: int
    withdrawn_at: int = NEVER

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

    def covers(self, start: int) -> bool:
        return self.opens <= start < self.ends
