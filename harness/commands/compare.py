"""`harness compare`: an exploratory paired comparison of two columns of one table, with no lab."""

from typing import Any, NotRequired

import numpy as np
import polars as pl

from harness.errors import InputError, Problem, suggest
from harness.grading.verdicts import comparison
from harness.model.arrays import Floats, Integers
from harness.model.figures.findings import Comparison
from harness.model.numbers import as_numbers, sizes
from harness.model.prose import listing
from harness.model.scoring import SCORES, scores_of
from harness.reading.files.containers import named
from harness.reading.pairs import Kind, read_columns
from harness.stats import errors
from harness.stats.differences import Differences
from harness.stats.gains import of_closing_values, of_moves, of_returns
from harness.stats.losses import pair
from harness.stats.verdicts import assess

ALPHA = 0.05
_OF_PROBABILITIES: dict[str, Kind] = {
    "forecast": "probability",
    "against": "probability",
    "outcome": "outcome",
}
_OF_NUMBERS: dict[str, Kind] = {"forecast": "number", "against": "number", "outcome": "number"}
# The columns that each score reads, by the name of their option. Only `stake` may be left out.
COLUMNS: dict[str, dict[str, Kind]] = {
    **dict.fromkeys(scores_of("probabilities"), _OF_PROBABILITIES),
    **dict.fromkeys(scores_of("numbers"), _OF_NUMBERS),
    "wis": _OF_NUMBERS | {"question": "name", "quantile": "level"},
    "crps": _OF_NUMBERS | {"question": "name"},
    "return": {"price": "price", "outcome": "outcome", "stake": "stake"},
    "clv": {"price": "price", "close": "probability"},
    "move": {"forecast": "probability", "against": "probability", "close": "probability"},
}


class CompareResult(Comparison):
    # Of a gain: above zero is good.
    mean: NotRequired[float]
    plain_se: float | None
    effective_games: float | None
    identical: bool
    score: str
    exploratory: bool
    left_out: dict[str, int]


def compare(
    frame: Any,
    *,
    forecast: str | None = None,
    against: str | None = None,
    outcome: str | None = None,
    game: str | None = None,
    score: str = "brier",
    question: str | None = None,
    quantile: str | None = None,
    price: str | None = None,
    close: str | None = None,
    stake: str | None = None,
    prob_scale: str | None = None,
    sheet: str | None = None,
) -> CompareResult:
    """Score some columns of a DataFrame or a file, each named by its header. Prices are taken on trust.

    Rows that share a `game` are clustered. Ties and rows with a blank are left out, and counted. Under `wis`
    and `crps`, the rows that share a `question` are one distribution.
    """
    if score not in COLUMNS:
        raise InputError(Problem(f"`{score}` is not a score for this.", suggest(score, COLUMNS)))
    headers = {"forecast": forecast, "against": against, "outcome": outcome, "question": question}
    headers |= {"quantile": quantile, "price": price, "close": close, "stake": stake}
    kinds, asked = COLUMNS[score], {option: header for option, header in headers.items() if header}
    if not kinds.keys() - {"stake"} <= asked.keys() <= kinds.keys():
        options = listing(f"--{option}" for option in kinds if option != "stake")
        extra = ", with --stake if stakes vary" * ("stake" in kinds)
        raise InputError(Problem(f"Those are not the columns for `{score}`.", f"Give {options}{extra}."))
    source, name = named(frame)
    wanted = {option: (header, kinds[option]) for option, header in asked.items()}
    given = read_columns(source, name, wanted, game or question, prob_scale, sheet)
    whole = given.drop_nulls().filter(pl.col("stake") > 0 if stake else True)
    rows = whole.filter(pl.col("outcome") != 0.5) if kinds.get("outcome") == "outcome" else whole
    if rows.is_empty():
        raise InputError(Problem(f"No row has all of {listing(asked)}.", "Check the columns.", name))
    form = SCORES[score].form
    of_form = {"probabilities": _of_probabilities, "numbers": _of_numbers}.get(form, _of_gains)
    found = assess(of_form(score, rows), "different", None, ALPHA, False, 1)
    result = CompareResult(
        **comparison(found, found.games),
        mean=0.0 - (found.difference or 0),
        plain_se=found.plain_se,
        effective_games=found.effective_games,
        identical=found.identical,
        score=score,
        exploratory=True,
        left_out={"ties": whole.height - rows.height, "blank": given.height - whole.height},
    )
    if of_form is not _of_gains:
        del result["mean"]
    return result


def _clusters(rows: pl.DataFrame) -> Integers:
    return rows["game"].rank("dense").to_numpy().astype(np.int64)


def _two_way(rows: pl.DataFrame, *columns: str) -> list[Floats]:
    return [np.column_stack([rows[name], 1 - rows[name]]) for name in columns]


def _of_probabilities(score: str, rows: pl.DataFrame) -> Differences:
    first, second, happened = _two_way(rows, "forecast", "against", "outcome")
    return pair(score, first, second, happened, np.zeros(rows.height, bool), _clusters(rows))


def _of_gains(score: str, rows: pl.DataFrame) -> Differences:
    none, cluster = np.zeros(rows.height), _clusters(rows)
    if score == "move":
        forecast, against, close = _two_way(rows, "forecast", "against", "close")
        return of_moves(forecast, against, close, none, cluster)
    price = rows["price"].to_numpy()
    if score == "clv":
        return of_closing_values(price, rows["close"].to_numpy(), none, cluster)
    stake = rows["stake"].to_numpy() if "stake" in rows.schema else none + 1
    return of_returns(rows["outcome"].to_numpy() * price - 1, price, stake, cluster)


def _of_numbers(score: str, rows: pl.DataFrame) -> Differences:
    rows = rows if "question" in rows.schema else rows.with_row_index("question")
    levels = pl.col("quantile") if "quantile" in rows.schema else pl.col("forecast").head(0)
    questions = rows.group_by("game", "question", maintain_order=True).agg(
        "forecast", "against", pl.first("outcome"), levels=levels, outcomes=pl.n_unique("outcome")
    )
    if (mixed := questions.filter(pl.col("outcomes") > 1)).height:
        cause = f"The rows of `{mixed['question'][0]}` have different outcomes, so they are not one forecast."
        raise InputError(Problem(cause, "Give a --question column that tells them apart."))
    ours, theirs = (questions.select("levels", values=side) for side in ("forecast", "against"))
    found, kinds = np.empty((len(errors.Errors._fields), questions.height)), sizes(ours)
    for alike in (np.flatnonzero(kinds == kind) for kind in np.unique(kinds)):
        result = questions["outcome"].to_numpy()[alike]
        found[:, alike] = errors.errors(score, as_numbers(ours[alike]), as_numbers(theirs[alike]), result)
    every = np.ones(questions.height, bool)
    return errors.differences(
        errors.Errors(*found), every, _clusters(questions), np.zeros(len(every), np.int64)
    )
