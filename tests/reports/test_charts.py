from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.reports.charts.axes import Axis, around
from harness.reports.charts.beta_grid import beta_grid_chart
from harness.reports.charts.calibration import calibration_chart
from harness.reports.charts.running import running_chart
from harness.reports.rendering import render
from tests.reports.made import BAND, HYPOTHESIS, finding

STORED = HYPOTHESIS | {"score": "brier", "expect": "better", "margin": None}


def drawn(chart, style):
    svg = render(f"charts/{chart.template}.svg", alt=chart.alt, tags=[], **chart.values)
    return [node for node in ElementTree.fromstring(svg).iter() if style in node.get("class", "").split()]


@given(st.floats(-1, 1), st.floats(0.01, 1), st.integers(-24, 1))
def test_ticks_are_few_distinct_and_include_zero_at_any_scale(low, high, exponent):
    ticks, _ = Axis(*around([low * 10**exponent, high * 10**exponent], room=0.3), 0, 100).signed_ticks(6)
    labels = [label for _, label in ticks]
    assert 2 <= len(set(labels)) == len(labels) <= 7
    assert "0" in labels
    assert max(map(len, labels)) <= 7


@pytest.mark.parametrize(("sign", "winner"), [(1, "market"), (-1, "model")])
def test_the_running_line_ends_on_the_side_of_the_better_forecaster(sign, winner):
    running = [{"games": n, "difference": sign * 0.01, "low": None, "high": None} for n in (1, 50)]
    chart = running_chart(finding(running=running), STORED, "band")
    zero, end = chart.values["y"](0), float(drawn(chart, "dot")[0].get("cy"))
    label = next(node for node in drawn(chart, "ink") if node.text.startswith(winner))
    assert (end < zero) == (float(label.get("y")) < zero) == (sign > 0)


def test_a_band_that_happened_less_than_was_said_lies_under_the_diagonal():
    chart = calibration_chart({"model": [BAND]})
    (panel,), (dot,) = chart.values["panels"], drawn(chart, "dot")
    assert float(dot.get("cx")) == pytest.approx(panel["x"](0.65), abs=0.1)
    assert float(dot.get("cy")) > panel["y"](0.65)


def test_the_beta_grid_puts_alpha_across_and_beta_up():
    chart = beta_grid_chart({"forecasters": ["a", "b"], "questions": 9, "best": [[0, 0], [1, 0]]})
    _, cell = drawn(chart, "c1")
    assert float(cell.get("x")) == pytest.approx(chart.values["x"](0.5), abs=0.1)
    assert float(cell.get("y")) + float(cell.get("height")) == pytest.approx(chart.values["y"].start, abs=0.1)
    assert "“a” in 3 and “b” in 1" in chart.alt
