"""Games, the rows that list them, and a row's link to one."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.model.instants import NEVER, SAME, Start

UNKNOWN_ID = "No sealed game has this id."
UNKNOWN_LEAGUE = "No sealed game has this league, though one in the sample has these teams."
UNKNOWN_SIDE = "Its outcome is neither of the game's teams."
NO_GAME = "No game has these teams at about this time."
SEVERAL_GAMES = "Two games could fit. Give its id or its start time."
SEVERAL_TIMES = "Its file has two times for one listed game. List both games in one file."
# The kinds of entry that can decide a match after the start. 0 is none.
LATE_ALIAS, LATE_LISTING = 1, 2

PLACEHOLDERS = {"tbd", "tba", "tbc"}


class Fixture(NamedTuple):
    league: str
    start: Start
    # Both are empty in an event with no teams.
    home: str
    away: str


class Number(NamedTuple):
    """A game's place in its day, from an id that the reader made up."""

    nth: int
    # How many games the file's own numbers show that day. 0 if it is merely the order of its rows.
    among: int


def number_in(game: str | None) -> Number | None:
    """
    >>> [number_in(game) for game in ("~mlb-2022-08-02-mets-at-reds-game1of2", "~a-at-b-2", "g-2")]
    [Number(nth=1, among=2), Number(nth=2, among=0), None]
    """
    found = game and game[0] == "~" and re.search(r"-(game)?(\d+)(?:of(\d))?$", game)
    return Number(int(found[2]), int(found[3] or found[2]) if found[1] else 0) if found else None


class Source(NamedTuple):
    """Listings that agree in all of this are taken to come from one source."""

    format: str
    has_ids: bool
    home: str
    away: str


class Kind(NamedTuple):
    """Batches that agree in all of this are taken to spell teams alike."""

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
    source: Source
    # Whether it has no id and only came along with a price or a result.
    incidental: bool
    kind: Kind
    # Whether a publisher's feed gave it.
    published: bool

    @property
    def official(self) -> bool:
        # An id that starts with ~ was made up by the reader to keep a doubleheader apart.
        return self.id is not None and self.id[0] != "~"


@dataclass(eq=False)
class Game:
    index: int
    id: str
    fixture: Fixture
    # The latest start that was listed before the one before it had come.
    due: int
    listings: list[Listing] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    # Every start ever listed, and whether it was listed in time.
    starts: dict[Start, bool] = field(default_factory=dict)
    sources: set[Source] = field(default_factory=set)
    entries: set[int] = field(default_factory=set)
    first_sealed: int = NEVER
    # Whether an alias sealed after the start joined a second source's game to it.
    joined_late: bool = False

    @property
    def foreseen(self) -> bool:
        """Whether it was listed before its start, or else by a publisher."""
        return any(self.starts.values()) or any(one.published for one in self.listings)


class Link(NamedTuple):
    """What a row refers to: a game, or the reason why there is none."""

    game: Game | None
    swapped: bool = False
    reason: str | None = None
    late: int = 0
    closeness: int = SAME
