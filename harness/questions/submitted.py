"""Which submitted forecast counts, and the probabilities that it gives."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from harness.model.arrays import Floats
from harness.model.gaps import Gap
from harness.model.markets import SUM_TOLERANCE
from harness.questions.block import KEY, RETRACTED, Answer, Questions, outcome_index

LEAST_MASS = 0.99


def timed(rows: pl.DataFrame, forward: bool) -> pl.DataFrame:
    """Add `at`. In a forward protocol the time of sealing decides, and `made_at` can only make it later."""
    return rows.with_columns(at=pl.max_horizontal("sealed", "made_at") if forward else "made_at")


def exclusions(lead: int) -> dict[str, pl.Expr]:
    at = pl.col("at")
    return {
        "retracted before the start": RETRACTED,
        "late: at or after the start": at >= pl.col("start"),
        "late: after the game's result was sealed": at >= pl.col("closes"),
        "late: after its cutoff": at > pl.col("start") - lead,
    }


def outrun(lead: int, key: Sequence[str]) -> pl.Expr:
    """A forecast that is newer than `until`, which its price allows, where an earlier one is not."""
    at, until = pl.col("at"), pl.col("until")
    return ((at > until) & (_in_time(lead) & (at <= until)).any().over(key)).fill_null(False)


def _in_time(lead: int) -> pl.Expr:
    return ~pl.any_horizontal(exclusions(lead).values()).fill_null(False)


def _counting(given: pl.DataFrame, lead: int, until: Floats | None) -> pl.DataFrame:
    if until is not None:
        limits = pl.Series(until, nan_to_null=True).gather(given["q"])
        if (given["at"] > limits).any():
            given = given.with_columns(until=limits).filter(~outrun(lead, ["q"]))
    return standing(given, lead, ["q"])


def standing(rows: pl.DataFrame, lead: int, key: Sequence[str] = KEY) -> pl.DataFrame:
    """The rows of each question's last forecast that was in time."""
    entry, made = pl.col("entry"), pl.col("made_at").fill_null(0)
    in_time = rows.filter(_in_time(lead))
    last = in_time.sort("at", entry, made, maintain_order=True).filter(entry == entry.last().over(key))
    # The outcomes of a 1x2 or a grid may be stamped a moment apart; two sides must be one statement.
    whole = pl.col("market").is_in(["1x2", "score"]) | (made == made.last().over(key))
    return last.filter(whole).unique([*key, "outcome"], keep="last", maintain_order=True)


def _answer(questions: Questions, given: pl.DataFrame, counted: pl.DataFrame) -> Answer:
    """`given` is every row on these questions, and `counted` those that stand, with `k` and `prob`."""
    answer = questions.blank(Gap.NO_FORECAST)
    given = given.filter(~RETRACTED)
    answer.posed[given["q"].to_numpy()] = True
    answer.gap[given.drop_nulls("prob")["q"].to_numpy()] = Gap.LATE
    q = counted["q"].to_numpy()
    answer.gap[q] = Gap.NO_FORECAST
    answer.gap[counted.drop_nulls("prob")["q"].to_numpy()] = Gap.INCOMPLETE
    answer.at[q] = counted["at"].to_numpy()
    answer.entry[q] = counted["entry"].to_numpy()
    np.maximum.at(answer.late, q, counted["late"].to_numpy())

    cells, prob = counted.drop_nulls(["k", "prob"]), answer.prob
    prob[cells["q"].to_numpy(), cells["k"].to_numpy()] = cells["prob"].to_numpy()
    sides = prob[questions.two_way, :2]
    prob[questions.two_way, :2] = np.where(np.isnan(sides), 1 - sides[:, ::-1], sides)
    excess = np.nansum(prob, axis=1) - 1
    coherent = np.where(questions.partial, excess, abs(excess)) <= SUM_TOLERANCE + 1e-9
    answer.gap[(~np.isnan(prob) == questions.listed).all(axis=1) & coherent] = Gap.NONE
    return answer


def submitted(questions: Questions, rows: pl.DataFrame, lead: int, until: Floats | None) -> Answer:
    given = questions.numbered(rows)
    return _answer(
        questions, given, _counting(given, lead, until).with_columns(outcome_index(questions.cells))
    )


def summed(questions: Questions, rows: pl.DataFrame, lead: int, until: Floats | None) -> Answer:
    """Home, draw and away from scorelines, rescaled by the little mass that the grid leaves out."""
    grids = rows.filter(pl.col("market") == "score").with_columns(market=pl.lit("1x2", pl.Categorical))
    given = questions.numbered(grids)
    goals = pl.col("outcome").cast(pl.String).str.split("-").cast(pl.List(pl.Int32))
    side, prob = 1 - (goals.list.first() - goals.list.last()).sign(), pl.col("prob")
    sums = (
        _counting(given, lead, until)
        .group_by("q")
        .agg(
            pl.col("at", "entry", "late").max(),
            *(prob.filter(side == k).sum().alias(str(k)) for k in range(3)),
        )
        .unpivot(index=["q", "at", "entry", "late"], variable_name="k", value_name="prob")
    )
    mass = prob.sum().over("q")
    enough = mass >= LEAST_MASS - 1e-9
    counted = sums.with_columns(k=pl.when(enough).then(pl.col("k").cast(pl.Int32)), prob=prob / mass)
    return _answer(questions, given, counted)
