"""Finds a game by its teams and start.

In a forward protocol, whatever was sealed before the start is tried first. So a later alias or listing
can make a match, which is then marked as late, but can never break one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.matching.games import (
    LATE_ALIAS,
    LATE_LISTING,
    NO_GAME,
    SEVERAL_GAMES,
    Fixture,
    Game,
    Link,
    Number,
    number_in,
)
from harness.matching.names import Names
from harness.model.instants import DAY, HOUR, NEVER, NEXT_DAY, SAME, Start, closeness


class Fit(NamedTuple):
    closeness: int
    # Whether it rests on a start that was listed after the game had begun.
    late: bool
    game: Game


def _timed_since(game: Game, date: Start) -> bool:
    """Whether a game got a time on this date before it began, which then says more than the date does."""
    return any(
        in_time and not one.day and closeness(one, date) == SAME for one, in_time in game.starts.items()
    )


def _one_of_two_by_number(game: Game) -> bool:
    numbers = filter(None, map(number_in, game.ids))
    return any(number.among > 1 for number in numbers) and all(start.day for start in game.starts)


def _places(fits: list[Fit], among: int) -> dict[Fit, int | None]:
    """The number in its day of each game that fits best. Times give numbers only if none is missing."""
    closest = min(fit.closeness for fit in fits)
    day = sorted(
        (f for f in fits if f.closeness == closest),
        key=lambda f: (f.late, f.game.fixture.start.at, f.game.index),
    )
    places: dict[Fit, int | None] = {}
    for rank, fit in enumerate(day, 1):
        own = next(filter(None, map(number_in, fit.game.ids)), None)
        places[fit] = (
            own.nth if own else rank if 0 < among <= len(day) or fit.game.fixture.start.day else None
        )
    return places


class Finder:
    def __init__(self, names: Names, forward: bool, without_overrides: bool) -> None:
        self.names, self.forward, self.without_overrides = names, forward, without_overrides
        # Each league's teams, by key.
        self.teams: dict[str, dict[str, str]] = defaultdict(dict)
        self._by_team: dict[tuple[str, str, int], list[Game]] = defaultdict(list)
        self._sides: dict[tuple[Fixture, bool], tuple[str, str]] = {}
        # Leagues in which two teams meet on consecutive days, so that a date cannot be a day out, with
        # the moment from which that holds.
        self._series: dict[str, int] = {}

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

    def enter(self, game: Game, start: Start, sealed: int) -> None:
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
                self._series[fixture.league] = sealed if self.without_overrides else 0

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
                and not (fit == NEXT_DAY and self._series.get(fixture.league, NEVER) < max(game.due, 1))
                and not (start.day and not fixture.start.day and _timed_since(game, start))
            ]
            if fits:
                late, fit = min(fits)
                yield Fit(fit, late, game)

    def find(
        self,
        fixture: Fixture,
        number: Number | None = None,
        allowed: Callable[[Game, int], bool] = lambda *_: True,
    ) -> Link:
        """The one game that these teams and this start can mean."""
        for hindsight in self.passes(fixture):
            home, away = self.sides(fixture, hindsight)
            near = self.near(fixture, fixture.home, hindsight)
            fits = [fit for fit in near if set(self.sides(fit.game.fixture, hindsight)) == {home, away}]
            if number and fits:
                if None in (places := _places(fits, number.among)).values():
                    return Link(None, reason=SEVERAL_GAMES)
                fits = [fit for fit, nth in places.items() if nth == number.nth]
            ranked = [
                ((fit.closeness, fit.late, self.sides(fit.game.fixture, hindsight)[0] != home), fit.game)
                for fit in fits
                if allowed(fit.game, fit.closeness)
            ]
            if not ranked or home == away:
                continue
            best = close, listed_late, swapped = min(rank for rank, _ in ranked)
            game, *rivals = (game for rank, game in ranked if rank == best)
            # A time cannot say which of a day's numbered games it means.
            unsure = not (number or fixture.start.day) and _one_of_two_by_number(game)
            known = any(any(other.starts.values()) for _, other in ranked)
            late = LATE_LISTING if listed_late and known else LATE_ALIAS if hindsight else 0
            return (
                Link(None, False, SEVERAL_GAMES, late, close)
                if rivals or unsure
                else Link(game, swapped, None, late, close)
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
