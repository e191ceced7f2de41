"""One game for each real game, however many sources list it, and the game that a row means."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

import polars as pl

from harness.grading.moments import DAY, NEVER, NEXT_DAY, SAME, Start, closeness, moment_of, start_of
from harness.grading.names import fold
from harness.grading.sealed import Sealed
from harness.tables import REFERENCE

UNKNOWN_ID = "No sealed game has this id."
NO_GAME = "No game has these teams at about this time."
SEVERAL_GAMES = "Two games could fit. Give its id or its start time."
# The kinds of entry that can decide a match after the start. 0 is none.
LATE_ALIAS, LATE_RIVAL = 1, 2

PLACEHOLDERS = {"tbd", "tba", "tbc"}


class Fixture(NamedTuple):
    league: str
    start: Start
    home: str
    away: str


class Listing(NamedTuple):
    """One row of the games table."""

    row: int
    entry: int
    sealed: int
    id: str | None
    fixture: Fixture
    # Listings with the same format, spelling and use of ids are taken to come from one source.
    source: tuple[str, str, str, bool]

    @property
    def official(self) -> bool:
        # An id that starts with ~ was made up by the reader to keep a doubleheader apart.
        return self.id is not None and self.id[0] != "~"


@dataclass(eq=False)
class Game:
    index: int
    id: str
    fixture: Fixture
    listings: list[Listing] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    starts: set[Start] = field(default_factory=set)
    sources: set[tuple[str, str, str, bool]] = field(default_factory=set)
    entries: set[int] = field(default_factory=set)
    first_sealed: int = NEVER
    # Whether an alias sealed after the start joined a second source's game to it.
    joined_late: bool = False


class Link(NamedTuple):
    """What a row refers to: a game, or the reason why there is none."""

    game: Game | None
    swapped: bool = False
    reason: str | None = None
    late: int = 0
    closeness: int = SAME


class Schedule:
    """The games of the sample's leagues."""

    def __init__(self, sealed: Sealed) -> None:
        self.names, self.forward = sealed.names, sealed.terms.forward
        self.rows = sealed.games()
        self.games: list[Game] = []
        self.by_id: dict[str, Link] = {}
        self.by_fixture: dict[Fixture, Link] = {}
        # The rows that stay unmatched, and each league's teams by key.
        self.unplaced: list[int] = []
        self.teams: dict[str, dict[str, str]] = defaultdict(dict)
        self._by_team: dict[tuple[str, str, int], list[Game]] = defaultdict(list)
        self._official: dict[tuple[str, int], int] = {}
        self._ids: dict[int, set[str | None]] = defaultdict(set)

        ours = pl.col("league").is_in(
            [n for n in self.rows["league"].unique() if sealed.league(n) in sealed.leagues]
        )
        self.foreign_ids = set(self.rows.filter(~ours)["game"])
        listings = list(_listings(sealed, self.rows.with_row_index("_row").filter(ours)))
        for listing in listings:
            self._ids[listing.entry].add(listing.id)
        for official in (True, False):
            # Close fits go first, so that a loose one cannot take the game that they belong to.
            loose = [one for one in listings if one.official == official and not self._place(one, SAME)]
            for listing in loose:
                self._place(listing, NEXT_DAY)
        for game in self.games:
            game.listings.sort()

    def key(self, fixture: Fixture, name: str) -> str:
        return self.names.meaning(fixture.league, name, self.as_of(fixture)).key

    def as_of(self, fixture: Fixture) -> int:
        """The moment whose aliases hold for this game."""
        return fixture.start.at if self.forward else NEVER

    @cached_property
    def namesakes(self) -> pl.Series:
        """For each game, the index of the first game that has the same aliases in force."""
        firsts: dict[tuple[str, int], int] = {}
        eras = ((g.fixture.league, self.names.era(self.as_of(g.fixture))) for g in self.games)
        return pl.Series([firsts.setdefault(era, index) for index, era in enumerate(eras)], dtype=pl.Int32)

    def near(self, fixture: Fixture, name: str) -> Iterator[tuple[int, Game]]:
        """The games of one team at about this start, each with its closeness."""
        key, day = self.key(fixture, name), fixture.start.at // DAY
        nearby = (self._by_team.get((fixture.league, key, day + step), ()) for step in range(-2, 3))
        for game in dict.fromkeys(game for games in nearby for game in games):
            fits = [fit for start in game.starts if (fit := closeness(start, fixture.start)) is not None]
            if fits:
                yield min(fits), game

    def fit(self, fixture: Fixture, allowed: Callable[[Game, int], bool] = lambda *_: True) -> Link:
        """The one game that these teams and this start can mean."""
        teams = self._teams(fixture)
        fits = [
            (fit, game)
            for fit, game in self.near(fixture, fixture.home)
            if self._teams(game.fixture) == teams and allowed(game, fit)
        ]
        if not fits:
            return Link(None, reason=NO_GAME)
        best = min(fit for fit, _ in fits)
        found = [game for fit, game in fits if fit == best]
        late = self._decided_late(fixture, found, [game for _, game in fits])
        if len(found) > 1 or len(teams) == 1:
            return Link(None, reason=SEVERAL_GAMES, late=late, closeness=best)
        return Link(found[0], self.swapped(fixture, found[0]), late=late, closeness=best)

    def swapped(self, fixture: Fixture, game: Game) -> bool:
        own = game.fixture
        home, away = self.key(own, own.home), self.key(own, own.away)
        given_home, given_away = self.key(fixture, fixture.home), self.key(fixture, fixture.away)
        return (given_home == away or given_away == home) and given_home != home and given_away != away

    def _teams(self, fixture: Fixture) -> set[str]:
        return {self.key(fixture, fixture.home), self.key(fixture, fixture.away)}

    def _decided_late(self, fixture: Fixture, found: list[Game], fitting: list[Game]) -> int:
        if not self.forward:
            return 0
        start = fixture.start.at
        if max(game.first_sealed for game in found) >= start > min(game.first_sealed for game in fitting):
            return LATE_RIVAL
        own = {fold(fixture.home), fold(fixture.away)}
        for game in found:
            respelt = own ^ {fold(game.fixture.home), fold(game.fixture.away)}
            if any(self.names.meaning(fixture.league, name, start).sealed >= start for name in respelt):
                return LATE_ALIAS
        return 0

    def _place(self, listing: Listing, loosest: int) -> bool:
        """Give a listing to its game, or to a new one. False if it fits only more loosely than `loosest`."""
        known = self.by_id.get(listing.id) if listing.id else self.by_fixture.get(listing.fixture)
        link = known or self.fit(listing.fixture, lambda game, fit: self._could_be(listing, game, fit))
        if not known and link.closeness > loosest:
            return False
        if not known and link.reason == NO_GAME and not self._looks_misnamed(listing):
            self.games.append(
                Game(len(self.games), listing.id or _made_up_id(listing.fixture), listing.fixture)
            )
            link = Link(self.games[-1])
        if listing.id:
            self.by_id[listing.id] = link
        else:
            self.by_fixture[listing.fixture] = link
        if link.game:
            self._list(listing, link.game)
            link.game.joined_late |= link.late == LATE_ALIAS
        else:
            self.unplaced.append(listing.row)
        return True

    def _could_be(self, listing: Listing, game: Game, fit: int) -> bool:
        """Whether a listing may be this game again, and not the same teams' next one."""
        if listing.id and not self._ids[listing.entry].isdisjoint(game.ids):
            return False
        if fit != SAME and listing.entry in game.entries:
            return False
        if listing.source not in game.sources:
            return True
        if listing.id:
            return fit == SAME and not (listing.fixture.start.day and game.fixture.start.day)
        return fit != NEXT_DAY

    def _looks_misnamed(self, listing: Listing) -> bool:
        """Whether a listing that fits no game is likelier a spelling with no alias than a new game."""
        fixture = listing.fixture
        if not listing.official:
            day = fixture.start.at // DAY
            if any(
                self._official.get((fixture.league, day + step), NEVER) < listing.entry for step in (-1, 0, 1)
            ):
                return True
        return any(
            fit == SAME
            and min(game.entries) < listing.entry
            and self._teams(game.fixture) != self._teams(fixture)
            and all(source[::3] != listing.source[::3] for source in game.sources)
            for name in (fixture.home, fixture.away)
            for fit, game in self.near(fixture, name)
        )

    def _list(self, listing: Listing, game: Game) -> None:
        game.listings.append(listing)
        game.sources.add(listing.source)
        game.entries.add(listing.entry)
        game.first_sealed = min(game.first_sealed, listing.sealed)
        if listing.id and listing.id not in game.ids:
            game.ids.append(listing.id)
        league, start = listing.fixture.league, listing.fixture.start
        if listing.official:
            self._official.setdefault((league, start.at // DAY), listing.entry)
        if start not in game.starts:
            game.starts.add(start)
            for name in (game.fixture.home, game.fixture.away):
                key = self.key(game.fixture, name)
                self.teams[league].setdefault(key, name)
                self._by_team[league, key, start.at // DAY].append(game)


def _listings(sealed: Sealed, rows: pl.DataFrame) -> Iterator[Listing]:
    formats = {entry.n: entry.data["format"] for entry in sealed.batches}
    columns = rows.select("_row", "entry", "sealed", "retracted", *REFERENCE)
    for row, entry, at, retracted, game, league, start, home, away in columns.iter_rows():
        fixture = Fixture(sealed.league(league), start_of(start), home, away)
        if retracted >= fixture.start.at and PLACEHOLDERS.isdisjoint((fold(home), fold(away))):
            yield Listing(row, entry, at, game, fixture, (formats[entry], home, away, game is None))


def _made_up_id(fixture: Fixture) -> str:
    start = fixture.start
    when = date.fromordinal(start.day).isoformat() if start.day else f"{moment_of(start.at):%Y-%m-%dT%H%M}"
    return f"{when}-{fold(fixture.away)}-at-{fold(fixture.home)}"
