"""The one heavy scan: from every sealed price to each book's quote at a market's moment."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import polars as pl

from harness.batches import Run
from harness.grading.match import as_questions, linked, links, references_of
from harness.grading.moments import NEVER, span
from harness.grading.questions import RETRACTED, outcome_index
from harness.grading.sample import Sample
from harness.ledger.files import digest
from harness.protocol.forecasters import Market

# Columns that sum up other books, and count only when they are named.
SUMMARY_BOOKS = ["max", "avg", "bbmx", "bbav"]
QUOTE = ["g", "market", "player", "book"]

# Runs in hand at once. Each is too short for polars to spread it over the cores by itself.
_READERS = min(4, pl.thread_pool_size())
_MATCH = ["index", "g", "swapped", "reason", "late"]
_NEEDED = [*_MATCH, "market", "subject", "line", "outcome", "book", "price", "quoted_at", "label", "entry"]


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


def latest(rows: pl.LazyFrame, spec: Market, by: Sequence[str]) -> pl.DataFrame:
    """Each book's one quote: the row labelled for this moment, else its last (for `open`, its first)."""
    if spec.at == "forecast":
        return rows.collect()
    quoted, entry = pl.col("quoted_at"), pl.col("entry")
    rank = (-quoted if spec.at == "open" else quoted).fill_null(NEVER)
    found = rows.filter(rank == rank.max().over(by)).collect()
    if found["quoted_at"].has_nulls():
        # A label has no time to tell two quotes apart, so each side takes the one sealed last.
        return found.filter(quoted.is_not_null() | (entry == entry.max().over(*by, "outcome")))
    return found


def scan(
    sample: Sample,
    times: pl.DataFrame,
    markets: Sequence[str],
    keep: Callable[[pl.LazyFrame], pl.DataFrame],
    rules: str | None = None,
) -> pl.DataFrame:
    """What `keep` takes from each run of the prices on these games and markets, in ledger order.

    Given `rules`, a text that names all that `keep` does, each run's share is cached.
    """
    sealed = sample.sealed

    def among(found: pl.DataFrame) -> pl.DataFrame:
        return found.join(times, on="index", suffix="_of_game", maintain_order="left")

    def kept(run: Run, ours: pl.DataFrame) -> pl.DataFrame:
        rows = linked(sealed.dated(run.rows()), ours).with_columns(start="start_of_game")
        return keep(rows.filter(pl.col("market").is_in(markets)))

    def take(run: Run) -> tuple[pl.DataFrame, pl.DataFrame | None]:
        references = run.derived("-games", "", lambda: references_of(run.rows()))
        found = links(references, sample.schedule, sealed)
        ours = among(found)
        if ours.is_empty():
            return found, None
        if rules is None:
            return found, kept(run, ours)
        # Everything that `kept` reads besides the run's own rows.
        inputs = repr((sealed.dates_of(run), ours.rows()))
        name = f"-{digest(repr((rules, markets)).encode())[:16]}"
        return found, run.derived(name, inputs, lambda: kept(run, ours))

    runs = list(sealed.runs("prices"))
    with ThreadPoolExecutor(_READERS) as pool:
        # A copy, so that its rows are let go as soon as it is done.
        taken = list(pool.map(lambda run: take(replace(run)), runs))
    sample.references["prices"] += [found for found, _ in taken]
    shares = [share for _, share in taken if share is not None]
    return pl.concat(shares or [kept(replace(runs[0], parts=[]), among(taken[0][0]))])


def quotes(sample: Sample, times: pl.DataFrame, spec: Market, markets: Sequence[str]) -> pl.DataFrame:
    """The prices that count, in ledger order. For `at: forecast`, all that might."""
    terms = sample.terms
    left_out = pl.any_horizontal(exclusions(spec, terms.forward).values()).fill_null(False)

    def reduced(rows: pl.LazyFrame) -> pl.DataFrame:
        return latest(rows.filter(~left_out).select(_NEEDED), spec, ["g", "market", "subject", "book"])

    rules = repr((spec.model_dump(exclude={"devig", "min_books"}), terms.forward, terms.opens))
    rows = as_questions(scan(sample, times, markets, reduced, rules), sample.schedule)
    return latest(rows.lazy(), spec, QUOTE).with_columns(outcome_index(terms.protocol.sample.cells))
