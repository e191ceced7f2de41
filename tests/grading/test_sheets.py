"""A sheet with a row a game and no ids, added again and again as its owner fills it in and mends it."""

import pytest

from tests.kit import FIRST, HOUR, MODEL, frame, listed, season

GAMES = season(8, gap=24 * HOUR)
CLOSE = {"model": MODEL, "market": {"kind": "market", "at": "close"}}


def row(game, shift=0, played=True, **changes):
    prices = {"book": "north", "quoted_at": game.start - 2 * HOUR, "home_odds": 1.9, "away_odds": 1.9}
    scores = {side: game.result()[side] if played else None for side in ("home_score", "away_score")}
    forecast = {"forecaster": "model", "home_prob": game.model}
    return game.fixture(start=game.start + shift * HOUR) | forecast | prices | scores | changes


@pytest.mark.parametrize("shift", [-1, 2, 5, 13])
def test_times_that_are_put_right_count_no_game_twice(world, shift):
    world.end().add([row(game, shift) for game in GAMES])
    assert not world.add([row(game) for game in GAMES])["batches"][0]["notes"]
    world.freeze(mode="retrospective", forecasters=CLOSE)
    assert world.states() == {"scored": 8}


@pytest.mark.parametrize(
    "files",
    [
        [[row(GAMES[0])], [row(GAMES[0], 5, home_score=3)]],
        [[row(GAMES[0])], [row(GAMES[0], 5)], [row(GAMES[0]), row(GAMES[0], 5, home_prob=0.5)]],
    ],
    ids=["another score", "one file has both"],
)
def test_a_past_doubleheader_in_separate_files_is_two_games(world, files):
    world.end().add(*files)
    world.freeze(mode="retrospective", forecasters=CLOSE)
    assert world.states() == {"scored": 2}


def test_a_kickoff_that_moves_ahead_of_time_leaves_no_game_behind(world):
    world.freeze()
    world.at(FIRST - 2 * HOUR).add(row(GAMES[0], played=False))
    world.add(row(GAMES[0], 3.5, played=False))
    world.at(FIRST + 9 * HOUR).add(row(GAMES[0], 3.5))
    assert world.states() == {"scored": 1}


def test_a_mended_name_or_date_is_pointed_out(world):
    slips = [row(GAMES[1], home="Hmoe 1"), row(GAMES[2], 72)]
    world.end().add([row(GAMES[0]), *slips, *map(row, GAMES[3:])])
    [note] = world.add(list(map(row, GAMES)))["batches"][0]["notes"]
    assert "Away 1 at Hmoe 1 on 2025-09-08, Away 2 at Home 2 on 2025-09-12" in note
    world.lab.retract(note.split("harness retract ")[1].split()[0], "Two slips.")
    world.freeze(mode="retrospective", forecasters=CLOSE)
    assert world.states() == {"scored": 8}


@pytest.mark.parametrize(
    ("slip", "noted"),
    [
        ([row(game, 24) for game in GAMES], True),
        ([*map(row, GAMES[:-1]), row(GAMES[-1], 72)], True),
        ([*map(row, GAMES[1:]), row(GAMES[0], 12, home_score=3)], True),
        ([row(game, -24, home_score=3) for game in GAMES], False),
        ([*map(row, GAMES[1:]), row(GAMES[0], home="Nick")], False),
    ],
    ids=["every day", "the last day", "a time and a score", "the day before's games", "an alias"],
)
def test_only_a_sheet_that_would_count_twice_is_pointed_out(world, slip, noted):
    world.end().lab.alias("test", "Nick", GAMES[0].home)
    world.add(slip)
    assert bool(world.add(list(map(row, GAMES)))["batches"][0]["notes"]) == noted


def test_a_time_and_then_a_score_are_put_right_in_one_game(world):
    world.end().add(row(GAMES[0], 5), row(GAMES[0]), row(GAMES[0], home_score=3))
    world.freeze(mode="retrospective", forecasters=CLOSE)
    assert world.states() == {"scored": 1}


def test_a_doubleheader_that_only_its_results_reveal_is_two_games_and_is_listed(world):
    world.freeze()
    world.at(FIRST - 2 * HOUR).add(row(GAMES[0], played=False), row(GAMES[0], 6, played=False))
    world.at(FIRST + 12 * HOUR).add(row(GAMES[0]), row(GAMES[0], 6, home_score=3))
    assert world.states() == {"scored": 2}
    assert [effect for _, effect in listed(world.grade())] == ["changed"] * 2


def test_zeros_in_the_score_columns_before_the_start_are_no_result(world):
    world.freeze()
    world.at(FIRST - 2 * HOUR).add(row(GAMES[0], home_score=0, away_score=0))
    assert len(world.lab.board()) == 2
    world.at(FIRST + 4 * HOUR).add(row(GAMES[0]))
    assert world.states() == {"scored": 1}
    told = world.lab.explain("test", "Away 0 @ Home 0")["results"]
    assert [result["why"] for result in told] == ["0-0, sealed before the start", "used"]


def test_a_board_of_games_with_no_ids_is_no_doubleheader(world):
    world.freeze()
    world.at(FIRST - 2 * HOUR).add(row(GAMES[0], played=False, home_prob=None))
    [batch] = world.lab.add(world.lab.board().assign(prob=[0.6, 0.4]), dry_run=True)["batches"]
    assert (batch["notes"], [each.get("game") for each in batch["first_rows"]["forecasts"]]) == (
        [],
        [None] * 2,
    )


def test_a_retracted_sheet_leaves_no_loose_end(world):
    world.freeze()
    world.lab.add(frame([row(GAMES[0])]))
    world.lab.retract("DataFrame", "A mistake.")
    [protocol] = world.lab.status()["protocols"]
    assert (protocol["summary"], protocol["unmatched"]) == ("No game of test is sealed. Add a schedule.", [])
