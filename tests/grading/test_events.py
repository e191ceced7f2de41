"""What matching tells a grading about an event: its kind, its end, its result and its entrants."""

import polars as pl
import pytest

from harness.commands.studies import study_named
from harness.model.instants import ticks
from harness.model.tables import COLUMNS
from harness.reading.source import Reading
from harness.sealing.seal import seal
from tests.kit import DAY, FIRST, HOUR

START = "2025-09-07T18:00:00Z"
GAME = {"game": "g", "league": "test", "start": START, "home": "Bills", "away": "Jets"}
RACE = {"game": "r", "league": "test", "start": START}
FINAL = {"game": "g", "status": "final", "home_score": 27.0, "away_score": 20.0}
TURNED = {"league": "test", "start": START, "home": "Jets", "away": "Bills"}


def put(world, table, *rows):
    """Seals rows as they are, with no reading."""
    whole = pl.concat([pl.DataFrame(schema=COLUMNS[table]), pl.DataFrame(rows)], how="diagonal_relaxed")
    seal(world.lab.open(), [Reading("rows", "", "harness", {table: whole}, None, False, [], [])])


def sample_of(world, overrides=True):
    study = study_named(world.lab.open(), "test")
    return (study if overrides else study.without_overrides or study).sample


@pytest.fixture
def frozen(world):
    world.freeze()
    return world


@pytest.mark.parametrize("overrides", [True, False])
def test_period_scores_and_an_ending_add_to_a_result(frozen, overrides):
    put(frozen, "games", GAME)
    put(frozen.at(FIRST + DAY), "results", FINAL | {"ending": "overtime"})
    halves = {"home_score_h1": 3.0, "away_score_h1": 10.0}
    put(frozen, "results", TURNED | {"status": "final", "winner": "Bills"} | halves)
    [played] = sample_of(frozen, overrides).games
    assert not played.corrected
    assert played.result.facts == {"score": (27, 20), "winner": "home", "ending": "overtime", "h1": (10, 3)}


def test_another_period_score_is_a_correction_and_an_override(frozen):
    put(frozen, "games", GAME)
    for half in (3.0, 14.0):
        put(frozen.at(FIRST + DAY), "results", FINAL | {"home_score_h1": half, "away_score_h1": 7.0})
    [now], [first] = sample_of(frozen).games, sample_of(frozen, overrides=False).games
    assert (now.corrected, now.result.periods, first.result.periods) == (
        True,
        {"h1": (14, 7)},
        {"h1": (3, 7)},
    )


def test_a_field_is_matched_by_id_and_its_entrants_by_alias(frozen):
    put(frozen, "games", RACE, RACE | {"game": "other"})
    frozen.lab.alias("test", "Rum", "Red Rum")
    tip = {"game": "r", "forecaster": "model", "market": "outright", "prob": 0.5}
    put(frozen, "forecasts", tip | {"outcome": "Rum"}, tip | {"outcome": "home"})
    put(
        frozen.at(FIRST + DAY),
        "results",
        *(RACE | {"status": "final", "winner": w} for w in ("Rum", "Arkle")),
    )
    sample = sample_of(frozen)
    other, race = sample.games
    assert (other.result, race.kind, race.corrected) == (None, "no teams", False)
    assert (race.result.winner, race.result.winners) == (None, ("arkle", "redrum"))
    rows = sample.forecasts.select("outcome", "entrant", "reason").rows()
    assert rows == [("Rum", "redrum", None), ("home", "home", None)]


def test_an_end_sealed_after_the_start_moves_nothing(frozen):
    put(frozen, "games", RACE | {"end": "2025-09-10+00:00", "sides": None}, GAME | {"sides": "none"})
    put(frozen.at(FIRST + HOUR), "games", *(row | {"end": "2025-12-01T00:00:00Z"} for row in (GAME, RACE)))
    assert [(played.kind, played.end) for played in sample_of(frozen).games] == [
        ("two entrants", ticks(FIRST)),
        ("no teams", ticks(FIRST + 3 * DAY + 6 * HOUR)),
    ]


def test_a_handicap_is_told_from_the_games_own_home_side(frozen):
    put(frozen, "games", GAME)
    tip = TURNED | {"forecaster": "model"}
    put(frozen, "forecasts", tip | {"market": "spread_h1", "outcome": "home", "line": 2.5, "prob": 0.6})
    assert sample_of(frozen).forecasts.select("outcome", "line").rows() == [
        ("away", -2.5),
    ]


def test_a_league_is_known_under_any_of_its_names(world):
    world.freeze(sample={"league": ["soccer_spain_la_liga", "test"]})
    put(world, "games", GAME, GAME | {"game": "h", "league": "la-liga"})
    sample = sample_of(world)
    assert [(league := sample.league_of(played)) and league.sport for played in sample.games] == [
        None,
        "soccer",
    ]


def test_an_ending_that_is_added_afterwards_is_an_override(frozen):
    put(frozen, "games", GAME)
    put(frozen.at(FIRST + DAY), "results", FINAL)
    put(frozen, "results", FINAL | {"ending": "overtime"})
    assert [sample_of(frozen, late).games[0].result.ending for late in (True, False)] == ["overtime", None]
