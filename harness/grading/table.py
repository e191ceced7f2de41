"""All the forecasters side by side, on the questions that they have in common."""

from functools import cached_property

import numpy as np

from harness.model.arrays import Flags, Floats, Integers
from harness.model.figures.description import Scores
from harness.model.gaps import Gap
from harness.model.instants import SECOND
from harness.protocol.forecasters import Favourite
from harness.questions.derived import favoured, together
from harness.questions.panel import Company, Panel
from harness.questions.view import View
from harness.stats.losses import losses


def company_of(panel: Panel, key: str) -> Company:
    """Those that a forecaster is compared with, or all the others if no hypothesis names it."""
    protocol = panel.protocol
    pairs = ((hypothesis.forecaster, hypothesis.against) for hypothesis in protocol.hypotheses.values())
    met = [name for names in pairs if key in protocol.sources(*names) for name in names]
    return tuple(dict.fromkeys(met or protocol.named))


class Table:
    def __init__(self, panel: Panel, limit: int) -> None:
        self.panel = panel
        questions = panel.questions
        self.answers = {key: panel.answer(key, company_of(panel, key)) for key in panel.protocol.named}
        asked = panel.asked(tuple(self.answers)) & (questions.g < limit) & bool(self.answers)
        # A forecaster with nothing to say in a market stands aside there, and does not empty it for the rest.
        self.takes_part: dict[str, Flags] = {key: np.zeros(questions.count, bool) for key in self.answers}
        common = questions.blank(Gap.NO_FORECAST)
        for market in panel.protocol.sample.markets if self.answers else ():
            rows = questions.of(market)
            present = [key for key, a in self.answers.items() if (a.gap[rows & asked] == Gap.NONE).any()]
            for key in present:
                self.takes_part[key] |= rows
            shared = together([self.answers[key] for key in present or self.answers])
            for name in ("gap", "at", "entry", "late", "awaited"):
                getattr(common, name)[rows] = getattr(shared, name)[rows]
        self.view = View(panel, tuple(self.answers), asked, common)
        self.scored = self.view.scored

    def arrivals(self) -> list[int]:
        """Each game at which a forecaster first answers in a market."""
        questions, markets = self.panel.questions, self.panel.protocol.sample.markets
        answered = (
            questions.g[questions.of(m) & (a.gap == Gap.NONE)] for m in markets for a in self.answers.values()
        )
        return sorted({int(games.min()) for games in answered if len(games)})

    @cached_property
    def losses(self) -> dict[str, dict[str, Floats]]:
        """By forecaster, then score: a loss for each question, NaN where it is not scored."""
        found: dict[str, dict[str, Floats]] = {}
        outcome, partial = self.panel.settled.outcome, self.panel.questions.partial
        for key, answer in self.answers.items():
            rows = self.scored & self.takes_part[key]
            found[key] = {score: np.full(len(rows), np.nan) for score in ("brier", "log")}
            for score, values in found[key].items():
                values[rows] = losses(score, answer.prob[rows], outcome[rows], partial[rows])
        return found

    def scores(self, among: Integers) -> dict[str, Scores]:
        """Each forecaster's mean losses on some of the scored questions."""
        return {key: self._scores(key, among[self.takes_part[key][among]]) for key in self.answers}

    def _scores(self, key: str, rows: Integers) -> Scores:
        g, answer = self.panel.questions.g[rows], self.answers[key]
        ahead = (self.panel.start[g] - answer.at[rows]) / SECOND
        scores = Scores(
            questions=len(rows),
            games=self.panel.count(g),
            brier=mean(self.losses[key]["brier"][rows]),
            log=mean(self.losses[key]["log"][rows]),
            lead=None if np.isnan(ahead).all() else float(np.nanmedian(ahead)),
        )
        spec = self.panel.protocol.forecasters[key]
        if isinstance(spec, Favourite) and spec.rate is None:
            scores["rates"] = self._rates(key, spec, rows)
        return scores

    def _rates(self, key: str, spec: Favourite, rows: Integers) -> dict[str, float]:
        source = self.panel.answer(spec.of, company_of(self.panel, key))
        rows = rows[favoured(source)[rows].any(axis=1)]
        names = self.panel.column("league")
        if len(self.panel.protocol.sample.markets) > 1:
            names += " " + self.panel.column("market")
        return dict(
            sorted(zip(names.gather(rows), self.panel.favourite_rates(source)[rows].tolist(), strict=True))
        )


def mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None
