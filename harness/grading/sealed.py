"""The sealed rows that one grading may see, opening only the batches that it needs."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import polars as pl

from harness import batches
from harness.cache import Cache
from harness.errors import OutOfReach
from harness.grading.moments import DAY, NEVER, start_of, ticks
from harness.grading.names import LEAGUES, Names
from harness.grading.terms import Terms
from harness.ledger.chain import Ledger
from harness.ledger.entries import Entry

# A row's own date may be this far from its game's.
_SLACK = 2 * DAY
_MOMENTS = pl.col(pl.Datetime).dt.epoch("us")


class Sealed:
    """Each row comes with its `entry`, and with when that was `sealed` and `retracted`."""

    def __init__(self, ledger: Ledger, entries: Sequence[Entry], terms: Terms, cache: Cache) -> None:
        self.ledger, self.entries, self.terms, self.cache = ledger, entries, terms, cache
        self.used: dict[int, Entry] = {}
        self._first, self._last = terms.opens, terms.ends
        retracted = [NEVER] * (len(entries) + 1)
        for entry in reversed(entries):
            if entry.kind == "retract":
                retracted[entry.data["entry"]] = ticks(entry.time)
        self.times = {
            "sealed": pl.Series([0, *(ticks(entry.time) for entry in entries)]),
            "retracted": pl.Series(retracted),
        }
        # What was retracted before the freeze is gone. A later retraction spares started games.
        self.batches = [e for e in entries if e.kind == "batch" and retracted[e.n] > terms.frozen_at]

    def widen(self, first: int, last: int) -> None:
        """Reach batches back to `first` and up to `last`, as games that have moved require."""
        self._first, self._last = min(self._first, first), max(self._last, last)

    @cached_property
    def names(self) -> Names:
        return Names(self._load(self._reachable("aliases"), "aliases"), self.batches)

    @cached_property
    def leagues(self) -> dict[str, str]:
        """The sample's leagues as the protocol spells them, by key."""
        return {self.league(name): name for name in self.terms.protocol.sample.league}

    def league(self, name: str) -> str:
        return self.names.league(name, self.terms.frozen_at if self.terms.forward else NEVER)

    @staticmethod
    def reach(batch: Entry) -> tuple[int, int]:
        """The moments between which the games that a batch touches can start."""
        touches = batch.data["touches"]
        if not (touches and touches["from"]):
            return -NEVER, NEVER
        first, last = (start_of(f"{touches[edge]}Z").at for edge in ("from", "to"))
        return first - _SLACK, last + DAY + _SLACK

    def concerns(self, batch: Entry) -> bool:
        first, last = self.reach(batch)
        if first > self._last or last < self._first:
            return False
        if (touches := batch.data["touches"]) is None:
            return True
        return any(name == LEAGUES or self.league(name) in self.leagues for name in touches["leagues"])

    def games(self) -> pl.DataFrame:
        """Every games row within reach, since any of them may have moved a game into the sample."""
        return self._load(self._reachable("games"), "games")

    def require(self, table: str, everywhere: bool = False) -> None:
        """Fail if a batch of this table, which the sample needs, is out of reach."""
        for entry in self._holding(table):
            if (concerns := self.concerns(entry)) and not entry.data["shipped"]:
                self.used[entry.n] = entry
            if (concerns or everywhere) and not batches.within_reach(self.ledger, entry, table):
                raise OutOfReach(entry.n, entry.data["source"])

    def rows(self, table: str, needed: bool = True) -> pl.DataFrame:
        return self._load(self._needed(table) if needed else [], table)

    def runs(self, table: str) -> Iterator[batches.Run]:
        return batches.runs(self.ledger, self._needed(table), table, self.cache)

    def _holding(self, table: str) -> list[Entry]:
        return [e for e in self.batches if any(part["table"] == table for part in e.data["parts"])]

    def _reachable(self, table: str) -> list[Entry]:
        return [e for e in self._holding(table) if batches.within_reach(self.ledger, e, table)]

    def _needed(self, table: str) -> list[Entry]:
        self.require(table)
        return [entry for entry in self._holding(table) if entry.n in self.used]

    def _load(self, entries: list[Entry], table: str) -> pl.DataFrame:
        runs = batches.runs(self.ledger, entries, table, self.cache)
        return self.dated(pl.concat((run.rows for run in runs), how="diagonal"))

    def dated(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            _MOMENTS, **{name: times.gather(rows["entry"]) for name, times in self.times.items()}
        )
