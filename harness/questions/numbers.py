"""Questions whose answer is a number: a margin, a total or a stat."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from harness.matching.distributions import POINT, QUANTILES, SAMPLES
from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap
from harness.model.market_rows import HANDICAP
from harness.model.markets import PROP, lines_of, market_named
from harness.model.numbers import Numbers, by_size, points
from harness.protocol.forecasters import Blend, Forecaster, Line, Quoted, Submitted
from harness.questions.arrays import KEY, RETRACTED, Answer, Questions
from harness.questions.block import Block, Compared
from harness.questions.consensus import across_books, quoted_answer
from harness.questions.derived import together
from harness.questions.quotes import QUOTE
from harness.questions.submitted import counting, timed_answer

# For what a score takes, the forms that can give it, with the first choice first.
_FORMS = {
    "median": [POINT, QUANTILES, SAMPLES],
    "mean": [POINT, SAMPLES, QUANTILES],
    "quantiles": [QUANTILES, POINT],
    "samples": [SAMPLES, POINT],
    "intervals": [QUANTILES, SAMPLES],
}


class NumberQuestions(Questions):
    def _two_way(self) -> Flags:
        return np.zeros(self.count, bool)

    def _widths(self) -> Integers:
        return np.zeros(self.count, np.int64)


class NumberBlock(Block):
    @cached_property
    def markets(self) -> list[str]:
        return [name for name in self.protocol.sample.markets if market_named(name).numbers]

    @property
    def price_markets(self) -> list[str]:
        return [lines_of(name) for name in self.markets]

    def answers(self, spec: Forecaster | Quoted) -> bool:
        if isinstance(spec, Blend):
            return all(self.answers(self.protocol.forecasters[part]) for part in spec.weights)
        return isinstance(spec, Submitted | Line)

    @cached_property
    def questions(self) -> Questions:
        found = [self._in_every_game([name for name in self.markets if market_named(name) is not PROP])]
        for key in self._every_source:
            spec = self.protocol.forecasters[key]
            found.append(
                self._lines(spec, ()) if isinstance(spec, Line) else self.numbers_of(key).filter(~RETRACTED)
            )
        ours = pl.col("market").is_in(self.markets)
        return NumberQuestions(pl.concat(rows.filter(ours).select(*KEY, "subject") for rows in found), ())

    @property
    def _always_asked(self) -> Flags:
        whole_game = (self.questions.frame["player"] == "").to_numpy()
        return np.asarray(self.questions.where(lambda market: market is not PROP) & whole_game)

    @cached_property
    def _priced_as(self) -> Questions:
        rows = _renamed(self.questions.frame.drop("q"), self.markets, self.price_markets)
        return NumberQuestions(rows, (), ordered=False)

    def _lines(self, spec: Quoted, compared: Compared) -> pl.DataFrame:
        return _renamed(self.offered_questions(spec, compared, main_lines), self.price_markets, self.markets)

    def _from_prices(self, spec: Quoted, compared: Compared) -> Answer:
        answer, rows = quoted_answer(self.questions, self._lines(spec, compared), spec)
        return _giving(answer, rows["q"].to_numpy(), rows["number"].to_numpy())

    def _from_rows(self, key: str, lead: int, until: Floats | None) -> Answer:
        rows = self.numbers_of(key).with_row_index("row")
        given = self.questions.numbered(rows.drop("values", "levels"))
        counted = counting(given, lead, until)
        answer = timed_answer(self.questions, given, counted, "predicted", Gap.NO_NUMBER, Gap.NONE)
        lists = rows.select("values", "levels")[counted["row"]]
        return replace(answer, numbers=counted.select("q", "form").hstack(lists))

    def _blended(self, parts: Sequence[Answer], spec: Blend) -> Answer:
        mixed = np.array(list(spec.weights.values())) @ np.array([centres(part, "mean") for part in parts])
        answer = together(parts)
        answer = answer.lacking(np.isnan(mixed) & (answer.gap == Gap.NONE), Gap.OTHER_FORM)
        q = np.flatnonzero(answer.gap == Gap.NONE)
        return _giving(answer, q, mixed[q])


def _renamed(rows: pl.DataFrame, old: list[str], new: list[str]) -> pl.DataFrame:
    return rows.with_columns(pl.col("market").cast(pl.String).replace(old, new).cast(pl.Categorical))


def _giving(answer: Answer, q: Integers, values: Floats) -> Answer:
    return replace(answer, numbers=points(q, values).with_columns(form=pl.lit(POINT, pl.Categorical)))


def main_lines(quotes: pl.DataFrame, cells: Sequence[str], spec: Line) -> pl.DataFrame:
    """For each question the median `number` of the books' main lines: those priced nearest to evens."""
    book, k, chance = [*({"asker"} & quotes.schema.keys()), *QUOTE], pl.col("k"), 1 / pl.col("price")
    quotes = quotes.drop_nulls(["line", "k"])
    tilt = (chance.filter(k == 0).last() - chance.filter(k == 1).last()).abs().round(9)
    lines = quotes.drop_nulls("price").group_by(*book, "line").agg(tilt=tilt.fill_null(1))
    books = (
        lines.filter(pl.col("tilt") == pl.min("tilt").over(book))
        .group_by(book)
        .agg(pl.median("line"))
        .with_columns(number=pl.when(HANDICAP).then(0.0 - pl.col("line")).otherwise("line"))
    )
    medians = books.group_by(book[:-1]).agg(pl.median("number"))
    return across_books(quotes, books).join(medians, on=book[:-1], how="left")


def chosen(answer: Answer, takes: str) -> pl.DataFrame:
    """For each question that it can, the row of an answer that gives what a score takes."""
    if answer.numbers is None:
        return points(np.empty(0, np.int64), np.empty(0))
    rank = pl.col("form").replace_strict({form: n for n, form in enumerate(_FORMS[takes])}, default=None)
    answered = pl.lit(pl.Series(answer.gap == Gap.NONE)).gather(pl.col("q"))
    return answer.numbers.filter(rank == rank.min().over("q"), answered).sort("q")


def centres(answer: Answer, takes: str) -> Floats:
    """Each forecast as one number: its point, or else its median or mean. NaN where it has none."""
    found, rows = np.full(len(answer.gap), np.nan), chosen(answer, takes)
    for places, numbers in by_size(rows):
        found[rows["q"].to_numpy()[places]] = centre(numbers, takes)
    return found


def centre(numbers: Numbers, takes: str) -> Floats:
    return numbers.mean() if takes == "mean" else numbers.quantile(0.5)
