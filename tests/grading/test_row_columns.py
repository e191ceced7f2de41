"""No sealed forecast drops out unseen: its own columns, other markets, and players with no stat."""

import pytest

from tests.kit import CLAIM, HOUR, MODEL, World, season
from tests.reports.made import Read

[GAME] = season(1)
FORECASTERS = {"model": MODEL, "market": {"kind": "constant"}}


def prop(subject, **more):
    return GAME.forecast(market="catches", subject=subject, outcome="over", line=1.5, prob=0.7) | more


def stat(subject, value=None, market="catches", **more):
    return {"game": GAME.id, "market": market, "subject": subject, "value": value} | more


def lab(tmp_path, forecasts, stats, **keys):
    world = World(tmp_path)
    world.freeze(**{"sample": {"markets": "catches"}, "forecasters": FORECASTERS} | keys)
    world.add(GAME.listing(), forecasts)
    world.at(GAME.start + 4 * HOUR).add(stats)
    return world.end()


ROLES = [prop("Ann", role="starter"), prop("Bea", role="bench", prob=0.4), prop("Cat", role="starter")]
STATS = [stat("Ann", 3), stat("Bea", 0), stat("Cat", 1)]


def test_a_forecasts_own_column_breaks_the_scores_down(tmp_path):
    groups = lab(tmp_path, ROLES, STATS, describe={"by": "role"}).grade()["describe"]["by"]["role"]
    found = {group["value"]: group["scores"]["model"]["brier"] for group in groups}
    assert found == pytest.approx({"bench": 0.16, "starter": 0.29})


@pytest.mark.parametrize(
    ("keys", "questions"),
    [
        ({"sample": {"markets": "catches", "where": {"role": "Starter"}}}, 2),
        ({"hypotheses": {"claim": CLAIM | {"where": {"role": {"not": "starter"}}}}}, 1),
        ({"hypotheses": {"claim": CLAIM | {"where": {"subject": ["Ann", "Bea"]}}}}, 2),
    ],
)
def test_it_narrows_a_sample_or_a_hypothesis(tmp_path, keys, questions):
    assert lab(tmp_path, ROLES, STATS, **keys).states() == {"scored": questions}


def test_it_cannot_be_changed_after_the_start(tmp_path):
    world = lab(tmp_path, ROLES, STATS, hypotheses={"claim": CLAIM | {"where": {"role": "starter"}}})
    world.add(prop("Cat", role="bench"))
    assert world.states() == {"scored": 2}


def test_forecasts_in_another_market_are_counted_on_the_page(tmp_path):
    grading = lab(tmp_path, [prop("Ann"), prop("Bea", market="catchs")], STATS).grade()
    assert grading["other_markets"] == {"catchs": 1}
    assert "1 forecast in “catchs”" in Read((tmp_path / grading["report"]).read_bytes()).text


@pytest.mark.parametrize(
    ("stats", "expected"),
    [
        (
            [stat("Ann", market="*", played=True), stat("Di", market="*", played=True), stat("Di", 4)],
            "scored",
        ),
        # Di could be Ann under another spelling.
        ([stat("Ann", market="*", played=True), stat("Di", 4)], "pending"),
        ([stat("Ann", market="*", played=True), stat("Ann", 9, "yards")], "pending"),
        ([stat("Ann", market="*", played=False), stat("Di", market="*", played=True), stat("Di", 4)], "void"),
    ],
)
def test_playing_with_no_stat_is_zero_where_the_stats_are_complete(tmp_path, stats, expected):
    world = lab(tmp_path, [prop("Ann")], stats)
    assert world.states() == {expected: 1}
    assert world.finding()["forecaster_score"] == (pytest.approx(0.49) if expected == "scored" else None)
