"""The running profit of picks beside what luck could give, and the running mean of any gain."""

from harness.model.figures.findings import Finding
from harness.model.prose import counted
from harness.model.scoring import SCORES
from harness.reports.charts.axes import WIDTH, Axis, around, trace
from harness.reports.frame import Chart
from harness.reports.gains import Stored, amount
from harness.reports.notation import figure, signed

# Luck stays within so many of its standard deviations 19 times in 20.
_LUCK = 1.96


def profit_chart(finding: Finding) -> Chart | None:
    curve = [(0, 0.0, 0.0), *finding.get("profit_curve", [])]
    if len(curve) < 3:
        return None
    games, profit, luck = curve[-1]
    alt = (
        f"Line chart of the running profit. After {counted(games, 'game')} it is {signed(profit, 1)}, where "
        f"luck alone stays within {figure(_LUCK * luck, 1)} of zero 19 times in 20."
    )
    line = [(at, value) for at, value, _ in curve]
    band = [(at, -_LUCK * reach, _LUCK * reach) for at, _, reach in curve]
    titles = "Running profit", "Shaded: where luck alone stays 19 times in 20"
    return _chart(titles, alt, line, band, signed(profit, 1), 0)


def mean_chart(finding: Finding, hypothesis: Stored, band_name: str) -> Chart | None:
    running, score = finding["running"], hypothesis["score"]
    if len(running) < 2 or finding["because"] == "identical":
        return None
    title, ending = SCORES[score].title, amount(-running[-1]["difference"], score)
    alt = f"Line chart of the running {title}. After {counted(running[-1]['games'], 'game')} it is {ending}."
    line = [(point["games"], -100 * point["difference"]) for point in running]
    band = [
        (point["games"], -100 * point["high"], -100 * point["low"])
        for point in running
        if point["low"] is not None and point["high"] is not None
    ]
    titles = f"Running {title}, in {'points' if score == 'move' else 'per cent'}", f"With its {band_name}"
    # The first games swing so widely that they would flatten the rest.
    return _chart(titles, alt, line, band, ending, 0.3)


def _chart(
    titles: tuple[str, str],
    alt: str,
    line: list[tuple[int, float]],
    band: list[tuple[int, float, float]],
    ending: str,
    settling: float,
) -> Chart:
    games, _ = line[-1]
    shown = [value for at, *values in (*line, *band) if at >= games * settling for value in values]
    x, y = Axis(0, games, 56, WIDTH - 22), Axis(*around(shown, room=0.15), 250, 56)
    edge = [(at, high) for at, _, high in band] + [(at, low) for at, low, _ in band[::-1]]
    y_ticks, unit = y.signed_ticks(6)
    values = {
        **trace(x, y, line, edge),
        "title": titles[0],
        "subtitle": titles[1] + unit,
        "y_ticks": y_ticks,
        "ending": ending,
    }
    return Chart("gain", alt, values)
