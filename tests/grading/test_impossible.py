"""Prices that are no offer, and settlements that cannot all be true."""

from itertools import permutations

import pytest

from harness.errors import InputError
from tests.kit import FIRST, HOUR, Game, season

GAME = Game("g", FIRST, "Bills", "Jets", market=0.64)


def quote(game, *prices, **changes):
    return [row | {"price": price} for row, price in zip(game.prices(**changes), prices, strict=True)]


def test_an_empty_exchange_does_not_let_a_copy_of_the_real_book_win(world):
    games = season(300, market_noise=0)
    world.freeze()
    world.prepare(games)
    world.add([row for game in games for row in quote(game, 1.01, 1.01, book="exchange")])
    world.finish(games)
    grading = world.end().grade()
    assert grading["hypotheses"]["claim"]["verdict"] == "inconclusive"
    assert grading["hypotheses"]["claim"]["difference"] == pytest.approx(0, abs=1e-12)
    assert grading["impossible_quotes"] == {"market": 300}
    assert any(b"leaves out 300 quotes" in page for page in world.files().values())


@pytest.mark.parametrize(
    ("price", "counts"), [(1.01, False), (1.53, False), (1.54, True), (2.22, True), (2.23, False)]
)
def test_a_book_counts_from_90_to_130_percent(world, price, counts):
    world.freeze()
    world.prepare([GAME])
    # A repeated row must not be summed twice.
    world.add(quote(GAME, price, price, book="south") * 2)
    world.finish([GAME])
    assert world.grade()["impossible_quotes"] == ({} if counts else {"market": 1})
    [row] = world.lab.rows("test", all=True).query("section == 'test'").to_dict("records")
    assert row["against_prob"] == pytest.approx(0.57 if counts else 0.64)
    assert row["price"] == pytest.approx((1.5 + price) / 2 if counts else 1.5)
    assert ("impossible sum" in str(world.lab.explain("test", "g"))) != counts


def test_a_book_that_empties_does_not_fall_back_on_its_earlier_quote(world):
    world.freeze()
    world.prepare([GAME])
    world.add(quote(GAME, 1.01, 1.01, lead=1.5 * HOUR))
    world.finish([GAME])
    assert world.states() == {"unpriced": 1}


def settlements(market, *rows):
    return [{"game": "g", "market": market, "outcome": o, "line": line, "result": r} for o, line, r in rows]


@pytest.mark.parametrize(
    "rows",
    [
        settlements("moneyline", ("Bills", None, "won"), ("Jets", None, "won")),
        settlements("moneyline", ("bills", None, "won"), ("home", None, "lost")),
        settlements("moneyline", ("home", None, "lost"), ("Jets", None, "lost")),
        settlements("spread", ("Bills", -3, "won"), ("Jets", 3, "push")),
        settlements("total", ("over", 40.5, "won"), ("under", 40.5, "won")),
        settlements("1x2", ("home", None, "won"), ("draw", None, "won")),
        settlements("score", ("1-0", None, "won"), ("2-0", None, "won")),
    ],
)
def test_settlements_that_contradict_each_other_are_refused(world, rows):
    world.add(GAME.listing())
    with pytest.raises(InputError, match="cannot all be true"):
        world.add(rows)


def test_settlements_that_agree_are_sealed(world):
    world.add(GAME.listing())
    rows = [
        *settlements("moneyline", ("Bills", None, "won"), ("home", None, "won"), ("Jets", None, "lost")),
        *settlements("spread", ("Bills", -3, "won"), ("Jets", 7, "won"), ("Jets", -3, "lost")),
        *settlements("1x2", ("away", None, "lost"), ("draw", None, "lost")),
        *settlements("score", ("1-0", None, "lost"), ("2-0", None, "lost")),
    ]
    assert world.add(rows)["batches"][0]["new"]


@pytest.mark.parametrize("order", list(permutations(["Buffalo", "Jets"])))
def test_a_contradiction_that_a_later_alias_reveals_settles_nothing(world, order):
    world.freeze(mode="retrospective")
    world.prepare([GAME])
    world.at(FIRST + 4 * HOUR).add(settlements("moneyline", *((team, None, "won") for team in order)))
    world.add({"league": "test", "alias": "Buffalo", "name": "Bills"})
    assert world.states() == {"pending": 1}
