"""Real numbers, fields and yes/no questions, against figures from pandas and statsmodels."""

import numpy as np
import pandas as pd
import pytest

from harness import Lab
from tests.kit import near, run, study

pytestmark = pytest.mark.slow

SUBMITTED = {"kind": "submitted"}


@pytest.fixture
def add(shared, tmp_path):
    run(tmp_path, "init", "--timezone", "America/New_York")
    return lambda name, *options: run(tmp_path, "add", shared / "data" / name, *options)


def figures(found, *published):
    assert [found["forecaster_score"], found["against_score"], found["se"]] == list(map(near, published))


def test_elos_margin_against_the_line(add, shared, tmp_path):
    add("nflverse/games.csv")
    elo = pd.read_csv(shared / "data/fivethirtyeight/nfl_elo_2012-2021_subset.csv")
    margin = 16 * np.log10(elo["qbelo_prob1"] / (1 - elo["qbelo_prob1"]))
    rows = {"start": elo["date"], "home": elo["team1"], "away": elo["team2"], "predicted_margin": margin}
    Lab(tmp_path).add(pd.DataFrame(rows), league="nfl", forecaster="elo")
    sample = {"league": "nfl", "from": "2012-09-01", "to": "2022-02-28", "markets": "margin"}
    forecasters, claim = (
        {"elo": SUBMITTED, "line": {"kind": "line"}},
        {"forecaster": "elo", "against": "line"},
    )
    grading, found = study(tmp_path, "absolute", sample, forecasters, claim | {"score": "absolute"})
    assert found["games"] == 2690
    figures(found, "10.323706", "10.158922", ".047016")
    record = grading["describe"]["numbers"]["margin"]["scores"]["elo"]["record"]
    assert (record["won"], record["lost"], record["pushed"]) == (1319, 1307, 64)
    _, found = study(tmp_path, "squared", sample, forecasters, claim | {"score": "squared"})
    assert (found["forecaster_score"], found["against_score"]) == (near("176.175400"), near("172.683178"))


def test_afl_margins(add, shared, tmp_path):
    add("squiggle/squiggle_games.csv")
    add("squiggle/squiggle_tips.csv")
    sample = {"league": "afl", "from": "2024-01-01", "to": "2024-12-31", "markets": "margin"}
    claim = {"forecaster": "Aggregate", "against": "Punters", "score": "absolute"}
    _, found = study(tmp_path, "margins", sample, {"Aggregate": SUBMITTED, "Punters": SUBMITTED}, claim)
    assert found["games"] == 216
    figures(found, "26.638796", "26.816713", ".322239")
    tips = pd.read_csv(shared / "data/squiggle/squiggle_tips.csv").query(
        "year == 2024 and source == 'Aggregate'"
    )
    assert sorted(Lab(tmp_path).rows("margins")["forecaster_score"]) == pytest.approx(
        sorted(tips["err"]), abs=0.011
    )


def test_flu_admissions(add, shared, tmp_path):
    for name in "ensemble", "baseline":
        add(f"flusight/2025-01-11-FluSight-{name}.csv", "--forecaster", name)
    add("flusight/target-hospital-admissions.csv")
    where = {"location": {"not": ["US", "72"]}, "horizon": {"min": 0, "max": 3}}
    sample = {
        "league": "hubverse",
        "from": "2025-01-01",
        "to": "2025-01-31",
        "markets": "wk inc flu hosp",
        "where": where,
    }
    claim = {"forecaster": "ensemble", "against": "baseline", "score": "wis"}
    grading, found = study(
        tmp_path, "flu", sample, {"ensemble": SUBMITTED, "baseline": SUBMITTED}, claim, cluster="location"
    )
    assert (found["questions"], found["clusters"]) == (204, 51)
    figures(found, "181.695115", "213.313090", "23.301174")
    published = pd.read_csv(shared / "data/flusight/scores.csv", index_col=[0, 1]).sort_index()
    for name, ours in grading["describe"]["numbers"]["wk inc flu hosp"]["scores"].items():
        row, held = (
            published.loc[f"FluSight-{name}", "2025-01-11"],
            {band["level"]: band["rate"] for band in ours["coverage"]},
        )
        assert found["forecaster_score" if name == "ensemble" else "against_score"] == pytest.approx(
            row["wis"]
        )
        assert (ours["absolute"], held[0.5], held[0.95]) == pytest.approx(
            tuple(row[["ae_median", "interval_coverage_50", "interval_coverage_95"]])
        )


def test_governors(add, tmp_path):
    add("fivethirtyeight/governors_elections.csv")
    sample = {"league": "governors", "from": "2018-01-01", "to": "2022-12-31", "markets": "outright"}
    claim = {"forecaster": "deluxe", "against": "lite", "score": "log"}
    _, found = study(tmp_path, "governors", sample, {"deluxe": SUBMITTED, "lite": SUBMITTED}, claim)
    assert found["games"] == 72
    figures(found, ".169472", ".190337", ".009812")


def test_midterms(add, tmp_path):
    add("fivethirtyeight/forecast_results_2018.csv")
    sample = {
        "league": "midterms",
        "from": "2018-11-01",
        "to": "2018-11-30",
        "markets": "democrat_wins",
        "where": {"uncalled": 0},
    }
    claim = {"forecaster": "deluxe", "against": "lite"}
    _, found = study(
        tmp_path, "midterms", sample, {"deluxe": SUBMITTED, "lite": SUBMITTED}, claim, cluster="state"
    )
    assert (found["games"], found["clusters"]) == (504, 50)
    figures(found, ".026516", ".034751", ".001853")


def test_the_ufc_market(add, tmp_path):
    add("ufc/ufc-master.csv")
    sample, claim = (
        {"league": "ufc", "from": "2010-01-01", "to": "2025-12-31"},
        {"forecaster": "market", "against": "coin"},
    )
    market, coin = {"kind": "market"}, {"kind": "constant"}
    # The published figure keeps eight fights whose prices add up to as little as 50% and as much as 148%.
    every_price = {"market": market | {"sums": [0.4, 1.5]}, "coin": coin}
    _, found = study(tmp_path, "all", sample, every_price, claim, cluster="day")
    assert (found["games"], found["clusters"]) == (6303, 563)
    figures(found, ".211834", ".250000", ".002041")
    grading, found = study(
        tmp_path, "possible", sample, {"market": market, "coin": coin}, claim, cluster="day"
    )
    assert (found["games"], grading["impossible_quotes"]) == (6295, {"market": 8})
