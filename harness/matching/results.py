"""Each game's results, told from its own home side, and which of them stands."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from harness.matching.starts import Timing
from harness.model.markets import PERIODS, SIDES, Period
from harness.model.sides import OTHER_SIDE
from harness.model.tables import FIXTURE

SCORES = [f"{side}_score{part}" for part in ("", *(f"_{period}" for period in PERIODS)) for side in SIDES]


@dataclass(frozen=True)
class Result:
    entry: int
    sealed: int
    status: str
    home_score: float | None
    away_score: float | None
    # home, away or draw. A field has `winners` instead.
    winner: str | None
    # The keys of the entrants who won a field, in order. A dead heat has several.
    winners: tuple[str, ...] = ()
    ending: str | None = None
    # The home and away score of each period that it gives.
    periods: Mapping[Period, tuple[float, float]] = field(default_factory=dict)

    @property
    def facts(self) -> dict[str, object]:
        """What it says of the game, leaving out what it is silent on."""
        score = None if self.home_score is None else (self.home_score, self.away_score)
        said = {"score": score, "winner": self.winner, "winners": self.winners, "ending": self.ending}
        return {name: fact for name, fact in (*said.items(), *self.periods.items()) if fact}

    def agrees_with(self, other: "Result") -> bool:
        """Whether both are finals, and they differ in nothing that both state."""
        theirs = other.facts
        same = all(theirs.get(name, fact) == fact for name, fact in self.facts.items())
        return same and self.status == other.status == "final"


class Ending(NamedTuple):
    """A final as its row gives it."""

    home_score: float | None
    away_score: float | None
    winner: str | None

    def turned(self) -> "Ending":
        return Ending(self.away_score, self.home_score, OTHER_SIDE.get(self.winner or "", self.winner))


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
    """Each game's results in the order of sealing, with when each was retracted."""
    oriented = rows.filter(pl.col("index").is_not_null(), pl.col("reason").is_null())
    oriented = oriented.sort("entry", pl.col("status") == "final", maintain_order=True)
    # The rows of a dead heat are one result.
    heats = oriented.drop_nulls("entrant").group_by("index", "entry").agg(pl.col("entrant").unique())
    winners = {(index, entry): tuple(sorted(keys)) for index, entry, keys in heats.iter_rows()}
    found = defaultdict(list)
    columns = oriented.select("index", "retracted", "entry", "sealed", "status", "winner", "ending", *SCORES)
    for index, retracted, entry, sealed, status, winner, ending, ours, theirs, *parts in columns.iter_rows():
        pairs = zip(PERIODS, zip(parts[::2], parts[1::2], strict=True), strict=True)
        periods = {period: pair for period, pair in pairs if None not in pair}
        won = winners.get((index, entry), ())
        result = Result(
            entry, sealed, status, ours, theirs, None if won[1:] else winner, won, ending, periods
        )
        found[index].append((result, retracted))
    return found


def last_result(results: Sequence[Result]) -> Result | None:
    """The last sealed result wins. One that agrees with the result before it erases nothing of that."""
    last = None
    for result in results:
        last = _together(last, result) if last and result.agrees_with(last) else result
    return last


def _together(first: Result, second: Result) -> Result:
    if first.facts.keys() <= second.facts.keys():
        return second
    if second.facts.keys() <= first.facts.keys():
        return first
    scored = first if second.home_score is None else second
    return replace(
        second,
        home_score=scored.home_score,
        away_score=scored.away_score,
        winner=second.winner or first.winner,
        winners=second.winners or first.winners,
        ending=second.ending or first.ending,
        periods={**first.periods, **second.periods},
    )


def corrected(results: Sequence[Result], published: Container[int]) -> bool:
    """Whether one final contradicts another, or the author said only later how the game had ended."""
    finals = [result for result in results if result.status == "final"]
    if len(finals) < 2:
        return False
    now, first = last_result(finals), last_result(without_overrides(finals, 0, published))
    changed = now and first and now.facts != first.facts
    return bool(changed) or any(not one.agrees_with(other) for one, other in pairwise(finals))


def without_overrides(results: list[Result], start: int, published: Container[int]) -> list[Result]:
    """Without the author's results that overrule a final, or a cancellation once the game has started."""
    kept: list[Result] = []
    for result in results:
        last = last_result(kept)
        if last is None or last.status == "postponed" or result.entry in published:
            kept.append(result)
        elif last.status == "cancelled":
            kept += [result] * (result.sealed < start)
        elif result.agrees_with(last):
            # How a game ended can change what its final settles, so that is more than an addition.
            periods = dict(result.periods)
            periods.pop("regulation", None)
            added = replace(result, ending=None, periods=periods)
            kept += [added] * bool(added.facts.keys() - last.facts.keys())
    return kept
