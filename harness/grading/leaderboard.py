"""Every pick service's record, and each one paired with the market on its own picks."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from harness import odds
from harness.arrays import Floats, Integers
from harness.figures import Comparison, Mean, Service
from harness.grading.accounting import account, period
from harness.grading.consensus import market
from harness.grading.derived import together
from harness.grading.describe import calibration
from harness.grading.findings import comparison
from harness.grading.gaps import Gap, in_state
from harness.grading.panel import Panel
from harness.grading.questions import KEY, RETRACTED, Questions, outcome_index
from harness.grading.submitted import standing
from harness.grading.table import mean
from harness.grading.view import View
from harness.protocol.model import Leaderboard
from harness.stats.losses import losses, pair
from harness.stats.paired import mean_interval
from harness.stats.verdicts import assess


class Services(Panel):
    """A panel with a row for each question of each service."""

    @cached_property
    def key(self) -> str:
        return next(key for key in self.protocol.forecasters if key not in self.protocol.named)

    @cached_property
    def questions(self) -> Questions:
        rows = self.rows_of(self.key).filter(~RETRACTED, pl.col("market").is_in(self.protocol.sample.markets))
        key = [*KEY, "service"]
        return Questions(rows.select(*key, "subject", "forecaster"), self.protocol.sample.cells, key)

    @cached_property
    def view(self) -> View:
        """The picks that were in time, with or without a probability. The company ends with their rival."""
        wanted = self.protocol.describe.leaderboard
        company = (
            self.key,
            *([wanted.against] if wanted and wanted.against else list(self.protocol.priced)[:1]),
        )
        answers = [self.answer(key, company) for key in company]
        gap = np.where(answers[0].entry > 0, Gap.NONE, answers[0].gap).astype(np.int8)
        return View(
            self,
            company,
            np.ones(self.questions.count, bool),
            replace(together(answers), gap=gap, awaited=answers[0].awaited),
        )


class _Board:
    def __init__(self, panel: Services) -> None:
        self.panel = panel
        questions, markets, company = panel.questions, panel.protocol.priced, panel.view.company
        self.own = panel.answer(panel.key, company)
        self.rival = panel.answer(company[1], company) if company[1:] else questions.blank(Gap.NO_PRICE)
        self.gap = panel.gaps(self.own.gap)
        self.settled = panel.gaps(np.full(questions.count, Gap.NONE, np.int8))
        self.cluster = panel.cluster[questions.g]
        self.picks = self._picks(panel.lead(panel.key, company))
        self.closing = questions.blank(Gap.NO_PRICE).prob
        if markets:
            listed = next((spec for spec in markets.values() if spec.at == "close"), None)
            close = listed or markets.get(company[-1], next(iter(markets.values()))).model_copy(
                update={"at": "close"}
            )
            self.closing = market(questions, panel.offers(close), close).prob

    def _picks(self, lead: int) -> pl.DataFrame:
        """The side backed: a row with a price or with no probability, else the likeliest outcome."""
        questions = self.panel.questions
        rows = standing(questions.numbered(self.panel.rows_of(self.panel.key)), lead, ["q"])
        rows = rows.with_columns(outcome_index(questions.cells)).drop_nulls("k")
        backed = pl.col("price").is_not_null() | pl.col("prob").is_null()
        rest = rows.filter(~backed.any().over("q")).unique("q", keep="first", maintain_order=True)
        prob = np.nan_to_num(self.own.prob[rest["q"].to_numpy()], nan=-1.0)
        stated = rest["k"].to_numpy()
        likeliest = np.where(
            prob[np.arange(len(prob)), stated] == prob.max(axis=1), stated, prob.argmax(axis=1)
        )
        picks = pl.concat([rows.filter(backed), rest.with_columns(k=pl.Series(likeliest, dtype=pl.Int32))])
        return picks.sort("q", "k")

    def row(
        self, name: str, market: str, rows: Integers, picks: pl.DataFrame, lost: pl.DataFrame, tests: int
    ) -> Service:
        panel, own = self.panel, self.own.prob
        outcome, partial = panel.settled.outcome, panel.questions.partial
        scored = rows[self.gap[rows] == Gap.NONE]
        q, k, price = picks["q"].to_numpy(), picks["k"].to_numpy(), picks["price"].to_numpy()
        won, decided = outcome[q, k], self.settled[q] == Gap.NONE
        pushed = in_state(self.settled[q], "push") | (decided & (won == 0.5))
        stated = self.gap[q] == Gap.NONE
        value = odds.closing_line_value(price, self.closing[q, k])
        return Service(
            service=name,
            market=market,
            rank=None,
            picks=len(q),
            won=int((decided & (won == 1)).sum()),
            lost=int((decided & (won == 0)).sum()),
            pushed=int(pushed.sum()),
            questions=len(scored),
            brier=mean(losses("brier", own[scored], outcome[scored], partial[scored])),
            log=mean(losses("log", own[scored], outcome[scored], partial[scored])),
            period=period(panel, panel.questions.g[scored if len(scored) else q[decided]]),
            against_market=self._against_market(scored, tests),
            closing_line_value=self._mean(np.where(decided | pushed, value, np.nan), q),
            flat_return=self._mean(np.select([pushed, decided], [0 * price, won * price - 1], np.nan), q),
            calibration=calibration(panel, own[q, k][stated], won[stated], q[stated]),
            labels=dict(sorted(Counter(picks["confidence"].drop_nulls()).items())),
            accounting=account(self.gap[rows], lost)[0],
        )

    def _mean(self, values: Floats, q: Integers) -> Mean:
        known = ~np.isnan(values)
        return mean_interval(values[known], self.cluster[q[known]], self.panel.protocol.alpha)

    def _against_market(self, scored: Integers, tests: int) -> Comparison:
        panel, rows = self.panel, scored[self.rival.gap[scored] == Gap.NONE]
        sides = (self.own.prob[rows], self.rival.prob[rows], panel.settled.outcome[rows])
        paired = pair("brier", *sides, panel.questions.partial[rows], self.cluster[rows])
        found = assess(paired, "different", None, panel.protocol.alpha / tests, False, 1)
        corrected = replace(found, p=None if found.p is None else min(1.0, found.p * tests))
        return comparison(corrected, len(np.unique(panel.questions.g[rows])))


def leaderboard(panel: Services, wanted: Leaderboard, limit: int, lost: pl.DataFrame) -> list[Service]:
    """`lost` holds the services' unmatched questions."""
    board, by = _Board(panel), ["service", "market"]
    asked = panel.questions.frame.filter(pl.col("g") < limit).partition_by(by, as_dict=True)
    picks = board.picks.filter(pl.col("g") < limit).partition_by(by, as_dict=True)
    missed = lost.with_columns(service="who").partition_by(by, as_dict=True)
    services = []
    # One spelling a service, in all its markets.
    names: dict[object, str] = {}
    for key in asked | missed:
        name = names.setdefault(key[0], (asked[key] if key in asked else missed[key])["forecaster"][0])
        rows = asked[key]["q"].to_numpy().astype(np.int64) if key in asked else np.empty(0, np.int64)
        own = picks.get(key, board.picks.clear()), missed.get(key, lost.clear())
        services.append(board.row(name, str(key[1]), rows, *own, max(len(asked), 1)))

    def ranked(service: Service) -> bool:
        return service["questions"] >= wanted.min_picks

    services.sort(key=lambda s: (s["market"], not ranked(s), s["brier"] is None, s["brier"], s["service"]))
    places: dict[str, dict[float | None, int]] = {}
    counts: Counter[str] = Counter()
    for service in filter(ranked, services):
        counts[service["market"]] += 1
        service["rank"] = places.setdefault(service["market"], {}).setdefault(
            service["brier"], counts[service["market"]]
        )
    return services
