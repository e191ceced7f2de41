"""Users' own layouts."""

import pytest

from harness.errors import InputError
from harness.protocol.documents import load
from harness.reading.layouts.layout import Layout

WIDE = """
    Date,Time,Matchup,Home Win %,Home ML,Away ML,Week
    9/19/2027,1:00 PM,Jets @ Bills,61,-200,170,2
    9/20/2027,8:15 PM,Rams@Bears,,EVEN,-125,2
"""
LAYOUT = """
    league: NFL
    forecaster: model
    timezone: America/New_York
    prob_scale: percent
    split: {Matchup: away @ home}
    columns: {start: Date + Time, home_prob: Home Win %, home_odds: Home ML, away_odds: Away ML}
    fixed: {book: DraftKings, quoted_at: close}
    keep: [Week]
"""


def test_a_wide_sheet_is_recognised_unasked(reading):
    result = reading(WIDE, LAYOUT)
    assert result.format == "mine"
    assert result.tables["games"].row(0) == (None, "nfl", "2027-09-19T17:00:00Z", "Bills", "Jets", "2")
    assert result.tables["forecasts"].select("forecaster", "market", "outcome", "prob").rows() == [
        ("model", "moneyline", "home", 0.61)
    ]
    assert result.tables["prices"].select("book", "label", "home", "outcome", "price").rows() == [
        ("draftkings", "close", "Bills", "home", 1.5),
        ("draftkings", "close", "Bills", "away", 2.7),
        ("draftkings", "close", "Bears", "home", 2.0),
        ("draftkings", "close", "Bears", "away", 1.8),
    ]


def test_our_wide_names_need_no_layout_and_each_side_gets_its_own_line(rows):
    text = """
        game,forecaster,home_prob,draw_prob,home_line,home_spread_prob,away_spread_prob,total_line,under_prob
        g,m,0.5,0.2,-0.5,0.45,0.55,2.5,0.6
    """
    assert rows(text, "forecasts", "market outcome line") == [
        ("1x2", "home", None),
        ("1x2", "draw", None),
        ("spread", "home", -0.5),
        ("spread", "away", 0.5),
        ("total", "under", 2.5),
    ]


def test_a_long_layout_maps_values_and_counts_what_it_leaves_out(reading):
    layout = """
        columns: {game: Id, market: Type, outcome: Pick, prob: P}
        values: {market: {rl: spread}}
        leave_out: {parlays: {Type: "parlay*"}}
    """
    text = "Id,Type,Pick,Line,P,Stake\n1,RL,Mets,-1.5,0.4,2\n2,Parlay x3,Mets,,0.1,1\n"
    result = reading(text, layout, forecaster="me")
    assert result.tables["forecasts"].select("market", "outcome", "line").rows() == [("spread", "Mets", -1.5)]
    assert result.notes == ["Parlays: 1 left out (first at line 3)."]


def test_a_doubleheader_is_two_games_whatever_the_order_or_spelling(rows):
    layout = "{league: mlb, columns: {start: Day, game_number: No}}"
    header, first, second = "Day,home,away,No,winner", "Mets,1,home", "Mets,2,away"
    lines = [
        f"2022-08-02,Nationals,{first}",
        f"2022-08-02,Nationals,{second}",
        "2022-08-03,Nationals,Mets,1,home",
    ]
    expected = {
        ("~mlb-2022-08-02-mets-at-nationals-game1of2", "home"),
        ("~mlb-2022-08-02-mets-at-nationals-game2", "away"),
        ("~mlb-2022-08-03-mets-at-nationals-game1", "home"),
    }
    for body in (lines, lines[::-1], [line.replace("2022-08-02", "2 Aug 2022") for line in lines * 2]):
        assert set(rows("\n".join([header, *body]), "results", "game winner", layout=layout)) == expected


def test_two_books_rows_are_not_a_doubleheader(rows):
    text = """
        league,start,home,away,book,quoted_at,home_odds,away_odds
        mlb,2022-08-02,A,B,one,close,1.9,1.9
        mlb,2022-08-02,A,B,two,close,1.8,2.0
    """
    assert rows(text, "games", "game") == [None]


def test_a_layout_that_does_not_fit_says_why(problems):
    assert (
        "no header `Home ML`" in problems(WIDE.replace("Home ML", "H"), layout=LAYOUT, format="mine")[0].cause
    )
    assert "would fit the format `mine`" in problems(WIDE.replace("Home ML", "H"), layout=LAYOUT)[0].cause
    assert "Did you mean `nflverse`?" in problems(WIDE, format="nflvers")[0].fix
    assert (
        problems(WIDE.replace("@", "-"), layout=LAYOUT)[0].cause
        == "`Jets - Bills` is not in the form `away @ home`."
    )
    misspelt = "{columns: {game: Week}, rows: [{table: results, columns: {winner: Wnner}}]}"
    assert "Entry 1 under `rows`" in problems(WIDE, layout=misspelt)[0].cause


def test_mistakes_in_a_layout_have_lines():
    text = b"columns:\n  hom_prob: A\ntimezone: Mars\nsplit:\n  Matchup: visitor @ host\n"
    with pytest.raises(InputError) as raised:
        load(text, "lab.yaml", Layout)
    assert [problem.line for problem in raised.value.problems] == [2, 3, 5]
    assert "Did you mean `home_prob`?" in str(raised.value)


def test_a_line_in_the_pick_must_agree_with_the_rows(problems, rows):
    text = "game,forecaster,market,outcome,line\ng,m,spread,Bills -3,"
    assert rows(text + "-3", "forecasts", "outcome line") == [("Bills", -3)]
    assert "gives another" in problems(text + "3")[0].cause


def test_probabilities_that_pass_for_facts_about_a_game_are_pointed_out(reading):
    (note,) = reading("league,start,home,away,Week,Home Win %\nnfl,2027-09-19,A,B,2,61%").notes
    assert note.endswith("never scored without a format: Home Win %.")


def test_a_date_with_no_year_takes_it_from_the_layout_alone(problems, rows):
    text = "Day,home,away\nSun 9/13 1:00 PM,A,B\n1/3,C,D\n9 Jan,E,F"
    layout = "{league: nfl, columns: {start: Day}, dates_from: 2026-09-01}"
    starts = ["2026-09-13T13:00:00Z", "2027-01-03+00:00", "2027-01-09+00:00"]
    assert rows(text, "games", "start", layout=layout) == starts
    assert "day of the week in 2027" in problems(text, layout=layout.replace("2026", "2027"))[0].cause
    assert "`dates_from:`" in problems(text, layout="{league: nfl, columns: {start: Day}}")[0].fix
    assert "dates_from: ???" in problems(text)[0].fix
    assert "day first or month first" in problems("Day,home,away\n1/3,A,B", layout=layout)[0].cause


def test_a_row_numbered_0_beside_game_1_is_game_2(rows):
    text = """
        league,start,home,away,game_number,winner
        mlb,2022-10-04,Rangers,Yankees,0,home
        mlb,2022-10-04,Rangers,Yankees,1,away
        mlb,2022-10-05,Rangers,Yankees,0,home
    """
    assert [game and game.split("-")[-1] for game in rows(text, "results", "game")] == [
        "game2",
        "game1of2",
        None,
    ]
