"""Arranges the sections of a report that carry no verdict."""

from collections.abc import Iterator
from typing import Any

from harness.model.figures.description import Band, OutcomeScores, Scores
from harness.model.figures.findings import STATES, Period, Reason
from harness.model.figures.grading import Analysis, Grading
from harness.model.markets import market_named
from harness.model.prose import listing, quoted
from harness.protocol.schema import Protocol
from harness.reports.charts.calibration import calibration_chart
from harness.reports.frame import Chart
from harness.reports.verdict import companies

_POOLED = {"winner": "Home, draw and away", "scoreline": "Scorelines", "entrant": "Entrants"}


def score_tables(analysis: Analysis) -> list[tuple[str | None, Period | None, dict[str, Scores]]]:
    """One table if every forecaster answered in the same markets, and else one for each market."""

    def answering(scores: dict[str, Scores]) -> dict[str, Scores]:
        return {key: row for key, row in scores.items() if row["questions"]}

    if len(companies(analysis)) < 2:
        return [(None, analysis["period"], answering(analysis["scores"]))]
    return [
        (group["value"], group["period"], answering(group["scores"]))
        for group in analysis["describe"]["by"]["market"]
    ]


def calibrations(
    analysis: Grading, protocol: Protocol
) -> Iterator[tuple[str, str, dict[str, list[Band]], Chart | None]]:
    """A heading, a note, the bands and a chart for each kind of question."""
    describe = analysis["describe"]
    kinds = [
        (
            "Two-way questions",
            "Each entrant's chance counts as a forecast of its own."
            if analysis["events"] == "two entrants"
            else "Each question is taken from the side of home, over or yes.",
            describe["calibration"],
        )
    ]
    kinds += [
        (
            _POOLED[market_named(market).quantity],
            "Every outcome counts as a forecast of its own.",
            detail["calibration"],
        )
        for market, detail in describe["markets"].items()
    ]
    for heading, note, calibration in kinds:
        every = {key: bands for key, bands in calibration.items() if bands}
        baselines = [key for key in every if protocol.forecasters[key].kind in ("constant", "favourite")]
        shown = {key: bands for key, bands in every.items() if key not in baselines} or every
        if len(shown) < len(every):
            note += f" Baselines that hardly vary are left out: {listing(map(quoted, baselines))}."
        if shown:
            title = f"Calibration: {heading.lower()}" if describe["markets"] else "Calibration"
            yield heading, note, shown, calibration_chart(shown, title)


def accounts(analysis: Analysis) -> list[tuple[list[str], dict[str, int], list[Reason]]]:
    """Where the questions went, told once for all the hypotheses that agree on it."""
    found: list[tuple[list[str], dict[str, int], list[Reason]]] = []
    for name, finding in analysis["hypotheses"].items():
        account = (finding["accounting"], finding["reasons"])
        if same := next((names for names, *rest in found if tuple(rest) == account), None):
            same.append(quoted(name))
        else:
            found.append(([quoted(name)], *account))
    if board := analysis["leaderboard"]:
        picks = {state: sum(row["accounting"][state] for row in board) for state in STATES}
        found.append((["the services' picks"], picks, []))
    elif analysis["accounting"] and any(analysis["accounting"].values()):
        found.append(([], analysis["accounting"], analysis["reasons"]))
    return found


def scoreline_grid(outcomes: list[OutcomeScores]) -> dict[str, Any]:
    """Scorelines in rows by the home side's goals, with None where the protocol has no such cell."""
    cells = {tuple(map(int, row["outcome"].split("-"))): row for row in outcomes if "-" in row["outcome"]}
    home, away = (sorted({goals[side] for goals in cells}) for side in (0, 1))
    return {"away": away, "rows": {h: [cells.get((h, a)) for a in away] for h in home}}
