"""A forecast is compared only with a price that is about as new as it is, whatever the price claims."""

import pytest

from tests.kit import DAY, DEFAULT_MARKET, FIRST, HOUR, MINUTE, MODEL, Game

GAME = Game("g", FIRST, "Bills", "Jets")


def freeze(world, model=None, **market):
    world.freeze(forecasters={"model": MODEL | (model or {}), "market": DEFAULT_MARKET | market})
    world.add(GAME.listing())


def quote(world, prob, lead, **changes):
    world.at(FIRST - lead).add(GAME.prices(prob, lead, **changes))


def forecast(world, prob, lead):
    world.at(FIRST - lead).add(GAME.forecast(prob=prob))


def paired(world):
    world.finish([GAME])
    world.grade()
    return world.lab.rows("test")[["forecaster_prob", "against_prob"]].round(9).values.tolist()


@pytest.mark.parametrize(
    ("at", "stated"), [("1h", FIRST - HOUR), ("close", "close"), ("close", FIRST - MINUTE)]
)
def test_a_price_is_no_newer_than_its_sealing(world, at, stated):
    freeze(world, at=at, max_lag="any")
    quote(world, 0.5, 9 * DAY, quoted_at=stated)
    forecast(world, 0.7, 61 * MINUTE)
    world.finish([GAME])
    assert world.states() == {"unpriced": 1}


def test_a_real_quote_replaces_one_dated_ahead_and_a_close_sealed_earlier(world):
    freeze(world, at="close")
    quote(world, 0.2, 9 * HOUR, quoted_at="close")
    quote(world, 0.3, 8 * HOUR, quoted_at=FIRST - MINUTE)
    quote(world, 0.6, 2 * HOUR)
    forecast(world, 0.7, 2 * HOUR)
    assert paired(world) == [[0.7, 0.6]]


@pytest.mark.parametrize("at", ["1h", "close", "forecast"])
@pytest.mark.parametrize(("lag", "scored"), [(60, True), (61, False)])
def test_a_forecast_may_be_an_hour_newer_than_its_price_and_no_more(world, at, lag, scored):
    freeze(world, at=at)
    quote(world, 0.5, 5 * HOUR)
    forecast(world, 0.7, 5 * HOUR - lag * MINUTE)
    assert paired(world) == [[0.7, 0.5]] * scored
    assert world.states() == {"scored" if scored else "unpriced": 1}


@pytest.mark.parametrize("at", ["1h", "close", "forecast"])
def test_an_earlier_forecast_stands_where_the_last_outran_the_prices(world, at):
    freeze(world, at=at)
    quote(world, 0.5, 9 * HOUR)
    forecast(world, 0.6, 9 * HOUR - MINUTE)
    forecast(world, 0.9, 2 * HOUR)
    assert paired(world) == [[0.6, 0.5]]
    rows = world.lab.explain("test", "g")["forecasts"]["model"]
    assert [row["why"] for row in rows] == ["used", "newer than the price by more than max_lag"]


def test_at_a_forecast_a_stale_quote_gives_way_to_the_next(world):
    freeze(world, at="forecast")
    quote(world, 0.4, 9 * HOUR)
    forecast(world, 0.7, 5 * HOUR)
    quote(world, 0.6, 4 * HOUR)
    quote(world, 0.8, 3 * HOUR)
    assert paired(world) == [[0.7, 0.6]]


@pytest.mark.parametrize(("fresh", "scored"), [(["south"], False), (["south", "east"], True)])
def test_most_of_the_books_must_be_fresh(world, fresh, scored):
    freeze(world)
    quote(world, 0.1, 9 * HOUR)
    for book in fresh:
        quote(world, 0.5, 2 * HOUR, book=book)
    forecast(world, 0.7, 2 * HOUR)
    assert paired(world) == [[0.7, 0.5]] * scored


def test_a_later_deadline_that_the_protocol_gives_is_kept(world):
    freeze(world, {"before": "5m"}, at="6h")
    quote(world, 0.5, 6 * HOUR)
    forecast(world, 0.7, 10 * MINUTE)
    assert paired(world) == [[0.7, 0.5]]


def test_status_warns_of_a_stale_price_while_there_is_time(world):
    freeze(world)
    quote(world, 0.5, 9 * HOUR)
    forecast(world, 0.7, 3 * HOUR)
    assert "no price that counts for market" in world.lab.status()["warnings"][0]


def test_a_pick_is_paid_at_no_more_than_the_best_sealed_quote(world):
    forecasters = {"services": MODEL | {"name": "*"}, "market": DEFAULT_MARKET}
    world.freeze(forecasters=forecasters, hypotheses={}, describe={"leaderboard": True})
    world.add(GAME.listing(), GAME.forecast(forecaster="early", price=9.0))
    quote(world, 0.5, 2 * HOUR)
    quote(world, 0.48, 2 * HOUR, book="south")
    world.add(
        [GAME.forecast(forecaster=who, price=price) for who, price in (("liar", 9.0), ("honest", 1.95))]
    )
    world.finish([GAME])
    grading = world.grade()
    found = {
        r["service"]: (round(r["flat_return"]["mean"], 9), r["capped"], r["unquoted"])
        for r in grading["leaderboard"]
    }
    assert found == {"liar": (1.0, 1, 0), "honest": (0.95, 0, 0), "early": (8.0, 0, 1)}
    assert "“liar”: 1 pick claimed a better price" in (world.root / grading["report"]).read_text("utf-8")
