"""The games that a protocol counts, in the order that its stop takes them, and each table's rows on them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

import polars as pl

from harness.ledger.batches import Run, side_by_side
from harness.ledger.files import digest
from harness.matching.columns import Columns, further_names, meets
from harness.matching.distributions import gathered
from harness.matching.finals import matched_results
from harness.matching.games import UNKNOWN_ID, Game
from harness.matching.links import LINKS, Linker, closest, linked, one_time_each, without_repeats
from harness.matching.match import as_questions, with_players
from harness.matching.names import fold_player
from harness.matching.namesakes import Namesakes, folded_subject, shared_in_stats
from harness.matching.played import History, Played, in_order, play
from harness.matching.results import results_by_game
from harness.matching.schedule import Schedule
from harness.matching.sealed import Sealed
from harness.model.instants import NEVER
from harness.model.leagues import League
from harness.model.tables import references_of
from harness.protocol.forecasters import EVERY_SERVICE
from harness.protocol.schema import Between, Condition, Excluding

__all__ = ["Played", "Sample", "in_order", "meets"]


class Sample:
    def __init__(self, sealed: Sealed) -> None:
        self.sealed, self.terms = sealed, sealed.terms
        sealed.require("aliases")
        sealed.require("games")
        self.schedule = Schedule(sealed)
        self._linker = Linker(sealed, self.schedule)
        self._columns = Columns(sealed.games)
        self.results = matched_results(self.link("results"), self.schedule)
        self._history = results_by_game(self.results)
        # Every game that was ever listed for the sample's days.
        self.candidates = [
            play(game, self._history[game.index], self._columns, self.terms, sealed.published)
            for game in self.schedule.games
            if any(map(self.terms.covers, game.starts))
        ]
        self.games = in_order(list(filter(self.counts, self.candidates)))

    # Which games count.

    def counts(self, played: Played) -> bool:
        return self.in_period(played) and self.passes(played, self.terms.protocol.sample.where)

    def in_period(self, played: Played) -> bool:
        known_before = self.terms.forward and played.closes <= self.terms.frozen_at
        starts = (played.game.start_at(at) for at in (played.start, played.timing.origin) if at is not None)
        return not known_before and any(map(self.terms.covers, starts))

    def passes(self, played: Played, where: Mapping[str, Condition]) -> bool:
        """Whether a game meets those conditions that are about games."""
        return all(self._meets(played, column.lower(), wanted) for column, wanted in where.items())

    def _meets(self, played: Played, column: str, wanted: Condition) -> bool:
        if column not in self._columns.names and column in self.row_columns:
            return True
        text, late = self.value(played, column)
        if isinstance(wanted, Excluding):
            # A value that comes too late and takes a game out is an override.
            return (late and self.terms.without_overrides) or not self._meets(played, column, wanted.excluded)
        if text and column in ("home", "away") and not isinstance(wanted, Between):
            key, fixture = self.schedule.teams.key, played.game.fixture
            return key(fixture, text) in {key(fixture, name) for name in wanted}
        return meets(text, wanted)

    @cached_property
    def row_columns(self) -> set[str]:
        """The columns that have a value for each forecast, and none for a game."""
        return {"subject", *further_names(self.submitted)} - self._columns.names

    def let_in(self, played: Played, where: Mapping[str, Condition]) -> bool:
        """Whether only a listing, status or `where` value from after its start puts it in the sample."""
        columns = [*self.terms.protocol.sample.where, *(column.lower() for column in where)]
        return (
            played.restored or not played.foreseen or any(self.value(played, column)[1] for column in columns)
        )

    def as_promised(self) -> list[Played]:
        """The games whose start was moved after it had come, as they stood at that moment."""
        return [
            replace(
                played,
                start=played.timing.promised,
                closes=played.timing.promised,
                timing=played.timing._replace(origin=None),
            )
            for played in self.candidates
            if played.timing.promised != played.timing.start
        ]

    def announced(self) -> list[tuple[int, int]]:
        """When each game was first listed, and for when."""
        return self.schedule.announced()

    # What is known of one game.

    def value(self, played: Played, column: str) -> tuple[str | None, bool]:
        """A game's value in a column, and whether that was sealed only after the start.

        In a forward protocol, a value sealed before the start stands.
        """
        if column in ("league", "home", "away"):
            league, _, home, away = self.fixture_of(played)
            return {"league": league, "home": home, "away": away}[column], False
        cutoff = min(played.earliest, self._forecast_by.get(played.game.index, NEVER))
        return self._columns.value(played.game, column, cutoff if self.terms.forward else NEVER)

    @cached_property
    def _forecast_by(self) -> dict[int, int]:
        """Just after each game's first forecast, in a test of a gain: the line can turn from then on."""
        protocol = self.terms.protocol
        keys = [
            claim.forecaster for claim in protocol.hypotheses.values() if claim.form in ("picks", "moves")
        ]
        names = [name.lower() for key, name in protocol.submitted.items() if key in protocol.sources(*keys)]
        if not names:
            return {}
        ours = self.forecasts.filter(pl.col("who").is_in(names)).drop_nulls("index")
        return dict(ours.group_by("index").agg(pl.min("sealed") + 1).iter_rows())

    def fixture_of(self, played: Played) -> tuple[str, str, str | None, str | None]:
        """A game's league, start, home and away, as a table shows them."""
        league, _, home, away = played.game.fixture
        return self.sealed.leagues[league], played.start_text, home or None, away or None

    def league_of(self, played: Played) -> League | None:
        """What is known of the game's league, if it is one that the package knows by name."""
        return self.sealed.known_leagues.get(played.game.fixture.league)

    def day_of(self, played: Played) -> date:
        return played.game.start_at(played.place).date_in(self.terms.zone)

    def results_of(self, played: Played) -> History:
        return self._history[played.game.index]

    def named(self, text: str) -> list[Game]:
        """The game with this id, or else the sample's games of teams that are written like `Jets @ Bills`."""
        if (link := self.schedule.by_id.get(text)) and link.game:
            return [link.game]
        teams, names = self.schedule.teams, re.split(r" *@ *| +(?:at|vs?\.?) +", text)
        return [game for game in self.schedule.games if game.id == text] or [
            game
            for game in (played.game for played in self.games)
            if {teams.key(game.fixture, name, True) for name in names} <= set(teams.sides(game.fixture, True))
        ]

    # Each table's rows, matched or not, with their game's `index`.

    def link(self, table: str, rows: pl.DataFrame | None = None) -> pl.DataFrame:
        rows = self.sealed.rows(table) if rows is None else rows
        return linked(rows, self._linker.links(references_of(rows), table)).collect()

    def as_questions(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Linked prices or settlements, with each question in one form and a key for each `player`."""
        rows = as_questions(rows, self.schedule)
        return self._namesakes.apart(rows) if rows["subject"].count() else rows

    @cached_property
    def prices(self) -> list[tuple[Run, pl.DataFrame]]:
        """Each run of prices, with the game that each of its references means. Never none."""
        runs = list(self.sealed.runs("prices"))
        found = [self._linker.links(each, "prices") for each in side_by_side(Run.references, runs)]
        return list(zip(runs, found, strict=True))

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        """Every row of the submitted forecasters, with its name in lower case as `who`."""
        for batch in self._forecasts.filter(pl.col("reason") == UNKNOWN_ID)["entry"].unique():
            self.sealed.require_games_of(batch)
        return self.as_questions(self._forecasts)

    @cached_property
    def submitted(self) -> pl.DataFrame:
        """The forecasts of every forecaster, with no game yet."""
        rows = self.sealed.dated(gathered(self.sealed.runs("forecasts")))
        return rows.with_columns(who=pl.col("forecaster").cast(pl.String).str.to_lowercase())

    @cached_property
    def _forecasts(self) -> pl.DataFrame:
        wanted = [name.lower() for name in self.terms.protocol.submitted.values()]
        rows = self.submitted
        rows = self.link(
            "forecasts", rows if EVERY_SERVICE in wanted else rows.filter(pl.col("who").is_in(wanted))
        )
        rows = self._linker.before_rivals(rows) if self.terms.without_overrides else rows
        rows = without_repeats(rows, "who", "market", "subject", "line", "outcome", "prob")
        return one_time_each(closest(rows, self.schedule, "who", "market"))

    @cached_property
    def settlements(self) -> pl.DataFrame:
        return self.as_questions(closest(self.link("settlements"), self.schedule, "market", "subject"))

    @cached_property
    def stats(self) -> pl.DataFrame:
        """With a key for each `player`."""
        return self._namesakes.in_stats(self._stats, self._shared_in_stats, self._priced_subjects)

    @cached_property
    def _stats(self) -> pl.DataFrame:
        return with_players(closest(self.link("stats"), self.schedule, "market", "subject"), self.schedule)

    @cached_property
    def _shared_in_stats(self) -> pl.DataFrame:
        trusted = pl.col("entry").is_in(self.sealed.published) | (not self.terms.without_overrides)
        standing = pl.col("retracted") >= self.schedule.due.gather(self._stats["index"])
        return shared_in_stats(self._stats.filter(standing), trusted)

    @cached_property
    def _namesakes(self) -> Namesakes:
        rows = self._forecasts.drop_nulls("subject")
        due = self.schedule.due.gather(rows["index"])
        return Namesakes(rows.filter(pl.col("sealed") < due, pl.col("retracted") >= due))

    def _priced_subjects(self) -> pl.DataFrame:
        games = set(self._shared_in_stats["index"])
        runs = self.prices if "prices" in self.sealed.tables else []
        found = (linked(run.rows(), links) for run, links in runs if not games.isdisjoint(links["index"]))
        columns = ["index", "subject"]
        return pl.concat(
            [self._stats[columns].clear(), *(each.select(columns).unique().collect() for each in found)]
        )

    @property
    def unplaced(self) -> pl.DataFrame:
        """The rows of the games table that belong to no game."""
        return self.sealed.games[sorted(listing.row for listing in self.schedule.unplaced)]

    def namesakes_of(self, game: Game, name: str) -> list[str]:
        """The players in a game's stats who share this name, if there are several."""
        if (game.index, folded := fold_player(name)) not in self._shared_in_stats.rows():
            return []
        subjects = self._stats.filter(index=game.index)["subject"].unique().drop_nulls()
        return sorted(subject for subject in subjects if folded_subject(subject) == folded)

    def league_meant(self, league: str, start: str, home: str, away: str) -> str | None:
        """The sample's league that has a game of these teams at this start."""
        return self._linker.league_meant(self.sealed.fixture(league, start, home, away))

    # Whether work that was done before still holds.

    def price_hashes(self, games: Sequence[Played]) -> list[str]:
        """For each game, a hash of all that its quotes rest on: its names, times and runs of prices."""
        priced = self._priced_by
        each = (
            (p.game.id, p.game.fixture, p.start, p.closes, p.earliest, priced.get(p.game.index))
            for p in games
        )
        return [digest(repr(one).encode()) for one in each]

    @cached_property
    def _priced_by(self) -> dict[int, str]:
        facts: dict[int, list[object]] = defaultdict(list)
        for run, links in self.prices:
            history = digest(repr(self.sealed.history_of(run)).encode())
            for index, *link in links.select("index", pl.exclude("index")).iter_rows():
                facts[index].append((history, link))
        for index, spellings in self._namesakes.by_game():
            facts[index].append(spellings)
        return {index: digest(repr(each).encode()) for index, each in facts.items()}

    def agrees_with(self, other: "Sample") -> bool:
        """Whether another sample has the same games, names and results, and gives each row the same game."""
        protocol, tables = self.terms.protocol, self.sealed.tables
        first = min((played.earliest for played in self.candidates), default=NEVER)
        if self.games != other.games or self.sealed.aliased_since(first) or protocol.uses_an_archive:
            return False
        linked_by = {
            "settlements": [self.settlements],
            "stats": [self._stats],
            "prices": [f for _, f in self.prices],
        }
        references = (
            (table, references_of(rows))
            for table in linked_by
            if table in tables
            for rows in linked_by[table]
        )
        return (
            self._chosen == other._chosen
            and self._shared_in_stats.is_empty()
            and self._forecasts[list(LINKS)].equals(other._forecasts[list(LINKS)])
            and all(
                self._linker.links(rows, table).equals(other._linker.links(rows, table))
                for table, rows in references
            )
        )

    @property
    def _chosen(self) -> list[bool]:
        claims = [claim for claim in self.terms.protocol.hypotheses.values() if claim.where]
        return [self.passes(played, claim.where) for claim in claims for played in self.games]
