"""The built-in layouts, on made-up rows in each publisher's shape and on the real files."""

import json

import pandas as pd
import polars as pl
import pytest

PRICE = "book label market outcome line price"


def test_nflverse_games(reading, rows):
    text = """
        game_id,season,game_type,week,gameday,gametime,away_team,away_score,home_team,home_score,result,\
away_moneyline,home_moneyline,spread_line,away_spread_odds,home_spread_odds,total_line,under_odds,over_odds
        2027_01_A_B,2027,REG,1,2027-09-09,20:20,A,17,B,24,7,150,-200,3.5,100,-125,44.5,-125,100
        2027_02_B_A,2027,REG,2,2027-09-16,,B,NA,A,NA,NA,100,-125,,,,,,
    """
    result = reading(text)
    assert result.tables["games"].select("start", "game_type").rows() == [
        ("2027-09-10T00:20:00Z", "REG"),
        ("2027-09-16-04:00", "REG"),
    ]
    assert "result" not in result.tables["games"].columns
    assert result.tables["results"].select("home_score", "away_score").rows() == [(24, 17)]
    assert [row[1:] for row in rows(text, "prices", PRICE)] == [
        ("close", "moneyline", "home", None, 1.5),
        ("close", "moneyline", "away", None, 2.5),
        ("close", "spread", "home", -3.5, 1.8),
        ("close", "spread", "away", 3.5, 2.0),
        ("close", "total", "over", 44.5, 2.0),
        ("close", "total", "under", 44.5, 1.8),
        ("pre", "moneyline", "home", None, 1.8),
        ("pre", "moneyline", "away", None, 2.0),
    ]
    assert "CC BY" in result.credit


def test_nflverse_stats_add_up_and_keep_namesakes_apart(rows):
    text = """
        player_id,player_display_name,game_id,passing_yards,rushing_yards
        00-1,Al Bee,g1,250,−3
        00-2,Cy Dee,g1,0,40
        00-3,Cy Dee,g1,0,0
        ,,g1,0,0
    """
    found = {row[:2]: row[2] for row in rows(text, "stats", "subject market value", format="nflverse")}
    assert found["Al Bee", "player_pass_yds"] == 250
    assert found["Al Bee", "player_pass_rush_yds"] == 247
    assert {subject for subject, _ in found} == {"Al Bee", "Cy Dee (00-2)", "Cy Dee (00-3)"}


def test_nflverse_snaps(rows):
    text = "game_id,player,offense_snaps,defense_snaps,st_snaps\ng1,Al,0,0,3\ng1,Cy,0,0,0\n"
    assert rows(text, "stats", "market subject played") == [("*", "Al", True), ("*", "Cy", False)]


def test_football_data_of_each_era(reading, rows):
    old = """
        Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,HC,VCH,BbAH,BbAHh,BbAvAHA,,
        E0,03/08/05,A,B,2,1,7,1.5,17,-0.5,2.1,,
    """
    assert rows(old, "results", "league start home_score") == [("e0", "2005-08-03+01:00", 2)]
    assert rows(old, "prices", PRICE) == [
        ("betvictor", "pre", "1x2", "home", None, 1.5),
        ("avg", "pre", "spread", "away", 0.5, 2.1),
    ]
    new = """
        Div,Date,Time,HomeTeam,AwayTeam,PSD,VCCH,PC<2.5,AHh,AHCh,PCAHH,MaxA
        E0,03/08/2025,20:00,A,B,3.4,1.6,1.9,-0.5,-0.75,2.05,0
    """
    assert reading(new).withheld
    assert rows(new, "games", "start") == ["2025-08-03T19:00:00Z"]
    assert rows(new, "prices", PRICE) == [
        ("pinnacle", "pre", "1x2", "draw", None, 3.4),
        ("betvictor", "close", "1x2", "home", None, 1.6),
        ("pinnacle", "close", "total", "under", 2.5, 1.9),
        ("pinnacle", "close", "spread", "home", -0.75, 2.05),
    ]


@pytest.mark.parametrize(
    ("header", "cells", "label"),
    [("HG,AG,AvgCH", "1,0,2.1", "close"), ("HG,AG,AvgH", "1,0,2.1", "close"), ("AvgH", "2.1", "pre")],
)
@pytest.mark.parametrize("format", [None, "football-data"])
def test_football_data_extra_leagues(rows, header, cells, label, format):
    text = f"Country,League,Date,Time,Home,Away,{header}\nBrazil,Serie A,26/10/2025,01:30,A,B,{cells}\n"
    found = rows(text, "prices", "league start label", format=format)
    assert found == [("brazil serie a", "2025-10-26T00:30:00Z", label)]


def test_fivethirtyeight_draws_and_knockouts(rows):
    text = """
        season,league,date,team1,team2,prob1,prob1_outcome,probtie,probtie_outcome,prob2,prob2_outcome
        2030,Cup,2030-06-14,A,B,0.5,0.0,0.3,1.0,0.2,0.0
        2030,Cup,2030-07-14,A,C,0.6,0,0.0,0,0.4,1
    """
    assert rows(text, "results", "winner") == ["draw", "away"]
    assert rows(text, "forecasts", "market outcome prob") == [
        ("1x2", "home", 0.5),
        ("1x2", "draw", 0.3),
        ("1x2", "away", 0.2),
        ("moneyline", "home", 0.6),
        ("moneyline", "away", 0.4),
    ]


def test_the_elo_file_keeps_its_two_models_names(rows):
    text = """
        date,team1,team2,elo_prob1,elo_prob2,qbelo_prob1,qbelo_prob2,score1,score2
        2030-09-09,A,B,0.7,0.3,0.6,0.4,17,24
    """
    found = rows(text, "forecasts", "forecaster prob", forecaster="538")
    assert found == [("elo", 0.7), ("elo", 0.3), ("qbelo", 0.6), ("qbelo", 0.4)]


def test_squiggle(reading, rows):
    games = (
        "game_id,roundname,date,home_team,away_team,home_score,away_score\n8,R1,2030-03-07 19:30:00,A,B,0,0"
    )
    assert rows(games, "games", "league start") == [("afl", "2030-03-07T08:30:00Z")]
    assert "results" not in reading(games).tables
    tips = "game_id,source,tip,confidence,hconfidence\n8,Arc,B,62.60,37.40"
    assert rows(tips, "forecasts", "forecaster outcome prob") == [("Arc", "home", 0.374)]


EVENT = "e1,2027-09-19T17:00:00Z,Book,2027-09-19T12:00:00Z"


@pytest.mark.parametrize(
    "text",
    [
        f"""
        Requests Used,12
        Requests Remaining,488

        id,commence_time,bookmaker,last_update,home_team,away_team,market,label_1,odd_1,point_1,\
label_2,odd_2,point_2,odd_draw
        {EVENT},A,B,h2h,A,-200,,B,400,,300
        {EVENT},A,B,h2h_lay,A,-190,,B,420,,310
        {EVENT},A,B,totals,Over,100,2.5,Under,-125,2.5,
        """,
        f"""
        id,commence_time,bookmaker,last_update,market,home_team,home_odd,home_point,\
away_team,away_odd,away_point,draw_odd
        {EVENT},h2h,A,-200,,B,400,,300
        {EVENT},h2h_lay,A,-190,,B,420,,310
        {EVENT},totals,A,100,2.5,B,-125,2.5,
        """,
        f"""
        game_id,commence_time,bookmaker,last_update,home_team,away_team,market,label,description,price,point
        {EVENT},A,B,h2h,A,,1.5,
        {EVENT},A,B,h2h,B,,5,
        {EVENT},A,B,h2h,Draw,,4,
        {EVENT},A,B,h2h_lay,A,,1.52,
        {EVENT},A,B,totals,Over,,2,2.5
        {EVENT},A,B,totals,Under,,1.8,2.5
        """,
    ],
)
def test_the_odds_apis_sheets_agree(reading, text):
    result = reading(text, league="epl")
    assert result.tables["prices"].select("market", "outcome", "line", "price").rows() == [
        ("1x2", "home", None, 1.5),
        ("1x2", "away", None, 5),
        ("1x2", "draw", None, 4),
        ("total", "over", 2.5, 2),
        ("total", "under", 2.5, 1.8),
    ]
    assert result.withheld
    assert any(note.startswith("Lay prices: 1 left out") for note in result.notes)


def test_a_live_score_is_no_result(rows):
    text = """
        id,commence_time,completed,last_update,home_team,home_score,away_team,away_score
        e1,2027-09-19T17:00:00Z,TRUE,,A,21,B,17
        e2,2027-09-19T20:00:00Z,FALSE,,C,7,D,0
    """
    assert rows(text, "results", "game") == ["e1"]


def test_a_feeds_reply_meets_the_same_checks(reading, problems):
    def reply(price):
        outcomes = [{"name": "A", "price": price}, {"name": "B", "price": 1.01}]
        book = {
            "key": "b",
            "last_update": "2027-09-19T12:00:00Z",
            "markets": [{"key": "h2h", "outcomes": outcomes}],
        }
        event = {"id": "e1", "sport_key": "americanfootball_nfl", "commence_time": "2027-09-19T17:00:00Z"}
        return json.dumps([event | {"home_team": "A", "away_team": "B", "bookmakers": [book]}])

    result = reading(reply(150.0), odds="american")
    assert (result.format, result.withheld, result.tables["games"].height) == ("odds-api", True, 1)
    assert result.tables["prices"].select("outcome", "price").rows() == [("home", 150), ("away", 1.01)]
    assert problems(reply(0.5))[0].cause.startswith("Prices row 1: The price `0.5`")
    assert len(reading(reply(0.5), skip_invalid=True).skipped) == 1


@pytest.mark.parametrize(
    ("path", "table", "for_each_row"),
    [
        ("fivethirtyeight/nfl_games.csv", "forecasts", 2),
        ("fivethirtyeight/mlb_games.csv", "games", 1),
        ("fivethirtyeight/world_cup_matches_men.csv", "results", 1),
        ("fivethirtyeight/nfl_elo_2012-2021_subset.csv", "forecasts", 4),
        ("fivethirtyeight/spi_matches.csv", "games", 1),
        ("squiggle/squiggle_games.csv", "results", 1),
        ("squiggle/squiggle_tips.csv", "forecasts", 1),
        ("fivethirtyeight/governors_elections.csv", "forecasts", 1),
        ("fivethirtyeight/forecast_results_2018.csv", "forecasts", 1),
        ("ufc/ufc-master.csv", "results", 1),
    ],
)
def test_real_files_lose_no_row_that_pandas_counts(reading, shared, path, table, for_each_row):
    file = shared / "data" / path
    found = reading(file, league="any").tables[table]
    found = found.drop_nulls("prob") if table == "forecasts" else found
    assert found.height == for_each_row * len(pd.read_csv(file))


def test_real_nflverse_prices_give_the_published_brier_score(reading, shared):
    """The regular seasons of 2021 to 2024, as computed independently with pandas: .211642 on 1,084 games."""
    tables = reading(shared / "data/nflverse/games.csv").tables
    games = tables["games"].filter(pl.col("season").is_in(["2021", "2022", "2023", "2024"]), game_type="REG")
    fair = (1 / pl.col("price")) / (1 / pl.col("price")).sum().over("game")
    home = tables["prices"].filter(market="moneyline").with_columns(p=fair).filter(outcome="home")
    played = games.select("game").join(home, on="game").join(tables["results"], on="game")
    played = played.filter(pl.col("home_score") != pl.col("away_score"))
    loss = played.select((pl.col("p") - (pl.col("home_score") > pl.col("away_score"))) ** 2).to_series()
    assert (loss.len(), round(loss.mean(), 6)) == (1084, 0.211642)
