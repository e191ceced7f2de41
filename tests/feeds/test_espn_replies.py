import json
import shutil

import pytest

from harness import Lab
from harness.reading.replies import flatten
from tests.feeds.replies import BASKETBALL, basketball_line, espn_event, goal, summary, table

PARTS = ("home_score_h1", "away_score_h1", "home_score_regulation", "away_score_regulation")
QUARTERS = ((7, 10, 0, 7), (3, 0, 7, 7))
BATTING = "hits-atBats atBats runs hits RBIs homeRuns walks strikeouts avg"
PITCHING = "fullInnings.partInnings hits runs earnedRuns walks strikeouts homeRuns pitches-strikes ERA"


def result(league, **event):
    [row] = flatten({"leagues": [{"slug": league}], "events": [espn_event(**event)]}).tables["results"]
    return row["ending"], *(row.get(part) for part in PARTS)


def stats(document):
    rows = flatten(document).tables["stats"]
    return {(row["subject"], row["market"]): row["value"] or row["played"] for row in rows}


@pytest.mark.parametrize(
    ("league", "event", "expected"),
    [
        ("nfl", {"lines": QUARTERS}, ("regulation", "17", "3", None, None)),
        ("nfl", {"lines": QUARTERS, "scores": (25, 17)}, ("regulation", None, None, None, None)),
        ("nfl", {"lines": ((7, 10, 0, 0, 7), (3, 0, 7, 7, 0))}, ("overtime", "17", "3", "17", "17")),
        ("mens-college-basketball", {"lines": ((10, 14), (9, 8))}, ("regulation", "10", "9", None, None)),
        (
            "nhl",
            {"scores": (3, 2), "lines": ((1, 1, 0, 0, 1), (0, 0, 2, 0, 0)), "detail": "Final/SO"},
            ("shootout", None, None, "2", "2"),
        ),
        ("nhl", {"scores": (3, 2), "detail": "Final/2OT"}, ("overtime", None, None, None, None)),
        ("mlb", {"detail": "Final/5"}, ("shortened", None, None, None, None)),
        ("mlb", {"detail": "Final/11"}, ("overtime", None, None, None, None)),
        (
            "mlb",
            {"detail": "Final/7", "format": {"regulation": {"periods": 7}}},
            ("regulation", None, None, None, None),
        ),
        ("kabaddi", {}, (None, None, None, None, None)),
    ],
)
def test_how_a_game_ended_and_the_score_of_its_parts(league, event, expected):
    assert result(league, **event) == expected


def test_soccer_periods_come_from_the_goals_with_stoppage_time_in_its_own_half():
    goals = [goal("home", "45'+2'"), goal("away", "90'+4'"), goal("home", "104'"), goal("home", "120'", True)]
    event = {"status": "STATUS_FINAL_AET", "scores": (2, 1)}
    assert result("uefa.champions", details=goals, **event) == ("overtime", "1", "0", "1", "1")
    flat = flatten({"events": [espn_event(details=goals[1:], **event)]})
    assert ("results" in flat.tables, "extra time" in flat.notes[0]) == (False, True)


def test_a_shoot_out_names_its_winner():
    event = espn_event(status="STATUS_FINAL_PEN", scores=(0, 0))
    event["competitions"][0]["competitors"][0]["winner"] = True
    [row] = flatten({"events": [event]}).tables["results"]
    assert (row["ending"], row["winner"], row["home_score_regulation"]) == ("shootout", "away", "0")


@pytest.mark.parametrize(
    "event",
    [
        {"season": {"type": 1}},
        {"type": {"abbreviation": "ALLSTAR"}},
        {"teams": ("MLS All-Stars", "Liga MX All-Stars")},
    ],
)
def test_exhibitions_are_left_out(event):
    flat = flatten({"events": [espn_event(**event)]})
    assert (flat.tables, flat.notes) == ({}, ["Left out preseason and all-star games: 1."])


def test_a_basketball_box_score():
    home = table(BASKETBALL, {"Star": basketball_line(21, 10, 9), "Bench": None})
    found = stats(summary(espn_event(), [home], [table(BASKETBALL, {"Other": basketball_line(0)})]))
    markets = (
        "points",
        "threes",
        "points_rebounds_assists",
        "frees_attempts",
        "double_double",
        "triple_double",
    )
    assert [found["Star", f"player_{market}"] for market in markets] == ["21", "2", "40", "2", "1", "0"]
    assert [market for subject, market in found if subject == "Bench"] == ["*"]
    assert (found["Bench", "*"], found["Other", "player_points"]) == ("false", "0")


def hit(batter, kind, at_bat):
    participants = [
        {"type": "pitcher", "athlete": {"id": "Ace"}},
        {"type": "batter", "athlete": {"id": batter}},
    ]
    return {"atBatId": at_bat, "type": {"type": kind}, "participants": participants}


def test_a_baseball_box_score_takes_total_bases_from_plays_that_agree_with_it():
    home = [table(BATTING, {"Slugger": "3-4 4 2 3 4 1 0 1 .301"})]
    away = [
        table(PITCHING, {"Ace": "5.2 6 3 2 1 7 1 94-61 3.10"}),
        table(BATTING, {"Ace": "0-2 2 0 0 0 0 0 2 .1"}),
    ]
    plays = [
        hit("Slugger", "ground-rule-double", 1),
        hit("Slugger", "single", 2),
        hit("Slugger", "single", 2),
    ]
    found = stats(summary(espn_event(), home, away, "mlb", plays=plays))
    wanted = {
        ("Slugger", "batter_total_bases"): "7",
        ("Slugger", "batter_hits_runs_rbis"): "9",
        ("Ace", "pitcher_outs"): "17",
        ("Ace", "pitcher_strikeouts"): "7",
        ("Ace", "batter_strikeouts"): "2",
    }
    assert {key: found[key] for key in wanted} == wanted
    markets = {market for _, market in stats(summary(espn_event(), home, away, "mlb", plays=plays[1:]))}
    assert ("batter_hits" in markets, "batter_total_bases" in markets) == (True, False)


def test_hockey_shots_are_not_the_shoot_out_goals():
    skaters = table("blockedShots hits goals assists shotsTotal shootoutGoals", {"Wing": "1 3 1 2 5 0"})
    found = stats(summary(espn_event(), [skaters], [table("goalsAgainst saves", {"Goalie": "2 31"})], "nhl"))
    assert (found["Wing", "player_shots_on_goal"], found["Wing", "player_points"]) == ("5", "3")
    assert found["Goalie", "player_total_saves"] == "31"


def test_a_box_score_settles_nothing_before_the_end_or_without_both_teams():
    tables = [table(BASKETBALL, {"Star": basketball_line(9)})]
    for document in (
        summary(espn_event(status="STATUS_HALFTIME"), tables, tables),
        summary(espn_event(), tables, []),
    ):
        assert flatten(document).tables == {}


def graded(shared, tmp_path, case, files):
    lab = Lab(tmp_path)
    lab.init(timezone="America/New_York")
    folder = shared / "cases/files" / case
    for file in files(folder):
        lab.add(file)
    shutil.copy(folder / "p.yaml", tmp_path / "protocols")
    lab.freeze("p")
    return lab.grade()["gradings"][0]["hypotheses"]["h"]


def test_a_five_inning_final_voids_the_total(shared, tmp_path):
    found = graded(shared, tmp_path, "shortened-game", lambda folder: sorted(folder.glob("[0-9]*")))
    assert (found["accounting"]["scored"], found["accounting"]["void"]) == (0, 1)


def test_an_overtime_win_is_a_draw_in_three_ways(shared, tmp_path):
    event = espn_event(
        "g1", "2026-11-11T00:00Z", scores=(3, 2), teams=("Bruins", "Sabres"), detail="Final/OT"
    )
    reply = json.dumps({"leagues": [{"slug": "nhl"}], "events": [event]}).encode()
    found = graded(shared, tmp_path, "overtime-1x2", lambda folder: [reply, *sorted(folder.glob("[23]*"))])
    assert found["forecaster_score"] == pytest.approx((0.4**2 + 0.7**2 + 0.3**2) / 3)
