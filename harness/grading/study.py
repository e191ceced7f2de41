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
from harness.grading.describe import describe
from harness.grading.describe_numbers import describe_numbers
from harness.grading.evidence import evidence
from harness.grading.leaderboard import leaderboard
from harness.grading.pairing import Pairing
from harness.grading.panels import Panels, panels_of
from harness.grading.services import Services
from harness.grading.stop import Stop, find_stop, frontier, last_of
from harness.grading.table import Table, scores
from harness.grading.trial import Trial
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
from harness.questions.lost import lost_entries
from harness.questions.numbers import NumberPanel
from harness.questions.panel import Panel
from harness.questions.view import View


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
        self._panels = panels_of(self.sample, games, waits)

    @property
    def panel(self) -> Panel:
        return self._panels.outcomes

    @cached_property
    def panels(self) -> Panels:
        specs = self.protocol.forecasters.values()
        if not any(isinstance(spec, Favourite) and spec.rate is None for spec in specs):
            return self._panels
        # The stop does not depend on an in-sample rate, and games after the stop must not move it.
        views = self._panels.views()
        stops = [Trial(view).stop for view in views if isinstance(view, Pairing)]
        return self._panels.rated_on(self._stop(views, stops).limit)

    @cached_property
    def views(self) -> list[View]:
        return self.panels.views()

    @cached_property
    def trials(self) -> dict[str, Trial]:
        views = zip(self.protocol.hypotheses, self.views, strict=False)
        return {name: Trial(cast(Pairing, view), self.terms.planned.get(name)) for name, view in views}

    @cached_property
    def findings(self) -> dict[str, Finding]:
        found = findings(self.protocol, self.trials)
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
            view.panel.games[g].order for view in self.views for g in set(view.panel.questions.g[view.open])
        }
        terms = replace(self.terms, without_overrides=True)
        other = Study(Sealed(sealed.ledger, sealed.entries, terms, sealed.cache), self.frozen_in, waiting)
        contested = any(view.panel.settled.contested.any() for view in self.views)
        return other if contested or not self.sample.agrees_with(other.sample) else None

    @property
    def named_views(self) -> dict[str, View]:
        return dict(zip(self.panels.names, self.views, strict=True))

    def _stop(self, views: Sequence[View], stops: list[Stop]) -> Stop:
        """The last of the hypotheses' stops. With none, that of the leaderboard or the tables of scores."""
        if stops:
            return last_of(stops)
        if self.protocol.describe.leaderboard:
            return find_stop(views[-1], self._every_game)
        return last_of([self._stop_of_a_table(view) for view in views])

    def _stop_of_a_table(self, view: View) -> Stop:
        # A forecaster who first appears after the stop must not reopen it.
        for limit in Table(view.panel, len(self.sample.games)).arrivals() if self.protocol.stop.games else ():
            if (stop := find_stop(Table(view.panel, limit).view, self._every_game)).at_a_game:
                return stop
        return find_stop(view, self._every_game)

    @cached_property
    def stop(self) -> Stop:
        return self._stop(self.views, [trial.stop for trial in self.trials.values()])

    @cached_property
    def tables(self) -> list[Table]:
        return [Table(panel, self.stop.limit) for panel in self.panels.used]

    @property
    def finished(self) -> bool:
        """Whether it has stopped, and the rest of its page awaits no result that would make a correction."""
        views = [*(table.view for table in self.tables), *self.views]
        rest = (view for view in views if not isinstance(view, Pairing))
        return (
            self.stop.reached
            and all(frontier(view, self._every_game) >= self.stop.limit for view in rest)
            and all(finding["verdict"] != "pending" for finding in self.findings.values())
        )

    @cached_property
    def unmatched(self) -> pl.DataFrame:
        return unmatched(self.panel, list(self.protocol.forecasters), self.protocol.sample.markets, self.stop)

    def started_by(self, moment: int) -> int:
        """The sample's games that had started by then, with any that were moved out of it afterwards."""
        promised = [played for played in self.sample.as_promised() if self.sample.counts(played)]
        return len({played.game for played in [*self.panel.games, *promised] if played.earliest <= moment})

    def analysis(self) -> Analysis:
        panel, limit = self.panel, self.stop.limit
        tables = [table.view for table in self.tables]
        chances = [table for table in self.tables if not isinstance(table.panel, NumberPanel)] or [
            Table(panel, 0)
        ]
        numbers = [describe_numbers(table) for table in self.tables if isinstance(table.panel, NumberPanel)]

        def scored_in(views: Sequence[View]) -> Integers:
            return np.concatenate(
                [view.panel.questions.g[view.scored & view.before(limit)] for view in views]
            )

        # A table can hold games that no hypothesis scored, as when a forecaster has no rows at all.
        scored = scored_in(self.views if self.trials else [*self.views, *tables])
        accounting, reasons = None, list[Reason]()
        if not self.trials:
            views = self.views[-1:] if self.protocol.describe.leaderboard else tables
            keys = [key for view in views for key in view.company]
            gaps = np.concatenate([view.gap[view.asked & view.before(limit)] for view in views])
            accounting, reasons = account(
                gaps, unmatched(panel, keys, self.protocol.sample.markets, self.stop)
            )
        return Analysis(
            finished=self.finished,
            progress=Progress(
                started=panel.count(np.flatnonzero(panel.begun[:limit])), scored=panel.count(scored)
            ),
            period=period(panel, scored_in([*self.views, *tables])),
            scores=scores([(table, np.flatnonzero(table.scored)) for table in chances]),
            hypotheses=self.findings,
            accounting=accounting,
            reasons=reasons,
            impossible_quotes=impossible_quotes([*self.views, *tables], limit),
            describe=describe(chances, numbers[0] if numbers else {}),
            leaderboard=self._leaderboard(),
            after_start=self._after_start(),
            lost=[batch.n for batch in lost_entries(self.sealed, panel.last_start(limit))],
            redated=self._redated(),
            evidence=evidence([*self.views, *tables], limit, self.frozen_in),
        )

    def _leaderboard(self) -> list[Service]:
        wanted, services = self.protocol.describe.leaderboard, self.views[-1].panel
        if not (wanted and isinstance(services, Services)):
            return []

        def without_overrides() -> tuple[Services, int] | None:
            other = self.without_overrides
            return (cast(Services, other.views[-1].panel), other.stop.limit) if other else None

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
            self.views, lambda games: panels_of(self.sample, games).views(), self.stop.limit, self.unmatched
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
