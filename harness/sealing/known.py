"""The games and aliases that a lab has now, for checking a new batch against them and filing it."""

from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cached_property
from typing import NamedTuple

import polars as pl

from harness.ledger import batches
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.entries import BatchEntry
from harness.ledger.kinds import Touches
from harness.ledger.protocols import standing_batches
from harness.matching.aliases import EVERY_LEAGUE
from harness.matching.games import is_official
from harness.matching.names import Names
from harness.model.instants import NEVER
from harness.model.sides import NO_SIDES, undecided
from harness.model.tables import REFERENCE, TEXT, Tables, references_of
from harness.sealing.sheets import SheetOfGames, Sheets, source_of, without_ids


class Listed(NamedTuple):
    """What an id was first sealed for."""

    league: str
    home: str
    away: str
    no_home_side: bool


class Catalogue:
    def __init__(self, ledger: Ledger, cache: Cache, without: Container[int] = ()) -> None:
        """`without` holds the batches that are about to be retracted."""
        self._ledger, self._cache = ledger, cache
        self._batches = [batch for batch in standing_batches(ledger.entries) if batch.n not in without]
        self._aliases = self._load(self._batches, "aliases").select("league", "alias", "name", "entry")
        self._games = self._load(self._batches, "games")
        self._names: Names | None = None
        self.listed: dict[str, Listed] = {}
        # For each id, every league and date that it has had.
        self._days: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self.learn_games(self._games)

    def _load(self, entries: Iterable[BatchEntry], table: str) -> pl.DataFrame:
        at_hand = [entry for entry in entries if batches.within_reach(self._ledger, entry, table)]
        return batches.load(self._ledger, at_hand, table, self._cache)

    @property
    def names(self) -> Names:
        self._names = self._names or Names(
            self._aliases.with_columns(sealed=1, retracted=NEVER), self._batches
        )
        return self._names

    def learn_aliases(self, rows: pl.DataFrame) -> None:
        """Take in aliases that are about to be sealed."""
        new = rows.select("league", "alias", "name").cast(TEXT).with_columns(entry=pl.lit(0, pl.Int64))
        self._aliases, self._names = pl.concat([self._aliases, new]), None

    def learn_games(self, rows: pl.DataFrame) -> None:
        sides = "sides" if "sides" in rows.schema else pl.lit(None)
        named = rows.select(*REFERENCE, sides).drop_nulls("game").unique(maintain_order=True)
        unknown = set(filter(undecided, {*named["home"].drop_nulls(), *named["away"].drop_nulls()}))
        for game, league, start, home, away, given in named.iter_rows():
            self._days[game].add((league, start[:10]))
            if home and away and is_official(game) and home not in unknown and away not in unknown:
                self.listed.setdefault(game, Listed(league, home, away, given == NO_SIDES))

    @cached_property
    def sheets(self) -> Sheets:
        """The sealed games that have no ids. Teams are known by their aliases, so those are learnt first."""
        sheets, entries = Sheets(self.names), {batch.n: batch for batch in self._batches}
        found = without_ids(self._games).partition_by("entry", as_dict=True)
        held = [entries[n] for (n,) in found]
        for batch, games in zip(held, found.values(), strict=True):
            source = source_of(batch.data["format"], {part["table"] for part in batch.data["parts"]})
            sheets.add(
                SheetOfGames(
                    batch.data["source"], source, batch.n, batch.data["feed"], sheets.rows_of(games)
                ),
                {},
            )
        sheets.facts |= sheets.facts_in(
            {table: self._load(held, table) for table in ("results", "forecasts")}
        )
        return sheets

    def touches(self, tables: Tables) -> Touches:
        """The leagues and dates of a batch's games, and whether it also names games that are not listed."""
        leagues = set(tables["aliases"]["league"]) if "aliases" in tables else set()
        placed: set[tuple[str, str]] = set()
        unlisted = False
        for rows in (rows for name, rows in tables.items() if name != "aliases"):
            for game, league, start, _, _ in references_of(rows).iter_rows():
                # With the game's earlier starts, so that a grading of the old date learns of a move.
                placed.update(known := self._days.get(game, ()))
                if league and start:
                    placed.add((league, start[:10]))
                elif not known:
                    unlisted = True
                    leagues.add(league or EVERY_LEAGUE)
        days = {day for _, day in placed}
        return {
            "leagues": sorted(leagues | {league for league, _ in placed}),
            "from": min(days, default=None),
            "to": max(days, default=None),
            "unlisted": unlisted,
        }
