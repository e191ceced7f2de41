import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.power import TTestPower

import harness as package
from tests.kit import CLAIM, DAY, FIRST, HOUR, World, harness, season

GAMES = season(200, market_noise=0.5)


def test_a_stated_estimate_needs_no_lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = harness("power", "--difference", 0.00136, "--se", 0.00068, "--games", 338, "--json").json
    assert found["games_needed"] == pytest.approx(
        TTestPower().solve_power(2 / 338**0.5, alpha=0.05, power=0.8), rel=0.01
    )
    assert harness("power", "--difference", 0.1).status == 2


def test_power_from_the_lab_reads_no_outcome(tmp_path):
    found = []
    for results in (False, True):
        world = World(tmp_path / str(results))
        world.write(stop={"games": 200})
        world.prepare(GAMES)
        if results:
            world.finish(GAMES)
        found.append(world.lab.power("test"))
    assert found[0] == found[1]
    p, q = np.array([[g.market, g.model] for g in GAMES]).T
    mean = ((p - q) ** 2).mean()
    variance = (4 * (p - q) ** 2 * q * (1 - q)).mean() + ((p - q) ** 2).var()
    assert (found[0]["basis"], found[0]["games_needed"]) == (
        "lab",
        pytest.approx(2.8**2 * variance / mean**2, rel=0.1),
    )


def test_freeze_records_the_power_and_says_when_there_is_little(world):
    world.prepare(GAMES)
    frozen = world.freeze(stop={"games": 40})
    needed = frozen["power"]["claim"]["games_needed"]
    assert "little chance" in frozen["outlook"]["claim"][0]
    assert f"{needed:,}".encode() in world.files()[frozen["page"]]
    two = world.freeze(
        "two", stop={"games": 40}, hypotheses={"claim": CLAIM, "log": CLAIM | {"score": "log"}}
    )
    assert two["power"]["claim"]["games_needed"] > needed


def test_power_from_a_finished_protocol(world):
    world.freeze()
    world.prepare(GAMES)
    world.finish(GAMES)
    done = world.end().finding()
    world.write("next", sample={"from": "2026-09-01", "to": "2026-12-31"})
    found = world.lab.power("next", like="test")
    assert found["basis"] == "finished"
    assert found["games_needed"] == pytest.approx(
        200 * (2.8 * done["guarded_se"] / done["difference"]) ** 2, rel=0.05
    )


def test_compare_matches_statsmodels_clustered_ols(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "p": rng.random(300),
            "q": rng.random(300),
            "y": rng.integers(0, 2, 300),
            "id": rng.integers(0, 50, 300),
        }
    )
    fit = sm.OLS((table.p - table.y) ** 2 - (table.q - table.y) ** 2, np.ones(300)).fit(
        cov_type="cluster", cov_kwds={"groups": table.id}
    )
    messy = pd.concat([table, pd.DataFrame({"p": [0.5, None], "q": 0.5, "y": [0.5, 1], "id": 1})])
    found = package.compare(messy, forecast="p", against="q", outcome="y", game="id")
    assert (found["difference"], found["se"]) == pytest.approx((fit.params.iloc[0], fit.bse.iloc[0]))
    assert found["left_out"] == {"ties": 1, "blank": 1}
    messy.to_csv(tmp_path / "t.csv", index=False)
    arguments = [
        "compare",
        tmp_path / "t.csv",
        "--forecast",
        "p",
        "--against",
        "q",
        "--outcome",
        "y",
        "--game",
        "id",
    ]
    assert harness(*arguments, "--json").json["se"] == pytest.approx(found["se"])
    assert "1 tie, 1 row with a blank" in harness(*arguments).out


def test_compare_reads_the_sheet_that_it_is_given(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, prob in (("Old", 0.9), ("New", 0.6)):
            pd.DataFrame({"p": prob, "q": 0.5, "y": [1, 1]}).to_excel(book, sheet_name=name, index=False)
    arguments = ["compare", tmp_path / "t.xlsx", "--forecast", "p", "--against", "q", "--outcome", "y"]
    assert "--sheet" in harness(*arguments).err
    assert harness(*arguments, "--sheet", "new", "--json").json["forecaster_score"] == pytest.approx(0.16)


@pytest.mark.parametrize("forecasts", [True, False])
def test_power_counts_days_where_they_are_the_clusters(world, forecasts):
    games = season(600, gap=HOUR)
    if forecasts:
        world.prepare(games)
    found = {}
    for cluster in ("game", "day"):
        world.write(
            cluster, sample={"to": "2025-10-02", "from": "2025-09-07"}, cluster=cluster, stop={"planned": 600}
        )
        found[cluster] = world.lab.power(cluster)
    assert (found["game"]["power"] > 0.2, found["day"]["power"]) == (True, 0)
    assert "and a verdict needs 30" in " ".join(found["day"]["outlook"]["claim"])


@pytest.mark.parametrize("finished", [True, False])
def test_power_on_props_estimates_their_correlation_or_shows_its_range(world, finished):
    games, rng = season(150, gap=HOUR), np.random.default_rng(0)
    props = [(n, g, {"market": "points", "subject": f"P{k}"}) for n, g in enumerate(games) for k in range(10)]
    lean, luck = (rng.normal(size=150) for _ in range(2))
    world.add(
        [g.listing() for g in games],
        [g.forecast(**prop, line=20.5, outcome="over", prob=0.5 + lean[n] / 25) for n, g, prop in props],
        [row for _, g, prop in props for row in g.prices(0.5, sides=("over", "under"), line=20.5, **prop)],
    )
    if finished:
        values = [
            {"game": g.id, **prop, "value": 20.5 + 0.7**0.5 * luck[n] + 0.3**0.5 * rng.normal()}
            for n, g, prop in props
        ]
        world.at(FIRST + 10 * DAY).add(values)
    world.write(sample={"markets": ["points"]}, stop={"planned": 300})
    result = world.lab.power("test")
    found, said = result["correlation"], " ".join(result["outlook"]["claim"])
    assert found["games_needed"][0] < result["games_needed"] < found["games_needed"][1]
    assert found["power"][0] > result["power"] > found["power"][1]
    if finished:
        assert (found["value"], "estimated from 150 finished games" in said) == (
            pytest.approx(0.7, abs=0.1),
            True,
        )
    else:
        assert "correlation of 0.30, which is assumed" in said
        assert "From 0.00 to 0.60, it needs" in said
