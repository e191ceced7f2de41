"""The one heavy scan: from every sealed price to each book's quote at a market's moment."""

from collections.abc import Iterator, Sequence

import polars as pl

from harness.grading.match import as_questions
from harness.grading.moments import NEVER, span
from harness.grading.questions import RETRACTED, in_games, outcome_index
from harness.grading.sample import Sample
from harness.protocol.forecasters import Market

# Columns that sum up other books, and count only when they are named.
SUMMARY_BOOKS = ["max", "avg", "bbmx", "bbav"]
QUOTE = ["g", "market", "player", "book"]

_NEEDED = [
    "index",
    "g",
    "swapped",
    "reason",
    "late",
    "market",
    "subject",
    "line",
    "outcome",
    "book",
    "price",
    "quoted_at",
    "label",
    "entry",
]


def exclusions(spec: Market, forward: bool) -> dict[str, pl.Expr]:
    """Each reason to leave a price out, whatever else was quoted."""
    book, quoted, start = pl.col("book"), pl.col("quoted_at"), pl.col("start")
    rules = {"retracted before the start": RETRACTED}
    if spec.books:
        rules["not one of the protocol's books"] = ~book.is_in(spec.books)
    else:
        rules["a summary of other books"] = book.is_in(SUMMARY_BOOKS)
    rules["quoted at or after the start"] = quoted >= start
    if forward and not spec.archive:
        rules["sealed after the start or the result"] = pl.col("sealed") >= pl.col("closes")
    rules["labelled as another moment than the protocol's"] = pl.col("label") != spec.at
    moment = start if spec.lead is None else start - span(spec.at)
    if spec.lead is not None:
        rules["quoted after the protocol's moment"] = quoted > moment
    if spec.at not in ("open", "forecast"):
        rules["older than max_age at that moment"] = quoted < moment - span(spec.max_age)
    return rules


def latest(rows: pl.DataFrame, spec: Market, by: Sequence[str]) -> pl.DataFrame:
    """Each book's one quote: the row labelled for this moment, else its last (for `open`, its first)."""
    if spec.at == "forecast":
        return rows
    quoted = pl.col("quoted_at")
    rank = pl.coalesce(-quoted if spec.at == "open" else quoted, NEVER + pl.col("entry"))
    return rows.filter(rank == rank.max().over(by))


def priced(sample: Sample, times: pl.DataFrame, markets: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Every price on these games and markets, a part at a time."""
    for rows in sample.sealed.scan("prices"):
        wanted = rows.filter(pl.col("market").is_in(markets))
        yield in_games(sample.link("prices", wanted), times)


def quotes(sample: Sample, times: pl.DataFrame, spec: Market, markets: Sequence[str]) -> pl.DataFrame:
    """The prices that count, in ledger order. For `at: forecast`, all that might."""
    left_out = pl.any_horizontal(exclusions(spec, sample.terms.forward).values()).fill_null(False)
    kept = (
        latest(rows.filter(~left_out).select(_NEEDED), spec, ["g", "market", "subject", "book"])
        for rows in priced(sample, times, markets)
    )
    rows = as_questions(pl.concat(kept), sample.schedule).with_columns(
        outcome_index(sample.terms.protocol.sample.cells)
    )
    return latest(rows, spec, QUOTE)
