"""One version of a protocol, run on the ledger: everything from its sample to its figures."""

from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from harness.grading.accounting import account, impossible_quotes, period, unmatched
from harness.grading.after_start import after_start
from harness.grading.contest import Contest, contest
from harness.grading.describe import describe
from harness.grading.evidence import evidence
from harness.grading.leaderboard import leaderboard
from harness.grading.services import Services
from harness.grading.stop import Stop, find_stop, frontier
from harness.grading.table import Table
from harness.grading.trial import Trial
from harness.grading.verdicts import findings, weaken
from harness.matching.match import links
from harness.matching.sample import Sample
from harness.matching.sealed import Sealed
from harness.model.figures.findings import Finding, Reason
from harness.model.figures.grading import AfterStart, Analysis, Progress
from harness.model.figures.services import Service
from harness.model.instants import NEVER, day_of, midnight
from harness.model.tables import REFERENCE
from harness.protocol.forecasters import Favourite
from harness.questions.lost import lost_entries
from harness.questions.panel import Panel
from harness.questions.view import View


class Study:
    def __init__(self, sealed: Sealed, frozen_in: int = 0) -> None:
        """`frozen_in` is the entry that froze this version."""
        self.sealed, self.frozen_in = sealed, frozen_in
        self.terms, self.protocol = sealed.terms, sealed.terms.protocol
        self.sample = Sample(sealed)
        self.panel = Panel(self.sample, self.sample.games)
        self._every_game = np.ones(len(self.panel.games), bool)

    @cached_property
    def views(self) -> list[View]:
        if any(
            isinstance(spec, Favourite) and spec.rate is None for spec in self.protocol.forecasters.values()
        ):
            # The stop does not depend on an in-sample rate, and games after the stop must not move it.
            views = self._views(self.panel)
            self.panel.rated_games = self._stop(
                views, [Trial(v).stop for v in views if isinstance(v, Contest)]
            ).limit
        return self._views(self.panel)

    @cached_property
    def trials(self) -> dict[str, Trial]:
        views, planned = self.named_views.items(), self.terms.planned
        return {name: Trial(view, planned.get(name)) for name, view in views if isinstance(view, Contest)}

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
        terms = replace(self.terms, without_overrides=True)
        other = Study(Sealed(sealed.ledger, sealed.entries, terms, sealed.cache), self.frozen_in)
        if not any(view.panel.settled.contested.any() for view in self.views) and self._same_rows(
            other.sample
        ):
            return None
        waiting = {
            view.panel.games[g].order for view in self.views for g in set(view.panel.questions.g[view.open])
        }
        other.panel.awaited[:] = [played.order in waiting for played in other.panel.games]
        return other

    def _same_rows(self, other: Sample) -> bool:
        """Whether another sample has the same games, names and results, and gives each row the same game."""
        first = min((played.earliest for played in self.sample.candidates), default=NEVER)
        return (
            self.sample.games == other.games
            and not self.sealed.aliased_since(first)
            and not self.protocol.uses_an_archive
            and all(
                links(found.select(*REFERENCE), other.schedule, other.sealed, table).equals(found)
                for table, frames in self.sample.references.items()
                for found in frames
                if table != "results"
            )
        )

    @property
    def named_views(self) -> dict[str, View]:
        names = [*self.protocol.hypotheses] or ["all forecasters"] * bool(self.protocol.named)
        return dict(zip([*names, "the leaderboard"], self.views, strict=False))

    def _views(self, panel: Panel) -> list[View]:
        """A contest for each hypothesis, or else the table of scores; then any leaderboard's picks."""
        views: list[View] = [contest(panel, claim) for claim in self.protocol.hypotheses.values()]
        if not views and self.protocol.named:
            views.append(Table(panel, len(panel.games)).view)
        if self.protocol.describe.leaderboard:
            views.append(Services(self.sample, panel.games).view)
        return views

    def _stop(self, views: list[View], stops: list[Stop]) -> Stop:
        """The last of the hypotheses' stops. With none, that of the leaderboard or the table of scores."""
        if stops:
            limit, reached = max(stop.limit for stop in stops), all(stop.reached for stop in stops)
            return Stop(limit, reached, at_a_game=all(stop.at_a_game for stop in stops))
        if self.protocol.stop.games and not self.protocol.describe.leaderboard:
            # A forecaster who first appears after the stop must not reopen it.
            for limit in Table(self.panel, len(self.panel.games)).arrivals():
                if (stop := find_stop(Table(self.panel, limit).view, self._every_game)).at_a_game:
                    return stop
        return find_stop(views[-1], self._every_game)

    @cached_property
    def stop(self) -> Stop:
        return self._stop(self.views, [trial.stop for trial in self.trials.values()])

    @cached_property
    def table(self) -> Table:
        return Table(self.panel, self.stop.limit)

    @property
    def finished(self) -> bool:
        """Whether it has stopped, and the rest of its page awaits no result that would make a correction."""
        rest = [view for view in (self.table.view, self.views[-1]) if not isinstance(view, Contest)]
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
        panel, table, limit = self.panel, self.table, self.stop.limit
        games = [
            view.panel.questions.g[view.scored & view.before(limit)] for view in [*self.views, table.view]
        ]
        # The table can hold games that no hypothesis scored, as when a forecaster has no rows at all.
        scored = np.concatenate(games[:-1] if self.trials else games)
        accounting, reasons = None, list[Reason]()
        if not self.trials:
            view = self.views[-1] if self.protocol.describe.leaderboard else table.view
            lost = unmatched(panel, view.company, self.protocol.sample.markets, self.stop)
            accounting, reasons = account(view.gap[view.asked & view.before(limit)], lost)
        return Analysis(
            finished=self.finished,
            progress=Progress(
                started=panel.count(np.flatnonzero(panel.begun[:limit])), scored=panel.count(scored)
            ),
            period=period(panel, np.concatenate(games)),
            scores=table.scores(np.flatnonzero(table.scored)),
            hypotheses=self.findings,
            accounting=accounting,
            reasons=reasons,
            impossible_quotes=impossible_quotes([*self.views, table.view], limit),
            describe=describe(table),
            leaderboard=self._leaderboard(),
            after_start=self._after_start(),
            lost=[batch.n for batch in lost_entries(self.sealed, panel.last_start(limit))],
            redated=self._redated(),
            evidence=evidence([*self.views, table.view], limit, self.frozen_in),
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
        name = misdated and sealed.entries[self.frozen_in - 1].data.get("protocol")
        return [
            entry.n
            for entry in misdated
            if (entry.kind == "batch" and sealed.concerns(entry))
            or entry.kind == "retract"
            or (entry.kind != "grading" and entry.data.get("protocol") == name)
        ]

    def _after_start(self) -> list[AfterStart]:
        if not self.terms.forward:
            return []
        return after_start(
            self.views, lambda games: self._views(Panel(self.sample, games)), self.stop.limit, self.unmatched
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
                played.start + terms.grace,
                (played.timing.origin or NEVER) + terms.postponed + 1,
            ]
        return min((moment for moment in moments if moment > terms.now), default=NEVER)
