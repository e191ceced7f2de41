"""From the way that a row names its game to that game."""

from datetime import timedelta
from typing import NamedTuple

import polars as pl

from harness.matching.games import (
    LATE_ALIAS,
    LATE_LISTING,
    NO_GAME,
    OTHER_TEAMS,
    SEVERAL_GAMES,
    SEVERAL_TIMES,
    UNKNOWN_ID,
    UNKNOWN_LEAGUE,
    Fixture,
    Link,
    is_official,
    number_in,
)
from harness.matching.schedule import Schedule
from harness.matching.sealed import Sealed
from harness.model.instants import SAME, SAME_START, closeness
from harness.model.tables import FIXTURE, REFERENCE, naming_columns, references_of

_OTHER_LEAGUE = Link(None)
LINKS = {
    "index": pl.Int32,
    "swapped": pl.Boolean,
    "reason": pl.Categorical,
    "late": pl.Int8,
    "closeness": pl.Int8,
}


class Reference(NamedTuple):
    game: str | None
    league: str | None
    start: str | None
    home: str | None
    away: str | None


class Linker:
    def __init__(self, sealed: Sealed, schedule: Schedule) -> None:
        self._sealed, self._schedule = sealed, schedule
        self._found: dict[Reference, Link] = {}
        others = [
            name for name in sealed.games["league"].unique() if sealed.league(name) not in sealed.leagues
        ]
        self._foreign_ids = set(sealed.games.filter(pl.col("league").is_in(others))["game"])

    def links(self, references: pl.DataFrame, table: str) -> pl.DataFrame:
        """Each reference with its game's `index`, `swapped`, and any `reason` or `late` cause."""
        terms, rule = self._sealed.terms, self._link
        if terms.without_overrides:
            due = table == "forecasts" or (table == "prices" and not terms.protocol.uses_an_archive)
            rule = self._as_it_stood if due else self._by_either_team
        found = map(rule, map(Reference._make, references.iter_rows()))
        values = [(game and game.index, *rest) for game, *rest in found]
        return references.hstack(pl.DataFrame(values, schema=LINKS, orient="row"))

    def _link(self, row: Reference) -> Link:
        """By its id or, failing that, by its teams and start."""
        if (link := self._found.get(row)) is None:
            link = self._by_id(row)
            if link.reason and (fixture := self._fixture(row)):
                by_teams = self._by_teams(row, fixture)
                link = link if link.reason == OTHER_TEAMS and not by_teams.game else by_teams
            self._found[row] = link
        return link

    def _by_id(self, row: Reference) -> Link:
        # An id that was made up on reading says no more than the teams, the date and its number do.
        by_teams = not is_official(row.game) and row.home and row.start
        if row.game and not by_teams and (link := self._schedule.by_id.get(row.game)):
            return self._schedule.teams.checked(link, row.home, row.away)
        if row.game and row.game in self._foreign_ids:
            return _OTHER_LEAGUE
        ours = not row.league or self._sealed.league(row.league) in self._sealed.leagues
        return Link(None, reason=UNKNOWN_ID) if ours or self._fixture(row) else _OTHER_LEAGUE

    def _fixture(self, row: Reference) -> Fixture | None:
        if row.league and row.start and row.home and row.away:
            return self._sealed.fixture(row.league, row.start, row.home, row.away)
        return None

    def _by_teams(self, row: Reference, fixture: Fixture) -> Link:
        if fixture.league not in self._sealed.leagues:
            misspelt = fixture.league not in self._sealed.listed_leagues and self.league_meant(fixture)
            return Link(None, reason=UNKNOWN_LEAGUE) if misspelt else _OTHER_LEAGUE
        link = self._schedule.find(fixture, number_in(row.game))
        if link.reason == SEVERAL_GAMES and (own := self._schedule.by_id.get(row.game or "")) and own.game:
            # Two games can have one number, if a file gave it to one and the other has it by its order.
            link = self._schedule.teams.checked(own, row.home, row.away)
        if not self._league_joined_late(row, link):
            return link
        if self._sealed.terms.without_overrides:
            return Link(None, reason=NO_GAME)
        return link._replace(late=max(link.late, LATE_ALIAS))

    def league_meant(self, fixture: Fixture) -> str | None:
        """The sample's league that has a game of these teams at this start."""
        leagues = self._sealed.leagues.items()
        return next(
            (name for key, name in leagues if self._schedule.find(fixture._replace(league=key)).game), None
        )

    def _league_joined_late(self, row: Reference, link: Link) -> bool:
        forward = self._sealed.terms.forward
        return bool(forward and link.game and row.league and self._sealed.joined(row.league) >= link.game.due)

    def _as_it_stood(self, row: Reference) -> Link:
        """The link of a row that had to be in time. A games row sealed after the start cannot redirect it."""
        link, fixture = self._link(row), self._fixture(row)
        placed = self._schedule.placed(fixture, None) if fixture and not row.game else None
        if link.game and placed and placed.game and placed.closeness != SAME and placed.game.foreseen:
            return placed
        if link.game and link.game.foreseen and link.late != LATE_LISTING:
            return link
        if fixture:
            then = self._schedule.find(fixture, number_in(row.game), lambda game: game.foreseen)
            if then.game and then.late != LATE_LISTING and not self._league_joined_late(row, then):
                return then
        return Link(None, reason=NO_GAME) if link.late == LATE_LISTING else link

    def before_rivals(self, forecasts: pl.DataFrame) -> pl.DataFrame:
        """A forecast keeps a game that it fits loosely, if that began before a closer one was listed."""
        rows = forecasts.filter(pl.col("game").is_null(), pl.col("index").is_not_null())
        taken = [
            (*reference, then.game.due, then.game.index, *then[1:])
            for reference in references_of(rows).iter_rows()
            if (then := self._first_fit(Reference(*reference))).game
        ]
        if not taken:
            return forecasts
        schema = dict.fromkeys(REFERENCE, pl.Categorical) | {"due": pl.Int64} | LINKS
        found = pl.DataFrame(taken, schema=schema, orient="row")
        both = forecasts.join(found, list(REFERENCE), "left", nulls_equal=True, maintain_order="left")
        in_time = pl.when(pl.col("sealed") < pl.col("due"))
        return forecasts.with_columns(
            both.select(in_time.then(f"{n}_right").otherwise(n).alias(n) for n in LINKS)
        )

    def _first_fit(self, row: Reference) -> Link:
        """Another game that the row fits, and that had begun when its own was listed for that start."""
        now, fixture = self._as_it_stood(row), self._fixture(row)
        if not (fixture and now.game):
            return Link(None)
        listings = (
            one for one in now.game.listings if closeness(one.fixture.start, fixture.start) == now.closeness
        )
        listed = min((one.sealed for one in listings), default=0)
        return self._schedule.find(
            fixture, None, lambda game: game is not now.game and game.foreseen and game.due <= listed
        )

    def _by_either_team(self, row: Reference) -> Link:
        """If one team and the start name the game, a late alias for the other can only agree."""
        link, fixture = self._link(row), self._fixture(row)
        if (link.game and link.game.foreseen) or not fixture:
            return link

        def teams(of: Fixture) -> list[str]:
            return [self._sealed.every_name.meaning(of.league, team, of.start.at).key for team in of[2:]]

        games = {g for team in fixture[2:] for g in self._schedule.games_of(fixture, team) if g.foreseen}
        if len(games) == 1 and set(teams((game := games.pop()).fixture)) == set(teams(fixture)):
            return Link(game, teams(game.fixture) != teams(fixture))
        return link


def linked(rows: pl.DataFrame, found: pl.DataFrame) -> pl.LazyFrame:
    """The rows whose reference is in `found`, in order, with its other columns."""
    on = naming_columns(rows) or ["game"]
    known = found.lazy().select(*on, pl.exclude(*REFERENCE))
    return rows.lazy().join(known, on=on, nulls_equal=True, maintain_order="left")


def unlinked(rows: pl.DataFrame, which: pl.Expr, reason: str) -> pl.DataFrame:
    marked = pl.lit(rows.select(which.fill_null(False) & pl.col("index").is_not_null()).to_series())
    return rows.with_columns(
        index=pl.when(~marked).then("index"),
        reason=pl.when(marked).then(pl.lit(reason, pl.Categorical)).otherwise("reason"),
    )


def named_exactly(rows: pl.DataFrame, schedule: Schedule) -> pl.Expr:
    """Whether a row gives its game's id or start, and still stood when that came."""
    return (pl.col("closeness") == SAME) & (pl.col("retracted") >= schedule.due.gather(rows["index"]))


def closest(rows: pl.DataFrame, schedule: Schedule, *same: str) -> pl.DataFrame:
    """A row that is hours or a day out never replaces one that named its game exactly."""
    if not (rows["closeness"] != SAME).any():
        return rows
    first_exact = pl.when(named_exactly(rows, schedule)).then("entry").alias("_exact")
    later = pl.col("entry") >= pl.col("_exact").min().over("index", *same)
    return unlinked(rows.with_columns(first_exact), (pl.col("closeness") != SAME) & later, NO_GAME).drop(
        "_exact"
    )


def one_time_each(forecasts: pl.DataFrame) -> pl.DataFrame:
    """Unlink forecasts that one file gives at two times of a day, where one game is listed for both."""
    if not forecasts["game"].has_nulls() or forecasts["start"].n_unique() < 2:
        return forecasts
    moment = pl.col("start").cast(pl.String).str.to_datetime("%+", time_zone="UTC", strict=False)
    exact = pl.when(pl.col("game").is_null(), pl.col("closeness") == SAME).then(moment)
    rows, at = forecasts.with_columns(_at=exact), pl.col("_at")
    spread = (at.max() - at.min()).over("index", "entry", "who", "market", "made_at")
    twice = at.is_not_null() & (spread > timedelta(microseconds=SAME_START))
    return unlinked(rows, twice, SEVERAL_TIMES).drop("_at")


def without_repeats(rows: pl.DataFrame, *same: str) -> pl.DataFrame:
    """Drop a row that fits both games of a day, if another version of its sheet has it with its number."""
    unsure = pl.col("game").is_null() & (pl.col("reason") == SEVERAL_GAMES).fill_null(False)
    if not rows.select(unsure.any()).item():
        return rows
    numbered = pl.col("game").cat.starts_with("~") & pl.col("index").is_not_null()
    return rows.filter(~(unsure & numbered.any().over(*FIXTURE, *same)))
