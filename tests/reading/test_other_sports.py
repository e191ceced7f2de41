"""Built-in layouts for events other than a team's home game, on made-up rows in each file's shape."""

from datetime import date

import pytest

TENNIS = """
    {tour},Tournament,Date,Surface,Winner,Loser,Wsets,Lsets,Comment,PSW,PSL
    1,Alder Open,02/01/2027,Hard,Zed A.,Abe B.,2,0,Completed,1.5,2.8
    1,Alder Open,03/01/2027,Hard,Cy C.,Zed A.,0,1,Retired,3.0,1.4
    1,Alder Open,04/01/2027,Hard,Dee D.,Cy C.,,,Walkover,,
"""
SBR = """
    Date,Rot,VH,Team,1st,2nd,3rd,4th,Final,Open,Close,ML,2H
    1230,501,V,Alder,20,25,30,26,101,210,211.5,150,105
    1230,502,H,Birch,30,22,26,30,108,3,3.5,-170,1
    102,503,N,Cedar,25,25,25,25,100,pk,2,-130,pk
    102,504,N,Alder,20,20,20,20,80,199,200,NL,99
"""
SEASON = {"league": "nba", "dates_from": date(2026, 10, 1)}
HUB = """
    reference_date,target,horizon,location,target_end_date,output_type,output_type_id,value
    2027-01-09,wk inc flu hosp,1,01,2027-01-16,quantile,0.25,10
    2027-01-09,wk inc flu hosp,1,01,2027-01-16,sample,s1,12
    2027-01-09,wk inc flu hosp,1,01,2027-01-16,median,NA,11
    2027-01-09,wk inc flu hosp,-1,01,2027-01-02,quantile,0.25,9
    2027-01-09,rate change,1,01,2027-01-16,pmf,stable,0.4
"""


@pytest.mark.parametrize("tour", ["ATP", "WTA"])
def test_tennis_data_hides_the_result_from_the_order_of_players(reading, tour):
    tables = reading(TENNIS.format(tour=tour)).tables
    assert tables["results"].select("league", "home", "winner", "ending").rows() == [
        (tour.lower(), "Abe B.", "away", None),
        (tour.lower(), "Cy C.", "home", "retired"),
        (tour.lower(), "Cy C.", "away", "walkover"),
    ]
    assert tables["prices"].select("outcome", "price").rows()[:2] == [("away", 1.5), ("home", 2.8)]


@pytest.mark.parametrize(
    "head", ["RedFighter,BlueFighter,RedOdds,BlueOdds", "R_fighter,B_fighter,R_odds,B_odds"]
)
def test_ufc_corners_are_no_home_side(reading, head):
    tables = reading(f"{head},Date,Winner\nZed,Abe,200.0,-250.0,2027-01-02,Red").tables
    assert tables["results"].select("home", "winner").rows() == [("Abe", "away")]
    assert dict(tables["prices"].select("outcome", "price").rows()) == {"away": 3, "home": 1.4}


def test_sportsbookreview_pairs_rows_and_tells_spreads_from_totals(reading):
    tables = reading(SBR, **SEASON).tables
    assert tables["results"].select("start", "home", "away", "home_score", "away_score_h1").rows() == [
        ("2026-12-30-05:00", "Birch", "Alder", 108, 45),
        ("2027-01-02-05:00", "Alder", "Cedar", 80, 50),
    ]
    closing = tables["prices"].filter(label="close")
    assert closing.filter(market="spread", outcome="home")["line"].to_list() == [-3.5, 2]
    assert closing.filter(market="total", outcome="over")["line"].to_list() == [211.5, 200]
    assert closing.filter(market="moneyline", outcome="away")["price"].to_list() == [2.5, 1 + 100 / 130]


def test_a_missing_row_never_pairs_the_wrong_teams(problems):
    for gone, line in (("501", 2), ("502", 2), ("504", 4)):
        text = "\n".join(row for row in SBR.splitlines() if gone not in row)
        (problem,) = problems(text, skip_invalid=True, **SEASON)
        assert (problem.line, "two sides of one game" in problem.cause) == (line, True)
    assert "--dates-from" in problems(SBR, league="nba")[0].fix


def test_two_rows_a_game_may_come_in_either_order(rows):
    text = "game,Site,Team,Score\ng,home,A,3\ng,away,B,1\nh,away,C,2\nh,home,D,0"
    layout = "two_rows: {home: {Site: home}, away: {Site: away}}"
    assert rows(text, "results", "game home_score away_score", layout=layout) == [("g", 3, 1), ("h", 0, 2)]


def test_hubverse_forecasts_and_their_truth_share_an_id(reading, rows):
    tables = reading(HUB, forecaster="m").tables
    forms = tables["forecasts"].select("predicted", "quantile", "sample").rows()
    assert forms == [(10, 0.25, None), (12, None, "s1"), (11, None, None)]
    ((game, end),) = tables["games"].select("game", "end").rows()
    assert end == "2027-01-16-05:00"
    for truth in (
        "date,location,value,weekly_rate\n2027-01-16,01,14,0.2",
        "target_end_date,location,target,observation\n2027-01-16,01,wk inc flu hosp,14",
    ):
        assert (game, "wk inc flu hosp", 14) in rows(truth, "stats", "game market value")


def test_a_layout_may_start_from_a_built_in_one(reading):
    layout = "{like: hubverse, forecaster: m, leave_out: {draws: {output_type: sample}}}"
    assert reading(HUB, layout=layout).tables["forecasts"]["predicted"].to_list() == [10, 11]


def test_betfairs_racing_file_counts_winners_non_runners_and_repeats(reading):
    tables = reading("""
        Date,Track,Market,Horse,RP,WIN_RESULT,WIN_BSP,Value
        2027-01-01,Alder,11,Ajax,2.0,1.0,2.5,0.1
        2027-01-01,Alder,11,Bolt,4.0,1.0,3.0,0.1
        2027-01-01,Alder,11,Comet,250.0,,,
        2027-01-01,Alder,12,Dash,2.0,1.0,2.5,0.1
        2027-01-01,Alder,12,Dash,2.0,1.0,2.5,0.1
    """).tables
    assert tables["games"].select("winners", "non_runners", "repeats").rows() == [
        ("2", "1", "0"),
        ("2", "0", "1"),
    ]
    assert tables["forecasts"]["prob"].to_list()[:3] == [0.5, 0.25, 0.004]
    assert tables["results"]["winner"].to_list() == ["Ajax", "Bolt", "Dash"]
    assert tables["settlements"].select("outcome", "result").rows() == [("Comet", "void")]


def test_fivethirtyeights_elections(reading):
    governors = reading("""
        year,office,state,special,election_date,forecast_date,forecast_type,party,candidate,probwin,probwin_outcome
        2022,Governor,ZZ,false,2022-11-08,2022-11-08,lite,D,Ann Alder,.25,0
        2022,Governor,ZZ,false,2022-11-08,2022-11-08,lite,R,Bo Birch,.75,1
    """).tables
    assert governors["results"]["winner"].to_list() == ["Bo Birch"]
    start, made_at = governors["forecasts"].select("start", "made_at").row(0)
    assert made_at.isoformat() < start
    midterms = reading("""
        cycle,branch,race,forecastdate,version,Democrat_WinProbability,Democrat_Won,uncalled
        2018,House,ZZ-1,11/6/18,lite,.3,0,0
    """).tables
    assert midterms["games"].select("state", "uncalled").rows() == [("ZZ", "0")]
    assert (midterms["forecasts"]["prob"].item(), midterms["stats"]["value"].item()) == (0.3, 0)


def test_a_built_in_format_says_when_it_passes_over_a_models_column(reading):
    text = "RedFighter,BlueFighter,Date,Winner,home_win_prob\nZed,Abe,2027-01-02,Red,0.6"
    assert "reads no forecasts from: home_win_prob" in reading(text).notes[0]
