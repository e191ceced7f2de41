"""The sealed rows that one grading may see, opening only the batches that it needs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property

import polars as pl

from harness.errors import OutOfReach
from harness.ledger import batches
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.entries import BatchEntry, Entry, RetractEntry, as_kind, of_kind
from harness.ledger.kinds import Touches
from harness.ledger.parts import lost_batches
from harness.matching.aliases import EVERY_LEAGUE
from harness.matching.games import Fixture
from harness.matching.names import Names
from harness.matching.terms import Terms
from harness.model.instants import DAY, NEVER, Start, start_of, ticks
from harness.model.leagues import League
from harness.model.markets import PROP, market_named

# A row's own date may be this far from its game's.
_SLACK = 2 * DAY
_MOMENTS = pl.col(pl.Datetime).dt.epoch("us")
_PUBLISHERS = ("odds-api", "nflverse", "football-data", "espn", "squiggle")


def _from_publisher(batch: BatchEntry) -> bool:
    """A batch that does not say goes by its feed's label, which by default starts with the feed's kind."""
    return batch.data.get("publisher", (batch.data["feed"] or "").partition(":")[0]) in _PUBLISHERS


def share_days(one: Touches, other: Touches) -> bool:
    if not (one["from"] and one["to"] and other["from"] and other["to"]):
        return False
    return one["from"] <= other["to"] and other["from"] <= one["to"]


class Sealed:
    """Each row comes with its `entry`, and with when that was `sealed` and `retracted`."""

    def __init__(self, ledger: Ledger, entries: Sequence[Entry], terms: Terms, cache: Cache) -> None:
        self.ledger, self.entries, self.terms, self.cache = ledger, entries, terms, cache
        self._leagues_as_of = terms.frozen_at if terms.forward else NEVER
        self._retracted = retracted = [NEVER] * (len(entries) + 1)
        self._misled: list[tuple[int, int]] = []
        for entry in reversed(of_kind(RetractEntry, entries)):
            retracted[n := entry.data["entry"]] = ticks(entry.time)
            if batches.parts([as_kind(BatchEntry, entries[n - 1])], "games"):
                self._misled.append((n, entry.n))
        self.times = {
            "sealed": pl.Series([0, *(ticks(entry.time) for entry in entries)]),
            "retracted": pl.Series(retracted),
        }
        # A retraction after a forward freeze spares started games. Any other takes the whole batch.
        spared_from = terms.frozen_at + 1 if terms.forward else NEVER
        spared = [batch for batch in of_kind(BatchEntry, entries) if retracted[batch.n] >= spared_from]
        lost = lost_batches(entries)
        self.batches = [batch for batch in spared if batch.n not in lost]
        self._lost = [batch for batch in spared if batch.n in lost]
        # The batches that are not the author's own word.
        self.published = {
            batch.n for batch in self.batches if batch.data["shipped"] or _from_publisher(batch)
        }
        self._holding: dict[str, list[BatchEntry]] = defaultdict(list)
        for batch in self.batches:
            for table in {part["table"] for part in batch.data["parts"]}:
                self._holding[table].append(batch)

    @cached_property
    def _span(self) -> tuple[int, int]:
        """The sample's days, and any from or to which one of its games has been moved."""
        opens, ends = self.terms.opens, self.terms.ends
        ours = [name for name in self.games["league"].unique() if self.league(name) in self.leagues]
        rows = self.games.filter(pl.col("league").is_in(ours)).select("game", "start").drop_nulls().unique()
        moved = rows.filter(pl.col("game").is_duplicated())
        starts = [(game, start_of(start)) for game, start in moved.iter_rows()]
        ever = {game for game, start in starts if self.terms.covers(start)}
        moments = [opens, ends, *(start.at for game, start in starts if game in ever)]
        return min(moments), max(moments)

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

    def lost(self, *tables: str) -> Iterator[tuple[BatchEntry, int]]:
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

    @cached_property
    def known_leagues(self) -> dict[str, League]:
        return self.every_name.known_leagues(self._leagues_as_of)

    def start(self, league: str, text: str) -> Start:
        """A start in the league with this key."""
        known = self.known_leagues.get(league)
        return start_of(text, known and known.zone)

    def fixture(self, league: str, start: str, home: str, away: str) -> Fixture:
        """The fixture that a row names."""
        key = self.league(league)
        return Fixture(key, self.start(key, start), home, away)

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

    def _touches(self, batch: BatchEntry) -> Touches | None:
        """What a batch was filed under, unless that may rest on games rows that were then retracted."""
        misfiled = any(first < batch.n < last for first, last in self._misled)
        return None if misfiled else batch.data["touches"]

    def reach(self, batch: BatchEntry) -> tuple[int, int]:
        """The moments between which the games that a batch touches can start."""
        touches = self._touches(batch)
        if not (touches and touches["from"]) or touches["unlisted"]:
            return -NEVER, NEVER
        first, last = (start_of(f"{day}Z").at for day in (touches["from"], touches["to"]))
        return first - _SLACK, last + DAY + _SLACK

    def concerns(self, batch: BatchEntry) -> bool:
        first, last = self.reach(batch)
        if first > self._span[1] or last < self._span[0]:
            return False
        if (touches := self._touches(batch)) is None or EVERY_LEAGUE in touches["leagues"]:
            return True
        # A league with no games may be a misspelling of the sample's.
        leagues = {self.league(name) for name in touches["leagues"]}
        return not leagues.isdisjoint(self.leagues) or bool(
            (touches["from"] or touches["unlisted"]) and leagues - self.listed_leagues
        )

    @cached_property
    def games(self) -> pl.DataFrame:
        """Every games row within reach, since any of them may have moved a game into the sample."""
        return self._load(self._reachable("games"), "games")

    @cached_property
    def tables(self) -> list[str]:
        """The tables that the protocol reads."""
        protocol = self.terms.protocol
        wanted = {
            "forecasts": protocol.submitted,
            "prices": protocol.quoted,
            "stats": any(market_named(name) is PROP for name in protocol.sample.markets),
        }
        return ["aliases", "games", "results", "settlements", *filter(wanted.get, wanted)]

    @cached_property
    def relied_on(self) -> list[BatchEntry]:
        """The lab's own batches that the protocol's figures can rest on."""
        found = {batch.n: batch for table in self.tables for batch in self._concerning(table)}
        return [found[n] for n in sorted(found)]

    def _concerning(self, table: str) -> list[BatchEntry]:
        return [batch for batch in self._holding[table] if not batch.data["shipped"] and self.concerns(batch)]

    def require(self, table: str) -> list[BatchEntry]:
        """The batches of this table that the sample needs. It fails if one is out of reach."""
        needed = self._concerning(table) if table in self.tables else []
        for batch in needed:
            self._reach_for(batch, table)
        return needed

    def require_games_of(self, batch: int) -> None:
        """Fail if games rows that could list this batch's unknown ids are out of reach."""
        own = as_kind(BatchEntry, self.entries[batch - 1]).data["touches"]
        for entry in self._holding["games"]:
            other = entry.data["touches"]
            shared = share_days(own, other) and set(own["leagues"]) & set(other["leagues"])
            if shared or (own["unlisted"] and entry.n > batch):
                self._reach_for(entry, "games")

    def _reach_for(self, batch: BatchEntry, table: str) -> None:
        if not batches.within_reach(self.ledger, batch, table):
            raise OutOfReach(batch.n, batch.data["source"])

    def rows(self, table: str) -> pl.DataFrame:
        return self._load(self.require(table), table)

    def runs(self, table: str) -> Iterator[batches.Run]:
        return batches.runs(self.ledger, self.require(table), table, self.cache)

    def _reachable(self, table: str) -> list[BatchEntry]:
        return [e for e in self._holding[table] if batches.within_reach(self.ledger, e, table)]

    def _load(self, entries: list[BatchEntry], table: str) -> pl.DataFrame:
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
