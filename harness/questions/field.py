"""Questions with one winner among a field of entrants."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap
from harness.model.markets import market_named
from harness.protocol.forecasters import Consensus, Forecaster, Quoted, Summed
from harness.questions.arrays import Answer, Questions
from harness.questions.block import Block, Compared
from harness.questions.consensus import across_books, quoted_answer, without_fee
from harness.questions.finals import voided
from harness.questions.quotes import LEAST_SUM, QUOTE
from harness.questions.settle import settlements
from harness.questions.settled import Settled, unsettled
from harness.questions.submitted import counting, standing, timed_answer

# A list may lack outsiders whose chances add up to this. They are then left out of every list.
MOST_LACKING = 0.05
_RACE = ["g", "market"]
_RUNNER = [*_RACE, "entrant"]


class FieldQuestions(Questions):
    def __init__(self, rows: pl.DataFrame, entrants: pl.DataFrame) -> None:
        self._entrants = entrants.sort(*_RACE, pl.col("entrant").cast(pl.String))
        super().__init__(rows, ())

    @cached_property
    def entrants(self) -> pl.DataFrame:
        """Each question's entrants in order, with their place `k`."""
        return (
            self.numbered(self._entrants, _RACE)
            .with_columns(k=pl.int_range(pl.len()).over("q"))
            .sort("q", "k")
        )

    def _widths(self) -> Integers:
        return np.bincount(self.entrants["q"].to_numpy(), minlength=self.count)

    def outcomes(self, q: int) -> Sequence[str]:
        return self.entrants.filter(q=q)["name"].to_list()

    def names(self, q: Integers, k: Integers) -> pl.Series:
        wanted = pl.DataFrame({"q": q, "k": k}, {"q": pl.UInt32, "k": pl.Int64})
        return wanted.join(self.entrants, on=["q", "k"], how="left", maintain_order="left")["name"]

    def spread_out(self, rows: pl.DataFrame, column: str) -> Floats:
        """A column of entrants' rows, as a row a question."""
        cells, found = (
            rows.join(self.entrants, on=_RUNNER, suffix="_of_field"),
            np.full(self.listed.shape, np.nan),
        )
        q, k = (cells[f"{name}_of_field" if name in rows.schema else name].to_numpy() for name in "qk")
        found[q, k] = cells[column].to_numpy()
        return found


class FieldBlock(Block):
    @cached_property
    def markets(self) -> list[str]:
        return [name for name in self.protocol.sample.markets if market_named(name).quantity == "entrant"]

    def answers(self, spec: Forecaster | Quoted) -> bool:
        return super().answers(spec) and not isinstance(spec, Summed)

    @cached_property
    def _settlements(self) -> pl.DataFrame:
        """The settlement that stands for each entrant: the last or, without overrides, the first."""
        rows = settlements(self.sample, self.times).filter(pl.col("market").is_in(self.markets))
        rows = rows.sort("entry", pl.col("result") == "void").with_columns(twice=pl.len().over(_RUNNER) > 1)
        return rows.unique(_RUNNER, keep="first" if self.terms.without_overrides else "last")

    @cached_property
    def _lists(self) -> pl.DataFrame:
        """The entrants that each forecaster and book lists, with their `prob`."""
        found, everyone = [], tuple(self.protocol.named)
        for key in everyone:
            if key in self.protocol.submitted:
                rows = self.rows_of(key).filter(pl.col("market").is_in(self.markets))
                found.append(standing(rows, self.lead(key, everyone)).with_columns(source=pl.lit(key)))
            elif isinstance(spec := self.protocol.forecasters[key], Consensus):
                quotes, at = self.quotes(spec), pl.col("quoted_at")
                last = quotes.filter(at.eq_missing(at.max().over(QUOTE)))
                found.append(_fair(last, spec).with_columns(source=pl.format("{} {}", pl.lit(key), "book")))
        columns = [*_RUNNER, "source", "prob", pl.col("outcome").cast(pl.String).alias("name")]
        empty = self.forecasts.clear().with_columns(source=pl.lit(""))
        return pl.concat(rows.select(columns) for rows in [*found, empty]).drop_nulls(["entrant", "prob"])

    @cached_property
    def questions(self) -> FieldQuestions:
        """A field is the runners on every list that lacks no more than outsiders."""
        void = self._settlements.filter(result="void")
        runners = self._lists.join(void, on=_RUNNER, how="anti", maintain_order="left")
        prob, weight, whole = pl.col("prob"), pl.col("weight"), pl.col("whole")
        lists = (
            runners.unique([*_RUNNER, "source"], maintain_order=True)
            .with_columns(weight=(prob / prob.sum().over(*_RACE, "source")).fill_nan(0))
            .with_columns(weight.mean().over(_RUNNER))
            .with_columns(everyone=(weight / pl.len().over(_RUNNER)))
            .with_columns(
                whole=pl.sum("everyone").over(_RACE) - weight.sum().over(*_RACE, "source")
                <= MOST_LACKING + 1e-9
            )
        )
        on_all = whole.sum().over(_RUNNER) == pl.col("source").filter(whole).n_unique().over(_RACE)
        entrants = lists.filter(on_all).unique(_RUNNER, keep="first").select(*_RUNNER, "name")
        return FieldQuestions(self._in_every_game(self.markets), entrants)

    def _whole(self, answer: Answer, prob: Floats, otherwise: Gap) -> Answer:
        """Rescaled over the field, where the answer has a probability for all of it."""
        questions, total = self.questions, np.nansum(prob, axis=1)
        whole = (np.isnan(prob) != questions.listed).all(axis=1) & (total > 0) & (questions.width > 1)
        answer = answer.lacking((answer.gap == Gap.NONE) & ~whole, otherwise)
        return answer.giving(prob / np.where(whole, total, np.nan)[:, None])

    def _from_rows(self, key: str, lead: int, until: Floats | None) -> Answer:
        given = self.questions.numbered(self.rows_of(key))
        counted = counting(given, lead, until)
        answer = timed_answer(self.questions, given, counted, "prob", Gap.NO_FORECAST, Gap.NONE)
        return self._whole(answer, self.questions.spread_out(counted, "prob"), Gap.INCOMPLETE)

    def _from_prices(self, spec: Quoted, compared: Compared) -> Answer:
        assert isinstance(spec, Consensus)
        questions, quotes, prob = (
            self.questions,
            self.quotes(spec, compared).drop("asker", strict=False),
            pl.col("prob"),
        )
        field = questions.entrants.select(*_RUNNER, size=pl.len().over("q"))
        books = _fair(quotes, spec).join(field, on=_RUNNER).filter(pl.len().over(QUOTE) == pl.col("size"))
        medians = books.with_columns(prob / prob.sum().over(QUOTE)).group_by(_RUNNER).agg(prob.median())
        answer, _ = quoted_answer(questions, across_books(quotes, books), spec)
        return self._whole(answer, questions.spread_out(medians, "prob"), Gap.UNUSABLE_PRICE)

    def prices(self, compared: Compared) -> Floats:
        for spec in self._priced(compared[::-1])[:1]:
            latest = self.quotes(spec, compared).unique([*_RUNNER, "book"], keep="last")
            return self.questions.spread_out(latest.group_by(_RUNNER).agg(pl.median("price")), "price")
        return self.questions.blank(Gap.NO_PRICE).prob

    @cached_property
    def settled(self) -> Settled:
        questions, settled = self.questions, unsettled(self.questions)
        winners = self._winners(settled)
        weights = np.nan_to_num(questions.spread_out(winners.with_columns(won=1.0), "won"))
        inside = weights.sum(axis=1)
        settled.outcome[:] = weights / np.maximum(inside, 1)[:, None]
        unknown = winners.join(self._lists, on=_RUNNER, how="anti")
        settled.gap[self._of(winners)] = Gap.OUTSIDER
        settled.gap[inside > 0] = Gap.NONE
        settled.gap[self._of(unknown)] = Gap.UNKNOWN_WINNER

        # Calling an entrant a non-runner after the start rests on the author's word alone.
        own = ~pl.col("entry").is_in(self.published)
        late = self._settlements.filter(own, pl.col("sealed") >= pl.col("earliest"), result="void")
        settled.unbacked[self._of(late.join(self._lists, on=_RUNNER, how="semi"))] = True
        settled.contested[self._of(self._settlements.filter("twice"))] = True
        rules, market = self.protocol.settle, market_named(self.markets[0])
        void = [p.void or (p.result and voided(p.result, market, rules)) or Gap.NONE for p in self.games]
        np.minimum(settled.gap, np.array(void, np.int8)[questions.g], out=settled.gap)
        return settled

    def _winners(self, settled: Settled) -> pl.DataFrame:
        """Those that the result names or, with no result, those that are settled as `won`."""
        named = [
            (g, market, key, result.entry)
            for g, played in enumerate(self.games)
            if (result := played.result) and result.status == "final"
            for key in result.winners
            for market in self.markets
        ]
        schema = self._settlements.select(*_RUNNER, "entry").schema
        results = pl.DataFrame(named, schema, orient="row")
        others = self._settlements.filter(result="won").join(results, on=_RACE, how="anti").select(*schema)
        winners = self.questions.numbered(pl.concat([results, others]), _RACE)
        settled.entry[winners["q"].to_numpy()] = winners["entry"].to_numpy()
        settled.unbacked[self._of(others)] = True
        return winners.drop("q")

    def _of(self, rows: pl.DataFrame) -> Flags:
        """The questions that these rows are about."""
        return np.isin(np.arange(self.questions.count), self.questions.numbered(rows.select(_RACE))["q"])


def _fair(quotes: pl.DataFrame, spec: Consensus) -> pl.DataFrame:
    """Each book's prices with the fee removed over all that it lists, where that is a whole field."""
    least = spec.sums[0] if spec.sums else LEAST_SUM
    rows = quotes.drop_nulls(["price", "entrant"]).unique([*QUOTE, "entrant"], keep="last")
    rows = rows.filter((1 / pl.col("price")).sum().over(QUOTE) >= least, pl.len().over(QUOTE) > 1)
    rows = rows.with_columns(size=pl.len().over(QUOTE)).sort(
        "size", *QUOTE, pl.col("entrant").cast(pl.String)
    )
    sizes, prices = rows["size"].to_numpy(), rows["price"].to_numpy()
    fair = np.full(rows.height, np.nan)
    for size in np.unique(sizes):
        fair[sizes == size] = without_fee(prices[sizes == size].reshape(-1, size), spec).ravel()
    return rows.drop("size").with_columns(prob=pl.Series(fair, nan_to_null=True)).drop_nulls("prob")
