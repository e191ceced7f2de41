"""The ways back from a wrong clock and from a lost key."""

import shutil
from dataclasses import replace
from datetime import timedelta

import pytest

from harness import CheckError, InputError
from harness.ledger.entries import entry_path
from tests.kit import DAY, FIRST, HOUR, harness, season

pytestmark = pytest.mark.slow

YEAR = timedelta(days=365)
GAMES = [replace(game, model=0.9 if game.home_wins else 0.1, market=0.5) for game in season(60, gap=DAY)]


@pytest.fixture
def ready(world):
    world.freeze(stop={"planned": 60})
    world.prepare(GAMES)
    return world.at(FIRST + HOUR)


def test_a_run_with_the_clock_ahead_is_reported_and_can_be_set_aside(ready):
    [bad] = ready.at(FIRST + YEAR).lab.run()["gradings"]
    head = ready.at(FIRST + DAY).lab.open().ledger.head
    with pytest.raises(CheckError, match=r"364 days ahead of the clock.*harness redate"):
        ready.add(GAMES[0].result())
    [problem] = ready.lab.verify()["problems"]
    assert (problem["file"], "from the future" in problem["cause"]) == (entry_path(head.n), True)

    pages = ready.files()
    assert ready.lab.redate("The clock was a year out.")["set_aside"] == [bad["report"]]
    ready.add(GAMES[0].result())
    assert (bad["state"], ready.grade()["state"]) == ("final", "interim")
    ready.finish(GAMES)
    grading = ready.at(FIRST + YEAR).grade()
    assert (grading["state"], grading["summary"][0].endswith("over 60 games.")) == ("final", True)
    assert "**Set aside:**" in (ready.root / grading["report"]).read_text("utf-8")
    assert ready.files()[bad["report"]] == pages[bad["report"]]
    result = ready.lab.verify(recompute=True, head=head.hash)
    assert (result["ok"], any(bad["report"] in line for line in result["not_proven"])) == (True, True)
    ready.lab.publish()
    assert "This report is set aside" in (ready.root / "site" / bad["report"]).with_suffix(".html").read_text(
        "utf-8"
    )


def test_redated_rows_count_from_then_and_the_headline_says_so(world):
    world.freeze()
    world.at(FIRST + YEAR).prepare(GAMES[:3])
    world.at(FIRST + HOUR).lab.redate("The clock was a year out.")
    world.finish(GAMES[:3])
    assert world.states() == {"late": 1, "scored": 2}
    assert world.grade()["summary"][0].endswith("The lab has redated 3 entries after a wrong clock.")
    assert world.lab.verify(recompute=True)["ok"]


def test_there_is_nothing_to_redate_in_a_sound_lab(ready):
    ran = harness("redate", "--reason", "None.", "--lab", ready.root)
    assert (ran.status, "No entry is dated in the future" in ran.err) == (2, True)


def test_a_witness_stops_a_clock_that_is_ahead_and_refutes_one_that_is_behind(ready, authority, clock):
    authority.witness(ready.root)
    clock.now = ready.now
    ready.lab.stamp()
    before = ready.files()
    result = ready.at(FIRST + YEAR).lab.run()
    assert (result["ok"], "a witness or a publisher says" in result["errors"][0]) == (False, True)
    assert ready.files() == before
    with pytest.raises(InputError, match="has witnessed"):
        ready.at(FIRST - DAY).lab.redate("To let a late forecast in.")


def lose(world, monkeypatch):
    for folder in ("results/withheld", ".harness"):
        shutil.rmtree(world.root / folder)
    monkeypatch.delenv("HARNESS_KEY")


@pytest.fixture
def keyed(world, monkeypatch):
    monkeypatch.setenv("HARNESS_KEY", "the first key")
    world.freeze(stop={"planned": 60})
    return world


def withheld(world, rows):
    return world.add(rows, withhold=True)["batches"][0]["entry"]


@pytest.mark.parametrize("sealed_again", [True, False])
def test_grading_goes_on_after_lost_results_and_says_so(keyed, monkeypatch, sealed_again):
    keyed.prepare(GAMES)
    entry = withheld(keyed.at(GAMES[-1].start + DAY), [g.result() for g in GAMES[:45]])
    keyed.add([g.result() for g in GAMES[45:]])
    keyed.grade()
    lose(keyed, monkeypatch)
    assert f"`harness retract {entry} --reason" in keyed.lab.grade()["warnings"][0]
    assert keyed.lab.retract(entry, "The key is lost.")["lost"] == [entry]
    if sealed_again:
        keyed.add([g.result() for g in GAMES[:45]])
    grading = keyed.end().grade()
    assert grading["hypotheses"]["claim"]["verdict"] == ("supported" if sealed_again else "inconclusive")
    assert grading["summary"][0].endswith("The lab has lost 1 withheld batch of its rows.")
    assert keyed.lab.verify(recompute=True)["ok"]


@pytest.mark.parametrize("table", ["forecasts", "prices"])
@pytest.mark.parametrize(("games", "verdict"), [(1, "supported"), (57, "inconclusive")])
def test_losing_a_revision_does_not_bring_back_what_it_replaced(keyed, monkeypatch, table, games, verdict):
    keyed.prepare(GAMES)
    revised = GAMES[:games]
    rows = (
        [g.forecast(prob=0.5) for g in revised]
        if table == "forecasts"
        else [r for g in revised for r in g.prices(0.6)]
    )
    entry = withheld(keyed, rows)
    keyed.finish(GAMES)
    lose(keyed, monkeypatch)
    keyed.lab.retract(entry, "The key is lost.")
    finding = keyed.end().finding()
    assert finding["verdict"] == verdict
    assert games <= finding["missing_results"]["questions"] == finding["accounting"]["pending"] <= games + 2


def test_lost_props_cannot_be_bounded_and_so_allow_no_verdict(world, monkeypatch):
    monkeypatch.setenv("HARNESS_KEY", "the first key")
    world.freeze(sample={"markets": ["moneyline", "points"]}, stop={"planned": 60})
    world.prepare(GAMES)
    entry = withheld(world, GAMES[0].forecast(market="points", subject="Smith", line=20.5, outcome="over"))
    world.finish(GAMES)
    lose(world, monkeypatch)
    world.lab.retract(entry, "The key is lost.")
    assert world.end().finding()["because"] == "lost"


def test_a_new_key_takes_over_the_rows_at_hand(keyed, monkeypatch):
    keyed.prepare(GAMES)
    gone = withheld(keyed.at(FIRST + 2 * DAY), GAMES[0].result())
    shutil.rmtree(keyed.root / "results/withheld")
    withheld(keyed, GAMES[1].result())
    with pytest.raises(InputError, match="does not hold a new key"):
        keyed.lab.rekey()
    monkeypatch.setenv("HARNESS_KEY", "the second key")
    with pytest.raises(InputError, match="harness rekey"):
        withheld(keyed, GAMES[2].result())
    result = keyed.lab.rekey()
    assert (result["encrypted"], result["out_of_reach"]) == (1, [gone])
    keyed.lab.retract(gone, "The key is lost.")
    assert keyed.at(FIRST + 3 * DAY).add(GAMES[2].result(), withhold=True)["warnings"] == []
    shutil.rmtree(keyed.root / "results/withheld")
    assert keyed.states()["scored"] == 2
    assert keyed.lab.verify(recompute=True)["ok"]


def test_losing_the_only_listing_of_a_game_is_no_way_to_drop_it(keyed, monkeypatch):
    keyed.prepare(GAMES[:40])
    unlucky = GAMES[55]
    unnamed = unlucky.fixture(game=None)
    added = keyed.add(unlucky.forecast(**unnamed), unlucky.prices(**unnamed), withhold=True)
    keyed.finish(GAMES[:40])
    lose(keyed.at(unlucky.start + DAY), monkeypatch)
    keyed.lab.retract([batch["entry"] for batch in added["batches"]], "The key is lost.")
    grading = keyed.end().grade()
    assert (grading["hypotheses"]["claim"]["because"], len(grading["lost"])) == ("lost", 2)
