"""Starts, postponements and cancellations, and attempts to move them after the game."""

import pytest

from tests.kit import CLAIM, DAY, FIRST, HOUR, MINUTE, Game, World, listed, season

pytestmark = pytest.mark.slow

GAME = Game("g", FIRST, "Bills", "Jets")


@pytest.fixture
def ready(world):
    world.freeze()
    world.prepare([GAME])
    return world


def test_the_latest_start_sealed_in_time_counts(ready):
    ready.add(GAME.listing(start=FIRST + 5 * HOUR))
    ready.at(FIRST + HOUR).add(GAME.forecast(prob=0.8))
    ready.at(FIRST + DAY).add(GAME.result())
    assert listed(ready.grade()) == set()
    assert list(ready.lab.rows("test")["forecaster_prob"]) == [0.8]


def test_a_start_that_has_passed_does_not_move_later(ready):
    ready.at(FIRST + 4 * HOUR).add(GAME.listing(start=FIRST + 9 * HOUR), GAME.forecast(prob=0.99))
    ready.at(FIRST + DAY).add(GAME.result())
    ready.grade()
    assert list(ready.lab.rows("test")["forecaster_prob"]) == [0.7]


def test_a_time_beats_a_later_date(ready):
    ready.add(GAME.listing(start="2025-09-07"))
    ready.at(FIRST - 2 * HOUR).add(GAME.forecast(prob=0.8))
    ready.finish([GAME])
    ready.grade()
    assert list(ready.lab.rows("test")["forecaster_prob"]) == [0.8]


def test_a_bare_date_counts_as_its_first_moment_and_a_late_time_is_listed(world):
    world.freeze()
    world.add(GAME.listing(start="2025-09-07"), GAME.prices())
    world.at(FIRST - 9 * HOUR).add(GAME.forecast())
    world.finish([GAME])
    assert world.states() == {"late": 1}
    world.add(GAME.listing())
    assert (world.states(), listed(world.grade())) == ({"scored": 1}, {("g", "let in")})


@pytest.mark.parametrize("moved", [FIRST - 9 * DAY - 23 * HOUR - 30 * MINUTE, FIRST - 60 * DAY])
def test_moving_a_lost_games_start_earlier_is_listed(ready, moved):
    ready.finish([GAME])
    ready.add(GAME.listing(start=moved))
    grading = ready.grade()
    assert (grading["hypotheses"]["claim"]["questions"], listed(grading)) == (0, {("g", "taken out")})


def test_moving_a_start_to_reach_an_earlier_forecast_is_listed(ready):
    ready.at(FIRST - 61 * MINUTE).add(GAME.forecast(prob=0.1))
    ready.finish([GAME])
    ready.add(GAME.listing(start=FIRST - 10 * MINUTE))
    assert listed(ready.grade()) == {("g", "changed")}


def test_a_start_that_drifts_and_changes_nothing_is_not_listed(ready):
    ready.finish([GAME])
    ready.add(GAME.listing(start=FIRST - MINUTE))
    assert (ready.states(), listed(ready.grade())) == ({"scored": 1}, set())


@pytest.mark.parametrize("status_first", [True, False])
@pytest.mark.parametrize("noticed", [-3 * HOUR, 2 * HOUR])
@pytest.mark.parametrize(("delay", "state"), [(20 * HOUR, "scored"), (49 * HOUR, "void")])
def test_a_postponed_game_keeps_its_forecast_within_the_window(ready, status_first, noticed, delay, state):
    rows = [GAME.status("postponed"), GAME.listing(start=FIRST + delay)]
    ready.at(FIRST + noticed).add(*(rows if status_first else rows[::-1]))
    ready.at(FIRST + 3 * DAY).add(GAME.result())
    assert ready.states() == {state: 1}


@pytest.mark.parametrize(("noticed", "expected"), [(-HOUR, set()), (HOUR, {("g", "taken out")})])
def test_a_long_postponement_is_listed_only_if_it_was_sealed_after_the_start(ready, noticed, expected):
    ready.at(FIRST + noticed).add(GAME.status("postponed"))
    assert ready.lab.board().empty
    for hours in (0, 1):
        ready.at(FIRST + DAY).add(GAME.listing(start=FIRST + 3 * DAY + hours * HOUR))
    ready.at(FIRST + 4 * DAY).add(GAME.result())
    assert (ready.states(), listed(ready.grade())) == ({"void": 1}, expected)


@pytest.mark.parametrize(
    ("ahead", "after"),
    [
        ([GAME.status("cancelled")], []),
        ([GAME.status("postponed")], []),
        ([GAME.status("postponed")], [GAME.listing(start=FIRST + 9 * HOUR)]),
        ([GAME.status("postponed"), GAME.listing(start=FIRST + 3 * DAY)], [GAME.listing(week=1)]),
    ],
    ids=["cancelled", "postponed", "then dated", "then moved back"],
)
def test_a_game_called_off_in_advance_and_brought_back_afterwards_is_listed(ready, ahead, after):
    ready.at(FIRST - HOUR).add(*ahead)
    for row in after:
        ready.at(FIRST + 4 * HOUR).add(row)
    ready.at(FIRST + DAY).add(GAME.result())
    assert ready.states() == {"scored": 1}
    assert ("g", "let in") in listed(ready.grade())


def test_a_short_postponement_announced_ahead_is_not_listed(ready):
    ready.at(FIRST - HOUR).add(GAME.status("postponed"), GAME.listing(start=FIRST + 9 * HOUR))
    ready.at(FIRST + DAY).add(GAME.result())
    assert (ready.states(), listed(ready.grade())) == ({"scored": 1}, set())


@pytest.mark.parametrize("score", [0, 30], ids=["0-0", "retracted"])
def test_a_result_that_was_none_is_not_revived_to_make_a_forecast_late(world, score):
    world.freeze()
    world.add(GAME.listing())
    [batch] = world.at(FIRST - 5 * HOUR).add(GAME.result(home_score=score, away_score=0))["batches"]
    if score:
        world.lab.retract(batch["entry"], "A slip.")
    world.at(FIRST - 2 * HOUR).add(GAME.forecast(), GAME.prices())
    world.finish([GAME])
    world.add(GAME.listing(start="2025-09-07"))
    assert world.states() == {"scored": 1}


def test_a_schedule_that_comes_afterwards_cannot_move_a_start_unseen(world):
    world.freeze()
    unnamed = GAME.fixture(game=None)
    world.at(FIRST - 2 * HOUR).add([row | unnamed for row in GAME.prices()], GAME.forecast() | unnamed)
    world.at(FIRST + 4 * HOUR).add(GAME.result() | unnamed)
    world.add(GAME.listing(start=FIRST - 3 * HOUR))
    assert (world.states(), listed(world.grade())) == ({"late": 1}, {("g", "taken out")})


def test_a_postponed_game_with_no_new_date_is_pending_and_then_void(ready):
    ready.at(FIRST + HOUR).add(GAME.status("postponed"))
    assert ready.at(FIRST + 48 * HOUR).states() == {"pending": 1}
    assert ready.at(FIRST + 49 * HOUR).states() == {"void": 1}


def test_a_false_postponement_that_lets_in_a_new_forecast_is_listed(ready):
    ready.at(FIRST + 4 * HOUR).add(
        GAME.status("postponed"), GAME.listing(start=FIRST + 9 * HOUR), GAME.forecast(prob=0.99)
    )
    ready.at(FIRST + DAY).add(GAME.result())
    assert listed(ready.grade()) == {("g", "changed")}


@pytest.mark.parametrize(("when", "expected"), [(-HOUR, set()), (4 * HOUR, {("g", "taken out")})])
def test_calling_a_game_cancelled_after_its_start_is_listed(ready, when, expected):
    ready.at(FIRST + when).add(GAME.status("cancelled"))
    grading = ready.at(FIRST + DAY).grade()
    assert (ready.states(), listed(grading)) == ({"void": 1}, expected)
    assert (b"cancelled, as sealed after the start" in ready.files()[grading["report"]]) == bool(expected)


def test_a_game_first_listed_after_its_start_is_listed(world):
    world.freeze()
    world.add(GAME.forecast(), GAME.prices())
    world.at(FIRST + DAY).add(GAME.listing(), GAME.result())
    assert (world.states(), listed(world.grade())) == ({"scored": 1}, {("g", "let in")})


def test_a_where_column_cannot_be_changed_after_the_start(world):
    other = Game("h", FIRST, "Rams", "Lions")
    world.freeze(sample={"where": {"game_type": ["REG"]}})
    world.prepare([GAME, other])
    world.add(GAME.listing(game_type="reg"))
    world.finish([GAME, other])
    world.add([GAME.listing(game_type="PRE"), other.listing(game_type="REG")])
    assert (world.states(), listed(world.grade())) == ({"scored": 2}, {("h", "let in")})


def test_a_game_moved_into_the_sample_brings_its_earlier_forecast(world):
    world.freeze(sample={"from": "2025-12-01"})
    world.prepare([GAME])
    moved = Game("g", FIRST + 90 * DAY, "Bills", "Jets")
    world.add(moved.listing(), moved.prices())
    world.finish([moved])
    assert world.states() == {"scored": 1}


def test_the_samples_days_are_in_the_labs_zone_as_frozen(tmp_path):
    world = World(tmp_path, timezone="America/New_York")
    night = Game("g", FIRST + 8 * HOUR, "Bills", "Jets")
    world.freeze(sample={"to": "2025-09-07"})
    world.prepare([night])
    world.finish([night])
    (tmp_path / "lab.yaml").write_text("timezone: UTC\n")
    assert world.states() == {"scored": 1}


@pytest.mark.parametrize("of_sample", [True, False])
def test_a_value_that_excludes_a_game_only_afterwards_is_an_override(world, of_sample):
    where = {"where": {"kind": {"not": ["friendly"]}}}
    world.freeze(**{"sample": where} if of_sample else {"hypotheses": {"claim": CLAIM | where}})
    games = season(2)
    world.prepare(games)
    world.finish(games)
    world.add(games[0].listing(kind="friendly"))
    finding = world.end().finding()
    assert (finding["games"], finding["overrides"]["without"]["games"]) == (1, 2)
