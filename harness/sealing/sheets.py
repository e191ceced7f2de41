"""The games that files with no ids have listed, and what they said of each."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from harness.matching.diary import Diary
from harness.matching.games import Source, number_in, title
from harness.matching.names import Names
from harness.model.instants import Start, start_of
from harness.model.markets import SIDES
from harness.model.sides import NO_SIDES, winner_by_score
from harness.model.tables import REFERENCE, TEXT, Tables


class Meeting(NamedTuple):
    """A game as a file with no ids names it."""

    league: str
    # The keys of its teams, in order.
    teams: tuple[str, ...]
    start: Start
    nth: int | None


class Row(NamedTuple):
    reference: tuple[str | None, ...]
    names: frozenset[str]
    shown: str


# By name: the `score`, the `winner`, and for each forecaster a sum that stands for its numbers.
Facts = dict[str, object]


@dataclass(eq=False)
class SheetOfGames:
    name: str
    source: Source
    # None until it is sealed.
    entry: int | None = None
    # A feed seals only a file's new rows, so all of its batches of one name are one sheet.
    feed: str | None = None
    rows: dict[Meeting, Row] = field(default_factory=dict)


def source_of(format: str, tables: Container[str]) -> Source:
    return Source(format, has_ids=False, has_prices="prices" in tables)


def without_ids(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(
        pl.col("game").cast(TEXT).str.starts_with("~").fill_null(True), pl.col("home").is_not_null()
    )


def lists_without_ids(tables: Tables) -> bool:
    return "games" in tables and not without_ids(tables["games"]).is_empty()


class Sheets:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.leagues = names.known_leagues()
        self.holders: dict[Meeting, list[SheetOfGames]] = defaultdict(list)
        # The last that was said of each game.
        self.facts: dict[Meeting, Facts] = defaultdict(dict)
        self._of_pair: dict[tuple[str, ...], list[Meeting]] = defaultdict(list)
        self._of_team = Diary[Meeting]()
        self._read: dict[tuple[str | None, ...], tuple[Meeting, Row]] = {}

    def add(self, sheet: SheetOfGames, facts: Mapping[Meeting, Facts]) -> None:
        for meeting in sheet.rows:
            if meeting not in self.holders:
                self._of_pair[meeting.league, *meeting.teams].append(meeting)
                for team in meeting.teams:
                    self._of_team.add((meeting.league, team), meeting.start.at, meeting)
            self.holders[meeting].append(sheet)
        for meeting, said in facts.items():
            self.facts[meeting] |= said

    def of_the_same_teams(self, meeting: Meeting) -> list[Meeting]:
        return self._of_pair[meeting.league, *meeting.teams]

    def against_others(self, meeting: Meeting) -> list[Meeting]:
        """The games of one of its teams against someone else, within a few days."""
        near = (self._of_team.near((meeting.league, team), meeting.start.at) for team in meeting.teams)
        return [other for games in near for other in games if other.teams != meeting.teams]

    def rows_of(self, games: pl.DataFrame) -> dict[Meeting, Row]:
        further = (
            name if name in games.schema else pl.lit(None).alias(name) for name in ("game_number", "sides")
        )
        return dict(map(self._row, without_ids(games).select(*REFERENCE, *further).iter_rows()))

    def _row(self, given: tuple[str, ...]) -> tuple[Meeting, Row]:
        if given not in self._read:
            game, name, text, home, away, nth, sides = given
            league = self._names.league(name)
            start = start_of(text, known.zone if (known := self.leagues.get(league)) else None)
            number = number_in(game)
            teams = tuple(sorted(self._names.meaning(league, team).key for team in (home, away)))
            meeting = Meeting(
                league, teams, start, number.nth if number else int(nth) if nth in ("1", "2") else None
            )
            when = text[:10] if start.day else f"{text[:10]} at {text[11:16]} UTC"
            shown = f"{title(home, away, sides == NO_SIDES)} on {when}"
            self._read[given] = meeting, Row(given[:5], frozenset((home, away)), shown)
        return self._read[given]

    def facts_in(self, tables: Tables) -> dict[Meeting, Facts]:
        """What these rows say of each game that has been read. Where they have an `entry`, the last wins."""
        meetings = {row.reference: meeting for meeting, row in self._read.values()}
        found: dict[Meeting, Facts] = defaultdict(dict)
        for reference, name, fact in (*self._results(tables), *_forecasts(tables)):
            if (meeting := meetings.get(reference)) and fact is not None:
                found[meeting][name] = fact
        return found

    def _results(self, tables: Tables) -> Iterator[tuple[tuple[str, ...], str, object]]:
        if "results" not in tables:
            return
        home, away = pl.col("home_score"), pl.col("away_score")
        # A 0-0 may only mean that the game is yet to come.
        finals = without_ids(tables["results"]).filter(status="final").remove(home == 0, away == 0)
        winner = pl.coalesce(pl.col("winner").cast(TEXT), winner_by_score(home, away))
        said = finals.select(*REFERENCE, winner, home, away).unique(
            list(REFERENCE), keep="last", maintain_order=True
        )
        for *reference, won, ours, theirs in said.iter_rows():
            name = dict(zip(SIDES, reference[3:], strict=True)).get(won, won)
            yield (
                tuple(reference),
                "winner",
                name and self._names.meaning(self._names.league(reference[1]), name).key,
            )
            yield tuple(reference), "score", None if ours is None else sorted((ours, theirs))


def _forecasts(tables: Tables) -> Iterator[tuple[tuple[str, ...], str, object]]:
    if "forecasts" not in tables:
        return
    rows = without_ids(tables["forecasts"])
    key = [*REFERENCE, "forecaster", *{"entry"} & set(rows.columns)]
    size = pl.coalesce("prob", "predicted").pow(2).sum().round(9).alias("size")
    for row in rows.group_by(key, maintain_order=True).agg(size).iter_rows():
        yield row[:5], f"by {row[5].lower()}", row[-1] or None
