"""The chance of a verdict, by the number of games."""

from harness.model.figures.power import Power
from harness.model.prose import counted
from harness.reports.charts.axes import WIDTH, Axis, points
from harness.reports.frame import Chart
from harness.reports.notation import chance


def power_chart(power: Power) -> Chart | None:
    planned, hope = power["planned_games"], power["power"]
    mark = [(planned, hope)] if planned and hope is not None else []
    curve = sorted((games, value) for games, value in [*power["curve"], *mark])
    if len(curve) < 2:
        return None
    x, y = Axis(0, curve[-1][0], 52, WIDTH - 28), Axis(0, 1, 216, 56)
    ends = [f"{chance(value)} at {counted(games, 'game')}" for games, value in (curve[0], curve[-1])]
    values = {
        "x": x,
        "y": y,
        "x_ticks": x.count_ticks(),
        "y_ticks": y.percent_ticks(),
        "line": points((x(games), y(value)) for games, value in curve),
        "marks": [(x(games), y(value), f"{games:,} planned: {chance(value)}") for games, value in mark],
    }
    return Chart("power", f"Line chart of the chance of a verdict, from {ends[0]} to {ends[1]}.", values)
