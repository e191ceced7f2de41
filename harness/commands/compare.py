"""`harness compare`: an exploratory paired comparison of two columns of one table, with no lab."""

from typing import Any

import numpy as np
import polars as pl

from harness.errors import InputError, Problem, suggest
from harness.grading.verdicts import comparison
from harness.model.arrays import Integers
from harness.model.figures.findings import Comparison
from harness.model.numbers import as_numbers, sizes
from harness.model.scoring import SCORES, scores_of
from harness.reading.files.containers import named
from harness.reading.pairs import Kind, read_columns
from harness.stats import errors
from harness.stats.differences import Differences
from harness.stats.losses import pair
from harness.stats.verdicts import assess

ALPHA = 0.05


class CompareResult(Comparison):
    plain_se: float | None
    effective_games: float | None
    identical: bool
    score: str
    exploratory: bool
    left_out: dict[str, int]


def compare(
    frame: Any,
    *,
    forecast: str,
    against: str,
    outcome: str,
    game: str | None = None,
    score: str = "brier",
    question: str | None = None,
    quantile: str | None = None,
    prob_scale: str | None = None,
    sheet: str | None = None,
) -> CompareResult:
    """Compare two columns of probabilities or numbers on a column of outcomes, in a DataFrame or a file.

    Rows that share a `game` are clustered. Ties and rows with a blank are left out, and counted. Under `wis`
    and `crps`, the rows that share a `question`, or else a `game`, are one distribution.
    """
    if score not in (allowed := scores_of("probabilities", "numbers")):
        raise InputError(Problem(f"`{score}` is not a score for this.", suggest(score, allowed)))
    takes, numbers = SCORES[score].takes, SCORES[score].form == "numbers"
    if takes in ("quantiles", "samples") and not (question or game):
        raise InputError(Problem(f"`{score}` needs to know which rows are one forecast.", "Give --question."))
    if (takes == "quantiles") != (quantile is not None):
        raise InputError(
            Problem("`wis` and a column of levels go together.", "Give --score wis --quantile COL.")
        )
    source, name = named(frame)
    columns: dict[str, tuple[str, Kind]] = {
        "forecast": (forecast, "number" if numbers else "probability"),
        "against": (against, "number" if numbers else "probability"),
        "outcome": (outcome, "number" if numbers else "outcome"),
    }
    if takes in ("quantiles", "samples"):
        columns["question"] = str(question or game), "name"
    if quantile:
        columns["quantile"] = quantile, "level"
    given = read_columns(source, name, columns, game or question, prob_scale, sheet)
    whole = given.drop_nulls()
    rows = whole if numbers else whole.filter(pl.col("outcome") != 0.5)
    if rows.is_empty():
        raise InputError(Problem("No row has both forecasts and an outcome.", "Check the columns.", name))
    differences = _of_numbers(score, rows, name) if numbers else _of_probabilities(score, rows)
    found = assess(differences, "different", None, ALPHA, False, 1)
    return {
        **comparison(found, found.games),
        "plain_se": found.plain_se,
        "effective_games": found.effective_games,
        "identical": found.identical,
        "score": score,
        "exploratory": True,
        "left_out": {"ties": whole.height - rows.height, "blank": given.height - whole.height},
    }


def _clusters(rows: pl.DataFrame) -> Integers:
    return rows["game"].rank("dense").to_numpy().astype(np.int64)


def _of_probabilities(score: str, rows: pl.DataFrame) -> Differences:
    first, second, happened = (
        np.column_stack([rows[c], 1 - rows[c]]) for c in ("forecast", "against", "outcome")
    )
    return pair(score, first, second, happened, np.zeros(rows.height, bool), _clusters(rows))


def _of_numbers(score: str, rows: pl.DataFrame, name: str) -> Differences:
    rows = rows if "question" in rows.schema else rows.with_row_index("question")
    levels = pl.col("quantile") if "quantile" in rows.schema else pl.col("forecast").head(0)
    questions = rows.group_by("game", "question", maintain_order=True).agg(
        "forecast", "against", pl.first("outcome"), levels=levels, outcomes=pl.n_unique("outcome")
    )
    if (mixed := questions.filter(pl.col("outcomes") > 1)).height:
        cause = f"The rows of `{mixed['question'][0]}` have different outcomes, so they are not one forecast."
        raise InputError(Problem(cause, "Give a --question column that tells them apart.", name))
    ours, theirs = (questions.select("levels", values=side) for side in ("forecast", "against"))
    found, kinds = np.empty((len(errors.Errors._fields), questions.height)), sizes(ours)
    for alike in (np.flatnonzero(kinds == kind) for kind in np.unique(kinds)):
        result = questions["outcome"].to_numpy()[alike]
        found[:, alike] = errors.errors(score, as_numbers(ours[alike]), as_numbers(theirs[alike]), result)
    every = np.ones(questions.height, bool)
    return errors.differences(
        errors.Errors(*found), every, _clusters(questions), np.zeros(len(every), np.int64)
    )
