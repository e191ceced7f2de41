"""Who plays in each row, and which of them is at home."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from operator import ne

from harness.model.markets import SIDES
from harness.model.sides import AWAY, DRAW, HOME, NO_SIDES, SIDE_WORDS
from harness.reading.layouts.headers import AT, MATCHUPS, matchup_mark, words_of
from harness.reading.suggesting.columns import Profile, Profiles
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.words import OF_A_BOOK, plain_side, words_in
from harness.reading.values.outcomes import WITH_DRAW

# The words by which files tell two entrants apart when neither is at home.
_PAIRS = [
    (first.split(), second.split())
    for first, second in (
        ("1", "2"),
        ("a", "b"),
        ("one", "two"),
        ("red r", "blue b"),
        ("winner w", "loser l"),
        ("favorite favourite fav", "underdog dog"),
        ("team fighter", "opponent opp"),
        ("pick selection", "opponent opp"),
    )
]
_VISITING = ["away", "a", "@", "at", "road", "v"]


@dataclass(frozen=True)
class RowTeams:
    # Row by row. In a file with a row a team, `home` is the row's own.
    home: list[str | None]
    away: list[str | None]
    # The words of this file's headers that stand for the two.
    sides: dict[str, str] = field(default_factory=dict)
    # The column of the team that each row is about, if the file has one.
    own: Profile | None = None
    # Whether the file says which of the two is at home.
    hosted: bool = False

    def names(self) -> set[str]:
        return set(filter(None, [*self.home, *self.away]))

    def own_word(self, cell: str) -> str | None:
        """The side that a cell such as `B`, `Red` or `team_a` names as this file's headers do."""
        words = [word for word in words_of(cell).split() if word not in ("team", "player", "fighter", "win")]
        side = self.sides.get(words[0]) if len(words) == 1 and cell not in (*self.home, *self.away) else None
        return side if side in SIDES else None


def _named(columns: Profiles, side: str) -> list[Profile]:
    found = columns.find(side, "team name player id", lambda each: each.is_name() and not each.like("@|vs.?"))
    return sorted(
        (each for each in found if each.says("team") or not each.says("player")),
        key=lambda each: each.says("id"),
    )


def _has_draws(columns: Profiles) -> bool:
    allows = f"prob percent price notation model {OF_A_BOOK}"
    return bool(columns.find("draw", allows, lambda each: each.is_number() and not each.is_count()))


def _hosted(columns: Profiles, draft: Draft, home: Profile, away: Profile, check: str = "") -> RowTeams:
    draft.read(HOME, home, check)
    draft.read(AWAY, away)
    sides = {"1": HOME, "2": AWAY} if _has_draws(columns) else {}
    return RowTeams(home.cells, away.cells, sides, hosted=True)


def _two_columns(columns: Profiles, draft: Draft) -> RowTeams | None:
    homes, aways = _named(columns, HOME), _named(columns, AWAY)
    return _hosted(columns, draft, homes[0], aways[0]) if homes and aways else None


def _headed_alike(columns: Profiles, draft: Draft) -> RowTeams | None:
    """Where nothing else names the game: two columns of names whose headers differ only in the side."""
    if columns.find("game id", named=True):
        return None
    homes, aways = (columns.find(side, "team name id", Profile.is_name, named=True) for side in SIDES)
    for home, away in product(homes, aways):
        if home.words.unknown == away.words.unknown and all(map(ne, home.filled, away.filled)):
            return _hosted(columns, draft, home, away, "that these are the teams")
    return None


def _halves(cell: str | None) -> list[str | None]:
    if not (cell and (mark := matchup_mark(cell))):
        return [None, None]
    halves: list[str | None] = [*map(str.strip, re.split(re.escape(mark), cell, maxsplit=1, flags=re.I))]
    return halves[::-1] if mark in AT else halves


def _one_column(columns: Profiles, draft: Draft) -> RowTeams | None:
    def fits(column: Profile) -> bool:
        return column.mostly(matchup_mark) and not column.like(r".*\([+-]?\d.*")

    column = columns.first("", "game team name id", fits, named=True)
    if not column:
        return None
    marks = list(dict.fromkeys(filter(None, map(matchup_mark, column.kinds))))
    forms = list(dict.fromkeys(MATCHUPS[mark] for mark in marks))
    place, versus = f"split.{column.header}", [mark for mark in marks if mark not in AT]
    draft.put(place, forms[0] if len(forms) == 1 else forms, column)
    words = {cell.lower() for each in columns.all if len(each.kinds) < 50 for cell in each.kinds}
    drawn = words & {DRAW, WITH_DRAW} or _has_draws(columns)
    # Where there are draws the host is named first. In American sports it is as often second.
    if versus and (drawn or len(versus) < len(marks)):
        draft.put(place, draft.lines[place].value, column, check="that the home side is named first")
    elif versus:
        draft.put("sides", NO_SIDES, check="delete this line if the home side is named first")
    home, away = zip(*map(_halves, column.cells), strict=True)
    return RowTeams(list(home), list(away), {"1": HOME, "2": AWAY} if versus else {}, hosted=not versus)


def ask_who_is_home(columns: Profiles, teams: RowTeams, draft: Draft) -> None:
    """Two entrants need no home side until a column that is read speaks of one."""
    cells = [cell for each in draft.columns("outcome|winner") if not each.is_flag() for cell in each.kinds]
    worded = {HOME, AWAY} & {_side_word(cell) for cell in cells if not teams.own_word(cell)}
    splits = [place for place in draft.lines if place.startswith("split.")]
    headed = splits and any({HOME, AWAY} & words_in(each.header).meanings for each in draft.columns(".*"))
    if "sides" not in draft.lines or not (worded or headed) or _has_draws(columns):
        return
    draft.lines = draft.without("sides|games").lines
    if splits:
        form = draft.lines[splits[0]].value
        first = form if isinstance(form, str) else next(iter(form))
        draft.ask(splits[0], f"`{first}` or `{' '.join(first.split()[::-1])}`", first)
    else:
        choices = " or ".join(each.header for each in draft.columns(f"{HOME}|{AWAY}"))
        draft.ask(f"columns.{HOME}", f"{choices}, whichever is at home; the other is `away`")


def _side_word(cell: str) -> str | None:
    return SIDE_WORDS.get(cell.lower()) or plain_side(cell)


def _site(columns: Profiles) -> Iterator[tuple[Profile, list[str]]]:
    """The columns that say whether a row's team is at home, each with the values that mean it is not."""
    for column in columns.find("site|home|pick", "away team game"):
        if column.like("|".join(["home|h|vs[.]?", *_VISITING])):
            yield column, [cell for cell in column.kinds if cell.lower() in _VISITING] or [AWAY]
        elif column.is_flag() and column.says("home") and not column.says("away"):
            yield column, ["0", "false", "no"]
    # Some tables leave this column with no header, and blank for the team at home.
    for column in columns.find("", "", lambda each: "@" in each.kinds and each.like("@|n|vs[.]?"), True):
        yield column, ["@"]


def _no_host(columns: Profiles, draft: Draft) -> RowTeams | None:
    for first, second in _PAIRS:
        sides = dict.fromkeys(first, HOME) | dict.fromkeys(second, AWAY)
        renamed = columns.with_sides(sides)
        # `Fighter` alone is the first entrant, but `Fighter A` is told by its letter.
        one, other = (
            [
                each
                for each in renamed.find(side, "team name player prob", Profile.is_name)
                if set(words) & set(words_of(each.header).split())
            ]
            for side, words in ((HOME, first), (AWAY, second))
        )
        if not (one and other):
            continue
        draft.read(HOME, one[0])
        draft.read(AWAY, other[0])
        a_row_each = "opponent" in second
        # `Pick Odds` is still the pick's price, and not a side's.
        sides = {} if "pick" in first else sides
        # Where the entrants are players, `Player 1 Odds` is no prop.
        sides |= {"player": "team"} if one[0].says("player") else {}
        if a_row_each and (site := next(_site(columns), None)):
            draft.put("visiting", {site[0].header: site[1]}, site[0])
            return RowTeams(one[0].cells, other[0].cells, own=one[0])
        draft.put("sides", NO_SIDES, check="the file does not say that either is at home")
        # Where there are draws, the first team is called the home side even on neutral ground.
        unhosted = {} if _has_draws(columns) and not a_row_each else {HOME: "other", AWAY: "other"}
        return RowTeams(one[0].cells, other[0].cells, unhosted | sides, one[0] if a_row_each else None)
    return None


def suggest_teams(columns: Profiles, draft: Draft) -> RowTeams:
    nobody: list[str | None] = [None] * len(columns.all[0].cells)
    ways = (_two_columns, _one_column, _no_host, _headed_alike)
    found = next(filter(None, (way(columns, draft) for way in ways)), None)
    if not found:
        return RowTeams(nobody, nobody)
    # `Win`, `Draw` and `Loss` are told from the first team's side.
    told = replace(found, sides=found.sides | {"win": HOME, "loss": AWAY, "lose": AWAY})
    allows = "prob percent price model"
    named, lost = (
        columns.with_sides(each.sides).find(AWAY, f"{allows} team win", Profile.is_number)
        for each in (found, told)
    )
    return told if _has_draws(columns) and lost and not named else found
