import shutil
from datetime import UTC, datetime

import pytest

from harness import Lab
from tests.feeds.publishers import FAULTS, HOUR
from tests.feeds.replies import afl_game, afl_tip, espn_event

pytestmark = pytest.mark.slow

START = datetime(2027, 9, 12, 17, tzinfo=UTC)
DAY = 24 * HOUR


@pytest.fixture
def feed(lab, publisher):
    return lambda kind, **keys: lab.set_feeds({"kind": kind, "base_url": publisher.url} | keys)


@pytest.fixture
def scoreboard(publisher, feed):
    days = {}
    path = "/apis/site/v2/sports/football/nfl/scoreboard"
    publisher.routes[path] = lambda _, query: {"events": days.get(query["dates"], [])}
    feed("espn")
    return days


def days_asked(publisher):
    asked, publisher.asked = [target.partition("dates=")[2][4:8] for target in publisher.asked], []
    return asked


def test_espn_seals_each_change_even_back_again(lab, scoreboard):
    lab.freeze()
    states = [("SCHEDULED", 0), ("POSTPONED", 0), ("FINAL", 24), ("FINAL", 24), ("FINAL", 25), ("FINAL", 24)]
    for hours, (status, score) in enumerate(states):
        scoreboard["20270912"] = [espn_event(status=f"STATUS_{status}", scores=(score, 0))]
        assert lab.collect(START + (hours - 1) * 3 * HOUR)["ok"]
    assert lab.rows("results", "status", "home_score") == [
        ("postponed", None),
        *(("final", n) for n in (24, 25, 24)),
    ]
    assert lab.rows("games", "game", "league", "season_type") == [("401", "nfl", "regular-season")]


def test_espn_goes_on_from_where_a_failure_or_a_long_gap_left_it(lab, scoreboard, publisher):
    lab.freeze(sample={"to": "2027-09-25"})
    scoreboard |= {"20270912": [espn_event()], "20270919": [espn_event("402", "2027-09-19T17:00Z")]}
    publisher.faults = [None] * 6 + [FAULTS["502"]] * 3
    first = lab.collect(START + 30 * DAY)
    assert (first["ok"], first["sealed"]) == (False, {"games": 1, "results": 1})
    assert days_asked(publisher)[0] == "0908"
    assert lab.collect()["sealed"] == {"games": 1, "results": 1}
    assert days_asked(publisher) == [f"09{day}" for day in range(11, 27)]


@pytest.mark.parametrize("cache_kept", [True, False])
def test_out_of_season_a_run_asks_for_nothing_but_once_a_day(
    lab, scoreboard, publisher, monkeypatch, cache_kept
):
    if not cache_kept:
        monkeypatch.setenv("HARNESS_EPHEMERAL", "1")
    lab.freeze(sample={"to": "2028-06-30"})
    counts = []
    for at in (START + 160 * DAY, START + 160 * DAY + HOUR, START + 161 * DAY):
        if not cache_kept:
            shutil.rmtree(lab.root / ".harness")
        lab.collect(at)
        counts.append(len(days_asked(publisher)))
    assert counts == [172, 0, 11]


def test_a_correction_is_found_a_week_after_the_final_report(lab, scoreboard, publisher):
    lab.freeze(sample={"to": "2027-09-12"})
    scoreboard["20270912"] = [espn_event()]
    lab.collect(START + 2 * DAY)
    assert Lab(lab.root, lab.clock).grade()["gradings"][0]["state"] == "final"
    scoreboard["20270912"] = [espn_event(scores=(24, 27))]
    assert lab.collect(START + 9 * DAY)["sealed"] == {"results": 1}
    days_asked(publisher)
    lab.collect(START + 30 * DAY)
    assert publisher.asked == []


def test_a_whole_file_is_not_fetched_again_on_the_same_day_unless_asked(lab, feed, publisher):
    feed("nflverse")
    lab.freeze()
    publisher.routes["/schedules/games.csv"] = NFLVERSE.format("", "")
    for hours in (-50, -49, -48):
        lab.collect(START + hours * HOUR)
    assert len(publisher.asked) == 1
    lab.collect(refresh=True)
    assert len(publisher.asked) == 2


def test_a_misspelt_league_is_an_error_though_no_protocol_needs_it(lab, feed):
    feed("espn", league="nlf")
    assert "`nlf` is not known" in lab.collect(START)["errors"][0]


def test_a_league_that_is_not_known_needs_its_code(lab, feed, publisher):
    lab.freeze(sample={"league": "cfl"})
    feed("espn", league="cfl")
    assert "or give `code`" in lab.collect(START)["errors"][0]
    feed("espn", league="cfl", code="football/cfl")
    publisher.routes["/apis/site/v2/sports/football/cfl/scoreboard"] = {"events": [espn_event()]}
    assert lab.collect()["ok"]
    assert lab.rows("games", "league") == [("cfl",)]


NFLVERSE = """\
game_id,season,game_type,week,gameday,gametime,away_team,away_score,home_team,home_score,away_moneyline,home_moneyline
2026_01_NYJ_BUF,2026,REG,1,2026-09-13,13:00,NYJ,3,BUF,9,150,-170
2027_01_NYJ_BUF,2027,REG,1,2027-09-12,13:00,NYJ,{},BUF,{},150,-170
"""
STATS = """\
player_id,player_display_name,game_id,passing_yards,rushing_yards
00-1,A. Passer,2027_01_NYJ_BUF,251,12
"""
SNAPS = "game_id,player,offense_snaps,defense_snaps,st_snaps\n2027_01_NYJ_BUF,A. Blocker,40,0,2\n"


def test_nflverse_lines_close_only_once_played_and_stats_follow(lab, feed, publisher):
    feed("nflverse")
    lab.freeze(sample={"markets": ["moneyline", "player_pass_yds"]})
    publisher.routes["/schedules/games.csv"] = NFLVERSE.format("", "")
    assert lab.collect(START - DAY)["sealed"] == {"games": 1, "prices": 2}
    publisher.routes["/schedules/games.csv"] = NFLVERSE.format(17, 24)
    played = lab.collect(START + 5 * HOUR)
    assert (played["ok"], played["sealed"]) == (True, {"results": 1, "prices": 2})
    assert "not published yet" in played["notes"][-1]
    assert not lab.collect(START + 20 * DAY)["ok"]
    publisher.routes["/stats_player/stats_player_week_2027.csv"] = STATS
    publisher.routes["/snap_counts/snap_counts_2027.csv"] = SNAPS
    assert [lab.collect()["sealed"] for _ in range(2)] == [{"stats": 2}, {}]
    assert lab.rows("prices", "label") == [("pre",)] * 2 + [("close",)] * 2
    assert lab.rows("stats", "market", "value") == [("player_pass_yds", 251), ("*", None)]
    assert not any(entry.data["withheld"] for entry in lab.batches)


def test_the_real_nflverse_file_is_cut_to_the_sample_and_sealed_once(lab, feed, publisher, shared):
    feed("nflverse")
    lab.freeze(mode="retrospective", sample={"from": "2021-09-09", "to": "2022-01-09"})
    publisher.routes["/schedules/games.csv"] = (shared / "data/nflverse/games.csv").read_bytes()
    first, second = lab.collect(), lab.collect()
    assert (first["sealed"], first["warnings"]) == ({"games": 272, "results": 272, "prices": 272 * 6}, [])
    assert (second["ok"], second["entries"]) == (True, [])


ODDS = "B365H,B365D,B365A,B365CH,B365CD,B365CA"
PRICES = "2.1,3.4,3.6,2.0,3.5,3.8"


def test_football_data_fixtures_give_no_closing_price_and_no_other_league(lab, feed, publisher):
    feed("football-data")
    lab.freeze(sample={"league": "Premier League", "markets": ["1x2"]})
    rows = [f"E0,12/09/2027,15:00,Arsenal,Wolves,{PRICES}", f"D1,12/09/2027,14:30,Mainz,Augsburg,{PRICES}"]
    publisher.routes["/fixtures.csv"] = "\n".join([f"Div,Date,Time,HomeTeam,AwayTeam,{ODDS}", *rows])
    season = (
        f"Div,Date,Time,HomeTeam,AwayTeam,{ODDS},FTHG,FTAG\nE0,14/08/2027,15:00,Fulham,Leeds,{PRICES},0,0\n"
    )
    publisher.routes["/mmz4281/2728/E0.csv"] = season
    assert [lab.collect(START - DAY)["sealed"] for _ in range(2)] == [{"games": 1, "prices": 3}, {}]
    assert lab.rows("prices", "label", "price") == [("pre", 2.1), ("pre", 3.4), ("pre", 3.6)]
    publisher.routes["/mmz4281/2728/E0.csv"] = f"{season}{rows[0]},2,1\n"
    assert [lab.collect(START + DAY)["sealed"] for _ in range(2)] == [{"results": 1, "prices": 3}, {}]
    assert lab.rows("prices", "label")[3:] == [("close",)] * 3
    assert lab.rows("games", "league", "start") == [("epl", "2027-09-12T14:00:00Z")]
    assert all(entry.data["withheld"] for entry in lab.batches)


def test_football_data_extra_leagues_have_their_own_files(lab, feed, publisher):
    feed("football-data", league="swiss", code="SWZ")
    lab.freeze(sample={"league": "swiss", "markets": ["1x2"]})
    publisher.routes["/new/SWZ.csv"] = (
        "Country,League,Season,Date,Time,Home,Away,HG,AG,Res,AvgCH,AvgCD,AvgCA\n"
        "Switzerland,Super League,2027/2028,11/09/2027,17:00,Basel,Sion,2,0,H,1.8,3.6,4.2\n"
    )
    publisher.routes["/new_league_fixtures.csv"] = (
        "Country,League,Date,Time,Home,Away,AvgH,AvgD,AvgA\n"
        "Switzerland,Super League,18/09/2027,17:00,Lugano,Basel,2.8,3.4,2.4\n"
        "China,Super League,18/09/2027,12:00,Henan,Zhejiang,2.8,3.4,2.4\n"
    )
    assert lab.collect(START)["ok"]
    assert lab.rows("games", "league", "home") == [("swiss", "Basel"), ("swiss", "Lugano")]


def test_squiggle_is_told_who_calls_and_asked_only_for_the_coming_round(lab, feed, publisher):
    feed("squiggle", contact="me@example.org")
    lab.freeze(sample={"league": "afl", "to": "2027-09-30"})
    games = [
        afl_game(1, int(START.timestamp()), 0),
        afl_game(2, int((START + 14 * DAY).timestamp()), 0, round=5),
    ]
    publisher.routes["/?q=games;year=2027"] = {"games": games}
    publisher.routes["/?q=tips;year=2027;round=3"] = {"tips": [afl_tip(date="2027-09-13 03:00:00")]}
    outcomes = [lab.collect(START - DAY) for _ in range(2)]
    assert [(one["errors"], one["sealed"]) for one in outcomes] == [
        ([], {"games": 2, "forecasts": 1}),
        ([], {}),
    ]
    assert lab.rows("forecasts", "forecaster", "prob") == [("Oracle", 0.615)]
    assert "me@example.org" in publisher.agent
