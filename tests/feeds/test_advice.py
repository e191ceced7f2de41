import pytest

from harness import Lab
from harness.commands.studies import study_named
from harness.feeds.advice import advice
from harness.feeds.health import failing, held_back
from harness.model.times import iso
from tests.feeds.publishers import FAULTS, HOUR, Answer, Game, OddsApi
from tests.feeds.test_odds_api import START

ODDS, ESPN = {"kind": "odds-api"}, {"kind": "espn", "contact": "me@example.org"}
FILES = {"kind": "football-data"}


def advised(lab, feeds, league, markets, market=None, **more):
    lab.set_feeds(*feeds)
    lab.draft(market=market, sample={"league": league, "markets": markets}, **more)
    return advice(lab.workspace, "test", study_named(lab.workspace, "test"))


@pytest.mark.parametrize(
    ("feeds", "league", "markets", "market", "told"),
    [
        ([ODDS, ESPN], "wnba", ["moneyline", "total_h1"], None, None),
        ([ODDS, ESPN], "wnba", ["player_points"], None, None),
        (
            [ODDS],
            "wnba",
            ["player_points"],
            None,
            "cannot settle `player_points` in wnba. Add the `espn` feed",
        ),
        ([ODDS, ESPN], "nfl", ["player_pass_yds"], None, "Add the `nflverse` feed"),
        ([ODDS, {"kind": "nflverse"}], "nfl", ["player_anytime_td"], None, "only its Yes side"),
        ([ODDS, {"kind": "nflverse"}], "nfl", ["player_anytime_td"], {"devig": {"offset": 0.03}}, None),
        ([ODDS], "epl", ["moneyline"], None, "three-way market"),
        ([ODDS], "nhl", ["1x2"], None, "cannot settle `1x2`"),
        ([FILES], "epl", ["1x2"], None, "no time for a price"),
        ([FILES], "epl", ["1x2"], {"at": "close", "archive": True, "books": ["bet365"]}, None),
        ([FILES], "epl", ["1x2"], {"at": "close", "archive": True, "books": ["pinnacle"]}, "dropped"),
        ([ODDS], "atp", ["moneyline"], None, "No feed gives results"),
        ([ODDS, {"kind": "espn"}], "nfl", ["moneyline"], None, "`contact`"),
        ([ODDS], "kabaddi", ["moneyline"], None, None),
    ],
)
def test_what_the_feeds_cannot_do_is_said_beforehand(lab, monkeypatch, feeds, league, markets, market, told):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    warnings = advised(lab, feeds, league, markets, market).warnings
    assert [told in warning for warning in warnings] == [True] * bool(told)


def test_a_month_is_costed_with_and_without_pacing(lab):
    assert "about 243 credits, of the free plan's 500" in advised(lab, [ODDS], "nfl", ["moneyline"]).costs[0]
    assert "a typical price would be" in advised(lab, [ODDS], "mlb", ["moneyline"]).costs[0]
    [warning] = advised(
        lab, [ODDS, ESPN], "nba", ["player_points", "player_assists", "player_steals"]
    ).warnings
    assert "cannot price every nba game" in warning


@pytest.fixture
def past(lab, publisher):
    """Two finished games, a retrospective protocol on them, and a feed that can buy their prices."""
    games = [Game("a1", START), Game("a2", START + 3 * HOUR, "Dallas Cowboys", "New York Giants")]
    publisher.routes["*"] = api = OddsApi(lab.clock, games)
    api.feed = ODDS | {"base_url": publisher.url, "historical": True}
    lab.clock.now = START + 900 * HOUR
    rows = [f"nfl,{iso(game.start)},{game.home},{game.away},24,17" for game in games]
    Lab(lab.root, lab.clock).add("\n".join(["league,start,home,away,home_score,away_score", *rows]).encode())
    lab.set_feeds(api.feed)
    lab.freeze(mode="retrospective", sample={"to": "2027-09-13"})
    return api


def test_a_backfill_is_costed_and_nothing_is_bought_past_its_cap(lab, past):
    lab.set_feeds(past.feed | {"backfill_cap": 19})
    costs, [warning] = advice(lab.workspace, "test", study_named(lab.workspace, "test"))
    assert ("2 games cost up to 20 credits" in costs[0], "`backfill_cap: 20`" in warning) == (True, True)
    assert ("The cap is 19" in lab.collect()["errors"][0], past.calls) == (True, [])
    lab.set_feeds(past.feed | {"backfill_cap": 20})
    assert (lab.collect()["ok"], sum(past.spent.values())) == (True, 20)


def test_a_retrospective_protocol_waits_for_its_backfill(lab, past, publisher):
    own = Lab(lab.root, lab.clock)
    assert "has more to fetch" in held_back(lab.workspace, "test")
    publisher.faults = [None, FAULTS["spent"]]
    failed = own.run()
    assert (failed["ok"], len(past.calls), [one["state"] for one in failed["gradings"]]) == (False, 1, [])
    assert [one["state"] for one in own.run()["gradings"]] == ["final"]
    assert len(past.calls) == 2


def test_a_failing_feed_is_known_to_the_owners_copy_until_it_recovers(lab, publisher, monkeypatch):
    def told():
        for file in (lab.root / ".harness/cache").glob("feed-*"):
            file.unlink()
        return failing(lab.workspace)

    monkeypatch.setenv("HARNESS_EPHEMERAL", "1")
    lab.set_feeds(ESPN | {"base_url": publisher.url}, repository="https://example.org/lab")
    lab.freeze()
    publisher.routes["*"] = Answer("Denied", 403)
    [error] = lab.collect(START)["errors"]
    assert ("refuses to serve this program" in error, len(publisher.asked)) == (True, 1)
    assert publisher.agent.startswith("forecast-harness/")
    assert " (+https://example.org/lab; me@example.org) " in publisher.agent
    lab.collect(START + 5 * HOUR)
    assert told() == [f"The feed espn began to fail 5 hours ago. {error}"]
    publisher.routes["*"] = {"events": []}
    lab.collect(START + 6 * HOUR)
    assert told() == []
