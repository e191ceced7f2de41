"""Every published figure follows from rows.csv, which holds nothing that is withheld."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from harness.model.row_columns import COLUMNS
from tests.kit import CLAIM, DAY, FIRST, HOUR, MARKET, MODEL, harness, season

GAMES = season(40)
BOARD = {"hypotheses": {}, "describe": {"leaderboard": True}}
SERVICES = {"services": MODEL | {"name": "*"}, "model": MODEL, "market": MARKET}


def published(world, name="test"):
    grading = world.end().grade(name)
    world.lab.publish()
    rows = pd.read_csv(world.root / f"site/reports/{name}/rows.csv")
    assert all(column in COLUMNS or column.startswith("by_") for column in rows)
    return grading, rows


def spread(game, **changes):
    return [
        row | {"line": line} | changes
        for row, line in zip(game.prices(market="spread"), (-7, 7), strict=True)
    ]


def test_a_tests_figures_its_scores_and_their_breakdown_follow_from_the_rows(world):
    forecasters = {"model": MODEL, "market": MARKET, "coin": {"kind": "constant"}}
    world.freeze(
        sample={"markets": ["moneyline", "spread"]}, forecasters=forecasters, describe={"by": ["half"]}
    )
    world.add([g.listing(half=n % 2) for n, g in enumerate(GAMES)], GAMES[0].forecast(game="unknown"))
    world.add(
        [g.forecast() for g in GAMES[1:]],
        [g.forecast(market="spread", outcome="away", line=7) for g in GAMES],
    )
    world.add([row for g in GAMES for row in g.prices()], [row for g in GAMES for row in spread(g)])
    world.finish(GAMES)
    grading, rows = published(world)
    finding, test = grading["hypotheses"]["claim"], rows[rows.section == "test"]
    assert test.state.value_counts().to_dict() == {k: n for k, n in finding["accounting"].items() if n}
    scored = test[test.state == "scored"]
    assert list(scored.forecaster_score) == pytest.approx(
        list((scored.forecaster_prob - scored.happened) ** 2)
    )
    fit = sm.OLS(scored.difference, np.ones(len(scored))).fit(
        cov_type="cluster", cov_kwds={"groups": scored.cluster}
    )
    assert (fit.params.iloc[0], fit.bse.iloc[0]) == pytest.approx((finding["difference"], finding["se"]))
    assert list(scored.price) == pytest.approx(list(0.96 / scored.close_prob))
    assert set(zip(*(test[test.market == "spread"][c] for c in ("outcome", "line")), strict=True)) == {
        ("away", 7),
        ("home", -7),
    }

    scores = rows[rows.section == "scores"]
    assert scores.groupby("forecaster").forecaster_score.mean().to_dict() == pytest.approx(
        {k: s["brier"] for k, s in grading["scores"].items()}
    )
    [_, odd] = grading["describe"]["by"]["half"]
    assert scores.query("by_half == 1 and forecaster == 'model'").forecaster_score.mean() == pytest.approx(
        odd["scores"]["model"]["brier"]
    )
    assert len(harness("rows", "test", "--all", "--lab", world.root).out.splitlines()) == len(rows) + 1
    assert len(world.lab.rows("test")) == finding["questions"]


def test_a_leaderboards_figures_follow_from_the_rows(world):
    world.freeze(sample={"markets": ["moneyline", "spread"]}, forecasters=SERVICES, **BOARD)
    world.prepare(GAMES)
    world.add([row for g in GAMES for row in spread(g)])
    world.add(
        [
            g.forecast(forecaster="Tip" if n % 2 else "TIP", outcome="away", prob=0.6, price=2.0)
            for n, g in enumerate(GAMES[1:])
        ],
        [
            g.forecast(
                forecaster="Stars",
                market="spread",
                outcome="away",
                line=7,
                prob=None,
                price=1.5,
                confidence="5 stars",
            )
            for g in GAMES
        ],
        [
            GAMES[0].forecast(forecaster="Both", outcome=side, prob=0.5, price=1.01)
            for side in ("home", "away")
        ],
        GAMES[0].forecast(forecaster="tip", game="unknown"),
    )
    world.at(FIRST - HOUR / 2).add(GAMES[0].prices(0.6, HOUR / 2))
    world.at(FIRST + HOUR).add(GAMES[0].forecast(forecaster="tip", outcome="away", prob=0.99, price=3.0))
    world.finish(GAMES)
    grading, rows = published(world)
    picks = rows[rows.section == "leaderboard"]
    assert set(picks.forecaster) == {row["service"] for row in grading["leaderboard"]}
    assert len(rows[rows.forecaster == "model"]) == len(GAMES)
    for row in grading["leaderboard"]:
        own = picks[(picks.forecaster == row["service"]) & (picks.market == row["market"])]
        assert [(own.result == word).sum() for word in ("won", "lost", "pushed")] == [
            row["won"],
            row["lost"],
            row["pushed"],
        ]
        assert own.state.value_counts().to_dict() == {k: n for k, n in row["accounting"].items() if n}
        figures = [
            row["brier"],
            row["against_market"]["difference"],
            row["flat_return"]["mean"],
            row["closing_line_value"]["mean"],
        ]
        means = own.reindex(columns=["forecaster_score", "difference", "profit", "closing_line_value"]).mean()
        assert list(means) == pytest.approx([np.nan if x is None else x for x in figures], nan_ok=True)
    stars, [late] = picks[picks.forecaster == "Stars"], picks[picks.state == "late"].itertuples()
    assert set(zip(stars.outcome, stars.line, stars.confidence, stars.result, strict=True)) == {
        ("away", 7, "5 stars", "won"),
        ("away", 7, "5 stars", "pushed"),
    }
    assert (late.outcome, late.forecaster_prob, late.claimed_price, pd.isna(late.result)) == (
        "away",
        0.99,
        3.0,
        True,
    )


def test_three_way_rows_give_every_probability_and_the_winner(world):
    claims = {"claim": CLAIM, "draws": CLAIM | {"outcome": "draw"}}
    world.freeze(sample={"markets": ["1x2"]}, hypotheses=claims)
    game, odds = GAMES[0], {"home": (0.2, 2.0), "draw": (0.3, 4.0), "away": (0.5, 4.0)}
    world.add(game.listing(), [game.forecast(market="1x2", outcome=o, prob=p) for o, (p, _) in odds.items()])
    world.add(
        [game.prices()[0] | {"market": "1x2", "outcome": o, "price": price} for o, (_, price) in odds.items()]
    )
    world.at(FIRST + DAY).add(game.result(home_score=20))
    whole, draws = published(world)[1].query("section == 'test'").itertuples()
    assert (whole.outcome, whole.winner, whole.result, whole.forecaster_probs, whole.price) == (
        "away",
        "draw",
        "lost",
        "0.2 0.3 0.5",
        4.0,
    )
    assert (draws.outcome, draws.result, draws.forecaster_prob, draws.close_prob) == (
        "draw",
        "won",
        0.3,
        0.25,
    )


SECRETS = {
    "prices": (
        {"against_prob", "against_score", "difference", "price", "close_prob"},
        {"forecaster_prob", "result", "home"},
    ),
    "results": (
        {"happened", "result", "forecaster_score", "difference"},
        {"forecaster_prob", "against_prob", "price"},
    ),
    "forecasts": (
        {"outcome", "forecaster_prob", "forecaster_score", "difference"},
        {"against_score", "home"},
    ),
    "games": ({"home", "away", "start"}, {"game", "forecaster_prob", "result", "price"}),
}


@pytest.mark.slow
@pytest.mark.parametrize("table", SECRETS)
@pytest.mark.parametrize("keys", [{}, {"forecasters": SERVICES} | BOARD], ids=["test", "leaderboard"])
def test_only_the_withheld_columns_are_left_out(world, table, keys):
    world.freeze(**keys)
    (world.root / "lab.yaml").write_text("upcoming: true", "utf-8")
    games = GAMES[:3]
    tables = {
        "games": [g.listing(home=f"Secret {g.id}") for g in games],
        "forecasts": [g.forecast(prob=0.6789, price=99.0) for g in games],
        "prices": [row for g in games for row in g.prices(0.4321)],
        "results": [g.result() for g in games],
    }
    for name, rows in tables.items():
        if name == "results":
            world.lab.publish()
            upcoming = (world.root / "site/upcoming.html").read_text("utf-8")
            assert ("67.9%" in upcoming, "Secret" in upcoming) == (
                table != "forecasts",
                table not in ("forecasts", "games"),
            )
        world.at(FIRST + DAY if name == "results" else world.now).add(rows, withhold=name == table)
    grading, rows = published(world)
    own = rows[rows.section != "scores"].dropna(axis="columns", how="all")
    gone, kept = SECRETS[table]
    assert (gone & set(own), kept - set(own)) == (set(), set())
    pages = "".join(path.read_text("utf-8") for path in (world.root / "site/reports/test").glob("picks/*"))
    secret = {"games": "Secret", "forecasts": "67.9", "prices": "43.2", "results": ">won"}
    absent = [name for name, text in secret.items() if text not in pages]
    assert absent == (list(secret) if table == "forecasts" else [table])
    for page in (world.root / grading["report"], world.root / "site/reports/test/index.html"):
        assert "--recompute" not in page.read_text("utf-8")


def test_the_lists_grow_with_the_picks_and_not_with_the_reports(world, monkeypatch):
    monkeypatch.setattr("harness.site.picks.PAGE_ROWS", 15)
    world.freeze()
    world.prepare(GAMES)
    for count in (10, 20, 30, 40):
        world.finish(GAMES[count - 10 : count])
        world.lab.run()
    pages = sorted((world.root / "site/reports/test").glob("picks/*"))
    assert sorted(page.read_text("utf-8").count("<tr data-item>") for page in pages) == [10, 15, 15]
    assert not (world.root / "site/upcoming.html").exists()
