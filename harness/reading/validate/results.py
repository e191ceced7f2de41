"""Results: whether and how a game ended, its scores and its winner."""

import polars as pl

from harness.model.markets import SIDES, THREE_WAY
from harness.model.sides import DRAW, OTHER_SIDE, winner_by_score
from harness.reading.cells import CELL, derive, distinct, parse, rewritten, unsettled
from harness.reading.layouts.columns import SCORES
from harness.reading.problems import BAD, TURNED, Findings
from harness.reading.validate.conflicts import about, reject_differing
from harness.reading.validate.context import Context, given
from harness.reading.validate.games import AS_FILED
from harness.reading.values import endings, numbers, outcomes, spellings

_FINAL = pl.col("status") == "final"
_SCORES = [name for pair in SCORES for name in pair]
_WHOLE, *_PARTS = SCORES
_TWO_SIDED = given(*SIDES, *_WHOLE)
# After these, whoever led need not be the winner.
_STOPPED = pl.col("ending").is_in(["retired", "walkover", "no contest"]).fill_null(False)
_KEEP_ONE = "Keep the right one. Two games of a doubleheader each need an id, or a time."


def _finished(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """The rows of games that are over or called off, with their `status` and `ending`."""
    rows = parse(rows, "ending", endings.ending, CELL, findings)
    rows = rows.with_columns(pl.coalesce("ending", rewritten(rows["status"], endings.ending_in)))
    rows = parse(rows, "status", endings.status, CELL, findings).with_columns(
        pl.col("status").fill_null("final")
    )
    if rows["ending"].count():
        # A source that marks overtime says by its silence that a game had none.
        marks = pl.col("ending").is_in(["overtime", "shootout"]).any()
        unmarked = _FINAL & marks.over("league") & ~given("ending").any().over(about())
        rows = rows.with_columns(
            ending=pl.when(unmarked).then(pl.lit("regulation", CELL)).otherwise("ending")
        )
    decided = given(*_WHOLE, "winner")
    called_off = _FINAL & ((_STOPPED & ~decided) | (pl.col("ending") == "no contest"))
    rows = rows.with_columns(status=pl.when(called_off).then(pl.lit("cancelled", CELL)).otherwise("status"))
    unplayed = (pl.col("status") == endings.UNPLAYED) | (_FINAL & ~decided)
    rows = findings.leave_out(rows, unplayed & ~pl.col(BAD), "Results of games not yet played")
    # Feeds give a postponed game as 0-0.
    return rows.with_columns(pl.when(_FINAL).then(name) for name in (*_SCORES, "winner"))


def _of_whole_games(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """On a row about a half, `home_score` could be the half's or the game's."""
    in_part = rewritten(rows["period"], lambda cell: cell if outcomes.names_a_part(cell) else None)
    unclear = pl.lit(in_part).is_not_null() & ~given(*(name for pair in _PARTS for name in pair))
    return findings.leave_out(rows, unclear, "Scores on rows about part of a game, with no `home_score_h1`")


def _scores(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    for pair in SCORES:
        rows = context.numbers(context.require(rows, pair, given(*pair)), numbers.score, *pair)
    for pair in _PARTS:
        over = pl.any_horizontal(
            pl.col(part) > pl.col(whole) for part, whole in zip(pair, _WHOLE, strict=True)
        )
        cause = f"A score under `{pair[0]}` or `{pair[1]}` is above that side's final score."
        rows = context.findings.reject(rows, over, cause, "Mend one.")
    turned = pl.when(pl.col(TURNED))
    return rows.with_columns(
        turned.then(other).otherwise(name).alias(name)
        for pair in SCORES
        for name, other in (pair, pair[::-1])
    )


def _winner(
    cell: str | None, home: str | None, away: str | None, turned: bool, two_sided: bool
) -> tuple[str | None]:
    # `1` or `D` may be an entrant, which only the event itself can tell.
    if cell and len(cell) == 1 and not two_sided:
        return (cell,)
    word = cell and spellings.side(cell, home, away)
    return (OTHER_SIDE.get(word, word) if word and turned else word,)


def _winners(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    rows = context.names(rows, "winner")
    if flags := [cell for cell in distinct(rows["winner"]) if spellings.is_flag(cell)]:
        doubt = "names no side, so its column may say whether one team won"
        fix = "Say what each means in a format, such as `values: {winner: {'1': home, '0': away}}`."
        rows = unsettled(rows, "winner", flags, doubt, fix, context.findings)
    rows = derive(
        rows,
        rows.select("winner", *AS_FILED, TURNED, _TWO_SIDED.alias("two")),
        _winner,
        {"winner": CELL},
        context.findings,
    )
    cause = "The game was not played out, and the score does not say who won."
    return context.findings.reject(rows, _FINAL & _STOPPED & ~given("winner"), cause, "Name the `winner`.")


def _check(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """A postponement may stand beside a final. A cancellation may not."""
    placed = pl.when(pl.col("winner").is_in(THREE_WAY)).then(pl.col("winner").cast(pl.String))
    by_score = winner_by_score(*map(pl.col, _WHOLE))
    # Several winners of an event with no teams are a dead heat.
    rows = rows.with_columns(
        won=pl.coalesce(pl.when(~_STOPPED, by_score != DRAW).then(by_score), placed),
        named=pl.when(placed.is_null(), _TWO_SIDED).then("winner"),
    )
    values, what = ["status", "ending", *_SCORES, "won", "named"], "a different result for this game"
    rows = reject_differing(rows, pl.col("status") != "postponed", about(), values, what, _KEEP_ONE, findings)
    cause = "The winner is not the side with the higher score."
    return findings.reject(rows, pl.col("won") != placed, cause, "Mend one.")


def results(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    rows = _finished(_of_whole_games(rows, context.findings), context.findings)
    rows = _check(_winners(_scores(rows, context), context), context.findings)
    # What one row of a game leaves blank another may give, and their order must not matter.
    sound = pl.col(BAD).not_()
    filled = [name for name in ("ending", *_SCORES) if 0 < rows[name].count() < rows.height]
    return rows.with_columns(
        pl.col(name).filter(sound).drop_nulls().first().over(about("status")) for name in filled
    )
