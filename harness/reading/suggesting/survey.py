"""What is known of a file once its games are named, for the steps that read its bets."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from harness.model.markets import THREE_WAY
from harness.model.names import fold
from harness.model.sides import AWAY, HOME, SIDE_WORDS
from harness.reading.suggesting.columns import Numbers, Profile, Profiles
from harness.reading.suggesting.evidence import Evidence, home_advantage
from harness.reading.suggesting.leagues import Competition
from harness.reading.suggesting.teams import RowTeams
from harness.reading.suggesting.words import Words, plain_side, words_in
from harness.reading.values import spellings

# A team that is named where the file does not say who played.
SOME_TEAM = "team"
# Such a name can be checked against nothing, so it must at least be written as names are.
_PROPER = re.compile(r"[^\Wa-z_][^_]*$")
_GOALS = re.compile(r"(?i)(over|under|o|u)[ _]?(\d)[._]?5")


@dataclass(frozen=True)
class Survey:
    columns: Profiles
    teams: RowTeams
    league: Competition
    evidence: Evidence
    # The name of the file.
    name: str
    # Each row's game, as far as the file names it.
    games: list[tuple[str | None, ...]]

    @property
    def title(self) -> Words:
        return words_in(self.name)

    @cached_property
    def subject(self) -> Profile | None:
        """The player whom each row is about."""
        # A file of batters names the pitchers too, and fewer of them.
        players = self.columns.find("player", "name", Profile.is_name)
        named = max(players, key=lambda each: len(each.kinds), default=None)
        others = self.columns.headed("description|name")
        people = (
            each for each in others if each.like(r"[^\W\d][^\d ]* [^\d]+") and not self.names_sides(each)
        )
        return named or next(people, None)

    @cached_property
    def _teamless(self) -> bool:
        return not self.teams.names()

    def plain_sides(self, column: Profile) -> dict[str, str]:
        """Our word for each of a column's cells that names an outcome in other words."""
        found = {cell: self._in_our_words(cell) for cell in column.kinds}
        return {cell: side for cell, side in found.items() if side and side != cell.lower()}

    def _in_our_words(self, cell: str) -> str | None:
        # Programs write a line of goals with no point in it.
        if goals := self.league.draws and _GOALS.fullmatch(cell):
            return f"{goals[1]} {goals[2]}.5".lower()
        return self.teams.own_word(cell) or plain_side(cell, self.teams.sides)

    def _side(self, cell: str, home: str | None, away: str | None) -> str:
        # Where the sport is not known, `over25` could be 2.5 or 25.
        if self.league.draws is None and cell.isalnum() and _GOALS.fullmatch(cell):
            return ""
        name = spellings.pick(spellings.priced(self._in_our_words(cell) or cell)[0])[0]
        teams = {HOME: home or "", AWAY: away or ""}

        def known(team: str) -> str:
            return self.league.teams.get(fold(team), fold(team))

        same = [side for side, team in teams.items() if known(team) in (known(name), known(cell))]
        word = (
            SIDE_WORDS.get(name.lower())
            or spellings.ANSWERS.get(name.lower())
            or plain_side(name, self.teams.sides)
        )
        if same or word:
            return same[0] if same else word or ""
        # `Bills` is `Buffalo Bills`.
        within = [side for side, team in teams.items() if f" {name.lower()} " in f" {team.lower()} "]
        return within[0] if len(within) == 1 else SOME_TEAM if self._teamless and _PROPER.match(name) else ""

    def sides(self, column: Profile) -> NDArray[np.str_]:
        """The outcome that each row names under this column, or a blank."""
        rows = list(zip(column.cells, self.teams.home, self.teams.away, strict=True))
        found = {row: self._side(row[0], *row[1:]) if row[0] else "" for row in set(rows)}
        return np.array([found[row] for row in rows])

    def home_wins(self, column: Profile) -> Numbers:
        """1 where it names the home side, and -1 where the away side."""
        sides = self.sides(column)
        return np.select([sides == HOME, sides == AWAY], [1.0, -1.0], np.nan)

    def direction(self, values: Numbers) -> int:
        """1 if these margins are above zero when the home side is the better, -1 if below, 0 if unshown."""
        once = list({game: row for row, game in enumerate(self.games)}.values())
        return self.evidence.direction(values) or (home_advantage(values[once]) if self.teams.hosted else 0)

    def names_sides(self, column: Profile) -> bool:
        """Whether a good part of its cells are one of their row's teams, or a word for one."""
        return bool(np.isin(self.sides(column), THREE_WAY).sum() > len(column.filled) / 4)
