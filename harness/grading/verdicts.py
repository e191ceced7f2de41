"""From tests to verdicts: the correction, and the guards that take a verdict back."""

from collections.abc import Callable
from functools import partial
from typing import cast

from harness.grading.accounting import account, period
from harness.grading.doubts import hides_questions
from harness.grading.hypothesis import HypothesisTest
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


def findings(protocol: Protocol, tests: dict[str, HypothesisTest]) -> dict[str, Finding]:
    def decided(
        assessed: Callable[[HypothesisTest], Assessment], unfinished: Assessment | None = None
    ) -> list[Decision]:
        found = [assessed(test) if test.stop.reached else unfinished for test in tests.values()]
        return decide(found, protocol.correction, protocol.alpha)

    decisions = decided(lambda test: test.assessment)
    # The unfinished hypotheses may yet come in so strongly that the correction eases for the rest.
    eased = decided(lambda test: test.assessment, Assessment(protocol.stop.sequential, p=0.0))
    bounds = [decided(partial(HypothesisTest.bounded, worst=worst)) for worst in (False, True)]
    doubts = [decided(partial(HypothesisTest.doubting, worst=worst)) for worst in (False, True)]

    results = {}
    for index, (name, test) in enumerate(tests.items()):
        results[name] = finding = _finding(test, decisions[index])
        if test.stop.reached:
            settled, (best, worst) = finding["verdict"], (side[index].verdict for side in bounds)
            if test.open.any() or {best, worst} != {settled}:
                finding["missing_results"] = MissingResults(
                    questions=int(test.open.sum()), settled=settled, best=best, worst=worst
                )
            _guard(finding, test, {best, worst}, eased[index].verdict)
            _doubt(finding, test, {side[index].verdict for side in doubts} - {best, worst})
    return results


def _finding(test: HypothesisTest, decision: Decision) -> Finding:
    found, games = test.assessment, test.g[test.scored]
    accounting, reasons = account(test.pairing.gap[test.asked], test.unmatched)
    finding = Finding(
        **comparison(found, test.block.count(games)),
        **test.pairing.details(test.scored, test.asked),
        p_adjusted=decision.p_adjusted,
        verdict=decision.verdict,
        because=decision.because,
        stopped=test.stop.reached,
        period=period(test.block, games),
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
        running=test.running,
    )
    if test.protocol.cluster != "game":
        finding["clusters"] = found.games
    return finding


def _guard(finding: Finding, test: HypothesisTest, bounds: set[Verdict], eased: Verdict) -> None:
    """Take back a verdict that rests on something which the author could have chosen."""
    verdict = finding["verdict"]
    # Without overrides, no forecast is unmatched for the way that its game went.
    chosen = not test.block.terms.without_overrides
    if eased != verdict:
        finding.update({"verdict": "pending", "because": "other_hypotheses"})
    elif bounds != {verdict}:
        finding.update({"verdict": "inconclusive", "because": "missing_results"})
    elif verdict in DECISIVE and hides_questions(test.pairing, test.stop.limit, test.unmatched.height):
        finding.update({"verdict": "inconclusive", "because": "lost"})
    elif verdict == "supported" and chosen and test.too_many_unmatched:
        finding.update({"verdict": "inconclusive", "because": "unmatched"})
    elif verdict != "contradicted" and test.stop.cut_short:
        finding.update({"verdict": "inconclusive", "because": "withdrawn"})


def _doubt(finding: Finding, test: HypothesisTest, others: set[Verdict]) -> None:
    """`others` are the further verdicts that the doubted questions could bring about."""
    if finding["verdict"] == "inconclusive":
        others &= {"contradicted"}
    if others and finding["verdict"] != "pending" and test.doubted.any():
        finding["doubts"] = test.doubted.counted(min(others))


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
