"""Which forecaster is best under each score of the beta family, as a grid of colours."""

from collections import Counter
from itertools import groupby

from harness.model.figures.description import GridFigures
from harness.model.prose import listing, quoted
from harness.reports.charts.axes import WIDTH, Axis, shortened
from harness.reports.frame import Chart

# The template has this many colours that colour-blind readers can tell apart.
_COLOURS = 6


def beta_grid_chart(grid: GridFigures) -> Chart:
    size = len(grid["best"])
    wins = Counter(best for row in grid["best"] for best in row)
    winners = [best for best, _ in wins.most_common() if best is not None]
    names: dict[int | None, str] = {best: grid["forecasters"][best] for best in winners}
    styles: dict[int | None, str] = {best: f"c{n}" for n, best in enumerate(sorted(winners[:_COLOURS]))}
    cut = dict(zip(names, shortened(list(names.values()), 30), strict=True))
    legend = [(style, f"{cut[best]}: {wins[best]}") for best, style in styles.items()]
    if rest := sum(wins[best] for best in winners[_COLOURS:]):
        legend.append(("other", f"another forecaster: {rest}"))
    if wins[None]:
        styles[None] = "tie"
        legend.append(("tie", f"a tie: {wins[None]}"))

    top = 58 + 19 * len(legend)
    x = Axis(-0.5, size - 0.5, 50, WIDTH - 30)
    y = Axis(-0.5, size - 0.5, top + x.end - x.start, top)
    runs = []
    for a, row in enumerate(grid["best"]):
        for best, cells in groupby(range(size), key=row.__getitem__):
            span = list(cells)
            runs.append((styles.get(best, "other"), x(a - 0.5), y(span[-1] + 0.5), len(span)))
    tally = listing(f"{quoted(names[best])} in {wins[best]}" for best in winners) or "no forecaster alone"
    values = {
        "subtitle": f"Cells won, of {size * size:,}",
        "x": x,
        "y": y,
        "x_ticks": x.ticks("{:.0f}".format, 7, least_step=1),
        "y_ticks": y.ticks("{:.0f}".format, 7, least_step=1),
        "size": size,
        "cell": (x.end - x.start) / size,
        "runs": runs,
        "legend": legend,
    }
    return Chart("beta-grid", f"Grid of {size * size:,} beta scores. The best is {tally}.", values)
