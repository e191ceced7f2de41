"""Two games of the same teams on one day, and teams that two sources spell differently, with no ids."""

import random
from itertools import pairwise, product

import pytest

from harness import InputError
from tests.kit import CLAIM, MODEL

DAY, NOON, NIGHT = "2025-09-07", "2025-09-07T13:10Z", "2025-09-07T19:10Z"


def game(start=DAY, home="Mets", away="Braves", **more):
    return {"league": "test", "start": start, "home": home, "away": away} | more


def tip(prob, *fixture, **more):
    return game(*fixture, forecaster="model", home_prob=prob, **more)


def final(score, *fixture, **more):
    return game(*fixture, home_score=score, away_score=3, **more)


def scored(world, *files):
    """Each scored forecast, with whether the home side won."""
    world.end().add(*files)
    forecasters = {"model": MODEL, "market": {"kind": "constant"}}
    world.freeze(mode="retrospective", forecasters=forecasters, hypotheses={"claim": CLAIM})
    world.grade()
    return sorted(world.lab.rows("test")[["forecaster_prob", "happened"]].itertuples(index=False, name=None))


def test_each_side_may_be_host_once(world):
    others = [tip(0.5, DAY, f"H{n}", f"A{n}") | {"home_score": 4, "away_score": 3} for n in range(3)]
    pair = [tip(0.6) | final(5), tip(0.7, DAY, "Braves", "Mets") | final(9, DAY, "Braves", "Mets")]
    assert scored(world, pair + others) == [(0.5, 1)] * 3 + [(0.6, 1), (0.7, 1)]


def test_a_file_with_a_row_a_team_is_no_doubleheader(world):
    assert scored(
        world, [tip(0.6) | final(5), tip(0.4, DAY, "Braves", "Mets", home_score=3, away_score=5)]
    ) == [(pytest.approx(0.6), 1)]


@pytest.mark.parametrize("order", [1, -1])
def test_numbered_games_may_come_in_separate_files(world, order):
    files = [tip(0.6, game_number=1) | final(5), tip(0.3, game_number=2) | final(1)]
    assert scored(world, *files[::order]) == [(0.3, 0), (0.6, 1)]


@pytest.mark.parametrize(
    "results",
    [[final(1, game_number=2), final(5, game_number=1)], [final(1, NIGHT), final(5, NOON)]],
    ids=["numbered", "timed"],
)
def test_a_number_finds_its_game_in_another_spelling(world, results):
    assert scored(world, results, tip(0.3, DAY, "METS.", game_number=2)) == [(0.3, 0)]


@pytest.mark.parametrize(
    ("starts", "expected", "unmatched"), [((NOON, NIGHT), [(0.6, 1)], 1), ((DAY, DAY), [], 2)]
)
def test_the_forecast_of_an_unlisted_second_game_does_not_take_the_first(world, starts, expected, unmatched):
    assert scored(world, final(5, NOON), [tip(0.6, starts[0]), tip(0.3, starts[1])]) == expected
    assert world.states()["unmatched"] == unmatched


def test_two_timed_forecasts_do_not_share_a_game_that_has_only_a_date(world):
    assert scored(world, final(5), [tip(0.6, NOON), tip(0.3, NIGHT)]) == []
    world.add([final(5, NOON, "METS"), final(1, NIGHT, "METS")])
    assert world.states() == {"scored": 2}
    assert list(world.lab.rows("test")["happened"]) == [1, 0]


def test_the_result_of_an_unlisted_second_game_does_not_overwrite_the_first(world):
    assert scored(world, game(NOON, game="g"), tip(0.6, NOON), [final(5, NOON), final(1, NIGHT)]) == [
        (0.6, 1)
    ]


def test_two_rows_at_one_time_are_one_game_and_must_agree(world):
    with pytest.raises(InputError, match="another probability"):
        world.add([tip(0.6, NOON), tip(0.61, NOON)])


def test_a_game_with_both_teams_misspelt_is_unmatched_and_aliases_are_suggested(world):
    days = [
        ("2025-09-07", "Mets", "Braves"),
        ("2025-09-14", "Mets", "Reds"),
        ("2025-09-21", "Cubs", "Braves"),
    ]
    respelt = {"Mets": "New York", "Braves": "Atlanta"}
    theirs = [(day, respelt.get(home, home), respelt.get(away, away)) for day, home, away in days]
    odds = {"book": "north", "quoted_at": "close", "home_odds": 1.9, "away_odds": 1.9}
    files = (
        [tip(0.6, *day) | final(5, *day) for day in days],
        [tip(0.6, *day) | final(5, *day) | odds for day in theirs],
    )
    assert len(scored(world, *files)) == 3
    commands = {c for row in world.lab.status()["protocols"][0]["unmatched"] for c in row["commands"]}
    assert commands == {"harness alias test 'New York' Mets", "harness alias test Atlanta Braves"}


def series(rng):
    """Four days of two series, in which some days have a doubleheader. `key` tells each game's rows."""
    for day, (home, away) in product(range(1, 5), [("Mets", "Braves"), ("Cubs", "Reds")]):
        for number, hour in enumerate((13, 19) if rng.random() < 0.4 else (19,), 1):
            named = game(f"2025-09-0{day}T{hour}:10Z", home, away, game_number=number)
            yield named, round(rng.uniform(0.2, 0.8), 6), rng.random() < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_three_sources_that_give_whole_days_never_pair_or_count_a_game_wrongly(world, seed):
    rng = random.Random(seed)
    games, files = list(series(rng)), []
    tables = [
        lambda key, _: {"forecaster": "model", "home_prob": key},
        lambda key, _: {"book": "b", "quoted_at": "close", "home_odds": 1 / key, "away_odds": 1 / (1 - key)},
        lambda key, won: {"home_score": round(key * 1e6) * won, "away_score": round(key * 1e5)},
    ]
    for table in tables:
        spell, width = rng.choice([str, str.upper]), rng.choice([10, 30])
        rows = [
            named | {"start": named["start"][:width], "home": spell(named["home"])} | table(key, won)
            for named, key, won in games
        ]
        rows = [row for row in rows if table is not tables[1] or rng.random() > 0.15]
        edges = [n for n, row in enumerate(rows) if row["game_number"] == 1]
        cuts = sorted(rng.sample(edges, rng.choice([0, 3])))
        files += [rows[first:last] for first, last in pairwise([0, *cuts, len(rows)])]
    rng.shuffle(files)
    world.end().add(*files)
    world.freeze(mode="retrospective", forecasters={"model": MODEL, "market": {"kind": "market"}})
    states, rows, truth = world.states(), world.lab.rows("test"), {key: won for _, key, won in games}
    assert list(rows["against_prob"]) == pytest.approx(list(rows["forecaster_prob"]))
    assert list(rows["happened"]) == [truth[key] for key in rows["forecaster_prob"]]
    assert sum(states.values()) - states.get("unforecast", 0) == len(games)


@pytest.mark.parametrize(
    "second",
    [tip(0.3) | final(1), tip(0.3) | final(5), tip(0.3, NIGHT) | final(5, NIGHT)],
    ids=["a date", "a date and one score", "a time and one score"],
)
def test_a_doubleheader_in_two_files_stops_until_it_is_numbered(world, second):
    first = NOON if second["start"] == NIGHT else DAY
    world.end().add(tip(0.6, first) | final(5, first))
    with pytest.raises(InputError, match=r"--replaces \d+\. .* `game_number` 2 or an id"):
        world.add(second)
    assert scored(world, second | {"game_number": 2}) == [(0.3, second["home_score"] > 3), (0.6, 1)]


def test_only_the_doubtful_game_is_held_out_of_a_file_with_games_to_come(world):
    world.freeze()
    world.add(game(NOON))
    [batch] = world.add([game(NIGHT), game(NIGHT, "Cubs", "Reds")])["batches"]
    assert (batch["rows"], len(batch["skipped"])) == ({"games": 1}, 1)
    assert batch["notes"][0].startswith("Held out: Braves at Mets on 2025-09-07 at 19:10 UTC")
    world.add(game(NIGHT, game_number=2))
    assert world.states() == {"pending": 3}


@pytest.mark.parametrize("second", [final(1), final(1, NIGHT)])
def test_where_teams_never_meet_twice_a_day_another_result_is_a_correction(world, second):
    nfl = {"league": "nfl", "home": "Bills", "away": "Jets"}
    world.end().add(
        tip(0.6, NOON if second["start"] == NIGHT else DAY) | nfl | {"home_score": 5, "away_score": 3}
    )
    world.add(second | nfl)
    forecasters = {"model": MODEL, "market": {"kind": "constant"}}
    world.freeze(mode="retrospective", sample={"league": "nfl"}, forecasters=forecasters)
    assert (world.states(), world.finding()["forecaster_score"]) == ({"scored": 1}, pytest.approx(0.36))


def test_a_sheet_that_gains_a_second_game_on_a_date_needs_nothing(world):
    first = tip(0.6) | final(5)
    assert scored(world, [first], [first, tip(0.3) | final(1)]) == [(0.3, 0), (0.6, 1)]
    assert (world.states(), world.lab.status()["protocols"][0]["unmatched"]) == ({"scored": 2}, [])


def test_a_file_that_numbers_its_games_from_zero_matches_itself(world):
    rows = [tip(0.6, game_number=0) | final(5), tip(0.3, game_number=1) | final(1)]
    assert scored(world, rows) == [(0.3, 0), (0.6, 1)]
