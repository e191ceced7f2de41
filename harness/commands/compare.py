"""`harness compare`: an exploratory paired comparison of two columns of one table, with no lab."""

from typing import Any

import numpy as np
import polars as pl

from harness.errors import InputError, Problem, suggest
from harness.grading.verdicts import comparison
from harness.reading.files.containers import named
from harness.reading.pairs import read_pairs
from harness.stats.losses import pair
from harness.stats.verdicts import assess

SCORES = ("brier", "log")
ALPHA = 0.05


def compare(
    frame: Any,
    *,
    forecast: str,
    against: str,
    outcome: str,
    game: str | None = None,
    score: str = "brier",
    prob_scale: str | None = None,
    sheet: str | None = None,
) -> dict[str, Any]:
    """Compare two columns of probabilities on a column of outcomes, in a DataFrame or a file.

    Rows that share a `game` are clustered. Ties and rows with a blank are left out, and counted.
    """
    if score not in SCORES:
        raise InputError(Problem(f"`{score}` is not a score for this.", suggest(score, SCORES)))
    source, name = named(frame)
    given = read_pairs(source, name, forecast, against, outcome, game, prob_scale, sheet)
    whole = given.drop_nulls(["forecast", "against", "outcome", "game"])
    rows = whole.filter(pl.col("outcome") != 0.5)
    if rows.is_empty():
        raise InputError(Problem("No row has both probabilities and an outcome.", "Check the columns.", name))
    first, second, happened = (
        np.column_stack([rows[c], 1 - rows[c]]) for c in ("forecast", "against", "outcome")
    )
    cluster = rows["game"].rank("dense").to_numpy().astype(np.int64)
    found = assess(
        pair(score, first, second, happened, np.zeros(rows.height, bool), cluster),
        "different",
        None,
        ALPHA,
        False,
        1,
    )
    return {
        **comparison(found, found.games),
        "plain_se": found.plain_se,
        "effective_games": found.effective_games,
        "identical": found.identical,
        "score": score,
        "exploratory": True,
        "left_out": {"ties": whole.height - rows.height, "blank": given.height - whole.height},
    }
