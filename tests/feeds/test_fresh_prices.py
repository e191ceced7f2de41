"""The scheduled workflow keeps its games, though no forecast may be an hour newer than its price."""

import random
from datetime import timedelta
from email.utils import format_datetime

import pytest

from harness import Lab
from tests.feeds.publishers import HOUR, MINUTE, Answer, OddsApi, nfl_season


@pytest.mark.slow
@pytest.mark.parametrize("at", ["1h", "close", "forecast"])
@pytest.mark.parametrize("model", ["revises at every run", "forecasts once"])
def test_late_and_skipped_runs_cost_no_game(lab, publisher, at, model):
    rng, games = random.Random(1), nfl_season(1)[1:3]
    publisher.routes["*"] = OddsApi(lab.clock, games)
    lab.set_feeds({"kind": "odds-api", "league": "nfl", "base_url": publisher.url})
    lab.freeze(market={"at": at})
    own, first = Lab(lab.root, lab.clock), games[0].start
    # Gaps of hours, with the last run long before the first game's cutoff.
    for hours in (30, 9, 5.5):
        lab.collect(first - hours * HOUR)
        lab.clock.now += 2 * MINUTE
        if model == "revises at every run" or hours == 5.5:
            board = own.board()
            home = round(rng.uniform(0.4, 0.6), 3)
            own.add(board.assign(prob=[home, 1 - home] * len(games)))
        lab.collect(lab.clock.now + MINUTE)
    lab.collect(first + 12 * HOUR)
    [grading] = own.grade()["gradings"]
    assert grading["hypotheses"]["beats"]["accounting"]["scored"] == len(games)


def test_a_publishers_clock_stops_a_run_that_is_a_year_ahead(lab, publisher, monkeypatch):
    games, today = nfl_season(1), lab.clock.now
    publisher.routes["*"] = OddsApi(lab.clock, games)
    lab.set_feeds({"kind": "odds-api", "league": "nfl", "base_url": publisher.url})
    lab.freeze()
    monkeypatch.setattr(
        "http.server.BaseHTTPRequestHandler.date_time_string", lambda _: format_datetime(today, True)
    )
    lab.collect()
    head = lab.workspace.ledger.head
    publisher.routes["*"] = Answer([])
    lab.clock.now += timedelta(days=365)
    result = Lab(lab.root, lab.clock).run()
    assert (result["ok"], lab.workspace.ledger.head) == (False, head)
    assert "a witness or a publisher says 2027-09-01" in result["errors"][0]
