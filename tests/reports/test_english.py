from copy import deepcopy

import pytest

from harness.protocol.english import restate
from harness.protocol.schema import Protocol
from tests.reports.made import HYPOTHESIS, PROTOCOL

FULL = PROTOCOL | {
    "sample": PROTOCOL["sample"] | {"markets": ["moneyline", "score"]},
    "forecasters": PROTOCOL["forecasters"]
    | {
        "coin": {"kind": "constant"},
        "favourite": {"kind": "favourite", "of": "market"},
        "mix": {"kind": "blend", "weights": {"model": 0.5, "market": 0.5}},
        "summed": {"kind": "summed", "of": "model"},
    },
    "hypotheses": {"a": dict(HYPOTHESIS), "b": HYPOTHESIS | {"expect": "no_worse", "margin": 0.01}},
}
CHANGES = [
    ("mode", "retrospective", "exploratory"),
    ("sample.league", ["nba", "wnba"], "NBA and WNBA"),
    ("sample.from", "2027-10-02", "2 October 2027"),
    ("sample.where", {"game_type": ["REG", "WC"]}, "game_type is REG or WC"),
    ("sample.where", {"week": {"min": 0, "max": 9}}, "week is at least 0 and at most 9"),
    ("sample.cells", ["0-0", "5-4"], "0-0 and 5-4"),
    ("forecasters.model.name", "Elo v2", "“Elo v2”"),
    ("forecasters.model.name", "*", "each service"),
    ("forecasters.model.before", "3h", "at least 3 hours before the start"),
    ("forecasters.market.at", "open", "opening prices"),
    ("forecasters.market.at", "90m", "90 minutes before"),
    ("forecasters.market.books", ["pinnacle"], "from pinnacle"),
    ("forecasters.market.devig", "shin", "Shin"),
    ("forecasters.market.devig", {"offset": 0.021}, "0.021"),
    ("forecasters.market.min_books", 3, "3 books"),
    ("forecasters.market.max_age", "6h", "6 hours"),
    ("forecasters.market.archive", True, "on trust"),
    ("forecasters.coin.prob", 0.55, "55%"),
    ("forecasters.favourite.rate", 0.67, "67%"),
    ("forecasters.mix.weights", {"model": 1.5, "market": -0.5}, "1.5 × “model”"),
    ("forecasters.mix.scale", "prob", "as probabilities"),
    ("hypotheses.a.score", {"beta": [2, 8]}, "beta (2, 8)"),
    ("hypotheses.a.expect", "worse", "higher (worse)"),
    ("hypotheses.a.markets", ["score"], "in the score market"),
    ("hypotheses.a.where", {"market": {"min": "40%"}}, "probability from “market” is at least 40%"),
    ("hypotheses.a.outcome", "draw", "“draw” alone"),
    ("hypotheses.b.margin", 0.004, "0.004"),
    ("stop", {"games": 321}, "321 scored games"),
    ("stop", {"sequential": True}, "however often"),
    ("alpha", 0.01, "is 1%"),
    ("correction", "fdr", "false discovery rate"),
    ("cluster", "day", "one day count"),
    ("settle", {"tie": "half"}, "half a win"),
    ("settle", {"postponed": "5d"}, "5 days"),
    ("settle", {"grace": "30d"}, "30 days"),
    ("describe", {"calibration": {"bands": [0.4]}}, "0%, 40% and 100%"),
    ("describe", {"decomposition": True}, "resolution"),
    ("describe", {"by": "roof"}, "by roof"),
    ("describe", {"beta_grid": {"max": 12}}, "0 to 12"),
    ("describe", {"leaderboard": {"min_picks": 50}}, "50 paired picks"),
    ("report", {"every": "7d"}, "7 days apart"),
]


def restated(keys):
    return " ".join(restate(Protocol.model_validate(keys), "America/New_York"))


@pytest.mark.parametrize(("path", "value", "words"), CHANGES)
def test_whatever_is_frozen_is_restated(path, value, words):
    changed = section = deepcopy(FULL)
    *parents, key = path.split(".")
    for parent in parents:
        section = section[parent]
    section[key] = value
    assert words in restated(changed)
    assert words not in restated(FULL)


def test_a_forecast_with_no_cutoff_takes_the_markets_lead():
    assert "at least as long before the start as the market" in restated(PROTOCOL)
    assert "America/New_York" in restated(PROTOCOL)


def test_a_tennis_protocol_speaks_of_retirements_and_not_of_overtime():
    words = restated(PROTOCOL | {"sample": PROTOCOL["sample"] | {"league": "atp"}})
    assert ("retires" in words, "vertime" in words, "Soccer" in words) == (True, False, False)
