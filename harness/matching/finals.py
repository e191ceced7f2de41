"""Rows of results in their game's own terms, with a `reason` on those that settle nothing."""

import polars as pl

from harness.matching.games import NO_GAME, OTHER_TEAMS, SEVERAL_RESULTS, UNKNOWN_SIDE, UNKNOWN_WINNER
from harness.matching.links import named_exactly, unlinked, without_repeats
from harness.matching.match import with_sides
from harness.matching.results import SCORES
from harness.matching.schedule import Schedule
from harness.model.instants import SAME
from harness.model.sides import SIDE_WORDS, winner_by_score

_FINAL = (pl.col("status") == "final") & pl.col("reason").is_null()
_SAID = ("home_score", "away_score", "winner")


def matched_results(rows: pl.DataFrame, schedule: Schedule) -> pl.DataFrame:
    rows = _from_the_home_side(without_repeats(rows, *_SAID), schedule)
    rows = _without_replaced_opponents(rows, schedule)
    if (rows["closeness"] != SAME).any():
        rows = unlinked(rows, _of_the_next_game(rows, schedule), NO_GAME)
    differ = (pl.when(_FINAL).then(name).drop_nulls().n_unique() > 1 for name in _SAID)
    twice = rows.select(pl.struct("index", "entry").is_duplicated().any()).item()
    contradicted = pl.any_horizontal(differ).over("index", "entry") & pl.col("entrant").is_null()
    return unlinked(rows, _FINAL & contradicted, SEVERAL_RESULTS) if twice else rows


def _from_the_home_side(rows: pl.DataFrame, schedule: Schedule) -> pl.DataFrame:
    fields = [game.index for game in schedule.games if not game.fixture.home]
    in_field, scored = pl.col("index").is_in(fields).fill_null(False), pl.col("home_score").is_not_null()
    rows = with_sides(rows, "winner", in_field, scored, schedule).with_columns(
        pl.when("swapped").then(SCORES[n ^ 1]).otherwise(name).alias(name) for n, name in enumerate(SCORES)
    )
    winner, unknown = pl.col("winner").cast(pl.String), (pl.col("reason") == UNKNOWN_SIDE).fill_null(False)
    by_score = winner_by_score(pl.col("home_score"), pl.col("away_score"))
    # An event with no teams may still have sides, as in a scored file that gives only ids.
    named = pl.when(in_field).then(winner.str.to_lowercase().replace_strict(SIDE_WORDS, default=None))
    decided = by_score.is_in(["home", "away"]).fill_null(False) & pl.col("ending").ne_missing("retired")
    return rows.with_columns(
        written=winner,
        winner=pl.coalesce(named.when(~unknown).then(winner), by_score),
        reason=pl.when(~unknown).then("reason").when(~decided).then(pl.lit(UNKNOWN_WINNER, pl.Categorical)),
    )


def _without_replaced_opponents(rows: pl.DataFrame, schedule: Schedule) -> pl.DataFrame:
    """Once an id has been listed for other teams, a result with that id alone could be theirs."""
    reused = {
        one.id: one.entry
        for one in reversed(schedule.unplaced)
        if one.id and one.official and schedule.by_id[one.id].game
    }
    if not reused:
        return rows
    since = pl.col("game").cast(pl.String).replace_strict(reused, default=None, return_dtype=pl.Int64)
    return unlinked(rows, pl.col("home").is_null() & (pl.col("entry") >= since), OTHER_TEAMS)


def _of_the_next_game(rows: pl.DataFrame, schedule: Schedule) -> pl.Expr:
    """Whether a result is hours or a day out, and contradicts a final that named the game exactly."""
    exact = pl.lit(rows.select(named_exactly(rows, schedule) & _FINAL).to_series())
    first = {name: pl.when(exact).then(name) for name in ("entry", *_SAID)}
    own = rows.select("index", **first).select(pl.exclude("index").drop_nulls().first().over("index"))
    differs = pl.any_horizontal(~_FINAL, *(pl.col(name) != own[name] for name in _SAID))
    return (pl.col("closeness") != SAME) & (pl.col("entry") >= own["entry"]) & differs
