"""Real data against figures that were computed independently with pandas and statsmodels."""

import shutil
from pathlib import Path

import pytest

from tests.kit import near, run, study

pytestmark = pytest.mark.slow

CLOSE = {"kind": "market", "at": "close"}
REGULAR = {"league": "nfl", "from": "2021-09-09", "to": "2025-01-05", "where": {"game_type": ["REG"]}}


@pytest.fixture(scope="module")
def nfl(shared, tmp_path_factory):
    lab, data = tmp_path_factory.mktemp("nfl"), shared / "data"
    run(lab, "init", "--timezone", "America/New_York")
    run(lab, "add", data / "nflverse/games.csv")
    run(lab, "add", data / "fivethirtyeight/nfl_games.csv", "--forecaster", "538", "--league", "nfl")
    run(lab, "add", data / "fivethirtyeight/nfl_elo_2012-2021_subset.csv")
    return lab


def test_the_nfl_market(nfl):
    forecasters = {"market": CLOSE, "favourite": {"kind": "favourite", "of": "market"}}
    grading, found = study(
        nfl, "market", REGULAR, forecasters, {"forecaster": "market", "against": "favourite"}
    )
    assert (found["questions"], found["accounting"]["push"]) == (1084, 3)
    assert (found["forecaster_score"], found["against_score"]) == (near(".211642"), near(".221395"))
    assert (found["difference"], found["se"]) == (near("-.0097524"), near(".0026277"))
    assert grading["scores"]["favourite"]["rates"] == {"nfl": near(".669444")}


@pytest.mark.parametrize(
    ("market", "scored", "pushes", "brier"), [("spread", 1055, 32, ".249825"), ("total", 1076, 11, ".249641")]
)
def test_its_spreads_and_totals(nfl, market, scored, pushes, brier):
    grading, _ = study(nfl, market, REGULAR | {"markets": [market]}, {"market": CLOSE})
    assert (grading["accounting"]["scored"], grading["accounting"]["push"]) == (scored, pushes)
    assert grading["scores"]["market"]["brier"] == near(brier)


def test_fivethirtyeight_against_the_market(nfl):
    sample = {"league": "nfl", "from": "2015-09-01", "to": "2022-02-28"}
    _, found = study(
        nfl,
        "538",
        sample,
        {538: {"kind": "submitted"}, "market": CLOSE},
        {"forecaster": 538, "against": "market"},
    )
    assert (found["questions"], found["accounting"]["unmatched"], sum(found["accounting"].values())) == (
        1881,
        0,
        1889,
    )
    assert (found["forecaster_score"], found["against_score"]) == (near(".220927"), near(".213576"))
    assert (found["difference"], found["se"], found["verdict"]) == (
        near(".007351"),
        near(".002023"),
        "contradicted",
    )


def test_whether_elo_adds_anything(nfl):
    sample = {"league": "nfl", "from": "2012-09-01", "to": "2022-02-28"}
    claim = {"forecaster": "qbelo", "against": "market", "expect": "adds_information"}
    _, found = study(nfl, "elo", sample, {"qbelo": {"kind": "submitted"}, "market": CLOSE}, claim)
    assert (found["questions"], found["accounting"]["unmatched"], sum(found["accounting"].values())) == (
        2679,
        0,
        2690,
    )
    assert (found["forecaster_score"], found["against_score"], found["se"]) == (
        near(".215175"),
        near(".211326"),
        near(".0014003"),
    )
    assert (found["coefficient"], found["coefficient_se"]) == (near(".25320"), near(".12141"))


def test_ways_to_remove_the_fee(nfl):
    sample = {"league": "nfl", "from": "2006-09-01", "to": "2014-02-28"}
    forecasters = {"additive": CLOSE | {"devig": "additive"}, "proportional": CLOSE}
    _, found = study(nfl, "fee", sample, forecasters, {"forecaster": "additive", "against": "proportional"})
    assert (found["questions"], found["se"]) == (1998, near(".0000811"))
    assert (found["forecaster_score"], found["against_score"]) == (near(".210086"), near(".210056"))


def test_the_champions_league(shared, tmp_path):
    run(tmp_path, "init")
    run(tmp_path, "add", shared / "data/fivethirtyeight/spi_matches.csv", "--forecaster", "spi")
    sample = {"league": "UEFA Champions League", "from": "2018-09-18", "to": "2018-12-12", "markets": ["1x2"]}
    grading, _ = study(tmp_path, "ucl", sample, {"spi": {"kind": "submitted"}})
    outcomes = grading["describe"]["markets"]["1x2"]["outcomes"]
    assert [(row["questions"], row["brier"]["spi"]) for row in outcomes] == [
        (96, near(b)) for b in (".193221", ".186955", ".169570")
    ]


def test_the_afl_leaderboard(shared, tmp_path):
    run(tmp_path, "init")
    run(
        tmp_path,
        "add",
        shared / "data/squiggle/squiggle_games.csv",
        shared / "data/squiggle/squiggle_tips.csv",
    )
    forecasters = {"tipsters": {"kind": "submitted", "name": "*"}, "Punters": {"kind": "submitted"}}
    sample = {"league": "afl", "from": "2024-01-01", "to": "2024-12-31"}
    grading, _ = study(tmp_path, "afl", sample, forecasters, describe={"leaderboard": {"against": "Punters"}})
    rows = {row["service"]: (row["brier"], row["questions"]) for row in grading["leaderboard"]}
    assert len(rows) == 30
    assert [rows[name] for name in ("Live Ladders", "Data by Josh", "Punters", "PlusSixOne")] == [
        (near(".201519"), 213),
        (near(".202262"), 200),
        (near(".210380"), 213),
        (near(".222880"), 212),
    ]


def test_this_repositorys_own_lab_is_restored_by_its_sources_and_recomputes(shared, tmp_path):
    project, data = Path(__file__).parents[1], shared / "data"
    for folder in ("results", "reports"):
        shutil.copytree(project / folder, tmp_path / folder, ignore=shutil.ignore_patterns("withheld"))
    shutil.copy(project / "lab.yaml", tmp_path)
    sources = {
        "nflverse/games.csv": [],
        "fivethirtyeight/nfl_games.csv": ["--forecaster", "538", "--league", "nfl"],
        "fivethirtyeight/nfl_elo_2012-2021_subset.csv": [],
        "fivethirtyeight/spi_matches.csv": ["--forecaster", "spi"],
        "squiggle/squiggle_games.csv": [],
        "squiggle/squiggle_tips.csv": [],
    }
    for name, options in sources.items():
        assert not run(tmp_path, "add", data / name, *options)["batches"][0]["new"]
    assert not any("withheld" in line for line in run(tmp_path, "verify")["not_proven"])
    proven = run(tmp_path, "verify", "--recompute")["proven"]
    assert any(line.startswith("The figures of") for line in proven)
