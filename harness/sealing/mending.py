"""Games with no ids that a mended sheet would leave behind, to be counted beside their corrections."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple, TypeVar

import polars as pl

from harness.matching.games import Kind
from harness.matching.names import Names
from harness.matching.results import Ending, differ, endings
from harness.model.instants import DRIFTED, SAME, closeness, start_of
from harness.model.prose import some
from harness.model.tables import REFERENCE, TEXT, Tables

# A sheet is mended soon after it is added, and a season's versions of it would be slow to go through.
_RECENT_BATCHES = 10

Source = TypeVar("Source", bound=int | str)


class _Key(NamedTuple):
    made_up_id: str | None
    start: str
    teams: tuple[tuple[str, str], ...]


class _Row(NamedTuple):
    shown: str
    endings: list[Ending]
    # Its probabilities' sum of squares, which mending a name or a day leaves alone.
    forecast: float | None


_Games = dict[_Key, _Row]


class Sheet(NamedTuple):
    kind: Kind
    games: _Games


def unnamed(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows whose source gave no id."""
    return rows.filter(pl.col("game").cast(TEXT).str.starts_with("~").fill_null(True))


def has_unnamed(tables: Tables) -> bool:
    return "games" in tables and not unnamed(tables["games"]).is_empty()


def kind_of(format: str, tables: Container[str]) -> Kind:
    return Kind(format, has_ids=False, has_prices="prices" in tables)


class LeftBehind(NamedTuple):
    # Entries by number or, where they are not sealed yet, files by name.
    sources: Sequence[int | str]
    games: list[str]
    # Whether one of them has ended alike in both versions, and so could be scored twice.
    twice: bool

    @property
    def cause(self) -> str:
        first, *more = self.sources
        kind = "" if isinstance(first, str) else "Entries " if more else "Entry "
        return (
            f"{kind}{some(self.sources)} {'have' if more else 'has'} {some(self.games, 3)}, "
            "which would count beside this file's games."
        )

    @property
    def retraction(self) -> str:
        return f"`harness retract {' '.join(map(str, self.sources))} --reason ...`"


def left_behind(
    sheet: Sheet, sources: Sequence[Source], load: Callable[[Source], Sheet]
) -> LeftBehind | None:
    """What a sheet seems to mend in earlier sources that gave no ids."""
    new, recent = sheet.games, {source: load(source).games for source in sources[-_RECENT_BATCHES:]}
    found = {source: mended for source, old in recent.items() if (mended := _mended(old, new))}
    if not found:
        return None
    slips = {key: recent[source][key].shown for source, mended in found.items() for key in mended}
    older = [s for s in sources[:-_RECENT_BATCHES] if not slips.keys().isdisjoint(load(s).games)]
    holders = [*older, *found]
    # Sheets of two kinds are two sources, whose spellings the grading reconciles.
    akin = any(load(source).kind == sheet.kind for source in holders)
    # A rival that is sealed already was let in as another game.
    fresh = new.keys() - {key for old in recent.values() for key in old}
    twice = akin and any(
        _ended_alike(recent[source], new, mended) and any(fresh & rivals.keys() for rivals in mended.values())
        for source, mended in found.items()
    )
    return LeftBehind(holders, list(slips.values()), twice)


def _mended(old: _Games, new: _Games) -> dict[_Key, _Games]:
    """Each game that the new sheet lacks, with those that may have taken its place."""
    fresh = defaultdict(list)
    for key in new.keys() - old.keys():
        for team in key.teams:
            fresh[team].append(key)
    first = min(key.start for key in new)
    mended: dict[_Key, _Games] = {}
    for key, row in old.items():
        if key not in new:
            rivals = {k: new[k] for t in key.teams for k in fresh[t] if _mends(key, row, k, new[k])}
            if key.start[:10] < first[:10]:
                # A sheet of the last few days loses its oldest games, and their teams may meet again.
                rivals = {k: r for k, r in rivals.items() if _repeats(row, r) and row.forecast == r.forecast}
            if rivals:
                mended[key] = rivals
    # The next day's file has the same teams too, but neither these games nor these scores.
    revision = len(old.keys() & new.keys()) >= len(mended) or 2 * _alike(old, mended, scores=True) > len(old)
    return mended if revision else {}


def _ended_alike(old: _Games, new: _Games, mended: dict[_Key, _Games]) -> bool:
    """Whether the games that have gone are back with their results. Among many, a few agree by chance."""
    gone = len(old.keys() - new.keys())
    return _alike(old, mended, scores=False) == gone or 2 * _alike(old, mended, scores=True) >= gone


def _mends(key: _Key, row: _Row, new_key: _Key, new: _Row) -> bool:
    if key.teams != new_key.teams:
        return key.start == new_key.start
    if key.made_up_id == new_key.made_up_id is None:
        # Another time that day is the same game, unless its result differs.
        moved = closeness(start_of(key.start), start_of(new_key.start)) in (SAME, DRIFTED)
        return not moved or differ(row.endings, new.endings)
    return key.start != new_key.start or new_key.made_up_id is None


def _alike(old: _Games, mended: dict[_Key, _Games], scores: bool) -> int:
    """How many mended games a rival repeats."""
    return sum(
        any(_repeats(old[key], row, scores) for row in rivals.values()) for key, rivals in mended.items()
    )


def _repeats(row: _Row, other: _Row, scores: bool = False) -> bool:
    """Whether two rows have one score or, unless `scores` are required, one winner and one forecast."""
    shared = [ending for ending in row.endings if ending in other.endings]
    if any(ending.home_score is not None for ending in shared):
        return True
    return bool(shared) and not scores and row.forecast == other.forecast


def sheet_of(names: Names, kind: Kind, tables: Tables) -> Sheet:
    finals = defaultdict(list)
    for fixture, ending in endings(tables["results"]) if "results" in tables else ():
        finals[fixture].append(ending)
    sums = {}
    if "forecasts" in tables:
        each = unnamed(tables["forecasts"]).group_by(*REFERENCE).agg(pl.col("prob").pow(2).sum().round(9))
        sums = {tuple(reference): total for *reference, total in each.iter_rows()}
    found = {}
    for game, league, start, home, away in unnamed(tables["games"]).select(*REFERENCE).iter_rows():
        scope = names.league(league)
        key = _Key(game, start, tuple((scope, names.meaning(scope, team).key) for team in (home, away)))
        shown, forecast = f"{away} at {home} on {start[:10]}", sums.get((game, league, start, home, away))
        found[key] = _Row(shown, finals[league, start, home, away], forecast)
    return Sheet(kind, found)
