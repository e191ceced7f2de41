"""Each game's results, told from its own home side, and which of them stands."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from harness.matching.starts import Timing
from harness.model.tables import FIXTURE


@dataclass(frozen=True)
class Result:
    entry: int
    sealed: int
    status: str
    home_score: float | None
    away_score: float | None
    winner: str | None


class Ending(NamedTuple):
    """A final as its row gives it."""

    home_score: float | None
    away_score: float | None
    winner: str | None


def passed_over(result: Result, retracted: int, times: Timing, forward: bool) -> str | None:
    """Why a result is none at all. Nothing sealed after the start can move `times.promised`."""
    if retracted < times.promised:
        return "retracted before the start"
    # Feeds, and formulas that point at blank cells, give a game yet to start as 0-0.
    blank = result.home_score == result.away_score == 0 and result.winner == "draw"
    early = result.sealed < max(times.promised, times.start)
    return "0-0, sealed before the start" if forward and blank and early else None


def endings(results: pl.DataFrame) -> Iterator[tuple[tuple[str, ...], Ending]]:
    """Each final that names its fixture, but for a 0-0, which may only mean that it is yet to come."""
    blank = (pl.col("home_score") == 0) & (pl.col("away_score") == 0)
    finals = results.filter(pl.col("status") == "final", ~blank.fill_null(False)).drop_nulls(FIXTURE)
    for row in finals.select(*FIXTURE, *Ending._fields).iter_rows():
        yield row[: len(FIXTURE)], Ending(*row[len(FIXTURE) :])


def differ(ours: Sequence[Ending], theirs: Sequence[Ending]) -> bool:
    """Whether both have ended, and no version of one agrees with any version of the other."""
    pairs = [zip(one, other, strict=True) for one in ours for other in theirs]
    return bool(pairs) and all(any(None not in (a, b) and a != b for a, b in pair) for pair in pairs)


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


def without_overrides(results: list[Result], start: int, published: Container[int]) -> list[Result]:
    """Without the author's results that overrule a final, or a cancellation once the game has started."""
    kept: list[Result] = []
    for result in results:
        last = last_result(kept)
        if last is None or last.status == "postponed" or result.entry in published:
            adds = True
        elif last.status == "cancelled":
            adds = result.sealed < start
        else:
            adds = result.status == "final" and result.winner == last.winner and last.home_score is None
        kept += [result] * adds
    return kept
