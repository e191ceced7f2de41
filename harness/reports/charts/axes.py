"""Scales, ticks and labels. Every chart is 400 units wide, so that its text is legible on a phone."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from os.path import commonprefix

from harness.reports.notation import figure, percent
from harness.reports.rendering import one_line

WIDTH = 400
# A generous width for one character of a label.
CHARACTER = 7.6

Tick = tuple[float, str]


@dataclass(frozen=True)
class Axis:
    """Maps the values from `low` to `high` onto the positions from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self, label: Callable[[float], str], most: int = 5, least_step: float = 0) -> list[Tick]:
        step = max(round_step((self.high - self.low) / most), least_step)
        steps = range(ceil(self.low / step - 1e-9), floor(self.high / step + 1e-9) + 1)
        return [(self(n * step), label(n * step)) for n in steps]

    def signed_ticks(self, most: int = 5) -> tuple[list[Tick], str]:
        """Ticks for a difference, and their unit where it is too small to write out."""
        exponent = floor(log10(round_step((self.high - self.low) / most)) + 1e-9)
        unit, places = (10.0**exponent, 0) if exponent < -4 else (1.0, max(0, -exponent))
        ticks = self.ticks(lambda value: figure(value / unit, places, "+") if value else "0", most)
        return ticks, "" if unit == 1 else f", in units of {figure(unit, -exponent).replace('1.00 × ', '')}"

    def percent_ticks(self, most: int = 5) -> list[Tick]:
        return self.ticks(lambda value: percent(value, 0), most, least_step=0.01)

    def count_ticks(self) -> list[Tick]:
        return self.ticks(lambda value: f"{value:,.0f}", 5 if self.high < 10_000 else 4, least_step=1)


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least this.

    >>> round_step(0.013), round_step(50), round_step(51)
    (0.02, 50.0, 100.0)
    """
    power = 10.0 ** floor(log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))


def around(values: Iterable[float], room: float) -> tuple[float, float]:
    """A range that holds these values and zero, with this share of it to spare at each end."""
    held = [0.0, *values]
    spare = (max(held) - min(held)) * room or 0.01
    return min(held) - spare, max(held) + spare


def points(pairs: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in pairs)


def shortened(names: Sequence[str], most: int) -> list[str]:
    """Names cut to fit. Those that would be cut alike keep the part where they differ.

    >>> shortened(["Weekly Elo model, version 1", "Weekly Elo model, version 2", "The closing market"], 14)
    ['Weekl…ersion 1', 'Weekl…ersion 2', 'The closing m…']
    """
    names = [one_line(name) for name in names]
    cut = [name if len(name) <= most else f"{name[: most - 1]}…" for name in names]
    alike = Counter(cut)
    for n, name in enumerate(names):
        if alike[cut[n]] > 1 and len(name) > most:
            others = [*names[:n], *names[n + 1 :]]
            shared = max(len(commonprefix([name, other])) for other in others)  # noqa: RUF071
            head, end = (most - 1) * 2 // 5, min(len(name), shared + 3)
            cut[n] = f"{name[:head]}…{name[end - (most - 1 - head) : end]}"
    alike = Counter(cut)
    return [f"{text[: most - 4]} ({n + 1})" if alike[text] > 1 else text for n, text in enumerate(cut)]


def trace(
    x: Axis, y: Axis, line: Sequence[tuple[float, float]], band: Iterable[tuple[float, float]]
) -> dict[str, object]:
    """What the template of a running figure draws. `band` is its outline."""
    games, last = line[-1]
    # The last figure is written clear of the stretch of line beside it, on the side away from zero.
    beside = [y(value) for at, value in line if at >= games * 0.7]
    return {
        "x": x,
        "y": y,
        "x_ticks": x.count_ticks(),
        "line": points((x(at), y(value)) for at, value in line),
        "band": points((x(at), y(value)) for at, value in band),
        "end": y(last),
        "label_at": min(beside) - 8 if last >= 0 else max(beside) + 17,
    }
