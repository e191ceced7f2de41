"""The questions behind a grading, a row each, so that a reader can redo its figures."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from harness.grading.hypothesis import HypothesisTest
from harness.grading.leaderboard import Board
from harness.grading.number_pairing import number_rows
from harness.grading.services import Services
from harness.grading.study import Study
from harness.grading.table import ScoreTable
from harness.grading.told import from_side, known, side
from harness.model.arrays import Flags, Floats, Integers
from harness.model.instants import SECOND
from harness.model.row_columns import BY, COLUMNS
from harness.model.tables import REFERENCE
from harness.questions.arrays import RETRACTED, outcome_index
from harness.questions.block import Block, Compared
from harness.questions.numbers import NumberBlock, centres
from harness.stats.losses import losses

_SCORED_COLUMNS = [
    *("hypothesis", *REFERENCE, "market", "subject", "line", "outcome", "happened"),
    *("forecaster_prob", "forecaster_probs", "against_prob", "against_probs"),
    *("forecaster_predicted", "against_predicted", "actual"),
    *("claimed_price", "price", "stake", "profit", "close_prob", "closing_line_value", "move"),
    *("forecaster", "against", "forecaster_score", "against_score", "difference"),
]


class RowGroup(NamedTuple):
    rows: pl.DataFrame
    block: Block
    # The keys of its forecaster and of any rival.
    compared: Compared


def scored_rows(study: Study) -> pl.DataFrame:
    """A row for each hypothesis and scored question or, with no hypotheses, each forecaster and question."""
    found = [each.rows for each in sections(study, whole=False)]
    rows = pl.concat(found, how="diagonal_relaxed").filter(pl.col("state") == "scored")
    return rows.select(name for name in _SCORED_COLUMNS if name in rows.schema)


def in_columns(found: list[pl.DataFrame]) -> pl.DataFrame:
    """Sections as one table, without the columns that are empty."""
    rows = pl.concat(found, how="diagonal_relaxed")
    filled = [column.name for column in rows if column.count() or column.name == "section"]
    return rows.select(
        *(name for name in COLUMNS if name in filled), *(n for n in filled if n.startswith(BY))
    )


def sections(study: Study, whole: bool) -> Iterator[RowGroup]:
    """`whole` tells each row from the side as picked, and adds the prices and the unmatched forecasts."""
    for name, test in study.tests.items():
        rows = _with_unmatched(_test(test, whole), test.unmatched if whole else None)
        forecaster, against = test.pairing.compared
        named = {"section": "test", "hypothesis": name, "forecaster": forecaster, "against": against}
        yield RowGroup(_labelled(rows, named), test.block, test.pairing.compared)
    services = study.selections[-1].block
    ranks = isinstance(services, Services)
    for table in study.tables if whole or not study.tests else ():
        listed = table.selection.asked if whole and not (study.tests or ranks) else table.scored
        # In a leaderboard, a submitted forecaster is one of the services.
        for key in (key for key in table.answers if not (ranks and key in study.protocol.submitted)):
            rows = _scores(table, key, np.flatnonzero(listed & table.takes_part[key]), whole)
            yield RowGroup(_labelled(rows, {"section": "scores", "forecaster": key}), table.block, (key,))
    if isinstance(services, Services):
        yield RowGroup(_picks(services, study.stop.limit, study.unmatched), services, services.compared)


def _labelled(rows: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    return rows.with_columns(pl.lit(value).alias(column) for column, value in names.items())


def _scores(table: ScoreTable, key: str, q: Integers, whole: bool) -> pl.DataFrame:
    block, answer, settled = table.block, table.answers[key], table.block.settled
    if isinstance(block, NumberBlock):
        number = centres(answer, "median")
        rows = number_rows(block, q, table.selection.gap, {"forecaster": number})
        score = np.where(table.scored, abs(number - settled.number), np.nan)
    else:
        k = side(block, q, answer.prob, settled.outcome, whole)
        rows = from_side(
            block, q, k, table.selection.gap, settled.outcome, {"forecaster": answer.prob}, whole
        )
        score = table.losses[key]["brier"]
    lead = (block.start[block.questions.g[q]] - answer.at[q]) / SECOND
    return rows.with_columns(forecaster_score=known(score[q]), lead=known(lead))


def _test(test: HypothesisTest, whole: bool) -> pl.DataFrame:
    q, scores = np.flatnonzero(test.asked), np.full((3, test.asked.sum()), np.nan)
    scores[:, test.scored[q]] = test.paired.forecaster_loss, test.paired.against_loss, test.paired.d
    return test.pairing.told(q, whole).with_columns(
        known(each).alias(name)
        for name, each in zip(("forecaster_score", "against_score", "difference"), scores, strict=True)
    )


def _picks(block: Services, limit: int, unmatched: pl.DataFrame) -> pl.DataFrame:
    board, questions, pairing = Board(block), block.questions, block.pairing
    given = questions.numbered(block.rows_of(block.key).filter(~RETRACTED)).with_columns(
        outcome_index(questions.cells)
    )
    late = given.join(board.picks, on="q", how="anti").unique("q", keep="last")
    late = late.with_columns(k=pl.col("k").fill_null(0), claimed_price="price", price=None, late=True)
    picks = pl.concat([board.picks.with_columns(late=False), late], how="diagonal_relaxed")
    picks = picks.filter(pl.col("g") < limit).sort("q", "k")
    q, k, first = picks["q"].to_numpy(), picks["k"].to_numpy(), picks["q"].is_first_distinct()

    def briers(prob: Floats, counts: Flags) -> pl.Series:
        found, rows = np.full(questions.count, np.nan), np.flatnonzero(counts)
        found[rows] = losses("brier", prob[rows], block.settled.outcome[rows], questions.partial[rows])
        return known(np.where(first, found[q], np.nan))

    sides = {"forecaster": pairing.forecaster, "against": pairing.against}
    spelling = questions.frame.select(
        pl.col("forecaster").first().over("service").cast(pl.String)
    ).to_series()
    rows = from_side(
        block, q, k, block.selection.gap, block.settled.outcome, sides, own_line=True
    ).with_columns(
        picks.select(
            "claimed_price", "price", "profit", "closing_line_value", pl.col("confidence").cast(pl.String)
        ),
    )
    rows = rows.with_columns(
        pl.when(first).then(pl.col("state", "reason")),
        forecaster=spelling.gather(q),
        forecaster_prob=pl.coalesce("forecaster_prob", picks["prob"]),
        result=pl.when(~picks["late"]).then("result"),
        close_prob=known(board.closing[q, k]),
        forecaster_score=briers(pairing.forecaster, board.stated),
        against_score=briers(pairing.against, pairing.scored),
    ).with_columns(difference=pl.col("forecaster_score") - pl.col("against_score"))
    spellings = dict(zip(questions.frame["service"], spelling, strict=True))
    lost = unmatched.with_columns(
        forecaster=pl.col("who").replace_strict(
            spellings, default=pl.col("forecaster").cast(pl.String).first().over("who")
        )
    )
    rival = {"against": block.compared[1]} if block.compared[1:] else {}
    return _labelled(_with_unmatched(rows, lost), {"section": "leaderboard"} | rival)


def _with_unmatched(rows: pl.DataFrame, unmatched: pl.DataFrame | None) -> pl.DataFrame:
    if unmatched is None or unmatched.is_empty():
        return rows
    text = pl.col(*REFERENCE, "forecaster", "market", "subject", "outcome", "reason").cast(pl.String)
    lost = unmatched.select(
        text, "line", state=pl.lit("unmatched"), forecaster_prob="prob", claimed_price="price"
    )
    return pl.concat([rows, lost], how="diagonal_relaxed")
