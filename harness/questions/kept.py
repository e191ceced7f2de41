"""A market's consensus on all that it offered, worked out again only for games where that could differ."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from harness.ledger.files import digest
from harness.matching.sample import Played, Sample
from harness.protocol.forecasters import Quoted
from harness.questions.arrays import timetable

CACHED_AS = "offers-"
Reduction = Callable[[pl.DataFrame, Sequence[str], Any], pl.DataFrame]


def with_basis(sample: Sample, games: Sequence[Played]) -> pl.DataFrame:
    """The games' timetable, with each one's id and a hash of all that its quotes rest on."""
    return timetable(games).with_columns(
        game=pl.Series([played.game.id for played in games], dtype=pl.Categorical),
        basis=pl.Series(sample.price_hashes(games), dtype=pl.Categorical),
    )


def offered_questions(
    sample: Sample,
    times: pl.DataFrame,
    markets: Sequence[str],
    spec: Quoted,
    quotes: Callable[[pl.DataFrame], pl.DataFrame],
    reduce: Reduction,
) -> pl.DataFrame:
    """What `reduce` makes of the quotes on these games, from `with_basis`. `quotes` scans some of them."""
    protocol, cache = sample.terms.protocol, sample.sealed.cache
    rules = repr(
        (reduce.__name__, spec, markets, protocol.sample, protocol.forward, sample.terms.without_overrides)
    )
    item, key = CACHED_AS + digest(rules.encode())[:16], f"{rules} {sample.sealed.alias_history}"
    known = cache.get_frame(item, key)
    stale = times if known is None else times.join(known, on="basis", how="anti", maintain_order="left")
    if known is None or stale.height:
        found = reduce(quotes(stale.drop("game", "basis")), protocol.sample.cells, spec)
        # A game with nothing on offer gets an empty row, so that it is not scanned again.
        fresh = stale.select("g", "game", "basis").join(found, on="g", how="left").drop("g")
        current = pl.col("basis").is_in(times["basis"].implode())
        others = ~pl.col("game").is_in(times["game"].implode())
        spared = [] if known is None else [known.filter(current | others)]
        known = pl.concat([*spared, fresh], how="diagonal")
        cache.put_frame(item, key, known)
    return known.drop_nulls("market").join(times.select("basis", "g"), on="basis").drop("game", "basis")
