"""Picks: the side that is backed, the price that it is paid at, what it wins, and its close.

A frame of picks has a row for each outcome `k` that is backed on a question `q`.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap, in_state
from harness.model.times import duration
from harness.protocol.forecasters import Consensus
from harness.questions.arrays import Answer, outcome_index
from harness.questions.block import Block, Compared
from harness.questions.consensus import as_of
from harness.questions.derived import favoured
from harness.questions.settled import Settled
from harness.questions.submitted import standing

# An older quote than this, at the start, is no close.
NEAR_THE_START = "3h"
# A price in another notation can round to this much above the quote.
_ROUNDING = 0.005
UNQUOTED = pl.col("claimed_price").is_not_null() & pl.col("price").is_null()


class Betting(Block):
    """A block that is settled as bets are. A quarter line puts half the stake on each line beside it."""

    @cached_property
    def quartered(self) -> Flags:
        return np.isin(self.questions.frame["line"].to_numpy() % 1, (0.25, 0.75))

    @cached_property
    def settled(self) -> Settled:
        found = super().settled
        decided = np.where(found.outcome.any(axis=1), Gap.NONE, Gap.NO_RESULT)
        # When an outsider wins, every bet on the field is lost.
        kinds = [found.gap == Gap.QUARTER_LINE, found.gap == Gap.OUTSIDER]
        return replace(found, gap=np.select(kinds, [decided, Gap.NONE], found.gap).astype(np.int8))

    def placed(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With the outcome `k` that each row is about."""
        return rows.with_columns(outcome_index(self.questions.cells)).drop_nulls("k")

    def closing_after(self, close: Consensus, after: Floats) -> Answer:
        """The fair probabilities at the close, on the questions where it is later than `after`."""
        found = self._market(close, ())
        # A close that has only a label is as late as can be.
        quoted = np.nan_to_num(np.fmin(found.at, found.dated), nan=np.inf)
        return found.lacking((found.gap == Gap.NONE) & (quoted <= after), Gap.NO_CLOSE)


def submitted_picks(block: Betting, key: str, compared: Compared) -> pl.DataFrame:
    """Rows with a stake, else those with a price or with no probability, else the likeliest outcome."""
    questions = block.questions
    rows = standing(questions.numbered(block.rows_of(key)), block.lead(key, compared), ["q"])
    rows = block.placed(rows)
    staked, plain = pl.col("stake").is_not_null(), pl.col("price").is_not_null() | pl.col("prob").is_null()
    named = pl.when(staked.any().over("q")).then(staked).otherwise(plain)
    rest = rows.filter(~named.any().over("q")).sort("k").unique("q", keep="first", maintain_order=True)
    likeliest = _likeliest(block.answer(key, compared).prob[rest["q"].to_numpy()], rest["k"].to_numpy())
    picks = pl.concat([rows.filter(named), rest.with_columns(k=pl.Series(likeliest, dtype=pl.Int32))])
    picks = picks.with_columns(pl.col("stake").fill_null(1.0), claimed_price="price")
    return picks.filter(pl.col("stake") > 0).sort("q", "k")


def _likeliest(prob: Floats, stated: Integers) -> Integers:
    """Of two that are equally likely, the one that was stated."""
    prob = np.nan_to_num(prob, nan=-1.0)
    return np.where(prob[np.arange(len(prob)), stated] == prob.max(axis=1), stated, prob.argmax(axis=1))


def value_picks(prob: Floats, prices: Floats, edge: float) -> pl.DataFrame:
    """A stake of 1 on every outcome whose probability × price − 1 is above `edge`."""
    return _on(*np.nonzero((prob * prices - 1).round(9) > edge))


def likeliest_picks(answer: Answer) -> pl.DataFrame:
    """A stake of 1 on each favourite of a forecaster that is worked out from others."""
    return _on(*np.nonzero(favoured(answer)))


def _on(q: Integers, k: Integers) -> pl.DataFrame:
    picks = pl.DataFrame({"q": q, "k": k}, schema={"q": pl.UInt32, "k": pl.Int32})
    return picks.with_columns(stake=1.0, claimed_price=pl.lit(None, pl.Float64), at=pl.lit(None, pl.Int64))


def checked(block: Betting, picks: pl.DataFrame, spec: Consensus | None, compared: Compared) -> pl.DataFrame:
    """With `price`: a pick's own up to the best quote at its moment and line, and null if there is none."""
    claimed, best = pl.col("claimed_price"), pl.col("best")
    if spec is None or not picks["claimed_price"].count():
        nothing = pl.lit(None, pl.Float64)
        return picks.with_columns(price=nothing, capped=False, priced_at=nothing, quote_entry=0)
    offered = _on_offer(block, picks, spec, compared).drop_nulls("price").sort("price", "priced_at")
    top = offered.group_by("q", "k").agg(
        pl.last("priced_at"), best=pl.last("price"), quote_entry=pl.last("entry")
    )
    capped = (claimed > best + _ROUNDING).fill_null(False)
    return picks.join(top, on=["q", "k"], how="left", maintain_order="left").with_columns(
        capped=capped, price=pl.when(capped).then(best).when(best.is_not_null()).then(claimed)
    )


def _on_offer(block: Betting, picks: pl.DataFrame, spec: Consensus, compared: Compared) -> pl.DataFrame:
    """Each book's quote when the pick was made. Where picks or prices have no time, the market's own."""
    questions, then = block.questions, spec.model_copy(update={"at": "forecast"})
    moments, lag = np.full(questions.count, np.nan), block.terms.lag(then)
    moments[picks["q"].to_numpy()] = picks["at"].to_numpy()
    timed = as_of(block.quotes(then), questions, moments, then, lag).rename({"asker": "q"})
    if lag is not None:
        # A book that has stopped quoting keeps a price that nobody could still have had.
        timed = timed.filter(pl.col("moment") - pl.col("quoted_at") <= lag)
    columns = ["q", "k", "price", "entry", pl.col("quoted_at").cast(pl.Float64).alias("priced_at")]
    found = block.placed(questions.numbered(timed, ["q", "line"])).select(columns)
    if spec.at == "forecast":
        return found
    own = block.placed(questions.numbered(block.quotes(spec, compared)))
    own = own.filter(pl.col("quoted_at").is_null() | pl.Series(np.isnan(moments)).gather(own["q"])).select(
        columns
    )
    if spec.at == "close":
        own = own.with_columns(pl.col("priced_at").fill_null(np.inf))
    return pl.concat([found, own.join(found, on="q", how="anti")])


def close_of(block: Block, spec: Consensus) -> Consensus:
    """The protocol's own close, or else this market at its close."""
    named = [spec, *block.protocol.priced.values()]
    return near_the_start(next((one for one in named if one.at == "close"), spec))


def near_the_start(spec: Consensus) -> Consensus:
    return spec.model_copy(update={"at": "close", "max_age": min(spec.max_age, NEAR_THE_START, key=duration)})


def priced_at(picks: pl.DataFrame, count: int) -> Floats:
    """For each question, the later of its picks and their quotes. NaN if those have no time."""
    found = np.full(count, np.nan)
    np.fmax.at(found, picks["q"].to_numpy(), np.fmax(picks["at"].to_numpy(), picks["priced_at"].to_numpy()))
    return found


def settled(block: Betting, picks: pl.DataFrame) -> pl.DataFrame:
    """With the shares of each stake that `won` and were `returned`, which are null until it is settled."""
    questions, q, k = block.questions, picks["q"].to_numpy(), picks["k"].to_numpy()
    gap, weight = block.gaps(np.full(questions.count, Gap.NONE, np.int8))[q], block.settled.outcome[q, k]
    # A tie that a score counts as half a win still gives a bet its stake back.
    pushed = in_state(gap, "push") | ((gap == Gap.NONE) & questions.two_way[q] & (weight == 0.5))
    halved = block.quartered[q] & (abs(block.settled.edge[q]) == 0.25)
    returned = np.select([pushed, gap == Gap.NONE], [1.0, 0.5 * halved], np.nan)
    return picks.with_columns(
        won=pl.Series(weight * (1 - returned), nan_to_null=True),
        returned=pl.Series(returned, nan_to_null=True),
    )


def profit(price: str) -> pl.Expr:
    """On a stake of 1, at the price in this column."""
    return pl.col("won") * pl.col(price) + pl.col("returned") - 1


def record(picks: pl.DataFrame) -> tuple[int, int, int]:
    """Won, lost and pushed. Half a win is a win."""
    won, pushed = pl.col("won") > 0, pl.col("returned") == 1
    counts = picks.select(won=won.sum(), lost=(~won & ~pushed).sum(), pushed=pushed.sum()).row(0)
    return counts[0], counts[1], counts[2]
