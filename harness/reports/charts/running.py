"""The difference in score after each game, with its band."""

from harness.model import prose
from harness.model.figures.findings import MARGIN_SIDES, Finding
from harness.reports.charts.axes import WIDTH, Axis, around, shortened, trace
from harness.reports.frame import Chart
from harness.reports.notation import interval, signed
from harness.reports.verdict import Stored, places

# The first games swing so widely that they would flatten the rest. They may run off the chart.
_SETTLING = 0.15
# The longest name of a score that fits in the title.
_LONGEST = 24


def running_chart(finding: Finding, hypothesis: Stored, band: str) -> Chart | None:
    running = finding["running"]
    if len(running) < 2 or finding["because"] == "identical":
        return None
    last, margin = running[-1], hypothesis["margin"]
    margins = [side * margin for side in MARGIN_SIDES.get(hypothesis["expect"], [])]
    steady = [point for point in running if point["games"] >= last["games"] * _SETTLING]
    # A band that holds at every look stays wide for long, so only its later part sets the range.
    late = [point for point in running if point["games"] >= last["games"] / 2]
    shown = [point["difference"] for point in steady]
    shown += [end for point in late for end in (point["low"], point["high"]) if end is not None]
    x = Axis(0, last["games"], 68, WIDTH - 22)
    y = Axis(*around([*shown, *margins], room=0.3), 250, 56)
    y_ticks, unit = y.signed_ticks(6)

    line = [(point["games"], point["difference"]) for point in running]
    lows = [(point["games"], point["low"]) for point in running if point["low"] is not None]
    highs = [(point["games"], point["high"]) for point in running if point["high"] is not None]
    score, digits = prose.score(hypothesis["score"]), places(finding)
    ending = signed(last["difference"], digits)
    alt = (
        f"Line chart of the running difference in {score}, {prose.quoted(hypothesis['forecaster'])} minus "
        f"{prose.quoted(hypothesis['against'])}. After {prose.counted(last['games'], 'game')} it is {ending}"
        + (f", in a band from {interval(last['low'], last['high'], digits)}." if lows else ".")
    )
    values = {
        "title": f"Running difference in {score if len(score) <= _LONGEST else 'the score'}",
        "subtitle": f"With its {band}{unit}",
        **trace(x, y, line, highs + lows[::-1]),
        "y_ticks": y_ticks,
        "margins": margins,
        "ending": ending,
        **dict(
            zip(
                ("above", "below"),
                shortened([hypothesis["against"], hypothesis["forecaster"]], 24),
                strict=True,
            )
        ),
    }
    return Chart("running", alt, values)
