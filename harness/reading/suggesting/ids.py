"""The id of each row's game, and what must be asked where the file does not tell its games apart."""

from collections import Counter, defaultdict

from harness.model.markets import SIDES
from harness.reading.suggesting.columns import MOSTLY, Profile, Profiles
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.leagues import Competition
from harness.reading.suggesting.teams import RowTeams

# A shorter id may be only the row's number, which another file would give to another game.
_OWN_ID = r".{6,}"


def ask_if_no_start(teams: RowTeams, league: Competition, draft: Draft) -> None:
    """A plain `Date` may be the day on which a model ran, and then shows games that could not be played."""
    dated = draft.columns("start")
    if not dated or dated[0].says("game start") or not teams.names():
        return
    # Entrants with no home side may well play several times a day.
    if "sides" in draft.lines and not dated[0].words.unknown:
        return
    rows = zip(dated[0].cells, teams.home, teams.away, strict=True)
    games = {(day, frozenset(pair)) for day, *pair in rows if day and all(pair)}
    played = Counter((day, team) for day, pair in games for team in pair)
    twice_a_day = sum(any(played[day, team] > 1 for team in pair) for day, pair in games)
    days = {day: n for n, day in enumerate(dict.fromkeys(dated[0].cells))}
    met = {(days[day], pair) for day, pair in games}
    # Only in baseball do most teams meet again on the next day.
    next_day = 0 if league.sport in (None, "baseball") else sum((n + 1, pair) in met for n, pair in met)
    if max(twice_a_day, next_day) <= max(0.3 * len(games), 2):
        return
    if draft.has("game"):
        draft.lines = draft.without("columns.start").lines
    else:
        question = f"the header of the game's date; {dated[0].header} seems to be some other day"
        draft.ask("columns.start", question)


def suggest_id(columns: Profiles, teams: RowTeams, draft: Draft) -> None:
    named, dated = bool(teams.names()), draft.columns("start")[:1]
    # With no teams, the days tell an id from the number of a race on its card.
    games = list(zip(teams.home, teams.away, *(() if named else (each.cells for each in dated)), strict=True))

    def one_game_each(column: Profile) -> bool:
        seen = defaultdict(set)
        for cell, game in zip(column.cells, games, strict=True):
            seen[cell].add(frozenset(game))
        single = [len(each) == 1 for cell, each in seen.items() if cell]
        return all(single) if named else sum(single) >= MOSTLY * len(single)

    found = columns.find("game id", "price", one_game_each, named=True)
    if not named:
        found += columns.find("id|game", "market", one_game_each)
    if dated:
        found = [each for each in found if each.like(_OWN_ID) or not (named or each.is_number())]
    if found:
        draft.read("game", found[0], "" if dated and named else "that your games table has these ids")
    elif not named:
        for side in SIDES:
            draft.ask(f"columns.{side}", f"the header of the {side} side; or give `game`, an id")
    # The later rounds of a cup are listed before their teams are known.
    splits = [line.sources[0] for place, line in draft.lines.items() if place.startswith("split.")]
    for column in draft.columns("game")[:1] or [*dated, *splits, *draft.columns("home|away")]:
        if not (found and dated and named) and 0 < column.whole.null_count() < len(column.whole):
            draft.put(f"leave_out.no {column.header}", {column.header: ""})
    if not (found or dated):
        draft.ask("columns.start", "the header of the game's date; if there is none, add a column")
