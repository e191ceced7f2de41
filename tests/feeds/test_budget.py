from datetime import timedelta

import pytest

from harness.feeds.budget import FREE_PLAN, Costs
from harness.feeds.estimate import MONTHS, half_hourly, spend
from harness.model.leagues import LEAGUES
from harness.protocol.forecasters import Consensus
from tests.feeds.publishers import HOUR, Game, OddsApi
from tests.feeds.test_odds_api import START
from tests.feeds.test_timing import AN_HOUR_BEFORE, unreliable

WITH_SCORES, PROPS = Costs(1, 0, 2), Costs(0, 1, 0)


def paced(league, costs, schedule=list, moment=AN_HOUR_BEFORE):
    starts = MONTHS[league].schedule()
    runs = [run for run in schedule(half_hourly(starts)) if run.month == starts[0].month]
    spent = spend(starts, runs, [moment], costs, plan=FREE_PLAN)
    return spent, spent.ages(starts, moment)


@pytest.mark.parametrize("league", LEAGUES)
def test_one_market_fits_the_free_plan_and_no_game_goes_without(league):
    spent, ages = paced(league, WITH_SCORES, unreliable)
    assert (spent.ran_out, spent.credits <= FREE_PLAN, None in ages) == (False, True, False)
    assert sorted(ages)[len(ages) // 2] < HOUR


@pytest.mark.parametrize("league", ["nba", "mlb"])
def test_a_prop_fits_too_with_older_prices(league):
    spent, ages = paced(league, PROPS, lambda runs: runs[::2])
    assert (spent.ran_out, None in ages) == (False, False)
    assert max(ages) > 6 * HOUR


def test_without_pacing_baseball_would_run_out():
    starts = MONTHS["mlb"].schedule()
    assert spend(starts, half_hourly(starts), [AN_HOUR_BEFORE], WITH_SCORES).credits > FREE_PLAN


def test_a_close_that_must_be_near_the_start_is_still_taken():
    spent, ages = paced("mlb", WITH_SCORES, moment=Consensus(kind="market", at="close", max_age="3h"))
    assert (spent.ran_out, None in ages) == (False, False)


@pytest.mark.parametrize(("used", "hours"), [(0, [-20, -10, -5, -1.5]), (470, [-10])])
def test_the_feed_paces_itself_by_the_credits_that_the_publisher_reports(lab, publisher, used, hours):
    publisher.routes["*"] = api = OddsApi(lab.clock, [Game("a1", START)])
    api.spent[START.month] = used
    lab.set_feeds({"kind": "odds-api", "base_url": publisher.url})
    lab.freeze()
    for hour in (-20, -10, -5, -1.5):
        lab.collect(START + hour * HOUR)
    assert [(at - START) / timedelta(hours=1) for at, *_ in api.calls] == hours
