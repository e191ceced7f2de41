"""Games, the rows that list them, and a row's link to one."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from harness.model.instants import NEVER, SAME, Start, moment_of
from harness.model.names import fold

# Why a row is unmatched. A report counts rows under the first sentence.
UNKNOWN_ID = "No sealed game has this id."
UNKNOWN_LEAGUE = "No sealed game has this league, though one in the sample has these teams."
UNKNOWN_SIDE = "Its outcome is neither of the game's teams."
UNKNOWN_WINNER = "Its winner is neither of the two who played."
NO_HOME_SIDE = "It says home or away where there is no home side. Name the entrant, or give both names."
OTHER_TEAMS = "Its id is sealed for other teams. If an opponent was replaced, give the game a new id."
NO_GAME = "No game has these teams at about this time."
SEVERAL_GAMES = "Two games could fit. Give its id or its start time."
SEVERAL_TIMES = "Its file has two times for one listed game. List both games in one file."
SEVERAL_RESULTS = "Its file has two different results for one game. Keep the right one."
# The kinds of entry that can decide a match after the start. 0 is none.
LATE_ALIAS, LATE_LISTING = 1, 2


class Fixture(NamedTuple):
    league: str
    start: Start
    # Both are empty in an event with no teams.
    home: str
    away: str


class Number(NamedTuple):
    """A game's place in its day."""

    nth: int
    # How many games the file's own numbers show that day. 0 if it is merely the order of its rows.
    among: int


def number_in(game: str | None) -> Number | None:
    """The number in an id that was made up, on reading, to keep a doubleheader's dates apart.

    >>> [number_in(game) for game in ("~mlb-2022-08-02-mets-at-reds-game1of2", "~a-at-b-2", "g-2")]
    [Number(nth=1, among=2), Number(nth=2, among=0), None]
    """
    found = game and game[0] == "~" and re.search(r"-(game)?(\d+)(?:of(\d))?$", game)
    return Number(int(found[2]), int(found[3] or found[2]) if found[1] else 0) if found else None


def is_official(game: str | None) -> bool:
    """Whether this id is one that a source gave."""
    return game is not None and game[0] != "~"


class Source(NamedTuple):
    """Files that agree in all of this are taken to be one source, which spells each team in one way."""

    format: str
    has_ids: bool
    has_prices: bool


class Listing(NamedTuple):
    """One row of the games table."""

    row: int
    entry: int
    sealed: int
    id: str | None
    fixture: Fixture
    number: Number | None
    source: Source
    # Whether it has no id and only came along with a price or a result.
    incidental: bool
    # Whether a publisher's feed gave it.
    published: bool
    no_home_side: bool

    @property
    def official(self) -> bool:
        return self.source.has_ids

    @property
    def name(self) -> str:
        """Its id, or one that is made of its start and teams."""
        if self.id:
            return self.id
        _, start, home, away = self.fixture
        when = date.fromordinal(start.day) if start.day else f"{moment_of(start.at):%Y-%m-%dT%H%M}"
        return f"{when}-{fold(away)}-at-{fold(home)}"


@dataclass(eq=False)
class Game:
    index: int
    id: str
    fixture: Fixture
    no_home_side: bool
    # The latest start that was listed before the one before it had come.
    due: int
    number: Number | None = None
    listings: list[Listing] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    # Every start that it has had, and whether that was listed in time.
    starts: dict[Start, bool] = field(default_factory=dict)
    first_sealed: int = NEVER
    # Whether an alias sealed after the start joined a second source's game to it.
    joined_late: bool = False
    # Whether it was one game with another until a row sealed after the start told them apart.
    split_late: bool = False

    @property
    def foreseen(self) -> bool:
        """Whether it was listed before its start, or else by a publisher."""
        return any(self.starts.values()) or any(one.published for one in self.listings)

    @property
    def timed(self) -> bool:
        """Whether it began with a time, or got one before it started."""
        return not self.fixture.start.day or any(ok and not start.day for start, ok in self.starts.items())

    @property
    def title(self) -> str:
        return title(self.fixture.home, self.fixture.away, self.no_home_side) or self.id

    def start_at(self, moment: int) -> Start:
        """That start as it was given: a time, or only a date."""
        return next((start for start in self.starts if start.at == moment), None) or Start(moment)


def title(home: str | None, away: str | None, no_home_side: bool = False) -> str:
    """
    >>> title("Bills", "Jets"), title("Alcaraz", "Sinner", no_home_side=True), title(None, None)
    ('Jets at Bills', 'Alcaraz v Sinner', '')
    """
    return "" if not (home and away) else f"{home} v {away}" if no_home_side else f"{away} at {home}"


class Link(NamedTuple):
    """What a row refers to: a game, or the reason why there is none."""

    game: Game | None
    # None if there is no home side, and the row does not say which entrant it puts first.
    swapped: bool | None = False
    reason: str | None = None
    late: int = 0
    closeness: int = SAME
