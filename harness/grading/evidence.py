"""The grade of evidence for when things were sealed: the weakest that a report rests on."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from harness.ledger.entries import (
    BatchEntry,
    Entry,
    RetractEntry,
    StampEntry,
    VersionEntry,
    WithdrawEntry,
    as_kind,
)
from harness.matching.sample import Sample
from harness.model.arrays import Integers
from harness.model.figures.grading import Evidence
from harness.model.instants import NEVER, ticks
from harness.questions.selection import Selection


def evidence(selections: Sequence[Selection], limit: int, frozen_in: int) -> Evidence:
    """`limit` bounds the games as a stop does, and `frozen_in` is the entry that froze the protocol."""
    sample = selections[0].block.sample
    if not sample.terms.forward or sample.terms.protocol.uses_an_archive:
        return "claimed"
    stamped = _stamp_times(sample.sealed.entries)
    if stamped[frozen_in] == NEVER or _could_be_backdated(sample, limit, stamped, frozen_in):
        return "recorded"
    for selection in selections:
        rows = selection.scored & selection.before(limit)
        closes = selection.block.times["closes"].to_numpy()[selection.block.questions.g[rows]]
        if (stamped[np.maximum(selection.answers.entry[rows], frozen_in)] >= closes).any():
            return "recorded"
    return "witnessed"


def _stamp_times(entries: Sequence[Entry]) -> Integers:
    """By entry number, when an authority first vouched for it."""
    times = np.full(len(entries) + 1, NEVER)
    for entry in entries:
        if isinstance(entry, StampEntry):
            upto = entry.data["upto"]
            times[upto] = min(times[upto], ticks(datetime.fromisoformat(entry.data["at"])))
    return np.minimum.accumulate(times[::-1])[::-1]


def _could_be_backdated(sample: Sample, limit: int, stamped: Integers, frozen_in: int) -> bool:
    """Whether an entry that can take a game out claims to precede its start, and no stamp bears that out."""
    sealed = sample.sealed
    last = sample.games[limit - 1].place if 0 < limit < len(sample.games) else sample.terms.now
    starts = sorted({start.at for played in sample.candidates for start in played.game.starts})
    name = as_kind(VersionEntry, sealed.entries[frozen_in - 1]).data["protocol"]
    for entry in sealed.entries[frozen_in:]:
        batch = sealed.entries[entry.data["entry"] - 1] if isinstance(entry, RetractEntry) else entry
        if isinstance(batch, BatchEntry) and sealed.concerns(batch):
            first, end = sealed.reach(batch)
        elif isinstance(entry, VersionEntry | WithdrawEntry) and entry.data["protocol"] == name:
            first, end = 0, NEVER
        else:
            continue
        if bisect_right(starts, max(ticks(entry.time), first)) < bisect_right(
            starts, min(stamped[entry.n], last, end)
        ):
            return True
    return False
