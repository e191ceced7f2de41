"""The cache of each game's consensus saves work, and never changes a figure."""

import random
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from harness.grading.graded import GradedProtocol
from harness.ledger import batches, cache
from harness.ledger.cache import Cache
from harness.ledger.protocols import standing_batches
from harness.questions import block, quotes
from tests.kit import CLAIM, FIRST, HOUR, MARKET, MODEL, World, season

MARKETS = {
    "market": MARKET,
    "shin": MARKET | {"devig": "shin", "min_books": 2},
    "opening": {"kind": "market", "at": "open"},
}


@pytest.fixture(autouse=True)
def _short_runs(monkeypatch):
    for name, value in {"PART_ROWS": 12, "LONG_PART": 8}.items():
        monkeypatch.setattr(batches, name, value)
    monkeypatch.setattr(quotes, "_AT_ONCE", 10)


def offered_questions(world, kept):
    ledger = world.lab.open().ledger
    found = GradedProtocol(ledger, ledger.entries, "test", world.now, kept).study.block
    every = [
        found.offered_questions(spec).with_columns(of=pl.lit(key))
        for key, spec in found.protocol.priced.items()
    ]
    return pl.concat(every, how="diagonal").fill_nan(None)


def events(world, games, rng):
    """Everything that can change a game's prices, or which of them count."""

    def prices(game):
        question = rng.choice(
            [{}, {"market": "points", "subject": rng.choice("AB"), "line": rng.randint(1, 2)}]
        )
        sides = ("over", "under") if question else (rng.choice(["home", "Nick"]), "away")
        naming = rng.choice([{}, {}, game.fixture(game=f"their {game.id}", home=f"Nick {game.id}")])
        rows = [
            game.prices(rng.uniform(0.2, 0.8), rng.choice([30, 5, 2, 0.5]) * HOUR, sides, book=book)
            for book in rng.sample("abc", 2)
        ]
        world.add([row | question | naming for book in rows for row in book])

    def retract(_):
        standing = [e for e in standing_batches(world.lab.open().ledger.entries) if not e.data["shipped"]]
        if standing[1:]:
            world.lab.retract(rng.choice(standing[1:]).n, "A mistake.")

    return [
        *[prices] * 5,
        retract,
        lambda game: world.lab.alias("test", rng.choice(["Nick", f"Nick {game.id}"]), game.home),
        lambda _: world.lab.alias("test", "A", "B"),
        lambda game: world.add(game.listing(start=game.start + rng.choice([-4, 3]) * HOUR)),
        lambda game: world.add(game.result()),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "mode"), [(0, "forward"), (1, "forward"), (2, "retrospective")])
def test_the_cached_consensus_is_the_fresh_one_after_every_event(tmp_path, seed, mode):
    world, rng, games = World(tmp_path), random.Random(seed), season(4, gap=4 * HOUR)
    world.freeze(
        mode=mode, sample={"markets": ["moneyline", "points"]}, forecasters={"model": MODEL} | MARKETS
    )
    world.at(FIRST - 12 * HOUR).add([game.listing() for game in games])
    possible, seen = events(world, games, rng), set()
    for _ in range(40):
        world.at(world.now + HOUR / 2)
        rng.choice(possible)(rng.choice(games))
        fresh = offered_questions(world, Cache())
        assert_frame_equal(offered_questions(world, world.lab.open().cache), fresh, check_row_order=False)
        seen.add(str(sorted(map(str, fresh.rows()))))
    assert len(seen) > 5


@pytest.fixture
def scanned(monkeypatch):
    """The number of games in each scan of the prices."""
    counts = []

    def counting(sample, times, *rest):
        counts.append(times.height)
        return quotes.quotes(sample, times, *rest)

    monkeypatch.setattr(block, "quotes", counting)
    return counts


def test_only_games_with_new_prices_are_scanned_again(world, scanned):
    games = season(9)
    world.freeze(forecasters={"model": MODEL, "market": MARKET, "shin": MARKETS["shin"]})
    world.prepare(games[:6])
    world.add(replace(games[8], id="never priced").listing())
    scanned.clear()
    world.grade()
    world.prepare(games[6:8])
    world.grade()
    world.finish(games[:8])
    assert world.states() == {"scored": 8, "pending": 1}
    assert scanned == [7, 2]


def test_each_recomputed_grading_scans_its_prices_afresh(world, scanned):
    games = season(3)
    world.freeze(hypotheses={"claim": CLAIM})
    world.prepare(games)
    for game in games:
        world.finish([game])
        world.grade()
    scanned.clear()
    assert world.lab.verify(recompute=True)["ok"]
    assert scanned == [3, 3, 3]


def test_what_other_code_cached_is_not_used(tmp_path, monkeypatch):
    kept = Cache(tmp_path)
    kept.put("item", "key", b"figures")
    assert (kept.get("item", "key"), kept.get("item", "another")) == (b"figures", None)
    monkeypatch.setattr(cache, "code_hash", lambda: "a later commit")
    assert kept.get("item", "key") is None


def test_runs_that_are_cached_as_they_are_sealed_are_the_parsed_ones(world, monkeypatch):
    forms = [{}, {"quoted_at": "close"}, {"market": "total", "line": 40.5, "sides": ("over", "under")}]
    games = season(20)
    world.add([game.listing() for game in games])
    world.add(*(game.prices(book="=north", **forms[n % 3]) for n, game in enumerate(games)))
    lab = world.lab.open()

    def completed(kept):
        *runs, _ = batches.runs(lab.ledger, standing_batches(lab.ledger.entries), "prices", kept)
        return [frame for run in runs for frame in (run.rows(), run.references())]

    parsed = completed(Cache())
    monkeypatch.delattr(batches, "_parse")
    assert len(parsed) == 6
    for ours, theirs in zip(completed(lab.cache), parsed, strict=True):
        assert_frame_equal(ours, theirs)
