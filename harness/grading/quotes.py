"""The one heavy scan: from every sealed price to each book's quote at a market's moment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from harness.batches import Run
from harness.grading.match import as_questions, linked, references_of
from harness.grading.moments import NEVER, span
from harness.grading.questions import RETRACTED, in_games, outcome_index
from harness.grading.sample import Sample
from harness.ledger.files import digest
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
    quoted, entry = pl.col("quoted_at"), pl.col("entry")
    rank = (-quoted if spec.at == "open" else quoted).fill_null(NEVER)
    rows = rows.filter(rank == rank.max().over(by))
    if rows["quoted_at"].has_nulls():
        # A label has no time to tell two quotes apart, so each side takes the one sealed last.
        rows = rows.filter(quoted.is_not_null() | (entry == entry.max().over(*by, "outcome")))
    return rows


def _runs(sample: Sample, times: pl.DataFrame) -> Iterator[tuple[Run, pl.DataFrame]]:
    """The runs of prices that have any on these games, each with its links to them. Never none."""
    for run in sample.sealed.runs("prices"):
        found = sample.resolve("prices", run.derived("-games", "", partial(_references, run)))
        if (ours := found.join(times, on="index", how="semi", maintain_order="left")).height:
            yield run, ours
    yield replace(run, parts=[]), ours.clear()


def _references(run: Run) -> pl.DataFrame:
    return references_of(run.rows)


def _on_games(
    sample: Sample, run: Run, links: pl.DataFrame, times: pl.DataFrame, markets: Sequence[str]
) -> pl.DataFrame:
    rows = in_games(linked(sample.sealed.dated(run.rows), links), times)
    return rows.filter(pl.col("market").is_in(markets))


def priced(sample: Sample, times: pl.DataFrame, markets: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Every price on these games and markets, a run at a time."""
    return (_on_games(sample, run, links, times, markets) for run, links in _runs(sample, times))


def quotes(sample: Sample, times: pl.DataFrame, spec: Market, markets: Sequence[str]) -> pl.DataFrame:
    """The prices that count, in ledger order. For `at: forecast`, all that might."""
    forward, sealed = sample.terms.forward, sample.sealed
    left_out = pl.any_horizontal(exclusions(spec, forward).values()).fill_null(False)
    rules = repr((spec.model_dump(exclude={"devig", "min_books"}), markets, forward, sample.terms.opens))

    def reduced(run: Run, links: pl.DataFrame) -> pl.DataFrame:
        rows = _on_games(sample, run, links, times, markets).filter(~left_out).select(_NEEDED)
        return latest(rows, spec, ["g", "market", "subject", "book"])

    kept = []
    for run, links in _runs(sample, times):
        # Everything that `reduced` reads besides the run's own rows.
        entries = [
            (n := part.entry.n, *(column[n] for column in sealed.times.values())) for part in run.parts
        ]
        inputs = repr((entries, links.join(times, on="index", suffix="s", maintain_order="left").rows()))
        kept.append(run.derived(f"-{digest(rules.encode())[:16]}", inputs, partial(reduced, run, links)))
    rows = as_questions(pl.concat(kept), sample.schedule).with_columns(
        outcome_index(sample.terms.protocol.sample.cells)
    )
    return latest(rows, spec, QUOTE)
