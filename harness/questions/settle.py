"""What happened on each question, from results, stats and settlements."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from harness.matching.contradictions import contradictory
from harness.matching.match import as_questions, with_players
from harness.matching.sample import Played, Sample
from harness.matching.sealed import Sealed
from harness.model.arrays import Flags, Floats, Integers
from harness.model.gaps import Gap, Gaps
from harness.model.markets import MARKETS
from harness.questions.block import KEY, RETRACTED, Questions, in_games, outcome_index, timetable

ANY_STAT = "*"
# The line of a yes-or-no prop: did it happen at all?
_AT_ALL = 1e-9
_SIDES = {"home": 1.0, "draw": 0.0, "away": -1.0}


@dataclass(frozen=True)
class Settled:
    # A weight for each outcome. A scoreline outside the cells has none.
    outcome: Floats
    gap: Gaps
    # The entry that settled it.
    entry: Integers
    # Whether another row had settled it differently, or a settlement alone made it a push.
    revised: Flags
    # Whether more than one row spoke of it, so that one could have overridden another.
    contested: Flags
    # Whether a settlement decided it with no result or stat behind it.
    unbacked: Flags
    # Whether its stat found it only through an entry sealed after the start: see `Link.late`.
    late: NDArray[np.int8]

    def record(self, which: Flags | Integers, k: Integers | int) -> None:
        self.outcome[which] = np.arange(self.outcome.shape[1]) == np.asarray(k)[..., None]
        self.gap[which] = Gap.NONE


def settle(sample: Sample, games: Sequence[Played], questions: Questions) -> Settled:
    count, times = questions.count, timetable(games)
    settled = Settled(
        np.zeros(questions.listed.shape),
        np.full(count, Gap.NO_RESULT, np.int8),
        np.zeros(count, np.int64),
        np.zeros(count, bool),
        np.zeros(count, bool),
        np.zeros(count, bool),
        np.zeros(count, np.int8),
    )
    line = questions.frame["line"].to_numpy()
    edge = _from_results(settled, games, questions, line)
    props = ~questions.of(*MARKETS)
    if props.any():
        value = _from_stats(settled, questions, props, stats(sample, times), sample.sealed)
        edge = np.where(props, value - np.nan_to_num(line, nan=_AT_ALL), edge)
    decided = questions.two_way & ~np.isnan(edge)
    settled.record(decided, (edge[decided] < 0).astype(np.int64))
    level, moneyline = decided & (edge == 0), questions.of("moneyline")
    settled.gap[level] = np.where(moneyline[level], Gap.TIE, Gap.ON_THE_LINE)
    if sample.terms.protocol.settle.tie == "half":
        settled.outcome[level & moneyline, :2], settled.gap[level & moneyline] = 0.5, Gap.NONE
    _from_settlements(settled, questions, settlements(sample, times), sample.sealed)
    settled.gap[np.isin(line % 1, (0.25, 0.75))] = Gap.QUARTER_LINE
    void = np.array([played.void or Gap.NONE for played in games], np.int8)
    np.minimum(settled.gap, void[questions.g], out=settled.gap)
    return settled


def _from_results(settled: Settled, games: Sequence[Played], questions: Questions, line: Floats) -> Floats:
    """Settles 1x2 and scorelines. Gives by how much the first side won the other questions, or NaN."""
    finals = [
        (r.home_score, r.away_score, _SIDES.get(r.winner or ""), r.entry)
        if (r := played.result) and r.status == "final"
        else (None, None, None, 0)
        for played in games
    ]
    per_question = np.array(finals, float).reshape(-1, 4)[questions.g]
    # A subject, such as a half or one team, makes it a question that the final score does not answer.
    per_question[~questions.of(*MARKETS) | (questions.frame["player"] != "").to_numpy()] = (
        np.nan,
        np.nan,
        np.nan,
        0,
    )
    home, away, side, settled.entry[:] = per_question.T
    three_way = questions.of("1x2") & ~np.isnan(side)
    # Level scores with a winner mean a shoot-out, which wins the moneyline and leaves the 1x2 drawn.
    settled.record(three_way, (1 - np.where(home == away, 0, side)[three_way]).astype(np.int64))
    grids = np.flatnonzero(questions.partial & ~np.isnan(home))
    cells = {cell: k for k, cell in enumerate(questions.cells)}
    settled.record(grids, np.array([cells.get(f"{home[q]:g}-{away[q]:g}", -1) for q in grids], np.int64))
    edges = {"moneyline": side, "spread": home - away + line, "total": home + away - line}
    return np.select([questions.of(market) for market in edges], list(edges.values()), np.nan)


def stats(sample: Sample, times: pl.DataFrame) -> pl.DataFrame:
    rows = in_games(sample.link("stats"), times)
    return with_players(rows.filter(~RETRACTED).collect(), sample.schedule)


def _from_stats(
    settled: Settled, questions: Questions, props: Flags, rows: pl.DataFrame, sealed: Sealed
) -> Floats:
    """Each prop's stat, or NaN: a missing row is unknown, not zero."""
    settled.gap[props] = Gap.NO_STAT
    value, entry, q = pl.col("value"), pl.col("entry"), pl.col("q")
    whole_game = pl.col("market") == ANY_STAT
    absent = pl.col("played").eq_missing(False)
    rows = pl.concat(
        [questions.numbered(rows, KEY[:3]), questions.numbered(rows.filter(whole_game), ["g", "player"])]
    ).filter(pl.lit(pl.Series(props)).gather(q))
    if rows["entry"].n_unique() > 1:
        settled.contested[rows.filter(entry != entry.min().over(q))["q"].to_numpy()] = True
    if sealed.terms.without_overrides:
        rows = _as_first_sealed(rows, sealed)
    values = np.full(questions.count, np.nan)
    numbers = rows.filter(value.is_not_null(), ~absent)
    sides = numbers.select(
        q, side=(value - questions.frame["line"].fill_null(_AT_ALL).gather(numbers["q"])).sign()
    )
    settled.revised[sides.unique().filter(q.is_duplicated())["q"].to_numpy()] = True
    numbers = numbers.filter(entry == entry.max().over(q))
    # Two players who share a name and differ in one file settle nothing.
    numbers = numbers.filter(value.min().over(q) == value.max().over(q))
    values[numbers["q"].to_numpy()] = numbers["value"].to_numpy()
    settled.entry[numbers["q"].to_numpy()] = numbers["entry"].to_numpy()
    settled.late[numbers["q"].to_numpy()] = numbers["late"].to_numpy()
    # The last word on whether the player played. Within a file, a stat outweighs a row that says not.
    said = rows.filter(value.is_not_null() | pl.col("played").is_not_null())
    out = said.sort(entry, ~absent).unique("q", keep="last").filter(absent)
    gone = out["q"].to_numpy()
    overruled = said.filter(absent, entry < entry.max().over(q))["q"].to_numpy()
    settled.revised[np.setdiff1d(overruled, gone)] = True
    values[gone], settled.gap[gone], settled.entry[gone] = np.nan, Gap.DID_NOT_PLAY, out["entry"].to_numpy()
    return values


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


def settlements(sample: Sample, times: pl.DataFrame) -> pl.DataFrame:
    rows = in_games(sample.link("settlements"), times)
    return as_questions(rows.filter(~RETRACTED).collect(), sample.schedule).filter(pl.col("reason").is_null())


def _from_settlements(settled: Settled, questions: Questions, rows: pl.DataFrame, sealed: Sealed) -> None:
    """A settlement stands unless a result or stat was sealed after it. Without overrides, the first does."""
    rows = questions.numbered(rows, KEY).with_columns(outcome_index(questions.cells))
    # `add` refuses these where it can tell the sides apart. Otherwise row order would decide.
    rows = rows.filter(~contradictory(["q", "entry"]))
    undecided = np.isin(settled.gap, (Gap.NO_RESULT, Gap.NO_STAT))
    settled.contested[rows["q"].to_numpy()] = True
    columns = rows.select("q", "k", "result", "entry", "market", pl.col("sealed") >= pl.col("earliest"))
    for q, k, result, entry, market, late in columns.iter_rows():
        outdated = entry < settled.entry[q]
        settled.revised[q] |= outdated and result == "void"
        if sealed.terms.without_overrides and settled.gap[q] not in (Gap.NO_RESULT, Gap.NO_STAT):
            overrides = late and entry not in sealed.published
            outdated = settled.entry[q] in sealed.published if outdated else overrides
        # That one outcome of several lost does not say which won.
        if outdated or (result == "lost" and not questions.two_way[q]):
            continue
        gap, outcome = settled.gap[q], settled.outcome[q].copy()
        if result in ("void", "push"):
            level = Gap.TIE if market == "moneyline" else Gap.ON_THE_LINE
            settled.gap[q] = Gap.SETTLED_VOID if result == "void" else level
        elif k is not None or questions.partial[q]:
            settled.record(q, -1 if k is None else k if result == "won" else 1 - k)
        differs = gap != settled.gap[q] or (outcome != settled.outcome[q]).any()
        settled.revised[q] |= differs and (result == "push" or gap not in (Gap.NO_RESULT, Gap.NO_STAT))
        # Without overrides, a settlement can stand against a later result, which then does not back it.
        undecided[q] |= differs and entry < settled.entry[q]
        settled.entry[q], settled.unbacked[q] = entry, undecided[q] and result != "void"
