"""The figures of forecasts of a number that carry no verdict."""

import numpy as np

from harness.grading.accounting import period
from harness.grading.table import ScoreTable, groups
from harness.model.arrays import Floats, Integers
from harness.model.figures.description import Coverage, LineRecord, NumberDetail, NumberGroup, NumberScores
from harness.model.numbers import by_size
from harness.protocol.forecasters import Line
from harness.questions.arrays import Answer
from harness.questions.numbers import centres, chosen
from harness.stats.paired import mean_interval

LEVELS = (0.5, 0.8, 0.9, 0.95)


def describe_numbers(table: ScoreTable) -> dict[str, NumberDetail]:
    block = table.block
    medians, means = (
        {k: centres(a, takes) for k, a in table.answers.items()} for takes in ("median", "mean")
    )
    held = {key: _held(answer, block.settled.number) for key, answer in table.answers.items()}
    found = {}
    for market in block.markets:
        rows = table.scored & block.questions.of(market)
        keys = [
            key for key, part in table.takes_part.items() if (part & rows & ~np.isnan(medians[key])).any()
        ]
        q = np.flatnonzero(np.all([rows, *(~np.isnan(medians[key]) for key in keys)], axis=0))
        if not (keys and len(q)):
            continue
        lines = [key for key in keys if isinstance(block.protocol.forecasters[key], Line)]
        misses = {key: abs(medians[key] - block.settled.number) for key in keys}
        scores = {key: _scores(table, q, misses[key], means[key], held[key]) for key in keys}
        for key in set(keys) - set(lines[:1]) if lines else ():
            scores[key]["record"] = _record(
                lines[0], medians[key][q], medians[lines[0]][q], block.settled.number[q]
            )
        found[market] = NumberDetail(
            period=period(block, block.questions.g[q]),
            scores=scores,
            by={
                column: [
                    NumberGroup(
                        value=value,
                        questions=len(own),
                        absolute={k: float(misses[k][own].mean()) for k in keys},
                    )
                    for value, own in groups(block.column(column), q).items()
                ]
                for column in block.protocol.describe.by or ()
                if column != "market"
            },
        )
    return found


def _scores(table: ScoreTable, q: Integers, misses: Floats, means: Floats, held: Floats) -> NumberScores:
    block, g = table.block, table.block.questions.g[q]
    error = means[q] - block.settled.number[q]
    bias = mean_interval(error, block.cluster[g], block.protocol.alpha)
    given = (row[~np.isnan(row)] for row in held[:, q])
    return NumberScores(
        questions=len(q),
        games=block.count(g),
        absolute=float(misses[q].mean()),
        root_squared=float(np.sqrt((error**2).mean())),
        bias=float(error.mean()),
        bias_low=bias["low"],
        bias_high=bias["high"],
        coverage=[
            Coverage(level=level, questions=len(row), rate=float(row.mean()))
            for level, row in zip(LEVELS, given, strict=True)
            if len(row)
        ],
        record=None,
    )


def _held(answer: Answer, result: Floats) -> Floats:
    """For each level and question, whether the interval held the result. NaN where there is no interval."""
    found, rows = np.full((len(LEVELS), len(result)), np.nan), chosen(answer, "intervals")
    for places, numbers in by_size(rows):
        q = rows["q"].to_numpy()[places]
        for row, level in enumerate(LEVELS):
            low, high = numbers.quantile((1 - level) / 2), numbers.quantile((1 + level) / 2)
            found[row, q] = np.where(np.isnan(low + high), np.nan, (low <= result[q]) & (result[q] <= high))
    return found


def _record(name: str, forecast: Floats, line: Floats, result: Floats) -> LineRecord:
    side, fell = np.sign((forecast - line).round(12)), np.sign(result - line)
    won, lost, pushed = (int(((side != 0) & (side * fell == sign)).sum()) for sign in (1, -1, 0))
    return LineRecord(line=name, won=won, lost=lost, pushed=pushed)
