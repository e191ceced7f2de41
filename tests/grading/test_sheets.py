"""A sheet with a row a game and no ids, added again and again as its owner fills it in and mends it."""

import re

import pytest

from harness.errors import InputError
from tests.kit import FIRST, HOUR, MODEL, frame, listed, season

pytestmark = pytest.mark.slow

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


def refusal(world, *tables, **options):
    before = world.files()
    with pytest.raises(InputError) as error:
        world.add(*tables, **options)
    assert world.files() == before
    return str(error.value)


def to_retract(message):
    return re.search(r"--replaces ([\d,]+)", message)[1].split(",")


def test_a_mended_name_or_date_waits_until_its_slip_is_retracted(world):
    slips = [row(GAMES[1], home="Hmoe 1"), row(GAMES[2], 72)]
    world.end().add([row(GAMES[0]), *slips, *map(row, GAMES[3:])])
    message = refusal(world, list(map(row, GAMES)))
    assert "Away 1 at Hmoe 1 on 2025-09-08" in message
    assert "Away 2 at Home 2 on 2025-09-12" in message
    assert refusal(world, list(map(row, GAMES)), dry_run=True) == message
    world.lab.retract(to_retract(message), "Two slips.")
    world.add(list(map(row, GAMES)))
    world.freeze(mode="retrospective", forecasters=CLOSE)
    assert world.states() == {"scored": 8}


def test_a_sheet_mended_after_a_retrospective_report_gives_a_correction(world):
    world.end().add([row(GAMES[0], home="Hmoe 0", home_prob=0.01), *map(row, GAMES[1:])])
    world.freeze(mode="retrospective", forecasters=CLOSE)
    before = world.finding()
    world.lab.retract(to_retract(refusal(world, list(map(row, GAMES)))), "A slip.")
    world.add(list(map(row, GAMES)))
    grading = world.grade()
    after = grading["hypotheses"]["claim"]
    assert (grading["state"], before["games"], after["games"]) == ("correction", 8, 8)
    assert after["difference"] != before["difference"]
    assert [each["reason"] for each in grading["retractions"]] == ["A slip."]
    assert world.lab.verify(recompute=True)["ok"]


def test_every_version_that_holds_the_slip_is_named(world):
    games = season(16, gap=24 * HOUR)
    slipped = [row(games[0], home="Hmoe 0"), *map(row, games[1:])]
    versions = [world.end().add(slipped[:count])["batches"][0]["entry"] for count in range(2, 16)]
    assert to_retract(refusal(world, list(map(row, games)))) == list(map(str, versions))


def test_another_spelling_is_refused_only_where_the_grading_could_not_tell(world):
    ours = list(map(row, GAMES))
    theirs = [row(GAMES[0], home="Nick"), *ours[1:]]
    world.end().add(ours)
    unpriced = [
        {k: v for k, v in one.items() if k not in ("book", "quoted_at") and "odds" not in k} for one in theirs
    ]
    assert world.add(unpriced, dry_run=True)["batches"][0]["notes"]
    assert "harness alias" in refusal(world, theirs)
    world.lab.alias("test", "Nick", GAMES[0].home)
    world.add(theirs)
    world.freeze(mode="retrospective", forecasters=CLOSE)
    assert world.states() == {"scored": 8}


def test_two_versions_in_one_add_are_refused(world):
    message = refusal(
        world.end(), [row(GAMES[0], home="Hmoe 0"), *map(row, GAMES[1:])], list(map(row, GAMES))
    )
    assert "Away 0 at Hmoe 0" in message


def test_games_that_only_look_mended_are_let_in_once_and_for_all(world):
    world.end().add([row(GAMES[0]), row(GAMES[1])])
    later = [row(GAMES[1]), row(GAMES[0], 48, quoted_at=GAMES[0].start + 46 * HOUR)]
    assert "--again" in refusal(world, later)
    world.add(later, again=True)
    assert not world.add(later)["batches"][0]["new"]
    world.add([*later, row(GAMES[3])])
    world.freeze(mode="retrospective", forecasters=CLOSE)
    assert world.states() == {"scored": 4}


def test_a_sheet_of_a_series_last_two_days_is_no_mend(world):
    scores = {"home_score": None, "away_score": None, "winner": "home"}
    days = [row(GAMES[0], 24 * n, home_prob=0.5 + n / 16, away_prob=0.5 - n / 16, **scores) for n in range(4)]
    for n in range(3):
        assert "beside" not in str(world.end().add(days[n : n + 2])["batches"][0]["notes"])


def test_a_mended_sheet_never_holds_up_a_forecast(world):
    world.freeze()
    world.at(FIRST - 2 * HOUR).add([row(GAMES[0], played=False, home="Hmoe 0")])
    world.at(FIRST + 12 * HOUR).add([row(GAMES[0], home="Hmoe 0")])
    [batch] = world.at(GAMES[1].start - 2 * HOUR).add([row(GAMES[0]), row(GAMES[1], played=False)])["batches"]
    assert "Hmoe 0" in batch["notes"][-1]
    assert (batch["rows"]["games"], len(batch["skipped"])) == (1, 1)
    world.at(GAMES[1].start + 12 * HOUR).add([row(GAMES[1])])
    assert world.states() == {"scored": 2}


@pytest.mark.parametrize(
    ("slip", "answer"),
    [
        ([row(game, 24) for game in GAMES], "refused"),
        ([*map(row, GAMES[:-1]), row(GAMES[-1], 72)], "refused"),
        ([*map(row, GAMES[1:]), row(GAMES[0], 12, home_score=3)], "refused"),
        ([*map(row, GAMES[1:]), row(GAMES[0], 72, played=False)], "noted"),
        ([row(game, -24, home_score=3) for game in GAMES], "sealed"),
        ([*map(row, GAMES[1:]), row(GAMES[0], home="Nick")], "sealed"),
        ([*map(row, GAMES[:-1]), row(GAMES[-1], -240, home_prob=0.5)], "sealed"),
        ([*map(row, GAMES[:-1]), row(GAMES[-1], -240)], "refused"),
    ],
    ids=[
        "every day",
        "the last day",
        "a time and a score",
        "no result",
        "the day before's games",
        "an alias",
        "an old meeting that has dropped off",
        "a day before all the others",
    ],
)
def test_only_a_sheet_that_would_score_a_game_twice_is_refused(world, slip, answer):
    world.end().lab.alias("test", "Nick", GAMES[0].home)
    world.add(slip)
    if answer == "refused":
        assert to_retract(refusal(world, list(map(row, GAMES))))
    else:
        assert bool(world.add(list(map(row, GAMES)))["batches"][0]["notes"]) == (answer == "noted")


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


def test_replaces_takes_back_a_sheet_and_seals_its_mended_copy(world):
    slipped = [row(GAMES[0], home="Hmoe 0"), *map(row, GAMES[1:])]
    entries = [world.end().add(slipped[:count])["batches"][0]["entry"] for count in (4, 8)]
    mended = list(map(row, GAMES))
    assert "names no batch" in refusal(world, mended, replaces=99)
    assert "1.4" in refusal(world, [row(GAMES[0], home_prob=1.4)], replaces=entries)
    assert to_retract(refusal(world, mended, replaces=entries[1])) == [str(entries[0])]
    assert "had more rows" in world.add(mended[:2], replaces=entries, dry_run=True)["warnings"][0]
    result = world.add(mended, replaces=entries)
    assert (result["replaced"], result["warnings"]) == (entries, [])
    world.freeze(mode="retrospective", forecasters=CLOSE)
    assert world.states() == {"scored": 8}
    assert world.lab.verify(recompute=True)["ok"]


def test_a_sheet_whose_kickoff_and_forecast_both_change_needs_nothing(world):
    world.freeze()
    ahead = [row(game, played=False) for game in GAMES[:3]]
    world.at(FIRST - 2 * HOUR).add(ahead)
    [batch] = world.add([row(GAMES[0], 3.5, played=False, home_prob=0.5), *ahead[1:]])["batches"]
    assert (batch["rows"]["games"], batch["skipped"]) == (3, [])
    assert "at a new time" in batch["notes"][-1]
    assert sum(world.states().values()) == 3


@pytest.mark.parametrize("kept", [1, 2])
def test_a_score_that_recurs_in_a_series_does_not_stop_a_days_file(world, kept):
    def day(n):
        return [row(GAMES[0], 24 * n, home_prob=None), row(GAMES[1], 24 * n, home_prob=None, home_score=n)]

    for n in range(kept, 5):
        world.end().add([one for back in range(kept, 0, -1) for one in day(n - back)])
    world.freeze(mode="retrospective", forecasters=CLOSE)
    assert world.states() == {"unforecast": 8}
