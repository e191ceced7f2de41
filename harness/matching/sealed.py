"""The sealed rows that one grading may see, opening only the batches that it needs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

import polars as pl

from harness.errors import OutOfReach
from harness.ledger import batches
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.entries import Entry
from harness.ledger.parts import lost_batches
from harness.matching.aliases import EVERY_LEAGUE
from harness.matching.names import Names
from harness.matching.terms import Terms
from harness.model.instants import DAY, NEVER, start_of, ticks

# A row's own date may be this far from its game's.
_SLACK = 2 * DAY
_MOMENTS = pl.col(pl.Datetime).dt.epoch("us")
_PUBLISHERS = ("odds-api", "nflverse", "football-data", "espn", "squiggle")


def _from_publisher(batch: Entry) -> bool:
    """A batch that does not say goes by its feed's label, which by default starts with the feed's kind."""
    return batch.data.get("publisher", (batch.data["feed"] or "").partition(":")[0]) in _PUBLISHERS


class Sealed:
    """Each row comes with its `entry`, and with when that was `sealed` and `retracted`."""

    def __init__(self, ledger: Ledger, entries: Sequence[Entry], terms: Terms, cache: Cache) -> None:
        self.ledger, self.entries, self.terms, self.cache = ledger, entries, terms, cache
        self.used: dict[int, Entry] = {}
        self._first, self._last = terms.opens, terms.ends
        self._leagues_as_of = terms.frozen_at if terms.forward else NEVER
        self._retracted = retracted = [NEVER] * (len(entries) + 1)
        self._misled: list[tuple[int, int]] = []
        for entry in reversed(entries):
            if entry.kind == "retract":
                retracted[n := entry.data["entry"]] = ticks(entry.time)
                self._misled += [(n, entry.n)] if batches.parts([entries[n - 1]], "games") else []
        self.times = {
            "sealed": pl.Series([0, *(ticks(entry.time) for entry in entries)]),
            "retracted": pl.Series(retracted),
        }
        # A retraction after a forward freeze spares started games. Any other takes the whole batch.
        spared_from = terms.frozen_at + 1 if terms.forward else NEVER
        spared, lost = (
            [e for e in entries if e.kind == "batch" and retracted[e.n] >= spared_from],
            lost_batches(entries),
        )
        self.batches = [batch for batch in spared if batch.n not in lost]
        self._lost = [batch for batch in spared if batch.n in lost]
        # The batches that are not the author's own word.
        self.published = {
            batch.n for batch in self.batches if batch.data["shipped"] or _from_publisher(batch)
        }
        self._holding: dict[str, list[Entry]] = defaultdict(list)
        for batch in self.batches:
            for table in {part["table"] for part in batch.data["parts"]}:
                self._holding[table].append(batch)

    def widen(self, first: int, last: int) -> None:
        """Reach batches back to `first` and up to `last`, as games that have moved require."""
        self._first, self._last = min(self._first, first), max(self._last, last)

    @cached_property
    def names(self) -> Names:
        if not self.terms.without_overrides:
            return self.every_name
        # An alias filed under another spelling of the league is only as old as that spelling's own alias.
        joined = pl.Series([self.joined(league) for league in self._aliases["league"]], dtype=pl.Int64)
        return Names(
            self._aliases.with_columns(sealed=pl.max_horizontal("sealed", joined)),
            self.batches,
            self._leagues_as_of,
            self.published,
        )

    @cached_property
    def _aliases(self) -> pl.DataFrame:
        return self._load(self._reachable("aliases"), "aliases")

    @cached_property
    def every_name(self) -> Names:
        """With the author's late aliases, even in a test without overrides."""
        return Names(self._aliases, self.batches, self._leagues_as_of)

    def aliased_since(self, moment: int) -> bool:
        """Whether the author has sealed an alias since then."""
        own = (batch for batch in self._holding["aliases"] if batch.n not in self.published)
        return any(ticks(batch.time) >= moment for batch in own)

    def lost(self, *tables: str) -> Iterator[tuple[Entry, int]]:
        """The lost batches that bear on the sample, of these tables or any, with when each was retracted."""
        for batch in self._lost:
            if self.concerns(batch) and (
                not tables or any(batches.parts([batch], table) for table in tables)
            ):
                yield batch, self._retracted[batch.n]

    @cached_property
    def leagues(self) -> dict[str, str]:
        """The sample's leagues as the protocol spells them, by key."""
        return {self.league(name): name for name in self.terms.protocol.sample.league}

    def league(self, name: str) -> str:
        return self.every_name.league(name, self._leagues_as_of)

    def joined(self, name: str) -> int:
        """When an alias made this spelling mean one of the sample's leagues, or 0 if it always did."""
        own = self.leagues.get(self.league(name), name)
        if name == own:
            return 0
        return max(
            self.every_name.meaning(EVERY_LEAGUE, one, self._leagues_as_of).sealed for one in (name, own)
        )

    @cached_property
    def listed_leagues(self) -> set[str]:
        touched = (entry.data["touches"] for entry in self._holding["games"])
        return {self.league(name) for touches in touched for name in touches["leagues"]}

    def _touches(self, batch: Entry) -> dict[str, Any] | None:
        """What a batch was filed under, unless that may rest on games rows that were then retracted."""
        misfiled = any(first < batch.n < last for first, last in self._misled)
        return None if misfiled else batch.data["touches"]

    def reach(self, batch: Entry) -> tuple[int, int]:
        """The moments between which the games that a batch touches can start."""
        touches = self._touches(batch)
        if not (touches and touches["from"]) or touches["unlisted"]:
            return -NEVER, NEVER
        first, last = (start_of(f"{touches[edge]}Z").at for edge in ("from", "to"))
        return first - _SLACK, last + DAY + _SLACK

    def concerns(self, batch: Entry) -> bool:
        first, last = self.reach(batch)
        if first > self._last or last < self._first:
            return False
        if (touches := self._touches(batch)) is None or EVERY_LEAGUE in touches["leagues"]:
            return True
        # A league with no games may be a misspelling of the sample's.
        leagues = {self.league(name) for name in touches["leagues"]}
        return not leagues.isdisjoint(self.leagues) or bool(
            (touches["from"] or touches["unlisted"]) and leagues - self.listed_leagues
        )

    def games(self) -> pl.DataFrame:
        """Every games row within reach, since any of them may have moved a game into the sample."""
        return self._load(self._reachable("games"), "games")

    def require(self, table: str) -> None:
        """Fail if a batch of this table, which the sample needs, is out of reach."""
        for entry in self._holding[table]:
            if self.concerns(entry) and not entry.data["shipped"]:
                self.used[entry.n] = entry
                self._reach_for(entry, table)

    def require_games_of(self, batch: int) -> None:
        """Fail if games rows that could list this batch's unknown ids are out of reach."""
        own = self.entries[batch - 1].data["touches"]
        for entry in self._holding["games"]:
            other = entry.data["touches"]
            shared = own["from"] and own["from"] <= other["to"] and other["from"] <= own["to"]
            if (shared and set(own["leagues"]) & set(other["leagues"])) or (
                own["unlisted"] and entry.n > batch
            ):
                self._reach_for(entry, "games")

    def _reach_for(self, batch: Entry, table: str) -> None:
        if not batches.within_reach(self.ledger, batch, table):
            raise OutOfReach(batch.n, batch.data["source"])

    def rows(self, table: str, needed: bool = True) -> pl.DataFrame:
        return self._load(self._needed(table) if needed else [], table)

    def runs(self, table: str) -> Iterator[batches.Run]:
        return batches.runs(self.ledger, self._needed(table), table, self.cache)

    def _reachable(self, table: str) -> list[Entry]:
        return [e for e in self._holding[table] if batches.within_reach(self.ledger, e, table)]

    def _needed(self, table: str) -> list[Entry]:
        self.require(table)
        return [entry for entry in self._holding[table] if entry.n in self.used]

    def _load(self, entries: list[Entry], table: str) -> pl.DataFrame:
        runs = batches.runs(self.ledger, entries, table, self.cache)
        return self.dated(pl.concat((run.rows() for run in runs), how="diagonal"))

    def history_of(self, run: batches.Run) -> list[tuple[str, str, datetime, int]]:
        """All that decides a run's dated rows."""
        return [
            (part.sha256, part.entry.hash, part.entry.time, self._retracted[part.entry.n])
            for part in run.parts
        ]

    @cached_property
    def alias_history(self) -> list[tuple[str, datetime, int]]:
        """All that decides `names`."""
        return [(entry.hash, entry.time, self._retracted[entry.n]) for entry in self._reachable("aliases")]

    def dated(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            _MOMENTS, **{name: times.gather(rows["entry"]) for name, times in self.times.items()}
        )
