"""What the names of teams mean for one game.

In a forward protocol the aliases sealed before the start are tried first, and later ones only with
`hindsight`. So a later alias can make a match, which is then marked as late, but can never break one.
"""

from collections.abc import Mapping

from harness.matching.games import LATE_ALIAS, OTHER_TEAMS, Fixture, Link
from harness.matching.likeness import alike
from harness.matching.names import Names
from harness.model.instants import NEVER
from harness.model.leagues import League

# A league and the keys of two teams, whichever is at home.
Pair = tuple[str, ...]


class Teams:
    def __init__(self, names: Names, leagues: Mapping[str, League], forward: bool) -> None:
        self.names, self.forward, self._leagues = names, forward, leagues
        self._sides: dict[tuple[str, str, str, int, bool], tuple[str, str]] = {}

    def league(self, fixture: Fixture) -> League | None:
        return self._leagues.get(fixture.league)

    def as_of(self, fixture: Fixture) -> int:
        """The moment whose aliases hold for this game."""
        return fixture.start.at if self.forward else NEVER

    def passes(self, fixture: Fixture) -> tuple[bool, ...]:
        """The values of `hindsight` to try in turn."""
        return (False, True) if self.forward and self.names.changed_since(fixture.start.at) else (False,)

    def key(self, fixture: Fixture, name: str, hindsight: bool = False) -> str:
        return self.names.meaning(fixture.league, name, self.as_of(fixture), hindsight).key

    def sides(self, fixture: Fixture, hindsight: bool = False) -> tuple[str, str]:
        league, start, home, away = fixture
        question = league, home, away, self.names.era(start.at) if self.forward else 0, hindsight
        if (known := self._sides.get(question)) is None:
            known = self.key(fixture, home, hindsight), self.key(fixture, away, hindsight)
            self._sides[question] = known
        return known

    def pair(self, fixture: Fixture, hindsight: bool = False) -> Pair:
        home, away = self.sides(fixture, hindsight)
        return (fixture.league, home, away) if home < away else (fixture.league, away, home)

    def resembles(self, fixture: Fixture, home: str, away: str, hindsight: bool = False) -> bool:
        """Whether each of these is the fixture's team on that side, or has a name like it."""
        return all(
            self.key(fixture, own, hindsight) == self.key(fixture, name, hindsight) or alike(own, name)
            for own, name in ((fixture.home, home), (fixture.away, away))
        )

    def checked(self, link: Link, home: str | None, away: str | None) -> Link:
        """A link by id, once any teams that the row names are held against the game's own."""
        if link.game is None or not link.game.fixture.home:
            return link
        if not (home and away):
            return link._replace(swapped=None) if link.game.no_home_side else link
        own = link.game.fixture
        if (home, away) == (own.home, own.away):
            return link._replace(swapped=False) if link.swapped else link
        for hindsight in self.passes(own):
            exact = self.sides(own._replace(home=away, away=home), hindsight) == self.sides(own, hindsight)
            straight = not exact and self.resembles(own, home, away, hindsight)
            if straight or self.resembles(own, away, home, hindsight):
                return link._replace(swapped=not straight, late=max(link.late, LATE_ALIAS * hindsight))
        return Link(None, reason=OTHER_TEAMS)
