"""One game for each real game, however many sources list it."""

from collections.abc import Callable
from functools import cached_property

import polars as pl

from harness.matching.finder import Finder
from harness.matching.games import (
    LATE_ALIAS,
    LATE_LISTING,
    NO_GAME,
    Fixture,
    Game,
    Link,
    Listing,
    Number,
    is_official,
)
from harness.matching.listings import ever_listed, in_turns, standing
from harness.matching.meetings import Meetings
from harness.matching.misspellings import Misspellings
from harness.matching.sealed import Sealed
from harness.matching.teams import Teams
from harness.model.instants import DAY, HOURS_APART, NEVER, SAME


class Schedule:
    """The games of the sample's leagues."""

    def __init__(self, sealed: Sealed) -> None:
        self._terms = sealed.terms
        self.teams = Teams(sealed.names, sealed.known_leagues, sealed.terms.forward)
        self.games: list[Game] = []
        self.by_id: dict[str, Link] = {}
        # The listings that belong to no game.
        self.unplaced: list[Listing] = []

        self._ever_listed = list(ever_listed(sealed))
        listings = standing(self._ever_listed)
        self._finder = Finder(self.teams)
        self._meetings = Meetings(sealed, listings, self.teams)
        self._misspellings = Misspellings(listings, self.teams, self._meetings)
        self._placed: dict[tuple[Fixture, Number | None], Link] = {}
        for batch in in_turns(listings, sealed.terms):
            self._misspellings.look_over([one for one in batch if one.fixture.home and not self._known(one)])
            for listing in batch:
                self._place(listing)
        self._try_again()
        for game in self.games:
            game.listings.sort()

    def find(
        self, fixture: Fixture, number: Number | None = None, allowed: Callable[[Game], bool] | None = None
    ) -> Link:
        return self._finder.find(fixture, number, allowed)

    def placed(self, fixture: Fixture, number: Number | None) -> Link | None:
        """Where the first listing with no id, and with these very teams and start, was placed."""
        return self._placed.get((fixture, number))

    def games_of(self, fixture: Fixture, team: str, loosely: bool = False) -> list[Game]:
        """The games of one team at this start or, `loosely`, at about this start by any of its aliases."""
        return self._misspellings.games_of(fixture, team, loosely)

    @cached_property
    def same_aliases(self) -> pl.Series:
        """For each game, the index of the first game that has the same aliases in force."""
        firsts: dict[tuple[str, int], int] = {}
        eras = ((g.fixture.league, self.teams.names.era(self.teams.as_of(g.fixture))) for g in self.games)
        return pl.Series([firsts.setdefault(era, index) for index, era in enumerate(eras)], dtype=pl.Int32)

    @cached_property
    def due(self) -> pl.Series:
        """For each game, the moment from which a row is too late to change how another one matches."""
        return pl.Series([g.due if self._terms.forward else NEVER for g in self.games], dtype=pl.Int64)

    def announced(self) -> list[tuple[int, int]]:
        """When each game was first listed, and for when. Nothing sealed later changes what a row adds."""
        found: dict[object, tuple[int, int]] = {}
        meaning = self.teams.names.meaning
        for one in sorted((one for one, _ in self._ever_listed), key=lambda one: one.sealed):
            league, start, home, away = one.fixture
            keys = frozenset(meaning(league, team, one.sealed + 1, False).key for team in (home, away))
            # An American evening belongs to the date before its own in UTC.
            day = (start.at + (DAY // 2 if start.day else -DAY // 3)) // DAY
            found.setdefault((league, keys, day) if home else one.id, (one.sealed, start.at))
        return list(found.values())

    def _known(self, listing: Listing) -> Link | None:
        """Where an earlier listing with this id, or else with these very teams and start, was placed."""
        if listing.id and listing.official:
            return self.by_id.get(listing.id)
        return self.placed(listing.fixture, listing.number)

    def _place(self, listing: Listing) -> None:
        if link := self._known(listing):
            if listing.official:
                link = self.teams.checked(link, listing.fixture.home, listing.fixture.away)
        else:
            link = self._same_game(listing)
            if link.reason == NO_GAME and not (listing.fixture.home and self._misspellings.doubts(listing)):
                link = Link(self._new_game(listing))
            self._remember(listing, link)
        if link.game:
            self._list(listing, link.game, link.closeness)
        else:
            self.unplaced.append(listing)

    def _try_again(self) -> None:
        """A listing that was doubted may be of a game that another source went on to list in time."""
        doubted, self.unplaced = self.unplaced, []
        for listing in doubted:
            if (known := self._known(listing)) and known.reason == NO_GAME:
                link = self._same_game(listing)
                if link.game and any(link.game.starts.values()):
                    self._remember(listing, link)
            self._place(listing)

    def _same_game(self, listing: Listing) -> Link:
        """The game that is listed already, if this is it."""
        fixture = listing.fixture
        number = listing.number if fixture.start.day else None
        link = self.find(fixture, number, lambda game: not self._meetings.apart(listing, game))
        if link.game:
            link.game.joined_late |= link.late == LATE_ALIAS
            excused = self._terms.without_overrides and listing.published
            if listing.id and not (self._in_time(listing, link.game) or excused):
                return link._replace(late=LATE_LISTING)
        return link

    def _new_game(self, listing: Listing) -> Game:
        fixture = listing.fixture
        game = Game(len(self.games), listing.name, fixture, listing.no_home_side, fixture.start.at)
        if self._terms.forward and not listing.id and (other := self.find(fixture).game):
            game.split_late = self._meetings.split_late(listing, other)
            other.split_late |= game.split_late
        self.games.append(game)
        return game

    def _remember(self, listing: Listing, link: Link) -> None:
        if listing.id:
            self.by_id[listing.id] = link._replace(closeness=SAME) if link.closeness else link
        if not listing.official:
            self._placed[listing.fixture, listing.number] = link

    def _in_time(self, listing: Listing, game: Game) -> bool:
        return not self._terms.forward or listing.sealed < game.due

    def _list(self, listing: Listing, game: Game, closeness: int) -> None:
        if listing.fixture.home and not game.fixture.home:
            self._name_teams(listing, game)
        # A price or a result that fits only loosely is in the wrong zone, or on the wrong day.
        scheduled = game.ids and any(game.starts.values())
        if (
            closeness == SAME
            or listing.id
            or (closeness == HOURS_APART and not (listing.incidental and scheduled))
        ):
            self._add_start(listing, game)
        game.listings.append(listing)
        game.first_sealed = min(game.first_sealed, listing.sealed)
        if listing.number and not game.number and (len(game.listings) == 1 or self._in_time(listing, game)):
            game.number = listing.number
        if listing.id and listing.id not in game.ids:
            if listing.official and not any(map(is_official, game.ids)):
                game.id = listing.id
            game.ids.append(listing.id)

    def _name_teams(self, listing: Listing, game: Game) -> None:
        """An id and a start may come before the teams do."""
        if self._in_time(listing, game) or listing.published or not self._terms.without_overrides:
            game.fixture = game.fixture._replace(home=listing.fixture.home, away=listing.fixture.away)
            game.no_home_side = listing.no_home_side
            for start in game.starts:
                self._finder.enter(game, start)

    def _add_start(self, listing: Listing, game: Game) -> None:
        start, in_time = listing.fixture.start, self._in_time(listing, game)
        if in_time and not (game.ids and listing.incidental) and not (start.day and game.listings):
            game.due = start.at
            if self._terms.forward and start.at < game.fixture.start.at:
                # Aliases hold as of this start, and must not be free to change until the old one.
                game.fixture = game.fixture._replace(start=start)
        if start not in game.starts and game.fixture.home:
            self._finder.enter(game, start)
            self._misspellings.enter(game, listing)
        game.starts[start] = game.starts.get(start, False) or in_time
