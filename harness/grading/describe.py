"""The sections of a report that carry no verdict."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from harness.grading.accounting import period
from harness.grading.table import ScoreTable, groups, naturally, scores
from harness.model.arrays import Floats, Integers
from harness.model.figures.description import (
    Band,
    Description,
    GridFigures,
    Group,
    MarketDetail,
    NumberDetail,
    OutcomeScores,
)
from harness.model.markets import SIDES, market_named
from harness.questions.block import Block
from harness.stats.beta_grid import beta_grid
from harness.stats.calibration import bands, murphy_banded, murphy_isotonic


def describe(tables: Sequence[ScoreTable], numbers: dict[str, NumberDetail]) -> Description:
    """From the tables of probabilities. The first holds any two-way questions."""
    table, block = tables[0], tables[0].block
    protocol, questions, outcome = block.protocol, block.questions, block.settled.outcome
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
    both = {key: _from_both_sides(block, *pair, two_way[key]) for key, pair in sides.items()}
    edges = wanted.calibration.bands
    return Description(
        by={column: _groups(tables, column) for column in dict.fromkeys([*unasked, *(wanted.by or ())])},
        calibration={key: calibration(block, *told) for key, told in both.items()},
        markets={
            market: _detail(each, market)
            for each in tables
            for market in each.block.questions.markets
            if not market_named(market).two_way and (each.scored & each.block.questions.of(market)).any()
        },
        decomposition={
            key: {"banded": murphy_banded(prob, won, edges), "isotonic": murphy_isotonic(prob, won)}
            for key, (prob, won, _) in both.items()
            if wanted.decomposition
        },
        beta_grid=_beta_grid(table, list(sides), wanted.beta_grid.max)
        if wanted.beta_grid and sides
        else None,
        numbers=numbers,
    )


def _from_both_sides(block: Block, prob: Floats, won: Floats, q: Integers) -> tuple[Floats, Floats, Integers]:
    """With no home side each entrant counts, so that no order of their names can tilt the figures."""
    neutral = np.array([played.kind == "two entrants" for played in block.games], bool)[block.questions.g]
    again = (neutral & block.questions.where(lambda market: market.outcomes == SIDES))[q]
    return np.r_[prob, 1 - prob[again]], np.r_[won, 1 - won[again]], np.r_[q, q[again]]


def calibration(block: Block, prob: Floats, outcome: Floats, rows: Integers) -> list[Band]:
    cluster = block.cluster[block.questions.g[rows]]
    return bands(prob, outcome, cluster, block.protocol.describe.calibration.bands, block.protocol.alpha)


def _groups(tables: Sequence[ScoreTable], column: str) -> list[Group]:
    none = np.empty(0, np.int64)
    found: dict[str, dict[ScoreTable, Integers]] = defaultdict(lambda: dict.fromkeys(tables, none))
    for table in tables:
        for value, q in groups(table.block.column(column), np.flatnonzero(table.scored)).items():
            found[value][table] = q
    return [
        Group(
            value=value,
            period=period(
                tables[0].block, np.concatenate([t.block.questions.g[q] for t, q in found[value].items()])
            ),
            scores=scores(list(found[value].items())),
        )
        for value in sorted(found, key=naturally)
    ]


def _detail(table: ScoreTable, market: str) -> MarketDetail:
    block = table.block
    rows = np.flatnonzero(table.scored & block.questions.of(market))
    listed, happened = block.questions.listed[rows], block.settled.outcome[rows]
    probs = {key: a.prob[rows] for key, a in table.answers.items() if table.takes_part[key][rows[0]]}
    names = () if market_named(market).quantity == "entrant" else block.questions.outcomes(rows[0])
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
            key: calibration(block, prob[listed], happened[listed], rows.repeat(listed.sum(axis=1)))
            for key, prob in probs.items()
        },
    )


def _beta_grid(table: ScoreTable, keys: list[str], most: int) -> GridFigures:
    rows = np.all(
        [table.scored, table.block.questions.two_way, *(table.takes_part[key] for key in keys)], axis=0
    )
    probs = [table.answers[key].prob[rows, 0] for key in keys]
    best = beta_grid(probs, table.block.settled.outcome[rows, 0], most)
    return GridFigures(forecasters=keys, questions=int(rows.sum()), best=best)
