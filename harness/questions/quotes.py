"""The one heavy scan: from every sealed price to each book's quote at a market's moment."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from harness.ledger.batches import Run, side_by_side
from harness.matching.links import linked
from harness.matching.sample import Sample
from harness.model.instants import NEVER, span
from harness.model.market_rows import among
from harness.protocol.forecasters import Consensus, Line, Quoted
from harness.questions.arrays import RETRACTED, outcome_index

# Columns that sum up other books, and count only when they are named.
SUMMARY_BOOKS = ["max", "avg", "bbmx", "bbav"]
QUOTE = ["g", "market", "player", "book"]

# What a book's prices on one question can imply between them. Outside this they are no offer to bet.
LEAST_SUM, MOST_SUM, MOST_SUM_OF_A_LIST = 0.9, 1.3, 2.5
IMPOSSIBLE = "the book's prices have an impossible sum"

_AT_ONCE = 125_000
_MATCH = ["index", "g", "swapped", "reason", "late"]
_NEEDED = [*_MATCH, "market", "subject", "line", "outcome", "book", "price", "quoted_at", "label", "entry"]
_TIMES = ["stated_at", "sealed"]


def exclusions(spec: Quoted, forward: bool) -> dict[str, pl.Expr]:
    """Each reason to leave a price out, whatever else was quoted."""
    book, quoted, stated, start = map(pl.col, ("book", "quoted_at", "stated_at", "start"))
    rules = {"retracted before the start": RETRACTED}
    if isinstance(spec, Consensus):
        rules["a line with no price"] = pl.col("price").is_null()
    if spec.books:
        rules["not one of the protocol's books"] = ~book.is_in(spec.books)
    else:
        rules["a summary of other books"] = book.is_in(SUMMARY_BOOKS)
    rules["quoted at or after the start"] = stated >= start
    if forward and not spec.archive:
        rules["sealed after the start or the result"] = pl.col("sealed") >= pl.col("closes")
    rules["labelled as another moment than the protocol's"] = pl.col("label") != spec.at
    moment = start if spec.lead is None else start - span(spec.at)
    if spec.lead is not None:
        rules["quoted after the protocol's moment"] = stated > moment
    if spec.at not in ("open", "forecast"):
        rules["older than max_age at that moment"] = quoted < moment - span(spec.max_age)
    if forward and spec.at == "close":
        early = pl.col("sealed") < start - span(spec.max_age)
        rules["labelled close, and sealed over max_age before the start"] = quoted.is_null() & early
    return rules


def latest(rows: pl.LazyFrame, spec: Quoted, by: Sequence[str], forward: bool) -> pl.DataFrame:
    """Each book's one quote: the row labelled for this moment, else its last (for `open`, its first)."""
    quoted, entry, sign = pl.col("quoted_at"), pl.col("entry"), -1 if spec.at == "open" else 1
    rank = (sign * quoted).fill_null(NEVER)
    if forward and spec.at == "close":
        # A close is no later than its sealing, so a later quote replaces it.
        rows = rows.with_columns(_label=pl.when(quoted.is_null()).then(pl.col("sealed") + 1).max().over(by))
        rank = pl.coalesce(quoted, "_label")
    chosen = rows if spec.at == "forecast" else rows.filter(rank == rank.max().over(by))
    found = chosen.drop("_label", strict=False).collect()
    if forward and (found["stated_at"] > found["quoted_at"]).any():
        # Quotes that all date from their sealing go by the times that they state.
        stated = sign * pl.col("stated_at")
        found = found.filter(stated.eq_missing(stated.max().over(*by, "quoted_at")))
    if found["quoted_at"].has_nulls():
        # A label has no time to tell two quotes apart, so each side takes the one sealed last.
        return found.filter(quoted.is_not_null() | (entry == entry.max().over(*by, "outcome")))
    return found


def scan(
    sample: Sample, times: pl.DataFrame, markets: Sequence[str], keep: Callable[[pl.LazyFrame], pl.DataFrame]
) -> pl.DataFrame:
    """What `keep` takes from each run's prices on these games and markets, in ledger order."""
    wanted = pl.col("market").is_in(markets)
    stated = pl.col("quoted_at")
    # A price cannot be quoted later than it was sealed.
    quoted = stated.clip(upper_bound="sealed") if sample.terms.forward else stated

    def kept(priced: tuple[Run, pl.DataFrame]) -> pl.DataFrame:
        run, links = priced
        rows = linked(sample.sealed.dated(run.rows()), links.join(times, on="index", suffix="_of_game"))
        return keep(
            rows.with_columns(start="start_of_game", stated_at=stated, quoted_at=quoted).filter(wanted)
        )

    games, (run, links) = set(times["index"]), sample.prices[0]
    ours = [priced for priced in sample.prices if not games.isdisjoint(priced[1]["index"])]
    return pl.concat(side_by_side(kept, ours or [(replace(run, parts=[]), links)]))


def quotes(sample: Sample, times: pl.DataFrame, markets: Sequence[str], spec: Quoted) -> pl.DataFrame:
    """The prices that count, each game's in ledger order. For `at: forecast`, all that might."""
    forward = sample.terms.forward
    left_out = pl.any_horizontal(exclusions(spec, forward).values()).fill_null(False)

    as_first_sealed = spec.archive and sample.terms.without_overrides

    def chosen(rows: pl.LazyFrame, by: Sequence[str]) -> pl.DataFrame:
        if isinstance(spec, Line):
            # A line with no price may be an alternative that was taken down, so a priced one comes first.
            priced = pl.col("price").is_not_null()
            rows = rows.filter(priced | ~priced.any().over(by))
        if as_first_sealed:
            # After the start, the author may supply a book's price but not replace it.
            entry, in_time = pl.col("entry"), pl.col("sealed") < pl.col("closes")
            rows = rows.filter(
                in_time | entry.is_in(sample.sealed.published) | (entry == entry.min().over(by))
            )
        return latest(rows, spec, by, forward)

    def reduced(rows: pl.LazyFrame) -> pl.DataFrame:
        counting = rows.filter(~left_out).select(*_NEEDED, *_TIMES * forward, *["closes"] * as_first_sealed)
        return chosen(counting, ["g", "market", "subject", "book"])

    def merged(rows: pl.DataFrame) -> pl.DataFrame:
        found = chosen(sample.as_questions(rows).lazy(), QUOTE)
        # A line with no price is taken to be at evens.
        found = found.with_columns(pl.col("price").fill_null(2.0))
        return _without_impossible(
            found.with_columns(outcome_index(sample.terms.protocol.sample.cells)), spec
        )

    return by_games(merged, scan(sample, times, markets, reduced))


def _without_impossible(rows: pl.DataFrame, spec: Quoted) -> pl.DataFrame:
    """A quote with an impossible sum keeps its rows, to be counted and explained, but has no `price`."""
    quote, total = [*QUOTE, "line", "quoted_at"], pl.col("total")
    # Scorelines and entrants make a list of any length, with a larger fee.
    grid = among(lambda each: not each.fixed)
    sides = rows.lazy().filter(pl.col("k").is_not_null() | grid)
    width = 2 + among(lambda each: "draw" in each.outcomes)
    least, most = spec.sums or (LEAST_SUM, pl.when(grid).then(MOST_SUM_OF_A_LIST).otherwise(MOST_SUM))

    def impossible_among(prices: pl.LazyFrame) -> pl.DataFrame:
        """With those that repeat a side, whose sum says nothing yet."""
        sums = prices.group_by(quote).agg(total=(1 / pl.col("price")).sum().round(9), sides=pl.len())
        whole, repeats = pl.col("sides") == width, pl.col("sides") > width
        return (
            sums.filter((total > most) | (~grid & (repeats | (whole & (total < least)))))
            .drop("sides")
            .collect()
        )

    # Few quotes repeat a side, so only the doubtful ones are cut down to each side's last price.
    if (doubtful := impossible_among(sides)).is_empty():
        return rows
    sides = sides.join(doubtful.lazy(), on=quote, how="semi", nulls_equal=True, maintain_order="left")
    impossible = impossible_among(
        sides.group_by(*quote, "k", pl.when(grid).then("outcome")).agg(pl.last("price"))
    )
    marked = rows.join(impossible, on=quote, how="left", nulls_equal=True, maintain_order="left")
    return marked.with_columns(price=pl.when(total.is_null()).then("price")).drop("total")


def by_games(work: Callable[[pl.DataFrame], pl.DataFrame], rows: pl.DataFrame) -> pl.DataFrame:
    """Do some work on a few whole games at a time, which stay within the processor's cache."""
    edges = [0, *rows["g"].gather_every(_AT_ONCE, _AT_ONCE).unique().sort(), 2**31 - 1]
    shares = (pl.col("g").is_between(*pair, closed="left") for pair in pairwise(edges))
    return pl.concat(side_by_side(lambda share: work(rows.filter(share)), shares), how="diagonal")
