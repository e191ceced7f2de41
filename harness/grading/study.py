"""One version of a protocol, run on the ledger: everything from its sample to its figures."""

from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from harness.figures import AfterStart, Analysis, Progress, Reason, Service
from harness.grading.accounting import account, period, unmatched
from harness.grading.after_start import after_start
from harness.grading.contest import Contest, contest
from harness.grading.describe import describe
from harness.grading.evidence import evidence
from harness.grading.findings import Trial, findings
from harness.grading.leaderboard import Services, leaderboard
from harness.grading.moments import NEVER, day_of, midnight
from harness.grading.panel import Panel
from harness.grading.sample import Sample
from harness.grading.sealed import Sealed
from harness.grading.stop import Stop, find_stop, frontier
from harness.grading.table import Table
from harness.grading.view import View
from harness.protocol.forecasters import Favourite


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
        return {name: Trial(view) for name, view in self.named_views.items() if isinstance(view, Contest)}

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
        return self.stop.reached and all(frontier(view, self._every_game) >= self.stop.limit for view in rest)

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
        scored = np.unique(np.concatenate(games[:-1] if self.trials else games))
        accounting, reasons = None, list[Reason]()
        if not self.trials:
            view = self.views[-1] if self.protocol.describe.leaderboard else table.view
            lost = unmatched(panel, view.company, self.protocol.sample.markets, self.stop)
            accounting, reasons = account(view.gap[view.asked & view.before(limit)], lost)
        return Analysis(
            finished=self.finished,
            progress=Progress(started=int(panel.begun[:limit].sum()), scored=len(scored)),
            period=period(panel, np.concatenate(games)),
            scores=table.scores(np.flatnonzero(table.scored)),
            hypotheses=findings(self.protocol, self.trials),
            accounting=accounting,
            reasons=reasons,
            describe=describe(table),
            leaderboard=self._leaderboard(),
            after_start=self._after_start(),
            evidence=evidence([*self.views, table.view], limit, self.frozen_in),
        )

    def _leaderboard(self) -> list[Service]:
        wanted, services = self.protocol.describe.leaderboard, self.views[-1].panel
        if not (wanted and isinstance(services, Services)):
            return []
        return leaderboard(services, wanted, self.stop.limit, self.unmatched)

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
