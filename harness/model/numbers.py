"""Forecasts of numbers: points, quantiles and samples, held as one array for each size."""

from collections.abc import Iterator
from math import ceil, floor
from typing import NamedTuple

import numpy as np
import polars as pl

from harness.model.arrays import Floats, Integers


class Numbers(NamedTuple):
    """Forecasts of one form and size, a sorted row each. A point is a single sample."""

    values: Floats
    # Of quantiles.
    levels: Floats | None = None

    def take(self, rows: Integers) -> "Numbers":
        if np.array_equal(rows, np.arange(len(self.values))):
            return self
        return Numbers(self.values[rows], None if self.levels is None else self.levels[rows])

    @property
    def is_point(self) -> bool:
        return self.levels is None and self.values.shape[1] == 1

    def quantile(self, level: float) -> Floats:
        """NaN where quantiles were given and this is not one of them."""
        if self.levels is None:
            # The rows are sorted already, which `np.quantile` cannot be told.
            place = level * (self.values.shape[1] - 1)
            low, high = self.values[:, floor(place)], self.values[:, ceil(place)]
            return np.asarray(low + place % 1 * (high - low))
        given = np.isclose(self.levels, level)
        return np.where(given.any(axis=1), (self.values * given).sum(axis=1), np.nan)

    def mean(self) -> Floats:
        """Quantiles do not give a mean, so their median stands for it."""
        return self.values.mean(axis=1) if self.levels is None else self.quantile(0.5)

    def around(self, line: Floats) -> tuple[Floats, Floats]:
        """The chances of going over and under each row's line. The rest is a push."""
        if self.levels is None:
            return (self.values > line[:, None]).mean(axis=1), (self.values < line[:, None]).mean(axis=1)
        # Results are whole numbers, so a whole line takes all that rounds to it.
        push = 0.5 * (line % 1 == 0)
        return 1 - between(line + push, self.values, self.levels), between(
            line - push, self.values, self.levels
        )


def between(x: Floats, known: Floats, answers: Floats) -> Floats:
    """Row by row, the straight line between neighbouring points, held level beyond the outermost."""
    rows, last = np.arange(len(x)), known.shape[1] - 1
    passed = (known <= x[:, None]).sum(axis=1)
    low, high = (passed - 1).clip(0, last), passed.clip(0, last)
    width = known[rows, high] - known[rows, low]
    share = np.divide(x - known[rows, low], width, out=np.zeros(len(x)), where=width > 0)
    return np.asarray(answers[rows, low] + share * (answers[rows, high] - answers[rows, low]))


def sizes(rows: pl.DataFrame) -> Integers:
    """For rows with `values` and `levels`, a number that is shared by those of one form and size."""
    return rows.select(pl.col("values").list.len() * 2 + (pl.col("levels").list.len() > 0))[
        "values"
    ].to_numpy()


def as_numbers(rows: pl.DataFrame) -> Numbers:
    """Rows of one form and size."""
    values, levels = (
        np.sort(rows[name].explode().drop_nulls().to_numpy().reshape(rows.height, -1), axis=1)
        for name in ("values", "levels")
    )
    return Numbers(values, levels if levels.size else None)


def by_size(rows: pl.DataFrame) -> Iterator[tuple[Integers, Numbers]]:
    """The places of the rows of each form and size, with their forecasts."""
    kinds = sizes(rows)
    for kind in np.unique(kinds):
        places = np.flatnonzero(kinds == kind)
        yield places, as_numbers(rows.select("values", "levels").filter(kinds == kind))


def medians(rows: pl.DataFrame) -> pl.Series:
    found = np.full(rows.height, np.nan)
    for places, numbers in by_size(rows):
        found[places] = numbers.quantile(0.5)
    return pl.Series(found, nan_to_null=True)


def points(q: Integers, values: Floats) -> pl.DataFrame:
    """Plain numbers as the rows of an answer."""
    return pl.DataFrame({"q": q, "values": values}, {"q": pl.UInt32, "values": pl.Float64}).with_columns(
        pl.concat_list("values"), levels=pl.lit([], pl.List(pl.Float64))
    )
