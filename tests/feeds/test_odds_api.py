import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from harness.commands.add import add, reading_options
from harness.commands.collect import collect
from harness.model.times import iso
from tests.feeds.labs import PROMPT
from tests.feeds.publishers import FAULTS, HOUR, KEY, MINUTE, Answer, Game, OddsApi, refusal
from tests.feeds.replies import book, espn_event, event, market

pytestmark = pytest.mark.slow

START = datetime(2027, 9, 12, 17, tzinfo=UTC)
SPORT = "/v4/sports/americanfootball_nfl"


@pytest.fixture
def api(publisher, lab):
    games = [Game("a1", START), Game("a2", START + 3 * HOUR, "Dallas Cowboys", "New York Giants")]
    publisher.routes["*"] = api = OddsApi(lab.clock, games)
    api.feed = {"kind": "odds-api", "league": "nfl", "base_url": publisher.url}
    lab.set_feeds(api.feed)
    return api


def bought(api):
    return [((at - START) / HOUR, what) for at, what, _ in api.calls]


def test_nothing_is_fetched_until_a_protocol_needs_it(lab, api, publisher):
    assert "No frozen" in lab.collect(START - 2 * HOUR)["notes"][0]
    lab.freeze(sample={"league": "nba"})
    assert lab.collect()["ok"]
    assert publisher.asked == []


def test_credits_go_only_on_calls_that_are_due(lab, api):
    lab.freeze()
    for hours in (-48, -24, -23, -2, -2, -1.25, -0.5, 0.5, 3, 4.5, 5, 7.5, 30):
        outcome = lab.collect(START + hours * HOUR)
    assert bought(api) == [
        (-24, "odds"),
        (-2, "odds"),
        (-1.25, "odds"),
        (0.5, "odds"),
        (4.5, "scores"),
        (7.5, "scores"),
    ]
    assert outcome["credits"] == {"spent": 0, "used": 8, "left": 492}
    assert outcome["entries"] == []
    # Neither the first whistle nor a live score was sealed, nor any price in play.
    assert lab.rows("games", "game", "start") == [(game.id, iso(game.start)) for game in api.games]
    assert lab.rows("results", "game", "home_score", "away_score") == [("a1", 24, 17), ("a2", 24, 17)]
    assert (
        max(at for game, at in lab.rows("prices", "game", "quoted_at") if game == "a1") == START - 1.25 * HOUR
    )
    assert all(entry.data["withheld"] for entry in lab.batches)


@pytest.mark.parametrize(("absent", "calls"), [(False, [-3]), (True, [-3, -2.25])])
def test_a_game_that_a_reply_left_out_is_asked_for_again_sooner(lab, api, absent, calls):
    lab.freeze()
    lab.collect(START - 48 * HOUR)
    games, api.games = api.games, api.games[absent:]
    lab.collect(START - 3 * HOUR)
    api.games = games
    lab.collect(START - 2.25 * HOUR)
    assert [hours for hours, _ in bought(api)] == calls


def test_rows_sealed_without_the_labs_key_are_warned_of_until_a_collect_has_it(lab, api, monkeypatch):
    def warned(hours):
        lab.clock.now = START + hours * HOUR
        return [text for text in collect(lab.workspace, PROMPT)["warnings"] if "encrypted copy" in text]

    lab.freeze()
    monkeypatch.setenv("HARNESS_KEY", "ours")
    assert not warned(-20)
    monkeypatch.setenv("HARNESS_KEY", "another")
    assert "is not the key" in lab.collect(START - 3 * HOUR)["errors"][0]
    assert bought(api) == [(-20, "odds")]
    monkeypatch.delenv("HARNESS_KEY")
    assert "will lack 1 withheld file" in warned(-3)[0]
    monkeypatch.setenv("HARNESS_KEY", "ours")
    assert not warned(-3)


def test_two_collects_at_once_pay_once(lab, api):
    lab.freeze()
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(lab.collect, [START - 2 * HOUR] * 2))
    assert [outcome["errors"] for outcome in outcomes] == [[], []]
    assert sorted(outcome["sealed"].get("prices", 0) for outcome in outcomes) == [0, 12]
    assert bought(api) == [(-2, "odds")]


@pytest.mark.parametrize(
    ("feed", "books", "asked"),
    [
        ({}, None, {"markets": "h2h,totals", "regions": "us"}),
        (
            {"markets": ["moneyline"], "regions": ["eu", "uk"]},
            ["pinnacle"],
            {"markets": "h2h", "regions": "eu,uk"},
        ),
        ({}, ["pinnacle"], {"markets": "h2h,totals", "bookmakers": "pinnacle"}),
    ],
)
def test_it_asks_for_the_protocols_markets_and_books(lab, api, feed, books, asked):
    lab.set_feeds(api.feed | feed)
    lab.freeze(market={"books": books}, sample={"markets": ["moneyline", "total"]})
    outcome = lab.collect(START - 2 * HOUR)
    assert api.calls[0][2] == asked | {"oddsFormat": "decimal", "apiKey": KEY}
    assert any("pinnacle" in warning for warning in outcome["warnings"]) == bool(books)


def test_props_are_bought_game_by_game(lab, api):
    lab.freeze(market={"max_age": "2h"}, sample={"markets": ["player_pass_yds"]})
    for hours in (-2, -2, 0.5):
        assert lab.collect(START + hours * HOUR)["ok"]
    assert bought(api) == [(-2, "events/a1/odds"), (0.5, "events/a2/odds")]
    assert set(lab.rows("prices", "market", "subject", "line")) == {("player_pass_yds", "A. Passer", 44.5)}


def test_no_credit_goes_on_a_yes_only_prop_or_a_result_that_a_free_feed_gave(lab, api, publisher):
    final = [espn_event(start=f"{START:%FT%RZ}", scores=(25, 17))]
    publisher.routes["/apis/site/v2/sports/football/nfl/scoreboard"] = {"events": final}
    del api.games[1]
    lab.freeze(sample={"markets": ["player_anytime_td"]})
    lab.collect(START - 2 * HOUR)
    lab.set_feeds(api.feed, {"kind": "espn", "base_url": publisher.url})
    for hours in (5, 30):
        lab.collect(START + hours * HOUR)
    assert (api.calls, lab.rows("results", "home_score")) == ([], [(25,)])


def test_a_score_on_the_close_buys_one_beside_the_markets_own_prices(lab, api):
    del api.games[1]
    claim = {"claim": "It does.", "forecaster": "model", "against": "market", "score": "move"}
    lab.freeze(market={"at": "6h"}, hypotheses={"moves": claim})
    for hours in (-7, -4, -0.5):
        lab.collect(START + hours * HOUR)
    assert bought(api) == [(-7, "odds"), (-0.5, "odds")]


def test_past_prices_are_bought_once_for_each_start(lab, api):
    lab.clock.now = START + 900 * HOUR
    rows = [f"own-{game.id},nfl,{iso(game.start)},{game.home},{game.away}" for game in api.games]
    add(
        lab.workspace,
        ["\n".join(["game,league,start,home,away", *rows]).encode()],
        reading_options(lab.workspace),
    )
    lab.freeze(mode="retrospective", sample={"to": "2027-09-13", "markets": ["moneyline", "player_pass_yds"]})
    assert lab.collect()["ok"]
    assert api.calls == []
    lab.set_feeds(api.feed | {"historical": True})
    assert [lab.collect()["sealed"] for _ in range(2)] == [{"prices": 24}, {}]
    assert sum(api.spent.values()) == 40
    assert set(lab.rows("prices", "game", "quoted_at")) == {
        (game.id, game.start - 62 * MINUTE) for game in api.games
    }


def test_a_start_put_back_after_it_passed_is_a_postponement(lab, api):
    lab.freeze()
    lab.collect(START - 30 * HOUR)
    api.games[0].start += 48 * HOUR
    for hours in (1, 2, 46, 53):
        lab.collect(START + hours * HOUR)
    results = [row[1:] for row in lab.rows("results", "game", "status", "home_score") if row[0] == "a1"]
    assert results == [("postponed", None), ("final", 24)]
    assert lab.rows("games", "game", "start")[-1] == ("a1", iso(START + 48 * HOUR))
    assert (
        max(at for game, at in lab.rows("prices", "game", "quoted_at") if game == "a1") == START + 46 * HOUR
    )


def test_a_game_put_back_with_its_sides_swapped_is_not_sealed_again_and_again(lab, api):
    lab.freeze()
    lab.collect(START - 30 * HOUR)
    api.games[0] = Game("a1", START + 48 * HOUR, "New York Jets", "Buffalo Bills")
    first, second = lab.collect(START + HOUR), lab.collect()
    assert (first["sealed"]["results"], second["entries"]) == (1, [])
    assert "a1" in second["warnings"][0]


def test_a_result_that_does_not_come_is_not_paid_for_on_every_run(lab, api):
    del api.games[1]
    lab.freeze()
    lab.collect(START - 30 * HOUR)
    api.games.clear()
    for hours in (4, 5, 7, 8, 9):
        lab.collect(START + hours * HOUR)
    assert bought(api) == [(4, "scores"), (8, "scores")]
    assert lab.rows("results", "game") == []


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (FAULTS["bad key"], "does not know this key"),
        (Answer("<html>", 401), "does not know this key"),
        (FAULTS["spent"], "credits are spent"),
        (refusal(422, "INVALID_REGION"), "INVALID_REGION"),
        (Answer({"message": "Maintenance"}), "not in the shape"),
    ],
)
def test_a_refusal_is_named_and_not_retried(lab, api, publisher, answer, message):
    lab.freeze()
    publisher.faults = [answer]
    outcome = lab.collect(START - 2 * HOUR)
    assert not outcome["ok"]
    assert message in outcome["errors"][0]
    assert KEY not in str(outcome)
    assert (len(publisher.asked), lab.batches) == (1, [])


def test_a_missing_key_is_named(lab, api, monkeypatch):
    monkeypatch.delenv("ODDS_API_KEY")
    assert lab.collect()["errors"][0].startswith("ODDS_API_KEY is not set.")


def test_prices_are_still_taken_when_the_list_of_games_fails_or_is_empty(lab, api, publisher):
    lab.freeze()
    lab.collect(START - 30 * HOUR)
    publisher.routes[f"{SPORT}/events"] = FAULTS["502"]
    failed = lab.collect(START - 3 * HOUR)
    publisher.routes[f"{SPORT}/events"] = []
    empty = lab.collect(START - 1.5 * HOUR)
    assert (failed["ok"], failed["sealed"], empty["sealed"]) == (False, {"prices": 12}, {"prices": 12})
    assert "No nfl games are listed" in empty["warnings"][0]


def test_one_bad_price_is_recorded_and_loses_no_other(lab, api, publisher):
    lab.freeze()
    books = [
        book(name, market("h2h", ("Buffalo Bills", price), ("New York Jets", 2.5)))
        for name, price in [("good", 1.6), ("bad", 0.5)]
    ]
    publisher.routes[f"{SPORT}/odds"] = [event(bookmakers=books)]
    outcome = lab.collect(START - 2 * HOUR)
    assert (outcome["ok"], outcome["sealed"]["prices"]) == (True, 3)
    assert "Skipped 1 row" in outcome["warnings"][0]
    assert "0.5" in lab.batches[-1].data["skipped"][0]["cause"]


def test_a_job_that_keeps_nothing_needs_the_key_and_then_remembers_through_git_alone(
    lab, api, publisher, monkeypatch
):
    lab.freeze()
    monkeypatch.setenv("HARNESS_EPHEMERAL", "1")
    assert "HARNESS_KEY" in lab.collect(START - 2 * HOUR)["errors"][0]
    assert publisher.asked == []
    monkeypatch.setenv("HARNESS_KEY", "a long passphrase for tests")
    assert lab.collect()["sealed"] == {"games": 2, "prices": 12}
    for ignored in ("results/withheld", ".harness"):
        shutil.rmtree(lab.root / ignored)
    again = lab.collect()
    assert (again["ok"], again["entries"], len(api.calls)) == (True, [], 1)
