"""Forecasts that cannot be taken back once they have a price.

In a forward test of a gain, replacing or retracting a forecast whenever the line goes against it would be a
free option. So the first forecast that is no older than its price stands.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from harness.ledger.batches import FURTHER
from harness.matching.sample import Played, Sample
from harness.model.arrays import Flags, Floats
from harness.model.instants import NEVER, span
from harness.protocol.forecasters import ANY_LAG
from harness.protocol.schema import Hypothesis
from harness.questions.arrays import KEY, RETRACTED
from harness.questions.block import Block
from harness.questions.field import FieldBlock
from harness.questions.picks import Betting


class Firm(Betting):
    def __init__(
        self, sample: Sample, games: Sequence[Played], awaited: Flags, hypothesis: Hypothesis
    ) -> None:
        super().__init__(sample, games, awaited)
        self.hypothesis, self.market = hypothesis, self.protocol.priced[hypothesis.against]

    @property
    def lag(self) -> float:
        """How much newer than its price a forecast may be and still replace another."""
        return np.inf if self.market.max_lag == ANY_LAG else span(self.market.max_lag)

    @property
    def left_in(self) -> Floats:
        """The share of each question's price that still stands."""
        return np.ones(self.questions.count)

    @cached_property
    def _sent(self) -> pl.DataFrame:
        """A row that came too late is as good as retracted. No other forecaster gives a value to `where`."""
        rows = self.held(super()._sent)
        further = [name for name in rows.columns if name.startswith(FURTHER) and self.terms.forward]
        return rows.with_columns(
            *(pl.when(self._tested).then(name) for name in further),
            retracted=pl.when("too_late").then(0).otherwise("retracted"),
        )

    @property
    def _tested(self) -> pl.Expr:
        keys = self.protocol.sources(self.hypothesis.forecaster)
        return pl.col("who").is_in(
            [name.lower() for key, name in self.protocol.submitted.items() if key in keys]
        )

    @property
    def ignored(self) -> Flags:
        """The questions on which a replacement or a retraction came too late."""
        rows = self._sent.filter(self._tested, pl.col("too_late") | pl.col("unretracted"))
        return np.isin(np.arange(self.questions.count), self.questions.numbered(rows)["q"])

    def held(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With `too_late` on rows that replace nothing, and `unretracted` on those that still stand."""
        if not self.terms.forward or rows.is_empty():
            return rows.with_columns(too_late=False, unretracted=False)
        at, entry, quoted = pl.col("at"), pl.col("entry"), pl.col("quoted")
        if self.market.at == "forecast":
            rows = rows.with_columns(quoted=at)
        else:
            rows = rows.join(self._quoted, on=KEY, how="left", nulls_equal=True, maintain_order="left")
            of_game = self._quoted.group_by("g").agg(of_game=pl.max("quoted"))
            rows = rows.join(of_game, on="g", how="left", maintain_order="left")
            own_price = (
                pl.col("price").is_not_null()
                & (self.hypothesis.form == "picks")
                & (self.hypothesis.forecaster in self.protocol.submitted)
            )
            rows = rows.with_columns(
                quoted=pl.when(own_price).then(at).otherwise(pl.coalesce(quoted, "of_game"))
            ).drop("of_game")
        held = (RETRACTED & (pl.col("retracted") > quoted.clip(self.terms.frozen_at))).fill_null(False)
        rows = rows.with_columns(unretracted=held, retracted=pl.when(held).then(NEVER).otherwise("retracted"))
        first = entry.filter(~RETRACTED & (at >= quoted)).min().over(*KEY, "who")
        earliest = entry.filter(~RETRACTED).min().over(*KEY, "who")
        too_late = (entry > first) | ((entry > earliest) & (at - quoted > self.lag))
        return rows.with_columns(too_late=too_late.fill_null(False)).drop("quoted")

    @cached_property
    def _quoted(self) -> pl.DataFrame:
        """When the market's price on each question dates from."""
        offered_questions = self.offered_questions(self.market)
        return offered_questions.select(*KEY, quoted=pl.col("dated").cast(pl.Int64))


class FirmField(Firm, FieldBlock):
    def placed(self, rows: pl.DataFrame) -> pl.DataFrame:
        entrants = self.questions.entrants.select("q", "entrant", pl.col("k").cast(pl.Int32))
        return rows.drop("k", strict=False).join(entrants, on=["q", "entrant"], maintain_order="left")

    @property
    def left_in(self) -> Floats:
        """A non-runner's chance comes off every price, as it does on an exchange."""
        compared = self.hypothesis.forecaster, self.hypothesis.against
        quotes = self.questions.numbered(self.quotes(self.market, compared).drop_nulls("price"))
        out = self._settlements.filter(result="void").select("g", "market", "entrant", out=True)
        chances = quotes.group_by("q", "g", "market", "entrant").agg(chance=1 / pl.median("price"))
        chances = chances.join(out, on=["g", "market", "entrant"], how="left")
        q, chance, count = chances["q"].to_numpy(), chances["chance"].to_numpy(), self.questions.count
        gone, total = (
            np.bincount(q, each, count) for each in (chance * chances["out"].is_not_null().to_numpy(), chance)
        )
        return 1 - gone / np.maximum(total, 1)

    @cached_property
    def _quoted(self) -> pl.DataFrame:
        return (
            self.quotes(self.market)
            .group_by(KEY)
            .agg(quoted=pl.coalesce("quoted_at", "sealed").median().cast(pl.Int64))
        )


def firm(block: Block, hypothesis: Hypothesis) -> Firm:
    """The same games and kind of question, for a test of a gain."""
    # A close is sealed before the start or never, so only an archive's is worth waiting for.
    waits = hypothesis.score == "return" or block.protocol.uses_an_archive
    kind = FirmField if isinstance(block, FieldBlock) else Firm
    return kind(block.sample, block.games, block.awaited & waits, hypothesis)
