"""Points, quantiles and samples: scored as numbers, and answering whatever line is offered."""

import numpy as np
import polars as pl
import pytest
import scoringrules
import statsmodels.api as sm

import harness
from tests.kit import FIRST, HOUR, MARKET, MODEL, World, season
from tests.reports.made import Read

LINE = MARKET | {"kind": "line"}
LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


def claim(score, against="line", **more):
    return {"claim": {"claim": "Closer.", "forecaster": "model", "against": against, "score": score} | more}


def number(game, predicted, market="margin", forecaster="model", **more):
    return {"game": game.id, "forecaster": forecaster, "market": market, "predicted": predicted} | more


def draws(game, values, **more):
    return [number(game, float(x), sample=n, **more) for n, x in enumerate(values)]


def quantiles(game, values, levels=LEVELS, **more):
    return [number(game, float(x), quantile=float(at), **more) for at, x in zip(levels, values, strict=True)]


def spread(game, line, prob=0.5, **more):
    home, away = game.prices(prob, market="spread", **more)
    return [home | {"line": line}, away | {"line": -line}]


def by(game, margin):
    return game.result(home_score=100 + int(margin), away_score=100)


def played(tmp_path, games, rows, margins, hypotheses, markets="margin", forecasters=None, **keys):
    world = World(tmp_path)
    forecasters = forecasters or {"model": MODEL, "line": LINE}
    world.freeze(sample={"markets": markets}, forecasters=forecasters, hypotheses=hypotheses, **keys)
    world.add([game.listing() for game in games], *rows)
    world.at(games[-1].start + 4 * HOUR).add([by(g, m) for g, m in zip(games, margins, strict=False)])
    return world.end()


@pytest.mark.parametrize(("score", "power"), [("absolute", 1), ("squared", 2)])
def test_a_margin_against_the_line_matches_statsmodels(tmp_path, score, power):
    rng, games = np.random.default_rng(1), season(150)
    truth = rng.normal(0, 8, 150).round(1)
    line, margins = (2 * (truth + rng.normal(0, 9, 150))).round() / 2, (truth + rng.normal(0, 8, 150)).round()
    prices = [row for game, x in zip(games, line, strict=True) for row in spread(game, -float(x))]
    world = played(tmp_path, games, [list(map(number, games, truth.tolist())), prices], margins, claim(score))
    grading = world.grade()
    found, detail = (
        grading["hypotheses"]["claim"],
        grading["describe"]["numbers"]["margin"]["scores"]["model"],
    )
    d = abs(truth - margins) ** power - abs(line - margins) ** power
    fit = sm.OLS(d, np.ones(150)).fit(cov_type="cluster", cov_kwds={"groups": np.arange(150)})
    assert (found["difference"], found["se"]) == pytest.approx((fit.params[0], fit.bse[0]))
    assert found["verdict"] == "supported"
    assert detail["bias"] == pytest.approx((truth - margins).mean())
    side = np.sign(truth - line) * np.sign(margins - line)
    assert (detail["record"]["won"], detail["record"]["lost"]) == ((side > 0).sum(), (side < 0).sum())
    assert "Taking its side of “line”" in Read((tmp_path / grading["report"]).read_bytes()).text
    rows = world.lab.rows("test")
    assert (rows["forecaster_predicted"].tolist(), rows["actual"].tolist()) == (
        truth.tolist(),
        margins.tolist(),
    )
    assert world.lab.verify(recompute=True)["ok"]


def test_the_line_is_the_median_of_each_books_most_even_one(tmp_path):
    [game] = games = season(1)
    prices = [
        *spread(game, -3.5),
        *spread(game, -7.5, 0.35),
        *spread(game, -4, book="south"),
        *spread(game, 1, book="east"),
    ]
    world = played(tmp_path, games, [number(game, 6), prices], [10], claim("absolute"))
    found = world.finding()
    assert (found["forecaster_score"], found["against_score"]) == (4, 6.5)
    told = world.lab.explain("test", game.id)
    assert [(row["predicted"], row["why"]) for row in told["forecasts"]["model"]] == [(6, "used")]
    assert len(told["prices"]["line"]) == 8


def test_a_margin_given_the_other_way_round_is_turned(tmp_path):
    [game] = games = season(1)
    turned = game.fixture(home=game.away, away=game.home) | {"game": None}
    rows = [row | turned for row in quantiles(game, [-9, -3, 4], [0.1, 0.5, 0.75])]
    world = played(tmp_path, games, [rows, spread(game, -1)], [5], claim("wis"))
    expected = scoringrules.crps_quantile(5, np.array([-4.0, 3, 9]), np.array([0.25, 0.5, 0.9]))
    assert world.finding()["forecaster_score"] == pytest.approx(float(expected))


def test_distributions_match_scoringrules(tmp_path):
    rng, games = np.random.default_rng(2), season(40)
    margins = rng.normal(0, 10, 40).round()
    ours, theirs = rng.normal(0, 10, (40, 50)), rng.normal(2, 14, (40, 31))
    own, other = (np.quantile(each, LEVELS, axis=1).T for each in (ours, theirs))
    rows = [
        row
        for n, game in enumerate(games)
        for name, drawn, levels in (("model", ours, own), ("rival", theirs, other))
        for row in [*draws(game, drawn[n], forecaster=name), *quantiles(game, levels[n], forecaster=name)]
    ]
    tests = {score: claim(score, "rival")["claim"] for score in ("wis", "crps")}
    grading = played(
        tmp_path, games, [rows], margins, tests, forecasters={"model": MODEL, "rival": MODEL}
    ).grade()
    crps = [scoringrules.crps_ensemble(margins, each, estimator="nrg").mean() for each in (ours, theirs)]
    wis = [scoringrules.crps_quantile(margins, each, LEVELS).mean() for each in (own, other)]
    for name, expected in ("crps", crps), ("wis", wis):
        found = grading["hypotheses"][name]
        assert [found["forecaster_score"], found["against_score"]] == pytest.approx(expected)
    half = grading["describe"]["numbers"]["margin"]["scores"]["model"]["coverage"][0]
    assert (half["level"], half["rate"]) == (0.5, ((own[:, 1] <= margins) & (margins <= own[:, 3])).mean())


def test_quantiles_are_compared_on_the_levels_that_both_give(tmp_path):
    first, second, third = games = season(3)
    rows = [
        *quantiles(first, [-30, 0, 30], [0.01, 0.5, 0.99]),
        *quantiles(first, [-5, 2, 5], [0.25, 0.5, 0.75], forecaster="rival"),
        *quantiles(second, [-30, 30], [0.01, 0.99]),
        *quantiles(second, [-5, 5], [0.25, 0.75], forecaster="rival"),
        number(third, 1, forecaster="rival"),
    ]
    both = {"model": MODEL, "rival": MODEL}
    found = played(tmp_path, games, [rows], [6, 6, 6], claim("wis", "rival"), forecasters=both).finding()
    assert (found["forecaster_score"], found["against_score"], found["accounting"]["unforecast"]) == (6, 4, 2)


def test_beating_a_single_number_with_a_spread_says_so_in_the_headline(tmp_path):
    [game] = games = season(1)
    world = played(tmp_path, games, [draws(game, [-9, 3, 15]), spread(game, -3)], [10], claim("crps"))
    assert "Its rival gave a single number" in world.grade()["summary"][0]


def test_a_distribution_answers_each_offered_line_without_its_pushes(tmp_path):
    first, second, third, fourth = games = season(4)
    rows = [
        *draws(first, [-4, 0, 3, 3, 7, 7, 7, 10]),
        *quantiles(second, [-10, -2, 2, 6, 14]),
        number(third, 2),
    ]
    rows += draws(fourth, [1, 2])
    prices = [
        *spread(first, -3),
        *spread(first, 1.5),
        *spread(second, -4),
        *spread(second, -20.5),
        *spread(third, -1),
    ]
    world = played(
        tmp_path,
        games,
        [rows, prices],
        [5] * 4,
        claim("brier", "market"),
        "spread",
        {"model": MODEL, "market": MARKET},
    )
    assert world.states() == {"scored": 4, "unforecast": 1, "unpriced": 1}
    told = world.lab.rows("test")
    over, under = 1 - (0.5 + 0.25 * 2.5 / 4), 0.5 + 0.25 * 1.5 / 4
    assert told["forecaster_prob"].tolist() == pytest.approx([4 / 6, 7 / 8, 0.05, over / (over + under)])


def test_scorelines_answer_totals_and_spreads(tmp_path):
    [game] = games = season(1)
    grid = [
        game.forecast(market="score", outcome=cell, prob=p)
        for cell, p in {"1-0": 0.4, "1-1": 0.3, "0-3": 0.2, "3-1": 0.1}.items()
    ]
    total = [row | {"line": 2} for row in game.prices(0.5, sides=("over", "under"), market="total")]
    forecasters = {
        "grid": MODEL | {"name": "model"},
        "model": {"kind": "summed", "of": "grid"},
        "market": MARKET,
    }
    world = played(
        tmp_path,
        games,
        [grid, [*total, *spread(game, -1)]],
        [5],
        claim("brier", "market"),
        ["spread", "total"],
        forecasters,
    )
    world.grade()
    assert world.lab.rows("test")["forecaster_prob"].tolist() == pytest.approx([0.1 / 0.6, 0.3 / 0.7])


@pytest.mark.parametrize("score", ["absolute", "squared"])
def test_results_that_are_held_back_cannot_make_a_verdict(tmp_path, score):
    rng, games = np.random.default_rng(3), season(200)
    guess, margins = rng.choice([-5.0, 5.0], 200), rng.normal(0, 12, 200).round()
    order = np.argsort(guess * margins < 0, kind="stable")
    prices = [row for game in games for row in spread(game, 0)]
    rows = list(map(number, games, guess[order].tolist()))
    found = played(tmp_path, games, [rows, prices], margins[order][:90], claim(score)).finding()
    assert (found["verdict"], found["missing_results"]["settled"]) == ("inconclusive", "supported")


def test_a_late_number_is_late_and_the_board_reads_back(tmp_path):
    first, second = games = season(2)
    world = World(tmp_path)
    world.freeze(
        sample={"markets": "margin"}, forecasters={"model": MODEL, "line": LINE}, hypotheses=claim("absolute")
    )
    world.add([game.listing() for game in games], [*spread(first, -3), *spread(second, 2)])
    board = world.lab.board()
    assert board["market_predicted"].tolist() == [3, -2]
    world.at(FIRST + HOUR).lab.add(board.assign(predicted=1.0))
    world.finish(games)
    assert world.end().states() == {"late": 1, "scored": 1}


def test_power_for_a_number_is_close_to_what_simulation_gives(tmp_path):
    rng, games = np.random.default_rng(4), season(300)
    lean = rng.choice([-4.0, 4.0], 300)
    prices, margins = [row for game in games for row in spread(game, 0)], rng.normal(0, 13, 300).round()
    world = played(
        tmp_path, games, [list(map(number, games, lean.tolist())), prices], margins, claim("absolute")
    )
    found = world.lab.power("test", planned=300)
    results = rng.normal(4, margins.std(), 400_000)
    d = abs(4 - results) - abs(results)
    assert found["basis"] == "lab"
    assert found["difference"] == pytest.approx(-d.mean(), rel=0.08)
    assert found["games_needed"] == pytest.approx((2.8 * d.std() / d.mean()) ** 2, rel=0.2)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"hypotheses": claim("brier")}, "gives a number"),
        ({"hypotheses": claim("absolute", "market")}, "kind: line"),
        ({"hypotheses": claim("squared"), "stop": {"sequential": True}}, "no sequential test"),
        ({"hypotheses": claim("absolute", expect="adds_information")}, "cannot be claimed"),
        ({"hypotheses": claim("absolute"), "sample": {"markets": "spread"}}, "cannot judge `spread`"),
        (
            {
                "hypotheses": {},
                "forecasters": {"all": MODEL | {"name": "*"}},
                "describe": {"leaderboard": True},
            },
            "cannot rank services on `margin`",
        ),
        ({"hypotheses": {}, "sample": {"markets": "monyline"}}, "Did you mean `moneyline`"),
    ],
)
def test_a_score_that_does_not_suit_is_refused(tmp_path, keys, words):
    with pytest.raises(harness.InputError, match=words):
        World(tmp_path).freeze(
            **{
                "sample": {"markets": "margin"},
                "forecasters": {"model": MODEL, "line": LINE, "market": MARKET},
            }
            | keys
        )


def test_compare_takes_numbers_and_distributions():
    table = pl.DataFrame(
        {"id": [1, 1, 2, 2], "at": [0.25, 0.75] * 2, "a": [1, 3, 0, 8], "b": [2, 6, 4, 5], "y": [2, 2, 9, 9]}
    )
    given = {"forecast": "a", "against": "b", "outcome": "y"}
    assert harness.compare(table, **given, score="absolute")["forecaster_score"] == 3
    for score, more in ("crps", {}), ("wis", {"quantile": "at"}):
        found = harness.compare(table, **given, score=score, question="id", **more)
        expected = getattr(harness.scores, score)([[1, 3], [0, 8]], [2, 9], *[[0.25, 0.75]] * len(more))
        assert (found["questions"], found["forecaster_score"]) == (2, pytest.approx(expected.mean()))


def test_a_later_line_with_no_price_does_not_displace_a_priced_one(tmp_path):
    games = season(2)
    later = [spread(game, -10.5, quoted_at=game.start - HOUR)[0] | {"price": None} for game in games]
    priced = spread(games[0], -3.5)
    world = World(tmp_path)
    world.freeze(
        sample={"markets": "margin"},
        forecasters={"model": MODEL, "line": LINE},
        hypotheses=claim("absolute"),
        mode="retrospective",
    )
    world.at(games[-1].start + 4 * HOUR)
    world.add([game.listing() for game in games], [number(game, 5.0) for game in games], priced, later)
    world.add([by(game, 7) for game in games])
    world.end().grade()
    assert world.lab.rows("test")["against_predicted"].tolist() == [3.5, 10.5]


def test_forecasts_that_are_all_numbers_are_not_said_to_be_lacking(tmp_path):
    games = season(2)
    rows = [[number(game, 5.0) for game in games], [row for game in games for row in spread(game, -3.5)]]
    [checked] = played(tmp_path, games, rows, [7, 7], claim("absolute")).lab.check()["protocols"]
    assert (checked["dry_run"]["games"], checked["dry_run"]["lacking"]) == (2, [])
