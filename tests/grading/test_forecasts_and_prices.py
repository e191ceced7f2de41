"""Which forecast and which price count, and attempts to choose them after the game."""

from dataclasses import replace

import pytest

from tests.kit import CLAIM, DAY, DEFAULT_MARKET, FIRST, HOUR, MARKET, MINUTE, MODEL, Game, listed, season

GAME = Game("g", FIRST, "Bills", "Jets")


def used(world, column):
    world.finish([GAME])
    world.grade()
    [value] = world.lab.rows("test")[column]
    return value


@pytest.fixture
def ready(world):
    world.freeze()
    world.prepare([GAME])
    return world


def test_a_game_that_started_before_the_freeze_does_not_count(world):
    games = season(3)
    world.prepare(games)
    world.at(games[1].start).freeze()
    world.finish(games)
    assert world.states() == {"scored": 1}


def test_the_last_forecast_before_the_markets_moment_counts(ready):
    ready.at(FIRST - HOUR).add(GAME.forecast(prob=0.6))
    ready.at(FIRST - 59 * MINUTE).add(GAME.forecast(prob=0.9))
    assert used(ready, "forecaster_prob") == 0.6


def test_before_overrides_the_markets_lead(world):
    world.freeze(forecasters={"model": MODEL | {"before": "5m"}, "market": MARKET})
    world.prepare([GAME])
    world.at(FIRST - 10 * MINUTE).add(GAME.forecast(prob=0.9))
    assert used(world, "forecaster_prob") == 0.9


def test_each_hypothesis_takes_the_lead_of_its_own_market(world):
    forecasters = {"model": MODEL, "market": MARKET, "early": MARKET | {"at": "24h"}}
    world.freeze(forecasters=forecasters, hypotheses={"claim": CLAIM, "early": CLAIM | {"against": "early"}})
    world.add(GAME.listing(), GAME.prices(lead=25 * HOUR))
    world.at(FIRST - 2 * HOUR).add(GAME.forecast())
    world.finish([GAME])
    found = world.grade()["hypotheses"]
    assert (found["claim"]["accounting"]["scored"], found["early"]["accounting"]["late"]) == (1, 1)


@pytest.mark.parametrize(
    ("sealed", "made_at"),
    [(FIRST + HOUR, FIRST - DAY), (FIRST - DAY, FIRST + HOUR)],
    ids=["made_at cannot make it earlier", "made_at can make it later"],
)
def test_the_time_of_sealing_decides(world, sealed, made_at):
    world.freeze()
    world.add(GAME.listing(), GAME.prices())
    world.at(sealed).add(GAME.forecast(made_at=made_at))
    world.finish([GAME])
    assert world.states() == {"late": 1}


def test_a_forecast_sealed_after_the_result_is_late_whatever_the_start(world):
    world.freeze()
    world.add(GAME.listing(), GAME.prices())
    world.at(FIRST - 3 * DAY).add(GAME.result())
    world.at(FIRST - 2 * DAY).add(GAME.forecast())
    assert world.at(FIRST + DAY).states() == {"late": 1}


def test_an_in_play_price_is_never_used(world):
    world.freeze(
        mode="retrospective", forecasters={"model": MODEL, "market": {"kind": "market", "at": "close"}}
    )
    world.prepare([GAME])
    world.add(GAME.prices(0.9, lead=0 * HOUR), GAME.prices(0.9, lead=-HOUR))
    assert used(world, "against_prob") == pytest.approx(0.5)


def test_prices_added_after_the_games_for_winners_only_are_not_used(world):
    games = season(6)
    world.freeze()
    world.add([g.listing() for g in games], [g.forecast() for g in games])
    world.finish(games)
    world.add([row for g in games if g.difference < 0 for row in g.prices()])
    assert world.states() == {"unpriced": 6}


def test_a_price_sealed_late_cannot_replace_one_sealed_in_time(ready):
    ready.at(FIRST).add(GAME.prices(0.2, lead=90 * MINUTE))
    assert used(ready, "against_prob") == pytest.approx(0.5)


def test_the_consensus_is_the_median_of_each_books_latest_fair_price(world):
    world.freeze(forecasters={"model": MODEL, "market": DEFAULT_MARKET})
    world.at(FIRST - HOUR).prepare([GAME])
    world.at(FIRST - MINUTE)
    world.add(GAME.prices(0.4, lead=3 * HOUR, book="south") + GAME.prices(0.6, lead=HOUR, book="south"))
    world.add(GAME.prices(0.9, lead=59 * MINUTE, book="south") + GAME.prices(0.65, book="east"))
    world.add(GAME.prices(0.1, lead=26 * HOUR, book="stale") + GAME.prices(0.1, book="Max"))
    world.add(GAME.prices(0.1, book="one-sided")[:1])
    assert used(world, "against_prob") == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"at": "open"}, 0.3),
        ({"at": "close"}, 0.6),
        ({"at": "1h"}, 0.5),
        ({"at": "forecast"}, 0.4),
        ({"at": "close", "books": ["archive"]}, 0.8),
        ({"at": "open", "books": ["archive"]}, 0.2),
        ({"at": "close", "books": ["avg"]}, 0.7),
    ],
)
def test_each_moment_takes_its_own_quote(world, keys, expected):
    market = {"kind": "market", "books": ["north"]} | keys
    world.freeze(mode="retrospective", forecasters={"model": MODEL, "market": market})
    world.add(GAME.listing(), GAME.forecast(made_at=FIRST - 5 * HOUR))
    leads = {0.3: 3 * DAY, 0.4: 6 * HOUR, 0.5: 2 * HOUR, 0.6: MINUTE}
    world.add([row for prob, lead in leads.items() for row in GAME.prices(prob, lead)])
    world.add(
        GAME.prices(0.8, book="archive", quoted_at="close")
        + GAME.prices(0.2, book="archive", quoted_at="open")
    )
    world.add(GAME.prices(0.45, book="archive"), GAME.prices(0.7, book="Avg"))
    assert used(world, "against_prob") == pytest.approx(expected)


def test_a_labelled_price_never_counts_as_an_hour_before(world):
    world.freeze(mode="retrospective")
    world.add(GAME.listing(), GAME.forecast(), GAME.prices(quoted_at="close"), GAME.prices(quoted_at="pre"))
    world.finish([GAME])
    assert world.states() == {"unpriced": 1}


def test_min_books(world):
    world.freeze(forecasters={"model": MODEL, "market": MARKET | {"min_books": 2}})
    world.prepare([GAME])
    world.finish([GAME])
    assert world.finding()["reasons"] == [
        {"state": "unpriced", "reason": "too few books priced it", "questions": 1}
    ]


def test_an_archive_is_claimed_and_leaving_out_its_worst_games_buys_no_verdict(world):
    games = season(120, seed=3, market_noise=0.45)
    market = {"kind": "market", "at": "close", "archive": True, "books": ["north"]}
    world.freeze(forecasters={"model": MODEL, "market": market})
    world.add([g.listing() for g in games], [g.forecast() for g in games])
    world.finish(games)
    kept = sorted(games, key=lambda g: g.difference)[:-12]
    world.add([row for g in kept for row in g.prices(quoted_at="close")])
    grading = world.end().grade()
    found = grading["hypotheses"]["claim"]
    assert (grading["evidence"], found["accounting"]["unpriced"]) == ("claimed", 12)
    assert (found["missing_results"]["settled"], found["verdict"]) == ("supported", "inconclusive")


def test_a_retrospective_protocol_takes_times_on_trust_and_says_exploratory(world):
    games = season(3)
    world.end().add(
        [g.listing() for g in games], [row for g in games for row in g.prices()], [g.result() for g in games]
    )
    world.add(
        games[0].forecast(), games[1].forecast(made_at=FIRST - DAY), games[2].forecast(made_at=games[2].start)
    )
    page = world.freeze(mode="retrospective")["page"]
    grading = world.grade()
    assert world.states() == {"scored": 2, "late": 1}
    assert (grading["evidence"], grading["exploratory"], listed(grading)) == ("claimed", True, set())
    for text in (world.files()[page], world.files()[grading["report"]], grading["summary"][0].encode()):
        assert b"exploratory" in text.lower()


def test_a_retraction_works_only_for_games_that_have_not_started(world):
    later = replace(GAME, id="later", start=FIRST + 7 * DAY)
    world.freeze()
    world.prepare([GAME, later])
    [batch] = world.add([GAME.forecast(prob=0.01), later.forecast(prob=0.01)])["batches"]
    world.at(FIRST).lab.retract(batch["entry"], "The wrong file.")
    world.finish([GAME, later])
    assert [row["reason"] for row in world.grade()["retractions"]] == ["The wrong file."]
    assert list(world.lab.rows("test")["forecaster_prob"]) == [0.01, 0.7]
    world.end().freeze("afresh", mode="retrospective")
    world.grade("afresh")
    assert list(world.lab.rows("afresh")["forecaster_prob"]) == [0.7, 0.7]


def test_of_two_forecasts_sealed_together_the_one_made_later_counts(ready):
    made = FIRST - 20 * DAY
    ready.add(
        [GAME.forecast(outcome="away", prob=0.2, made_at=made), GAME.forecast(prob=0.3, made_at=made - DAY)]
    )
    assert used(ready, "forecaster_prob") == 0.8
