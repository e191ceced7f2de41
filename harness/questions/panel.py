"""The questions of some games, with every forecaster's answers and what happened."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
import polars as pl

from harness.matching.sample import Played, Sample
from harness.matching.twins import Twins, twins
from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap, Gaps
from harness.model.instants import NEVER, day_of, span
from harness.model.markets import market_named
from harness.protocol.forecasters import EVERY_SERVICE, Blend, Constant, Favourite, Market, Submitted, Summed
from harness.questions import derived, lost, submitted
from harness.questions.block import KEY, RETRACTED, Answer, Questions, in_games, timetable
from harness.questions.consensus import as_of, consensus, market, median_prices
from harness.questions.kept import Reduction, offers
from harness.questions.quotes import QUOTE, quotes
from harness.questions.settle import Settled, settle

# The keys of the forecasters that are being compared, which set each other's moments.
Company = tuple[str, ...]
# The kinds of forecaster whose answers have a time of sealing.
_SENT = ("submitted", "summed")


class Panel:
    def __init__(self, sample: Sample, games: Sequence[Played]) -> None:
        self.sample, self.games, self.terms = sample, games, sample.terms
        self.protocol = sample.terms.protocol
        self.times = timetable(games)
        self.start = self.times["start"].to_numpy()
        self.place = np.array([played.place for played in games], np.int64)
        # The games whose missing results the stop waits for.
        self.awaited = np.ones(len(games), bool)
        self.begun = self.times["closes"].to_numpy() <= self.terms.now
        if not self.terms.forward:
            self.begun |= np.array(
                [played.result is not None and played.result.status == "final" for played in games], bool
            )
        # Only games before this one give a favourite its in-sample rate.
        self.rated_games = len(games)
        self._quotes: dict[str, pl.DataFrame] = {}
        self._offers: dict[str, pl.DataFrame] = {}
        self._markets: dict[str, Answer] = {}
        self._answers: dict[tuple[str, ...], Answer] = {}

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        rows = in_games(self.sample.forecasts.filter(pl.col("reason").is_null()), self.times).collect()
        return submitted.timed(rows, self.terms.forward)

    def rows_of(self, key: str) -> pl.DataFrame:
        name = self.protocol.submitted[key].lower()
        if name == EVERY_SERVICE:
            return self.forecasts.with_columns(service="who")
        return self.forecasts.filter(pl.col("who") == name)

    def _scan(self, spec: Market, times: pl.DataFrame) -> pl.DataFrame:
        key = repr((spec.model_dump(exclude={"devig", "min_books"}), times["g"].to_list()))
        if key not in self._quotes:
            self._quotes[key] = quotes(self.sample, times, spec)
        return self._quotes[key]

    def quotes(self, spec: Market, company: Company = ()) -> pl.DataFrame:
        """The prices that count. For `at: forecast`, those that count in this company, or else might."""
        found = self._scan(spec, self.times)
        if spec.at != "forecast" or not company:
            return found
        sent = (self.answer(key, company) for key in self._senders(company))
        moments = derived.together([self.questions.blank(Gap.NONE), *sent]).at
        return as_of(found, self.questions, moments, spec, self.terms.lag(spec))

    def _senders(self, company: Company) -> list[str]:
        return [key for key, spec in self.protocol.sources(*company).items() if spec.kind in _SENT]

    def offers(self, spec: Market, company: Company = (), reduce: Reduction = consensus) -> pl.DataFrame:
        """The consensus on every question that the market offered, or what else `reduce` makes of them."""
        if spec.at == "forecast":
            return reduce(self.quotes(spec, company), self.protocol.sample.cells, spec)
        if (key := reduce.__name__ + spec.model_dump_json()) not in self._offers:
            self._offers[key] = offers(self.sample, self.games, spec, partial(self._scan, spec), reduce)
        return self._offers[key]

    def closing(self, company: Company) -> Floats:
        """The fair probabilities by the protocol's own close, or else by this company's books at theirs."""
        markets = [*self._priced(company[::-1]), *self.protocol.priced.values()]
        if not markets:
            return self.questions.blank(Gap.NO_PRICE).prob
        close = next(
            (spec for spec in markets if spec.at == "close"), markets[0].model_copy(update={"at": "close"})
        )
        return self._market(close, ()).prob

    def prices(self, company: Company) -> Floats:
        """The books' median price for each outcome, at the moment of the rival's market."""
        prices = self.questions.blank(Gap.NO_PRICE).prob
        for spec in self._priced(company[::-1])[:1]:
            offered = self.offers(spec, company, median_prices).rename({"asker": "q"}, strict=False)
            rows = self.questions.numbered(offered, ["q", *KEY]).filter(pl.col("k") < prices.shape[1])
            prices[rows["q"].to_numpy(), rows["k"].to_numpy()] = rows["price"].to_numpy()
        return prices

    def posers(self, company: Company) -> list[str]:
        """Whose rows make a question where not every game poses one: the submitted, else the markets."""
        sources = self.protocol.sources(*company)
        senders = [key for key in sources if key in self.protocol.submitted]
        return senders or [key for key in sources if key in self.protocol.priced]

    @cached_property
    def questions(self) -> Questions:
        protocol, columns = self.protocol, [*KEY, "subject"]
        markets = protocol.sample.markets
        always = pl.Series("market", [m for m in markets if market_named(m).every_game], pl.Categorical)
        whole = {
            "player": pl.lit("", pl.Categorical),
            "line": pl.lit(None, pl.Float64),
            "subject": pl.lit(None, pl.Categorical),
        }
        found = [self.times.select("g").join(always.to_frame(), how="cross").with_columns(**whole)]
        companies = [
            tuple(protocol.named),
            *((h.forecaster, h.against) for h in protocol.hypotheses.values()),
        ]
        for key in dict.fromkeys(key for company in companies for key in self.posers(company)):
            spec = protocol.forecasters[key]
            rows = self.offers(spec) if isinstance(spec, Market) else self.rows_of(key).filter(~RETRACTED)
            found.append(rows.filter(pl.col("market").is_in(markets)).select(columns))
        return Questions(pl.concat(found), protocol.sample.cells)

    def asked(self, company: Company) -> Flags:
        """The questions of these forecasters."""
        always = self.questions.of(*(m for m in self.protocol.sample.markets if market_named(m).every_game))
        whole_game = (self.questions.frame["player"] == "").to_numpy()
        posed = [self.answer(key, company).posed for key in self.posers(company)]
        return np.asarray(np.any([always & whole_game, *posed], axis=0))

    @cached_property
    def settled(self) -> Settled:
        return settle(self.sample, self.games, self.questions)

    @cached_property
    def cluster(self) -> Integers:
        """For each game, a number that rises with the start and is shared by games that move together."""
        if self.protocol.cluster == "game":
            return self.twins.cluster
        days = np.array([day_of(place, self.terms.zone).toordinal() for place in self.place], np.int64)
        return days[self.twins.cluster]

    @cached_property
    def twins(self) -> Twins:
        return twins(self.sample, self.games)

    def last_start(self, limit: int) -> int:
        """When the last game before this limit starts, or NEVER if the limit leaves none out."""
        return int(self.place[limit - 1]) if 0 < limit < len(self.games) else NEVER

    def count(self, g: Integers) -> int:
        """How many games these are."""
        return len(np.unique(self.twins.game[g]))

    def gaps(self, given: Gaps) -> Gaps:
        """Where each question ends, given the forecasters' own gaps."""
        waiting = np.where(self.begun[self.questions.g], Gap.NONE, Gap.NOT_STARTED).astype(np.int8)
        return np.minimum(np.minimum(self.settled.gap, waiting), given)

    def lead(self, key: str, company: Company) -> int:
        """How long before the start a submitted forecast is due: by default, when the market is read."""
        spec = self.protocol.forecasters[key]
        spec = self.protocol.forecasters[spec.of] if isinstance(spec, Summed) else spec
        if isinstance(spec, Submitted) and spec.before:
            return span(spec.before)
        return max((span(spec.at) for spec in self._priced(company) if spec.lead is not None), default=0)

    def _priced(self, company: Company) -> list[Market]:
        return [spec for spec in self.protocol.sources(*company).values() if isinstance(spec, Market)]

    def _allowance(self, spec: Market, key: str, company: Company) -> float:
        """How much newer than a price this forecast may be. A `before` that is later by design adds to it."""
        if (lag := self.terms.lag(spec)) is None:
            return np.nan
        return lag + max(0, (0 if spec.lead is None else span(spec.at)) - self.lead(key, company))

    def until(self, key: str, company: Company) -> Floats | None:
        """For each question, the last moment at which this forecast is not too much newer than the prices."""
        limits = [
            self._newest_price(spec) + self._allowance(spec, key, company)
            for spec in self._priced(company)
            if self.terms.lag(spec) is not None
        ]
        return np.fmin.reduce(limits) if limits else None

    def _newest_price(self, spec: Market) -> Floats:
        if spec.at != "forecast":
            return self._market(spec, ()).dated
        last = self.quotes(spec).group_by(QUOTE).agg(pl.max("quoted_at"))
        rows = self.questions.numbered(
            last.group_by(QUOTE[:-1]).agg(pl.col("quoted_at").quantile(0.5, "lower"))
        )
        newest = np.full(self.questions.count, np.nan)
        newest[rows["q"].to_numpy()] = rows["quoted_at"].to_numpy()
        return newest

    def _market(self, spec: Market, company: Company) -> Answer:
        if (key := repr((spec, spec.at == "forecast" and company))) not in self._markets:
            self._markets[key] = market(self.questions, self.offers(spec, company), spec)
        return self._markets[key]

    def _fresh(self, spec: Market, company: Company) -> Answer:
        """A market's answer, but not where a forecast could have copied a later line."""
        answer, stale = self._market(spec, company), np.zeros(self.questions.count, bool)
        for key in self._senders(company) if self.terms.lag(spec) is not None else ():
            stale |= self.answer(key, company).at > answer.dated + self._allowance(spec, key, company)
        return answer.lacking(stale, Gap.STALE_PRICE) if stale.any() else answer

    def lacking(self, spec: Market | None) -> Flags:
        """The questions for which a lost batch could have held this market's price, or else a forecast."""
        return np.asarray(lost.games_lacking(self.sample.sealed, self.times, spec)[self.questions.g])

    def answer(self, key: str, company: Company) -> Answer:
        memo = (key, *self._context(key, company))
        if memo not in self._answers:
            self._answers[memo] = self._work_out(key, company)
        return self._answers[memo]

    def _context(self, key: str, company: Company) -> list[str]:
        """All that an answer takes from its company, so that equal answers are worked out once."""
        sources = self.protocol.sources(key).values()
        limiting = [repr(spec) for spec in self._priced(company) if self.terms.lag(spec) is not None]
        follows = limiting or any(isinstance(spec, Market) and spec.at == "forecast" for spec in sources)
        senders = self.posers(company) if follows else self.protocol.sources(key)
        timed = [name for name in senders if name in self.protocol.submitted]
        rated = any(isinstance(spec, Favourite) and spec.rate is None for spec in sources)
        return [
            *(f"{name} {self.lead(name, company)}" for name in timed),
            *limiting,
            str(rated and self.rated_games),
        ]

    def _work_out(self, key: str, company: Company) -> Answer:
        questions = self.questions
        match spec := self.protocol.forecasters[key]:
            case Submitted() | Summed():
                read, source = (
                    (submitted.summed, spec.of) if spec.kind == "summed" else (submitted.submitted, key)
                )
                answer = read(
                    questions, self.rows_of(source), self.lead(key, company), self.until(key, company)
                )
                return lost.unknown(answer, self.lacking(None))
            case Market():
                return lost.unknown(self._fresh(spec, company), self.lacking(spec))
            case Constant():
                return derived.constant(questions, spec)
            case Favourite():
                other = self.answer(spec.of, company)
                rate = (
                    self.favourite_rates(other) if spec.rate is None else np.full(questions.count, spec.rate)
                )
                return derived.favourite(questions, other, rate)
            case Blend():
                return derived.blend(questions, [self.answer(part, company) for part in spec.weights], spec)
        return questions.blank(Gap.NO_FORECAST)

    def favourite_rates(self, source: Answer) -> Floats:
        """For each question, how often the favourite won in its league and market."""
        chosen = derived.favoured(source)
        known = (
            (self.gaps(source.gap) == Gap.NONE) & chosen.any(axis=1) & (self.questions.g < self.rated_games)
        )
        won = np.where(known, (self.settled.outcome * chosen).sum(axis=1), np.nan)
        frame = self.questions.frame.select(
            "market", league=self.column("league"), won=pl.Series(won, nan_to_null=True)
        )
        return frame.select(pl.col("won").mean().over("league", "market").fill_null(0.5))["won"].to_numpy()

    def column(self, name: str) -> pl.Series:
        """For each question, its market or its game's value in a column of the games table."""
        if name == "market":
            return self.questions.frame["market"].cast(pl.String)
        values = [self.sample.value(played, name)[0] for played in self.games]
        return pl.Series(values, dtype=pl.String).gather(self.questions.g)
