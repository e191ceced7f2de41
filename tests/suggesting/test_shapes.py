"""Files of each shape load rightly with the suggestion as it is printed."""

from datetime import UTC, datetime

import pytest

SOCCER = "Datum;Match;P1;PX;P2;H;D;A;FTHG;FTAG\n15.08.2027;Arsenal v Chelsea;0,5;0,3;0,2;4/5;5/2;3/1;2;1"
QUOTES = """
    odds_event_id,commence_time,home_team,away_team,book,market_key,player_name,side,line,american_odds,snapshot_time,source
    ab12cd,2027-06-01T23:00Z,Sky,Sun,north,player_points,Ann,over,10.5,-125,2027-06-01T15:00Z,vendor
"""
PICKS = """
    pick_id,strategy_id,game_date_et,matchup,market,selection,price_american,close_price
    p1,s1,2027-08-01,Mets @ Cubs,ml,Mets,120,105
"""
CLOSE = """
    Date,Home Team,Away Team,Home Score,Away Score,Home Odds,Away Odds,Home Odds Close,Away Odds Close
    2027-04-01,Geelong,Carlton,80,70,1.5,2.6,1.45,2.8
"""
LOG = """
    date,matchup,side,type,risk,result,odds
    2027-02-20,DAL @ MIN,MIN -5.5,spread,50,W,-125
    2027-02-20,BOS @ UTA,Over 220.5,O/U,25,L,-125
    2027-02-21,PHX @ OKC,PHX,Money Line,10,,+150
    2027-02-21,MEM @ SAC,SAC,First Basket,10,L,+150
"""
BOOKS = """
    date,home_team,away_team,fd_home_ml,fd_away_ml,dk_total,dk_over_odds,dk_under_odds,fd_total,fd_over_odds,fd_under_odds
    2027-04-01,Cubs,Pirates,-200,+170,7,-105,-115,6.5,-125,+100
"""
PROPS = """
    date,pitcher_name,team,opponent,line,bet_side,odds,model_prob,implied_prob,predicted_mean,actual_strikeouts
    2027-03-26,Al Arm,Astros,Angels,6.5,under,+114,0.587,0.467,6.1,9
"""
HALVES = """
    Date,Home,Away,Home ML,Away ML,1H Home ML,1H Away ML,Home Score,Away Score,Home Score HT,Away Score HT
    2027-09-19,Bills,Jets,-200,+170,-125,+100,24,17,7,10
"""
TENNIS = "Day,Player A,Player B,Prob A,Odds A,Odds B\n2027-01-15,Zed,Abe,0.7,1.4,3.0"
SEPT = "2027-09-19"
GAME = f"{SEPT},Bills,Jets"


def case(text, table, columns, *expected):
    return pytest.param(text, table, columns, list(expected), id=f"{table}: {text.split()[0][:50]}")


@pytest.mark.parametrize(
    ("text", "table", "columns", "expected"),
    [
        case(SOCCER, "forecasts", "outcome prob", ("home", 0.5), ("draw", 0.3), ("away", 0.2)),
        case(SOCCER, "prices", "market price", ("1x2", 1.8), ("1x2", 3.5), ("1x2", 4.0)),
        case(SOCCER, "results", "home home_score", ("Arsenal", 2)),
        case(QUOTES, "prices", "game book subject line price", ("ab12cd", "north", "Ann", 10.5, 1.8)),
        case(QUOTES, "prices", "quoted_at", datetime(2027, 6, 1, 15, tzinfo=UTC)),
        case(PICKS, "forecasts", "game league home outcome price", (None, "mlb", "Cubs", "away", 2.2)),
        case(CLOSE, "prices", "league label price", ("afl", "close", 1.45), ("afl", "close", 2.8)),
        case(
            LOG,
            "forecasts",
            "market outcome line stake",
            ("spread", "home", -5.5, 50),
            ("total", "over", 220.5, 25),
            ("moneyline", "away", None, 10),
        ),
        case(LOG, "settlements", "market result", ("spread", "won"), ("total", "lost")),
        case(
            BOOKS,
            "prices",
            "book line price",
            *[("fd", None, 1.5), ("fd", None, 2.7), ("fd", 6.5, 1.8), ("fd", 6.5, 2.0)],
        ),
        case(
            PROPS,
            "forecasts",
            "market subject outcome prob predicted",
            ("player_strikeouts", "Al Arm", "under", 0.587, None),
            ("player_strikeouts", "Al Arm", None, None, 6.1),
        ),
        case(HALVES, "results", "home_score home_score_h1", (24, 7)),
        case(
            HALVES,
            "prices",
            "market price",
            *[("moneyline", 1.5), ("moneyline", 2.7), ("moneyline_h1", 1.8), ("moneyline_h1", 2.0)],
        ),
        case(TENNIS, "forecasts", "home outcome prob", ("Abe", "away", 0.7)),
        case(
            "Day,Winner Name,Loser Name,B365W,B365L\n2027-01-15,Zed,Abe,1.4,3.0",
            "results",
            "home winner",
            ("Abe", "away"),
        ),
        case(
            "race_id,horse,model_odds\nr1,Dash,2.0\nr1,Plod,4.0",
            "forecasts",
            "market outcome prob",
            *[("outright", "Dash", 0.5), ("outright", "Plod", 0.25)],
        ),
        case(
            f"Date,Away,Home,Proj Away Score,Proj Home Score\n{SEPT},Jets,Bills,18,26",
            "forecasts",
            "market predicted",
            *[("margin", 8), ("total", 44)],
        ),
        case(
            f"Date,Team,Opp,Site,Win Prob\n{SEPT},Bills,Jets,Home,.7\n{SEPT},Bears,Rams,Away,.4",
            "forecasts",
            "home outcome prob",
            *[("Bills", "home", 0.7), ("Rams", "away", 0.4)],
        ),
        case(
            f"Date,Game,Pick\n{SEPT},Jets @ Bills,Jets\n{SEPT},Rams @ Bears,No bet\nTotal,,2",
            "forecasts",
            "market outcome",
            ("moneyline", "away"),
        ),
        case(
            f"Date,Home,Away,Pick\n{SEPT},Arsenal,Chelsea,HOME_WIN",
            "forecasts",
            "market outcome",
            ("1x2", "home"),
        ),
        case(
            f"Date,Home,Away,P(Over 2.5)\n{SEPT},Arsenal,Chelsea,55%", "forecasts", "line prob", (2.5, 0.55)
        ),
        case(
            f"Date,Team,Opp,Site,ML\n{SEPT},Bills,Jets,vs,-200\n{SEPT},Jets,Bills,@,+170",
            "prices",
            "home outcome price",
            *[("Bills", "home", 1.5), ("Bills", "away", 2.7)],
        ),
        case(
            f"date,team1,team2,win,draw,loss\n{SEPT},Italy,Wales,.6,.25,.15",
            "forecasts",
            "outcome prob",
            *[("home", 0.6), ("draw", 0.25), ("away", 0.15)],
        ),
        case(
            "event_id,sport_key,home_team,away_team,bookmaker_key,market_key,outcome_name,outcome_price,outcome_point"
            "\nabc123,nfl,Bills,Jets,north,spreads,Jets,1.9,6.5",
            "prices",
            "outcome line",
            ("away", 6.5),
        ),
        case(
            f"Date,Home,Away,Play Off,Home Odds,Away Odds\n{SEPT},A,B,Y,1.5,2.6", "prices", "price", 1.5, 2.6
        ),
        case("Id,Home Win %,Away Win %\n1,61,39", "forecasts", "prob", 0.61, 0.39),
        case("Id,Home Prob,Home Odds,Draw Odds,Away Odds\n1,.55,2,3.4,4", "forecasts", "market", "1x2"),
        case("Id,Implied Home Prob,Elo Home Prob\n1,.7,.6", "forecasts", "prob", 0.6),
        case("Id,Home Prob,Home Win\n1,.6,1\n2,.6,0", "results", "winner", "home", "away"),
        case(f"Date,Game,Winner\n{SEPT},Jets @ Bills,Bills", "results", "winner", "home"),
        case("GameID,Player,Stat,Actual\n1,P,points,21", "stats", "subject value", ("P", 21)),
        case(
            f"Date,Home,Away,Home ML,Away ML,Home Spread,O/U\n{GAME},-200,+170,-4.5,44.5",
            "prices",
            "outcome line price",
            *[("home", None, 1.5), ("away", None, 2.7), ("home", -4.5, None), ("away", 4.5, None)],
            *[("over", 44.5, None), ("under", 44.5, None)],
        ),
        case(f"Date,Home,Away,Home Win Prob,Vegas Total\n{GAME},.6,44", "prices", "line", 44, 44),
        case(
            f"Date,Home,Away,Favorite,Spread\n{GAME},Jets,3.5\n{SEPT},Bears,Rams,PICK,0",
            "prices",
            "outcome line",
            *[("away", -3.5), ("home", 0)],
        ),
        case(
            f"Date,Favorite,Underdog,Spread\n{SEPT},Jets,Bills,6.5",
            "prices",
            "home outcome line",
            *[("Bills", "away", -6.5), ("Bills", "home", 6.5)],
        ),
        case(f"Slate Date,Home Sqd,Away Sqd,Home Prob\n{GAME},.6", "forecasts", "home prob", ("Bills", 0.6)),
        case(
            f"Datum,Thuisploeg,Uitploeg,ThuisWint,Gelijk,UitWint\n{SEPT},Gent,Genk,2.0,3.5,4.0",
            "prices",
            "outcome price",
            *[("home", 2.0), ("draw", 3.5), ("away", 4.0)],
        ),
        case(
            f"Date,Red Corner,Blue Corner,Pick\n{SEPT},Zed,Abe,Red",
            "forecasts",
            "away market outcome",
            ("Zed", "moneyline", "away"),
        ),
        case(
            f"Date,Name A,Name B,Prob A,A Won\n{SEPT},Zed,Abe,.3,1", "results", "away winner", ("Zed", "away")
        ),
        case(
            f"Date,Player A,Player B,Prob A,Actual Winner\n{SEPT},Abe,Zed,.7,A",
            "results",
            "home winner",
            ("Abe", "home"),
        ),
        case(
            f"Date,Pick,Opponent,Pick Odds\n{SEPT},Jets,Bills,+170",
            "forecasts",
            "away outcome price",
            ("Jets", "away", 2.7),
        ),
        case(
            f"Date,Team,Unnamed: 2,Opp,ML\n{SEPT},Jets,@,Bills,+170\n{SEPT},Bears,,Rams,-200",
            "prices",
            "home outcome",
            *[("Bills", "away"), ("Bears", "home")],
        ),
        case(f"Date,Home,Away,Home Odds,Away Odds\n{GAME},.61,.39", "forecasts", "prob", 0.61, 0.39),
        case(f"Date,Home,Away,Fair Home Odds,Fair Away Odds\n{GAME},1.25,5", "forecasts", "prob", 0.8, 0.2),
        case(
            f"Date,Home,Away,Home Prob,Away Prob\n{GAME},.6,.39", "forecasts", "outcome prob", ("home", 0.6)
        ),
        case(
            "Id,Home Win Prob,Home ML Prob,Away ML Prob,Home ML,Away ML\n1,.6,.667,.37,-200,+170",
            "forecasts",
            "prob",
            0.6,
        ),
        case("Id,Source,Home Prob\n1,elo,.6\n1,net,.7", "forecasts", "forecaster", "elo", "net"),
        case(
            f"Date,Home,Away,Actual Total,Projection\n{GAME},41,44.2",
            "forecasts",
            "market predicted",
            ("total", 44.2),
        ),
        case(
            f"Date,Home,Away,Predicted Score\n{SEPT},Arsenal,Chelsea,2-1",
            "forecasts",
            "market outcome",
            ("score", "2-1"),
        ),
        case(
            f"Date,Game,Label,Units\n{SEPT},Jets @ Bills,Jets +6.5,2",
            "forecasts",
            "outcome line stake",
            ("away", 6.5, 2),
        ),
        case(
            f"Date,Home,Away,Team,Shopped Odds,Stake\n{GAME},Jets,+170,1",
            "forecasts",
            "outcome price",
            ("away", 2.7),
        ),
        case(
            "Id,Book,Market,Selection,Price\n1,north,1x2,home,2.1\n1,north,ou_2.5,over,1.9",
            "prices",
            "market line",
            *[("1x2", None), ("total", 2.5)],
        ),
        case(
            "Id,Side,Odds\n1,home,2.1\n1,draw,3.3\n1,away,3.6\n1,over25,1.9",
            "prices",
            "market line",
            *[("1x2", None)] * 3,
            ("total", 2.5),
        ),
        case(
            f"Date,Home,Away,Group,Pick\n{GAME},1H,Over 21.5\n{GAME},main,Over 44.5",
            "forecasts",
            "market line",
            ("total", 44.5),
        ),
        case(
            f"Date,Home,Away,Home Prob\n{GAME},.6\nDate,Home,Away,Home Prob\n{SEPT},Bears,Rams,.4",
            "forecasts",
            "prob",
            *[0.6, 0.4],
        ),
        case(
            "GameID,Player,Kind,Projection\n1,Al Arm,Strikeouts,6.1\n1,Bo Bat,Hits,1.2",
            "forecasts",
            "market predicted",
            *[("strikeouts", 6.1), ("hits", 1.2)],
        ),
        case("Id,Home Win,Draw,Away Win\n1,50,26,24", "forecasts", "prob", 0.5, 0.26, 0.24),
        case("Id,Lambda Home,Lambda Away\n1,1.75,0.5", "forecasts", "predicted", 1.25, 2.25),
        case(f"Date,P1,P2,P1 Odds,P2 Odds\n{SEPT},Zed,Abe,1.4,3", "prices", "outcome", "away", "home"),
        case(f"Date,Player1,Player2,Player1 Win Prob\n{SEPT},Abe,Zed,.7", "forecasts", "prob", 0.7),
        case(f"Date,Team,Opp,Win Prob,Spread\n{GAME},.7,-6.5", "forecasts", "market", "moneyline"),
        case("Id,Avg>0.5,Avg<0.5,Avg>2.5,Avg<2.5\n1,1.05,9,1.9,1.95", "prices", "line", 2.5, 2.5),
        case(f"date,home_team_x,away_team_x,p_home\n{GAME},.6", "forecasts", "home", "Bills"),
        case(
            "Id,HomeTeamWinOdd,HomeTeamDrawOdd,HomeTeamLoseOdd\n1,2,3.5,4",
            "prices",
            "outcome price",
            *[("home", 2), ("draw", 3.5), ("away", 4)],
        ),
        case(
            f"Date,Game,Pick\n{SEPT},,Over 41.5\n{SEPT},,Over 43.5\n{SEPT},Jets @ Bills,Over 44.5",
            "forecasts",
            "line",
            44.5,
        ),
        case("Date,Start (ET),Visitor,Home\n2027-10-19,7:30p,A,B", "games", "start", "2027-10-19T23:30:00Z"),
    ],
)
def test_the_suggestion_gives_the_right_values(suggested, text, table, columns, expected):
    assert suggested(text).rows(table, columns) == expected


def test_a_log_of_quotes_gives_no_picks(suggested):
    assert set(suggested(QUOTES).tables()) == {"games", "prices"}


def test_it_says_what_it_would_load_and_what_it_leaves(suggested):
    assert suggested(BOOKS).said.splitlines() == [
        "Tried on this file. Rows: 1 in games, 4 in prices.",
        "Not read: dk_total, dk_over_odds, dk_under_odds.",
    ]
    assert "Other markets: 1 left out" in suggested(LOG).said


def test_it_says_why_it_would_fail(suggested):
    said = suggested("Id,Model Home Prob\n1,.6\n1,.7").said
    assert "it fails" in said
    assert "Line 3 gives another probability" in said


def test_a_second_model_is_named(suggested):
    assert "could also be New Home Prob" in suggested("Id,Elo Home Prob,New Home Prob\n1,55%,51%").layout


@pytest.mark.parametrize(
    "header", ["xg: home prob #", "{home} prob", "'home\" prob", "- Home prob", "é home prob"]
)
def test_any_header_survives_being_pasted(suggested, header):
    quoted = header.replace('"', '""')
    assert suggested(f'Id,"{quoted}"\n1,.6').rows("forecasts", "prob") == [0.6]
