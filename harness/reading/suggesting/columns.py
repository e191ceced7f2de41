"""A file's columns, each with what its header says and what its values could be."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from harness.reading.cells import Unreadable, distinct
from harness.reading.files.sheet import Sheet
from harness.reading.layouts.headers import words_of
from harness.reading.suggesting.words import Words, words_in
from harness.reading.values import numbers

Numbers = NDArray[np.float64]
Rows = NDArray[np.bool_]
# The rows that are looked at, from each end of the file. Neighbours show the two sides of a bet.
SAMPLED = 1_000
# A few bad cells are for the trial to report, and do not change what a column is.
MOSTLY = 0.9


@dataclass(frozen=True)
class Profile:
    header: str
    words: Words = field(compare=False)
    whole: pl.Series = field(compare=False)

    @cached_property
    def cells(self) -> list[str | None]:
        rest = self.whole.slice(SAMPLED).tail(SAMPLED)
        return [*self.whole.head(SAMPLED), *rest]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def kinds(self) -> list[str]:
        """Its different values, from all its rows."""
        return distinct(self.whole)[: 2 * SAMPLED]

    @property
    def moment(self) -> str:
        """When a price under this header was quoted."""
        return "close" if self.says("close") else "open" if self.says("open") else "pre"

    @property
    def source(self) -> tuple[tuple[str, ...], str]:
        """What the prices and lines of one book at one moment share."""
        return self.words.names, self.moment

    def says(self, meanings: str) -> bool:
        """Whether its header has any of these meanings."""
        return not self.words.meanings.isdisjoint(meanings.split())

    def mostly(self, test: Callable[[str], object]) -> bool:
        passed = {cell: bool(test(cell)) for cell in set(self.filled)}
        return sum(map(passed.__getitem__, self.filled)) >= MOSTLY * len(self.filled) > 0

    def like(self, pattern: str) -> bool:
        return self.mostly(lambda cell: re.fullmatch(pattern, cell[:200], re.IGNORECASE))

    @cached_property
    def _mark(self) -> str:
        return "," if any(re.search(r",\d\d?$", cell) for cell in self.filled) else "."

    def _parsed(self, parser: Callable[[str], float]) -> Numbers:
        values = {}
        for cell in set(self.filled):
            with suppress(Unreadable):
                values[cell] = parser(cell)
        return np.array([values.get(cell or "", np.nan) for cell in self.cells])

    @cached_property
    def numbers(self) -> Numbers:
        return self._parsed(partial(numbers.handicap, mark=self._mark))

    @cached_property
    def in_percent(self) -> bool:
        return bool(np.sum(self.numbers > 1) > (0 if self.says("percent") else len(self.filled) / 2))

    @cached_property
    def probabilities(self) -> Numbers:
        return self._parsed(partial(numbers.probability, scale="percent" if self.in_percent else None))

    @cached_property
    def american(self) -> bool:
        return bool(np.sum(np.abs(self.numbers) >= 100) > len(self.filled) / 2)

    @cached_property
    def implied(self) -> Numbers:
        """The chance at which each of its prices breaks even."""
        prices = self._parsed(partial(numbers.price, mark=self._mark, american=self.american))
        return 1 / np.where(prices > 1, prices, np.nan)

    def is_a_price(self, cell: str) -> bool:
        with suppress(Unreadable):
            return numbers.price(cell, self._mark, self.american) >= 0
        return False

    def _most(self, fitting: Rows) -> bool:
        return bool(fitting.sum() >= MOSTLY * len(self.filled) > 0)

    def is_number(self) -> bool:
        return self._most(np.isfinite(self.numbers))

    def is_flag(self) -> bool:
        return self.like("[01]|true|false|yes|no")

    def is_count(self) -> bool:
        return self._most((self.numbers >= 0) & (self.numbers % 1 == 0))

    def is_line(self) -> bool:
        return self._most(self.numbers * 4 % 1 == 0) and not np.any(self.numbers <= -100)

    def is_fraction(self) -> bool:
        return self.is_probability() and not self.in_percent

    def is_probability(self) -> bool:
        return self._most(np.isfinite(self.probabilities)) and not self.is_flag()

    def is_price(self) -> bool:
        halves = not self.american and self.is_line() and len(self.kinds) > 5
        # Exports write 0 or 1 for a price that is missing.
        quoted = np.isfinite(self.implied)
        return bool(quoted.any()) and self._most(quoted | np.isin(self.numbers, [0, 1])) and not halves

    def is_name(self) -> bool:
        return self.like(r"(?!(true|false|yes)$)[^:{]*[^\W\d][^:{]*")


@dataclass(frozen=True)
class Profiles:
    all: list[Profile]

    @classmethod
    def of(cls, sheet: Sheet) -> "Profiles":
        headers = sheet.headers.items()
        return cls([Profile(header, words_in(header), sheet.cells[key]) for key, header in headers])

    def with_sides(self, sides: Mapping[str, str]) -> "Profiles":
        return Profiles([replace(column, words=words_in(column.header, sides)) for column in self.all])

    def about(self, meaning: str) -> "Profiles":
        """The columns whose headers have this meaning, as if they did not."""
        found = ((column, column.words.meanings - {meaning}) for column in self.all if column.says(meaning))
        return Profiles([replace(each, words=each.words._replace(meanings=rest)) for each, rest in found])

    def headed(self, words: str, fits: Callable[[Profile], object] = bool) -> list[Profile]:
        """Those whose header is one of these, which are separated by bars."""
        return [each for each in self.all if words_of(each.header) in words.split("|") and fits(each)]

    def find(
        self, needs: str, allows: str = "", fits: Callable[[Profile], object] = bool, named: bool = False
    ) -> list[Profile]:
        """The columns that could have a role, the most plainly headed first.

        A header must have each meaning in `needs` (`a|b` is either), and no others but those in `allows`.
        Unknown words are allowed only if the role may be `named`, as after a book or a model.
        """
        groups = [group.replace("|", " ") for group in needs.split()]
        allowed = {*" ".join(groups).split(), *allows.split()}
        found = [
            column
            for column in self.all
            if all(map(column.says, groups))
            and column.words.meanings <= allowed
            and (named or not column.words.unknown)
            and column.filled
            and fits(column)
        ]
        return sorted(found, key=lambda column: len(column.words.unknown))

    def first(
        self, needs: str, allows: str = "", fits: Callable[[Profile], object] = bool, named: bool = False
    ) -> Profile | None:
        return next(iter(self.find(needs, allows, fits, named)), None)
