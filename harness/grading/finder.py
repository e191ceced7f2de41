"""Finds a game by its teams and start.

In a forward protocol, whatever was sealed before the start is tried first. So a later alias or listing
can make a match, which is then marked as late, but can never break one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.grading.games import LATE_ALIAS, LATE_LISTING, NO_GAME, SEVERAL_GAMES, Fixture, Game, Link
from harness.grading.moments import DAY, HOUR, NEVER, NEXT_DAY, Start, closeness
from harness.grading.names import Names


class Fit(NamedTuple):
    closeness: int
    # Whether it rests on a start that was listed after the game had begun.
    late: bool
    game: Game


class Finder:
    def __init__(self, names: Names, forward: bool) -> None:
        self.names, self.forward = names, forward
        # Each league's teams, by key.
        self.teams: dict[str, dict[str, str]] = defaultdict(dict)
        self._by_team: dict[tuple[str, str, int], list[Game]] = defaultdict(list)
        self._sides: dict[tuple[Fixture, bool], tuple[str, str]] = {}
        # Leagues in which two teams meet on consecutive days, so that a date cannot be a day out.
        self._series: set[str] = set()

    def as_of(self, fixture: Fixture) -> int:
        """The moment whose aliases hold for this game."""
        return fixture.start.at if self.forward else NEVER

    def passes(self, fixture: Fixture) -> tuple[bool, ...]:
        """The values of `hindsight` to try in turn: whether aliases sealed after the start may help."""
        return (False, True) if self.names.changed_since(self.as_of(fixture)) else (False,)

    def key(self, fixture: Fixture, name: str, hindsight: bool = False) -> str:
        return self.names.meaning(fixture.league, name, self.as_of(fixture), hindsight).key

    def sides(self, fixture: Fixture, hindsight: bool = False) -> tuple[str, str]:
        if (known := self._sides.get((fixture, hindsight))) is None:
            known = self.key(fixture, fixture.home, hindsight), self.key(fixture, fixture.away, hindsight)
            self._sides[fixture, hindsight] = known
        return known

    def enter(self, game: Game, start: Start) -> None:
        fixture = game.fixture
        for hindsight in self.passes(fixture):
            for name, key in zip((fixture.home, fixture.away), self.sides(fixture, hindsight), strict=True):
                self.teams[fixture.league].setdefault(key, name)
                self._by_team[fixture.league, key, start.at // DAY].append(game)
        if fixture.league not in self._series and start == fixture.start:
            teams = set(self.sides(fixture))
            others = (other.fixture for other in self._around(fixture, fixture.home, False))
            if any(
                14 * HOUR < abs(o.start.at - start.at) < 36 * HOUR and set(self.sides(o)) == teams
                for o in others
            ):
                self._series.add(fixture.league)

    def _around(self, fixture: Fixture, name: str, hindsight: bool) -> dict[Game, None]:
        key, day = self.key(fixture, name, hindsight), fixture.start.at // DAY
        nearby = (self._by_team.get((fixture.league, key, day + step), ()) for step in range(-2, 3))
        return dict.fromkeys(game for games in nearby for game in games)

    def near(self, fixture: Fixture, name: str, hindsight: bool = False) -> Iterator[Fit]:
        """The games of one team at about this start."""
        for game in self._around(fixture, name, hindsight):
            fits = [
                (not in_time, fit)
                for start, in_time in game.starts.items()
                if (fit := closeness(start, fixture.start)) is not None
                and not (fit == NEXT_DAY and fixture.league in self._series)
            ]
            if fits:
                late, fit = min(fits)
                yield Fit(fit, late, game)

    def find(self, fixture: Fixture, allowed: Callable[[Game, int], bool] = lambda *_: True) -> Link:
        """The one game that these teams and this start can mean."""
        for hindsight in self.passes(fixture):
            home, away = self.sides(fixture, hindsight)
            fits = [
                fit
                for fit in self.near(fixture, fixture.home, hindsight)
                if set(self.sides(fit.game.fixture, hindsight)) == {home, away}
                and allowed(fit.game, fit.closeness)
            ]
            if not fits or home == away:
                continue
            best = min(fit[:2] for fit in fits)
            (first, *rivals), known = (
                [f for f in fits if f[:2] == best],
                any(any(f.game.starts.values()) for f in fits),
            )
            late = LATE_LISTING if first.late and known else LATE_ALIAS if hindsight else 0
            if rivals:
                return Link(None, reason=SEVERAL_GAMES, late=late, closeness=first.closeness)
            return Link(
                first.game, self.sides(first.game.fixture, hindsight)[0] != home, None, late, first.closeness
            )
        return Link(None, reason=NO_GAME)

    def orient(self, link: Link, home: str, away: str) -> Link:
        """A link by id, for a row that also names the teams and may have them the other way round."""
        if link.game is None:
            return link
        own = link.game.fixture
        for hindsight in self.passes(own):
            listed, given = (
                self.sides(own, hindsight),
                self.sides(own._replace(home=home, away=away), hindsight),
            )
            if listed[0] == given[0] or listed[1] == given[1]:
                break
            if listed[0] == given[1] or listed[1] == given[0]:
                return link._replace(swapped=True, late=max(link.late, LATE_ALIAS * hindsight))
        return link._replace(swapped=False)
