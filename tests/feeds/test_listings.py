"""Games that are reissued, spelt in two ways, or have no home side."""

from datetime import timedelta

import pytest

from harness import Lab
from harness.feeds.spellings import Scheduled, TwoSchedules
from harness.model.times import iso
from tests.feeds.publishers import HOUR, MINUTE, Game, OddsApi
from tests.feeds.replies import book, event, market
from tests.feeds.test_odds_api import START

pytestmark = pytest.mark.slow

FORECAST = b"game,forecaster,market,outcome,prob\na1,model,moneyline,home,0.6\n"
TEAMS = {"nfl": ("Buffalo Bills", "New York Jets"), "mlb": ("New York Mets", "Chicago Cubs")}


@pytest.mark.parametrize(
    ("league", "hours", "states"),
    [
        ("nfl", 27, {"scored": 1}),
        ("mlb", 3, {"scored": 1}),
        # This could be the next game of the series, so the forecast does not follow it.
        ("mlb", 24, {"void": 1, "unforecast": 1}),
    ],
)
def test_a_reissued_id_leaves_no_game_pending(lab, publisher, league, hours, states):
    sport = {"nfl": "americanfootball_nfl", "mlb": "baseball_mlb"}[league]
    publisher.routes["*"] = api = OddsApi(lab.clock, [Game("a1", START, *TEAMS[league])], sport=sport)
    lab.set_feeds({"kind": "odds-api", "base_url": publisher.url})
    lab.freeze(sample={"league": league})
    own, start = Lab(lab.root, lab.clock), START + hours * HOUR
    lab.collect(START - 30 * HOUR)
    own.add(FORECAST)
    api.games = [Game("b7", start, *TEAMS[league])]
    for at in (START - 23 * HOUR, start - 2 * HOUR, start + 50 * HOUR):
        assert lab.collect(at)["ok"]
    accounting = own.grade()["gradings"][0]["hypotheses"]["beats"]["accounting"]
    assert {state: count for state, count in accounting.items() if count} == states


def test_the_second_game_of_a_doubleheader_is_no_reissue_of_the_first(lab, publisher):
    publisher.routes["*"] = api = OddsApi(lab.clock, [Game("a1", START, *TEAMS["mlb"])], sport="baseball_mlb")
    lab.set_feeds({"kind": "odds-api", "base_url": publisher.url})
    lab.freeze(sample={"league": "mlb"})
    lab.collect(START - 30 * HOUR)
    api.games.append(Game("a2", START + 6 * HOUR, *TEAMS["mlb"]))
    lab.collect(START + 3.5 * HOUR)
    assert lab.rows("games", "game", "start") == [(game.id, iso(game.start)) for game in api.games]
    assert lab.rows("results", "game") == []


def proven(ours, theirs, shipped="", since=None):
    schedules = {
        publisher: {Scheduled(START + minutes * MINUTE, *teams.split()) for minutes, teams in rows}
        for publisher, rows in (("one", ours), ("other", theirs))
    }
    keys = {name: name for rows in schedules.values() for row in rows for name in row[1:]}
    pairing = TwoSchedules(schedules, keys, set(shipped.split()))
    return pairing.proven(since), len(list(pairing.apart(START - HOUR, START + HOUR)))


def test_two_schedules_prove_an_alias_by_the_start_and_the_opponent():
    assert proven([(0, "ash elm")], [(10, "ash ulmus")]) == ({"ulmus": "elm"}, 0)
    assert proven([(0, "ash elm")], [(0, "ulmus ash")], shipped="ulmus") == ({"elm": "ulmus"}, 0)
    both = proven([(0, "oak elm"), (9999, "ash elm")], [(0, "quercus ulmus"), (9999, "ash ulmus")])
    assert both == ({"ulmus": "elm", "quercus": "oak"}, 0)


def test_anything_less_proves_nothing():
    assert proven([(0, "ash elm")], [(60, "ash ulmus")]) == ({}, 0)
    assert proven([(0, "oak elm")], [(0, "quercus ulmus")]) == ({}, 1)
    # An opponent was replaced: both clubs are known, or the other publisher has had both.
    assert proven([(0, "ash elm")], [(0, "ash fir")], shipped="ash elm fir") == ({}, 0)
    assert proven([(0, "ash elm")], [(0, "ash fir"), (0, "ash elm")]) == ({}, 0)
    assert proven([(0, "ash elm")], [(0, "ash ulmus")], since=START)[0] == {}


def test_collect_names_what_matches_no_game(lab, publisher):
    publisher.routes["*"] = OddsApi(lab.clock, [Game("a1", START)])
    lab.set_feeds({"kind": "odds-api", "base_url": publisher.url})
    lab.freeze()
    lab.collect(START - 48 * HOUR)
    own = Lab(lab.root, lab.clock)
    own.add(
        f"league,start,home,away,forecaster,outcome,prob,market\nnfl,{iso(START)},Buffalo,Jetz,model,home,0.6,ml".encode()
    )
    assert any("harness alias nfl Jetz 'New York Jets'" in warning for warning in own.collect()["warnings"])


def offered(key, *outcomes, **names):
    return [event(start=iso(START), bookmakers=[book("fanduel", market(key, *outcomes))], **names)]


def test_tennis_is_collected_from_each_tournament_in_season(lab, publisher):
    names = {"home": "Jannik Sinner", "away": "Carlos Alcaraz", "sport_title": "ATP US Open"}
    match = offered(
        "h2h", ("Jannik Sinner", 1.8), ("Carlos Alcaraz", 2.1), sport_key="tennis_atp_us_open", **names
    )
    publisher.routes["/v4/sports"] = [{"key": key} for key in ("tennis_atp_us_open", "tennis_wta_us_open")]
    publisher.routes |= {f"/v4/sports/tennis_atp_us_open/{path}": match for path in ("events", "odds")}
    lab.set_feeds({"kind": "odds-api", "base_url": publisher.url})
    lab.freeze(sample={"league": "atp"})
    assert lab.collect(START - 2 * HOUR)["sealed"] == {"games": 1, "prices": 2}
    assert lab.rows("games", "league", "home", "sides", "tournament") == [
        ("atp", "Carlos Alcaraz", "none", "ATP US Open")
    ]
    assert lab.collect(START + timedelta(days=1))["ok"]
    assert not any("scores" in target for target in publisher.asked)


def test_an_outright_is_an_event_with_no_teams(lab, publisher):
    prices = [("Scottie Scheffler", 2.1), ("Rory McIlroy", 3.5), ("Jon Rahm", 3.6)]
    field = offered("outrights", *prices, home=None, away=None, sport_key="golf_us_open_winner")
    publisher.routes["/v4/sports"] = [{"key": "golf_us_open_winner"}]
    publisher.routes |= {f"/v4/sports/golf_us_open_winner/{path}": field for path in ("events", "odds")}
    lab.set_feeds({"kind": "odds-api", "base_url": publisher.url})
    lab.freeze(sample={"league": "golf", "markets": ["outright"]})
    assert lab.collect(START - 2 * HOUR)["errors"] == []
    assert "markets=outrights" in publisher.asked[-1]
    assert lab.rows("prices", "market", "outcome", "price") == [("outright", *one) for one in prices]
    assert len(Lab(lab.root, lab.clock).board()) == 3
