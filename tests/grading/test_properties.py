"""Properties of a whole grading, on seeded seasons with rows missing at random."""

import random
import shutil

import pytest

from harness.ledger import batches
from harness.ledger.protocols import standing_batches
from harness.model.result import moved
from tests.kit import CLAIM, HOUR, World, season

pytestmark = pytest.mark.slow


def tables(seed):
    rng, games = random.Random(seed), season(40, seed)
    rows = {
        "games": [g.listing() for g in games],
        "forecasts": [
            g.forecast(made_at=g.start - lead * HOUR, prob=rng.random()) for g in games for lead in (9, 5, -1)
        ],
        "prices": [
            row
            for g in games
            for book in "abc"
            for lead in (30, 4, 2, -1)
            for row in g.prices(rng.uniform(0.2, 0.8), lead * HOUR, book=book)
        ],
        "results": [g.result(home_score=rng.randint(17, 23)) for g in games],
    }
    return {name: [row for row in table if rng.random() > 0.2] for name, table in rows.items()}


def graded(root, *batches_of_rows):
    world = World(root).end()
    world.freeze(
        mode="retrospective",
        hypotheses={"claim": CLAIM, "swapped": CLAIM | {"forecaster": "market", "against": "model"}},
    )
    for rows in batches_of_rows:
        world.add(rows)
    return world


@pytest.mark.parametrize("seed", range(3))
def test_row_order_and_batch_boundaries_change_no_figure(tmp_path, seed):
    rng, pieces = random.Random(seed), []
    for rows in tables(seed).values():
        rng.shuffle(rows)
        pieces += [rows[start::3] for start in range(3)]
    rng.shuffle(pieces)
    whole, split = (
        graded(tmp_path / "a", *tables(seed).values()).grade(),
        graded(tmp_path / "b", *pieces).grade(),
    )
    assert not moved(whole, split)

    claim, swapped = whole["hypotheses"].values()
    assert claim["questions"] > 10
    assert (swapped["difference"], swapped["se"]) == pytest.approx((-claim["difference"], claim["se"]))
    asked = {row["game"] for name in ("games", "forecasts") for row in tables(seed)[name]}
    assert sum(claim["accounting"].values()) == len(asked)


def test_parts_and_a_damaged_or_missing_cache_change_no_figure(tmp_path, monkeypatch):
    plain = graded(tmp_path / "plain", *tables(0).values()).grade()
    for name, value in {"PART_ROWS": 200, "LONG_PART": 40, "PART_BYTES": 9_000}.items():
        monkeypatch.setattr(batches, name, value)
    world = graded(tmp_path / "cut", *tables(0).values())
    assert max(len(content) for path, content in world.files().items() if path.endswith(".csv")) <= 9_000
    assert not moved(plain, world.grade())
    kept = list((world.root / ".harness/cache").iterdir())
    assert len(kept) > 5
    for path in kept:
        path.write_bytes(path.read_bytes()[:-9])
    assert not world.grade()["new"]
    shutil.rmtree(world.root / ".harness")
    assert not world.grade()["new"]


def test_cached_quotes_follow_a_moved_start_an_alias_and_a_retraction(world, monkeypatch):
    monkeypatch.setattr(batches, "LONG_PART", 2)
    games = season(3)
    world.freeze()
    world.prepare(games[1:])
    first = games[0]
    nicknamed = first.fixture(game="theirs", home="Nick")
    world.add(first.listing(), first.forecast(), first.prices(0.3, lead=5 * HOUR))
    steps = [
        lambda: world.add([row | nicknamed for row in first.prices(0.8)]),
        lambda: world.lab.alias("test", "Nick", first.home),
        lambda: world.add(games[2].listing(start=games[2].start - 3 * HOUR)),
        lambda: world.add(games[1].prices(0.9, lead=HOUR)),
        lambda: world.lab.retract(standing_batches(world.lab.open().ledger.entries)[-1].n, "A mistake."),
    ]
    for step in steps:
        step()
        world.grade()
    world.finish(games)
    assert world.states() == {"scored": 2, "unpriced": 1}
    assert list(world.lab.rows("test")["against_prob"]) == pytest.approx([0.8, games[1].market])
    assert world.lab.verify(recompute=True)["ok"]
