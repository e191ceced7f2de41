"""Settling and pairing in every market, and the derived forecasters."""

from math import log

import pytest
from scipy.special import expit, logit

from tests.kit import CLAIM, FIRST, HOUR, MARKET, MODEL, Game, listed

GAME = Game("g", FIRST, "Bills", "Jets")
COIN = {"model": MODEL, "market": {"kind": "constant"}}
OVER_UNDER = ("over", "under")


def play(world, markets, *tables, after=(), **keys):
    world.freeze(sample={"markets": markets} | keys.pop("sample", {}), **keys)
    world.add(GAME.listing(), *tables)
    world.finish([GAME])
    if after:
        world.add(*after)
    world.grade()
    return world.lab.rows("test")


def stat(subject, value, market="points", **more):
    return {"game": "g", "market": market, "subject": subject, "value": value} | more


def prop(subject, line=20.5, **more):
    return GAME.forecast(market="points", subject=subject, line=line, outcome="over") | more


@pytest.mark.parametrize(
    ("market", "outcome", "line", "brier"),
    [
        ("spread", "home", -6.5, 0.09),
        ("spread", "home", -7.5, 0.49),
        ("spread", "away", 7.5, 0.09),
        ("spread", "Jets", 6.5, 0.49),
        ("total", "over", 46.5, 0.09),
        ("total", "under", 46.5, 0.49),
    ],
)
def test_lines_are_settled_from_the_rows_own_side(world, market, outcome, line, brier):
    rows = play(world, [market], GAME.forecast(market=market, outcome=outcome, line=line), forecasters=COIN)
    assert list(rows["forecaster_score"]) == [pytest.approx(brier)]


def test_pushes_and_quarter_lines_are_counted_and_not_scored(world):
    forecasts = [GAME.forecast(market="spread", line=line) for line in (-7, -6.75)]
    play(world, ["spread"], forecasts, forecasters=COIN)
    assert [(row["state"], row["reason"]) for row in world.finding()["reasons"]] == [
        ("void", "quarter lines are not scored"),
        ("push", "the result fell on the line"),
    ]


@pytest.mark.parametrize(("rule", "scores"), [("push", []), ("half", [pytest.approx(0.04)])])
def test_a_moneyline_tie(world, rule, scores):
    rows = play(
        world,
        ["moneyline"],
        GAME.forecast(),
        after=[GAME.result(home_score=20)],
        forecasters=COIN,
        settle={"tie": rule},
    )
    assert list(rows["forecaster_score"]) == scores


def test_a_shoot_out_wins_the_moneyline_and_leaves_the_1x2_drawn(world):
    three = [
        GAME.forecast(market="1x2", outcome=o, prob=p)
        for o, p in (("home", 0.5), ("draw", 0.3), ("away", 0.2))
    ]
    rows = play(
        world,
        ["moneyline", "1x2"],
        GAME.forecast(),
        three,
        after=[GAME.result(home_score=20, winner="home")],
        forecasters=COIN,
    )
    assert list(zip(rows["outcome"], rows["happened"], strict=True)) == [("draw", 1), ("home", 1)]


def test_pairs_are_only_at_the_same_line_and_a_dropped_line_is_off_offer(world):
    def quote(line, lead):
        return GAME.prices(0.4, lead, OVER_UNDER, market="total", line=line)

    forecasts = [GAME.forecast(market="total", outcome="under", line=line, prob=0.3) for line in (44.5, 45.5)]
    rows = play(world, ["total"], forecasts, quote(44.5, 5 * HOUR), quote(45.5, 2 * HOUR))
    assert rows[["line", "forecaster_prob", "against_prob"]].round(9).values.tolist() == [[45.5, 0.7, 0.4]]
    assert world.finding()["reasons"][0]["reason"] == "the books offered only other lines"


def test_both_sides_are_one_question_and_are_used_as_given(world):
    rows = play(
        world,
        ["moneyline"],
        [GAME.forecast(prob=0.7), GAME.forecast(outcome="away", prob=0.304)],
        forecasters=COIN,
    )
    assert list(rows["forecaster_score"]) == [pytest.approx((0.09 + 0.304**2) / 2)]


def test_props_are_settled_from_stats(world):
    forecasts = [
        prop("Luka Dončić"),
        prop("Gary Trent Jr."),
        prop("Level", 20),
        prop("Out"),
        prop("Benched"),
        prop("Unknown"),
    ]
    forecasts.append(prop("Scorer", None, outcome="yes"))
    stats = [stat("luka doncic", 31), stat("Gary Trent", 2), stat("Level", 20), stat("Scorer", 0)]
    absent = [stat("Out", None, played=False), stat("Benched", None, "*", played=False)]
    rows = play(world, ["points"], forecasts, after=[stats, absent], forecasters=COIN)
    assert dict(zip(rows["subject"], rows["happened"], strict=True)) == {
        "Luka Dončić": 1,
        "Gary Trent Jr.": 0,
        "Scorer": 0,
    }
    assert world.states() == {"scored": 3, "push": 1, "void": 2, "pending": 1}


def test_status_suggests_a_players_alias(world):
    play(world, ["points"], prop("Gabe Davis"), after=[stat("Gabriel Davis", 31)], forecasters=COIN)
    [row] = world.lab.status()["protocols"][0]["unmatched"]
    assert row["commands"] == ["harness alias test 'Gabe Davis' 'Gabriel Davis'"]
    world.lab.alias("test", "Gabe Davis", "Gabriel Davis")
    assert world.states() == {"scored": 1}


def test_the_last_sealed_of_a_stat_and_a_settlement_wins(world):
    def settlement(subject, outcome, result):
        return {
            "game": "g",
            "market": "points",
            "subject": subject,
            "line": 20.5,
            "outcome": outcome,
            "result": result,
        }

    settled = [
        settlement("A", "under", "lost"),
        settlement("B", "over", "won"),
        settlement("C", "over", "void"),
    ]
    after = [[stat("A", 0), stat("C", 0)], settled, stat("B", 3)]
    rows = play(world, ["points"], [prop(name) for name in "ABC"], after=after, forecasters=COIN)
    assert dict(zip(rows["subject"], rows["happened"], strict=True)) == {"A": 1, "B": 0}


@pytest.mark.parametrize(
    ("keys", "loss"),
    [
        ({"score": "rps"}, 0.145),
        ({"score": "brier_sum"}, 0.38),
        ({"score": "log"}, log(2)),
        ({"outcome": "draw"}, 0.09),
    ],
)
def test_three_way_questions(world, keys, loss):
    chances = {"home": 0.5, "draw": 0.3, "away": 0.2}
    forecasts = [GAME.forecast(market="1x2", outcome=side, prob=prob) for side, prob in chances.items()]
    prices = [
        GAME.prices()[0] | {"market": "1x2", "outcome": side, "price": price}
        for side, price in zip(chances, (2.7, 2.3, 4.4), strict=True)
    ]
    rows = play(world, ["1x2"], forecasts, prices, hypotheses={"claim": CLAIM | keys})
    assert list(rows["forecaster_score"]) == [pytest.approx(loss)]
    assert list(rows["against_prob"]) == [pytest.approx(0.4211272598 if "outcome" in keys else 0.3587380362)]


def test_scorelines_are_judged_on_the_frozen_cells_and_summed_from_all(world):
    grid = {"1-0": 0.3, "0-0": 0.2, "0-1": 0.1, "5-0": 0.395}
    forecasts = [GAME.forecast(market="score", outcome=cell, prob=prob) for cell, prob in grid.items()]
    thin = [row | {"forecaster": "thin"} for row in forecasts[:2]]
    forecasters = COIN | {
        "thin": MODEL,
        "sum": {"kind": "summed", "of": "model"},
        "thin-sum": {"kind": "summed", "of": "thin"},
    }
    cells = CLAIM | {"markets": ["score"], "score": "log"}
    claims = {"claim": cells, "thin": cells | {"forecaster": "thin"}}
    claims |= {key: CLAIM | {"markets": ["1x2"], "forecaster": key} for key in ("sum", "thin-sum")}
    rows = play(
        world,
        ["score", "1x2"],
        forecasts,
        thin,
        sample={"cells": ["1-0", "0:0", "0-1"]},
        forecasters=forecasters,
        hypotheses=claims,
    )
    assert rows[["hypothesis", "outcome"]].values.tolist() == [["claim", "other"], ["sum", "home"]]
    assert list(rows["forecaster_prob"]) == pytest.approx([0.4, 0.695 / 0.995])
    assert (rows["forecaster_score"][0], rows["against_score"][0]) == pytest.approx((-log(0.4), log(4)))


@pytest.mark.parametrize(("cells", "expected"), [(["27-20"], [0.25]), (["0-0"], [0.75])])
def test_a_scoreline_market_is_devigged_over_every_scoreline_priced(world, cells, expected):
    prices = [
        GAME.prices()[0] | {"market": "score", "outcome": cell, "price": 3.6}
        for cell in ("27-20", "0-0", "1-0", "0-1")
    ]
    forecasters = {"model": {"kind": "constant"}, "market": MARKET}
    assert list(
        play(world, ["score"], prices, sample={"cells": cells}, forecasters=forecasters)["against_prob"]
    ) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (
            {"kind": "blend", "weights": {"model": 1.5, "market": -0.5}},
            expit(1.5 * logit(0.7) - 0.5 * logit(0.4)),
        ),
        ({"kind": "blend", "weights": {"model": 0.5, "market": 0.5}, "scale": "prob"}, 0.55),
        ({"kind": "favourite", "of": "market", "rate": "67%"}, 0.33),
        ({"kind": "favourite", "of": "coin", "rate": 0.67}, 0.5),
        ({"kind": "constant", "prob": 0.57}, 0.57),
        (MARKET | {"devig": "additive"}, 0.4 / 0.96 - (1 / 0.96 - 1) / 2),
        (MARKET | {"devig": {"offset": 0.02}}, 0.4 / 0.96 - 0.02),
    ],
)
def test_derived_forecasters(world, spec, expected):
    forecasters = {"model": MODEL, "market": MARKET, "coin": {"kind": "constant"}, "new": spec}
    rows = play(
        world,
        ["moneyline"],
        GAME.forecast(),
        GAME.prices(0.4),
        forecasters=forecasters,
        hypotheses={"claim": CLAIM | {"forecaster": "new"}},
    )
    assert list(rows["forecaster_prob"]) == [pytest.approx(expected)]


def test_a_hypothesis_narrows_by_a_column_and_by_a_probability(world):
    games = [
        Game(f"g{n}", FIRST, f"H{n}", f"A{n}", market=prob)
        for n, prob in enumerate((0.3, 0.4, 0.6, 0.5, 0.5))
    ]
    where = {"market": {"min": "40%", "max": 0.6}, "week": {"max": 3}}
    world.freeze(hypotheses={"claim": CLAIM | {"where": where}})
    world.add([g.listing(week=n) for n, g in enumerate(games)], [g.forecast() for g in games])
    world.add([row for g in games[:3] for row in g.prices()])
    world.finish(games)
    assert world.states() == {"scored": 2, "unpriced": 1}


def test_scores_side_by_side_use_common_questions(world):
    games = [GAME, Game("h", FIRST, "Rams", "Lions", home_wins=False)]
    world.freeze(forecasters={"model": MODEL, "market": MARKET, "other": MODEL})
    world.at(FIRST - 2 * HOUR).prepare(games)
    world.add(GAME.forecast(forecaster="Other"))
    world.finish(games)
    grading = world.grade()
    assert (grading["scores"]["model"]["brier"], grading["hypotheses"]["claim"]["questions"]) == (
        pytest.approx(0.09),
        2,
    )
    assert (grading["scores"]["market"]["questions"], grading["scores"]["market"]["lead"]) == (1, 7200)


def test_a_labelled_quote_may_come_a_side_at_a_time_and_be_corrected(world):
    def closing(line):
        return GAME.prices(0.4, sides=OVER_UNDER, market="total", line=line, quoted_at="close")

    forecasters = {"model": {"kind": "constant"}, "market": MARKET | {"at": "close"}}
    rows = play(world, ["total"], closing(44.5), *closing(45.5), forecasters=forecasters)
    assert rows[["line", "against_prob"]].round(9).values.tolist() == [[45.5, 0.4]]


def test_overturning_a_loss_by_a_settlement_or_a_stat_is_listed(world):
    push = {"game": "g", "market": "moneyline", "outcome": "home", "result": "push"}
    after = [[stat("A", 3), stat("B", 3)], [stat("A", 30), stat("B", 4)], push]
    play(
        world, ["moneyline", "points"], [GAME.forecast(), prop("A"), prop("B")], after=after, forecasters=COIN
    )
    assert [(row["effect"], row["questions"]) for row in world.grade()["after_start"]] == [
        ("taken out", ["moneyline"]),
        ("changed", ["points A 20.5"]),
    ]


def test_forecasters_of_different_markets_are_set_side_by_side_only_where_both_answered(world):
    forecasts = [GAME.forecast(), prop("Allen", prob=0.99)]
    play(world, ["moneyline", "points"], forecasts, GAME.prices(), after=[stat("Allen", 30)])
    page = (world.root / world.grade()["report"]).read_text("utf-8")
    moneyline, points = page.partition("## The scores")[2].split("These scores are on")[1:]
    assert "| model | 0.0900 |" in moneyline
    assert "| market | 0.2500 |" in moneyline
    assert "| model | 0.0001 |" in points


@pytest.mark.parametrize(
    "ahead",
    [stat("Allen", None, played=False), prop("Allen", forecaster=None, prob=None, result="void")],
    ids=["did not play", "settled void"],
)
def test_a_prop_voided_in_advance_and_brought_back_afterwards_is_listed(world, ahead):
    ahead = {key: value for key, value in ahead.items() if value is not None}
    play(world, ["points"], prop("Allen"), ahead, after=[stat("Allen", 30)], forecasters=COIN)
    assert (world.states(), listed(world.grade())) == ({"scored": 1}, {("g", "changed")})
