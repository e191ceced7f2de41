"""What a test of a gain rests on: the forecast or picks, the price that they met, and the close."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from harness.model.arrays import Floats
from harness.model.gaps import Gap, Gaps, in_state
from harness.protocol.forecasters import Bets, Consensus, Submitted
from harness.questions import picks as bets
from harness.questions.arrays import Answer
from harness.questions.derived import together
from harness.questions.firm import Firm


@dataclass(frozen=True)
class Priced:
    own: Answer
    market: Answer
    close: Answer
    # With their prices. A line move has none.
    picks: pl.DataFrame
    # What the score needs of them all.
    answers: Answer
    # How much newer than its price a forecast could be, as a share of the time from that price to the close.
    head_start: Floats


def priced(block: Firm) -> Priced:
    hypothesis = block.hypothesis
    compared = hypothesis.forecaster, hypothesis.against
    own, market = (block.answer(key, compared) for key in compared)
    # A price that is labelled as the close is as late as can be.
    quoted = np.where(
        np.isnan(market.at) & (block.market.at == "close"), np.inf, np.fmin(market.at, market.dated)
    )
    picks, forecast, price = pl.DataFrame(), own, market
    if hypothesis.form == "picks":
        picks = _picks(block, own, market, quoted)
        forecast, price, quoted = _on_picks(picks, own, market)
    close = block.closing_after(close_of(block), np.fmax(own.at, quoted))
    needed = [forecast, _unless_withheld(block, price, np.fmax(own.at, quoted))]
    if hypothesis.score != "return":
        needed.append(_open_if_missing(close, needed[-1], block.terms.forward))
    return Priced(own, market, close, picks, together(needed), _head_start(block, own.at, quoted, close))


def _picks(block: Firm, own: Answer, market: Answer, quoted: Floats) -> pl.DataFrame:
    """A pick that states no price is paid at the books' median, so that no outlying quote chooses it."""
    compared = key, _ = block.hypothesis.forecaster, block.hypothesis.against
    prices = np.where((market.gap == Gap.NONE)[:, None], block.prices(compared), np.nan)
    match spec := block.protocol.forecasters[key]:
        case Submitted():
            picks = bets.submitted_picks(block, key, compared)
        case Bets():
            picks = bets.value_picks(own.prob, prices, spec.edge)
        case _:
            picks = bets.likeliest_picks(own)
    picks = bets.checked(block, picks, block.market, compared)
    q, k = picks["q"].to_numpy(), picks["k"].to_numpy()
    offered = {"price": prices[q, k], "priced_at": quoted[q], "quote_entry": market.entry[q]}
    picks = picks.with_columns(
        pl.when(pl.col("claimed_price").is_null())
        .then(pl.Series(values, nan_to_null=True))
        .otherwise(name)
        .alias(name)
        for name, values in offered.items()
    )
    return picks.with_columns(price=(pl.col("price") * block.left_in[q]).clip(1))


def _on_picks(picks: pl.DataFrame, own: Answer, market: Answer) -> tuple[Answer, Answer, Floats]:
    """Where each question stands for want of a pick, and of its price. Also when that was quoted."""
    q, lacking = picks["q"].to_numpy(), picks.filter(pl.col("price").is_null())["q"].to_numpy()
    # With no price, nobody can say whether there would have been a bet.
    passed = np.isin(own.gap, (Gap.NO_FORECAST, Gap.INCOMPLETE)) | (
        (own.gap == Gap.NONE) & (market.gap == Gap.NONE)
    )
    made: Gaps = np.where(passed, Gap.NO_BET, own.gap).astype(np.int8)
    made[q] = Gap.NONE
    gap, entry, quoted = market.gap.copy(), market.entry.copy(), np.full(len(made), np.nan)
    gap[q] = Gap.NONE
    gap[lacking] = np.where(market.gap[lacking] == Gap.NONE, Gap.NO_PRICE, market.gap[lacking])
    entry[q] = 0
    np.maximum.at(entry, q, picks["quote_entry"].fill_null(0).to_numpy())
    np.fmax.at(quoted, q, picks["priced_at"].to_numpy())
    return replace(own, gap=made), replace(market, gap=gap, entry=entry), quoted


def close_of(block: Firm) -> Consensus:
    """A move is between two readings of the same books, or their ways of taking a fee would count as one."""
    close, market = bets.close_of(block, block.market), block.market
    alike = (close.books, close.devig) == (market.books, market.devig)
    return close if alike or block.hypothesis.form == "picks" else bets.near_the_start(market)


def _unless_withheld(block: Firm, price: Answer, due: Floats) -> Answer:
    """Once prices come late, the author could be sealing only those that suit. The rest are then open."""
    if not block.terms.forward:
        return price
    sealed = block.sealed_at(price.entry)
    late = np.maximum.accumulate((price.gap == Gap.NONE) & (sealed > due + block.lag))
    return replace(price, awaited=price.awaited | (late & in_state(price.gap, "unpriced")))


def _open_if_missing(close: Answer, price: Answer, forward: bool) -> Answer:
    """An author can leave out a close that went the wrong way, and so does a line that has moved on."""
    chosen = forward | ((close.gap == Gap.OTHER_LINE) & (price.gap == Gap.NONE))
    lacking = close.gap != Gap.NONE
    gap = np.where(lacking & (close.gap != Gap.OTHER_LINE), Gap.NO_CLOSE, close.gap).astype(np.int8)
    return replace(close, gap=gap, awaited=close.awaited | (lacking & chosen))


def _head_start(block: Firm, made: Floats, quoted: Floats, close: Answer) -> Floats:
    if not (block.terms.forward and np.isfinite(block.lag)):
        return np.zeros(len(made))
    hypothesis, start = block.hypothesis, block.start[block.questions.g]
    cutoff = start - block.lead(hypothesis.forecaster, (hypothesis.forecaster, hypothesis.against))
    # A forecast that is older than its price could still have been replaced, if the line had turned.
    could_change = 0 if block.market.at == "forecast" else np.minimum(cutoff - quoted, block.lag)
    newer = np.where(made >= quoted, made - quoted, could_change)
    until = np.fmin(np.fmin(close.at, close.dated), start)
    return np.asarray(np.nan_to_num(newer / np.maximum(until - quoted, 1)).clip(0, 1))
