"""Some of a sample's games, in order, with when each is due and which move together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from harness.matching.sample import Played, Sample
from harness.matching.twins import Twins, twins
from harness.model.arrays import Flags, Integers
from harness.model.instants import NEVER
from harness.questions.arrays import timetable


class Timetable:
    def __init__(self, sample: Sample, games: Sequence[Played], awaited: Flags | None = None) -> None:
        """`awaited` marks the games whose missing results a stop waits for. By default that is all."""
        self.sample, self.games, self.terms = sample, games, sample.terms
        self.protocol, self._sealed = sample.terms.protocol, sample.sealed
        self.times = timetable(games)
        self.start = self.times["start"].to_numpy()
        self.end = np.array([played.end for played in games], np.int64)
        self.place = np.array([played.place for played in games], np.int64)
        self.awaited = np.ones(len(games), bool) if awaited is None else awaited
        self.begun = self.times["closes"].to_numpy() <= self.terms.now
        if not self.terms.forward:
            self.begun |= np.array(
                [played.result is not None and played.result.status == "final" for played in games], bool
            )

    @cached_property
    def void(self) -> Flags:
        return np.array([played.void is not None for played in self.games], bool)

    @cached_property
    def twins(self) -> Twins:
        return twins(self.sample, self.games)

    @cached_property
    def cluster(self) -> Integers:
        """For each game, a number that rises with the start and is shared by games that move together."""
        if self.protocol.cluster == "game":
            return self.twins.cluster
        if self.protocol.cluster == "day":
            numbers = [self.sample.day_of(played).toordinal() for played in self.games]
        else:
            # The games with no value, or with one that came after their start, are one cluster.
            values = (self.sample.value(played, self.protocol.cluster) for played in self.games)
            firsts: dict[str, int] = {}
            names = ("" if late or text is None else text.casefold() for text, late in values)
            numbers = [firsts.setdefault(name, g) for g, name in enumerate(names)]
        return np.array(numbers, np.int64)[self.twins.cluster]

    def sealed_at(self, entries: Integers) -> Integers:
        return np.asarray(self._sealed.times["sealed"].to_numpy()[entries])

    @property
    def published(self) -> set[int]:
        """The entries that are not the author's own word."""
        return self._sealed.published

    def last_start(self, limit: int) -> int:
        """When the last game before this limit starts, or NEVER if the limit leaves none out."""
        return int(self.place[limit - 1]) if 0 < limit < len(self.games) else NEVER

    def count(self, g: Integers) -> int:
        """How many games these are."""
        return len(np.unique(self.twins.game[g]))
