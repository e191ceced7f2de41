"""Which submitted forecast counts, and the probabilities that it gives."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from harness.model.arrays import Floats
from harness.model.gaps import Gap
from harness.model.market_rows import among
from harness.model.markets import SUM_TOLERANCE
from harness.questions.arrays import KEY, RETRACTED, Answer, Questions, outcome_index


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


def in_time(rows: pl.DataFrame, lead: int) -> pl.DataFrame:
    return rows.filter(_in_time(lead))


def as_numbers(rows: pl.DataFrame) -> pl.DataFrame:
    """A margin that was given with the sides the other way round is turned."""
    if "form" not in rows.schema:
        lists = pl.lit(None, pl.List(pl.Float64))
        return rows.with_columns(form=pl.lit(None, pl.Categorical), values=lists, levels=lists)
    turned = pl.col("swapped") & among(lambda m: m.quantity == "margin")
    if rows.select(turned.any()).item():
        rows = rows.with_columns(
            values=pl.when(turned).then(0.0 - pl.col("values")).otherwise("values"),
            levels=pl.when(turned).then(1.0 - pl.col("levels")).otherwise("levels"),
        )
    return rows.with_columns(outcome="form")


def counting(given: pl.DataFrame, lead: int, until: Floats | None) -> pl.DataFrame:
    if until is not None:
        limits = pl.Series(until, nan_to_null=True).gather(given["q"])
        if (given["at"] > limits).any():
            given = given.with_columns(until=limits).filter(~outrun(lead, ["q"]))
    return standing(given, lead, ["q"])


def standing(rows: pl.DataFrame, lead: int, key: Sequence[str] = KEY) -> pl.DataFrame:
    """The rows of each question's last forecast that was in time."""
    entry, made = pl.col("entry"), pl.col("made_at").fill_null(0)
    last = (
        in_time(rows, lead)
        .sort("at", entry, made, maintain_order=True)
        .filter(entry == entry.last().over(key))
    )
    # The outcomes of a 1x2, grid or field may be stamped a moment apart; two sides must be one statement.
    whole = among(lambda m: not (m.two_way or m.numbers)) | (made == made.last().over(key))
    return last.filter(whole).unique([*key, "outcome"], keep="last", maintain_order=True)


def timed_answer(
    questions: Questions, given: pl.DataFrame, counted: pl.DataFrame, column: str, blank: Gap, unusable: Gap
) -> Answer:
    """All of an answer but its figures. Of the `given` rows on the questions, the `counted` stand.

    A question is `blank` if no row fills `column`, and is left `unusable` if one in time does.
    """
    answer = questions.blank(blank)
    given = given.filter(~RETRACTED)
    answer.posed[given["q"].to_numpy()] = True
    answer.gap[given.drop_nulls(column)["q"].to_numpy()] = Gap.LATE
    q = counted["q"].to_numpy()
    answer.gap[q] = blank
    answer.gap[counted.drop_nulls(column)["q"].to_numpy()] = unusable
    answer.at[q] = counted["at"].to_numpy()
    answer.entry[q] = counted["entry"].to_numpy()
    np.maximum.at(answer.late, q, counted["late"].to_numpy())
    return answer


def submitted(questions: Questions, rows: pl.DataFrame, lead: int, until: Floats | None) -> Answer:
    given = questions.numbered(rows)
    counted = counting(given, lead, until).with_columns(outcome_index(questions.cells))
    answer = timed_answer(questions, given, counted, "prob", Gap.NO_FORECAST, Gap.INCOMPLETE)
    cells, prob = counted.drop_nulls(["k", "prob"]), answer.prob
    prob[cells["q"].to_numpy(), cells["k"].to_numpy()] = cells["prob"].to_numpy()
    sides = prob[questions.two_way, :2]
    prob[questions.two_way, :2] = np.where(np.isnan(sides), 1 - sides[:, ::-1], sides)
    excess = np.nansum(prob, axis=1) - 1
    coherent = np.where(questions.partial, excess, abs(excess)) <= SUM_TOLERANCE + 1e-9
    answer.gap[(~np.isnan(prob) == questions.listed).all(axis=1) & coherent] = Gap.NONE
    return answer
