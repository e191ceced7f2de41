import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.feeds.reach import reach_warnings
from harness.feeds.timing import LEAST_GAP, prices_due, result_due
from harness.protocol.forecasters import Consensus
from harness.workspace.feed_settings import Espn, OddsApi
from tests.feeds.publishers import HOUR, MINUTE, nfl_season

START = datetime(2027, 9, 12, 17, tzinfo=UTC)
AN_HOUR_BEFORE = Consensus(kind="market", at="1h")


def taken(runs, starts, market=AN_HOUR_BEFORE):
    """The runs that buy prices for any of these starts."""
    bought = [None]
    for now in runs:
        if any(prices_due(start, market, bought[-1], now) for start in starts):
            bought.append(now)
    return bought[1:]


def asked(runs, starts, reported=lambda start, now: now - start > 3.25 * HOUR):
    """The runs that buy scores, and the starts left without a result."""
    bought, waiting = [None], set(starts)
    for now in runs:
        if any(result_due(start, bought[-1], now) for start in waiting):
            bought.append(now)
            waiting = {start for start in waiting if not (reported(start, now) and now - start <= 72 * HOUR)}
    return bought[1:], waiting


def every(step, first, last):
    return [first + step * count for count in range(int((last - first) / step))]


def unreliable(runs, seed=1):
    """A fifth of the runs skipped, a tenth doubled, and all late: most by minutes, some by hours."""
    chance = random.Random(seed)
    repeats = [run for run in runs for _ in range(chance.choices([0, 1, 2], [2, 7, 1])[0])]
    return sorted(
        run + chance.expovariate(1 / chance.choices([10, 120], [9, 1])[0]) * MINUTE for run in repeats
    )


@pytest.mark.slow
@pytest.mark.parametrize(("schedule", "oldest"), [(list, 30 * MINUTE), (unreliable, 4 * HOUR)])
def test_a_free_plan_carries_an_nfl_moneyline_protocol_run_every_half_hour(schedule, oldest):
    starts = sorted({game.start for game in nfl_season(17)})
    runs = schedule(every(30 * MINUTE, starts[0] - 72 * HOUR - 8 * MINUTE, starts[-1] + 72 * HOUR))
    prices, (scores, unsettled) = taken(runs, starts), asked(runs, starts)
    credits = Counter(run.month for run in [*prices, *scores, *scores])
    ages = [start - HOUR - max(run for run in prices if run <= start - HOUR) for start in starts]
    assert max(credits.values()) <= 250
    assert max(ages) <= oldest
    assert not unsettled


@given(st.lists(st.integers(0, 30 * 60), min_size=1, max_size=60))
def test_prices_are_at_most_twice_as_old_as_the_best_run_could_have_got(minutes_left):
    cutoff = START - HOUR
    runs = sorted(cutoff - left * MINUTE for left in minutes_left)
    best, bought = cutoff - runs[-1], taken(runs, [START])
    if best > 24 * HOUR:
        assert bought == []
    else:
        assert cutoff - bought[-1] <= min(24 * HOUR, max(2 * best, best + LEAST_GAP))


def test_a_run_every_minute_costs_little_more():
    assert len(taken(every(MINUTE, START - 48 * HOUR, START + HOUR), [START])) == 9


def test_a_closing_price_is_taken_before_the_start_and_never_after():
    bought = taken(
        every(15 * MINUTE, START - 2 * HOUR, START + HOUR), [START], Consensus(kind="market", at="close")
    )
    assert bought[-1] == START - 15 * MINUTE


@pytest.mark.parametrize("at", ["open", "forecast"])
def test_a_moment_that_cannot_be_foreseen_is_served_every_six_hours(at):
    runs = every(HOUR, START - 20 * HOUR, START + 9 * HOUR)
    assert taken(runs, [START], Consensus(kind="market", at=at)) == runs[:20:6]


def test_a_result_that_never_comes_is_asked_for_five_times():
    bought, _ = asked(every(30 * MINUTE, START, START + 200 * HOUR), [START], lambda *_: False)
    assert [(run - START) / HOUR for run in bought] == [4, 8, 16, 32, 56]


ODDS = OddsApi(kind="odds-api", league=["nfl"])
UNSETTLED = [{"game": "g1", "league": "nfl", "start": START}, {"game": "g2", "league": "nba", "start": START}]


@pytest.mark.parametrize(
    ("hours", "told"),
    [(23, None), (50, "g1, and The Odds API drops it in 22 hours"), (73, "only three days")],
)
def test_a_result_leaving_the_feeds_reach_is_warned_of(hours, told):
    warnings = reach_warnings([ODDS], UNSETTLED, START + hours * HOUR)
    assert [told in warning for warning in warnings] == [True] * bool(told)


@pytest.mark.parametrize("feeds", [[], [ODDS, Espn(kind="espn")], [OddsApi(kind="odds-api", scores=False)]])
def test_no_warning_where_results_come_from_elsewhere(feeds):
    assert reach_warnings(feeds, UNSETTLED, START + timedelta(days=2)) == []
