"""Listings that would be new games, but are likelier a listed game under a name that has no alias."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from harness.matching.diary import Diary
from harness.matching.games import Fixture, Game, Listing, Source
from harness.matching.likeness import Lookalikes
from harness.matching.meetings import Meetings
from harness.matching.teams import Teams
from harness.model.instants import A_DAY_APART, HOURS_APART, SAME, closeness


class Misspellings:
    def __init__(self, listings: Sequence[Listing], teams: Teams, meetings: Meetings) -> None:
        self._listings, self._teams, self._meetings = listings, teams, meetings
        self._several_sources = len({listing.source for listing in listings}) > 1
        self._several_files = len({listing.entry for listing in listings}) > 1
        self._games = Diary[Game]()
        # Who has listed each team's games, and the names that stood where another source has an opponent.
        self._sources: dict[tuple[str, str], set[Source]] = defaultdict(set)
        self._suspects: set[tuple[Source, str, str]] = set()

    def enter(self, game: Game, listing: Listing) -> None:
        for hindsight in self._teams.passes(game.fixture):
            for key in self._teams.sides(game.fixture, hindsight):
                self._games.add((game.fixture.league, key), listing.fixture.start.at, game)
                self._sources[game.fixture.league, key].add(listing.source)

    def games_of(self, fixture: Fixture, name: str, loosely: bool = False) -> list[Game]:
        near = self._games.near((fixture.league, self._teams.key(fixture, name, loosely)), fixture.start.at)
        fits = (SAME, HOURS_APART, A_DAY_APART) if loosely else (SAME,)
        return [
            game for game in near if any(closeness(start, fixture.start) in fits for start in game.starts)
        ]

    def look_over(self, batch: Sequence[Listing]) -> None:
        """Learn what a batch misspells before placing it, so that the order of its rows does not matter."""
        for listing in batch if self._several_sources else ():
            names = self._clashes(listing)
            self._suspects.update((listing.source, listing.fixture.league, name) for name in names)

    def doubts(self, listing: Listing) -> bool:
        return (self._several_files and self._has_a_lookalike(listing)) or (
            self._several_sources and (any(self._clashes(listing)) or self._all_unknown(listing))
        )

    def _clashes(self, listing: Listing) -> Iterator[str]:
        """Its names for the opponent of a team that, by another source, plays someone else at that start."""
        fixture = listing.fixture
        for team, opponent in ((fixture.home, fixture.away), (fixture.away, fixture.home)):
            for game in self._others(listing, team):
                if all(one.source != listing.source for one in self._listings_of(game, listing)):
                    yield opponent

    def _all_unknown(self, listing: Listing) -> bool:
        """With both teams misspelt nothing clashes. One of the names may have clashed in another game."""
        fixture, source = listing.fixture, listing.source
        return any((source, fixture.league, name) in self._suspects for name in fixture[2:]) and all(
            self._sources[fixture.league, key] <= {source} for key in self._teams.sides(fixture)
        )

    def _has_a_lookalike(self, listing: Listing) -> bool:
        """Whether only other files have a game then between teams of like names, as Sinner J. v Ruud C."""
        _, _, home, away = fixture = listing.fixture
        if not (self._lookalikes.of(home) or self._lookalikes.of(away)):
            return False
        return any(
            all(one.entry != listing.entry for one in self._listings_of(game, listing))
            for name in (home, *self._lookalikes.of(home))
            for game in self._others(listing, name)
            if self._teams.resembles(game.fixture, home, away)
            or self._teams.resembles(game.fixture, fixture.away, fixture.home)
        )

    def _others(self, listing: Listing, team: str) -> list[Game]:
        pair = self._teams.pair(listing.fixture)
        return [g for g in self.games_of(listing.fixture, team) if self._teams.pair(g.fixture) != pair]

    def _listings_of(self, game: Game, seen_by: Listing) -> list[Listing]:
        """With those that are yet to be placed."""
        return [
            *game.listings,
            *self._meetings.at(game.fixture._replace(start=seen_by.fixture.start), seen_by),
        ]

    @cached_property
    def _lookalikes(self) -> Lookalikes:
        return Lookalikes(name for listing in self._listings for name in listing.fixture[2:])
