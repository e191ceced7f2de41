"""The number that settles each prop."""

import numpy as np
import polars as pl

from harness.matching.sample import Sample
from harness.matching.sealed import Sealed
from harness.model.arrays import Flags
from harness.model.gaps import Gap
from harness.model.markets import ANY_STAT
from harness.questions.arrays import KEY, RETRACTED, Questions, in_games
from harness.questions.settled import Settled


def stats(sample: Sample, times: pl.DataFrame) -> pl.DataFrame:
    return in_games(sample.stats, times).filter(~RETRACTED).collect()


def from_stats(
    settled: Settled, questions: Questions, props: Flags, given: pl.DataFrame, sealed: Sealed
) -> None:
    settled.gap[props] = Gap.NO_STAT
    value, entry, q = pl.col("value"), pl.col("entry"), pl.col("q")
    whole_game = pl.col("market") == ANY_STAT
    absent = pl.col("played").eq_missing(False)
    rows = pl.concat(
        [questions.numbered(given, KEY[:3]), questions.numbered(given.filter(whole_game), ["g", "player"])]
    ).filter(pl.lit(pl.Series(props)).gather(q))
    if rows["entry"].n_unique() > 1:
        settled.contested[rows.filter(entry != entry.min().over(q))["q"].to_numpy()] = True
    if sealed.terms.without_overrides:
        rows = _as_first_sealed(rows, sealed)
    values = settled.number
    numbers = rows.filter(value.is_not_null(), ~absent)
    sides = numbers.select(q, side=(value - pl.Series(questions.thresholds).gather(numbers["q"])).sign())
    settled.revised[sides.unique().filter(q.is_duplicated())["q"].to_numpy()] = True
    numbers = numbers.filter(entry == entry.max().over(q))
    # Two players who share a name and differ in one file settle nothing.
    numbers = numbers.filter(value.min().over(q) == value.max().over(q))
    values[numbers["q"].to_numpy()] = numbers["value"].to_numpy()
    settled.entry[numbers["q"].to_numpy()] = numbers["entry"].to_numpy()
    settled.late[numbers["q"].to_numpy()] = numbers["late"].to_numpy()
    blank = questions.numbered(_zeros(given), KEY[:3]).join(rows.drop_nulls("value"), on="q", how="anti")
    values[blank["q"].to_numpy()], settled.entry[blank["q"].to_numpy()] = 0, blank["entry"].to_numpy()
    # The last word on whether the player played. Within a file, a stat outweighs a row that says not.
    said = rows.filter(value.is_not_null() | pl.col("played").is_not_null())
    out = said.sort(entry, ~absent).unique("q", keep="last").filter(absent)
    gone = out["q"].to_numpy()
    overruled = said.filter(absent, entry < entry.max().over(q))["q"].to_numpy()
    settled.revised[np.setdiff1d(overruled, gone)] = True
    values[gone], settled.gap[gone], settled.entry[gone] = np.nan, Gap.DID_NOT_PLAY, out["entry"].to_numpy()
    settled.gap[props & ~np.isnan(values)] = Gap.NONE


def _zeros(rows: pl.DataFrame) -> pl.DataFrame:
    """Each player who played, with each market in which the game's stats are complete.

    They are if everyone with a stat other than zero is among those who played. Otherwise a stat could be
    this player's under another spelling.
    """
    whole_game, played = pl.col("market") == ANY_STAT, pl.col("played").eq_missing(True)
    present = rows.filter(whole_game, played, pl.col("player") != "").select("g", "player", listed="entry")
    complete = (
        rows.filter(~whole_game, pl.col("value").fill_null(0) != 0, pl.col("player") != "")
        .join(present.unique(["g", "player"]), on=["g", "player"], how="left")
        .group_by("g", "market")
        .agg(pl.max("entry"), known=pl.col("listed").is_not_null().all())
        .filter("known")
    )
    return present.join(complete, on="g").select(*KEY[:3], entry=pl.max_horizontal("entry", "listed"))


def _as_first_sealed(stats: pl.DataFrame, sealed: Sealed) -> pl.DataFrame:
    """Without the author's rows that follow a stat, or a word that the player was out, after the start."""
    entry, absent, early = (
        pl.col("entry"),
        pl.col("played").eq_missing(False),
        pl.col("sealed") < pl.col("earliest"),
    )
    out_at_the_start = absent & (entry == entry.filter(early).max().over("q"))
    fact = pl.col("value").is_not_null() | (absent & ~early) | out_at_the_start.fill_null(False)
    first = stats.select(pl.when(fact).then(entry).alias("first"), "q").select(
        pl.col("first").min().over("q")
    )
    return stats.filter((entry <= first["first"]).fill_null(True) | entry.is_in(sealed.published))
