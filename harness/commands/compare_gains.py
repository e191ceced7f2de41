"""`harness compare` for return, closing line value and line move. Prices are taken on trust."""

from typing import Any

import numpy as np
import polars as pl

from harness.errors import InputError, Problem
from harness.grading.verdicts import comparison
from harness.model.arrays import Floats, Integers
from harness.model.prose import listing
from harness.reading.files.containers import named
from harness.reading.pairs import Kind, read_columns
from harness.stats.differences import Differences
from harness.stats.gains import of_closing_values, of_moves, of_returns
from harness.stats.verdicts import assess

ALPHA = 0.05
# The columns that each score reads, by the name of their option. Only `stake` may be left out.
COLUMNS: dict[str, dict[str, Kind]] = {
    "return": {"price": "price", "outcome": "outcome", "stake": "stake"},
    "clv": {"price": "price", "close": "probability"},
    "move": {"forecast": "probability", "against": "probability", "close": "probability"},
}


def compare_gains(
    frame: Any,
    score: str,
    headers: dict[str, str | None],
    game: str | None,
    prob_scale: str | None,
    sheet: str | None,
) -> dict[str, Any]:
    """`headers` has the column that was given for each option."""
    kinds, asked = COLUMNS[score], {option: header for option, header in headers.items() if header}
    if not kinds.keys() - {"stake"} <= asked.keys() <= kinds.keys():
        options = listing(f"--{option}" for option in kinds if option != "stake")
        extra = ", with --stake if stakes vary" * ("stake" in kinds)
        raise InputError(Problem(f"Those are not the columns for `{score}`.", f"Give {options}{extra}."))
    source, name = named(frame)
    wanted = {option: (header, kinds[option]) for option, header in asked.items()}
    given = read_columns(source, name, wanted, game, prob_scale, sheet)
    whole = given.drop_nulls()
    whole = whole.filter(pl.col("stake") > 0) if "stake" in asked else whole
    rows = whole.filter(pl.col("outcome") != 0.5) if "outcome" in asked else whole
    if rows.is_empty():
        raise InputError(Problem(f"No row has a {listing(asked)} to score.", "Check the columns.", name))
    cluster = rows["game"].rank("dense").to_numpy().astype(np.int64)
    gains = _gains(score, {option: rows[option].to_numpy() for option in asked}, cluster)
    found = assess(gains, "different", None, ALPHA, False, 1)
    return {
        **comparison(found, found.games),
        "mean": float(-gains.d.sum() / gains.weight.sum()),
        "plain_se": found.plain_se,
        "effective_games": found.effective_games,
        "identical": found.identical,
        "score": score,
        "exploratory": True,
        "left_out": {"ties": whole.height - rows.height, "blank": given.height - whole.height},
    }


def _gains(score: str, columns: dict[str, Floats], cluster: Integers) -> Differences:
    none = np.zeros(len(cluster))
    if score == "return":
        price = columns["price"]
        return of_returns(columns["outcome"] * price - 1, price, columns.get("stake", none + 1), cluster)
    if score == "clv":
        return of_closing_values(columns["price"], columns["close"], none, cluster)
    forecast, against, close = (
        np.column_stack([columns[name], 1 - columns[name]]) for name in COLUMNS[score]
    )
    return of_moves(forecast, against, close, none, cluster)
