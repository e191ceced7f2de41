"""Puts linked rows in their game's own terms: which side, which entrant, which player."""

import polars as pl

from harness.matching.games import LATE_ALIAS, NO_HOME_SIDE, UNKNOWN_SIDE, Game
from harness.matching.schedule import Schedule
from harness.model.market_rows import IN_FIELD, TURNED_LINE, among
from harness.model.markets import OVER_UNDER, SIDES, THREE_WAY, YES_NO
from harness.model.sides import OTHER_SIDE, SIDE_WORDS

_FIXED = [*THREE_WAY, *OVER_UNDER, *YES_NO]
_SCORELINE = r"^(\d+)-(\d+)$"


def as_questions(rows: pl.DataFrame, schedule: Schedule) -> pl.DataFrame:
    """Linked rows with each question in one form: a handicap is always the home side's."""
    margin = among(lambda market: market.quantity == "margin" and market.numbers)
    rows = with_players(with_sides(rows, "outcome", IN_FIELD, margin, schedule), schedule)
    lineless = among(lambda market: not market.line)
    # Adding zero makes one line of 0 and -0.
    return rows.with_columns(line=pl.when(lineless).then(None).otherwise(TURNED_LINE + 0.0))


def with_sides(
    rows: pl.DataFrame, column: str, in_field: pl.Expr, from_home: pl.Expr, schedule: Schedule
) -> pl.DataFrame:
    """Make `column` a side of the row's game. In a field it stays as written, and `entrant` is its key.

    `from_home` marks rows whose numbers are told from a home side. A row that fits no side gets a `reason`.
    """
    if not rows.select(in_field.any()).item():
        return _sided(rows, column, from_home, schedule).with_columns(entrant=pl.lit(None, pl.Categorical))
    names = rows.select(pl.when(in_field).then(column)).to_series()
    keys, late = _keys(rows, names, schedule)
    others = _sided(rows.with_columns(pl.when(~in_field).then(column)), column, from_home, schedule)
    return others.with_columns(pl.coalesce(column, names), entrant=keys, late=pl.max_horizontal("late", late))


def _sided(rows: pl.DataFrame, column: str, from_home: pl.Expr, schedule: Schedule) -> pl.DataFrame:
    kind, given = rows.schema[column], pl.col(column).cast(pl.String)
    words = rows[column].unique().drop_nulls().cast(pl.String)
    names = words.filter(~words.is_in(_FIXED) & ~words.str.contains(_SCORELINE))
    rows = rows.with_columns(_side=pl.lit(None, kind))
    if len(names):
        rows = _with_named_sides(rows, column, names, schedule)
    if rows["swapped"].has_nulls():
        unsure = pl.col("swapped").is_null() & (
            from_home | given.is_in(SIDES) | given.str.contains(_SCORELINE)
        )
        reason = pl.coalesce("reason", pl.when(unsure).then(pl.lit(NO_HOME_SIDE, pl.Categorical)))
        rows = rows.with_columns(reason=reason, swapped=pl.col("swapped").fill_null(False))
    if rows["swapped"].any():
        mirrored = given.replace(OTHER_SIDE).str.replace(_SCORELINE, "$2-$1")
        rows = rows.with_columns(pl.when("swapped").then(mirrored).otherwise(given).cast(kind).alias(column))
    return (rows.with_columns(pl.coalesce("_side", column).alias(column)) if len(names) else rows).drop(
        "_side"
    )


def _with_named_sides(rows: pl.DataFrame, column: str, names: pl.Series, schedule: Schedule) -> pl.DataFrame:
    """`_side` where a row names a team. A winner such as `H` that names none becomes the word that it is."""
    named = rows.filter(pl.col(column).is_in(names.to_list())).select("index", column).drop_nulls().unique()
    found = []
    for index, name in named.iter_rows():
        side, late = _side(schedule, schedule.games[index], name)
        word = SIDE_WORDS.get(name.lower()) if column == "winner" and not side else None
        found.append((side, word, None if side or word else UNKNOWN_SIDE, late))
    schema = dict.fromkeys(["_side", "_word", "_reason"], pl.Categorical) | {"_late": pl.Int8}
    meanings = named.hstack(pl.DataFrame(found, schema=schema, orient="row"))
    return (
        rows.drop("_side")
        .join(meanings, on=["index", column], how="left", maintain_order="left")
        .with_columns(
            pl.coalesce("_word", column).alias(column),
            reason=pl.coalesce("reason", "_reason"),
            late=pl.max_horizontal("late", "_late"),
        )
        .drop("_word", "_reason", "_late")
    )


def _side(schedule: Schedule, game: Game, name: str) -> tuple[str | None, int]:
    teams = schedule.teams
    for hindsight in teams.passes(game.fixture):
        keys = teams.sides(game.fixture, hindsight)
        if len(set(keys)) == 2 and (key := teams.key(game.fixture, name, hindsight)) in keys:
            return SIDES[keys.index(key)], LATE_ALIAS * hindsight
    return None, 0


def with_players(rows: pl.DataFrame, schedule: Schedule) -> pl.DataFrame:
    """Add `player`: the key of each row's subject, or an empty text where it has none."""
    keys, late = _keys(rows, rows["subject"], schedule)
    return rows.with_columns(player=keys.fill_null(""), late=pl.max_horizontal("late", late))


def _keys(rows: pl.DataFrame, names: pl.Series, schedule: Schedule) -> tuple[pl.Series, pl.Series]:
    """The key of each row's player or entrant, and whether an alias sealed after the start gave it."""
    keys = pl.DataFrame({"like": schedule.same_aliases.gather(rows["index"]), "name": names})
    named = keys.unique().drop_nulls()
    players = [_player(schedule, schedule.games[index], name) for index, name in named.iter_rows()]
    found = pl.DataFrame(players, schema={"key": pl.Categorical, "late": pl.Int8}, orient="row")
    each = keys.join(named.hstack(found), on=keys.columns, how="left", maintain_order="left")
    return each["key"], each["late"]


def _player(schedule: Schedule, game: Game, name: str) -> tuple[str, int]:
    at = schedule.teams.as_of(game.fixture)
    meaning = schedule.teams.names.player(game.fixture.league, name, at)
    return meaning.key, LATE_ALIAS if meaning.sealed >= at else 0
