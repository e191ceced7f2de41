"""Questions as `harness rows` lists them."""

import numpy as np
import polars as pl

from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import WORDING, Gap, Gaps, in_state
from harness.model.market_rows import TURNED_LINE
from harness.model.row_columns import BY
from harness.model.tables import REFERENCE
from harness.questions.block import Block


def known(values: Floats) -> pl.Series:
    return pl.Series(values, dtype=pl.Float64, nan_to_null=True)


def described(block: Block, q: Integers, gap: Gaps) -> pl.DataFrame:
    """Each question's game, market and cluster, and where it went."""
    g = block.questions.g[q]
    fixtures = [(played.game.id, *block.sample.fixture_of(played)) for played in block.games]
    asked = block.questions.frame[q].select(pl.col("market", "subject").cast(pl.String), "line")
    wording = pl.DataFrame([WORDING[each] for each in Gap], ["state", "reason"], orient="row")[gap[q] - 1]
    by = [name for name in block.protocol.describe.by or () if name not in ("market", "league")]
    return (
        pl.DataFrame(fixtures, REFERENCE, orient="row")[g]
        .hstack(asked.hstack(wording))
        .with_columns(
            *(block.column(name).gather(q).alias(BY + name) for name in by),
            cluster=np.unique(block.cluster, return_inverse=True)[1][g] + 1,
            reason=pl.when(pl.col("state") != "scored").then("reason"),
        )
    )


def side(block: Block, q: Integers, prob: Floats, outcome: Floats, picked: bool) -> Integers:
    """The likeliest outcome. Else the first of two, or of more the one that happened (−1 if unlisted)."""
    if picked:
        return np.asarray(np.nan_to_num(prob[q]).argmax(axis=1))
    happened = np.where(outcome[q].any(axis=1), outcome[q].argmax(axis=1), -1)
    return np.where(block.questions.two_way[q], 0, happened)


def from_side(
    block: Block,
    q: Integers,
    k: Integers,
    gap: Gaps,
    outcome: Floats,
    sides: dict[str, Floats],
    own_line: bool,
    only: str | None = None,
) -> pl.DataFrame:
    """These questions, each told from its outcome `k`."""
    questions = block.questions
    settled = block.gaps(np.full(questions.count, Gap.NONE, np.int8))[q]
    happened = np.where(settled == Gap.NONE, np.where(k < 0, 1.0, outcome[q, k]), np.nan)
    rows = described(block, q, gap).with_columns(
        outcome=pl.lit(only) if only else questions.names(q, k),
        happened=known(happened),
        result=_results(happened, in_state(settled, "push") | (questions.two_way[q] & (happened == 0.5))),
    )
    if own_line:
        rows = rows.with_columns(line=TURNED_LINE)
    wide: Flags = ~questions.two_way[q] & (only is None)
    for name, prob in sides.items():
        rows = rows.with_columns(
            known(np.where(k < 0, 1 - np.nansum(prob[q], axis=1), prob[q, k])).alias(f"{name}_prob")
        )
        if wide.any():
            every = [
                " ".join(f"{p:.15g}" for p in row if not np.isnan(p)) or None for row in prob[q].tolist()
            ]
            rows = rows.with_columns(pl.Series(f"{name}_probs", every, pl.String))
    if wide.any():
        winner = questions.names(q, side(block, q, outcome, outcome, picked=False))
        rows = rows.with_columns(winner=pl.when(pl.Series(wide & (settled == Gap.NONE))).then(winner))
    return rows


def _results(happened: Floats, pushed: Flags) -> pl.Series:
    """A share of a dead heat is a win."""
    words = pl.Series([None, "lost", "pushed", "won"])
    return words.gather(np.select([pushed, np.isnan(happened), happened == 0], [2, 0, 1], 3))
