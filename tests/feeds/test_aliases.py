import csv
import json
from pathlib import Path

import pytest

from harness.feeds.leagues import CODES
from harness.matching import aliases
from harness.matching.aliases import league_named
from harness.model.leagues import LEAGUES
from harness.model.names import fold

TEAMS = {"nfl": 32, "nba": 30, "wnba": 20, "mlb": 30, "nhl": 33, "afl": 18, "mls": 30, "ncaab": 365}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def meanings(league):
    return {fold(alias): name for alias, name in aliases.spellings(league).items()}


@pytest.mark.parametrize("file", sorted(Path(aliases.__file__).parent.glob("tables/*")), ids=lambda f: f.stem)
def test_no_file_has_a_spelling_twice(file):
    spelt = [fold(name) for line in file.read_text("utf-8").splitlines() for name in line.split(" | ")]
    assert len(spelt) == len(set(spelt))


@pytest.mark.parametrize("league", [*LEAGUES, "*"])
def test_every_listed_league_has_a_table_in_which_each_name_means_itself(league):
    table = list(csv.DictReader(aliases.table(league).decode().splitlines()))
    known = meanings(league)
    assert {row["league"] for row in table} == {league}
    assert all(known[fold(row["name"])] == row["name"] for row in table)


def test_each_league_has_its_number_of_franchises():
    assert {league: len(set(meanings(league).values())) for league in TEAMS} == TEAMS


@pytest.mark.parametrize("league", ["kabaddi", "leagues", "../aliases/nfl", ""])
def test_other_leagues_have_no_table(league):
    assert aliases.table(league) is None


@pytest.mark.parametrize(
    ("league", "names"),
    [
        ("nfl", ["OAK", "LV", "Raiders", "Oakland Raiders"]),
        ("nfl", ["STL", "LA", "LAR", "Los Angeles Rams"]),
        ("nfl", ["Redskins", "WSH", "Washington Football Team", "Washington Commanders"]),
        ("nba", ["LA Clippers", "Los Angeles Clippers"]),
        ("mlb", ["Cleveland Indians", "Guardians"]),
        ("nhl", ["Montréal Canadiens", "MTL"]),
        ("afl", ["GWS", "Greater Western Sydney Giants"]),
        ("epl", ["Nott'm Forest", "Nottingham Forest"]),
        ("league-one", ["Wimbledon", "AFC Wimbledon"]),
        ("bundesliga", ["1. FC Köln", "FC Cologne", "FC Koln"]),
        ("la-liga-2", ["Real Sociedad B", "Real Sociedad II", "Sociedad B"]),
        ("ucl", ["Sporting Lisbon", "Sporting CP"]),
        ("mls", ["Los Angeles FC", "LAFC"]),
        ("ncaab", ["Michigan St Spartans", "Michigan State Spartans", "Michigan State"]),
        ("ncaaf", ["UMass Minutemen", "Massachusetts Minutemen"]),
    ],
)
def test_moves_and_renames_are_one_team(league, names):
    assert len({meanings(league)[fold(name)] for name in names}) == 1


@pytest.mark.parametrize(
    ("league", "name"),
    [("nfl", "New York"), ("nfl", "Los Angeles"), ("nba", "LA"), ("mlb", "Chicago"), ("epl", "Manchester")],
)
def test_a_name_of_two_franchises_is_left_out(league, name):
    assert fold(name) not in meanings(league)


def test_each_publishers_code_for_a_league_is_one_of_its_aliases():
    for league, (odds_api, espn, football_data) in CODES.items():
        codes = {odds_api, espn and espn.split("/")[1], football_data} - {None, "USA"}
        assert {league_named(code) for code in codes if not code.endswith("_")} <= {league}


@pytest.mark.parametrize(
    ("league", "file", "columns", "teams"),
    [
        ("nfl", "nflverse/games.csv", ["home_team", "away_team"], 32),
        ("nfl", "fivethirtyeight/nfl_games.csv", ["team1", "team2"], 32),
        ("nfl", "fivethirtyeight/nfl_elo_2012-2021_subset.csv", ["team1", "team2"], 32),
        ("nba", "fivethirtyeight/nba_games.csv", ["team1", "team2"], 30),
        ("mlb", "fivethirtyeight/mlb_games.csv", ["team1", "team2"], 30),
        ("nhl", "fivethirtyeight/nhl_games.csv", ["team1", "team2"], 32),
        ("epl", "fivethirtyeight/spi_matches.csv", ["team1", "team2"], 29),
        ("afl", "squiggle/squiggle_games.csv", ["home_team", "away_team"], 18),
        ("afl", "squiggle/squiggle_tips.csv", ["tip"], 18),
        ("afl", "squiggle/games_2024.json", ["hteam", "ateam"], 18),
    ],
)
def test_every_team_in_the_real_files_resolves(shared, league, file, columns, teams):
    path, known = shared / "data" / file, meanings(league)
    table = json.loads(path.read_bytes())["games"] if path.suffix == ".json" else rows(path)
    ours = [row for row in table if league_named(row.get("league", league)) == league]
    names = {row[column] for row in ours for column in columns} - {""}
    assert [name for name in names if fold(name) not in known] == []
    assert len({known[fold(name)] for name in names}) == teams
