"""The market's probability: each book's fee removed, then the median across books."""

import numpy as np
import polars as pl

from harness import odds
from harness.arrays import Floats
from harness.grading.gaps import Gap
from harness.grading.moments import span
from harness.grading.questions import Answer, Questions
from harness.grading.quotes import QUOTE
from harness.protocol.forecasters import Market

_OFFER = QUOTE[:-1]
_PRICE = ["book", "k", "price", "quoted_at", "entry", "late"]


def as_of(quotes: pl.DataFrame, questions: Questions, moments: Floats, spec: Market) -> pl.DataFrame:
    """For each question `q`, every book's latest quote at the question's own moment."""
    asked = questions.frame.select("q", *_OFFER, moment=pl.Series(moments, nan_to_null=True).cast(pl.Int64))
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
    return quotes.join(chosen, on=[*QUOTE, "quoted_at"], maintain_order="left")


def consensus(questions: Questions, quotes: pl.DataFrame, spec: Market) -> Answer:
    """`quotes` may already say which question each is for, as those of `as_of` do."""
    answer = questions.blank(Gap.NO_PRICE)
    own = ["q"] if "q" in quotes.schema else []
    offered = questions.numbered(quotes.select(*own, *_OFFER).unique(), [*own, *_OFFER])
    answer.gap[offered["q"].to_numpy()] = Gap.OTHER_LINE
    scorelines = ["market", "outcome"] if questions.partial.any() else []
    rows = questions.numbered(quotes, [*own, *_OFFER, "line"], keep=[*_PRICE, *scorelines])
    q = rows["q"].to_numpy()
    answer.gap[q], answer.posed[q] = Gap.UNUSABLE_PRICE, True
    np.maximum.at(answer.late, q, rows["late"].to_numpy())

    books = _fair(questions, _with_other_scorelines(questions, rows) if scorelines else rows, spec)
    outcomes = [name for name in books.columns if name.isdigit()]
    medians = books.group_by("q").agg(
        pl.len(), pl.col(*outcomes, "quoted_at").median(), pl.col("entry").max()
    )
    answer.gap[medians["q"].to_numpy()] = Gap.FEW_BOOKS
    medians = medians.filter(pl.col("len") >= spec.min_books)
    q, middle = medians["q"].to_numpy(), medians.select(outcomes).to_numpy()
    answer.prob[q] = (middle / np.nansum(middle, axis=1, keepdims=True))[:, :-1]
    answer.gap[q], answer.at[q], answer.entry[q] = (
        Gap.NONE,
        medians["quoted_at"].to_numpy(),
        medians["entry"].to_numpy(),
    )
    answer.awaited[:] = spec.archive & (answer.gap != Gap.NONE)
    return answer


def _fair(questions: Questions, rows: pl.DataFrame, spec: Market) -> pl.DataFrame:
    """A row for each book that priced a whole question, with a column for each outcome and "other"."""
    rows = rows.drop_nulls("k")
    pair = rows["q"].to_numpy().astype(np.int64) << 32 | rows["book"].to_physical().to_numpy()
    _, first, slot = np.unique(pair, return_index=True, return_inverse=True)
    books, k = rows.select("q", "quoted_at")[first], rows["k"].to_numpy()
    q = books["q"].to_numpy()
    width, entry = questions.width[q], np.zeros(len(first), np.int64)
    np.maximum.at(width, slot, k.astype(np.int64) + 1)
    np.maximum.at(entry, slot, rows["entry"].to_numpy())
    prices = np.full((len(first), width.max(initial=questions.listed.shape[1])), np.nan)
    # Rows are in ledger order, so of two prices for one moment the later stands.
    prices[slot, k] = rows["price"].to_numpy()
    fair = np.full_like(prices, np.nan)
    method, offset = (spec.devig, None) if isinstance(spec.devig, str) else ("offset", spec.devig.offset)
    for count in np.flatnonzero(np.bincount(width)[2:]) + 2:
        fair[width == count, :count] = odds.devig(prices[width == count, :count], method, offset=offset)
    listed = np.where(questions.listed[q], fair[:, : questions.listed.shape[1]], np.nan)
    other = np.where(questions.partial[q], 1 - np.nansum(listed, axis=1), np.nan)
    columns = {str(place): column for place, column in enumerate([*listed.T, other])}
    return books.with_columns(entry=entry, **columns).filter(~np.isnan(fair[:, 0]))


def _with_other_scorelines(questions: Questions, rows: pl.DataFrame) -> pl.DataFrame:
    """Number each book's scorelines outside the cells too, since its fee is spread over them all."""
    grid, outside = pl.col("market") == "score", pl.col("k").is_null()
    grids = rows.filter(grid).unique(["q", "book", "outcome"], keep="last", maintain_order=True)
    # Prices that imply less than certainty have left scorelines out, and their fee is unknown.
    grids = grids.filter((1 / pl.col("price")).sum().over("q", "book") >= 1)
    further = (len(questions.cells) - 1 + outside.cum_sum().over("q", "book")).cast(pl.Int32)
    return pl.concat([rows.filter(~grid), grids.with_columns(k=pl.coalesce("k", further))])
