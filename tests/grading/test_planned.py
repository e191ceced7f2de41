"""The confirming bet in a lab: who it stops, and what it takes the test's length to be."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import gaming
from harness.commands.studies import study_named
from harness.grading.planned import expected_clusters
from tests.kit import CLAIM, DAY, FIRST, HOUR, Game, season


def guesses(world):
    test = study_named(world.lab.open(), "test").tests["claim"]
    clusters = np.unique(test.paired.cluster)
    return expected_clusters(test.pairing, test.planned, test.scored, test.block.cluster, clusters)


@pytest.mark.parametrize("cheat", ["Also doubles its tilt when behind", "Copies the market once ahead"])
def test_a_verdict_won_by_peeking_is_withheld_and_the_page_says_why(world, cheat):
    rng = np.random.default_rng(0)
    seasons = (gaming.CHEATS[cheat][0](rng) for _ in range(200))
    lucky = next(one for one in seasons if gaming.assess(one, "better", None, 0.05, False, 1).high < 0)
    rows = zip(lucky.forecaster_prob.tolist(), lucky.against_prob.tolist(), lucky.happened > 0, strict=True)
    games = [
        Game(f"g{n:03}", FIRST + n * HOUR, f"H{n}", f"A{n}", p, q, bool(y))
        for n, (p, q, y) in enumerate(rows)
    ]
    world.freeze(stop={"planned": 272})
    world.prepare(games)
    world.finish(games)
    grading = world.end().grade()
    finding = grading["hypotheses"]["claim"]
    assert (finding["verdict"], finding["because"], finding["high"] < 0) == (
        "inconclusive",
        "unconfirmed",
        True,
    )
    assert "The interval alone would give a verdict, but" in (world.root / grading["report"]).read_text(
        "utf-8"
    )


def test_one_probability_for_two_lines_is_not_supported(world):
    games, rng = season(60), np.random.default_rng(0)
    world.freeze(sample={"markets": ["yards"]}, stop={"planned": 60})
    asked = [
        (g, {"market": "yards", "subject": "Smith", "line": 250 + side / 2}, 0.5 - side * gap)
        for g, gap in zip(games, rng.uniform(0.0025, 0.003, 60), strict=True)
        for side in (-1, 1)
    ]
    world.add(
        [g.listing() for g in games],
        [g.forecast(**question, outcome="over", prob=0.5) for g, question, _ in asked],
        [row for g, question, prob in asked for row in g.prices(prob, sides=("over", "under"), **question)],
    )
    world.end().add(
        [
            {"game": g.id, "market": "yards", "subject": "Smith", "value": 200 + 100 * g.home_wins}
            for g in games
        ]
    )
    finding = world.finding()
    assert (finding["p"] < 1e-6, finding["because"]) == (True, "unconfirmed")


@pytest.mark.parametrize(
    ("keys", "planned"),
    [
        ({}, 100),
        ({"stop": {"games": 60}}, 60),
        ({"stop": {"games": 500}}, 100),
        ({"stop": {"planned": 70}}, 70),
        ({"hypotheses": {"claim": CLAIM | {"where": {"half": ["1"]}}}}, 50),
    ],
)
def test_freezing_records_the_planned_games_and_shows_them(world, keys, planned):
    games = season(100, gap=DAY)
    world.add([g.listing(half=n % 2) for n, g in enumerate(games)])
    frozen = world.freeze(**keys)
    said = f"The confirming bet is paced for {planned} planned games."
    assert said in frozen["outlook"]["claim"][-1]
    assert said in (world.root / frozen["page"]).read_text("utf-8")
    world.prepare(games)
    world.finish(games)
    assert guesses(world) == pytest.approx(planned)


def test_the_pace_allows_for_an_author_who_forecasts_half_the_games(world):
    games = season(400)
    world.add([g.listing() for g in games])
    world.freeze()
    world.prepare(games[::2])
    world.finish(games)
    assert guesses(world)[0, 100:] == pytest.approx(200, rel=0.05)


def test_with_no_plan_the_guesses_are_the_schedule_so_far_and_its_pace(world):
    games = season(100, gap=DAY)
    assert (
        "No number of games is planned" in world.freeze(sample={"to": "2025-12-15"})["outlook"]["claim"][-1]
    )
    for week in range(0, 100, 10):
        world.at(games[week].start - 2 * HOUR).prepare(games[week : week + 10])
    world.finish(games)
    listed, paced = guesses(world)
    assert listed == pytest.approx(np.arange(100) // 10 * 10 + 10)
    assert paced == pytest.approx(100, abs=1)


@pytest.mark.parametrize("schedule_first", [True, False])
def test_nothing_sealed_after_a_game_moves_its_pace(world, schedule_first):
    games = season(100, gap=DAY)
    phantoms = [replace(g, id=f"p{g.id}", home=f"Phantom {g.id}") for g in games]
    if schedule_first:
        world.add([g.listing() for g in games])
    world.freeze()
    world.prepare(games)
    [ahead] = world.add([g.listing() for g in phantoms[60:]])["batches"]
    world.finish(games[:40])
    before = guesses(world)
    world.lab.retract(ahead["entry"], "To hurry the bet.")
    world.add([g.listing() for g in phantoms[:50]], [g.listing(start=FIRST + 300 * DAY) for g in games[70:]])
    world.lab.withdraw("test", "To end it here.")
    assert guesses(world) == pytest.approx(before)
