"""The aliases that would match rows which are unmatched now. None is used until the author accepts it."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from harness.matching.aliases import EVERY_LEAGUE
from harness.matching.games import NO_GAME, OTHER_TEAMS, UNKNOWN_LEAGUE, UNKNOWN_SIDE, UNKNOWN_WINNER, Fixture
from harness.matching.likeness import Lookalikes, alike
from harness.matching.sample import Sample
from harness.model.names import fold


class Suggestion(NamedTuple):
    league: str
    alias: str
    name: str
    # Whether both a game and the names themselves point to it.
    likely: bool

    @property
    def command(self) -> str:
        words = self[:3]
        return shlex.join(["harness", "alias", *["--"] * any(w.startswith("-") for w in words), *words])


def agreed(suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """Those that are fit to accept in bulk: likely, and the only such meaning of their spelling."""
    likely = {(one.league, fold(one.alias), fold(one.name)): one for one in suggestions if one.likely}
    meanings = Counter(key[:2] for key in likely)
    return sorted(one for key, one in likely.items() if meanings[key[:2]] == 1)


def among(league: str, name: str, known: Sequence[str]) -> list[Suggestion]:
    """The one of a game's own names that this one may be."""
    if like := [other for other in known if alike(name, other)]:
        return [Suggestion(league, name, like[0], likely=True)] if len(like) == 1 else []
    return [Suggestion(league, name, other, _a_slip(name, other)) for other in _nearest(name, known)]


def _a_slip(name: str, other: str) -> bool:
    return bool(get_close_matches(fold(name), [fold(other)], cutoff=0.88))


def _nearest(name: str, known: Sequence[str]) -> list[str]:
    spellings = {fold(other): other for other in known}
    within = [key for key in spellings if fold(name) in key or key in fold(name)]
    return [
        spellings[key]
        for key in (within if len(within) == 1 else get_close_matches(fold(name), spellings, 1))
    ]


class TeamNames:
    def __init__(self, sample: Sample) -> None:
        self._sample, self._schedule, self._teams = sample, sample.schedule, sample.schedule.teams
        # Each league's teams, by key.
        self._known: dict[str, dict[str, str]] = defaultdict(dict)
        for fixture in (game.fixture for game in self._schedule.games if game.fixture.home):
            self._known[fixture.league].update(
                zip(self._teams.sides(fixture, True), fixture[2:], strict=True)
            )
        self._lookalikes = Lookalikes(name for teams in self._known.values() for name in teams.values())

    def for_row(self, row: Mapping[str, Any], guess: bool) -> list[Suggestion]:
        """With `guess`, the nearest spelling in the league is offered where no game points to one."""
        reason, sealed = row["reason"], self._sample.sealed
        if reason in (UNKNOWN_SIDE, UNKNOWN_WINNER) and row.get("written") and row["index"] is not None:
            own = self._schedule.games[row["index"]].fixture
            return among(sealed.leagues[own.league], row["written"], own[2:]) if own.home else []
        if reason == OTHER_TEAMS and row["home"] and (game := self._schedule.by_id[row["game"]].game):
            return list(self._against(game.fixture, [row["home"], row["away"]]))
        if reason not in (UNKNOWN_LEAGUE, NO_GAME) or not (row["start"] and row["home"] and row["league"]):
            return []
        given = row["league"], row["start"], row["home"], row["away"]
        if reason == UNKNOWN_LEAGUE:
            return [Suggestion(EVERY_LEAGUE, row["league"], self._sample.league_meant(*given) or "", True)]
        return self._for_fixture(sealed.fixture(*given), guess)

    def _for_fixture(self, fixture: Fixture, guess: bool) -> list[Suggestion]:
        """By a game then between teams of like names, or else by the opponent of the team that is known."""
        _, _, home, away = fixture
        known = self._known[fixture.league]
        games = [
            game.fixture
            for name in (home, away, *self._lookalikes.of(home))
            for game in self._schedule.games_of(fixture, name, loosely=True)
        ]
        like = {
            own
            for own in games
            if self._teams.resembles(own, home, away, True) or self._teams.resembles(own, away, home, True)
        }
        if like:
            return [one for own in sorted(like) for one in self._against(own, [home, away])]
        league = self._sample.sealed.leagues[fixture.league]
        unknown = [name for name in (home, away) if self._teams.key(fixture, name, True) not in known]
        if len(unknown) == 1 and games:
            return list(
                self._against(min(games, key=lambda own: abs(own.start.at - fixture.start.at)), [home, away])
            )
        nearest = ((name, _nearest(name, [*known.values()])) for name in unknown if guess)
        return [Suggestion(league, name, other, False) for name, others in nearest for other in others]

    def _against(self, own: Fixture, names: list[str]) -> Iterator[Suggestion]:
        """Each name that is neither of a game's teams, as one of its teams that the row leaves out."""
        league = self._sample.sealed.leagues[own.league]
        given = {self._teams.key(own, name, True): name for name in names}
        listed = dict(zip(self._teams.sides(own, True), own[2:], strict=True))
        spare = [team for key, team in listed.items() if key not in given]
        for name in (name for key, name in given.items() if key not in listed):
            only = [Suggestion(league, name, team, False) for team in spare if len(spare) == 1]
            yield from among(league, name, spare) or only
