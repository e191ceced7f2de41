"""How often things happened, against the probability that they were given: one panel a forecaster."""

from math import ceil

from harness.model.figures.description import Band
from harness.model.prose import counted, quoted
from harness.reports.charts.axes import WIDTH, Axis, shortened
from harness.reports.frame import Chart
from harness.reports.notation import percent

# The side of a panel, where two stand abreast.
_PANEL = 142


def calibration_chart(calibration: dict[str, list[Band]], title: str = "Calibration") -> Chart | None:
    drawn = {key: bands for key, bands in calibration.items() if bands}
    if not drawn:
        return None
    every = [band for bands in drawn.values() for band in bands]
    # Scorelines are all long shots, and would huddle in a corner of the full square.
    reach = max(max(band["forecast"], band["rate"]) for band in every)
    top = next((end for end in (0.2, 0.4) if reach < end * 0.95), 1.0)
    columns = min(len(drawn), 2)
    width, height = (WIDTH - 74, 250) if columns == 1 else (_PANEL, _PANEL)
    most = max(band["questions"] for band in every)
    panels, names = [], shortened(list(drawn), 36 // columns)
    for index, bands in enumerate(drawn.values()):
        row, column = divmod(index, columns)
        left, bottom = 50 + column * (width + 42), 74 + height + row * (height + 54)
        x, y = Axis(0, top, left, left + width), Axis(0, top, bottom, bottom - height)
        marks = [
            {
                "x": x(band["forecast"]),
                "y": y(band["rate"]),
                "ends": [y(min(max(end, 0), top)) for end in (band["low"], band["high"]) if end is not None],
                "radius": 2 + (6 - 1.5 * columns) * (band["questions"] / most) ** 0.5,
            }
            for band in bands
        ]
        ticks = 5 if columns == 1 else 2
        panels.append(
            {
                "name": names[index],
                "x": x,
                "y": y,
                "x_ticks": x.percent_ticks(ticks),
                "y_ticks": [(at, "" if column else text) for at, text in y.percent_ticks(ticks)],
                "marks": marks,
            }
        )
    alt = " ".join([f"{title}, as a chart.", *(_largest_band(key, bands) for key, bands in drawn.items())])
    total = 74 + ceil(len(drawn) / columns) * (height + 54)
    return Chart("calibration", alt, {"title": title, "panels": panels, "height": total})


def _largest_band(key: str, bands: list[Band]) -> str:
    band = max(bands, key=lambda band: band["questions"])
    return (
        f"In its fullest of {counted(len(bands), 'band')}, {quoted(key)} said {percent(band['forecast'], 0)} "
        f"and it happened {percent(band['rate'], 0)} of the time."
    )
