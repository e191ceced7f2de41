"""The games that a protocol counts, in the order that its stop takes them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal

import polars as pl

from harness.ledger.batches import FURTHER, Run, side_by_side
from harness.matching.games import NO_GAME, UNKNOWN_ID, Game, Listing
from harness.matching.match import as_questions, linked, links, told_apart, with_sides
from harness.matching.results import (
    Result,
    corrected,
    last_result,
    passed_over,
    results_by_game,
    without_overrides,
)
from harness.matching.schedule import Schedule, made_up_id
from harness.matching.sealed import Sealed
from harness.matching.starts import Postponement, Timing, timing
from harness.model.gaps import Gap
from harness.model.instants import DAY, NEVER, NEXT_DAY, moment_of, start_of
from harness.model.leagues import LEAGUES, League
from harness.model.tables import references_of
from harness.model.times import iso
from harness.protocol.forecasters import EVERY_SERVICE
from harness.protocol.schema import Between, Condition

EventKind = Literal["home and away", "two entrants", "no teams"]


@dataclass(frozen=True)
class Played:
    """One game under one protocol's rules."""

    game: Game = field(compare=False)
    timing: Timing
    start: int
    # Nothing sealed from this moment on is in time: the start, or an earlier result.
    closes: int
    result: Result | None
    void: Gap | None
    corrected: bool
    # Whether it was void, or bound to be, by what had been sealed when its start came.
    called_off: bool
    # Whether the author has brought it back since.
    restored: bool
    # Its id as it stood at the start, which orders the games of one moment.
    first_id: str
    # Whether it was listed in time, or by a publisher.
    foreseen: bool
    kind: EventKind
    # The grace runs from here: the games column `end`, or else the start.
    end: int

    @property
    def place(self) -> int:
        """Its moment in the order of games. Only a postponement changes that once it has started."""
        return self.start if self.void == Gap.POSTPONED else max(self.start, self.timing.promised)

    @property
    def order(self) -> tuple[int, str]:
        return self.place, self.first_id

    @property
    def undated(self) -> bool:
        """Whether it is postponed, and has no new start yet."""
        put_off = self.result is not None and self.result.status == "postponed"
        return put_off and self.timing.origin is not None and self.timing.start <= self.timing.origin

    @property
    def start_text(self) -> str:
        """The start as its source gave it: a moment, or only a date."""
        day = next((start.day for start in self.game.starts if start.at == self.start), None)
        return date.fromordinal(day).isoformat() if day else iso(moment_of(self.start))

    @property
    def earliest(self) -> int:
        return min(self.closes, self.timing.promised)


class Sample:
    def __init__(self, sealed: Sealed) -> None:
        self.sealed, self.terms = sealed, sealed.terms
        self.schedule = Schedule(sealed)
        self._columns: dict[str, list[str | None]] = {}
        # Every reference met so far, by table, for telling the user which of them found no game.
        self.references: dict[str, list[pl.DataFrame]] = defaultdict(list)
        near = [g for g in self.schedule.games if any(self.terms.covers(start.at) for start in g.starts)]
        if starts := [start.at for game in near for start in game.starts]:
            sealed.widen(min(starts), max(starts))
        sealed.require("aliases")
        sealed.require("games")
        # By game, each result with when it was retracted.
        self.history = results_by_game(self._results())
        # Every game that was ever listed for the sample's days.
        self.candidates = [self._played(game, self.history[game.index]) for game in near]
        self.games = in_order(list(filter(self.counts, self.candidates)))

    def _results(self) -> pl.DataFrame:
        """A result dated a day from a game that has its own is taken for the teams' next game, unlisted."""
        fields = [game.index for game in self.schedule.games if not game.fixture.home]
        in_field = pl.col("index").is_in(fields).fill_null(False)
        rows = with_sides(self.link("results"), "winner", in_field, self.schedule)
        if self.terms.without_overrides:
            return rows
        loose, final = pl.col("closeness") == NEXT_DAY, pl.col("status") == "final"
        stray = loose & pl.col("index").is_not_null() & (final & ~loose).any().over("index")
        reason = pl.lit(NO_GAME, pl.Categorical)
        self.references["results"].append(
            rows.filter(stray).select(self.references["results"][0].columns).with_columns(reason=reason)
        )
        return rows.filter(~stray)

    def link(self, table: str, rows: pl.DataFrame | None = None) -> pl.DataFrame:
        """A table's rows, or some of them, each with the game that it refers to."""
        rows = self.sealed.rows(table) if rows is None else rows
        found = links(references_of(rows), self.schedule, self.sealed, table)
        self.references[table].append(found)
        return linked(rows, found).collect()

    @cached_property
    def prices(self) -> list[tuple[Run, pl.DataFrame]]:
        """Each run of prices, with the game that each of its references means. Never none."""
        runs = list(self.sealed.runs("prices"))
        found = [
            links(each, self.schedule, self.sealed, "prices") for each in side_by_side(Run.references, runs)
        ]
        self.references["prices"] = found
        return list(zip(runs, found, strict=True))

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        """Every row of the submitted forecasters, matched or not, with its name in lower case as `who`."""
        wanted = [name.lower() for name in self.terms.protocol.submitted.values()]
        rows = self.sealed.rows("forecasts", needed=bool(wanted))
        rows = rows.with_columns(who=pl.col("forecaster").cast(pl.String).str.to_lowercase())
        if EVERY_SERVICE not in wanted:
            rows = rows.filter(pl.col("who").is_in(wanted))
        rows = as_questions(told_apart(self.link("forecasts", rows)), self.schedule)
        for batch in rows.filter(pl.col("reason") == UNKNOWN_ID)["entry"].unique():
            self.sealed.require_games_of(batch)
        return rows

    def counts(self, played: Played) -> bool:
        return self.in_period(played) and self.passes(played, self.terms.protocol.sample.where)

    def in_period(self, played: Played) -> bool:
        known_before = self.terms.forward and played.closes <= self.terms.frozen_at
        origin = played.timing.origin
        return not known_before and (
            self.terms.covers(played.start) or (origin is not None and self.terms.covers(origin))
        )

    def _played(self, game: Game, results: list[tuple[Result, int]]) -> Played:
        terms = self.terms
        times = timing(game.listings, [], terms)
        statuses = [r for r, retracted in results if not passed_over(r, retracted, times, terms.forward)]
        if terms.without_overrides:
            statuses = without_overrides(statuses, times.promised, self.sealed.published)
        if postponements := [Postponement(r.entry, r.sealed) for r in statuses if r.status == "postponed"]:
            times = timing(game.listings, postponements, terms)
        kept = [r for r in statuses if not passed_over(r, NEVER, times, terms.forward)]
        result, start, void = last_result(kept), times.start, None
        window = terms.postponed
        if result and result.status == "cancelled":
            void = Gap.CANCELLED
        elif result and times.origin is not None and terms.covers(times.origin):
            unplayed = result.status == "postponed" and start <= times.origin
            if (terms.now if unplayed else start) - times.origin > window:
                start, void = times.origin, Gap.POSTPONED
        finals = [r for r in kept if r.status == "final"]
        known = min((r.sealed for r in finals if terms.forward), default=NEVER)
        then = last_result([r for r in kept if r.sealed < min(times.promised, times.start)])
        put_off = times.stood is not None and not 0 < times.stood - (times.origin or 0) <= window
        called_off = put_off or (then is not None and then.status == "cancelled")
        restored = called_off and not void and not (result and result.entry in self.sealed.published)
        closes = min(start, known)
        in_time = [one for one in game.listings if one.sealed < min(closes, times.promised)]
        first_id = _id_from(in_time or game.listings) if terms.forward else game.id
        foreseen = not terms.forward or bool(in_time) or any(one.published for one in game.listings)
        earliest = min(closes, times.promised)
        sides, _ = self._further(game, "sides", earliest)
        kind: EventKind = "two entrants" if sides == "none" else "home and away"
        end, late = self._further(game, "end", earliest)
        return Played(
            game,
            times,
            start,
            closes,
            result,
            void,
            corrected(kept),
            called_off,
            restored,
            first_id,
            foreseen,
            kind if game.fixture.home else "no teams",
            max(start, _end_of(end) if end and not late else start),
        )

    def league_of(self, played: Played) -> League | None:
        """What is known of the game's league, if it is one that the package knows by name."""
        return self._known_leagues.get(played.game.fixture.league)

    @cached_property
    def _known_leagues(self) -> dict[str, League]:
        return {self.sealed.league(name): league for name, league in LEAGUES.items()}

    def value(self, played: Played, column: str) -> tuple[str | None, bool]:
        """A game's value in a column, and whether that was sealed only after the start.

        In a forward protocol, a value sealed before the start stands.
        """
        fixture = played.game.fixture
        own = {"league": self.sealed.leagues[fixture.league], "home": fixture.home, "away": fixture.away}
        if column in own:
            return own[column] or None, False
        return self._further(played.game, column, played.earliest)

    def _further(self, game: Game, column: str, earliest: int) -> tuple[str | None, bool]:
        if FURTHER + column not in self.schedule.rows.schema:
            return None, False
        if column not in self._columns:
            self._columns[column] = self.schedule.rows[FURTHER + column].cast(pl.String).to_list()
        cutoff = earliest if self.terms.forward else NEVER
        values = [
            (one.sealed < cutoff, one.row, text)
            for one in game.listings
            if (text := self._columns[column][one.row]) is not None
        ]
        in_time, _, text = max(values, default=(True, 0, None))
        return text, not in_time

    def let_in(self, played: Played, where: Mapping[str, Condition]) -> bool:
        """Whether only a listing, status or `where` value from after its start puts it in the sample."""
        columns = [*self.terms.protocol.sample.where, *(column.lower() for column in where)]
        return (
            played.restored or not played.foreseen or any(self.value(played, column)[1] for column in columns)
        )

    def fixture_of(self, played: Played) -> tuple[str, str, str | None, str | None]:
        """A game's league, start, home and away, as a table shows them."""
        fixture = played.game.fixture
        return (
            self.sealed.leagues[fixture.league],
            played.start_text,
            fixture.home or None,
            fixture.away or None,
        )

    def passes(self, played: Played, where: Mapping[str, Condition]) -> bool:
        """Whether a game meets those conditions that are about games."""
        named = ((column.lower(), wanted) for column, wanted in where.items())
        return all(self._meets(played, name, wanted) for name, wanted in named if not self._of_rows(name))

    @cached_property
    def row_columns(self) -> set[str]:
        """The columns that have a value for each forecast, and none for a game."""
        ours = set(self.sealed.rows("forecasts", needed=bool(self.terms.protocol.submitted)).columns)
        further = (name for name in ours - set(self.schedule.rows.columns) if name.startswith(FURTHER))
        return {"subject", *(name.removeprefix(FURTHER) for name in further)}

    def _of_rows(self, column: str) -> bool:
        return FURTHER + column not in self.schedule.rows.schema and column in self.row_columns

    def _meets(self, played: Played, column: str, wanted: Condition) -> bool:
        text, _ = self.value(played, column)
        if text and column in ("home", "away") and not isinstance(wanted, Between):
            fixture = played.game.fixture
            return self.schedule.key(fixture, text) in {self.schedule.key(fixture, name) for name in wanted}
        return meets(text, wanted)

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


def in_order(games: list[Played]) -> list[Played]:
    return sorted(games, key=lambda played: played.order)


def _id_from(listings: list[Listing]) -> str:
    first = next((one for one in listings if one.official), listings[0])
    return first.id or made_up_id(first.fixture)


def _end_of(text: str) -> int:
    """A bare date ends with its last moment. A column that only shares the name ends nothing."""
    try:
        end = start_of(text)
    except (ValueError, TypeError):
        return -NEVER
    return end.at + DAY if end.day else end.at


def meets(text: str | None, wanted: Condition) -> bool:
    if text is None:
        return False
    value = _comparable(text)
    if isinstance(wanted, Between):
        return isinstance(value, float) and wanted.low <= value <= wanted.high
    return value in map(_comparable, wanted)


def _comparable(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.casefold()
