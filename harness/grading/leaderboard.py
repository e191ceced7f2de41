"""Every pick service's record, and each one paired with the market on its own picks."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from harness import odds
from harness.grading.accounting import account, period
from harness.grading.describe import calibration
from harness.grading.services import Services
from harness.grading.table import mean
from harness.grading.verdicts import comparison
from harness.model.arrays import Floats, Integers
from harness.model.figures.findings import Comparison
from harness.model.figures.services import Mean, Service
from harness.model.gaps import Gap, in_state
from harness.protocol.schema import Leaderboard
from harness.questions.block import outcome_index
from harness.questions.consensus import as_of
from harness.questions.submitted import standing
from harness.stats.losses import losses, pair
from harness.stats.paired import mean_interval
from harness.stats.verdicts import at_any_look

# A price in another notation can round to this much above the quote.
_ROUNDING = 0.005


class Board:
    def __init__(self, panel: Services) -> None:
        self.panel = panel
        questions, company = panel.questions, panel.company
        self.own = panel.sides[0]
        self.gap = panel.gaps(self.own.gap)
        self.settled = panel.gaps(np.full(questions.count, Gap.NONE, np.int8))
        self.cluster = panel.cluster[questions.g]
        self.closing = panel.closing(company)
        self.picks = self._paid(self._capped(self._picks(panel.lead(panel.key, company))))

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

    def _capped(self, picks: pl.DataFrame) -> pl.DataFrame:
        """A pick is paid at its own price only up to `best`, the best sealed quote at its moment and line."""
        panel, price, best = self.panel, pl.col("price"), pl.col("best")
        spec, picks = (
            next(iter(panel.protocol.priced.values()), None),
            picks.with_columns(claimed_price=price),
        )
        if spec is None or not picks["price"].count():
            return picks.with_columns(best=pl.lit(None, pl.Float64), capped=False)
        spec = spec.model_copy(update={"at": "forecast", "books": None})
        quotes = as_of(panel.quotes(spec), panel.questions, self.own.at, spec, None).rename({"asker": "q"})
        offered = panel.questions.numbered(quotes, ["q", "line"]).group_by("q", "k").agg(best=price.max())
        capped = (price > best + _ROUNDING).fill_null(False)
        return picks.join(offered, on=["q", "k"], how="left", maintain_order="left").with_columns(
            capped=capped, price=pl.when(capped).then(best).otherwise(price)
        )

    def _paid(self, picks: pl.DataFrame) -> pl.DataFrame:
        q, k, price = picks["q"].to_numpy(), picks["k"].to_numpy(), picks["price"].to_numpy()
        won, decided = self.panel.settled.outcome[q, k], self.settled[q] == Gap.NONE
        pushed = in_state(self.settled[q], "push") | (decided & (won == 0.5))
        value = np.where(decided | pushed, odds.closing_line_value(price, self.closing[q, k]), np.nan)
        profit = np.select([pushed, decided], [0 * price, won * price - 1], np.nan)
        return picks.with_columns(
            pushed=pushed,
            profit=pl.Series(profit, nan_to_null=True),
            closing_line_value=pl.Series(value, nan_to_null=True),
        )

    def row(
        self, name: str, market: str, rows: Integers, picks: pl.DataFrame, lost: pl.DataFrame, tests: int
    ) -> Service:
        panel, own = self.panel, self.own.prob
        outcome, partial = panel.settled.outcome, panel.questions.partial
        scored = rows[self.gap[rows] == Gap.NONE]
        q, k = picks["q"].to_numpy(), picks["k"].to_numpy()
        won, decided = outcome[q, k], self.settled[q] == Gap.NONE
        stated = self.gap[q] == Gap.NONE
        return Service(
            service=name,
            market=market,
            rank=None,
            picks=len(q),
            won=int((decided & (won == 1)).sum()),
            lost=int((decided & (won == 0)).sum()),
            pushed=int(picks["pushed"].sum()),
            questions=len(scored),
            brier=mean(losses("brier", own[scored], outcome[scored], partial[scored])),
            log=mean(losses("log", own[scored], outcome[scored], partial[scored])),
            period=period(panel, panel.questions.g[scored if len(scored) else q[decided]]),
            against_market=self._against_market(scored, tests),
            beats_market=False,
            doubts=None,
            capped=int(picks["capped"].sum()),
            unquoted=int((picks["price"].is_not_null() & picks["best"].is_null()).sum()),
            closing_line_value=self._mean(picks["closing_line_value"].to_numpy(), q),
            flat_return=self._mean(picks["profit"].to_numpy(), q),
            calibration=calibration(panel, own[q, k][stated], won[stated], q[stated]),
            labels=dict(sorted(Counter(picks["confidence"].drop_nulls()).items())),
            accounting=account(self.gap[rows], lost)[0],
        )

    def _mean(self, values: Floats, q: Integers) -> Mean:
        known = ~np.isnan(values)
        return mean_interval(values[known], self.cluster[q[known]], self.panel.protocol.alpha)

    def _against_market(self, scored: Integers, tests: int) -> Comparison:
        panel, contest = self.panel, self.panel.contest
        rows = scored[contest.scored[scored]]
        sides = (contest.forecaster[rows], contest.against[rows], panel.settled.outcome[rows])
        paired = pair("brier", *sides, panel.questions.partial[rows], self.cluster[rows])
        found = at_any_look(paired, panel.protocol.alpha / tests)
        corrected = replace(found, p=None if found.p is None else min(1.0, found.p * tests))
        return comparison(corrected, panel.count(panel.questions.g[rows]))


def leaderboard(
    panel: Services,
    wanted: Leaderboard,
    limit: int,
    lost: pl.DataFrame,
    without_overrides: Callable[[], tuple[Services, int] | None],
) -> list[Service]:
    """`lost` holds the services' unmatched questions. `without_overrides` gives that panel and its limit."""

    def ranked(service: Service) -> bool:
        return service["questions"] >= wanted.min_picks

    def judge(row: Service, service: object, alpha: float) -> None:
        rows = panel.picks_of(service, row["market"], limit)
        if not panel.ahead(rows, limit, row["accounting"]["unmatched"], alpha):
            return
        doubts = panel.doubts(rows, alpha)
        if found := without_overrides():
            other, own_limit = found
            rows = other.picks_of(service, row["market"], own_limit)
            if not other.ahead(rows, own_limit, 0, alpha):
                return
            doubts = doubts or other.doubts(rows, alpha)
        row.update({"beats_market": True, "doubts": doubts})

    board, by = Board(panel), ["service", "market"]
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
        services.append(row := board.row(name, str(key[1]), rows, *own, max(len(asked), 1)))
        if ranked(row) and (row["against_market"]["high"] or 0) < 0:
            judge(row, key[0], panel.protocol.alpha / len(asked))

    services.sort(key=lambda s: (s["market"], not ranked(s), s["brier"] is None, s["brier"], s["service"]))
    places: dict[str, dict[float | None, int]] = {}
    counts: Counter[str] = Counter()
    for service in filter(ranked, services):
        counts[service["market"]] += 1
        service["rank"] = places.setdefault(service["market"], {}).setdefault(
            service["brier"], counts[service["market"]]
        )
    return services
