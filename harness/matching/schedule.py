"""One game for each real game, however many sources list it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from itertools import groupby, product

import polars as pl

from harness.matching.doubleheaders import Doubleheaders
from harness.matching.finder import Finder
from harness.matching.games import (
    LATE_ALIAS,
    LATE_LISTING,
    NO_GAME,
    PLACEHOLDERS,
    Fixture,
    Game,
    Kind,
    Link,
    Listing,
    Source,
    number_in,
)
from harness.matching.names import fold
from harness.matching.sealed import Sealed
from harness.model.instants import DAY, NEVER, NEXT_DAY, SAME, closeness, moment_of, start_of
from harness.model.tables import REFERENCE


class Schedule(Finder):
    """The games of the sample's leagues."""

    def __init__(self, sealed: Sealed) -> None:
        super().__init__(sealed.names, sealed.terms.forward, sealed.terms.without_overrides)
        self.rows = sealed.games()
        self.games: list[Game] = []
        self.by_id: dict[str, Link] = {}
        self.by_fixture: dict[Fixture, Link] = {}
        # The rows that stay unmatched.
        self.unplaced: list[int] = []
        self._official: dict[tuple[str, int], int] = {}
        # By league and day, the first entry of each kind of source that lists a game.
        self._covered: dict[tuple[str, int], dict[Kind, int]] = defaultdict(dict)
        # When a source's name for a team first clashed with another source's game.
        self._misspelt: dict[tuple[Kind, str, str], int] = {}
        self._ids: dict[int, set[str | None]] = defaultdict(set)

        ours = pl.col("league").is_in(
            [n for n in self.rows["league"].unique() if sealed.league(n) in sealed.leagues]
        )
        self.foreign_ids = set(self.rows.filter(~ours)["game"])
        self._ever_listed = list(_listings(sealed, self.rows.with_row_index("_row").filter(ours)))
        listings = _standing(self._ever_listed)
        self.doubleheaders = Doubleheaders(sealed, listings, self.sides)
        self._kinds = {listing.kind for listing in listings}
        for listing in listings:
            self._ids[listing.entry].add(listing.id)
        # Without overrides, batches go in turn, so that none changes how an earlier one was placed.
        turns = groupby(listings, key=lambda one: self.without_overrides and one.entry)
        for turn, official in product([list(turn) for _, turn in turns], (True, False)):
            # Close fits go first, so that a loose one cannot take the game that they belong to.
            loose = [one for one in turn if one.official == official and not self._place(one, SAME)]
            for listing in loose:
                self._place(listing, NEXT_DAY)
        for game in self.games:
            game.listings.sort()

    @cached_property
    def namesakes(self) -> pl.Series:
        """For each game, the index of the first game that has the same aliases in force."""
        firsts: dict[tuple[str, int], int] = {}
        eras = ((g.fixture.league, self.names.era(self.as_of(g.fixture))) for g in self.games)
        return pl.Series([firsts.setdefault(era, index) for index, era in enumerate(eras)], dtype=pl.Int32)

    def announced(self) -> list[tuple[int, int]]:
        """When each game was first listed, and for when. Nothing sealed later changes what a row adds."""
        found: dict[object, tuple[int, int]] = {}
        for one in sorted((one for one, _ in self._ever_listed), key=lambda one: one.sealed):
            league, start, *teams = one.fixture
            keys = frozenset(self.names.meaning(league, team, one.sealed + 1, False).key for team in teams)
            # An American evening belongs to the date before its own in UTC.
            day = (start.at + (DAY // 2 if start.day else -DAY // 3)) // DAY
            found.setdefault((league, keys, day) if one.fixture.home else one.id, (one.sealed, start.at))
        return list(found.values())

    def _place(self, listing: Listing, loosest: int) -> bool:
        """Give a listing to its game, or to a new one. False if it must wait for a looser pass."""
        fixture = listing.fixture
        link = self.by_id.get(listing.id) if listing.id else self.by_fixture.get(fixture)
        if link is None and not fixture.home:
            self.games.append(Game(len(self.games), listing.id or "", fixture, fixture.start.at))
            link = Link(self.games[-1])
        elif link is None:
            link = self.find(
                fixture, number_in(listing.id), lambda game, fit: self._could_be(listing, game, fit)
            )
            strange = link.reason == NO_GAME and loosest == SAME and self._all_strangers(listing)
            if link.closeness > loosest or strange:
                return False
            if link.reason == NO_GAME and not self._looks_misnamed(listing):
                self.games.append(
                    Game(len(self.games), listing.id or made_up_id(fixture), fixture, fixture.start.at)
                )
                link = Link(self.games[-1])
            elif link.game:
                link.game.joined_late |= link.late == LATE_ALIAS
                excused = self.without_overrides and listing.published
                if listing.id and not (self._in_time(listing, link.game) or excused):
                    link = link._replace(late=LATE_LISTING)
        if listing.id:
            self.by_id[listing.id] = link._replace(closeness=SAME)
        else:
            self.by_fixture[fixture] = link
        if link.game:
            self._list(listing, link.game)
        else:
            self.unplaced.append(listing.row)
        return True

    def _in_time(self, listing: Listing, game: Game) -> bool:
        return not self.forward or listing.sealed < game.due

    def _could_be(self, listing: Listing, game: Game, fit: int) -> bool:
        """Whether a listing may be this game again, and not the same teams' next one."""
        if listing.id and not self._ids[listing.entry].isdisjoint(game.ids):
            return False
        if listing.entry in game.entries and any(
            closeness(one.fixture.start, listing.fixture.start) != SAME
            for one in game.listings
            if one.entry == listing.entry
        ):
            return False
        if listing.source not in game.sources:
            return True
        if listing.id:
            dated = listing.fixture.start.day and game.fixture.start.day
            return fit == SAME and not (dated and listing.official)
        return fit == SAME or (fit != NEXT_DAY and not self.doubleheaders.apart(listing, game))

    def _looks_misnamed(self, listing: Listing) -> bool:
        """Whether a listing that fits no game is likelier a spelling with no alias than a new game."""
        fixture, day = listing.fixture, listing.fixture.start.at // DAY
        scheduled = min(self._official.get((fixture.league, day + step), NEVER) for step in (-1, 0, 1))
        if not listing.official and scheduled < listing.entry:
            return True
        if len(self._kinds) == 1:
            return False
        clashes = [
            other
            for name, other in ((fixture.home, fixture.away), (fixture.away, fixture.home))
            for fit, _, game in self.near(fixture, name)
            if fit == SAME
            and min(game.entries) < listing.entry
            and set(self.sides(game.fixture)) != set(self.sides(fixture))
            and all(one.kind != listing.kind for one in game.listings)
        ]
        for name in clashes:
            self._misspelt.setdefault((listing.kind, fixture.league, name), listing.sealed)
        # With both teams misspelt nothing clashes, so go by the same source's other rows.
        doubted = min(
            self._misspelt.get((listing.kind, fixture.league, n), NEVER) for n in (fixture.home, fixture.away)
        )
        return bool(clashes) or (doubted < self.as_of(fixture) and self._all_strangers(listing))

    def _all_strangers(self, listing: Listing) -> bool:
        """Whether no game yet has either of its teams, though an earlier source lists games about then."""
        fixture, day = listing.fixture, listing.fixture.start.at // DAY
        if len(self._kinds) == 1 or any(key in self.teams[fixture.league] for key in self.sides(fixture)):
            return False
        covering = (self._covered.get((fixture.league, day + step), {}) for step in (-1, 0, 1))
        return any(
            kind != listing.kind and entry < listing.entry
            for kinds in covering
            for kind, entry in kinds.items()
        )

    def _list(self, listing: Listing, game: Game) -> None:
        start, in_time = listing.fixture.start, self._in_time(listing, game)
        if start not in game.starts and game.fixture.home:
            self.enter(game, start, listing.sealed)
        game.starts[start] = game.starts.get(start, False) or in_time
        if in_time and not (game.ids and listing.incidental) and not (start.day and game.listings):
            game.due = start.at
            if self.forward and start.at < game.fixture.start.at:
                # Aliases hold as of this start, and must not be free to change until the old one.
                game.fixture = game.fixture._replace(start=start)
        game.listings.append(listing)
        game.sources.add(listing.source)
        game.entries.add(listing.entry)
        game.first_sealed = min(game.first_sealed, listing.sealed)
        if listing.id and listing.id not in game.ids:
            game.ids.append(listing.id)
        self._covered[listing.fixture.league, start.at // DAY].setdefault(listing.kind, listing.entry)
        if listing.official and game.fixture.home:
            self._official.setdefault((listing.fixture.league, start.at // DAY), listing.entry)


def _standing(listings: list[tuple[Listing, int]]) -> list[Listing]:
    """A retraction spares a game that had started, by its own row or by any other with its id."""
    starts: dict[str | None, int] = {}
    for one, retracted in listings:
        if one.id and retracted >= one.fixture.start.at:
            starts[one.id] = min(starts.get(one.id, NEVER), one.fixture.start.at)
    return [
        one
        for one, retracted in listings
        if retracted >= min(one.fixture.start.at, starts.get(one.id, NEVER))
    ]


def _listings(sealed: Sealed, rows: pl.DataFrame) -> Iterator[tuple[Listing, int]]:
    """Each with when it was retracted."""
    formats = {entry.n: entry.data["format"] for entry in sealed.batches}
    tables = {entry.n: {part["table"] for part in entry.data["parts"]} for entry in sealed.batches}
    columns = rows.select("_row", "entry", "sealed", "retracted", *REFERENCE)
    for row, entry, at, retracted, game, league, start, *teams in columns.iter_rows():
        home, away = teams if all(teams) else ("", "")
        fixture = Fixture(sealed.league(league), start_of(start), home, away)
        if (game or home) and PLACEHOLDERS.isdisjoint((fold(home), fold(away))):
            source = Source(formats[entry], game is not None, home, away)
            kind = Kind(formats[entry], bool(game) and not number_in(game), "prices" in tables[entry])
            incidental = not game and len(tables[entry]) > 1
            # A row joins the sample's league only when the alias that puts it there is sealed.
            known, published = max(at, sealed.joined(league)), entry in sealed.published
            yield Listing(row, entry, known, game, fixture, source, incidental, kind, published), retracted


def made_up_id(fixture: Fixture) -> str:
    start = fixture.start
    when = date.fromordinal(start.day).isoformat() if start.day else f"{moment_of(start.at):%Y-%m-%dT%H%M}"
    return f"{when}-{fold(fixture.away)}-at-{fold(fixture.home)}"
