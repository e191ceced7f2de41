"""Props on players who had no stats, did not play, or are spelt otherwise."""

import pytest

from harness import Lab
from tests.feeds.publishers import HOUR
from tests.feeds.replies import BASKETBALL, basketball_line, espn_event, summary, table
from tests.feeds.test_free_feeds import NFLVERSE
from tests.feeds.test_odds_api import START


def fates(lab, game, market, players, after):
    """Forecast the under on each player, collect after the game, and say how each was settled."""
    own = Lab(lab.root, lab.clock)
    rows = [f"{game},{market},{player},9.5,under" for player in players]
    own.add(
        "\n".join(
            ["game,market,subject,line,outcome,forecaster,prob", *(f"{row},model,0.6" for row in rows)]
        ).encode()
    )
    after()
    assert lab.collect(START + 20 * HOUR)["errors"] == []
    stats = lab.rows("stats", "subject", "market", "value", "played")
    return own, {subject: value if played else "out" for subject, _, value, played in stats[::-1]}


def test_who_is_missing_from_a_box_score_did_not_play(lab, publisher):
    teams = {"teams": ("Oklahoma City Thunder", "Brooklyn Nets")}
    board = [espn_event(status="STATUS_SCHEDULED", **teams)]
    home = table(BASKETBALL, {"Kenrich Williams": basketball_line(4), "Alex Caruso": None})
    box = summary(espn_event(**teams), [home], [table(BASKETBALL, {"Nic Claxton": basketball_line(12)})])
    publisher.routes["*"] = lambda path, query: box if "event" in query else {"events": board}
    lab.set_feeds({"kind": "espn", "base_url": publisher.url})
    lab.freeze(sample={"league": "nba", "markets": ["player_points"]})
    lab.collect(START - 5 * HOUR)
    players = ["Nicolas Claxton", "Alex Caruso", "Chet Holmgren", "Jalen Williams"]
    _, found = fates(lab, "401", "player_points", players, lambda: board.append(espn_event(**teams)))
    # Nothing yet shows that Jalen Williams is not the Williams who played.
    assert found == {"Nic Claxton": 12, "Kenrich Williams": 4, "Alex Caruso": "out", "Chet Holmgren": "out"}
    assert lab.rows("aliases", "alias", "name") == [("Nicolas Claxton", "Nic Claxton")]

    home["athletes"][0]["stats"][1] = "6"
    assert lab.collect(START + 21 * HOUR)["sealed"] == {}
    assert lab.collect(START + 100 * HOUR)["sealed"] == {"stats": 1}


@pytest.mark.parametrize(("others", "inactive"), [(70, {"Dalton Kincaid": "out"}), (30, {})])
def test_nfl_snaps_say_who_played_when_they_cover_both_teams(lab, publisher, others, inactive):
    game = "2027_01_NYJ_BUF"
    snapped = [
        "Keon Coleman",
        "Khalil Shakir",
        "Gabriel Davis",
        *(f"Lineman Number{n}" for n in range(others)),
    ]
    publisher.routes |= {
        "/schedules/games.csv": NFLVERSE.format("", ""),
        "/stats_player/stats_player_week_2027.csv": "player_id,player_display_name,game_id,"
        "passing_yards,receiving_yards\n"
        f"1,Khalil Shakir,{game},0,61\n2,Gabe Davis,{game},0,33\n",
        "/snap_counts/snap_counts_2027.csv": "\n".join(
            [
                "game_id,player,offense_snaps,defense_snaps,st_snaps",
                *(f"{game},{one},9,0,0" for one in snapped),
            ]
        ),
    }
    lab.set_feeds({"kind": "nflverse", "base_url": publisher.url})
    lab.freeze(
        sample={"markets": ["player_reception_yds"]},
        forecasters={"model": {"kind": "submitted"}, "market": {"kind": "constant"}},
    )
    lab.collect(START - 5 * HOUR)
    played = {"/schedules/games.csv": NFLVERSE.format(17, 24)}
    players = [*snapped[:3], "Dalton Kincaid"]
    own, found = fates(lab, game, "player_reception_yds", players, lambda: publisher.routes.update(played))
    # The two files spell Davis in two ways, so his snaps must not make his yards zero.
    wanted = {"Keon Coleman": None, "Khalil Shakir": 61, "Gabe Davis": 33} | inactive
    assert {name: fate for name, fate in found.items() if "Lineman" not in name} == wanted
    beats = own.grade()["gradings"][0]["hypotheses"]["beats"]
    assert (beats["accounting"]["scored"], beats["accounting"]["void"]) == (2, len(inactive))
    assert beats["forecaster_score"] == pytest.approx((0.4**2 + 0.6**2) / 2)
