"""One winner among a field, and questions with no teams."""

import re
from math import log

import numpy as np
import pytest

import harness
from harness.commands.studies import study_named
from tests import kit
from tests.kit import CLAIM, FIRST, HOUR, MARKET, MODEL, World

PRICES = {"Ash": 2.0, "Box": 3.0, "Elm": 6.0, "Fir": 10.0}
MODELLED = {"Ash": 0.4, "Box": 0.3, "Elm": 0.2, "Fir": 0.1}
SUM = sum(1 / price for price in PRICES.values())


def event(n=0, **more):
    return {"game": f"r{n}", "league": "test", "start": FIRST + n * HOUR} | more


def forecast(probs=MODELLED, n=0):
    row = {"game": f"r{n}", "forecaster": "model", "market": "outright"}
    return [row | {"outcome": name, "prob": prob} for name, prob in probs.items()]


def prices(odds=PRICES, n=0, book="north"):
    row = {"game": f"r{n}", "book": book, "market": "outright", "quoted_at": FIRST - 2 * HOUR}
    return [row | {"outcome": name, "price": price} for name, price in odds.items()]


def race(tmp_path, *after, probs=MODELLED, odds=None, score="log", market=MARKET):
    world = World(tmp_path)
    forecasters = {"model": MODEL, "market": market}
    world.freeze(
        sample={"markets": "outright"},
        forecasters=forecasters,
        hypotheses={"claim": CLAIM | {"score": score}},
    )
    world.add(event(), forecast(probs), odds or prices())
    world.at(FIRST + HOUR).add(*after)
    return world.end()


def won(*names):
    return [{"game": "r0", "winner": name} for name in names]


def scratched(name):
    return {"game": "r0", "market": "outright", "outcome": name, "result": "void"}


def scores(world):
    found = world.finding()
    return pytest.approx((found["forecaster_score"], found["against_score"]))


@pytest.mark.parametrize("method", ["proportional", "additive", "power", "shin", "odds_ratio"])
def test_every_way_of_removing_the_fee(tmp_path, method):
    fair = harness.odds.devig([list(PRICES.values())], method)[0]
    assert scores(race(tmp_path, won("Box"), market=MARKET | {"devig": method})) == (-log(0.3), -log(fair[1]))


def test_the_summed_brier_score(tmp_path):
    assert race(tmp_path, won("box"), score="brier_sum").finding()["forecaster_score"] == pytest.approx(0.7)


def test_a_non_runner_is_left_out_of_both_forecasts(tmp_path):
    world = race(tmp_path, won("Box"), scratched("Ash"))
    assert scores(world) == (-log(0.5), -log(1 / 3 / (SUM - 0.5)))
    assert world.lab.rows("test")["outcome"].tolist() == ["Box"]


def test_a_dead_heat_is_shared(tmp_path):
    assert scores(race(tmp_path, won("Ash", "Elm"))) == (-log(0.4 * 0.2) / 2, -log(1 / 12 / SUM**2) / 2)


@pytest.mark.parametrize(
    ("probs", "odds", "winner", "state"),
    [
        ({"Box": 0.5, "Elm": 0.3, "Fir": 0.2}, None, "Box", "unforecast"),
        (MODELLED, prices({"Ash": 1.6, "Box": 3.0}), "Box", "unpriced"),
        (MODELLED, prices(PRICES | {"Oak": 50.0}), "Box", "scored"),
        (MODELLED, prices(PRICES | {"Oak": 50.0}), "Oak", "push"),
        (MODELLED, None, "Bocks", "unmatched"),
    ],
)
def test_lists_that_differ(tmp_path, probs, odds, winner, state):
    world = race(tmp_path, won(winner), probs=probs, odds=odds)
    assert world.states() == {state: 1}
    if state == "scored":
        assert scores(world) == (-log(0.3), -log(1 / 3 / SUM))


def test_a_book_that_lacks_a_fancied_runner_does_not_count(tmp_path):
    odds = [*prices(), *prices({"Box": 1.5, "Elm": 4.0, "Fir": 9.0}, book="south")]
    assert scores(race(tmp_path, won("Box"), odds=odds)) == (-log(0.3), -log(1 / 3 / SUM))


def test_scratching_a_loser_afterwards_cannot_buy_a_clean_verdict(tmp_path):
    rng, world = np.random.default_rng(0), World(tmp_path)
    world.freeze(sample={"markets": "outright"}, hypotheses={"claim": CLAIM | {"score": "log"}})
    bold = {"Ash": 0.2, "Box": 0.2, "Elm": 0.2, "Fir": 0.4}
    races = range(250)
    world.add(
        [event(n) for n in races],
        *([row for n in races for row in rows(of, n)] for rows, of in ((forecast, bold), (prices, PRICES))),
    )
    winners = rng.choice(list(PRICES), 250, p=[1 / price / SUM for price in PRICES.values()]).tolist()
    # Whoever wins, the author keeps only the runners that the model rated no higher against the market.
    kept = {"Ash": ["Box"], "Box": ["Ash"], "Elm": ["Ash"], "Fir": ["Ash"]}
    gone = [
        scratched(name) | {"game": f"r{n}"}
        for n in races
        for name in PRICES
        if name not in [winners[n], *kept[winners[n]]]
    ]
    world.at(FIRST + 300 * HOUR).add([{"game": f"r{n}", "winner": winners[n]} for n in races], gone)
    grading = world.end().grade()
    assert grading["hypotheses"]["claim"]["verdict"] == "supported"
    assert "In the worst case for 250 questions" in grading["summary"][0]


def test_a_races_pages_speak_of_no_game_and_no_home(tmp_path):
    world = race(tmp_path, won("Box"))
    grading = world.grade()
    assert grading["describe"]["markets"]["outright"]["calibration"]["model"]
    for page in (tmp_path / "reports/test").iterdir():
        assert re.findall(r".{20}\b(?:games?|home)\b.{20}", page.read_text(), re.IGNORECASE) == []


def test_the_board_lists_the_entrants_and_reads_back(tmp_path):
    world = World(tmp_path)
    world.freeze(sample={"markets": "outright"}, hypotheses={"claim": CLAIM | {"score": "log"}})
    world.add(event(), prices())
    board = world.lab.board()
    assert dict(zip(board["outcome"], board["market_price"], strict=True)) == PRICES
    assert "home" not in board
    world.lab.add(board.assign(prob=0.25))
    world.at(FIRST + HOUR).add(won("Fir"))
    assert world.end().finding()["forecaster_score"] == pytest.approx(log(4))


def test_a_field_and_other_questions_share_a_protocol_but_no_hypothesis(tmp_path):
    world, sample = World(tmp_path), {"markets": ["outright", "top_2"]}
    with pytest.raises(harness.InputError, match="its own hypothesis"):
        world.freeze(sample=sample)
    world.freeze(sample=sample, hypotheses={m: CLAIM | {"markets": m} for m in sample["markets"]})
    place = {"game": "r0", "market": "top_2", "subject": "Elm"}
    quotes = [
        place | {"book": "north", "outcome": side, "price": 1.9, "quoted_at": FIRST - 2 * HOUR}
        for side in ("yes", "no")
    ]
    world.add(
        event(),
        [*forecast(), place | {"forecaster": "model", "outcome": "yes", "prob": 0.6}],
        [*prices(), *quotes],
    )
    world.at(FIRST + HOUR).add(won("Ash"), place | {"value": 1})
    grading = world.end().grade()
    assert [found["forecaster_score"] for found in grading["hypotheses"].values()] == pytest.approx(
        [0.125, 0.16]
    )
    assert grading["scores"]["model"]["brier"] == pytest.approx((0.125 + 0.16) / 2)


def polls(tmp_path, states, **keys):
    world, races = World(tmp_path), range(len(states))
    forecasters = {"model": MODEL, "market": {"kind": "constant"}}
    world.freeze(sample={"markets": "flips"}, forecasters=forecasters, **keys)
    question = {"market": "flips", "forecaster": "model", "outcome": "yes", "prob": 0.9}
    listed = [event(n, state=states[n], end=FIRST + 200 * 24 * HOUR) for n in races]
    world.add(listed, [{"game": f"r{n}"} | question for n in races])
    return world, [{"game": f"r{n}", "market": "flips", "value": int(n % 9 > 0)} for n in races]


def test_the_grace_runs_from_an_events_end(tmp_path):
    world, results = polls(tmp_path, ["OH"] * 2)
    world.end().add(results[0])
    assert world.grade()["state"] == "interim"
    assert world.at(FIRST + 215 * 24 * HOUR).grade()["state"] == "final"


def test_clusters_by_a_column_and_too_few_only_describe(tmp_path):
    states = [f"S{n % 5}" for n in range(90)]
    world, results = polls(tmp_path, states, cluster="State")
    assert (
        "can only describe. It is worth 5 clusters"
        in world.lab.power("test", planned=None)["outlook"]["claim"][0]
    )
    world.end().add(results)
    found = world.finding()
    sums = np.array([[(0.9 - row["value"]) ** 2 - 0.25 for row in results[n::5]] for n in range(5)]).mean(
        axis=1
    )
    assert (found["clusters"], found["games"], found["because"]) == (5, 90, "few_games")
    assert found["se"] == pytest.approx(sums.std(ddof=1) / 5**0.5)


def test_with_no_home_side_calibration_does_not_depend_on_who_is_named_first(tmp_path):
    world = World(tmp_path).end()
    names = [{"winner": f"A{n}", "loser": f"B{n}"} for n in range(10)]
    world.add([event(n) | names[n] for n in range(10)])
    row = {"forecaster": "model", "market": "moneyline"}
    world.add(
        [row | {"game": f"r{n}", "outcome": f"A{n}", "prob": 0.75 if n < 7 else 0.25} for n in range(10)]
    )
    world.freeze(mode="retrospective", forecasters={"model": MODEL}, hypotheses={})
    bands = world.grade()["describe"]["calibration"]["model"]
    assert [(band["forecast"], band["rate"]) for band in bands] == [(0.25, 0.3), (0.75, 0.7)]


def test_a_missing_winner_is_put_at_its_worst(tmp_path):
    world = race(tmp_path, event(1))
    [test] = study_named(world.lab.open(), "test").tests.values()
    worst, best = (test.pairing.filled(test.open, extreme).d for extreme in (True, False))
    assert [*worst, *best] == pytest.approx([log(0.5 / SUM / 0.4), log(1 / 6 / SUM / 0.2)])


def test_the_commands_speak_of_no_game_for_a_race_and_name_its_winner(tmp_path):
    race(tmp_path, won("Box")).grade()
    said = {
        command[0]: kit.harness(*command, "--lab", tmp_path).out
        for command in (["power", "test"], ["explain", "test", "r0"], ["check"], ["status"])
    }
    assert re.findall(r"\b(?:games?|home)\b", " ".join(said.values()), re.IGNORECASE) == []
    assert "It is worth 1 event so far" in said["power"]
    assert re.search(r"final +Box +used", said["explain"])
