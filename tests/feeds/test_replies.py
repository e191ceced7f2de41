import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.reading.replies import flatten
from tests.feeds.replies import (
    BASKETBALL,
    afl_game,
    afl_tip,
    basketball_line,
    book,
    espn_event,
    event,
    goal,
    market,
    scored,
    summary,
    table,
)

BILLS, JETS = "Buffalo Bills", "New York Jets"


def columns(flat, table, *names):
    return [tuple(row[name] for name in names) for row in flat.tables.get(table, [])]


def priced(*markets):
    return flatten([event(bookmakers=[book("pinnacle", *markets)])])


def test_odds_become_our_markets_with_the_game_on_every_row():
    flat = priced(
        market("h2h", (BILLS, 1.5), (JETS, 2.7)),
        market("spreads", (BILLS, 1.91, -3.5), (JETS, 1.95, 3.5)),
        market("totals", ("Over", 2, 44.5)),
        market("player_pass_yds", ("Under", 1.8, 250.5, "A. Passer")),
    )
    assert (flat.format, flat.withheld, flat.notes) == ("odds-api", True, [])
    assert columns(flat, "prices", "market", "subject", "line", "outcome", "price") == [
        ("moneyline", None, None, BILLS, "1.5"),
        ("moneyline", None, None, JETS, "2.7"),
        ("spread", None, "-3.5", BILLS, "1.91"),
        ("spread", None, "3.5", JETS, "1.95"),
        ("total", None, "44.5", "Over", "2.0"),
        ("player_pass_yds", "A. Passer", "250.5", "Under", "1.8"),
    ]
    assert set(columns(flat, "prices", "game", "home", "away", "book", "quoted_at")) == {
        ("a1", BILLS, JETS, "pinnacle", "2027-09-12T15:00:00Z")
    }


@pytest.mark.parametrize(
    ("given", "read"),
    [((-150, 130), ["-150", "+130"]), ((100, 100), ["+100", "+100"]), ((1.01, 101), ["1.01", "101.0"])],
)
def test_a_price_of_100_or_more_is_read_by_its_company(given, read):
    flat = priced(market("h2h", (BILLS, given[0]), (JETS, given[1])))
    assert [price for (price,) in columns(flat, "prices", "price")] == read


def test_a_lone_long_shot_takes_the_format_of_the_whole_reply():
    long_shot = market("player_1st_td", ("Yes", 101, None, "A. Lineman"))
    assert columns(priced(long_shot, market("h2h", (BILLS, 1.5), (JETS, 2.7))), "prices", "price")[0] == (
        "101.0",
    )
    assert columns(priced(long_shot, market("h2h", (BILLS, -200), (JETS, 170))), "prices", "price")[0] == (
        "+101",
    )


def test_a_draw_makes_three_ways_and_is_not_read_twice():
    outcomes = [(BILLS, 2.5), (JETS, 2.9), ("Draw", 3.3)]
    for flat in (
        priced(market("h2h", *outcomes)),
        priced(market("h2h", *outcomes), market("h2h_3_way", *outcomes)),
    ):
        assert columns(flat, "prices", "market") == [("1x2",)] * 3


def test_what_cannot_be_graded_is_left_out_and_counted():
    markets = [market("h2h_lay", (BILLS, 1.6), (JETS, 2.8)), market("totals_q1", ("Over", 1.9, 9.5))]
    flat = flatten(
        [event(bookmakers=[book("betfair", *markets)]), event("a2", home="TBD"), event("a3", away=None)]
    )
    assert list(flat.tables) == ["games"]
    assert flat.notes == [
        "Left out lay prices: 2.",
        "Left out prices in the market totals_q1, which cannot be graded: 1.",
        "Left out games without two known teams: 2.",
    ]


def test_first_half_prices_have_markets_of_their_own():
    sides, level = [(BILLS, 1.5), (JETS, 2.7)], ("Draw", 9.0)
    halves = (
        market("h2h_h1", *sides),
        market("totals_h1", ("Over", 2, 21.5)),
        market("spreads_h2", (JETS, 2, 3)),
    )
    assert columns(priced(*halves), "prices", "market") == [
        ("moneyline_h1",),
        ("moneyline_h1",),
        ("total_h1",),
    ]
    assert set(columns(priced(market("h2h_h1", *sides, level)), "prices", "market")) == {("1x2_h1",)}


def test_an_all_star_game_under_its_leagues_key_is_left_out():
    flat = flatten([event(home="Team Clark", away="Team Collier", sport_key="basketball_wnba"), event("a2")])
    assert (columns(flat, "games", "game"), flat.notes) == (
        [("a2",)],
        ["Left out preseason and all-star games: 1."],
    )


def test_a_field_of_long_shots_is_still_decimal():
    field = market("outrights", ("Favourite", 5.5), *((f"Entrant {n}", 501) for n in range(9)))
    flat = flatten(
        [event(home=None, away=None, sport_key="golf_us_open_winner", bookmakers=[book("b", field)])]
    )
    assert columns(flat, "prices", "market", "outcome", "price")[1] == ("outright", "Entrant 0", "501.0")


def test_a_squiggle_tip_is_also_a_margin():
    flat = flatten({"tips": [afl_tip(hmargin="-7.50")]})
    assert [(row["market"], row.get("predicted")) for row in flat.tables["forecasts"]] == [
        ("moneyline", None),
        ("margin", "-7.50"),
    ]


def test_only_a_completed_game_has_a_result_and_its_scores_go_by_name():
    games = [
        scored(event("a1"), 24, 17),
        scored(event("a2"), 7, 0, completed=False),
        event("a3", scores=None),
    ]
    assert columns(flatten(games), "results", "game", "home_score", "away_score") == [("a1", "24", "17")]


def test_a_historical_reply_is_dated_by_its_snapshot_and_unix_times_are_read():
    game = event(start=1_820_768_400, bookmakers=[book("fanduel", market("h2h", (BILLS, 1.5)))])
    for data in [game], game:
        flat = flatten({"timestamp": "2027-09-12T15:55:00Z", "data": data})
        assert columns(flat, "prices", "start", "quoted_at") == [
            ("2027-09-12T17:00:00Z", "2027-09-12T15:55:00Z")
        ]


def test_espn_games_that_were_not_played_are_never_nil_nil():
    names = ["FINAL", "SCHEDULED", "IN_PROGRESS", "POSTPONED", "CANCELED", "FINAL_PEN"]
    events = [espn_event(name, status=f"STATUS_{name}", scores=(3, 0)) for name in names]
    flat = flatten({"leagues": [{"slug": "nfl"}], "events": events})
    assert columns(flat, "results", "game", "league", "status", "home_score", "away_score") == [
        ("FINAL", "nfl", "final", "3", "0"),
        ("POSTPONED", "nfl", "postponed", None, None),
        ("CANCELED", "nfl", "cancelled", None, None),
    ]
    assert "extra time" in flat.notes[0]


def test_an_espn_placeholder_time_is_only_its_american_date():
    flat = flatten({"events": [espn_event(start="2027-12-26T04:59Z", timeValid=False)]})
    assert columns(flat, "games", "start") == [("2027-12-25",)]


def test_squiggle_results_wait_for_completion_and_tips_carry_no_time():
    games = flatten({"games": [afl_game(1), afl_game(2, complete=60, is_final=2), afl_game(3, hteam=None)]})
    assert columns(games, "results", "game", "home_score", "away_score") == [("1", "88", "70")]
    tips = flatten({"tips": [afl_tip(), afl_tip("Mute", None)]})
    assert columns(tips, "forecasts", "start", "forecaster", "outcome", "prob") == [
        (games.tables["games"][0]["start"], "Oracle", "home", "61.50%")
    ]
    assert "made_at" not in tips.tables["forecasts"][0]
    assert tips.notes == ["Left out tips with no probability: 1."]


def test_the_real_squiggle_reply(shared):
    document = json.loads((shared / "data/squiggle/games_2024.json").read_bytes())
    flat = flatten(document)
    assert columns(flat, "results", "home_score", "away_score") == [
        (str(game["hscore"]), str(game["ascore"])) for game in document["games"]
    ]
    # Tips have only `date`, so it must give the same moment as `unixtime`, through both clock changes.
    undated = flatten({"games": [game | {"unixtime": None} for game in document["games"]]})
    assert columns(undated, "games", "start") == columns(flat, "games", "start")


@pytest.mark.parametrize("document", [[], {}, None, [{"game": "g", "prob": 0.5}], {"games": [{"game": "g"}]}])
def test_other_json_is_left_to_other_readers(document):
    assert flatten(document) is None


def test_a_named_format_reads_no_other():
    assert flatten([event()], "espn") is None


def damaged(node, draw):
    if draw(st.integers(0, 12)) == 12:
        return draw(
            st.sampled_from([None, [], {}, [None], "x", -1, 1e400, 10**30, True, "9999-12-31T23:59Z"])
        )
    if isinstance(node, dict):
        return {key: damaged(value, draw) for key, value in node.items()}
    return [damaged(value, draw) for value in node] if isinstance(node, list) else node


@given(st.data())
def test_a_damaged_reply_gives_rows_of_text_or_nothing(data):
    odds = [scored(event(bookmakers=[book("b", market("h2h", (BILLS, -150), (JETS, 130)))]), 1, 0)]
    for document in (
        odds,
        {"events": [espn_event(timeValid=False)]},
        summary(espn_event(), *[[table(BASKETBALL, {"Star": basketball_line(9)})]] * 2),
        {
            "events": [
                espn_event(status="STATUS_FINAL_PEN", lines=((1, 0), (0, 1)), details=[goal("home", "3'")])
            ]
        },
        {"games": [afl_game()], "tips": [afl_tip()]},
    ):
        flat = flatten(damaged(document, data.draw))
        for rows in flat.tables.values() if flat else []:
            assert all(isinstance(cell, str | None) for row in rows for cell in row.values())
