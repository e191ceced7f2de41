"""A grading in a sentence, as plain text. Protocols come as their stored JSON, which needs no validator."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from harness.model import prose
from harness.model.figures.findings import Comparison, Doubts, Finding
from harness.model.figures.grading import Analysis, Grading
from harness.model.prose import counted, listing, quoted
from harness.model.times import duration
from harness.reports.gains import gain_sentence
from harness.reports.notation import figure, places_apart, places_for, signed

Stored = dict[str, Any]

# What each verdict says of the two forecasters, where the direction of the difference is not enough.
_FINDINGS = {
    ("no_worse", "supported"): "{forecaster} is no worse than {against}, within the margin of {margin:g}",
    ("no_worse", "contradicted"): "{forecaster} trails {against} by more than the margin of {margin:g}",
    ("equivalent", "supported"): "{forecaster} and {against} are within the margin of {margin:g}",
    ("equivalent", "contradicted"): "{forecaster} and {against} differ by more than the margin of {margin:g}",
    ("adds_information", "supported"): "{forecaster} adds information to {against}",
    ("adds_information", "contradicted"): "{forecaster} points the wrong way where it departs from {against}",
}
_BECAUSE = {
    "correction": "which is not enough once the other hypotheses are allowed for",
    "unconfirmed": "but the confirming bet did not bear it out",
    "lost": "but a batch that is lost could have held any number of losses",
    "few_games": "which is too few games for a verdict",
    "missing_results": "but results that are still missing could change the verdict",
    "unmatched": "but too many forecasts match no game",
    "withdrawn": "but the test was withdrawn before its end",
    "other_hypotheses": "and the verdict waits for the other hypotheses",
}
_BY_CHANCE = {
    "no_worse": "which does not settle whether it is within the margin",
    "equivalent": "which does not settle whether they are within the margin",
    "adds_information": "which chance could explain",
}
_MOST_NAMED = 3


def headline(grading: Grading, protocol_json: Stored) -> str:
    """The whole grading in one line."""
    return prose.worded(_headline(grading, protocol_json), grading["events"])


def _headline(grading: Grading, protocol_json: Stored) -> str:
    findings, exploratory = grading["hypotheses"], grading["exploratory"]
    if grading["state"] == "waiting":
        return f"{_label('Waiting', exploratory)}: no game has been scored yet."
    if len(findings) == 1:
        ((name, finding),) = findings.items()
        sentence = verdict_sentence(finding, protocol_json["hypotheses"][name], exploratory)
    elif findings:
        sentence = _tally(grading)
    else:
        label = "Result" if grading["finished"] else "So far"
        sentence = f"{_label(label, exploratory)}: {_description(grading)}."
    return " ".join(["Withdrawn."] * bool(grading["withdrawal"]) + [sentence, *mishaps(grading)])


def mishaps(analysis: Analysis) -> Iterator[str]:
    if lost := analysis["lost"]:
        yield f"The lab has lost {counted(len(lost), 'withheld batch', 'withheld batches')} of its rows."
    if redated := analysis["redated"]:
        yield f"The lab has redated {counted(len(redated), 'entry', 'entries')} after a wrong clock."


def doubted(doubts: Doubts) -> str:
    kinds = {
        "voided after the start": doubts["voided"],
        "settled after the start with no result": doubts["settled"],
        "let in after the start": doubts["let_in"],
    }
    return listing(f"{counted(count, 'question')} {what}" for what, count in kinds.items() if count)


def verdict_sentence(finding: Finding, hypothesis: Stored, exploratory: bool = False) -> str:
    """One hypothesis's verdict, with the difference, its standard error and the number of games."""
    return "{}: {}".format(*verdict_parts(finding, hypothesis, exploratory))


def verdict_parts(finding: Finding, hypothesis: Stored, exploratory: bool) -> tuple[str, str]:
    """The verdict's name, and the rest of its sentence."""
    verdict = finding["verdict"]
    label = _label("No verdict yet" if verdict == "pending" else verdict.capitalize(), exploratory)
    sentence = f"{_finding(finding, hypothesis)}."
    if finding.get("against_a_point"):
        sentence += " Its rival gave a single number, which any fair spread beats on this score."
    if doubts := finding["doubts"]:
        sentence += f" In the worst case for {doubted(doubts)}, it would be {doubts['verdict']}."
    return label, sentence


def places(comparison: Comparison) -> int:
    """One precision for all the figures of a comparison: enough for two digits of its standard error."""
    in_points = (comparison["against_score"] or 0) > 1 and (comparison["se"] or 0) >= 0.1
    return 2 if in_points else places_for(comparison["se"] or comparison["difference"])


def companies(analysis: Analysis) -> dict[tuple[str, ...], list[str]]:
    """The forecasters with scores, grouped by the markets they took part in. Only a group is comparable."""
    markets = analysis["describe"]["by"].get("market", [])
    groups: dict[tuple[str, ...], list[str]] = {}
    for key, scores in analysis["scores"].items():
        if scores["questions"]:
            own = tuple(group["value"] for group in markets if group["scores"][key]["questions"])
            groups.setdefault(own, []).append(key)
    return groups


def due(protocol_json: Stored, frozen_on: date) -> date:
    """The day after which a protocol with no final report is overdue."""
    last = max(date.fromisoformat(protocol_json["sample"]["to"]), frozen_on)
    return last + duration(protocol_json["settle"]["grace"]) + timedelta(days=1)


def _label(text: str, exploratory: bool) -> str:
    return f"{text} (exploratory)" if exploratory else text


def _finding(finding: Finding, hypothesis: Stored) -> str:
    expect, because, difference = hypothesis["expect"], finding["because"], finding["difference"]
    forecaster, against = quoted(hypothesis["forecaster"]), quoted(hypothesis["against"])
    over = f"over {counted(finding['games'], 'game')}"
    if finding["questions"] != finding["games"]:
        over += f" ({counted(finding['questions'], 'question')})"
    if "clusters" in finding and finding["clusters"] != finding["games"]:
        over += f" in {counted(finding['clusters'], 'cluster')}"
    if difference is None:
        return f"no question has been scored for both {forecaster} and {against}"
    if because == "identical":
        return f"{forecaster} and {against} scored identically on every question, {over}"

    template = _FINDINGS.get((expect, finding["verdict"]))
    margin = hypothesis["margin"]
    found = template and template.format(forecaster=forecaster, against=against, margin=margin)
    if "bets" in finding:
        sentence = gain_sentence(finding, hypothesis, over)
    elif expect == "adds_information" and finding["coefficient"] is not None:
        weight = (
            f"{signed(finding['coefficient'], 2)} (standard error {figure(finding['coefficient_se'], 2)})"
        )
        opening = f"{found}, with" if found else f"beside {against}, {forecaster} earns"
        sentence = f"{opening} a weight of {weight} {over}"
    else:
        shown = places(finding)
        size = f"{figure(abs(difference), shown)} in {prose.score(hypothesis['score'])}"
        size += f" (standard error {figure(finding['se'], shown)})" if finding["se"] is not None else ""
        way = "better" if difference < 0 else "worse"
        gap = f"{way} than {against} by {size}" if difference else f"level with {against}, a gap of {size}"
        tense = (
            "has so far scored" if finding["verdict"] == "pending" and not finding["stopped"] else "scored"
        )
        sentence = f"{found + '. ' if found else ''}{forecaster} {tense} {gap} {over}"

    if because == "overrides" and (both := finding["overrides"]):
        without = "still open" if both["verdict_without"] == "pending" else both["verdict_without"]
        return (
            f"{sentence}. That is {both['verdict_with']} with the entries that changed sealed facts after "
            f"the start, and {without} without them"
        )
    if because == "chance":
        usual = f"{'which' if 'bets' in finding else 'a gap that'} chance could explain"
        return f"{sentence}, {_BY_CHANCE.get(expect, usual)}"
    return f"{sentence}, {_BECAUSE[because]}" if because else sentence


def _tally(grading: Grading) -> str:
    verdicts = Counter(finding["verdict"] for finding in grading["hypotheses"].values())
    total, games = verdicts.total(), counted(grading["progress"]["scored"], "game")
    label = _label("No verdict yet" if verdicts["pending"] == total else "Verdicts", grading["exploratory"])
    if len(verdicts) == 1:
        tally = f"{'both' if total == 2 else f'all {total}'} hypotheses are {min(verdicts)}"
    else:
        tally = f"of {total} hypotheses, " + listing(
            f"{verdicts[verdict]} {'is' if verdicts[verdict] == 1 else 'are'} {verdict}"
            for verdict in ("supported", "contradicted", "inconclusive", "pending")
            if verdicts[verdict]
        )
    notes = []
    for name, finding in grading["hypotheses"].items():
        if doubts := finding["doubts"]:
            notes.append(
                f"In the worst case for {doubted(doubts)}, {quoted(name)} would be {doubts['verdict']}."
            )
        if finding["because"] == "overrides":
            notes.append(f"Entries that changed sealed facts after the start leave {quoted(name)} undecided.")
    return " ".join([f"{label}: {tally} after {games}.", *notes])


def _description(analysis: Analysis) -> str:
    if analysis["leaderboard"]:
        return _standings(analysis)
    scores, keys = analysis["scores"], max(companies(analysis).values(), key=len, default=[])
    briers = {key: brier for key in keys if (brier := scores[key]["brier"]) is not None}
    if not briers and (numbers := analysis["describe"]["numbers"]):
        market, detail = next(iter(numbers.items()))
        ranked = sorted(detail["scores"], key=lambda key: detail["scores"][key]["absolute"])
        misses = (
            f"{figure(detail['scores'][key]['absolute'], 2)} for {quoted(key)}"
            for key in ranked[:_MOST_NAMED]
        )
        games = counted(detail["scores"][ranked[0]]["games"], "game")
        return f"over {games}, the absolute error in {quoted(market)} is {listing(misses)}"
    if not briers:
        return "no question has been scored for every forecaster"
    ranked, shown = sorted(briers, key=briers.__getitem__), places_apart(briers.values())
    ends = listing(f"{figure(briers[key], shown)} for {quoted(key)}" for key in ranked[:1] + ranked[1:][-1:])
    opening = "the Brier score is" if len(ranked) == 1 else "the best and worst Brier scores are"
    return f"over {counted(scores[ranked[0]]['games'], 'game')}, {opening} {ends}"


def _standings(analysis: Analysis) -> str:
    board = analysis["leaderboard"]
    services = counted(len({row["service"] for row in board if not row.get("benchmark")}), "service")
    ranked = [row for row in board if row["rank"]]
    if not ranked:
        return f"of {services}, none has enough scored picks to be ranked"
    if all(row["against_market"]["high"] is None for row in ranked):
        if any(row["against_market"]["questions"] for row in ranked):
            return f"of {services}, none has enough games paired with the market to be judged"
        return f"of {services}, none can be paired with a market, so their scores cannot be compared fairly"
    ahead = [row for row in ranked if row["beats_market"]]
    names = list(dict.fromkeys(quoted(row["service"]) for row in ahead))
    who = listing(names) if len(names) <= _MOST_NAMED else f"{len(names):,}"
    sentence = f"of {services}, {who or 'none'} beat the market by more than chance could explain"
    notes = (
        f"In the worst case for {doubted(doubts)}, {quoted(row['service'])} would not have"
        for row in ahead
        if (doubts := row["doubts"])
    )
    return ". ".join([sentence, *notes])
