"""Puts rows from any source in terms of the schedule: which game, which side, which player."""

from datetime import timedelta
from typing import Any

import polars as pl

from harness.matching.games import (
    LATE_ALIAS,
    LATE_LISTING,
    NO_GAME,
    SEVERAL_TIMES,
    UNKNOWN_ID,
    UNKNOWN_LEAGUE,
    UNKNOWN_SIDE,
    Fixture,
    Game,
    Link,
    number_in,
)
from harness.matching.schedule import Schedule
from harness.matching.sealed import Sealed
from harness.model.instants import DRIFTED, NEXT_DAY, SAME, SAME_START, start_of
from harness.model.markets import markets_where
from harness.model.tables import REFERENCE, naming_columns

OTHER_LEAGUE = Link(None)

_ONE_START = timedelta(microseconds=SAME_START)
_FIXED = ["home", "away", "draw", "over", "under", "yes", "no"]
_LINKS = {
    "index": pl.Int32,
    "swapped": pl.Boolean,
    "reason": pl.Categorical,
    "late": pl.Int8,
    "closeness": pl.Int8,
}


def links(references: pl.DataFrame, schedule: Schedule, sealed: Sealed, table: str) -> pl.DataFrame:
    """Each reference with its game's `index`, `swapped`, and any `reason` or `late` cause."""
    given = references.rows()
    timed = table == "forecasts" or (table == "prices" and not sealed.terms.protocol.uses_an_archive)
    as_it_stood = sealed.terms.without_overrides and timed
    link_of = (
        _link_as_it_stood
        if as_it_stood
        else _link_by_either_team
        if sealed.terms.without_overrides
        else _link
    )
    found = [link_of(schedule, sealed, *row) for row in given]
    # A row a day away from a game that its own source names exactly means the teams' next game.
    taken = {(link.game, row[3:]) for link, row in zip(found, given, strict=True) if link.closeness == SAME}
    for number, link in enumerate(found):
        if (
            link.game
            and link.closeness == NEXT_DAY
            and (link.game, given[number][3:]) in taken
            and not as_it_stood
        ):
            found[number] = Link(None, reason=NO_GAME)
    values = [
        (link.game and link.game.index, link.swapped, link.reason, link.late, link.closeness)
        for link in found
    ]
    return references.hstack(pl.DataFrame(values, schema=_LINKS, orient="row"))


def _link(schedule: Schedule, sealed: Sealed, game: str | None, league: str | None, *rest: Any) -> Link:
    start, home, away = rest
    if game and (link := schedule.by_id.get(game)):
        return (
            schedule.orient(link, home, away)
            if home and away and link.game and link.game.fixture.home
            else link
        )
    if game and game in schedule.foreign_ids:
        return OTHER_LEAGUE
    key = sealed.league(league) if league else None
    if not (league and key and all(rest)):
        return Link(None, reason=UNKNOWN_ID) if key is None or key in sealed.leagues else OTHER_LEAGUE
    fixture = Fixture(key, start_of(start), home, away)
    if key not in sealed.leagues:
        ours = (schedule.find(fixture._replace(league=own)).game for own in sealed.leagues)
        return (
            Link(None, reason=UNKNOWN_LEAGUE)
            if key not in sealed.listed_leagues and any(ours)
            else OTHER_LEAGUE
        )
    listed = None if number_in(game) else schedule.by_fixture.get(fixture)
    link = listed if listed and listed.game else schedule.find(fixture, number_in(game))
    if listed and not listed.game and link.closeness == DRIFTED:
        # The schedule took this time for another game of the same teams.
        return listed
    late = link.game and schedule.forward and sealed.joined(league) >= link.game.due
    if late and sealed.terms.without_overrides:
        return Link(None, reason=NO_GAME)
    return link._replace(late=max(link.late, LATE_ALIAS)) if late else link


def _link_by_either_team(schedule: Schedule, sealed: Sealed, *reference: Any) -> Link:
    """Where one team and the start name the game and its sides, a late alias for the other can only agree."""
    link = _link(schedule, sealed, *reference)
    _, league, start, home, away = reference
    if (
        (link.game and link.game.foreseen)
        or not all(reference[1:])
        or sealed.league(league) not in sealed.leagues
    ):
        return link
    fixture = Fixture(sealed.league(league), start_of(start), home, away)

    def teams(of: Fixture) -> list[str]:
        return [sealed.every_name.meaning(of.league, team, of.start.at).key for team in (of.home, of.away)]

    near = (fit for team in (home, away) for fit in schedule.near(fixture, team))
    games = {fit.game for fit in near if fit.closeness == SAME and fit.game.foreseen}
    if len(games) == 1 and set(teams((game := games.pop()).fixture)) == set(teams(fixture)):
        return Link(game, teams(game.fixture) != teams(fixture))
    return link


def _link_as_it_stood(schedule: Schedule, sealed: Sealed, *reference: Any) -> Link:
    """The link of a row that had to be in time. A games row sealed after the start cannot redirect it."""
    link = _link(schedule, sealed, *reference)
    if link.game and link.game.foreseen and link.late != LATE_LISTING:
        return link
    game, league, start, home, away = reference
    if all(reference[1:]) and sealed.league(league) in sealed.leagues:
        fixture = Fixture(sealed.league(league), start_of(start), home, away)
        found = schedule.find(fixture, number_in(game), lambda other, _: other.foreseen)
        if found.game and found.late != LATE_LISTING and sealed.joined(league) < found.game.due:
            return found
    return Link(None, reason=NO_GAME) if link.late == LATE_LISTING else link


def linked(rows: pl.DataFrame, found: pl.DataFrame) -> pl.LazyFrame:
    """The rows whose reference is in `found`, in order, with its other columns."""
    on = naming_columns(rows) or ["game"]
    known = found.lazy().select(*on, pl.exclude(*REFERENCE))
    return rows.lazy().join(known, on=on, nulls_equal=True, maintain_order="left")


def told_apart(rows: pl.DataFrame) -> pl.DataFrame:
    """Unlink forecasts that one file gives at two times of a day, where only one game is listed."""
    if rows["start"].n_unique() < 2:
        return rows
    closeness, start, same = pl.col("closeness"), pl.col("start"), ("index", "entry", "who", "market")
    by_teams = pl.col("game").is_null() & pl.col("index").is_not_null()
    other_game = by_teams & (closeness == DRIFTED) & (closeness == SAME).any().over(same)
    moment = start.cast(pl.String).str.to_datetime("%+", time_zone="UTC", strict=False)
    exact = pl.when(by_teams & (closeness == SAME)).then(moment)
    either = exact.is_not_null() & ((exact.max() - exact.min()).over(*same, "made_at") > _ONE_START)
    reason = pl.when(other_game).then(pl.lit(NO_GAME)).when(either).then(pl.lit(SEVERAL_TIMES))
    return rows.with_columns(
        index=pl.when(reason.is_null()).then("index"),
        reason=pl.coalesce(reason.cast(pl.Categorical), "reason"),
    )


def _sided(rows: pl.DataFrame, column: str, schedule: Schedule) -> pl.DataFrame:
    """Turn team names in `column` into home or away, and undo swapped sides.

    A row whose name is neither team gets a `reason`.
    """
    kind, given = rows.schema[column], pl.col(column).cast(pl.String)
    words = rows[column].unique().drop_nulls().cast(pl.String)
    teams = words.filter(~words.is_in(_FIXED) & ~words.str.contains(r"^\d+-\d+$"))
    if rows["swapped"].any():
        mirrored = given.replace({"home": "away", "away": "home"}).str.replace(r"^(\d+)-(\d+)$", "$2-$1")
        rows = rows.with_columns(pl.when("swapped").then(mirrored).otherwise(given).cast(kind).alias(column))
    if teams.is_empty():
        return rows
    named = (
        rows.filter(given.is_in(teams.implode()), pl.col("index").is_not_null())
        .select("index", column)
        .unique()
    )
    sides = [_side(schedule, schedule.games[index], name) for index, name in named.iter_rows()]
    found = pl.DataFrame(
        sides, schema={"_side": pl.String, "_reason": pl.Categorical, "_late": pl.Int8}, orient="row"
    )
    return (
        rows.join(named.hstack(found), on=["index", column], how="left", maintain_order="left")
        .with_columns(
            pl.coalesce("_side", given).cast(kind).alias(column),
            reason=pl.coalesce("reason", "_reason"),
            late=pl.max_horizontal("late", "_late"),
        )
        .drop(found.columns)
    )


def _side(schedule: Schedule, game: Game, name: str) -> tuple[str | None, str | None, int]:
    for hindsight in schedule.passes(game.fixture):
        home, away = schedule.sides(game.fixture, hindsight)
        if home != away and (key := schedule.key(game.fixture, name, hindsight)) in (home, away):
            return "home" if key == home else "away", None, LATE_ALIAS * hindsight
    return None, UNKNOWN_SIDE, 0


def _keys(rows: pl.DataFrame, names: pl.Series, schedule: Schedule) -> tuple[pl.Series, pl.Series]:
    """The key of each row's player or entrant, and whether an alias sealed after the start gave it."""
    keys = pl.DataFrame({"like": schedule.namesakes.gather(rows["index"]), "name": names})
    named = keys.unique().drop_nulls()
    players = [_player(schedule, schedule.games[index], name) for index, name in named.iter_rows()]
    found = pl.DataFrame(players, schema={"key": pl.Categorical, "late": pl.Int8}, orient="row")
    each = keys.join(named.hstack(found), on=keys.columns, how="left", maintain_order="left")
    return each["key"], each["late"]


def _player(schedule: Schedule, game: Game, name: str) -> tuple[str, int]:
    at = schedule.as_of(game.fixture)
    meaning = schedule.names.player(game.fixture.league, name, at)
    return meaning.key, LATE_ALIAS if meaning.sealed >= at else 0


def with_players(rows: pl.DataFrame, schedule: Schedule) -> pl.DataFrame:
    """Add `player`: the key of each row's subject, or an empty text where it has none."""
    keys, late = _keys(rows, rows["subject"], schedule)
    return rows.with_columns(player=keys.fill_null(""), late=pl.max_horizontal("late", late))


def with_sides(rows: pl.DataFrame, column: str, in_field: pl.Expr, schedule: Schedule) -> pl.DataFrame:
    """Make `column` a side of the row's game. In a field it stays as written, and `entrant` is its key."""
    if not rows.select(in_field.any()).item():
        return _sided(rows, column, schedule).with_columns(entrant=pl.lit(None, pl.Categorical))
    names = rows.select(pl.when(in_field).then(column)).to_series()
    keys, late = _keys(rows, names, schedule)
    others = _sided(rows.with_columns(pl.when(~in_field).then(column)), column, schedule)
    return others.with_columns(pl.coalesce(column, names), entrant=keys, late=pl.max_horizontal("late", late))


def as_questions(rows: pl.DataFrame, schedule: Schedule) -> pl.DataFrame:
    """Linked rows with each question in one form: a handicap is always the home side's."""
    market, line = pl.col("market"), pl.col("line")
    in_field = market.is_in(markets_where(lambda m: m.quantity == "entrant"))
    rows = with_players(with_sides(rows, "outcome", in_field, schedule), schedule)
    return rows.with_columns(
        line=pl.when(market.is_in(markets_where(lambda m: not m.line)))
        .then(None)
        .when(market.is_in(markets_where(lambda m: m.line == "handicap")), pl.col("outcome") == "away")
        .then(0.0 - line)
        .otherwise(line + 0.0)
    )
