"""Every pick service's record, and each one paired with the market on its own picks."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

import numpy as np
import polars as pl

from harness.grading.accounting import account, period
from harness.grading.describe import calibration
from harness.grading.services import Services
from harness.grading.table import mean
from harness.grading.verdicts import comparison
from harness.model.arrays import Integers
from harness.model.figures.findings import Comparison
from harness.model.figures.services import Mean, Service
from harness.model.gaps import Gap
from harness.protocol.schema import Leaderboard
from harness.questions import picks as bets
from harness.stats.confidence_set import confidence_set
from harness.stats.games import MIN_GAMES
from harness.stats.losses import Paired, losses, pair
from harness.stats.paired import mean_interval
from harness.stats.verdicts import at_any_look


class Board:
    """The services' picks, settled and valued."""

    def __init__(self, block: Services) -> None:
        self.block, questions = block, block.questions
        self.own = block.sides[0]
        # Whether a question has a Brier score.
        self.stated = block.gaps(self.own.gap) == Gap.NONE
        self.gap = block.gaps(self.own.gap)
        self.cluster = block.cluster[questions.g]
        self.closing = questions.blank(Gap.NO_PRICE).prob
        if block.market:
            after = bets.priced_at(block.picks, questions.count)
            self.closing = block.closing_after(bets.close_of(block, block.market), after).prob
        picks = bets.settled(block, block.picks)
        fair = pl.Series(self.closing[picks["q"].to_numpy(), picks["k"].to_numpy()], nan_to_null=True)
        self.picks = picks.with_columns(
            profit=bets.profit("price"),
            claimed_profit=bets.profit("claimed_price"),
            closing_line_value=pl.when(pl.col("won").is_not_null()).then(pl.col("price") * fair - 1),
        )

    def paired(self, rows: Integers) -> Paired:
        block, pairing = self.block, self.block.pairing
        sides = (pairing.forecaster[rows], pairing.against[rows], block.settled.outcome[rows])
        return pair("brier", *sides, block.questions.partial[rows], self.cluster[rows])

    def against_market(self, rows: Integers, tests: int, least: int) -> Comparison:
        """Fewer than `least` picks have no interval."""
        found = at_any_look(self.paired(rows), self.block.protocol.alpha / tests)
        if len(rows) < least or found.p is None:
            found = replace(found, low=None, high=None, p=None)
        else:
            found = replace(found, p=min(1.0, found.p * tests))
        return comparison(found, self.block.count(self.block.questions.g[rows]))

    def row(
        self,
        name: str,
        market: str,
        rows: Integers,
        picks: pl.DataFrame,
        lost: pl.DataFrame,
        pair: Comparison,
    ) -> Service:
        block, own = self.block, self.own.prob
        outcome, partial, scored = block.settled.outcome, block.questions.partial, rows[self.stated[rows]]
        done = picks.drop_nulls("won")
        q, k = (done.filter(pl.col("returned") < 1)[column].to_numpy() for column in ("q", "k"))
        stated = q[self.stated[q]], k[self.stated[q]]
        won, beaten, pushed = bets.record(done)
        checked, claimed = self._mean(done, "profit"), self._mean(done, "claimed_profit")
        as_claimed = bool(claimed["picks"] and not checked["picks"])
        return Service(
            service=name,
            market=market,
            rank=None,
            benchmark=name.lower() == block.benchmark,
            picks=picks.height,
            won=won,
            lost=beaten,
            pushed=pushed,
            questions=len(scored),
            brier=mean(losses("brier", own[scored], outcome[scored], partial[scored])),
            log=mean(losses("log", own[scored], outcome[scored], partial[scored])),
            period=period(block, block.questions.g[scored if len(scored) else q]),
            against_market=pair,
            beats_market=False,
            doubts=None,
            could_be_best=None,
            capped=int(done["capped"].sum()),
            unquoted=claimed["picks"] - checked["picks"],
            unclosed=checked["picks"] - done["closing_line_value"].count(),
            closing_line_value=self._mean(done, "closing_line_value"),
            flat_return=claimed if as_claimed else checked,
            as_claimed=as_claimed,
            claimed_return=claimed,
            calibration=calibration(block, own[stated], outcome[stated], stated[0]),
            labels=dict(sorted(Counter(picks["confidence"].drop_nulls()).items())),
            accounting=account(block.selection.gap[rows], lost)[0],
        )

    def _mean(self, picks: pl.DataFrame, column: str) -> Mean:
        values = picks[column].to_numpy()
        known = ~np.isnan(values)
        cluster = self.cluster[picks["q"].to_numpy()[known]]
        found = mean_interval(values[known], cluster, self.block.protocol.alpha)
        return found if len(np.unique(cluster)) >= MIN_GAMES else found | {"low": None, "high": None}


def leaderboard(
    block: Services,
    wanted: Leaderboard,
    limit: int,
    lost: pl.DataFrame,
    without_overrides: Callable[[], tuple[Services, int] | None],
) -> list[Service]:
    """`lost` holds the services' unmatched questions. `without_overrides` gives that block and its limit."""

    def judge(row: Service, service: object, alpha: float) -> None:
        rows = block.picks_of(service, row["market"], limit)
        if not block.ahead(rows, limit, row["accounting"]["unmatched"], alpha):
            return
        doubts = block.doubts(rows, alpha)
        if found := without_overrides():
            other, own_limit = found
            rows = other.picks_of(service, row["market"], own_limit)
            if not other.ahead(rows, own_limit, 0, alpha):
                return
            doubts = doubts or other.doubts(rows, alpha)
        row.update({"beats_market": True, "doubts": doubts})

    board, by, alpha = Board(block), ["service", "market"], block.protocol.alpha
    asked = block.questions.frame.filter(pl.col("g") < limit).partition_by(by, as_dict=True)
    picks = board.picks.filter(pl.col("g") < limit).partition_by(by, as_dict=True)
    missed = lost.with_columns(service="who").partition_by(by, as_dict=True)
    tests = max(1, sum(service != block.benchmark for service, _ in asked))
    found: list[tuple[Service, Integers]] = []
    # One spelling a service, in all its markets.
    names: dict[object, str] = {}
    for key in asked | missed:
        name = names.setdefault(key[0], (asked[key] if key in asked else missed[key])["forecaster"][0])
        rows = asked[key]["q"].to_numpy().astype(np.int64) if key in asked else np.empty(0, np.int64)
        paired = rows[block.pairing.scored[rows]]
        own = picks.get(key, board.picks.clear()), missed.get(key, lost.clear())
        row = board.row(name, str(key[1]), rows, *own, board.against_market(paired, tests, wanted.min_picks))
        found.append((row, paired))
        if (row["against_market"]["high"] or 0) < 0:
            judge(row, key[0], alpha / tests)

    services = []
    found.sort(key=lambda each: (each[0]["market"], each[0]["service"]))
    for _, group in groupby(found, lambda each: each[0]["market"]):
        rivals = list(group)
        judged = [(row, board.paired(q)) for row, q in rivals if row["against_market"]["high"] is not None]
        chances = confidence_set([one.d for _, one in judged], [one.cluster for _, one in judged])
        for (row, _), p in zip(judged, chances, strict=True):
            row["could_be_best"] = bool(p > alpha) if len(judged) > 1 else None
        services += _ranked([row for row, _ in rivals], wanted.min_picks)
    return services


def _ranked(rows: list[Service], least: int) -> list[Service]:
    """One market's services in order, with ranks for those that have enough picks."""
    paired = any(row["against_market"]["questions"] for row in rows)

    def standing(row: Service) -> tuple[bool, float]:
        pair = row["against_market"]
        count, score = (pair["questions"], pair["difference"]) if paired else (row["questions"], row["brier"])
        return count < least or row["benchmark"], np.inf if score is None else round(score, 12)

    places: dict[float, int] = {}
    rows = sorted(rows, key=standing)
    for place, row in enumerate(rows, start=1):
        unranked, score = standing(row)
        row["rank"] = None if unranked else places.setdefault(score, place)
    return rows
