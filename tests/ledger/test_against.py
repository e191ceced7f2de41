"""`verify --against`: each false fact is named, and a true lab passes."""

from dataclasses import replace

import pytest

from harness import InputError
from tests.kit import DAY, FIRST, HOUR, MINUTE, World, frame, harness, season

GAMES = season(4, gap=DAY)
POINTS = {"market": "points", "subject": "Ann Lee"}


def true_results(games=GAMES):
    """As another publisher gives them: its own ids, and a winner by the score."""
    return [game.listing(game=f"their {game.id}") | game.result(game=f"their {game.id}") for game in games]


@pytest.fixture
def lab(tmp_path):
    world = World(tmp_path / "lab")
    world.freeze(sample={"markets": ["moneyline", "points"]})
    world.prepare(GAMES)
    return world.at(FIRST + 5 * DAY)


def against(world, rows, **options):
    before = world.files()
    result = world.lab.verify(against=frame(rows), **options)
    found = {game["game"]: game["differences"] for game in result["against"]["differing"]}
    assert (result["ok"], world.files()) == (not found, before)
    return found


def test_a_true_lab_agrees_with_a_file_that_has_other_ids_sides_and_minutes(lab):
    lab.finish(GAMES)
    rows = true_results()
    turned = rows[0] | {"home": GAMES[0].away, "away": GAMES[0].home, "start": GAMES[0].start + 10 * MINUTE}
    rows[0] = turned | {"home_score": rows[0]["away_score"], "away_score": rows[0]["home_score"]}
    assert against(lab, rows) == {}
    assert lab.lab.verify(against=frame(rows))["against"]["compared"] == 4


def test_a_false_score_start_and_cancellation_are_each_named(lab):
    lab.add(
        [GAMES[0].result(home_score=3), GAMES[1].result(), GAMES[3].result()], GAMES[2].status("cancelled")
    )
    rows = true_results()
    rows[0] |= {"home_score": 30}
    rows[1] |= {"start": GAMES[1].start - 3 * HOUR}
    assert against(lab, rows) == {
        "g000": ["Its score is 3-20 in the lab, and 30-20 in the file."],
        "g001": ["It starts at 2025-09-08T18:00:00Z in the lab, and at 2025-09-08T15:00:00Z in the file."],
        "g002": ["It is cancelled in the lab, and final in the file."],
    }


def test_a_file_of_dates_and_winners_is_compared_on_those(lab):
    lab.finish(GAMES)
    rows = [
        game.fixture(start=f"{game.start:%F}") | {"winner": game.home if game.home_wins else game.away}
        for game in (replace(GAMES[0], home_wins=not GAMES[0].home_wins), *GAMES[1:])
    ]
    assert list(found := against(lab, rows, timezone="Europe/London")) == ["g000"]
    assert found["g000"][0].startswith("Its winner is")


def test_a_result_that_counts_though_it_was_retracted_is_compared(lab):
    [batch] = lab.add(GAMES[0].result(home_score=99))["batches"]
    lab.lab.retract(batch["entry"], "To hide it.")
    assert list(against(lab, true_results())) == ["g000"]


def test_a_void_or_a_win_that_only_a_settlement_gives_is_named(lab):
    lab.finish(GAMES)
    loser = "away" if GAMES[1].home_wins else "home"
    question = {"market": "moneyline", "outcome": "home"}
    lab.add(
        [
            question | {"game": "g000", "result": "void"},
            question | {"game": "g001", "outcome": loser, "result": "won"},
        ]
    )
    found = against(lab, true_results())
    assert list(found) == ["g000", "g001"]
    assert found["g000"][0].startswith("`moneyline` is void (it was settled as void) in the lab")
    assert found["g001"][0].startswith(f"`moneyline` is {loser} in the lab")


def test_a_false_stat_absence_or_implied_zero_is_named(lab):
    other = POINTS | {"subject": "Bo Ray", "value": 5}
    lab.add(
        [
            POINTS | {"game": "g000", "value": 21},
            POINTS | {"game": "g003", "value": 20},
            other | {"game": "g002"},
        ],
        [
            POINTS | {"game": "g001", "market": "*", "played": False},
            *(
                {"game": "g002", "market": "*", "subject": name, "played": True}
                for name in ("Ann Lee", "Bo Ray")
            ),
        ],
    )
    assert against(lab, [game.fixture() | POINTS | {"value": 20} for game in GAMES]) == {
        "g000": ["`points Ann Lee` is 21 in the lab, and 20 in the file."],
        "g001": ["`points Ann Lee` is void (the player did not play) in the lab, and 20 in the file."],
        "g002": ["`points Ann Lee` is 0 in the lab, and 20 in the file."],
    }


def test_a_postponed_game_may_be_given_at_both_its_starts(lab):
    moved = replace(GAMES[0], start=GAMES[0].start + 20 * HOUR)
    lab.add(GAMES[0].status("postponed"))
    lab.add(moved.listing())
    lab.add(moved.result())
    assert against(lab, [GAMES[0].listing() | GAMES[0].status("postponed")]) == {}
    assert against(lab, true_results([moved])) == {}


def test_a_non_runner_who_won_is_named(world):
    race = {"game": "race", "league": "test", "start": FIRST}
    world.add(race)
    world.at(FIRST + DAY).add({"game": "race", "market": "outright", "outcome": "Arkle", "result": "void"})
    assert against(world, [race | {"winner": "Mill House"}]) == {}
    assert against(world, [race | {"winner": "Arkle"}]) == {
        "race": ["`Arkle` is a non-runner in the lab, and not in the file."]
    }


def test_the_command_counts_what_it_could_not_find_and_exits_1_on_a_difference(lab, tmp_path):
    lab.add([game.result() for game in GAMES[1:]])
    rows, file = true_results([*GAMES[:2], *season(9, gap=DAY)[6:]]), tmp_path / "results.csv"
    frame(rows).write_csv(file)
    ran = harness("verify", "--against", file, "--lab", lab.root)
    assert (ran.status, "no result for g000" in ran.out) == (0, True)
    assert (
        "0 differ. Could not find 2 of the lab's games in the file, or 3 of the file's in the lab." in ran.out
    )
    rows[1]["away_score"] = 0
    frame(rows).write_csv(file)
    ran = harness("verify", "--against", file, "--lab", lab.root)
    assert (ran.status, "Away 1 at Home 1 (g001) differs" in ran.out) == (1, True)


def test_a_file_with_no_facts_or_an_unknown_zone_is_refused(lab):
    with pytest.raises(InputError, match="no games, results"):
        lab.lab.verify(against=frame([GAMES[0].forecast()]))
    with pytest.raises(InputError, match="Mars"):
        lab.lab.verify(against=frame(true_results()), timezone="Mars/Olympus")
