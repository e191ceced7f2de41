"""One hypothesis, taken as far as its stop allows."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from harness.grading.accounting import unmatched
from harness.grading.doubts import Doubted, doubted
from harness.grading.pairing import Pairing
from harness.grading.planned import expected_clusters
from harness.grading.stop import Stop, find_stop, nth_game
from harness.model.arrays import Flags, Integers
from harness.model.figures.findings import RunningPoint
from harness.stats.confirming import Pacing
from harness.stats.differences import Differences
from harness.stats.paired import running
from harness.stats.verdicts import Assessment, assess

MOST_UNMATCHED = 0.05


class HypothesisTest:
    def __init__(self, pairing: Pairing, planned: int | None = None) -> None:
        """`planned` is the number of games that the freeze recorded."""
        self.pairing, self.block, self.planned = pairing, pairing.block, planned
        self.protocol, self.g = self.block.protocol, self.block.questions.g
        self.sequential = self.protocol.stop.sequential
        self.stop: Stop = find_stop(pairing, pairing.games, self._crossing if self.sequential else None)
        within = pairing.before(self.stop.limit)
        self.asked, self.scored, self.open = (
            pairing.asked & within,
            pairing.scored & within,
            pairing.open & within,
        )

    def _crossing(self, rows: Flags) -> int | None:
        crossing = self._assess(self.pairing.paired(rows), rows).crossing
        if not (crossing and (self.block.terms.without_overrides or not self.block.awaited.any())):
            return crossing
        # What is open is then missing for good, so go on until it cannot matter.
        both = rows | (self.pairing.open & (self.g < self.g[rows].max()))
        own, every = (np.unique(self.block.cluster[self.g[each]]) for each in (rows, both))
        for worst in (False, True) if (both != rows).any() else ():
            if not (bounded := self._assess(self.pairing.filled(both, worst), both).crossing):
                return None
            crossing = max(crossing, int(np.searchsorted(own, every[bounded - 1])) + 1)
        return min(crossing, len(own))

    @cached_property
    def paired(self) -> Differences:
        return self.pairing.paired(self.scored)

    @cached_property
    def running(self) -> list[RunningPoint]:
        alpha = self.protocol.alpha / (len(self.protocol.hypotheses) if self.sequential else 1)
        points = running(self.paired, alpha, self.sequential)
        games = np.unique(self.block.twins.game[self.g[self.scored]])
        _, sizes = np.unique(self.block.cluster[games], return_counts=True)
        so_far = sizes.cumsum()
        return [point | {"games": int(so_far[point["games"] - 1])} for point in points]

    @cached_property
    def assessment(self) -> Assessment:
        found = self._assess(self.paired, self.scored)
        if found.crossing and not self.stop.reached:
            # It crossed only by leaving out a game that is still open, so it has not crossed.
            last = self.running[-1]
            return replace(
                self._assess(self.paired, self.scored, False), low=last["low"], high=last["high"], p=None
            )
        return found

    def bounded(self, worst: bool) -> Assessment:
        """The test as it would stand with every open question at its worst, or at its best."""
        if not self.open.any():
            return self.assessment
        return self._at_extreme(self.scored | self.open, worst, False)

    @cached_property
    def doubted(self) -> Doubted:
        return doubted(self.pairing, self.asked)

    def doubting(self, worst: bool) -> Assessment:
        """The same, with the doubted questions at their worst or best too."""
        if not self.doubted.any():
            return self.bounded(worst)
        rows = (self.scored | self.open | self.doubted.unknown) & ~self.doubted.let_in
        return self._at_extreme(rows, worst, self.doubted.unknown)

    def _at_extreme(self, rows: Flags, worst: bool, unknown: Flags | bool) -> Assessment:
        rows = rows & (self.g < (nth_game(self.block, self.g[rows]) or self.stop.limit))
        return self._assess(self.pairing.filled(rows, worst, unknown), rows)

    @cached_property
    def unmatched(self) -> pl.DataFrame:
        return unmatched(self.block, self.pairing.compared, self.pairing.markets, self.stop)

    @property
    def too_many_unmatched(self) -> bool:
        compared = self.pairing.compared
        for key, spec in self.protocol.sources(*compared).items():
            source = spec.of if spec.kind == "summed" else key
            if source in self.protocol.submitted:
                lost = (self.unmatched["who"] == self.protocol.submitted[source].lower()).sum()
                found = (self.block.answer(key, compared).posed & self.asked).sum()
                if found and lost > MOST_UNMATCHED * (lost + found):
                    return True
        return False

    def _assess(self, paired: Differences, rows: Flags, sequential: bool = True) -> Assessment:
        found = self._by(self.block.cluster, paired, rows, sequential and self.sequential)
        if not (self.protocol.clusters_by_column and self.protocol.forward and found.confirms):
            return found
        # A tournament's later forecasts can react to its earlier results, so the bet must hold by game too.
        by_clusters, by_games = found.confirms, self._by(self.block.twins.cluster, paired, rows, False)
        agrees = by_games.confirms if by_games.leaning == found.leaning else None
        return replace(found, confirms=lambda level: by_clusters(level) and bool(agrees and agrees(level)))

    def _by(self, cluster: Integers, paired: Differences, rows: Flags, sequential: bool) -> Assessment:
        """With this cluster for each game."""
        hypothesis, protocol, plan = self.pairing.hypothesis, self.protocol, None
        if protocol.forward and not sequential:
            left_out = self.pairing.unscored & self.asked & ~rows
            unscored = (
                replace(self.pairing.paired(left_out), cluster=cluster[self.g[left_out]])
                if left_out.any()
                else None
            )
            plan = Pacing(partial(expected_clusters, self.pairing, self.planned, rows, cluster), unscored)
        paired, count = replace(paired, cluster=cluster[self.g[rows]]), len(protocol.hypotheses)
        return assess(paired, hypothesis.expect, hypothesis.margin, protocol.alpha, sequential, count, plan)
