"""A forward season with everything that goes wrong in real ones, graded daily and once."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from harness.model.result import differences, result_of
from tests.kit import DAY, FIRST, HOUR, World, season

pytestmark = pytest.mark.slow

GAMES = season(72, seed=5, market_noise=2, gap=3 * HOUR)
GAMES[21] = replace(GAMES[21], home=GAMES[20].home, away=GAMES[20].away)
LATE, PRICED_AFTER, HELD, TIED, MOVED, DROPPED, CORRECTED = (GAMES[n] for n in (3, 9, 12, 17, 26, 33, 35))
STOP = 55


def events():
    """What is sealed, and when."""
    for first in range(0, len(GAMES), 8):
        games, morning = GAMES[first : first + 8], GAMES[first].start - 2 * HOUR
        yield morning, [g.listing() for g in games]
        yield morning, [g.forecast() for g in games if g is not LATE]
        yield morning, [row for g in games if g is not PRICED_AFTER for row in g.prices()]
        night = morning + DAY
        yield night, [row for g in games for row in g.prices(0.9 if g.home_wins else 0.1, lead=-HOUR / 2)]
        yield night, [g.result() for g in games if g not in (HELD, TIED, MOVED, DROPPED, CORRECTED)]
    yield LATE.start + HOUR, LATE.forecast()
    yield PRICED_AFTER.start + HOUR, PRICED_AFTER.prices()
    yield HELD.start + 9 * DAY, HELD.result()
    yield TIED.start + 4 * HOUR, TIED.result(home_score=20)
    moved = replace(MOVED, start=MOVED.start + 22 * HOUR)
    yield MOVED.start + HOUR, MOVED.status("postponed")
    yield MOVED.start + 2 * HOUR, moved.listing()
    yield moved.start - 2 * HOUR, moved.prices()
    yield moved.start + 4 * HOUR, moved.result()
    yield DROPPED.start - HOUR, DROPPED.status("postponed")
    yield CORRECTED.start + 4 * HOUR, replace(CORRECTED, home_wins=not CORRECTED.home_wins).result()
    yield CORRECTED.start + 2 * DAY, CORRECTED.result()
    # Without a time, this could be either game of the doubleheader.
    vague = GAMES[20].forecast(prob=0.99) | GAMES[20].fixture(start=GAMES[20].start.date().isoformat())
    yield FIRST, {key: value for key, value in vague.items() if key != "game"}


def play(root, daily):
    world, pages = World(root), {}
    world.freeze(stop={"games": STOP})
    due = sorted(events(), key=lambda event: event[0])
    for day in range(13):
        evening = FIRST + day * DAY + 23 * HOUR
        while due and due[0][0] <= evening:
            moment, rows = due.pop(0)
            world.at(moment).add(rows)
        if daily:
            world.at(evening).grade()
            files = world.files()
            assert not world.grade()["new"]
            assert world.files() == files
            del files["reports/README.md"]
            assert pages.items() <= files.items()
            pages = files
    assert not due
    return world


@pytest.fixture(scope="module")
def daily(tmp_path_factory):
    return play(tmp_path_factory.mktemp("daily"), daily=True)


def test_the_verdict_is_the_same_graded_daily_or_once(daily, tmp_path):
    once = play(tmp_path, daily=False).end().grade()
    assert (once["state"], daily.grade()["state"]) == ("final", "final")
    assert list(differences(result_of(daily.grade()), result_of(once))) == []


def test_the_figures_match_statsmodels_on_the_games_that_should_count(daily):
    found = daily.finding()
    counted = [g for g in GAMES if g not in (LATE, PRICED_AFTER, TIED, DROPPED)][:STOP]
    fit = sm.OLS([g.difference for g in counted], np.ones(STOP)).fit()
    assert (found["difference"], found["se"]) == pytest.approx((fit.params[0], fit.bse[0]))
    assert daily.states() == {"scored": STOP, "late": 1, "unpriced": 1, "push": 1, "void": 1, "unmatched": 1}
    assert found["verdict"] == "supported"


def test_every_grading_recomputes_without_the_cache(daily):
    assert len(list((daily.root / "reports/test").glob("2025-*.md"))) >= 8
    assert daily.lab.verify(recompute=True)["ok"]


def test_explain_accounts_for_each_row(daily):
    told = daily.lab.explain("test", MOVED.id)
    assert [row["why"] for row in told["prices"]["market"] if row["outcome"] == "home"] == [
        "not this book's quote at that moment",
        "not this book's quote at that moment",
        "used",
    ]
    assert [row["used"] for row in told["results"]] == [False, True]
    assert told["scored"][0]["difference"] == pytest.approx(MOVED.difference)
    late = daily.lab.explain("test", LATE.id)
    assert (late["forecasts"]["model"][0]["why"], late["questions"][0]["state"]) == (
        "late: at or after the start",
        "late",
    )
    assert (
        daily.lab.explain("test", GAMES[-1].id)["questions"][0]["why"] == "the test stopped before this game"
    )
