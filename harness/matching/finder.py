"""Finds a game by its teams and start, going only by the games of those two teams."""

from collections.abc import Callable
from typing import NamedTuple

from harness.matching.diary import Diary
from harness.matching.games import (
    LATE_ALIAS,
    LATE_LISTING,
    NO_GAME,
    SEVERAL_GAMES,
    Fixture,
    Game,
    Link,
    Number,
)
from harness.matching.teams import Teams
from harness.model.instants import A_DAY_APART, HOUR, SAME, Start, closeness

# Two games that are between these spans apart are on days that follow each other.
_DOUBLEHEADER, _SERIES = 14 * HOUR, 36 * HOUR
_NONE = Link(None, reason=NO_GAME)


class Fit(NamedTuple):
    """How well a game fits a row. The least is the best."""

    closeness: int
    # Whether it rests on a start that was listed after the game had begun.
    late: bool
    swapped: bool
    # Whether the two times differ at all.
    inexact: bool


Fits = dict[Game, Fit]


class Finder:
    def __init__(self, teams: Teams) -> None:
        self._teams = teams
        self._games = Diary[Game]()

    def enter(self, game: Game, start: Start) -> None:
        for hindsight in self._teams.passes(game.fixture):
            self._games.add(self._teams.pair(game.fixture, hindsight), start.at, game)

    def find(
        self, fixture: Fixture, number: Number | None = None, allowed: Callable[[Game], bool] | None = None
    ) -> Link:
        """The one game that these teams, this start and any number can mean."""
        for hindsight in self._teams.passes(fixture):
            if not (fits := self._fits(fixture, hindsight)):
                continue
            numbered = _with_number(fits, number) if number else _without_number(fits, fixture.start)
            if numbered is None:
                return Link(None, reason=SEVERAL_GAMES)
            if fits := {game: fit for game, fit in numbered.items() if not allowed or allowed(game)}:
                return _best(fits, hindsight)
        return _NONE

    def _fits(self, fixture: Fixture, hindsight: bool) -> Fits:
        home, away = self._teams.sides(fixture, hindsight)
        pair = self._teams.pair(fixture, hindsight)
        games = [
            game
            for game in self._games.near(pair, fixture.start.at)
            if home != away and self._teams.pair(game.fixture, hindsight) == pair
        ]
        fits = {}
        for game in games:
            fit = _fit(game, fixture.start, self._teams.sides(game.fixture, hindsight)[0] != home)
            if fit and not (fit.closeness == A_DAY_APART and self._in_a_series(game, games)):
                fits[game] = fit
        return fits

    def _in_a_series(self, game: Game, others: list[Game]) -> bool:
        """Whether the next day's game could be meant, by what had been listed when this one began."""
        league = self._teams.league(game.fixture)
        listings = (one for other in others if other is not game for one in other.listings)
        return bool(league and league.doubleheaders) or any(
            _DOUBLEHEADER < abs(one.fixture.start.at - game.due) < _SERIES
            for one in listings
            if one.sealed < game.due or not self._teams.forward
        )


def _fit(game: Game, start: Start, swapped: bool) -> Fit | None:
    """By the closest of the game's starts that were listed in time, or else of the others."""
    times = [own for own, in_time in game.starts.items() if in_time and not own.day]
    fits = [
        Fit(close, not in_time, swapped, not start.day and own != start)
        for own, in_time in game.starts.items()
        if (close := closeness(own, start)) is not None
        # Once a game has a time on its date, another time cannot match it by the date.
        and not (own.day and not start.day and any(closeness(time, own) == SAME for time in times))
    ]
    return min(fits, key=lambda fit: (fit.late, fit), default=None)


def _with_number(fits: Fits, number: Number) -> Fits | None:
    """The game with this place in its day. Times give places only if none of the day's games is missing."""
    closest = min(fits.values()).closeness
    day = [game for game, fit in fits.items() if fit.closeness == closest]
    day.sort(key=lambda game: (fits[game].late, game.fixture.start.at, game.number or (), game.index))
    if not 0 < number.among <= len(day) and any(not (game.number or game.fixture.start.day) for game in day):
        return None
    places = {game: game.number.nth if game.number else place for place, game in enumerate(day, 1)}
    return {game: fits[game] for game in day if places[game] == number.nth}


def _without_number(fits: Fits, start: Start) -> Fits | None:
    """Among games that only their numbers tell apart, a time means none, and a date an unnumbered first."""
    numbers = {game: game.number for game in fits if game.number and not game.timed}
    if not start.day:
        best = min(fits, key=fits.__getitem__)
        return None if best in numbers and numbers[best].among > 1 else fits
    if any(number.nth == 1 for number in numbers.values()):
        return fits
    return {game: fit for game, fit in fits.items() if game not in numbers}


def _best(fits: Fits, hindsight: bool) -> Link:
    best = min(fits.values())
    game, *rivals = (game for game, fit in fits.items() if fit == best)
    redirected = best.late and any(any(other.starts.values()) for other in fits)
    late = LATE_LISTING if redirected else LATE_ALIAS * hindsight
    if rivals:
        return Link(None, False, SEVERAL_GAMES, late, best.closeness)
    return Link(game, best.swapped, None, late, best.closeness)
