"""What a lost batch could have held. The author may have chosen to lose it, so nothing is assumed."""

from dataclasses import replace

import numpy as np
import polars as pl

from harness.ledger.entries import BatchEntry
from harness.matching.sealed import Sealed
from harness.model.arrays import Flags
from harness.model.gaps import Gap
from harness.model.instants import span, ticks
from harness.protocol.forecasters import Quoted
from harness.questions.arrays import Answer


def lost_entries(sealed: Sealed, last: int, *tables: str) -> list[BatchEntry]:
    """The lost batches that could have counted for a game that started by `last`, listed or not."""
    return [
        batch for batch, retracted in sealed.lost(*tables) if sealed.reach(batch)[0] <= min(last, retracted)
    ]


def games_lacking(sealed: Sealed, times: pl.DataFrame, market: Quoted | None) -> Flags:
    """The games for which a lost batch could have held this market's price or, with none, a forecast."""
    found = np.zeros(times.height, bool)
    for batch, retracted in sealed.lost("prices" if market else "forecasts"):
        at, counts = ticks(batch.time), _reached(sealed, batch, retracted, times)
        if not (market and market.archive):
            counts &= at < times["closes"].to_numpy()
        if market and (market.lead is not None or market.at == "close"):
            lead = 0 if market.lead is None else span(market.at)
            counts &= at >= times["start"].to_numpy() - lead - span(market.max_age)
        found |= counts
    return found


def unknown(answer: Answer, questions: Flags) -> Answer:
    """These questions become open, and so are bounded like those with no result."""
    if not questions.any():
        return answer
    entry = np.where(questions, 0, answer.entry)
    return replace(answer.lacking(questions, Gap.LOST), entry=entry, awaited=answer.awaited | questions)


def _reached(sealed: Sealed, batch: BatchEntry, retracted: int, times: pl.DataFrame) -> Flags:
    first, last = sealed.reach(batch)
    return times.select(pl.col("start").is_between(first, last) & (pl.col("earliest") <= retracted))[
        "start"
    ].to_numpy()
