"""A list of questions, and the arrays that hold one row for each of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from harness.matching.sample import Played
from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap, Gaps
from harness.model.markets import MARKETS, PROP, YES_NO, market_named

# `g` is the game's place in the order of starts.
KEY = ["g", "market", "player", "line"]


def timetable(games: Sequence[Played]) -> pl.DataFrame:
    rows = [(p.game.index, g, p.start, p.closes, p.earliest) for g, p in enumerate(games)]
    schema = {"index": pl.Int32, "g": pl.Int32} | dict.fromkeys(["start", "closes", "earliest"], pl.Int64)
    return pl.DataFrame(rows, schema=schema, orient="row")


def in_games(rows: pl.DataFrame | pl.LazyFrame, times: pl.DataFrame) -> pl.LazyFrame:
    """The linked rows of these games, in order, with each game's times in place of the row's own start."""
    return rows.lazy().drop("start").join(times.lazy(), on="index", maintain_order="left")


# A retraction takes effect only for games that had not started.
RETRACTED = pl.col("retracted") < pl.col("earliest")


def outcome_index(cells: Sequence[str] = ()) -> pl.Expr:
    """`k`: the place of a row's outcome among its question's outcomes."""
    two_way = [MARKETS["moneyline"].outcomes, PROP.outcomes, YES_NO]
    places = {word: k for words in two_way for k, word in enumerate(words)}
    listed = {"1x2": MARKETS["1x2"].outcomes, "score": cells}
    outcome = pl.col("outcome")
    index = outcome.replace_strict(places, default=None, return_dtype=pl.Int32)
    for market, words in listed.items():
        place = outcome.replace_strict(
            {w: k for k, w in enumerate(words)}, default=None, return_dtype=pl.Int32
        )
        index = pl.when(pl.col("market") == market).then(place).otherwise(index)
    return index.alias("k")


@dataclass(frozen=True)
class Answer:
    """One forecaster's probabilities. A row is NaN where it has none, and `gap` says why."""

    prob: Floats
    gap: Gaps
    # When its number dates from, or NaN.
    at: Floats
    # For a market in a forward protocol: a moment that most of its books' quotes are no older than.
    dated: Floats
    # The newest entry that it rests on.
    entry: Integers
    # Whether an entry sealed after the start decided its match: see `Link.late`.
    late: NDArray[np.int8]
    # Whether it has a row on the question, in time or not.
    posed: Flags
    # Whether all that it lacks is an archive's price, which may still come.
    awaited: Flags
    # For a market: how many books were left out for an impossible sum.
    impossible: Integers

    def lacking(self, which: Flags, gap: Gap) -> "Answer":
        """With no answer to these questions after all."""
        return replace(
            self,
            gap=np.where(which, gap, self.gap).astype(np.int8),
            prob=np.where(which[:, None], np.nan, self.prob),
        )

    def giving(self, prob: Floats) -> "Answer":
        return replace(self, prob=np.where((self.gap == Gap.NONE)[:, None], prob, np.nan))


class Questions:
    def __init__(
        self, rows: pl.DataFrame, cells: Sequence[str], key: Sequence[str] = KEY, ordered: bool = True
    ) -> None:
        self.key, self.cells = list(key), cells
        rows = rows.unique(self.key, keep="first", maintain_order=True)
        self.frame = (rows.sort(self.key) if ordered else rows).with_row_index("q")
        self.count = self.frame.height
        self.g = self.frame["g"].to_numpy()
        self.partial = self.of("score")
        self.width = np.where(self.partial, len(cells), np.where(self.of("1x2"), 3, 2))
        self.listed = np.arange(self.width.max(initial=2)) < self.width[:, None]
        self.two_way = (self.width == 2) & ~self.partial

    def of(self, *markets: str) -> Flags:
        return self.frame["market"].is_in(markets).to_numpy()

    def numbered(self, rows: pl.DataFrame, key: Sequence[str] = (), keep: Sequence[str] = ()) -> pl.DataFrame:
        """The rows that belong to a question, in order, each with its number `q`. `keep` narrows them."""
        on = [name for name in key or self.key if name in rows.schema]
        numbers = self.frame.lazy().select(*dict.fromkeys(["q", *on]))
        found = rows.lazy().join(numbers, on=on, nulls_equal=True, maintain_order="left")
        return (found.select("q", *keep) if keep else found).collect()

    def blank(self, gap: Gap) -> Answer:
        return Answer(
            prob=np.full(self.listed.shape, np.nan),
            gap=np.full(self.count, gap, np.int8),
            at=np.full(self.count, np.nan),
            dated=np.full(self.count, np.nan),
            entry=np.zeros(self.count, np.int64),
            late=np.zeros(self.count, np.int8),
            posed=np.zeros(self.count, bool),
            awaited=np.zeros(self.count, bool),
            impossible=np.zeros(self.count, np.int64),
        )

    def outcomes(self, q: int) -> Sequence[str]:
        _, market, _, line = self._rows[q]
        kind = market_named(market)
        return YES_NO if kind is PROP and line is None else kind.outcomes or self.cells

    def names(self, q: Integers, k: Integers) -> pl.Series:
        """The outcome `k` of each question. −1 is any scoreline outside the cells."""
        kinds = self.frame[q].select("q", "market", lined=pl.col("line").is_null(), k=pl.Series(k))
        each = kinds.unique(["market", "lined", "k"])
        words = pl.Series(
            [self.outcomes(n)[i] if i >= 0 else "other" for n, *_, i in each.rows()], dtype=pl.String
        )
        named = each.drop("q").with_columns(name=words)
        return kinds.join(named, on=["market", "lined", "k"], maintain_order="left")["name"]

    def label(self, q: int) -> str:
        service, market, subject, line = self._rows[q]
        return " ".join(
            filter(None, [service and f"{service}:", market, subject, None if line is None else f"{line:g}"])
        )

    @cached_property
    def _rows(self) -> list[tuple[str | None, str, str | None, float | None]]:
        service = "forecaster" if "service" in self.key else pl.lit(None)
        return self.frame.select(service, "market", "subject", "line").rows()
