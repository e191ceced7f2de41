"""Stops, missing results, corrections, amendments and withdrawals."""

import numpy as np
import pytest

from harness import InputError
from tests.kit import CLAIM, DAY, FIRST, HOUR, MARKET, MODEL, World, season

pytestmark = pytest.mark.slow

GAMES = season(120, market_noise=2)


@pytest.fixture
def running(world):
    world.freeze(stop={"games": 100})
    world.prepare(GAMES)
    return world


def test_there_is_no_verdict_until_the_stop(running):
    assert (running.grade()["state"], running.grade()["report"]) == ("waiting", None)
    running.finish(GAMES[:99])
    grading = running.grade()
    found = grading["hypotheses"]["claim"]
    assert (grading["state"], found["verdict"], found["games"], found["p_adjusted"]) == (
        "interim",
        "pending",
        99,
        None,
    )


def test_the_stop_takes_the_first_games_and_later_ones_change_nothing(running):
    running.finish(GAMES[:110])
    found = running.finding()
    assert (found["verdict"], found["games"]) == ("supported", 100)
    assert found["difference"] == pytest.approx(np.mean([g.difference for g in GAMES[:100]]))
    running.finish(GAMES[110:])
    assert not running.end().grade()["new"]


def test_the_stop_waits_for_a_held_back_result_until_its_grace_ends(running):
    held = GAMES[90]
    running.finish([g for g in GAMES if g is not held])
    found = running.finding()
    assert (found["verdict"], found["games"]) == ("pending", 119)
    found = running.at(held.start + 14 * DAY).finding()
    assert (found["verdict"], found["games"], found["accounting"]["pending"]) == ("supported", 100, 1)
    running.add(held.result())
    assert running.grade()["state"] == "correction"


def test_holding_back_losses_buys_no_verdict(world):
    games = season(120, seed=1, model_noise=0.5, market_noise=0.5)
    world.freeze()
    world.prepare(games)
    losses = sorted(games, key=lambda g: g.difference)[-15:]
    world.finish([g for g in games if g not in losses])
    grading = world.end().grade()
    found = grading["hypotheses"]["claim"]
    assert (found["verdict"], found["because"]) == ("inconclusive", "missing_results")
    assert found["missing_results"] == {
        "questions": 15,
        "settled": "supported",
        "best": "supported",
        "worst": "inconclusive",
    }


def test_a_corrected_result_gives_a_new_page_and_leaves_the_old(running):
    running.finish(GAMES)
    final, before = running.grade(), running.files()
    running.add(GAMES[0].result(home_score=20 - (7 if GAMES[0].home_wins else -7)))
    correction, after = running.grade(), running.files()
    assert (correction["state"], correction["report"]) == (
        "correction",
        final["report"].replace(".md", "-2.md"),
    )
    del before["reports/README.md"]
    assert before.items() <= after.items()
    for grading in (final, correction):
        assert (
            f"{abs(grading['hypotheses']['claim']['difference']):.3f}".encode()[:-1]
            in after[correction["report"]]
        )


def test_a_winner_alone_does_not_erase_a_score(world):
    game = GAMES[0]
    world.freeze(sample={"markets": ["total"]}, forecasters={"model": MODEL, "market": {"kind": "constant"}})
    world.add(game.listing(), game.forecast(market="total", outcome="over", line=30.5))
    world.finish([game])
    world.add({"game": game.id, "winner": game.home if game.home_wins else game.away})
    assert world.states() == {"scored": 1}


def test_under_thirty_games_there_is_no_verdict(world):
    games = season(29, market_noise=4)
    world.freeze()
    world.prepare(games)
    world.finish(games)
    found = world.end().finding()
    assert (found["p"] < 0.05, found["verdict"], found["because"]) == (True, "inconclusive", "few_games")


def test_unfinished_hypotheses_enter_holm_with_a_p_of_one(world):
    forecasters = {"model": MODEL, "market": MARKET, "other": MODEL}
    world.freeze(
        stop={"games": 100},
        forecasters=forecasters,
        hypotheses={"claim": CLAIM, "slow": CLAIM | {"forecaster": "other"}},
    )
    world.prepare(GAMES)
    world.finish(GAMES)
    grading = world.grade()
    found = grading["hypotheses"]["claim"]
    assert found["p_adjusted"] == pytest.approx(2 * found["p"])
    assert (grading["state"], found["verdict"], grading["hypotheses"]["slow"]["verdict"]) == (
        "interim",
        "supported",
        "pending",
    )


@pytest.mark.parametrize("cluster", ["game", "day"])
def test_a_sequential_test_stops_at_one_game_however_often_it_is_graded(tmp_path, cluster):
    games = season(240, market_noise=1.5, gap=8 * HOUR)
    found = []
    for step in (30, 240):
        world = World(tmp_path / str(step))
        world.freeze(stop={"sequential": True}, cluster=cluster)
        world.prepare(games)
        for first in range(0, 240, step):
            world.finish(games[first : first + step])
            grading = world.grade()
        assert grading["state"] == "final"
        found.append(grading["hypotheses"]["claim"])
    assert found[0] == found[1]
    assert (found[0]["verdict"], found[0]["high"] < 0, 30 <= found[0]["games"] < 200) == (
        "supported",
        True,
        True,
    )


def test_a_sequential_test_does_not_cross_past_an_open_game(world):
    games = season(200, market_noise=1.5, gap=HOUR)
    world.freeze(stop={"sequential": True})
    world.prepare(games)
    world.finish(games[1:])
    found = world.finding()
    assert (found["verdict"], found["games"]) == ("pending", 199)


def test_no_worse_is_shown_within_a_margin(world):
    games = season(120, model_noise=0.05, market_noise=0.05)
    claims = {"claim": CLAIM | {"expect": "no_worse", "margin": 0.01}, "better": CLAIM}
    world.freeze(hypotheses=claims)
    world.prepare(games)
    world.finish(games)
    assert [found["verdict"] for found in world.end().grade()["hypotheses"].values()] == [
        "supported",
        "inconclusive",
    ]


def test_report_every_thins_out_interim_pages_only(world):
    world.freeze(stop={"games": 44}, report={"every": "7d"})
    world.prepare(GAMES)
    written = []
    for first in range(0, 44, 4):
        world.finish(GAMES[first : first + 4])
        written.append(world.grade()["new"])
    assert [day for day, new in enumerate(written) if new] == [0, 7, 10]


def test_an_amendment_before_the_first_game_becomes_the_registered_test(running):
    running.write(stop={"games": 50})
    running.lab.amend("test", "Fewer games.")
    running.finish(GAMES)
    grading = running.grade()
    assert (grading["version"], grading["amended"], grading["hypotheses"]["claim"]["games"]) == (2, None, 50)


def test_an_amendment_after_the_first_game_cannot_change_the_verdict(running):
    running.finish(GAMES[:40])
    running.write(
        sample={"from": "2025-10-01"}, stop={"games": 100}, hypotheses={"claim": CLAIM | {"expect": "worse"}}
    )
    running.lab.amend("test", "On reflection.")
    running.finish(GAMES[40:])
    grading = running.end().grade()
    [amendment] = grading["amendments"]
    assert (grading["version"], grading["hypotheses"]["claim"]["verdict"]) == (1, "supported")
    assert (amendment["games_started"], amendment["registered"]) == (40, False)
    assert "hypotheses.claim.expect: better → worse" in amendment["changes"]
    assert grading["amended"]["hypotheses"]["claim"]["games"] == 27
    assert b"On reflection" in running.files()[grading["report"]]


@pytest.mark.parametrize(("expect", "verdict"), [("better", "inconclusive"), ("worse", "contradicted")])
def test_withdrawing_keeps_a_loss_and_banks_no_win(world, expect, verdict):
    world.freeze(hypotheses={"claim": CLAIM | {"expect": expect}})
    world.prepare(GAMES)
    world.at(GAMES[109].start + HOUR).lab.withdraw("test", "Enough.")
    world.finish(GAMES)
    grading = world.grade()
    found = grading["hypotheses"]["claim"]
    assert (grading["state"], found["games"], found["p"] < 0.05, found["verdict"]) == (
        "withdrawn",
        110,
        True,
        verdict,
    )
    assert b"Enough" in world.files()["reports/README.md"]
    with pytest.raises(InputError, match="withdrawn"):
        world.lab.withdraw("test", "Again.")


def test_a_protocol_with_no_final_report_after_its_end_is_overdue(running):
    running.at(FIRST + DAY).grade()
    assert running.end().lab.status()["protocols"][0]["overdue"]


def test_moving_played_games_out_does_not_make_an_amendment_early(running):
    running.finish(GAMES[:3])
    running.add([g.listing(start=g.start - 60 * DAY) for g in GAMES[:3]])
    running.write(alpha=0.2)
    running.lab.amend("test", "A typing error.")
    [amendment] = running.grade()["amendments"]
    assert (amendment["registered"], amendment["games_started"]) == (False, 3)


def test_a_withdrawn_protocols_correction_shows_old_and_new(running):
    running.finish(GAMES[:5])
    running.lab.withdraw("test", "Enough.")
    first = running.grade()
    running.add(GAMES[0].result(home_score=20))
    second = running.grade()
    assert first["report"].rpartition("/")[2].encode() in running.files()[second["report"]]


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"hypotheses": {}, "forecasters": {"model": MODEL, "market": MARKET, "newcomer": MODEL}},
        {
            "mode": "retrospective",
            "forecasters": {"model": {"kind": "favourite", "of": "market"}, "market": MARKET},
        },
        {
            "hypotheses": {},
            "describe": {"leaderboard": True},
            "forecasters": {"all": MODEL | {"name": "*"}, "market": MARKET | {"at": "forecast"}},
        },
    ],
    ids=["a test", "a late forecaster", "an in-sample rate", "a leaderboard"],
)
def test_what_comes_for_later_games_makes_no_correction(world, keys):
    world.freeze(stop={"games": 4}, **keys)
    world.prepare(GAMES[:4])
    world.finish(GAMES[:4], after=HOUR)
    assert world.grade()["state"] == "final"
    later = GAMES[4:12]
    world.add([g.forecast(forecaster=name) for g in later for name in ("model", "newcomer")])
    assert not world.grade()["new"]
    world.prepare(later)
    world.finish(later)
    assert not world.end().grade()["new"]


def test_the_final_page_waits_for_what_only_its_table_needs(world):
    game, prop = GAMES[0], {"market": "points", "subject": "Al", "line": 9.5}
    world.freeze(
        sample={"markets": ["moneyline", "points"]},
        hypotheses={"claim": CLAIM | {"markets": ["moneyline"]}},
        stop={"games": 1},
    )
    world.prepare([game])
    world.add(game.forecast(outcome="over", **prop), game.prices(sides=("over", "under"), **prop))
    world.finish([game])
    assert world.grade()["state"] == "interim"
    world.add({"game": game.id, "market": "points", "subject": "Al", "value": 12})
    assert world.grade()["state"] == "final"


def test_a_sequential_test_by_day_waits_for_the_day_to_end(tmp_path):
    games = season(300, market_noise=2.5, gap=4 * HOUR)
    once, early = World(tmp_path / "once"), World(tmp_path / "early")
    for world in (once, early):
        world.freeze(stop={"sequential": True}, cluster="day")
    once.prepare(games)
    once.finish(games)
    found = once.finding()
    assert found["verdict"] == "supported"
    early.prepare(games[: found["games"] - 1])
    early.finish(games[: found["games"] - 1], after=HOUR)
    assert early.finding()["verdict"] == "pending"
