"""The market's probability: each book's fee removed, then the median across books."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from harness import odds
from harness.model.arrays import Floats
from harness.model.gaps import Gap
from harness.model.instants import span
from harness.model.markets import SCORELINES
from harness.protocol.forecasters import Consensus, Quoted
from harness.questions.arrays import KEY, Answer, Questions
from harness.questions.quotes import QUOTE, by_games

_OFFER = QUOTE[:-1]
_PRICE = ["book", "k", "price", "quoted_at", "entry", "late"]


def as_of(
    quotes: pl.DataFrame, questions: Questions, moments: Floats, spec: Quoted, lag: int | None
) -> pl.DataFrame:
    """For each question, numbered as `asker`, every book's latest quote at that question's own moment.

    One that is older than `lag` gives way to the book's next, if there is one.
    """
    moment = pl.Series(moments, nan_to_null=True).cast(pl.Int64)
    asked = questions.frame.select(*_OFFER, asker="q", moment=moment)
    times = quotes.select(*QUOTE, "quoted_at").unique().sort("quoted_at")
    chosen = (
        asked.drop_nulls()
        .join(times.select(QUOTE).unique(), on=_OFFER)
        .sort("moment")
        .join_asof(
            times,
            left_on="moment",
            right_on="quoted_at",
            by=QUOTE,
            tolerance=span(spec.max_age),
            check_sortedness=False,
        )
    )
    if lag is not None:
        later = times.rename({"quoted_at": "next"})
        stale = pl.col("moment") - pl.col("quoted_at") > lag
        chosen = chosen.join_asof(
            later, left_on="moment", right_on="next", by=QUOTE, strategy="forward", check_sortedness=False
        ).select(
            pl.exclude("quoted_at", "next"), quoted_at=pl.coalesce(pl.when(stale).then("next"), "quoted_at")
        )
    return quotes.join(chosen, on=[*QUOTE, "quoted_at"], maintain_order="left")


def consensus(quotes: pl.DataFrame, cells: Sequence[str], spec: Consensus) -> pl.DataFrame:
    """A row for each question that the quotes offer: its `books`, their medians, and what those rest on."""
    return by_games(partial(_consensus, cells=cells, spec=spec), quotes)


def median_prices(quotes: pl.DataFrame, cells: Sequence[str], spec: Consensus) -> pl.DataFrame:
    """A row for each outcome that the quotes offer, with its price, fee and all."""
    key = [name for name in ("asker", *KEY, "k") if name in quotes.schema]

    def medians(some: pl.DataFrame) -> pl.DataFrame:
        # A book counts once, however often its quote was sealed.
        latest = some.drop_nulls(["k", "price"]).unique([*key, "book"], keep="last")
        return latest.group_by(key).agg(pl.median("price"))

    return by_games(medians, quotes)


def _consensus(quotes: pl.DataFrame, cells: Sequence[str], spec: Consensus) -> pl.DataFrame:
    key = [name for name in ("asker", *KEY) if name in quotes.schema]
    offered = Questions(quotes.select(*key, "subject"), cells, key, ordered=False)
    scorelines = ["market", "outcome"] if offered.partial.any() else []
    # Only a forward protocol's quotes carry their sealing, which dates those that have a label.
    dated = ["dated"] if "sealed" in quotes.schema else []
    quotes = quotes.with_columns(dated=pl.coalesce("quoted_at", "sealed")) if dated else quotes
    rows = offered.numbered(quotes, keep=[*_PRICE, *dated, *scorelines])
    late = np.zeros(offered.count, np.int8)
    np.maximum.at(late, rows["q"].to_numpy(), rows["late"].to_numpy())
    unpriced = rows.filter(pl.col("price").is_null()).unique(["q", "book"])
    impossible = np.bincount(unpriced["q"].to_numpy(), minlength=offered.count)
    rows = rows.drop_nulls("price")
    books = _fair(offered, _with_other_scorelines(offered, rows) if scorelines else rows, spec)
    medians = books.group_by("q").agg(
        pl.exclude("entry", "dated").median(),
        pl.max("entry"),
        *(pl.col(name).quantile(0.5, "lower") for name in dated),
        books=pl.len(),
    )
    found = offered.frame.with_columns(late=late, impossible=impossible)
    return found.join(medians, on="q", how="left").drop("q")


def market(questions: Questions, offered: pl.DataFrame, spec: Consensus) -> Answer:
    """The answer that a `consensus` gives to these questions."""
    answer, rows = quoted_answer(questions, offered, spec)
    places = [str(place) for place in range(answer.prob.shape[1]) if str(place) in rows.schema]
    middle = rows.select(*places, "other").to_numpy()
    answer.prob[rows["q"].to_numpy(), : len(places)] = (middle / np.nansum(middle, axis=1, keepdims=True))[
        :, :-1
    ]
    return answer


def quoted_answer(questions: Questions, offered: pl.DataFrame, spec: Quoted) -> tuple[Answer, pl.DataFrame]:
    """All of an answer but its figures, and the rows of `offered` that have enough books to give them."""
    answer, own = questions.blank(Gap.NO_PRICE), ["q"] if "asker" in offered.schema else []
    offered = offered.rename({"asker": "q"}, strict=False)
    elsewhere = questions.numbered(offered.select(*own, *_OFFER).unique(), [*own, *_OFFER])
    answer.gap[elsewhere["q"].to_numpy()] = Gap.OTHER_LINE
    rows = questions.numbered(offered, [*own, *KEY])
    q = rows["q"].to_numpy()
    answer.gap[q], answer.posed[q], answer.late[q] = Gap.UNUSABLE_PRICE, True, rows["late"].to_numpy()
    answer.impossible[q] = rows["impossible"].to_numpy()
    answer.gap[rows.drop_nulls("books")["q"].to_numpy()] = Gap.FEW_BOOKS

    rows = rows.filter(pl.col("books") >= spec.min_books)
    q = rows["q"].to_numpy()
    answer.gap[q] = Gap.NONE
    answer.at[q], answer.entry[q] = rows["quoted_at"].to_numpy(), rows["entry"].to_numpy()
    if "dated" in rows.schema:
        answer.dated[q] = rows["dated"].to_numpy()
    answer.awaited[:] = spec.archive & (answer.gap != Gap.NONE)
    return answer, rows


def across_books(quotes: pl.DataFrame, books: pl.DataFrame) -> pl.DataFrame:
    """What `quoted_answer` needs, for questions with no line. `books` has a row for each that counts."""
    key = [name for name in ("asker", *_OFFER) if name in quotes.schema]
    if "sealed" in quotes.schema:
        quotes = quotes.with_columns(dated=pl.coalesce("quoted_at", "sealed"))
    counted = quotes.join(books, on=[*key, "book"], how="semi").group_by(*key, "book")
    medians = (
        counted.agg(pl.col("^(quoted_at|dated|entry)$").max())
        .group_by(key)
        .agg(
            pl.median("quoted_at"), pl.max("entry"), pl.col("^dated$").quantile(0.5, "lower"), books=pl.len()
        )
    )
    impossible = pl.col("book").filter(pl.col("price").is_null()).n_unique()
    offered = quotes.group_by(key).agg(pl.first("subject"), pl.max("late"), impossible=impossible)
    return offered.join(medians, on=key, how="left").with_columns(line=pl.lit(None, pl.Float64))


def _fair(questions: Questions, rows: pl.DataFrame, spec: Consensus) -> pl.DataFrame:
    """A row for each book that priced a whole question, with a column for each outcome and "other"."""
    rows = rows.drop_nulls("k")
    pair = rows["q"].to_numpy().astype(np.int64) << 32 | rows["book"].to_physical().to_numpy()
    _, first, slot = np.unique(pair, return_index=True, return_inverse=True)
    books, k = rows.select(pl.col("^(q|quoted_at|dated)$"))[first], rows["k"].to_numpy()
    q = books["q"].to_numpy()
    width, entry = questions.width[q], np.zeros(len(first), np.int64)
    np.maximum.at(width, slot, k.astype(np.int64) + 1)
    np.maximum.at(entry, slot, rows["entry"].to_numpy())
    prices = np.full((len(first), width.max(initial=questions.listed.shape[1])), np.nan)
    # Rows are in ledger order, so of two prices for one moment the later stands.
    prices[slot, k] = rows["price"].to_numpy()
    fair = np.full_like(prices, np.nan)
    for count in np.flatnonzero(np.bincount(width)[2:]) + 2:
        fair[width == count, :count] = without_fee(prices[width == count, :count], spec)
    listed = np.where(questions.listed[q], fair[:, : questions.listed.shape[1]], np.nan)
    other = np.where(questions.partial[q], 1 - np.nansum(listed, axis=1), np.nan)
    columns = {str(place): column for place, column in enumerate(listed.T)}
    return books.with_columns(entry=entry, other=other, **columns).filter(~np.isnan(fair[:, 0]))


def without_fee(prices: Floats, spec: Consensus) -> Floats:
    method, offset = (spec.devig, None) if isinstance(spec.devig, str) else ("offset", spec.devig.offset)
    return odds.devig(prices, method, offset=offset)


def _with_other_scorelines(questions: Questions, rows: pl.DataFrame) -> pl.DataFrame:
    """Number each book's scorelines outside the cells too, since its fee is spread over them all."""
    grid, outside = pl.col("market") == SCORELINES, pl.col("k").is_null()
    grids = rows.filter(grid).unique(["q", "book", "outcome"], keep="last", maintain_order=True)
    # Prices that imply less than certainty have left scorelines out, and their fee is unknown.
    grids = grids.filter((1 / pl.col("price")).sum().over("q", "book") >= 1)
    further = (len(questions.cells) - 1 + outside.cum_sum().over("q", "book")).cast(pl.Int32)
    return pl.concat([rows.filter(~grid), grids.with_columns(k=pl.coalesce("k", further))])
