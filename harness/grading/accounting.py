"""Where every question went, including those of forecasts that found no game."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
import polars as pl

from harness.grading.stop import Stop
from harness.matching.sample import Played
from harness.model.arrays import Integers
from harness.model.figures.findings import STATES, Period, Reason
from harness.model.figures.grading import EventKind
from harness.model.gaps import WORDING, Gap, Gaps
from harness.model.instants import NEVER
from harness.model.leagues import WITHOUT_SIDES
from harness.model.markets import SCORELINES, market_named, numbers_of
from harness.model.tables import REFERENCE
from harness.protocol.forecasters import EVERY_SERVICE, Quoted, Summed
from harness.protocol.schema import Protocol
from harness.questions.block import Block
from harness.questions.selection import Selection


def unmatched(block: Block, keys: Sequence[str], markets: Sequence[str], stop: Stop) -> pl.DataFrame:
    """One row for each unmatched question of these forecasters that could belong to the sample."""
    protocol, terms, sealed = block.protocol, block.terms, block.sample.sealed
    sources = protocol.sources(*keys)
    names = [name.lower() for key, name in protocol.submitted.items() if key in sources]
    if any(isinstance(spec, Summed) for spec in sources.values()):
        markets = [*markets, SCORELINES]
    markets = [*markets, *filter(None, map(numbers_of, markets))]
    rows = block.sample.forecasts.filter(pl.col("reason").is_not_null(), pl.col("market").is_in(markets))
    rows = rows.drop("values", "levels", strict=False)
    if EVERY_SERVICE not in names:
        rows = rows.filter(pl.col("who").is_in(names))
    ends = int(block.place[stop.limit - 1]) + 1 if stop.at_a_game else terms.ends
    places = {played.game.index: g for g, played in enumerate(block.games)}

    sample = protocol.sample
    # A season is named for the year in which it begins.
    seasons = range(sample.first.year - 1, sample.last.year + 1)

    def belongs(row: dict[str, Any]) -> bool:
        if row["index"] is not None:
            g = places.get(row["index"], NEVER)
            return g < stop.limit and row["retracted"] >= block.start[g]
        if row["start"]:
            start = sealed.start(sealed.league(row["league"] or ""), row["start"])
            return terms.covers(start) and start.at < ends and bool(row["retracted"] >= start.at)
        # An unknown id has no date, so it counts against every test that it could belong to.
        made = max(row["sealed"] if terms.forward else 0, row["made_at"] or 0)
        return bool(row["retracted"] == NEVER and made < ends and row.get("season") in (None, *seasons))

    kept = [belongs(row) for row in rows.iter_rows(named=True)]
    question = [*REFERENCE, "who", "market", "subject", "size"]
    rows = rows.filter(pl.Series(kept, dtype=pl.Boolean)).with_columns(size=pl.col("line").abs())
    return rows.unique(question, keep="first", maintain_order=True)


def account(gaps: Gaps, lost: pl.DataFrame) -> tuple[dict[str, int], list[Reason]]:
    """The count of each state, and of each reason within them."""
    counts = Counter(("unmatched", reason[0].lower() + reason[1:].split(".")[0]) for reason in lost["reason"])
    counts.update({WORDING[Gap(gap)]: int(count) for gap, count in enumerate(np.bincount(gaps)) if count})
    ordered = sorted(counts.items(), key=lambda item: (STATES.index(item[0][0]), item[0][1]))
    totals = {state: sum(count for (own, _), count in ordered if own == state) for state in STATES}
    return totals, [
        Reason(state=s, reason=why, questions=count) for (s, why), count in ordered if s != "scored"
    ]


def impossible_quotes(selections: Sequence[Selection], limit: int) -> dict[str, int]:
    """For each market that has any: the books' quotes that were left out, on games that have started."""
    found: Counter[str] = Counter()
    for selection in selections:
        block = selection.block
        started = selection.before(limit) & block.begun[block.questions.g] & selection.asked
        for key, spec in block.protocol.sources(*selection.compared).items():
            if isinstance(spec, Quoted):
                found[key] = max(
                    found[key], int(block.answer(key, selection.compared).impossible[started].sum())
                )
    return dict(+found)


def other_markets(block: Block) -> dict[str, int]:
    """By market: the questions that were forecast on the sample's games, and are in none of its markets."""
    protocol = block.protocol
    ours = [
        *protocol.sample.markets,
        *[SCORELINES] * any(s.kind == "summed" for s in protocol.forecasters.values()),
    ]
    rows = block.sample.forecasts.drop("values", "levels", strict=False).join(
        block.times.select("index"), on="index"
    )
    answering = pl.col("market").is_in([numbers_of(name) or name for name in ours])
    named = pl.col("who").is_in(
        [protocol.submitted[key].lower() for key in protocol.named if key in protocol.submitted]
    )
    used = (
        pl.when(pl.col("predicted").is_null()).then(pl.col("market").is_in(ours)).otherwise(answering & named)
    )
    others = rows.filter(~used, pl.col("retracted") == NEVER).unique(
        ["index", "who", "market", "player", "line"]
    )
    return dict(sorted(Counter(others["market"]).items()))


def events_of(games: Sequence[Played], protocol: Protocol) -> EventKind:
    """The kind of event that a sample holds. Where there are several, the one with the plainest words."""
    kinds = {played.kind for played in games}
    if not kinds and set(protocol.sample.league) <= set(WITHOUT_SIDES):
        kinds.add("two entrants")
    if any(market_named(name).quantity == "entrant" for name in protocol.sample.markets):
        kinds.add("no teams")
    return next((kind for kind in get_args(EventKind)[::-1] if kind in kinds), "home and away")


def period(block: Block, g: Integers) -> Period | None:
    if not len(g):
        return None
    ends = (block.games[g[place]] for place in (block.start[g].argmin(), block.start[g].argmax()))
    first, last = (block.sample.day_of(played).isoformat() for played in ends)
    return Period(first=first, last=last)
