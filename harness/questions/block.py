"""The questions of some games, with every forecaster's answers and what happened."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property, partial
from typing import Self

import numpy as np
import polars as pl

from harness.ledger.batches import FURTHER
from harness.matching.sample import Played, Sample, meets
from harness.model.arrays import Flags, Floats
from harness.model.gaps import Gap, Gaps
from harness.model.instants import span
from harness.model.markets import market_named
from harness.protocol.forecasters import (
    EVERY_SERVICE,
    Bets,
    Blend,
    Consensus,
    Constant,
    Favourite,
    Forecaster,
    Line,
    Quoted,
    Submitted,
    Summed,
)
from harness.protocol.schema import Condition
from harness.questions import any_line, derived, lost, submitted
from harness.questions.arrays import KEY, RETRACTED, Answer, Questions, in_games
from harness.questions.consensus import as_of, consensus, market, median_prices
from harness.questions.kept import Reduction, offered_questions, with_basis
from harness.questions.quotes import QUOTE, quotes
from harness.questions.settle import settle
from harness.questions.settled import Settled
from harness.questions.timetable import Timetable

# The keys of the forecasters that are being compared, which set each other's moments.
Compared = tuple[str, ...]
# The kinds of forecaster whose answers have a time of sealing.
_SENT = ("submitted", "summed")


class Block(Timetable):
    """Of the markets with a short list of outcomes. Fields and numbers each have a subclass."""

    def __init__(self, sample: Sample, games: Sequence[Played], awaited: Flags | None = None) -> None:
        super().__init__(sample, games, awaited)
        self._rated_games = len(games)
        self._numbers: dict[str, pl.DataFrame] = {}
        self._quotes: dict[str, pl.DataFrame] = {}
        self._offered_questions: dict[str, pl.DataFrame] = {}
        self._markets: dict[str, Answer] = {}
        self._answers: dict[tuple[str, ...], Answer] = {}

    def rated_on(self, limit: int) -> Self:
        """The same, with a favourite's in-sample rate taken only from the games before `limit`."""
        other = copy(self)
        other._rated_games, other._answers = limit, {}
        return other

    @cached_property
    def markets(self) -> list[str]:
        kinds = {name: market_named(name) for name in self.protocol.sample.markets}
        return [name for name, market in kinds.items() if market.fixed or market.quantity == "scoreline"]

    @property
    def price_markets(self) -> list[str]:
        return self.markets

    def answers(self, spec: Forecaster | Quoted) -> bool:
        """Whether this kind of forecaster has anything to say on such questions."""
        return not isinstance(spec, Line | Bets)

    @cached_property
    def _sent(self) -> pl.DataFrame:
        rows = in_games(self.sample.forecasts.filter(pl.col("reason").is_null()), self.times).collect()
        return submitted.timed(rows, self.terms.forward)

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        """The rows of probabilities and picks."""
        return self._sent.filter(pl.col("predicted").is_null()).drop("values", "levels", strict=False)

    def rows_of(self, key: str) -> pl.DataFrame:
        name = self.protocol.submitted[key].lower()
        if name == EVERY_SERVICE:
            return self.forecasts.with_columns(service="who")
        return self.forecasts.filter(pl.col("who") == name)

    def numbers_of(self, key: str) -> pl.DataFrame:
        """A forecaster's numbers, told from the game's own home side. Each form stands as an outcome."""
        if key not in self._numbers:
            own = pl.col("who") == self.protocol.submitted[key].lower()
            self._numbers[key] = submitted.as_numbers(
                self._sent.filter(own, pl.col("predicted").is_not_null())
            )
        return self._numbers[key]

    def _scan(self, spec: Quoted, times: pl.DataFrame) -> pl.DataFrame:
        key = repr((spec.model_dump(exclude={"devig", "min_books"}), times["g"].to_list()))
        if key not in self._quotes:
            self._quotes[key] = quotes(self.sample, times, self.price_markets, spec)
        return self._quotes[key]

    def quotes(self, spec: Quoted, compared: Compared = ()) -> pl.DataFrame:
        """The prices that count. For `at: forecast`, those that count in this comparison, or else might."""
        found = self._scan(spec, self.times)
        if spec.at != "forecast" or not compared:
            return found
        sent = (self.answer(key, compared) for key in self._senders(compared))
        moments = derived.together([self.questions.blank(Gap.NONE), *sent]).at
        return as_of(found, self._priced_as, moments, spec, self.terms.lag(spec))

    @property
    def _priced_as(self) -> Questions:
        """The questions, under the names of the markets that price them."""
        return self.questions

    def _senders(self, compared: Compared) -> list[str]:
        return [key for key, spec in self.protocol.sources(*compared).items() if spec.kind in _SENT]

    @cached_property
    def _with_basis(self) -> pl.DataFrame:
        return with_basis(self.sample, self.games)

    def offered_questions(
        self, spec: Quoted, compared: Compared = (), reduce: Reduction = consensus
    ) -> pl.DataFrame:
        """The consensus on every question that the market offered, or what else `reduce` makes of them."""
        if spec.at == "forecast":
            return reduce(self.quotes(spec, compared), self.protocol.sample.cells, spec)
        if (key := reduce.__name__ + spec.model_dump_json()) not in self._offered_questions:
            scan = partial(self._scan, spec)
            self._offered_questions[key] = offered_questions(
                self.sample, self._with_basis, self.price_markets, spec, scan, reduce
            )
        return self._offered_questions[key]

    def closing(self, compared: Compared) -> Floats:
        """The fair probabilities by the protocol's own close, or else by the compared books at theirs."""
        markets = [*self._priced(compared[::-1]), *self.protocol.priced.values()]
        if not markets:
            return self.questions.blank(Gap.NO_PRICE).prob
        close = next(
            (spec for spec in markets if spec.at == "close"), markets[0].model_copy(update={"at": "close"})
        )
        return self._market(close, ()).prob

    def prices(self, compared: Compared) -> Floats:
        """The books' median price for each outcome, at the moment of the rival's market."""
        prices = self.questions.blank(Gap.NO_PRICE).prob
        for spec in self._priced(compared[::-1])[:1]:
            offered = self.offered_questions(spec, compared, median_prices).rename(
                {"asker": "q"}, strict=False
            )
            rows = self.questions.numbered(offered, ["q", *KEY]).filter(pl.col("k") < prices.shape[1])
            prices[rows["q"].to_numpy(), rows["k"].to_numpy()] = rows["price"].to_numpy()
        return prices

    def question_sources(self, compared: Compared) -> list[str]:
        """Whose rows make a question where not every game poses one: the submitted, else the markets."""
        sources = self.protocol.sources(*compared)
        senders = [key for key in sources if key in self.protocol.submitted]
        return senders or [
            key for key in sources if key in self.protocol.quoted and self.answers(sources[key])
        ]

    @property
    def _every_source(self) -> list[str]:
        """Whose rows make a question in any of the protocol's comparisons."""
        pairs = ((claim.forecaster, claim.against) for claim in self.protocol.hypotheses.values())
        comparisons = [tuple(self.protocol.named), *pairs]
        return list(dict.fromkeys(key for compared in comparisons for key in self.question_sources(compared)))

    def _in_every_game(self, markets: Sequence[str]) -> pl.DataFrame:
        names = pl.DataFrame({"market": markets}, {"market": pl.Categorical})
        return (
            self.times.select("g")
            .join(names, how="cross")
            .with_columns(
                player=pl.lit("", pl.Categorical),
                line=pl.lit(None, pl.Float64),
                subject=pl.lit(None, pl.Categorical),
            )
        )

    @cached_property
    def questions(self) -> Questions:
        protocol = self.protocol
        found = [self._in_every_game([name for name in self.markets if market_named(name).every_game])]
        for key in self._every_source:
            spec = protocol.forecasters[key]
            found.append(
                self.offered_questions(spec)
                if isinstance(spec, Consensus)
                else self.rows_of(key).filter(~RETRACTED)
            )
        found += [rows for key in self._senders(tuple(protocol.named)) for rows in self._lines_met(key)]
        ours = pl.col("market").is_in(self.markets)
        return Questions(
            pl.concat(rows.filter(ours).select(*KEY, "subject") for rows in found), protocol.sample.cells
        )

    def _lines_met(self, key: str) -> list[pl.DataFrame]:
        """The offered lines that a distribution answers, and a question with none in case none is offered."""
        spec = self.protocol.forecasters[key]
        rows = self.rows_of(spec.of) if isinstance(spec, Summed) else self.numbers_of(key)
        lined = [name for name in self.markets if market_named(name).line]
        covered = any_line.answering(
            rows.filter(~RETRACTED).select(*KEY, "subject"), lined, spec.kind == "summed"
        )
        if covered.is_empty():
            return []
        offered = (self.offered_questions(market) for market in self.protocol.priced.values())
        met = [lines.join(covered, on=any_line.SUBJECT, how="semi") for lines in offered]
        return [covered.with_columns(line=pl.lit(None, pl.Float64)), *met]

    def asked(self, compared: Compared) -> Flags:
        """The questions of these forecasters."""
        frame, none = self.questions.frame, np.zeros(self.questions.count, bool)
        asked = self._always_asked | np.any(
            [none, *(self.answer(k, compared).posed for k in self.question_sources(compared))], axis=0
        )
        covered = np.any(
            [none, *(self.answer(key, compared).covers for key in self._senders(compared))], axis=0
        )
        if covered.any() and (markets := self._priced(compared)):
            offered = pl.lit(
                pl.Series(np.any([self._market(spec, compared).posed for spec in markets], axis=0))
            )
            met = pl.col("offered") | (
                pl.col("line").is_null() & ~pl.col("offered").any().over(any_line.SUBJECT)
            )
            asked |= covered & frame.with_columns(offered=offered).select(met).to_series().to_numpy()
        return np.asarray(asked & self.meets(self.protocol.sample.where))

    @property
    def _always_asked(self) -> Flags:
        whole_game = (self.questions.frame["player"] == "").to_numpy()
        return np.asarray(self.questions.where(lambda market: market.every_game) & whole_game)

    def meets(self, where: dict[str, Condition]) -> Flags:
        """The questions that meet the conditions on the forecasts' own columns."""
        kept = np.ones(self.questions.count, bool)
        for name, wanted in where.items():
            if name.lower() in self.sample.row_columns and name not in self.protocol.forecasters:
                values = self.column(name.lower())
                passing = [value for value in values.unique() if meets(value, wanted)]
                kept &= values.is_in(passing).fill_null(False).to_numpy()
        return kept

    @cached_property
    def settled(self) -> Settled:
        return settle(self.sample, self.games, self.questions)

    def gaps(self, given: Gaps) -> Gaps:
        """Where each question ends, given the forecasters' own gaps."""
        waiting = np.where(self.begun[self.questions.g], Gap.NONE, Gap.NOT_STARTED).astype(np.int8)
        return np.minimum(np.minimum(self.settled.gap, waiting), given)

    def lead(self, key: str, compared: Compared) -> int:
        """How long before the start a submitted forecast is due: by default, when the market is read."""
        spec = self.protocol.forecasters[key]
        spec = self.protocol.forecasters[spec.of] if isinstance(spec, Summed) else spec
        if isinstance(spec, Submitted) and spec.before:
            return span(spec.before)
        return max((span(spec.at) for spec in self._priced(compared) if spec.lead is not None), default=0)

    def _priced(self, compared: Compared) -> list[Quoted]:
        sources = self.protocol.sources(*compared).values()
        return [spec for spec in sources if isinstance(spec, Quoted) and self.answers(spec)]

    def _allowance(self, spec: Quoted, key: str, compared: Compared) -> float:
        """How much newer than a price this forecast may be. A `before` that is later by design adds to it."""
        if (lag := self.terms.lag(spec)) is None:
            return np.nan
        return lag + max(0, (0 if spec.lead is None else span(spec.at)) - self.lead(key, compared))

    def until(self, key: str, compared: Compared) -> Floats | None:
        """For each question, the last moment at which this forecast is not too much newer than the prices."""
        limits = [
            self._newest_price(spec) + self._allowance(spec, key, compared)
            for spec in self._priced(compared)
            if self.terms.lag(spec) is not None
        ]
        return np.fmin.reduce(limits) if limits else None

    def _newest_price(self, spec: Quoted) -> Floats:
        if spec.at != "forecast":
            return self._market(spec, ()).dated
        last = self.quotes(spec).group_by(QUOTE).agg(pl.max("quoted_at"))
        rows = self._priced_as.numbered(
            last.group_by(QUOTE[:-1]).agg(pl.col("quoted_at").quantile(0.5, "lower"))
        )
        newest = np.full(self.questions.count, np.nan)
        newest[rows["q"].to_numpy()] = rows["quoted_at"].to_numpy()
        return newest

    def _market(self, spec: Quoted, compared: Compared) -> Answer:
        if (key := repr((spec, spec.at == "forecast" and compared))) not in self._markets:
            self._markets[key] = self._from_prices(spec, compared)
        return self._markets[key]

    def _from_prices(self, spec: Quoted, compared: Compared) -> Answer:
        assert isinstance(spec, Consensus)
        return market(self.questions, self.offered_questions(spec, compared), spec)

    def _fresh(self, spec: Quoted, compared: Compared) -> Answer:
        """A market's answer, but not where a forecast could have copied a later line."""
        answer, stale = self._market(spec, compared), np.zeros(self.questions.count, bool)
        for key in self._senders(compared) if self.terms.lag(spec) is not None else ():
            stale |= self.answer(key, compared).at > answer.dated + self._allowance(spec, key, compared)
        return answer.lacking(stale, Gap.STALE_PRICE) if stale.any() else answer

    def lacking(self, spec: Quoted | None) -> Flags:
        """The questions for which a lost batch could have held this market's price, or else a forecast."""
        return np.asarray(lost.games_lacking(self.sample.sealed, self.times, spec)[self.questions.g])

    def answer(self, key: str, compared: Compared) -> Answer:
        memo = (key, *self._context(key, compared))
        if memo not in self._answers:
            self._answers[memo] = self._work_out(key, compared)
        return self._answers[memo]

    def _context(self, key: str, compared: Compared) -> list[str]:
        """All that an answer takes from its comparison, so that equal answers are worked out once."""
        sources = self.protocol.sources(key).values()
        limiting = [repr(spec) for spec in self._priced(compared) if self.terms.lag(spec) is not None]
        follows = limiting or any(isinstance(spec, Quoted) and spec.at == "forecast" for spec in sources)
        senders = self.question_sources(compared) if follows else self.protocol.sources(key)
        timed = [name for name in senders if name in self.protocol.submitted]
        return [*(f"{name} {self.lead(name, compared)}" for name in timed), *limiting]

    def _from_rows(self, key: str, lead: int, until: Floats | None) -> Answer:
        if isinstance(spec := self.protocol.forecasters[key], Summed):
            return any_line.from_scorelines(self.questions, self.rows_of(spec.of), lead, until)
        answer, numbers = (
            submitted.submitted(self.questions, self.rows_of(key), lead, until),
            self.numbers_of(key),
        )
        if numbers.is_empty():
            return answer
        return any_line.stated_first(
            answer, any_line.from_distributions(self.questions, numbers, lead, until)
        )

    def _blended(self, parts: Sequence[Answer], spec: Blend) -> Answer:
        return derived.blend(self.questions, parts, spec)

    def _work_out(self, key: str, compared: Compared) -> Answer:
        questions, spec = self.questions, self.protocol.forecasters[key]
        if isinstance(spec, Bets):
            return self.answer(spec.of, compared)
        match spec if self.answers(spec) else None:
            case Submitted() | Summed():
                answer = self._from_rows(key, self.lead(key, compared), self.until(key, compared))
                return lost.unknown(answer, self.lacking(None))
            case Quoted() as spec:
                return lost.unknown(self._fresh(spec, compared), self.lacking(spec))
            case Constant() as spec:
                return derived.constant(questions, spec)
            case Favourite() as spec:
                other = self.answer(spec.of, compared)
                rate = (
                    self.favourite_rates(other) if spec.rate is None else np.full(questions.count, spec.rate)
                )
                return derived.favourite(questions, other, rate)
            case Blend() as spec:
                return self._blended([self.answer(part, compared) for part in spec.weights], spec)
        return questions.blank(Gap.NO_FORECAST)

    def favourite_rates(self, source: Answer) -> Floats:
        """For each question, how often the favourite won in its league and market."""
        chosen = derived.favoured(source)
        known = (
            (self.gaps(source.gap) == Gap.NONE) & chosen.any(axis=1) & (self.questions.g < self._rated_games)
        )
        won = np.where(known, (self.settled.outcome * chosen).sum(axis=1), np.nan)
        frame = self.questions.frame.select(
            "market", league=self.column("league"), won=pl.Series(won, nan_to_null=True)
        )
        return frame.select(pl.col("won").mean().over("league", "market").fill_null(0.5))["won"].to_numpy()

    def column(self, name: str) -> pl.Series:
        """For each question, its value in a column of the games or of the forecasts."""
        frame = self.questions.frame
        if name in ("market", "subject"):
            return frame[name].cast(pl.String)
        if name not in self.sample.row_columns:
            values = [self.sample.value(played, name)[0] for played in self.games]
            return pl.Series(values, dtype=pl.String).gather(self.questions.g)
        # The last value in time stands, so that none can be changed after the start.
        value = pl.col(FURTHER + name).cast(pl.String)
        rows = submitted.in_time(self._sent.filter(value.is_not_null()), 0).sort("entry", value)
        found = frame.select(KEY)
        for key in KEY, any_line.SUBJECT:
            last = rows.group_by(key).agg(value.last().alias(f"by {len(key)}"))
            found = found.join(last, on=key, how="left", nulls_equal=True, maintain_order="left")
        return found.select(pl.coalesce(pl.exclude(KEY))).to_series()
