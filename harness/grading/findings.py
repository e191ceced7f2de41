"""From contests to verdicts: the stop, the test, the correction and the guards on a verdict."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from harness.arrays import Flags
from harness.figures import Comparison, Finding, MissingResults, RunningPoint, Verdict
from harness.grading.accounting import account, period, unmatched
from harness.grading.contest import Contest
from harness.grading.stop import Stop, find_stop, nth_game
from harness.protocol.model import Protocol
from harness.stats.losses import Paired
from harness.stats.paired import running
from harness.stats.verdicts import Assessment, assess, decide

MOST_UNMATCHED = 0.05


class Trial:
    """One contest, taken as far as its stop allows."""

    def __init__(self, contest: Contest) -> None:
        self.contest, self.panel = contest, contest.panel
        self.protocol, self.g = self.panel.protocol, self.panel.questions.g
        self.sequential = self.protocol.stop.sequential
        crossing = (lambda rows: self._assess(contest.paired(rows)).crossing) if self.sequential else None
        self.stop: Stop = find_stop(contest, contest.games, crossing)
        within = contest.before(self.stop.limit)
        self.asked, self.scored, self.open = (
            contest.asked & within,
            contest.scored & within,
            contest.open & within,
        )

    @cached_property
    def paired(self) -> Paired:
        return self.contest.paired(self.scored)

    @cached_property
    def running(self) -> list[RunningPoint]:
        alpha = self.protocol.alpha / (len(self.protocol.hypotheses) if self.sequential else 1)
        points = running(self.paired, alpha, self.sequential)
        _, sizes = np.unique(self.panel.cluster[np.unique(self.g[self.scored])], return_counts=True)
        games = sizes.cumsum()
        return [point | {"games": int(games[point["games"] - 1])} for point in points]

    @cached_property
    def assessment(self) -> Assessment:
        found = self._assess(self.paired)
        if found.crossing and not self.stop.reached:
            # It crossed only by leaving out a game that is still open, so it has not crossed.
            last = self.running[-1]
            return replace(self._assess(self.paired, False), low=last["low"], high=last["high"], p=None)
        return found

    def bounded(self, worst: bool) -> Assessment:
        """The test as it would stand with every open question at its worst, or at its best."""
        if not self.open.any():
            return self.assessment
        rows: Flags = self.scored | self.open
        limit = nth_game(self.g[rows], self.protocol.stop.games) or self.stop.limit
        return self._assess(self.contest.filled(rows & (self.g < limit), worst))

    @cached_property
    def unmatched(self) -> pl.DataFrame:
        hypothesis = self.contest.hypothesis
        markets = hypothesis.markets or self.protocol.sample.markets
        return unmatched(self.panel, self.contest.company, markets, self.stop)

    @property
    def too_many_unmatched(self) -> bool:
        company = self.contest.company
        for key, spec in self.protocol.sources(*company).items():
            source = spec.of if spec.kind == "summed" else key
            if source in self.protocol.submitted:
                lost = (self.unmatched["who"] == self.protocol.submitted[source].lower()).sum()
                found = (self.panel.answer(key, company).posed & self.asked).sum()
                if found and lost > MOST_UNMATCHED * (lost + found):
                    return True
        return False

    def _assess(self, paired: Paired, sequential: bool = True) -> Assessment:
        hypothesis, protocol = self.contest.hypothesis, self.protocol
        sequential &= self.sequential
        return assess(
            paired, hypothesis.expect, hypothesis.margin, protocol.alpha, sequential, len(protocol.hypotheses)
        )


def comparison(found: Assessment, games: int) -> Comparison:
    return Comparison(
        questions=found.questions,
        games=games,
        forecaster_score=found.forecaster_score,
        against_score=found.against_score,
        difference=found.difference,
        se=found.se,
        low=found.low,
        high=found.high,
        p=found.p,
    )


def findings(protocol: Protocol, trials: dict[str, Trial]) -> dict[str, Finding]:
    def verdicts(assessments: list[Assessment | None]) -> list[Verdict]:
        return [decision.verdict for decision in decide(assessments, protocol.correction, protocol.alpha)]

    done = [trial.assessment if trial.stop.reached else None for trial in trials.values()]
    decisions = decide(done, protocol.correction, protocol.alpha)
    best, worst = (
        verdicts([trial.bounded(side) if trial.stop.reached else None for trial in trials.values()])
        for side in (False, True)
    )
    # The unfinished hypotheses may yet come in so strongly that the correction eases for the rest.
    eased = verdicts([found or Assessment(protocol.stop.sequential, p=0.0) for found in done])

    results = {}
    for index, (name, trial) in enumerate(trials.items()):
        found, decision = trial.assessment, decisions[index]
        accounting, reasons = account(trial.contest.gap[trial.asked], trial.unmatched)
        finding = Finding(
            **comparison(found, len(np.unique(trial.g[trial.scored]))),
            p_adjusted=decision.p_adjusted,
            verdict=decision.verdict,
            because=decision.because,
            stopped=trial.stop.reached,
            period=period(trial.panel, trial.g[trial.scored]),
            plain_se=found.plain_se,
            guarded_se=found.guarded_se,
            effective_games=found.effective_games,
            coefficient=found.coefficient,
            coefficient_se=found.coefficient_se,
            accounting=accounting,
            reasons=reasons,
            missing_results=None,
            running=trial.running,
        )
        if trial.stop.reached:
            if trial.open.any() or {best[index], worst[index]} != {decision.verdict}:
                finding["missing_results"] = MissingResults(
                    questions=int(trial.open.sum()),
                    settled=decision.verdict,
                    best=best[index],
                    worst=worst[index],
                )
            _guard(finding, trial, {best[index], worst[index]}, eased[index])
        results[name] = finding
    return results


def _guard(finding: Finding, trial: Trial, bounds: set[Verdict], eased: Verdict) -> None:
    """Take back a verdict that rests on something which the author could have chosen."""
    verdict = finding["verdict"]
    if eased != verdict:
        finding.update({"verdict": "pending", "because": "other_hypotheses"})
    elif bounds != {verdict}:
        finding.update({"verdict": "inconclusive", "because": "missing_results"})
    elif verdict == "supported" and trial.too_many_unmatched:
        finding.update({"verdict": "inconclusive", "because": "unmatched"})
    elif verdict != "contradicted" and trial.stop.cut_short:
        finding.update({"verdict": "inconclusive", "because": "withdrawn"})
