"""Games with no ids that a mended sheet would leave behind, to be counted beside their corrections."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from harness.grading.moments import DRIFTED, SAME, closeness, start_of
from harness.grading.names import Names
from harness.grading.results import Ending, differ, endings
from harness.tables import REFERENCE, TEXT, Tables
from harness.words import some

# A sheet is mended soon after it is added, and a season's versions of it would be slow to go through.
_RECENT_BATCHES = 10


class _Key(NamedTuple):
    made_up_id: str | None
    start: str
    teams: tuple[tuple[str, str], ...]


class _Row(NamedTuple):
    shown: str
    endings: list[Ending]


_Sheet = dict[_Key, _Row]


def unnamed(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows whose source gave no id."""
    return rows.filter(pl.col("game").cast(TEXT).str.starts_with("~").fill_null(True))


def recent(games: pl.DataFrame) -> list[int]:
    return unnamed(games)["entry"].unique(maintain_order=True).tail(_RECENT_BATCHES).to_list()


def left_behind(names: Names, tables: Tables, earlier: dict[int, Tables]) -> Iterator[str]:
    """A note for each earlier batch, by entry, that these tables seem to mend."""
    new = _sheet(names, tables)
    for entry, old_tables in earlier.items():
        old, fresh = _sheet(names, old_tables), defaultdict(list)
        for key in new.keys() - old.keys():
            for team in key.teams:
                fresh[team].append(key)
        mended = {
            key: rivals
            for key, row in old.items()
            if key not in new
            and (rivals := [k for t in key.teams for k in fresh[t] if _mends(key, row, k, new[k])])
        }
        # The next day's file has the same teams too, but neither these games nor these scores.
        scored_alike = sum(any(_same_score(old[key], new[k]) for k in mended[key]) for key in mended)
        if mended and (len(old.keys() & new.keys()) >= len(mended) or 2 * scored_alike > len(old)):
            yield (
                f"Entry {entry} has {some([old[key].shown for key in mended], 3)}, which would count beside "
                f"this file's games. If this file mends that one: `harness retract {entry} --reason ...`."
            )


def _mends(key: _Key, row: _Row, new_key: _Key, new: _Row) -> bool:
    if key.teams != new_key.teams:
        return key.start == new_key.start
    if key.made_up_id == new_key.made_up_id is None:
        # Another time that day is the same game, unless its result differs.
        moved = closeness(start_of(key.start), start_of(new_key.start)) in (SAME, DRIFTED)
        return not moved or differ(row.endings, new.endings)
    return key.start != new_key.start or new_key.made_up_id is None


def _same_score(one: _Row, other: _Row) -> bool:
    return any(ending.home_score is not None and ending in other.endings for ending in one.endings)


def _sheet(names: Names, tables: Tables) -> _Sheet:
    finals = defaultdict(list)
    for fixture, ending in endings(tables["results"]) if "results" in tables else ():
        finals[fixture].append(ending)
    found = {}
    for game, league, start, home, away in unnamed(tables["games"]).select(*REFERENCE).iter_rows():
        scope = names.league(league)
        key = _Key(game, start, tuple((scope, names.meaning(scope, team).key) for team in (home, away)))
        found[key] = _Row(f"{away} at {home} on {start[:10]}", finals[league, start, home, away])
    return found
