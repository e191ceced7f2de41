"""Parts of games, how they ended, and events that have no home side or no teams."""

import polars as pl
import pytest

GAME = "game,league,start,home,away"
G1 = "g1,nfl,2027-09-19T17:00Z,Bills,Jets"


@pytest.mark.parametrize(
    ("status", "ending"),
    [
        ("Final", None),
        ("Final/OT", "overtime"),
        ("F/2OT", "overtime"),
        ("AET", "overtime"),
        ("After extra time", "overtime"),
        ("Final/11", "overtime"),
        ("Final/SO", "shootout"),
        ("FT-Pens", "shootout"),
        ("STATUS_FINAL_PEN", "shootout"),
        ("Final/5", "shortened"),
        ("Retired", "retired"),
        ("W/O", "walkover"),
    ],
)
def test_a_status_says_how_the_game_ended(rows, status, ending):
    for header in ("status", "ending"):
        text = f"game,home_score,away_score,winner,{header}\ng1,3,2,home,{status}"
        assert rows(text, "results", "status ending") == [("final", ending)]


def test_whoever_led_may_have_retired_so_the_winner_is_named(rows, problems):
    head = "game,home_score,away_score,winner,status\n"
    assert rows(head + "g1,1,0,away,Retired", "results", "winner") == ["away"]
    assert "does not say who won" in problems(head + "g1,1,0,,Retired")[0].cause
    called_off = rows(head + "g1,,,,No contest\ng2,,,,Walkover", "results", "status ending")
    assert called_off == [("cancelled", "no contest"), ("cancelled", "walkover")]


def test_period_scores_are_checked_and_shared_among_a_games_rows(rows, problems):
    head = "game,home_score,away_score,home_score_h1,away_score_h1\n"
    assert rows(head + "g1,24,20,,\ng1,24,20,7,10", "results", "home_score_h1 away_score_h1") == [(7, 10)]
    assert "above that side's final" in problems(head + "g1,24,20,27,10")[0].cause
    assert "away_score_h1 is blank" in problems(head + "g1,24,20,7,")[0].cause


def test_a_period_column_moves_a_row_to_the_first_halfs_market(rows, problems):
    head = "game,forecaster,market,Period,outcome,line,prob\n"
    text = (
        head + "g,m,total,1st Half,over,22.5,.5\ng,m,total,Full Game,over,45,.5\ng,m,by-pick,1H,Bills -3,,.5"
    )
    assert rows(text, "forecasts", "market line") == [("total_h1", 22.5), ("total", 45), ("spread_h1", -3)]
    assert "`Q1`" in problems(head + "g,m,total,Q1,over,10,.5")[0].cause
    assert "no market for the first half" in problems(head + "g,m,corners,1H,over,4.5,.5")[0].cause


def test_a_score_beside_a_first_half_pick_is_not_taken_for_the_final(reading):
    text = "game,forecaster,market,period,outcome,prob,home_score,away_score\ng,m,ml,1H,home,.5,7,3"
    assert list(reading(text).tables) == ["forecasts"]


def test_first_half_markets_behave_like_the_whole_games(rows):
    text = """
        game,book,market,outcome,line,price,quoted_at
        g1,a,h2h_h1,home,,1.9,close
        g1,b,h2h_h1,home,,2.5,close
        g1,b,h2h_h1,draw,,2.5,close
        g1,b,h2h,home,,1.5,close
        g1,b,1st Half Spread,away,1.5,1.9,close
    """
    assert rows(text, "prices", "market") == ["moneyline_h1", "1x2_h1", "1x2_h1", "moneyline", "spread_h1"]
    wide = "game,book,quoted_at,home_line_h1,away_spread_odds_h1\ng1,b,close,-1.5,1.9"
    assert rows(wide, "prices", "market outcome line") == [("spread_h1", "away", 1.5)]


def test_an_event_needs_no_teams_and_may_end_later(reading, rows, problems):
    text = "game,league,start,end\nmasters,golf,2027-04-08T12:00Z,2027-04-11"
    assert rows(text, "games", "game home away end") == [("masters", None, None, "2027-04-11+00:00")]
    assert "before the start" in problems(text.replace("04-11", "04-01"))[0].cause
    assert "away is blank" in problems(f"{GAME}\ng1,nfl,2027-09-19,Bills,")[0].cause
    assert "Home Team" in problems("game,league,start,Home Team,Away Team\ng1,nfl,2027-09-19,A,B")[0].cause
    scored = reading("game,league,start,forecaster,home_prob,winner\ng1,x,2027-09-19,m,.6,home").tables
    assert {table: len(found) for table, found in scored.items()} == {
        "games": 1,
        "forecasts": 1,
        "results": 1,
    }


def test_a_field_keeps_its_entrants_names_and_may_have_a_dead_heat(rows):
    text = """
        game,forecaster,market,outcome,fair_price
        r,m,outright,Under,2
        r,m,outright,O 2,4
        r,m,outright,X,1.25
    """
    assert rows(text, "forecasts", "outcome prob") == [("Under", 0.5), ("O 2", 0.25), ("X", 0.8)]
    assert rows("game,winner\nr,Ajax\nr,Bolt", "results", "winner") == ["Ajax", "Bolt"]
    assert rows("game,winner\nr,1\nr,2\ns,D", "results", "winner") == ["1", "2", "D"]
    assert rows("game,market,outcome,result\nr,outright,Ajax,NR", "settlements", "result") == ["void"]


def test_two_entrants_read_the_same_in_either_order(reading):
    head = (
        "league,start,player_1,player_2,forecaster,player_1_prob,player_2_prob,predicted_margin,book,quoted_at,"
        "player_1_line,player_1_spread_odds,player_2_spread_odds,player_1_score,player_2_score,winner\n"
    )
    one = reading(head + "atp,2027-01-20,Ávila,Zed,m,.7,.3,2.5,b,close,-3,1.8,2,13,9,1").tables
    other = reading(head + "atp,2027-01-20,Zed,Ávila,m,.3,.7,-2.5,b,close,3,2,1.8,9,13,2").tables
    assert other["games"].select("home", "away", "sides").rows() == [("Ávila", "Zed", "none")]
    assert other["results"].select("home_score", "winner").rows() == [(13, "home")]
    for table, found in one.items():
        assert found.sort(pl.all()).equals(other[table].sort(pl.all()))


def test_scorelines_and_quantiles_turn_with_their_entrants(rows):
    text = """
        game,league,start,fighter_a,fighter_b,forecaster,market,outcome,prob,predicted,quantile
        g,x,2027-01-20,Zed,Abe,m,score,2-0,.4,,
        g,x,2027-01-20,Zed,Abe,m,margin,,,-1,0.1
        g,x,2027-01-20,Zed,Abe,m,total,,,20,0.1
    """
    found = rows(text, "forecasts", "outcome predicted quantile")
    assert found == [("0-2", None, None), (None, 1, 0.9), (None, 20, 0.1)]


def test_a_winner_and_a_loser_are_no_home_and_away(rows):
    text = "league,start,Winner,Loser\natp,2027-01-20,Zed,Abe\natp,2027-01-21,Abe,Cy"
    expected = [("Abe", "Zed", "away"), ("Abe", "Cy", "home")]
    assert rows(text, "results", "home away winner") == expected
    layout = "columns: {home: Winner, away: Loser, winner: Winner}"
    assert rows(text, "results", "home away winner", layout=layout) == expected


def test_a_file_that_marks_overtime_has_its_other_finals_in_regulation(rows):
    text = "game,league,home_score,away_score,status\n"
    text += "a,nhl,3,2,Final/OT\nb,nhl,3,2,Final\nc,x,3,2,Final\nd,x,1,0,FT"
    assert rows(text, "results", "ending") == ["overtime", "regulation", None, "regulation"]
