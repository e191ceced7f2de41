"""Rows from different sources find their game, or stay unmatched in the open."""

import shlex
from dataclasses import replace

import pytest

from harness import InputError
from tests.kit import DAY, FIRST, HOUR, MINUTE, Game, World, listed, season

GAME = Game("g", FIRST, "Bills", "Jets")


def by_teams(game=GAME, **changes):
    row = game.forecast() | game.fixture() | changes
    del row["game"]
    return row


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


def test_inventing_a_doubleheader_after_a_loss_is_listed(world):
    play(world, [GAME], by_teams(start="2025-09-07"))
    world.add([GAME.listing(), GAME.listing(game="h", start=FIRST + 3 * HOUR)])
    assert ("Jets at Bills, 2025-09-07", "taken out") in listed(world.grade())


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
