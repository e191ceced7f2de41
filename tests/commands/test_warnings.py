"""An author hears of rows that can never be scored, while there is time to mend them."""

import re
from datetime import datetime

import pytest

from harness import InputError, Lab
from tests.kit import CLAIM, FIRST, HOUR, MARKET, MODEL, harness, season

GAMES = season(2)


def test_a_price_that_cannot_count_is_warned_of_before_and_after_the_game(world):
    world.freeze()
    world.at(FIRST - 3 * HOUR).add(GAMES[0].listing(), GAMES[0].forecast(), GAMES[0].prices(quoted_at="pre"))
    [warning] = world.lab.status()["warnings"]
    assert "no price that counts for market is sealed for 1 game" in warning
    world.finish(GAMES[:1])
    for warnings in (world.lab.status()["warnings"], world.lab.grade()["warnings"]):
        assert "scores 0 questions, and has 1 unpriced" in warnings[0]


def test_a_retracted_forecast_is_due_again(world):
    world.freeze()
    world.at(FIRST - 2 * HOUR).add(GAMES[0].listing(), GAMES[0].prices())
    entry = world.add(GAMES[0].forecast())["batches"][0]["entry"]
    assert world.lab.status()["warnings"] == []
    world.lab.retract(entry, "The wrong model.")
    assert "no forecast from model" in world.lab.status()["warnings"][0]


def test_a_misnamed_forecaster_or_market_is_pointed_out_and_scores_no_game(world):
    world.prepare(GAMES)
    world.finish(GAMES)
    forecasters = {"model": MODEL | {"name": "My Model"}, "market": MARKET}
    frozen = world.freeze(
        mode="retrospective", forecasters=forecasters, sample={"markets": ["ML", "rebounds"]}
    )
    assert frozen["warnings"] == [
        "No forecast by `My Model` is sealed for the sample's games. The lab's forecasts have: model.",
        "The sample has no question in the market `rebounds`. The lab's forecasts have: moneyline.",
    ]
    assert frozen["warnings"][1] in harness("check", "--lab", world.root).out
    assert world.grade()["progress"] == {"started": 2, "scored": 0}


def test_a_protocol_may_spell_a_market_as_a_file_does(world):
    world.freeze(sample={"markets": ["Spreads"]}, hypotheses={"claim": CLAIM | {"markets": "point spread"}})
    line = {"market": "spreads", "line": 0}
    world.add(GAMES[0].listing(), GAMES[0].forecast(**line), GAMES[0].prices(**line))
    world.finish(GAMES[:1])
    assert world.states() == {"scored": 1}
    with pytest.raises(InputError, match="could be `moneyline` or `1x2`"):
        world.freeze("other", sample={"markets": "h2h"})


def test_mistakes_in_python_are_input_errors(world):
    with pytest.raises(InputError, match="A dict is not a table"):
        world.lab.add([GAMES[0].listing()])
    with pytest.raises(InputError, match="no time zone"):
        Lab(world.root, clock=datetime.now).status()


def test_an_amendment_that_changes_a_test_is_another_try(world):
    world.freeze()
    for change, tries in (({"claim": "Reworded."}, "1 hypothesis"), ({"score": "log"}, "2 hypotheses")):
        world.write(hypotheses={"claim": CLAIM | change})
        world.lab.amend("test", "Second thoughts.")
        assert f"**{tries}**" in (world.root / "reports/README.md").read_text("utf-8")


def test_check_counts_clusters_and_names_a_cluster_column_that_no_game_has(world):
    games = season(4)
    world.add([game.listing(round=n % 2) for n, game in enumerate(games)])
    world.write(cluster="round")
    checked = world.lab.check()
    assert (checked["protocols"][0]["dry_run"]["clusters"], checked["warnings"]) == (
        "2 clusters by “round”",
        [],
    )
    assert "no game has a `rond`" in world.freeze(cluster="rond")["warnings"][0]


def test_another_prop_is_no_slip_in_a_markets_name(world):
    world.write(sample={"markets": ["player_pass_yds", "player_receptions"]})
    prop = {"subject": "A Player", "line": 1.5, "outcome": "over"}
    markets = ["player_pass_tds", "player_reception_yds", "player_pass_yards"]
    added = world.add(GAMES[0].listing(), [GAMES[0].forecast(market=name, **prop) for name in markets])
    [note] = added["batches"][1]["notes"]
    assert note.startswith("The market `player_pass_yards` is not `player_pass_yds`.")


def test_explain_names_two_entrants_and_no_home_side(world):
    match = {"game": "m", "league": "test", "start": GAMES[0].start, "player_1": "Zed", "player_2": "Abe"}
    world.freeze()
    world.add(match | {"forecaster": "model", "market": "moneyline", "outcome": "Zed", "prob": 0.7})
    world.end().add(match | {"winner": "Abe"})
    told = harness("explain", "test", "m", "--lab", world.root).out
    assert re.search(r"moneyline +Zed +0.7 +used", told)
    assert re.search(r"final +Abe +used", told)
