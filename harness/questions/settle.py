"""Settles questions: first the number that decides each, then its outcome, then any settlement."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from harness.matching.contradictions import contradictory
from harness.matching.games import UNKNOWN_WINNER
from harness.matching.sample import Played, Sample
from harness.matching.sealed import Sealed
from harness.model.gaps import UNSETTLED, Gap
from harness.model.markets import MARKETS, PROP, market_named
from harness.questions.arrays import KEY, RETRACTED, Questions, in_games, outcome_index, timetable
from harness.questions.finals import finals, voided
from harness.questions.settled import Settled, unsettled
from harness.questions.stats import from_stats, stats


def settle(sample: Sample, games: Sequence[Played], questions: Questions) -> Settled:
    settled, times = unsettled(questions), timetable(games)
    _from_results(settled, sample, games, questions)
    if (props := questions.where(lambda market: market is PROP)).any():
        from_stats(settled, questions, props, stats(sample, times), sample.sealed)
    _outcomes(settled, questions, half_for_a_tie=sample.terms.protocol.settle.tie == "half")
    if sample.sealed.require("settlements"):
        _from_settlements(settled, questions, settlements(sample, times), sample.sealed)
    quarter = np.isin(questions.frame["line"].to_numpy() % 1, (0.25, 0.75))
    settled.gap[quarter] = np.minimum(settled.gap[quarter], Gap.QUARTER_LINE)
    if props.any():
        _void_with_the_game(settled, sample, games, questions)
    void = np.array([played.void or Gap.NONE for played in games], np.int8)
    np.minimum(settled.gap, void[questions.g], out=settled.gap)
    return settled


def _from_results(settled: Settled, sample: Sample, games: Sequence[Played], questions: Questions) -> None:
    entries = np.array([r.entry if (r := p.result) and r.status == "final" else 0 for p in games], np.int64)
    # A subject, such as one team, makes it a question that the final score does not answer.
    whole_game = (questions.frame["player"] == "").to_numpy()
    misnamed = np.isin([p.game.index for p in games], sample.results.filter(reason=UNKNOWN_WINNER)["index"])
    cells = {cell: k for k, cell in enumerate(questions.cells)}
    for name in MARKETS.keys() & questions.markets:
        market, rows = market_named(name), np.flatnonzero(questions.of(name) & whole_game)
        found, g = finals(sample, games, market), questions.g[rows]
        if market.quantity == "scoreline":
            values = [None if s.total is None else cells.get(f"{s.home:g}-{s.away:g}", -1) for s, _ in found]
        else:
            values = [getattr(score, market.quantity) for score, _ in found]
        number, gap = np.array(values, float)[g], np.array([gap for _, gap in found], np.int8)[g]
        settled.number[rows], settled.entry[rows] = number, entries[g]
        gap[(gap == Gap.NO_RESULT) & misnamed[g]] = Gap.UNKNOWN_WINNER
        settled.gap[rows] = np.where(np.isnan(number), gap, Gap.NONE)


def _outcomes(settled: Settled, questions: Questions, half_for_a_tie: bool) -> None:
    known, winner = ~np.isnan(settled.number), questions.where(lambda market: market.quantity == "winner")
    grid, three_way = known & questions.partial, known & winner & ~questions.two_way
    settled.record(grid, settled.number[grid].astype(np.int64))
    settled.record(three_way, 1 - settled.number[three_way].astype(np.int64))

    settled.edge[:] = np.where(questions.two_way, settled.number - questions.thresholds, np.nan)
    decided, level = ~np.isnan(settled.edge), settled.edge == 0
    settled.record(decided, (settled.edge[decided] < 0).astype(np.int64))
    settled.gap[level] = np.where(winner[level], Gap.TIE, Gap.ON_THE_LINE)
    if half_for_a_tie:
        settled.outcome[level & winner, :2], settled.gap[level & winner] = 0.5, Gap.NONE


def _void_with_the_game(
    settled: Settled, sample: Sample, games: Sequence[Played], questions: Questions
) -> None:
    """A game that was cut short takes its props with it."""
    rules = sample.terms.protocol.settle
    cut = [(g, p.result) for g, p in enumerate(games) if p.result and p.result.ending]
    props = questions.where(lambda market: market is PROP)
    for g, result in cut:
        if gap := voided(result, PROP, rules):
            rows = props & (questions.g == g)
            settled.gap[rows], settled.entry[rows] = gap, result.entry


def settlements(sample: Sample, times: pl.DataFrame) -> pl.DataFrame:
    return in_games(sample.settlements, times).filter(~RETRACTED, pl.col("reason").is_null()).collect()


def _from_settlements(settled: Settled, questions: Questions, rows: pl.DataFrame, sealed: Sealed) -> None:
    """A settlement stands unless a result or stat was sealed after it. Without overrides, the first does."""
    rows = questions.numbered(rows, KEY).with_columns(outcome_index(questions.cells))
    # `add` refuses these where it can tell the sides apart. Otherwise row order would decide.
    rows = rows.filter(~contradictory(["q", "entry"]))
    # A number can be voided, but not won or lost.
    rows = rows.filter((pl.col("result") == "void") | (pl.Series(questions.width).gather(rows["q"]) > 0))
    undecided = np.isin(settled.gap, UNSETTLED)
    settled.contested[rows["q"].to_numpy()] = True
    columns = rows.select("q", "k", "result", "entry", "market", pl.col("sealed") >= pl.col("earliest"))
    for q, k, result, entry, market, late in columns.iter_rows():
        outdated = entry < settled.entry[q]
        settled.revised[q] |= outdated and result == "void"
        if sealed.terms.without_overrides and settled.gap[q] not in UNSETTLED:
            overrides = late and entry not in sealed.published
            outdated = settled.entry[q] in sealed.published if outdated else overrides
        # That one outcome of several lost does not say which won.
        if outdated or (result == "lost" and not questions.two_way[q]):
            continue
        gap, outcome = settled.gap[q], settled.outcome[q].copy()
        if result in ("void", "push"):
            level = Gap.TIE if market_named(market).quantity == "winner" else Gap.ON_THE_LINE
            settled.gap[q] = Gap.SETTLED_VOID if result == "void" else level
        elif k is not None or questions.partial[q]:
            settled.record(q, -1 if k is None else k if result == "won" else 1 - k)
        differs = gap != settled.gap[q] or (outcome != settled.outcome[q]).any()
        settled.revised[q] |= differs and (result == "push" or gap not in UNSETTLED)
        # Without overrides, a settlement can stand against a later result, which then does not back it.
        undecided[q] |= differs and entry < settled.entry[q]
        settled.entry[q], settled.unbacked[q] = entry, undecided[q] and result != "void"
