"""Settlements of one batch that cannot all be true, such as both sides winning."""

from collections.abc import Sequence

import polars as pl


def contradictory(question: Sequence[str | pl.Expr]) -> pl.Expr:
    """For each settlement, whether those on its question contradict each other."""
    outcome, result, market = pl.col("outcome"), pl.col("result"), pl.col("market").first()
    won, lost = (outcome.filter(result == word).n_unique() for word in ("won", "lost"))
    undecided = result.is_in(["push", "void"]).any()
    return pl.any_horizontal(
        won > 1,
        won + lost > outcome.n_unique(),
        (market != "score") & (lost == 2 + (market == "1x2")),
        undecided & (result.n_unique() > 1),
    ).over(question)
