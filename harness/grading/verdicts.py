"""From trials to verdicts: the correction, and the guards that take a verdict back."""

from collections.abc import Callable
from functools import partial
from typing import cast

from harness.grading.accounting import account, period
from harness.grading.doubts import hides_questions
from harness.grading.trial import Trial
from harness.model.figures.findings import Comparison, Finding, MissingResults, Overrides, Verdict
from harness.model.result import differences
from harness.protocol.schema import Protocol
from harness.stats.verdicts import Assessment, Decision, decide

DECISIVE = ("supported", "contradicted")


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
    def decided(test: Callable[[Trial], Assessment], unfinished: Assessment | None = None) -> list[Decision]:
        found = [test(trial) if trial.stop.reached else unfinished for trial in trials.values()]
        return decide(found, protocol.correction, protocol.alpha)

    decisions = decided(lambda trial: trial.assessment)
    # The unfinished hypotheses may yet come in so strongly that the correction eases for the rest.
    eased = decided(lambda trial: trial.assessment, Assessment(protocol.stop.sequential, p=0.0))
    bounds = [decided(partial(Trial.bounded, worst=worst)) for worst in (False, True)]
    doubts = [decided(partial(Trial.doubting, worst=worst)) for worst in (False, True)]

    results = {}
    for index, (name, trial) in enumerate(trials.items()):
        results[name] = finding = _finding(trial, decisions[index])
        if trial.stop.reached:
            settled, (best, worst) = finding["verdict"], (side[index].verdict for side in bounds)
            if trial.open.any() or {best, worst} != {settled}:
                finding["missing_results"] = MissingResults(
                    questions=int(trial.open.sum()), settled=settled, best=best, worst=worst
                )
            _guard(finding, trial, {best, worst}, eased[index].verdict)
            _doubt(finding, trial, {side[index].verdict for side in doubts} - {best, worst})
    return results


def _finding(trial: Trial, decision: Decision) -> Finding:
    found, games = trial.assessment, trial.g[trial.scored]
    accounting, reasons = account(trial.contest.gap[trial.asked], trial.unmatched)
    finding = Finding(
        **comparison(found, trial.panel.count(games)),
        **trial.contest.details(trial.scored, trial.asked),
        p_adjusted=decision.p_adjusted,
        verdict=decision.verdict,
        because=decision.because,
        stopped=trial.stop.reached,
        period=period(trial.panel, games),
        plain_se=found.plain_se,
        guarded_se=found.guarded_se,
        effective_games=found.effective_games,
        coefficient=found.coefficient,
        coefficient_se=found.coefficient_se,
        accounting=accounting,
        reasons=reasons,
        missing_results=None,
        overrides=None,
        doubts=None,
        running=trial.running,
    )
    if trial.protocol.cluster != "game":
        finding["clusters"] = found.games
    return finding


def _guard(finding: Finding, trial: Trial, bounds: set[Verdict], eased: Verdict) -> None:
    """Take back a verdict that rests on something which the author could have chosen."""
    verdict = finding["verdict"]
    # Without overrides, no forecast is unmatched for the way that its game went.
    chosen = not trial.panel.terms.without_overrides
    if eased != verdict:
        finding.update({"verdict": "pending", "because": "other_hypotheses"})
    elif bounds != {verdict}:
        finding.update({"verdict": "inconclusive", "because": "missing_results"})
    elif verdict in DECISIVE and hides_questions(trial.contest, trial.stop.limit, trial.unmatched.height):
        finding.update({"verdict": "inconclusive", "because": "lost"})
    elif verdict == "supported" and chosen and trial.too_many_unmatched:
        finding.update({"verdict": "inconclusive", "because": "unmatched"})
    elif verdict != "contradicted" and trial.stop.cut_short:
        finding.update({"verdict": "inconclusive", "because": "withdrawn"})


def _doubt(finding: Finding, trial: Trial, others: set[Verdict]) -> None:
    """`others` are the further verdicts that the doubted questions could bring about."""
    if finding["verdict"] == "inconclusive":
        others &= {"contradicted"}
    if others and finding["verdict"] != "pending" and trial.doubted.any():
        finding["doubts"] = trial.doubted.counted(min(others))


def weaken(finding: Finding, without: Finding) -> None:
    """Make a verdict the weaker of itself and that of the same test without overrides."""
    figures = cast(
        Comparison, {key: value for key, value in without.items() if key in Comparison.__annotations__}
    )
    verdict, other = finding["verdict"], without["verdict"]
    if verdict == other:
        # A void can be hidden behind an override, such as a start moved to make its forecast late.
        finding["doubts"] = finding["doubts"] or without["doubts"]
    if verdict == "pending" or (verdict == other and not any(differences(figures, finding))):
        return
    finding["overrides"] = Overrides(verdict_with=verdict, verdict_without=other, without=figures)
    if verdict != other and (verdict in DECISIVE or other == "contradicted"):
        weaker: Verdict = "pending" if other == "pending" else "inconclusive"
        finding.update({"verdict": weaker, "because": "overrides", "doubts": None})
