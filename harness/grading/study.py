"""One version of a protocol, run on the ledger: everything from its sample to its figures."""

from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from harness.grading.accounting import account, impossible_quotes, period, unmatched
from harness.grading.after_start import after_start
from harness.grading.blocks import Blocks, blocks_of
from harness.grading.describe import describe
from harness.grading.describe_numbers import describe_numbers
from harness.grading.evidence import evidence
from harness.grading.hypothesis import HypothesisTest
from harness.grading.leaderboard import leaderboard
from harness.grading.pairing import Pairing
from harness.grading.services import Services
from harness.grading.stop import Stop, find_stop, frontier, last_of
from harness.grading.table import ScoreTable, scores
from harness.grading.verdicts import findings, weaken
from harness.ledger.entries import BatchEntry, RetractEntry, VersionEntry, WithdrawEntry, as_kind
from harness.matching.sample import Sample
from harness.matching.sealed import Sealed
from harness.model.arrays import Integers
from harness.model.figures.findings import Finding, Reason
from harness.model.figures.grading import AfterStart, Analysis, Progress
from harness.model.figures.services import Service
from harness.model.instants import NEVER, day_of, midnight
from harness.protocol.forecasters import Favourite
from harness.questions.block import Block
from harness.questions.lost import lost_entries
from harness.questions.numbers import NumberBlock
from harness.questions.selection import Selection


class Study:
    def __init__(
        self, sealed: Sealed, frozen_in: int = 0, awaited: Container[tuple[int, str]] | None = None
    ) -> None:
        """`frozen_in` is the entry that froze this version. `awaited` limits what a stop waits for."""
        self.sealed, self.frozen_in = sealed, frozen_in
        self.terms, self.protocol = sealed.terms, sealed.terms.protocol
        self.sample = Sample(sealed)
        games = self.sample.games
        self._every_game = np.ones(len(games), bool)
        waits = None if awaited is None else np.array([played.order in awaited for played in games], bool)
        self._blocks = blocks_of(self.sample, games, waits)

    @property
    def block(self) -> Block:
        return self._blocks.outcomes

    @cached_property
    def blocks(self) -> Blocks:
        specs = self.protocol.forecasters.values()
        if not any(isinstance(spec, Favourite) and spec.rate is None for spec in specs):
            return self._blocks
        # The stop does not depend on an in-sample rate, and games after the stop must not move it.
        selections = self._blocks.selections()
        stops = [HypothesisTest(selection).stop for selection in selections if isinstance(selection, Pairing)]
        return self._blocks.rated_on(self._stop(selections, stops).limit)

    @cached_property
    def selections(self) -> list[Selection]:
        return self.blocks.selections()

    @cached_property
    def tests(self) -> dict[str, HypothesisTest]:
        selections = zip(self.protocol.hypotheses, self.selections, strict=False)
        return {
            name: HypothesisTest(cast(Pairing, selection), self.terms.planned.get(name))
            for name, selection in selections
        }

    @cached_property
    def findings(self) -> dict[str, Finding]:
        found = findings(self.protocol, self.tests)
        if any(finding["stopped"] for finding in found.values()) and (other := self.without_overrides):
            for name, finding in found.items():
                weaken(finding, other.findings[name])
        return found

    @cached_property
    def without_overrides(self) -> "Study | None":
        """The same study without what the author overrode after the games, if that could differ."""
        sealed = self.sealed
        if not self.terms.forward or self.terms.without_overrides:
            return None
        waiting = {
            selection.block.games[g].order
            for selection in self.selections
            for g in set(selection.block.questions.g[selection.open])
        }
        terms = replace(self.terms, without_overrides=True)
        other = Study(Sealed(sealed.ledger, sealed.entries, terms, sealed.cache), self.frozen_in, waiting)
        contested = any(selection.block.settled.contested.any() for selection in self.selections)
        return other if contested or not self.sample.agrees_with(other.sample) else None

    @property
    def named_selections(self) -> dict[str, Selection]:
        return dict(zip(self.blocks.names, self.selections, strict=True))

    def _stop(self, selections: Sequence[Selection], stops: list[Stop]) -> Stop:
        """The last of the hypotheses' stops. With none, that of the leaderboard or the tables of scores."""
        if stops:
            return last_of(stops)
        if self.protocol.describe.leaderboard:
            return find_stop(selections[-1], self._every_game)
        return last_of([self._stop_of_a_table(selection) for selection in selections])

    def _stop_of_a_table(self, selection: Selection) -> Stop:
        # A forecaster who first appears after the stop must not reopen it.
        for limit in (
            ScoreTable(selection.block, len(self.sample.games)).arrivals() if self.protocol.stop.games else ()
        ):
            if (stop := find_stop(ScoreTable(selection.block, limit).selection, self._every_game)).at_a_game:
                return stop
        return find_stop(selection, self._every_game)

    @cached_property
    def stop(self) -> Stop:
        return self._stop(self.selections, [test.stop for test in self.tests.values()])

    @cached_property
    def tables(self) -> list[ScoreTable]:
        return [ScoreTable(block, self.stop.limit) for block in self.blocks.used]

    @property
    def finished(self) -> bool:
        """Whether it has stopped, and the rest of its page awaits no result that would make a correction."""
        selections = [*(table.selection for table in self.tables), *self.selections]
        rest = (selection for selection in selections if not isinstance(selection, Pairing))
        return (
            self.stop.reached
            and all(frontier(selection, self._every_game) >= self.stop.limit for selection in rest)
            and all(finding["verdict"] != "pending" for finding in self.findings.values())
        )

    @cached_property
    def unmatched(self) -> pl.DataFrame:
        return unmatched(self.block, list(self.protocol.forecasters), self.protocol.sample.markets, self.stop)

    def started_by(self, moment: int) -> int:
        """The sample's games that had started by then, with any that were moved out of it afterwards."""
        promised = [played for played in self.sample.as_promised() if self.sample.counts(played)]
        return len({played.game for played in [*self.block.games, *promised] if played.earliest <= moment})

    def analysis(self) -> Analysis:
        block, limit = self.block, self.stop.limit
        tables = [table.selection for table in self.tables]
        chances = [table for table in self.tables if not isinstance(table.block, NumberBlock)] or [
            ScoreTable(block, 0)
        ]
        numbers = [describe_numbers(table) for table in self.tables if isinstance(table.block, NumberBlock)]

        def scored_in(selections: Sequence[Selection]) -> Integers:
            return np.concatenate(
                [
                    selection.block.questions.g[selection.scored & selection.before(limit)]
                    for selection in selections
                ]
            )

        # A table can hold games that no hypothesis scored, as when a forecaster has no rows at all.
        scored = scored_in(self.selections if self.tests else [*self.selections, *tables])
        accounting, reasons = None, list[Reason]()
        if not self.tests:
            selections = self.selections[-1:] if self.protocol.describe.leaderboard else tables
            keys = [key for selection in selections for key in selection.compared]
            gaps = np.concatenate(
                [selection.gap[selection.asked & selection.before(limit)] for selection in selections]
            )
            accounting, reasons = account(
                gaps, unmatched(block, keys, self.protocol.sample.markets, self.stop)
            )
        return Analysis(
            finished=self.finished,
            progress=Progress(
                started=block.count(np.flatnonzero(block.begun[:limit])), scored=block.count(scored)
            ),
            period=period(block, scored_in([*self.selections, *tables])),
            scores=scores([(table, np.flatnonzero(table.scored)) for table in chances]),
            hypotheses=self.findings,
            accounting=accounting,
            reasons=reasons,
            impossible_quotes=impossible_quotes([*self.selections, *tables], limit),
            describe=describe(chances, numbers[0] if numbers else {}),
            leaderboard=self._leaderboard(),
            after_start=self._after_start(),
            lost=[batch.n for batch in lost_entries(self.sealed, block.last_start(limit))],
            redated=self._redated(),
            evidence=evidence([*self.selections, *tables], limit, self.frozen_in),
        )

    def _leaderboard(self) -> list[Service]:
        wanted, services = self.protocol.describe.leaderboard, self.selections[-1].block
        if not (wanted and isinstance(services, Services)):
            return []

        def without_overrides() -> tuple[Services, int] | None:
            other = self.without_overrides
            return (cast(Services, other.selections[-1].block), other.stop.limit) if other else None

        return leaderboard(services, wanted, self.stop.limit, self.unmatched, without_overrides)

    def _redated(self) -> list[int]:
        """The redated entries whose time could matter."""
        sealed = self.sealed
        misdated = [entry for entry in sealed.entries if entry.misdated and self.terms.forward]
        if not (misdated and self.frozen_in):
            return []
        name = as_kind(VersionEntry, sealed.entries[self.frozen_in - 1]).data["protocol"]
        return [
            entry.n
            for entry in misdated
            if (isinstance(entry, BatchEntry) and sealed.concerns(entry))
            or isinstance(entry, RetractEntry)
            or (isinstance(entry, VersionEntry | WithdrawEntry) and entry.data["protocol"] == name)
        ]

    def _after_start(self) -> list[AfterStart]:
        if not self.terms.forward:
            return []
        return after_start(
            self.selections,
            lambda games: blocks_of(self.sample, games).selections(),
            self.stop.limit,
            self.unmatched,
        )

    def next_change(self) -> int:
        """The next moment at which the figures could change with nothing new sealed."""
        terms = self.terms
        moments = [terms.ends - 1]
        if self.protocol.cluster == "day" and self.protocol.stop.sequential:
            moments.append(midnight(day_of(terms.now, terms.zone) + timedelta(days=1), terms.zone))
        for played in self.sample.candidates:
            moments += [
                played.closes,
                played.end + terms.grace,
                (played.timing.origin or NEVER) + terms.postponed + 1,
            ]
        return min((moment for moment in moments if moment > terms.now), default=NEVER)
