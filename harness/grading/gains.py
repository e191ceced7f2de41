"""A hypothesis about a gain: the return or closing line value of picks, or how far the line moved."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from harness.grading.pairing import Pairing, games_for, questions_for
from harness.grading.told import from_side, known
from harness.model.arrays import Flags, Integers
from harness.model.figures.bets import BetFigures, Record
from harness.model.figures.findings import Details
from harness.model.gaps import Gap, Gaps, in_state
from harness.model.moves import move
from harness.protocol.schema import Between, Hypothesis
from harness.questions import picks as bets
from harness.questions.block import Block
from harness.questions.derived import favoured, together
from harness.questions.firm import Firm, firm
from harness.questions.gains import Priced, priced
from harness.stats import gains_outlook as ahead
from harness.stats.differences import Differences
from harness.stats.gains import at_extreme, by_question, of_closing_values, of_moves, of_returns
from harness.stats.games import totals
from harness.stats.outlook import Possible

_CURVE_POINTS = 150
# What stands in for a price that is unknown, when an open question is put at its best.
_EVENS = 2.0


@dataclass(frozen=True)
class GainPairing(Pairing):
    block: Firm
    given: Priced

    @property
    @abstractmethod
    def every(self) -> Differences:
        """For each of the block's questions, with NaN where the gain is unknown."""

    def paired(self, rows: Flags) -> Differences:
        return at_extreme(self.every, np.zeros_like(rows), True).take(rows)

    def filled(self, rows: Flags, worst: bool, doubted: Flags | bool = False) -> Differences:
        return at_extreme(self.every, self.open | doubted, worst).take(rows)

    @cached_property
    def open(self) -> Flags:
        return np.asarray(super().open & self.block.begun[self.block.questions.g])

    def _ends(self, given: Gaps) -> Gaps:
        """A close needs no result, and is as good on a push."""
        if self.hypothesis.score == "return":
            return self.block.gaps(given)
        played = self.block.gaps(np.full(len(given), Gap.NONE, np.int8))
        waiting = np.where(self.block.begun[self.block.questions.g], Gap.NONE, Gap.NOT_STARTED)
        return np.minimum(np.where(in_state(played, "void"), played, waiting), given).astype(np.int8)

    @cached_property
    def question_clusters(self) -> Integers:
        return self.clusters(np.ones(self.block.questions.count, bool))

    def details(self, scored: Flags, asked: Flags) -> Details:
        found = self.paired(scored)
        gain, weight = -found.d.round(12), found.weight.sum()
        figures = BetFigures(
            ahead=int((gain > 0).sum()),
            behind=int((gain < 0).sum()),
            level=int((gain == 0).sum()),
            record=None,
            favourites=None,
            head_start=float(found.allowance.sum() / weight) if weight else 0.0,
            ignored=int((self.block.ignored & asked).sum()),
        )
        return Details(mean=float(-found.d.sum() / weight) if weight else None, bets=figures)

    def _from(self, q: Integers, k: Integers) -> pl.DataFrame:
        block, given = self.block, self.given
        sides = {"forecaster": given.own.prob, "against": given.market.prob}
        rows = from_side(block, q, k, self.gap, block.settled.outcome, sides, own_line=True)
        return rows.with_columns(close_prob=known(given.close.prob[q, k]))


@dataclass(frozen=True)
class Moves(GainPairing):
    @cached_property
    def every(self) -> Differences:
        given = self.given
        return of_moves(
            given.own.prob, given.market.prob, given.close.prob, given.head_start, self.question_clusters
        )

    def told(self, q: Integers, as_picked: bool) -> pl.DataFrame:
        """From the outcome on which the forecaster is furthest above the market."""
        k = np.nan_to_num(self.given.own.prob - self.given.market.prob, nan=-1.0)[q].argmax(axis=1)
        return self._from(q, k).with_columns(move=known(np.where(self.scored, -self.every.d, np.nan)[q]))

    def possible(self, rows: Flags, share: float) -> Possible:
        own, market = self.given.own.prob[rows], self.given.market.prob[rows]
        apart = move(own, market, own)
        return ahead.of_closes(self.every.take(rows), ahead.FOLLOWED * apart, np.sign(apart), share)

    def details(self, scored: Flags, asked: Flags) -> Details:
        found, given = super().details(scored, asked), self.given
        if scored.any():
            chalk = favoured(given.market).astype(float)
            found["bets"]["favourites"] = float(
                move(chalk, given.market.prob, given.close.prob)[scored].mean()
            )
        return found


@dataclass(frozen=True)
class Picks(GainPairing):
    @cached_property
    def picks(self) -> pl.DataFrame:
        picks = bets.settled(self.block, self.given.picks)
        close = known(self.given.close.prob[picks["q"].to_numpy(), picks["k"].to_numpy()])
        return picks.with_columns(profit=bets.profit("price"), close=close)

    @cached_property
    def _padded(self) -> pl.DataFrame:
        """A row for every question, since one with no pick can be open: its pick may have been lost."""
        picks = self.block.questions.frame.select("q").join(
            self.picks, on="q", how="left", maintain_order="left_right"
        )
        return picks.with_columns(
            pl.col("stake").fill_null(1.0), price=pl.coalesce("price", "claimed_price", _EVENS)
        )

    @cached_property
    def returns(self) -> Differences:
        q, profit, price, stake = (
            self._padded[name].to_numpy() for name in ("q", "profit", "price", "stake")
        )
        return by_question(of_returns(profit, price, stake, self.question_clusters[q]), q)

    @cached_property
    def every(self) -> Differences:
        if self.hypothesis.score == "return":
            return self.returns
        q, price, close = (self._padded[name].to_numpy() for name in ("q", "price", "close"))
        return by_question(
            of_closing_values(price, close, self.given.head_start[q], self.question_clusters[q]), q
        )

    def possible(self, rows: Flags, share: float) -> Possible:
        picks = self.picks.filter(pl.Series(rows).gather(self.picks["q"]))
        q, k, price = (picks[name].to_numpy() for name in ("q", "k", "price"))
        own, market = self.given.own.prob[q, k], self.given.market.prob[q, k]
        if self.hypothesis.score == "return":
            count, edge = totals(q, np.nan_to_num(own * price - 1, nan=ahead.USUAL_RETURN))
            return ahead.of_bets(self.every.take(rows), np.maximum(edge / count, 0), share)
        value = np.nan_to_num(price * (market + ahead.FOLLOWED * (own - market)) - 1, nan=ahead.USUAL_VALUE)
        _, gain, scale = totals(q, value, price)
        # Picks that would lose on average have no chance, however many there are.
        return ahead.of_closes(self.every.take(rows), gain - min(0, gain.mean()), scale, share)

    def told(self, q: Integers, as_picked: bool) -> pl.DataFrame:
        """From the side with the larger stake, where a question has two picks. The sums are of both."""
        stake = pl.col("stake")
        picks = (
            self.picks.sort("q", -stake, "k")
            .group_by("q")
            .agg(
                pl.first("k", "price", "claimed_price"),
                stake=stake.sum(),
                profit=pl.when(pl.col("profit").count() > 0).then(
                    (stake * pl.col("profit")).sum() / stake.sum()
                ),
                closing_line_value=(pl.col("price") * pl.col("close") - 1).mean(),
            )
        )
        own = pl.DataFrame({"q": q}, schema={"q": pl.UInt32}).join(
            picks, on="q", how="left", maintain_order="left"
        )
        rows = self._from(q, own["k"].fill_null(0).to_numpy()).hstack(own.drop("q", "k"))
        return rows.with_columns(
            pl.when(own["k"].is_not_null()).then(pl.col("outcome", "happened", "result"))
        )

    def details(self, scored: Flags, asked: Flags) -> Details:
        found = super().details(scored, asked)
        rows = scored & ~np.isnan(self.returns.d) & ~in_state(self.block.settled.gap, "push")
        made, g = self.returns.take(rows), self.block.twins.game[self.block.questions.g[rows]]
        _, lost, variance = totals(made.cluster, made.d, made.variance)
        # A game's picks can move together, and then luck is wider than their prices alone say.
        luck = np.sqrt(np.maximum(variance.cumsum(), (lost**2).cumsum()))
        games = totals(self.block.cluster[np.unique(g)])[0].cumsum()
        points = np.unique(np.linspace(len(games) - 1, 0, min(_CURVE_POINTS, len(games))).round().astype(int))
        curve = zip(
            games[points].astype(int).tolist(),
            (-lost.cumsum())[points].tolist(),
            luck[points].tolist(),
            strict=True,
        )
        found["profit_curve"] = list(curve)

        counted = scored | (asked & in_state(self.gap, "push"))
        settled = self.picks.drop_nulls("won").filter(
            pl.Series(asked).gather(self.picks.drop_nulls("won")["q"])
        )
        ours = settled.filter(pl.Series(counted).gather(settled["q"])).drop_nulls("price")
        won, beaten, pushed = bets.record(ours)
        claims = (
            settled.filter(pl.col("returned") < 1)
            .with_columns(said=pl.coalesce("claimed_price", "price"))
            .drop_nulls("said")
        )
        claimed = claims.select((pl.col("stake") * bets.profit("said")).sum() / pl.col("stake").sum())
        found["bets"]["record"] = Record(
            won=won,
            lost=beaten,
            pushed=pushed,
            staked=float(made.weight.sum()),
            profit=float(-made.d.sum()),
            luck=float(luck[-1]) if len(luck) else 0.0,
            capped=int(ours["capped"].sum()),
            unquoted=settled.filter(bets.UNQUOTED).height,
            claimed_return=claimed.item() if claims.height else None,
        )
        return found


def gains(block: Block, hypothesis: Hypothesis) -> GainPairing:
    protocol, compared = block.protocol, (hypothesis.forecaster, hypothesis.against)
    own = firm(block, hypothesis)
    games, given = games_for(own, hypothesis), priced(own)
    asked, needed = questions_for(own, hypothesis, games), [given.answers]
    for key, wanted in hypothesis.where.items():
        if key in protocol.forecasters and isinstance(wanted, Between):
            judge = own.answer(key, (*compared, key))
            prob = judge.prob[:, 0].round(12)
            asked &= ~((prob < wanted.low) | (prob > wanted.high))
            needed.append(judge)
    kind = Moves if hypothesis.form == "moves" else Picks
    return kind(own, compared, asked, together(needed), hypothesis, games, given)
