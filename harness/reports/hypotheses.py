"""One hypothesis as a report shows it: how sure its figures are, their table and their small print."""

from collections.abc import Iterator
from dataclasses import dataclass

from harness.model import prose
from harness.model.figures.findings import Comparison, Finding
from harness.model.prose import counted, quoted
from harness.protocol import english
from harness.protocol.schema import Protocol
from harness.reports import gains
from harness.reports.charts.gains import mean_chart, profit_chart
from harness.reports.charts.running import running_chart
from harness.reports.frame import Chart
from harness.reports.notation import count, figure, interval, p_value, signed
from harness.reports.verdict import Stored, places, verdict_parts

# A reader who doubles the standard error would notice an interval this much wider.
_VISIBLY_WIDER = 1.1


@dataclass(frozen=True)
class Shown:
    name: str
    hypothesis: Stored
    finding: Finding
    question: str
    label: str
    sentence: str
    sureness: list[str]
    rows: list[tuple[str, str]]
    notes: list[str]
    chart: Chart | None
    profit_chart: Chart | None


def show(protocol: Protocol, name: str, finding: Finding, exploratory: bool) -> Shown:
    hypothesis = protocol.hypotheses[name].model_dump()
    band = f"{level(protocol)} band" + ", valid at every look" * protocol.stop.sequential
    return Shown(
        name,
        hypothesis,
        finding,
        english.hypothesis(protocol, name),
        *verdict_parts(finding, hypothesis, exploratory),
        sureness=list(_sureness(protocol, hypothesis, finding)),
        rows=list(_rows(protocol, hypothesis, finding)),
        notes=list(_notes(protocol, hypothesis, finding)),
        chart=(mean_chart if "bets" in finding else running_chart)(finding, hypothesis, band),
        profit_chart=profit_chart(finding),
    )


def level(protocol: Protocol) -> str:
    """Of a hypothesis's interval. Sequential tests share alpha between them."""
    tests = len(protocol.hypotheses) if protocol.stop.sequential else 1
    return prose.share(round(1 - protocol.alpha / tests, 4))


def span(comparison: Comparison, forecaster: str, against: str) -> str | None:
    """An interval told by whom it favours, which spares the reader its signs."""
    low, high, digits = comparison["low"], comparison["high"], places(comparison)
    if low is None or high is None:
        return None
    if low < 0 < high:
        return (
            f"from {figure(-low, digits)} in favour of {forecaster} "
            f"to {figure(high, digits)} in favour of {against}"
        )
    near, far = (figure(end, digits) for end in sorted((abs(low), abs(high))))
    return f"from {near} to {far} in favour of {forecaster if low < 0 else against}"


def _sureness(protocol: Protocol, hypothesis: Stored, finding: Finding) -> Iterator[str]:
    verdict, because = finding["verdict"], finding["because"]
    forecaster, against = quoted(hypothesis["forecaster"]), quoted(hypothesis["against"])
    if because == "identical":
        yield "With no difference on any question, there is nothing to test."
        return
    if hypothesis["expect"] == "adds_information":
        yield f"A weight of zero would mean that {forecaster} adds nothing to {against}."
        if verdict != "pending" and finding["p"] is not None:
            yield f"If so, a weight this far from zero would turn up {_how_often(finding['p'])}."
        if because == "chance":
            yield "That does not show that it adds nothing."
    elif "bets" in finding:
        yield from gains.gain_sureness(finding, hypothesis, level(protocol))
    elif told := span(finding, forecaster, against):
        opening = "For now, the" if verdict == "pending" else "The"
        yield f"{opening} {level(protocol)} interval for the true difference runs {told}."
        if because == "chance":
            yield "That rules out anything beyond those ends. It does not show that they are equally good."
    if because == "few_games":
        needed = prose.clusters_of(30, protocol.cluster)
        yield f"This sample can only describe: a verdict needs the evidence of {needed}."
    if because == "correction":
        yield "Alone, this test would have had a verdict. With several, each must clear a higher bar."
    if because == "unconfirmed":
        yield (
            "The interval alone would give a verdict, but a bet on each game in turn did not win enough to "
            "rule out forecasts that react to earlier results, or a rare large loss that has yet to come."
        )
    if both := finding.get("overrides"):
        yield (
            f"Entries sealed after the start changed facts that were already sealed. With them the test is "
            f"{both['verdict_with']}, and without them {both['verdict_without']}. The weaker one stands."
        )
    if because == "unmatched":
        yield "Over 5% of the forecasts match no game. They could hide losses, so the claim is not supported."
    if "bets" in finding and (lack := gains.lacking_closes(finding, hypothesis)):
        yield lack
    elif missing := finding["missing_results"]:
        # With none of its own missing, a test can still be moved through the correction for the others.
        what = counted(missing["questions"], "question") if missing["questions"] else "another hypothesis"
        if missing["settled"] == missing["best"] == missing["worst"]:
            yield f"Results are overdue for {what}, but the verdict is the same however they went."
        else:
            yield (
                f"Results are overdue for {what}. On the settled games the verdict is {missing['settled']}. "
                f"It is {missing['best']} with the missing ones at their best, "
                f"and {missing['worst']} at their worst."
            )


def _how_often(p: float) -> str:
    """
    >>> _how_often(0.031), _how_often(0.0004)
    ('about 3 times in 100', 'less than once in 100 times')
    """
    if p < 0.01:
        return "less than once in 100 times"
    return f"about {counted(round(p * 100), 'time')} in 100"


def _rows(protocol: Protocol, hypothesis: Stored, finding: Finding) -> Iterator[tuple[str, str]]:
    yield "Games", count(finding["games"])
    if "clusters" in finding:
        yield f"Clusters, by {protocol.cluster}", count(finding["clusters"])
    if finding["questions"] != finding["games"]:
        yield "Questions", count(finding["questions"])
    if "bets" in finding:
        yield from gains.gain_rows(finding, hypothesis, level(protocol))
    else:
        yield from _losses(protocol, hypothesis, finding)
    if finding["verdict"] != "pending" and finding["p"] is not None:
        yield (
            "p-value" + " of the weight" * (hypothesis["expect"] == "adds_information"),
            p_value(finding["p"]),
        )
        if len(protocol.hypotheses) > 1:
            yield f"p-value, corrected for {len(protocol.hypotheses)} tests", p_value(finding["p_adjusted"])


def _losses(protocol: Protocol, hypothesis: Stored, finding: Finding) -> Iterator[tuple[str, str]]:
    digits, score = places(finding), prose.score(hypothesis["score"])
    for key, value in ("forecaster", finding["forecaster_score"]), ("against", finding["against_score"]):
        yield f"{score[0].upper()}{score[1:]} of {quoted(hypothesis[key])}", figure(value, digits)
    yield "Difference", signed(finding["difference"], digits)
    if _clustered(protocol, finding):
        yield f"Standard error, clustered by {protocol.cluster}", figure(finding["se"], digits)
        yield "Plain standard error", figure(finding["plain_se"], digits)
    else:
        yield "Standard error", figure(finding["se"], digits)
    yield f"{level(protocol)} interval", interval(finding["low"], finding["high"], digits)
    if hypothesis["margin"] is not None:
        yield "Margin", f"{hypothesis['margin']:g}"
    if hypothesis["expect"] == "adds_information":
        yield f"Weight of {quoted(hypothesis['forecaster'])}", signed(finding["coefficient"], 3)
        yield "Standard error of the weight", figure(finding["coefficient_se"], 3)
    if both := finding.get("overrides"):
        without = both["without"]
        yield "Without the later changes: games", count(without["games"])
        yield "Without the later changes: difference", signed(without["difference"], digits)
        yield "Without the later changes: interval", interval(without["low"], without["high"], digits)


def _clustered(protocol: Protocol, finding: Finding) -> bool:
    return finding["questions"] > finding["games"] or protocol.cluster != "game"


def _notes(protocol: Protocol, hypothesis: Stored, finding: Finding) -> Iterator[str]:
    forecaster, against = quoted(hypothesis["forecaster"]), quoted(hypothesis["against"])
    if protocol.stop.sequential and finding["verdict"] in ("supported", "contradicted"):
        yield "A test that stops at its first strong evidence tends to flatter the verdict that it reached."
    if hypothesis["expect"] == "adds_information":
        yield (
            f"The verdict rests on the weight, not on the difference in score. The weight is how much of "
            f"{forecaster} a logistic regression mixes in when it already has {against}. A forecaster can "
            "lose on its own and still improve a mix."
        )
    if "bets" in finding:
        yield from gains.gain_notes(finding, hypothesis, protocol.priced[hypothesis["against"]].at)
    elif _clustered(protocol, finding):
        yield (
            f"The questions of one {protocol.cluster} tend to go right or wrong together. The plain standard "
            "error ignores that, and is shown only for comparison. The clustered one allows for it."
        )
    if why := _why_wider(protocol, finding):
        yield f"The interval is wider than two standard errors each way, because {prose.listing(why)}."


def _why_wider(protocol: Protocol, finding: Finding) -> list[str]:
    se, low, high = finding["se"], finding["low"], finding["high"]
    if not se or low is None or high is None or high - low <= 4 * se * _VISIBLY_WIDER:
        return []
    if protocol.stop.sequential:
        return ["it has to hold however often anyone looks"]
    effective, guarded = finding["effective_games"] or 0, finding["guarded_se"] or se
    causes = {
        "it guards against long shots that have not yet come in, and against a few games that carry much "
        "of the weight": guarded > se * 1.02,
        f"the evidence amounts to only {prose.clusters_of(round(effective), protocol.cluster)}": effective
        < 30,
        f"it is a {level(protocol)} interval": protocol.alpha < 0.05,
    }
    return [cause for cause, applies in causes.items() if applies]
