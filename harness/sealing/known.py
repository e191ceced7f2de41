"""The games and aliases that a lab has now, for checking a new batch against them and filing it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import polars as pl

from harness.errors import Problem
from harness.ledger import batches
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.protocols import standing_batches
from harness.matching.aliases import EVERY_LEAGUE
from harness.matching.contradictions import contradictory
from harness.matching.games import PLACEHOLDERS
from harness.matching.names import Names, fold
from harness.model.instants import NEVER
from harness.model.markets import YES_NO, markets_where, scoreline
from harness.model.tables import REFERENCE, TEXT, Tables, references_of
from harness.sealing import mending

_OUTCOMES = {"home", "draw", "away", "over", "under", *YES_NO}
_MOST_LISTED = 10


class Catalogue:
    def __init__(self, ledger: Ledger, cache: Cache) -> None:
        self._batches = standing_batches(ledger.entries)
        aliases, games = (
            batches.load(
                ledger, [e for e in self._batches if batches.within_reach(ledger, e, table)], table, cache
            )
            for table in ("aliases", "games")
        )
        self._aliases = aliases.select("league", "alias", "name", "entry")
        self._games = games.select(*REFERENCE).drop_nulls("game")
        self._ledger, self._cache, self._listed = ledger, cache, games
        self.learn({})

    def learn(self, tables: Tables, entry: int = 0) -> None:
        """Take in a batch that is about to be sealed."""
        if "games" in tables:
            self._games = pl.concat(
                [self._games, tables["games"].select(*REFERENCE).cast(TEXT).drop_nulls("game")]
            )
        if "aliases" in tables:
            new = (
                tables["aliases"]
                .select("league", "alias", "name")
                .cast(TEXT)
                .with_columns(entry=pl.lit(entry, pl.Int64))
            )
            self._aliases = pl.concat([self._aliases, new])
        if "aliases" in tables or not tables:
            self.names = Names(self._aliases.with_columns(sealed=1, retracted=NEVER), self._batches)
            # A sheet knows its teams by what their names mean, so new aliases outdate it.
            self._sheets: dict[int, mending.Sheet] = {}

    def reused_ids(self, games: pl.DataFrame, file: str) -> Iterator[tuple[str, Problem]]:
        """Ids that the lab already has for other teams, or with home and away the other way round."""
        columns = ["game", "league", "home", "away"]
        placeholder = [
            n for n in {*self._games["home"], *self._games["away"]} if n and fold(n) in PLACEHOLDERS
        ]
        named = self._games.drop_nulls().filter(
            ~pl.col("home").is_in(placeholder), ~pl.col("away").is_in(placeholder)
        )
        both = (
            games.select(columns)
            .drop_nulls()
            .cast(TEXT)
            .unique(maintain_order=True)
            .join(
                named.select(columns).unique("game", keep="first"),
                on="game",
                suffix="_was",
                maintain_order="left",
            )
        )
        respelt = pl.any_horizontal(pl.col(name) != pl.col(f"{name}_was") for name in columns[1:])
        for game, league, home, away, *old in both.filter(respelt).iter_rows():
            scope = self.names.league(league)
            new_home, new_away, old_home, old_away = (
                self.names.meaning(scope, n).key for n in (home, away, *old[1:])
            )
            if scope != self.names.league(old[0]) or (new_home != old_home and new_away != old_away):
                was, now = f"{old[2]} at {old[1]} ({old[0]})", f"{away} at {home} ({league})"
                cause = f"The id `{game}` is sealed as {was}, and is here {now}."
                fix = "Give another game a new id. For the same game, keep its sides, and add aliases first."
                yield game, Problem(cause, fix, file)

    def contradictions(self, settlements: pl.DataFrame, file: str) -> Iterator[Problem]:
        """The questions that a batch settles in two ways. A team's name is a side only if its id is known."""
        known = self._games.drop_nulls().unique("game", keep="first")
        games = {game: rest for game, *rest in known.select("game", "league", "home", "away").iter_rows()}

        def side(game: str | None, name: str) -> str | None:
            if name in _OUTCOMES or scoreline(name):
                return name
            if game not in games:
                return None
            league, *teams = games[game]
            *keys, own = (self.names.meaning(self.names.league(league), n).key for n in (*teams, name))
            return dict(zip(keys, ("home", "away"), strict=True)).get(own)

        sides = pl.Series(
            [side(*row) for row in settlements.select("game", "outcome").rows()], dtype=pl.String
        )
        turned = pl.col("market").is_in(markets_where(lambda m: m.line == "handicap")) & (
            pl.col("outcome") == "away"
        )
        rows = settlements.with_columns(outcome=sides).drop_nulls("outcome")
        rows = rows.with_columns(line=pl.when(turned).then(0.0 - pl.col("line")).otherwise("line"))
        question = [*REFERENCE, "market", "subject", "line"]
        wrong = rows.filter(contradictory(question)).unique(question, keep="first", maintain_order=True)
        for row in wrong.head(_MOST_LISTED).iter_rows(named=True):
            game = row["game"] or f"{row['away']} at {row['home']}"
            what = " ".join(str(row[name]) for name in question[-3:] if row[name] is not None)
            cause = f"The results given for `{what}` in `{game}` cannot all be true."
            yield Problem(cause, "Keep the right one. A market with a draw is `1x2`.", file)

    def sheet(self, format: str, tables: Tables) -> mending.Sheet:
        return mending.sheet_of(self.names, mending.kind_of(format, tables), tables)

    def left_behind(self, sheet: mending.Sheet) -> mending.LeftBehind | None:
        return mending.left_behind(sheet, self._without_ids, self._sealed_sheet)

    @cached_property
    def _without_ids(self) -> list[int]:
        return mending.unnamed(self._listed)["entry"].unique(maintain_order=True).to_list()

    def _sealed_sheet(self, entry: int) -> mending.Sheet:
        if entry not in self._sheets:
            batch = self._ledger.entries[entry - 1]
            kind = mending.kind_of(batch.data["format"], {part["table"] for part in batch.data["parts"]})
            tables = {
                table: batches.load(self._ledger, [batch], table, self._cache)
                for table in ("games", "results", "forecasts")
            }
            self._sheets[entry] = mending.sheet_of(self.names, kind, tables)
        return self._sheets[entry]

    def touches(self, tables: Tables) -> dict[str, Any]:
        """The leagues and dates of a batch's games, and whether it also names games that are not listed."""
        leagues = set(tables["aliases"]["league"]) if "aliases" in tables else set()
        days: set[str] = set()
        unlisted = False
        for name, rows in tables.items():
            if name == "aliases":
                continue
            given = references_of(rows).cast(TEXT)
            placed = pl.col("league").is_not_null() & pl.col("start").is_not_null()
            strangers = given.filter(~placed).join(self._games, on="game", how="anti")
            unlisted |= not strangers.is_empty()
            leagues |= set(strangers["league"].fill_null(EVERY_LEAGUE))
            # With the game's earlier starts, so that a grading of the old date learns of a move.
            known = pl.concat([given.filter(placed), self._games.join(given, on="game", how="semi")])
            leagues |= set(known["league"].unique())
            days |= set(known["start"].str.head(10).unique())
        return {
            "leagues": sorted(leagues),
            "from": min(days, default=None),
            "to": max(days, default=None),
            "unlisted": unlisted,
        }
