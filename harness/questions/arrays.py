"""A list of questions, and the arrays that hold one row for each of them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from harness.matching.sample import Played
from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap, Gaps
from harness.model.markets import MARKETS, PROP, SIDES, YES_NO, Market, market_named

# `g` is the game's place in the order of starts.
KEY = ["g", "market", "player", "line"]
# The line of a yes-or-no prop: did it happen at all?
_AT_ALL = 1e-9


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
    lists: dict[Sequence[str], list[str]] = defaultdict(list)
    for name, market in MARKETS.items():
        if market.fixed or market.quantity == "scoreline":
            lists[market.outcomes or tuple(cells)].append(name)

    def place(*each: Sequence[str]) -> pl.Expr:
        places = {word: k for words in each for k, word in enumerate(words)}
        return pl.col("outcome").replace_strict(places, default=None, return_dtype=pl.Int32)

    index = place(SIDES, PROP.outcomes, YES_NO)
    for words, names in lists.items():
        if words not in (SIDES, PROP.outcomes):
            index = pl.when(pl.col("market").is_in(names)).then(place(words)).otherwise(index)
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
    # Whether it has a distribution that would answer the question, whatever its line.
    covers: Flags
    # In place of `prob`, for numbers: a row for each `q` and form, with its `values` and `levels`.
    numbers: pl.DataFrame | None = None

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
        self.g, self._line = self.frame["g"].to_numpy(), self.frame["line"].to_numpy()
        self.markets: list[str] = self.frame["market"].unique().cast(pl.String).sort().to_list()
        self._market = self.frame["market"].cast(pl.Enum(self.markets)).to_physical().to_numpy()
        self.partial = self.where(lambda market: market.quantity == "scoreline")
        self.two_way = self._two_way()
        self.width = self._widths()
        self.listed = np.arange(self.width.max(initial=2)) < self.width[:, None]

    def _two_way(self) -> Flags:
        return self.where(lambda market: market.two_way)

    def _widths(self) -> Integers:
        width = np.where(self.partial, len(self.cells), 0)
        for count in {len(market_named(name).outcomes) for name in self.markets} - {0}:
            width[self.of(*(name for name in self.markets if len(market_named(name).outcomes) == count))] = (
                count
            )
        return width

    def of(self, *markets: str) -> Flags:
        return np.array([name in markets for name in self.markets], bool).take(self._market)

    def where(self, test: Callable[[Market], object]) -> Flags:
        """The questions whose market passes a test."""
        return self.of(*(name for name in self.markets if test(market_named(name))))

    @cached_property
    def thresholds(self) -> Floats:
        """What a question's number must be over for its first side to win. NaN where it lacks its line."""
        line = self._line
        kinds = [
            self.where(lambda market: market.quantity == "winner"),
            self.where(lambda market: market.line == "handicap"),
            self.where(lambda market: market is PROP) & np.isnan(line),
        ]
        return np.select(kinds, [0, -line, _AT_ALL], line)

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
            covers=np.zeros(self.count, bool),
        )

    def outcomes(self, q: int) -> Sequence[str]:
        kind = market_named(self.markets[self._market[q]])
        return YES_NO if kind is PROP and np.isnan(self._line[q]) else kind.outcomes or self.cells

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
