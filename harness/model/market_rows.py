"""What the table of markets says of each row of a frame. It is apart, so that `markets` loads no polars."""

from collections.abc import Callable

import polars as pl

from harness.model.markets import Market, markets_where
from harness.model.sides import turned_for_away


def among(test: Callable[[Market], object]) -> pl.Expr:
    """Whether a row's market is one of our own that passes this test."""
    return pl.col("market").is_in(markets_where(test))


IN_FIELD = among(lambda market: market.quantity == "entrant")
HANDICAP = among(lambda market: market.line == "handicap")
# The home side's line from that of the row's own outcome, or the other way round.
TURNED_LINE = pl.when(HANDICAP).then(turned_for_away(pl.col("line"), pl.col("outcome"))).otherwise("line")
