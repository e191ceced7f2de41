"""Our own tables, and the rules that the grader relies on."""

import pytest

FORECASTS = "game,forecaster,market,subject,line,outcome,prob\n"


def test_all_miedges_come_at_once_with_their_lines(problems):
    found = problems("""
        game,forecaster,market,outcome,prob,price,home_score,away_score
        g1,m,moneyline,home,1.4,1.9,21,17
        g2,m,moneyline,home,0.5,0.5,21,17
        g1,n,moneyline,home,0.5,1.9,17,21
    """)
    assert [(problem.line, problem.cause) for problem in found] == [
        (2, "The prob `1.4` is not between 0 and 1."),
        (2, "Line 4 gives a different result for this game."),
        (3, "The price `0.5` is below 1, which no decimal price is."),
        (4, "Line 2 gives a different result for this game."),
    ]


def test_a_long_listing_is_capped_counted_and_still_shows_the_rare_miedge(problems):
    body = "".join(f"g{n},m,moneyline,,,home,x{n}\n" for n in range(500)) + "g,m,total,,,over,0.5\n"
    *listed, rest = problems(FORECASTS + body)
    assert [problem.line for problem in listed] == [*range(2, 12), 502]
    assert rest.cause == "And 490 more problems: 501 in all, on 501 lines."


def test_a_skipped_line_gives_nothing_to_any_table(reading):
    result = reading(
        """
        game,league,start,home,away,forecaster,market,outcome,prob,winner
        g1,nfl,2027-09-19,A,B,m,moneyline,home,1.4,A
        g2,nfl,2027-09-19,C,D,m,moneyline,home,0.4,D
        """,
        skip_invalid=True,
    )
    assert [problem.line for problem in result.skipped] == [2]
    assert {name: table["game"].to_list() for name, table in result.tables.items()} == {
        name: ["g2"] for name in ("games", "forecasts", "results")
    }


@pytest.mark.parametrize(
    ("header", "cells", "tables"),
    [
        ("", "", {"games"}),
        (",winner", ",A", {"games", "results"}),
        (",book,market,outcome,price,quoted_at", ",b,ML,A,2,pre", {"games", "prices"}),
        (",forecaster,market,outcome,prob", ",m,moneyline,A,0.5", {"forecasts"}),
        (",market,subject,value", ",points,P,3", {"stats"}),
        (",market,outcome,result", ",moneyline,A,W", {"settlements"}),
    ],
)
def test_which_rows_give_games(reading, header, cells, tables):
    text = f"league,start,home,away{header}\nnfl,2027-09-19,A,B{cells}\n"
    assert reading(text).tables.keys() == tables
    with_id = reading("game," + text.replace("\nnfl", "\ng1,NFL")).tables
    assert with_id.keys() == tables | {"games"}
    assert {table.row(0)[:5] for table in with_id.values()} == {("g1", "nfl", "2027-09-19+00:00", "A", "B")}


@pytest.mark.parametrize(
    ("market", "line", "written", "expected"),
    [
        ("moneyline", "", "H", "home"),
        ("moneyline", "0", "jets", "away"),
        ("moneyline", "", "A", "home"),
        ("moneyline", "", "NO", "NO"),
        ("1X2", "", "Tie", "draw"),
        ("Total", "44.5", "O", "over"),
        ("score", "", "02:1", "2-1"),
        ("btts", "", "NO", "no"),
    ],
)
def test_outcomes(rows, market, line, written, expected):
    text = f"game,home,away,forecaster,market,line,outcome,prob\ng,A,Jets,m,{market},{line},{written},0.5"
    assert rows(text, "forecasts", "outcome") == [expected]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("spread,,,home", "no line"),
        ("points,P,,over", "no line"),
        ("moneyline,,-110,home", "takes no line"),
        ("moneyline,,,draw", "not an outcome"),
        ("monyline,,,home", "not an outcome"),
        ("score,,,02-Jan", "not an outcome"),
        ("total,Jets,20.5,over", "has a subject"),
        ("player_pass_yds,,250.5,over", "names no player"),
        (",,,home", "market is blank"),
    ],
)
def test_a_malformed_question_is_bad(problems, cells, cause):
    (problem,) = problems(f"{FORECASTS}g,m,{cells},0.5")
    assert cause in problem.cause


@pytest.mark.parametrize(
    ("outcomes", "good"),
    [
        ("moneyline,,,home,0.6 moneyline,,,away,0.405", True),
        ("moneyline,,,home,0.6 moneyline,,,away,0.406", False),
        ("moneyline,,,Jets,0.6 moneyline,,,Bills,0.3", False),
        ("moneyline,,,home,0.6 moneyline,,,home,0.6", True),
        ("moneyline,,,home,0.6 moneyline,,,home,0.4", False),
        ("1x2,,,home,0.5 1x2,,,draw,0.2", True),
        ("1x2,,,home,0.5 1x2,,,draw,0.6", False),
        ("1x2,,,home,0.5 1x2,,,draw,0.2 1x2,,,away,0.2", False),
        ("spread,,-3,home,0.6 spread,,3,away,0.6", False),
        ("spread,,PK,home,0.6 spread,,0,away,0.6", False),
        ("spread,,3,home,0.6 spread,,3,away,0.6", True),
        ("points,P,9.5,over,0.6 points,P,9.5,under,0.3", False),
        ("points,P,9.5,over,0.6 points,Q,9.5,under,0.3", True),
        ("score,,,1-0,0.2 score,,,0-0,0.1 score,,,0-1,0.1", True),
        ("score,,,1-0,0.7 score,,,0-0,0.7", False),
    ],
)
def test_sets_of_outcomes(reading, outcomes, good):
    result = reading(FORECASTS + "".join(f"g,m,{each}\n" for each in outcomes.split()), skip_invalid=True)
    assert len(result.skipped) == (0 if good else len(outcomes.split()))


def test_a_forecast_may_be_revised_at_another_time(rows):
    text = """
        game,forecaster,market,outcome,prob,made_at
        g,m,moneyline,home,0.6,2027-09-18 10:00
        g,m,moneyline,home,0.7,2027-09-18 11:00
    """
    assert rows(text, "forecasts", "prob") == [0.6, 0.7]


def test_a_pick_has_no_probability_but_a_misnamed_one_is_no_pick(rows, problems):
    text = "game,forecaster,market,outcome,price,confidence\ng,m,moneyline,home,+150,92%\n"
    assert rows(text, "forecasts", "prob price confidence") == [(None, 2.5, "92%")]
    assert "may be `Probability`" in problems(text.replace("confidence", "Probability"))[0].cause


def test_options_name_only_the_rows_that_have_no_name(reading, problems):
    text = "game,forecaster,market,outcome,prob\ng,,moneyline,home,0.6\ng,Own,moneyline,home,0.7\n"
    result = reading(text, forecaster="Mine")
    assert result.tables["forecasts"]["forecaster"].to_list() == ["Mine", "Own"]
    assert "not renamed" in result.notes[0]
    assert "--league" in problems("start,home,away\n2027-09-19,A,B\n")[0].fix


def test_results_by_status(reading):
    result = reading("""
        game,league,start,home,away,status,home_score,away_score
        g1,mlb,2027-05-02,A,B,Final,3,2
        g1,mlb,2027-05-01,A,B,Postponed,0,0
        g2,mlb,2027-05-01,C,D,live,1,0
        g3,mlb,2027-05-01,E,F,,,
        g4,mlb,2027-05-01,G,H,canceled,0,0
        g5,mlb,2027-10-01,TBD,TBD,scheduled,,
    """)
    assert result.tables["results"].select("game", "status", "home_score").rows() == [
        ("g1", "final", 3),
        ("g1", "postponed", None),
        ("g4", "cancelled", None),
    ]
    assert result.tables["games"].filter(game="g1")["start"].to_list()[-1] == "2027-05-02+00:00"
    assert result.notes == [
        "Teams to be decided: 1 left out (first at line 7).",
        "Results of games not yet played: 2 left out (first at line 4).",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("game,home_score,away_score\ng,3,", "away_score is blank"),
        ("game,home_score,away_score,winner\ng,3,2,away", "not the side with the higher score"),
        ("game,home_score,away_score\ng,3,2\nTotal,3,2", "row of totals"),
        ("game,winner\n4.01773E+08,home", "has rounded"),
        ("game,winner\ng,#N/A", "spreadsheet error"),
        ("league,start,home,away,winner\nl,2027-05-01,A,B,A\nl,2027-05-01,A,B,B", "different result"),
        ("game,league,start,home,away\ng,l,2027-05-01,A,B\ng,l,2027-05-01,A,C", "other teams"),
        ("game,league,start,home,away\ng,l,2027-05-01,A,B\ng,l,2027-05-02,A,B", "another start"),
        ("game,league,start,home,away\ng,l,2027-05-01,A,A", "both home and away"),
        ("game,market,subject,value\ng,points,P,3\ng,points,P,4", "another value"),
        ("game,market,outcome,result\ng,btts,yes,won\ng,btts,yes,lost", "another result"),
        ("league,alias,name\nnfl,LA,Rams\nnfl,la,Chargers", "another name"),
        ("game,book,market,outcome,price\ng,b,moneyline,home,2", "lacks `quoted_at`"),
    ],
)
def test_contradictions_and_gaps_are_refused(problems, text, cause):
    assert cause in problems(text)[0].cause


def test_stats(rows):
    text = "game,market,subject,value,played\ng,points,P,-3,\ng,points,Q,,FALSE\ng,*,R,,yes\ng,points,S,,"
    assert rows(text, "stats", "subject value played") == [
        ("P", -3, True),
        ("Q", None, False),
        ("R", None, True),
    ]


def test_a_column_that_varies_within_a_game_is_not_the_games(reading):
    result = reading("""
        game,league,start,home,away,Div Game,edge,forecaster,market,outcome,prob
        g,l,2027-05-01,A,B,TRUE,1,m,moneyline,home,0.5
        g,l,2027-05-01,A,B,TRUE,2,n,moneyline,home,0.5
    """)
    assert result.tables["games"].drop("game", "league", "start", "home", "away").to_dicts() == [
        {"div_game": "true"}
    ]
    assert result.notes == ["Kept as text with each forecast: edge."]


def test_a_filled_in_board_gives_forecasts_only(reading):
    result = reading("""
        game,league,start,home,away,market,subject,line,outcome,market_price,market_prob,forecaster,prob
        g,nfl,2027-09-19T17:00:00Z,'=A,B,spread,,'-3.5,home,1.91,0.5,model,0.55
        g,nfl,2027-09-19T17:00:00Z,'=A,B,spread,,3.5,away,1.91,0.5,model,
    """)
    assert result.tables.keys() == {"forecasts"}
    assert result.tables["forecasts"].select("home", "line", "prob", "price").rows() == [
        ("=A", -3.5, 0.55, None)
    ]
    assert result.notes == ["Blank forecasts: 1 left out (first at line 3)."]


def test_a_header_alone_gives_no_tables_and_says_so(reading):
    result = reading(FORECASTS)
    assert (result.tables, result.notes) == ({}, ["There are no rows under the header."])


def test_a_season_dates_a_forecast_and_stays_a_column_of_its_game(reading):
    tables = reading("""
        game,league,start,home,away,Season,forecaster,market,outcome,prob
        g,l,2024-05-01,A,B,2023/24,m,moneyline,home,0.5
        h,l,2024-05-01,C,D,Spring,m,moneyline,home,0.5
    """).tables
    assert tables["forecasts"]["season"].to_list() == [2023, None]
    assert tables["games"]["season"].to_list() == ["2023/24", "Spring"]


@pytest.mark.parametrize("when", ["close", "2027-09-19T12:00Z"])
@pytest.mark.parametrize(("header", "game"), [("game", "g"), ("league,start,home,away", "l,2027-09-20,A,B")])
def test_one_quote_may_repeat_but_not_at_another_price(problems, rows, header, game, when):
    quotes = ["b,3,over,+100", "b,3,over,2.0", "c,3,over,2.1", "b,4,over,2.2", "b,3,under,1.8"]
    lines = [f"{header},market,quoted_at,book,line,outcome,price"]
    lines += [f"{game},total,{when},{quote}" for quote in [*quotes, "b,3,under,1.7"]]
    assert rows("\n".join(lines[:-1]), "prices", "price") == [2, 2, 2.1, 2.2, 1.8]
    found = problems("\n".join(lines))
    assert [problem.line for problem in found] == [6, 7]
    assert "Line 7 gives another price" in found[0].cause
