"""Each game's results, told from its own home side, and which of them stands."""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Result:
    entry: int
    sealed: int
    status: str
    home_score: float | None
    away_score: float | None
    winner: str | None

    def passed_over(self, retracted: int, start: int, forward: bool) -> str | None:
        """Why it is no result at all, if it is none."""
        if retracted < start:
            return "retracted before the start"
        # Feeds, and formulas that point at blank cells, give a game yet to start as 0-0.
        blank = self.home_score == self.away_score == 0 and self.winner == "draw"
        return "0-0, sealed before the start" if forward and blank and self.sealed < start else None


def results_by_game(rows: pl.DataFrame) -> dict[int, list[tuple[Result, int]]]:
    swapped, home, away = pl.col("swapped"), pl.col("home_score"), pl.col("away_score")
    by_score = (
        pl.when(home > away)
        .then(pl.lit("home"))
        .when(home < away)
        .then(pl.lit("away"))
        .when(home == away)
        .then(pl.lit("draw"))
    )
    oriented = (
        rows.filter(pl.col("index").is_not_null())
        .with_columns(
            home_score=pl.when(swapped).then(away).otherwise(home),
            away_score=pl.when(swapped).then(home).otherwise(away),
        )
        .with_columns(
            winner=pl.coalesce(
                pl.when(pl.col("reason").is_null()).then(pl.col("winner").cast(pl.String)), by_score
            )
        )
        .sort("entry", pl.col("status") == "final", maintain_order=True)
    )
    found = defaultdict(list)
    columns = ["index", "retracted", "entry", "sealed", "status", "home_score", "away_score", "winner"]
    for index, retracted, *values in oriented.select(columns).iter_rows():
        found[index].append((Result(*values), retracted))
    return found


def last_result(results: list[Result]) -> Result | None:
    """The last sealed result wins. One that only names the same winner does not erase the score."""
    last = None
    for result in results:
        repeats = last and result.status == last.status == "final" and result.winner == last.winner
        if not (repeats and result.home_score is None):
            last = result
    return last
