"""Settlements of one batch that cannot all be true, such as both sides winning."""

from collections.abc import Sequence

import polars as pl

from harness.model.markets import MARKETS, PROP, markets_where


def contradictory(question: Sequence[str | pl.Expr]) -> pl.Expr:
    """For each settlement, whether those on its question contradict each other."""
    outcome, result, market = pl.col("outcome"), pl.col("result"), pl.col("market").first().cast(pl.String)
    won, lost = (outcome.filter(result == word).n_unique() for word in ("won", "lost"))
    widths = {name: len(kind.outcomes) for name, kind in MARKETS.items()}
    width = market.replace_strict(widths, default=len(PROP.outcomes))
    # A field has dead heats and non-runners, so its entrants are settled one by one.
    in_field = market.is_in(markets_where(lambda kind: kind.quantity == "entrant"))
    undecided = result.is_in(["push", "void"]).any()
    together = pl.any_horizontal(won > 1, (width > 0) & (lost == width), undecided & (result.n_unique() > 1))
    both_ways = result.n_unique().over(*question, "outcome") > 1
    return ((together & ~in_field) | (won + lost > outcome.n_unique())).over(question) | both_ways
