"""Each ranked service against the market on its own picks, with its interval."""

from harness.model.figures.services import Service
from harness.model.prose import counted
from harness.reports.charts.axes import CHARACTER, WIDTH, Axis, around, shortened
from harness.reports.frame import Chart

_ROW = 19


def services_chart(services: list[Service]) -> Chart | None:
    rows = sorted(
        (pair["difference"], pair["low"], pair["high"], row["beats_market"], name)
        for row, name in zip(services, shortened([row["service"] for row in services], 18), strict=True)
        if row["rank"]
        and (pair := row["against_market"])["difference"] is not None
        and pair["low"] is not None
        and pair["high"] is not None
    )
    if not rows:
        return None
    left = 22 + CHARACTER * max(len(name) for *_, name in rows)
    x = Axis(*around((end for row in rows for end in row[1:3]), room=0.06), left, WIDTH - 24)
    x_ticks, unit = x.signed_ticks(4)
    marks = [
        (
            name,
            98 + _ROW * n,
            x(difference),
            x(low),
            x(high),
            "better" if beats else "worse" if low > 0 else None,
        )
        for n, (difference, low, high, beats, name) in enumerate(rows)
    ]
    ahead, behind = sum(row[3] for row in rows), sum(row[1] > 0 for row in rows)
    alt = (
        f"Intervals for {counted(len(rows), 'service')} against the market. {ahead} beat it, "
        f"{behind} lie wholly on the worse side of zero, and {len(rows) - ahead - behind} are not settled."
    )
    values = {"x": x, "x_ticks": x_ticks, "unit": unit, "marks": marks, "bottom": 92 + _ROW * len(rows)}
    return Chart("services", alt, values)
