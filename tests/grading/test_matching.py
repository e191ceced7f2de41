"""Rows from different sources find their game, or stay unmatched in the open."""

import shlex
from dataclasses import replace

import pytest

from harness import InputError
from harness.sealing import conflicts
from tests.kit import DAY, FIRST, HOUR, MINUTE, Game, World, listed, season

GAME = Game("g", FIRST, "Bills", "Jets")


def without_id(row, game=GAME):
    return {key: value for key, value in row.items() if key != "game"} | game.fixture()


def by_teams(game=GAME, **changes):
    return without_id(game.forecast(), game) | changes


def probs(world):
    world.grade()
    rows = world.lab.rows("test")
    return dict(zip(rows["game"], rows["forecaster_prob"].round(9), strict=True))


def play(world, games, *forecasts):
    world.freeze()
    world.add([g.listing() for g in games], [row for g in games for row in g.prices()])
    world.add(*forecasts)
    world.finish(games)


@pytest.mark.parametrize(
    ("changes", "home"),
    [
        ({"start": FIRST + 20 * MINUTE}, 0.7),
        ({"start": FIRST - 5 * HOUR}, 0.7),
        ({"start": "2025-09-07"}, 0.7),
        ({"start": "2025-09-08"}, 0.7),
        ({"home": "BÍLLS", "league": "Test"}, 0.7),
        ({"home": "Jets", "away": "Bills"}, 0.3),
        ({"home": "Jets", "away": "Bills", "outcome": "Bills"}, 0.7),
        ({"outcome": "jets"}, 0.3),
    ],
)
def test_a_row_without_an_id_finds_its_game(world, changes, home):
    play(world, [GAME], by_teams(**changes))
    assert probs(world) == {"g": home}


@pytest.mark.parametrize(
    "row",
    [
        by_teams(home="Bils"),
        by_teams(start=FIRST + 3 * DAY),
        GAME.forecast(game="x"),
        GAME.forecast(outcome="Rams"),
    ],
)
def test_nothing_is_matched_fuzzily(world, row):
    play(world, [GAME], row)
    assert world.states() == {"unmatched": 1, "unforecast": 1}


def test_a_doubleheader_needs_a_time(world):
    second = replace(GAME, id="h", start=FIRST + 4 * HOUR)
    play(world, [GAME, second], by_teams(start="2025-09-07", prob=0.1), by_teams(second, prob=0.6))
    assert probs(world) == {"h": 0.6}
    assert world.states() == {"scored": 1, "unforecast": 1, "unmatched": 1}


def test_a_series_is_matched_by_day_and_an_unlisted_day_is_not_borrowed(world):
    series = [replace(GAME, id=f"g{n}", start=FIRST + n * DAY) for n in range(2)]
    play(world, series, [by_teams(start=f"2025-09-0{7 + n}", prob=0.5 + n / 10) for n in range(3)])
    assert probs(world) == {"g0": 0.5, "g1": 0.6}
    assert world.states()["unmatched"] == 1


@pytest.mark.parametrize(("zone", "expected"), [("UTC", {}), ("America/Los_Angeles", {"g1": 0.7})])
def test_an_american_night_series_is_not_misread_as_utc(tmp_path, zone, expected):
    world = World(tmp_path, timezone=zone)
    series = [replace(GAME, id=f"g{n}", start=FIRST + 8 * HOUR + n * DAY) for n in range(2)]
    play(world, series, by_teams(start="2025-09-08"))
    assert probs(world) == expected


def test_two_sources_ids_are_one_game_through_shipped_aliases(world):
    world.freeze(sample={"league": "NFL"})
    ours = Game("ours", FIRST, "BUF", "NYJ")
    theirs = Game("theirs", FIRST + 3 * MINUTE, "New York Jets", "Buffalo Bills", market=0.2, home_wins=False)
    world.add(ours.listing(league="nfl"), ours.forecast())
    world.add(theirs.listing(league="americanfootball_nfl"), theirs.prices())
    world.finish([theirs])
    world.grade()
    [row] = world.lab.rows("test").to_dict("records")
    assert (row["game"], row["happened"], row["against_prob"]) == ("ours", 1, pytest.approx(0.8))


def test_a_sheet_with_no_ids_makes_its_own_games(world):
    world.freeze()
    series = [replace(GAME, start=FIRST + n * DAY) for n in range(3)]
    for game in series:
        world.add(
            game.fixture()
            | {
                "home_prob": 0.7,
                "book": "north",
                "home_odds": 1.9,
                "away_odds": 1.9,
                "quoted_at": game.start - 2 * HOUR,
            },
            forecaster="model",
            odds="decimal",
        )
    world.at(FIRST + 4 * DAY).add([game.fixture(home_score=3, away_score=n) for n, game in enumerate(series)])
    assert world.states() == {"scored": 3}


def test_status_suggests_the_alias_and_its_command_accepts_it(world):
    world.freeze()
    world.add(GAME.listing(), GAME.prices(), by_teams(away="Gang Green"))
    [row] = world.lab.status()["protocols"][0]["unmatched"]
    assert row["commands"] == ["harness alias test 'Gang Green' Jets"]
    world.lab.alias(*shlex.split(row["commands"][0])[2:])
    world.finish([GAME])
    assert (world.states(), listed(world.grade())) == ({"scored": 1}, set())


def test_aliases_added_for_winners_only_are_listed_and_block_support(world):
    games = season(80)
    play(world, games, [by_teams(g, home=f"Nick {g.id}") for g in games])
    winners = [g for g in games if g.difference < 0]
    world.add([{"league": "test", "alias": f"Nick {g.id}", "name": g.home} for g in winners])
    grading = world.end().grade()
    assert listed(grading) == {(g.id, "let in") for g in winners}
    found = grading["hypotheses"]["claim"]
    assert (found["p"] < 0.001, found["verdict"], found["because"]) == (True, "inconclusive", "unmatched")


def test_an_alias_cannot_be_given_a_new_meaning_after_the_start(world):
    world.lab.alias("test", "Mine", "Jets")
    play(world, [GAME], GAME.forecast(outcome="Mine"))
    world.lab.alias("test", "Mine", "Bills")
    assert probs(world) == {"g": 0.3}


@pytest.mark.parametrize("changes", [{"home": "Jets", "away": "Bills"}, {"league": "other"}])
def test_an_id_cannot_be_reused_to_turn_a_forecast_round(world, changes):
    world.prepare([GAME])
    before = world.files()
    with pytest.raises(InputError, match="sealed as Jets at Bills"):
        world.add(GAME.forecast(prob=0.2), GAME.listing(**changes))
    assert world.files() == before


def test_another_leagues_or_seasons_forecasts_are_not_unmatched(world):
    others = [replace(GAME, id="o"), replace(GAME, id="old", start=FIRST - 400 * DAY)]
    world.add([others[0].listing(league="other"), others[1].listing()])
    play(world, [GAME], [g.forecast() for g in (GAME, *others)])
    assert world.states() == {"scored": 1}


def test_results_and_prices_that_find_no_game_are_shown(world):
    play(world, [GAME], GAME.forecast())
    world.add(GAME.result(game="x"), GAME.prices(game="y"))
    whats = {row["what"] for row in world.lab.status()["protocols"][0]["unmatched"]}
    assert whats == {"results for game x", "prices for game y"}


@pytest.mark.parametrize(
    "late_entry",
    [
        {"league": "test", "alias": "Bills", "name": "Jets"},
        [GAME.listing(), GAME.listing(game="h", start=FIRST + HOUR)],
    ],
    ids=["an alias that merges the teams", "an invented doubleheader"],
)
def test_nothing_sealed_after_the_start_breaks_a_match(world, late_entry):
    world.freeze()
    world.add(GAME.listing(), by_teams(start="2025-09-07"), [without_id(row) for row in GAME.prices()])
    world.finish([GAME])
    world.add(late_entry)
    assert probs(world) == {"g": 0.7}


@pytest.mark.parametrize(
    ("hedge", "late_entry"),
    [
        (by_teams(league="mine"), {"league": "*", "alias": "mine", "name": "test"}),
        (GAME.forecast(game="mine"), GAME.listing(game="mine")),
        (by_teams(start=FIRST + 5 * DAY), GAME.listing(start=FIRST + 5 * DAY)),
    ],
    ids=["a league's alias", "an id", "a start"],
)
def test_a_spare_forecast_that_is_matched_only_afterwards_is_listed(world, hedge, late_entry):
    play(world, [GAME], hedge)
    assert world.states() == {"unmatched": 1, "unforecast": 1}
    world.add(late_entry)
    assert (world.states(), listed(world.grade())) == ({"scored": 1}, {("g", "let in")})


def test_a_late_alias_does_not_widen_a_where_on_teams(world):
    other = Game("h", FIRST, "Rams", "Lions")
    world.freeze(sample={"where": {"home": "Bills"}})
    world.prepare([GAME, other])
    world.finish([GAME, other])
    world.lab.alias("test", "Rams", "Bills")
    assert probs(world) == {"g": 0.7}


def test_rows_filed_under_a_mistaken_schedule_count_once_it_is_put_right(world):
    world.freeze()
    [wrong] = world.add(GAME.listing(league="other", start=FIRST + 365 * DAY))["batches"]
    world.add(GAME.forecast(), GAME.prices())
    world.lab.retract(wrong["entry"], "A typing error.")
    world.add(GAME.listing())
    world.finish([GAME])
    assert world.states() == {"scored": 1}


def test_a_doubleheader_with_no_ids_may_arrive_a_game_at_a_time(world):
    world.freeze()
    for game in (GAME, replace(GAME, start=FIRST + 5 * HOUR, model=0.4)):
        world.at(game.start - 2 * HOUR).add(by_teams(game), [without_id(row, game) for row in game.prices()])
        world.at(game.start + 3 * HOUR).add(without_id(game.result(), game))
    assert list(probs(world).values()) == [0.7, 0.4]
    assert world.lab.explain("test", "2025-09-07T2300-jets-at-bills")["scored"][0]["forecaster_prob"] == 0.4
    with pytest.raises(InputError, match="several games"):
        world.lab.explain("test", "Jets @ Bills")


def test_the_next_days_result_does_not_overwrite_a_games_own(world):
    play(world, [GAME], GAME.forecast())
    world.at(FIRST + 2 * DAY).add(without_id(GAME.result(home_score=0)) | {"start": "2025-09-08"})
    assert world.lab.explain("test", "Jets @ Bills")["scored"][0]["happened"] == 1
    assert [row["what"] for row in world.lab.status()["protocols"][0]["unmatched"]] == [
        "results for Jets at Bills on 2025-09-08"
    ]


def test_a_sheet_in_the_wrong_zone_lets_in_no_in_play_price(world):
    world.freeze(mode="retrospective")
    world.prepare([GAME])
    world.add(GAME.prices(0.9, lead=-2 * HOUR), without_id(GAME.result()) | {"start": FIRST + 5 * HOUR})
    assert world.end().grade()["scores"]["market"]["brier"] == pytest.approx(0.25)


BOUT = Game("b", FIRST, "Ann Alder", "Bea Birch")
CEDAR_WINS = BOUT.listing(away="Cat Cedar", winner="Cat Cedar")


def test_a_replaced_opponent_is_another_game(world):
    world.freeze()
    world.prepare([BOUT])
    with pytest.raises(InputError, match=r"sealed as Bea Birch at Ann Alder .* give it a new id"):
        world.at(FIRST + DAY).add(CEDAR_WINS)
    world.add(CEDAR_WINS | {"game": "c"}, BOUT.status("cancelled"))
    assert world.states() == {"void": 1, "unforecast": 1}


def test_a_result_that_a_lab_already_holds_for_another_opponent_settles_nothing(world, monkeypatch):
    monkeypatch.setattr(conflicts, "reused_ids", lambda *_: {})
    world.freeze()
    world.prepare([BOUT])
    world.at(FIRST + DAY).add(CEDAR_WINS, BOUT.result())
    assert world.states() == {"pending": 1}
    reasons = {row["reason"][:32] for row in world.lab.status()["protocols"][0]["unmatched"]}
    assert reasons == {"Its id is sealed for other teams"}


def test_an_id_may_come_with_a_shorter_name(world):
    world.freeze()
    world.prepare([BOUT])
    world.at(FIRST + DAY).add(BOUT.result() | BOUT.fixture(away="B. Birch"))
    assert world.states() == {"scored": 1}


@pytest.mark.parametrize(("zone", "expected"), [(None, 3), ("America/New_York", 3), ("Europe/London", 1)])
def test_a_known_leagues_dates_are_its_own_days_unless_the_labs_could_be_meant(tmp_path, zone, expected):
    world = World(tmp_path, timezone=zone)
    series = [Game(f"g{n}", FIRST + 8 * HOUR + n * DAY, "Dodgers", "Padres") for n in range(3)]
    world.freeze(sample={"league": "mlb", "to": "2025-09-09"})
    world.add([g.listing(league="mlb") for g in series], [row for g in series for row in g.prices()])
    world.add(
        [
            by_teams(g, league="mlb", start=f"2025-09-0{7 + n}", prob=0.5 + n / 10)
            for n, g in enumerate(series)
        ]
    )
    world.finish(series)
    assert probs(world) == dict([("g0", 0.5), ("g1", 0.6), ("g2", 0.7)][:expected])


def test_a_row_a_day_out_does_not_replace_one_that_names_its_game_exactly(world):
    play(world, [GAME], by_teams(start="2025-09-07"), by_teams(start="2025-09-08", prob=0.1))
    assert (probs(world), world.states()) == ({"g": 0.7}, {"scored": 1, "unmatched": 1})


def test_two_results_in_one_file_for_one_game_settle_nothing(world):
    world.freeze()
    world.prepare([GAME])
    world.at(FIRST + DAY).add([GAME.result(), without_id(GAME.result(home_score=0))])
    assert world.states() == {"pending": 1}


@pytest.mark.parametrize("loose", ["forecast", "price"])
def test_a_next_game_listed_after_a_loss_does_not_take_its_rows_unseen(world, loose):
    late = GAME.fixture(game=None, start=FIRST + 10 * HOUR)
    world.freeze()
    world.add(GAME.listing())
    world.add(
        GAME.forecast(**late) if loose == "forecast" else GAME.forecast(),
        [row | late if loose == "price" else row for row in GAME.prices()],
    )
    world.finish([GAME])
    world.add(GAME.listing(game="h", start=late["start"]))
    finding = world.end().finding()
    assert (finding["games"], finding["overrides"]["without"]["games"]) == (0, 1)


def test_numbers_given_to_a_date_after_the_start_break_no_match(world):
    world.freeze()
    day = GAME.fixture(start="2025-09-07")
    world.add(day, by_teams(), [without_id(row) | day for row in GAME.prices(lead=DAY)])
    world.at(FIRST + DAY).add([without_id(GAME.result()) | day | {"game_number": n} for n in (1, 2)])
    assert world.states() == {"scored": 1, "unforecast": 1}
