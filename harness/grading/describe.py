"""The sections of a report that carry no verdict."""

import re

import numpy as np
import polars as pl

from harness.grading.accounting import period
from harness.grading.table import Table
from harness.model.arrays import Floats, Integers
from harness.model.figures.description import Band, BetaGrid, Description, Group, MarketDetail, OutcomeScores
from harness.questions.panel import Panel
from harness.stats.beta_grid import beta_grid
from harness.stats.calibration import bands, murphy_banded, murphy_isotonic

NO_VALUE = "(none)"


def describe(table: Table) -> Description:
    panel = table.panel
    protocol, questions, outcome = panel.protocol, panel.questions, panel.settled.outcome
    wanted, sample = protocol.describe, protocol.sample
    unasked = [
        name for name, values in (("league", sample.league), ("market", sample.markets)) if len(values) > 1
    ]
    two_way = {
        key: np.flatnonzero(table.scored & questions.two_way & part) for key, part in table.takes_part.items()
    }
    sides = {
        key: (table.answers[key].prob[rows, 0], outcome[rows, 0])
        for key, rows in two_way.items()
        if len(rows)
    }
    edges = wanted.calibration.bands
    return Description(
        by={column: _groups(table, column) for column in dict.fromkeys([*unasked, *(wanted.by or ())])},
        calibration={key: calibration(panel, *pair, two_way[key]) for key, pair in sides.items()},
        markets={m: _detail(table, m) for m in ("1x2", "score") if (table.scored & questions.of(m)).any()},
        decomposition={
            key: {"banded": murphy_banded(*pair, edges), "isotonic": murphy_isotonic(*pair)}
            for key, pair in sides.items()
            if wanted.decomposition
        },
        beta_grid=_beta_grid(table, list(sides), wanted.beta_grid.max)
        if wanted.beta_grid and sides
        else None,
    )


def calibration(panel: Panel, prob: Floats, outcome: Floats, rows: Integers) -> list[Band]:
    cluster = panel.cluster[panel.questions.g[rows]]
    return bands(prob, outcome, cluster, panel.protocol.describe.calibration.bands, panel.protocol.alpha)


def _groups(table: Table, column: str) -> list[Group]:
    values = pl.DataFrame({"value": table.panel.column(column).fill_null(NO_VALUE)}).with_row_index("q")
    groups = {
        value: np.array(rows) for value, rows in values.filter(table.scored).group_by("value").agg("q").rows()
    }
    return [
        Group(
            value=value,
            period=period(table.panel, table.panel.questions.g[groups[value]]),
            scores=table.scores(groups[value]),
        )
        for value in sorted(groups, key=_naturally)
    ]


def _naturally(text: str) -> tuple[float, str]:
    """Week 2 before week 10."""
    return (float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else np.inf, text)


def _detail(table: Table, market: str) -> MarketDetail:
    panel = table.panel
    rows = np.flatnonzero(table.scored & panel.questions.of(market))
    names = panel.questions.outcomes(rows[0])
    happened = panel.settled.outcome[rows, : len(names)]
    probs = {
        key: a.prob[rows, : len(names)] for key, a in table.answers.items() if table.takes_part[key][rows[0]]
    }
    return MarketDetail(
        outcomes=[
            OutcomeScores(
                outcome=name,
                questions=len(rows),
                rate=float(happened[:, k].mean()),
                forecast={key: float(prob[:, k].mean()) for key, prob in probs.items()},
                brier={
                    key: float(((prob[:, k] - happened[:, k]) ** 2).mean()) for key, prob in probs.items()
                },
            )
            for k, name in enumerate(names)
        ],
        calibration={
            key: calibration(panel, prob.ravel(), happened.ravel(), rows.repeat(len(names)))
            for key, prob in probs.items()
        },
    )


def _beta_grid(table: Table, keys: list[str], most: int) -> BetaGrid:
    rows = np.all(
        [table.scored, table.panel.questions.two_way, *(table.takes_part[key] for key in keys)], axis=0
    )
    probs = [table.answers[key].prob[rows, 0] for key in keys]
    best = beta_grid(probs, table.panel.settled.outcome[rows, 0], most)
    return BetaGrid(forecasters=keys, questions=int(rows.sum()), best=best)
