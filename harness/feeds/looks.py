"""When a free request is worth making, so that a run with nothing to find makes none."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

# In hours from a game's start: when to look for a late change of schedule, and for a corrected result.
BEFORE = (-6, -3, -1, 0)
CORRECTIONS = (8, 12, 48, 96, 192, 336)
_DAY = timedelta(days=1)


@dataclass
class Look:
    # When this feed last asked for the same thing, if that is known.
    last: datetime | None
    now: datetime
    asked: bool = False

    @property
    def daily(self) -> bool:
        """Whether this is the first look of the day, in UTC."""
        return self.last is None or self.last.date() < self.now.date()

    def older_than(self, wait: timedelta) -> bool:
        return self.last is None or self.now - self.last >= wait

    def passed(self, start: datetime, hours: Iterable[float]) -> bool:
        """Whether any of these hours from a start has come since the last look."""
        since = self.last or self.now - _DAY
        return any(since < start + timedelta(hours=hour) <= self.now for hour in hours)

    def ask(self, due: object) -> bool:
        """Whether to ask, which is noted."""
        self.asked |= bool(due)
        return bool(due)
