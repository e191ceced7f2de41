"""The game that each row names, and the games table that those rows add up to."""

import re

import polars as pl

from harness.model.instants import DAY, start_of
from harness.model.names import fold
from harness.model.sides import NO_SIDES, undecided
from harness.model.tables import FIXTURE
from harness.reading.cells import CELL, Unreadable, derive, distinct, parse, rewritten
from harness.reading.layouts.columns import EVENT_COLUMNS, GAME_COLUMNS, NUMBERS, QUESTION
from harness.reading.layouts.conditions import holds
from harness.reading.layouts.plan import Plan
from harness.reading.layouts.reshape import ours
from harness.reading.problems import BAD, LINE, TURNED, Findings
from harness.reading.validate.conflicts import reject_differing
from harness.reading.validate.context import Context, given
from harness.reading.values import spellings
from harness.reading.values.dates import read_starts

# In a file with a row a game, rows that differ in one of these are about the same game.
_VIEWS = ("forecaster", "made_at", "book", "quoted_at", "status", *QUESTION, *NUMBERS)
# The two entrants in the order of their file.
AS_FILED = (
    pl.when(pl.col(TURNED)).then("away").otherwise("home").alias("home"),
    pl.when(pl.col(TURNED)).then("home").otherwise("away").alias("away"),
)


def _slug(cell: str) -> str:
    return "-".join(re.findall(r"\w+", cell.lower()))


def _in_order(games: pl.DataFrame, cells: pl.DataFrame, plan: Plan) -> pl.Series:
    """In a file with a row a game: each row's place among any others with its teams and start."""
    home, away = (pl.col(side).to_physical() for side in ("home", "away"))
    meeting = pl.struct(
        "league", "start", one=pl.min_horizontal(home, away), other=pl.max_horizontal(home, away)
    )
    if not games.select(meeting.is_duplicated().any()).item():
        return games.select(pl.repeat(None, pl.len(), dtype=pl.UInt32)).to_series()
    views = ours(cells, (*_VIEWS, "game_number"), plan.sources, plan.layout).drop(LINE, BAD)
    # A row that is there twice is one game, except in a schedule, where a doubleheader looks so.
    copy = cells.select(
        pl.min(LINE).over(pl.struct(pl.exclude(LINE, BAD))) if plan.parts else LINE
    ).to_series()
    order = pl.struct(pl.col("game_number").cast(pl.String), "copy")
    nth = order.rank("dense").over(*FIXTURE, *_VIEWS)
    placed = (
        games.hstack(views)
        .with_columns(copy=copy)
        .with_columns(nth=nth, turned=home.n_unique().over(meeting) > 1)
    )
    # Each side is host once in some doubleheaders. If that is so of most rows, the file has a row a team.
    turned = pl.col("turned") & (pl.col("turned").mean() < 0.5) & pl.col("sides").ne_missing(NO_SIDES)
    return placed.select(pl.when(turned | (pl.max("nth").over(FIXTURE) > 1)).then("nth")).to_series()


def _left_over(number: pl.Expr) -> pl.Expr:
    """A row numbered 0 beside one game of a doubleheader is the other game."""
    taken = number.filter(number > 0)
    return pl.when(taken.n_unique() == 1).then(3 - taken.max()).otherwise(0).over(FIXTURE)


def _numbered(
    games: pl.DataFrame, cells: pl.DataFrame, plan: Plan, by_order: bool, context: Context
) -> pl.DataFrame:
    """Give ids to games that only a number, or the file's order, tells from another on the same date."""
    start = pl.col("start").cast(pl.String)
    dated = games.select(pl.col("game").is_null() & ~start.str.ends_with("Z")).to_series()
    if not dated.any():
        return games
    stated_numbers = ours(cells, ["game_number"], plan.sources, plan.layout)["game_number"].cast(pl.String)
    games, number = games.with_columns(number=stated_numbers.cast(pl.Int8, strict=False)), pl.col("number")
    if not context.as_written:
        games = games.with_columns(number=pl.when(number == 0).then(_left_over(number)).otherwise(number))
    first_of_two = pl.when(number == 1, number.max().over(FIXTURE) == 2).then(pl.lit("of2"))
    usable = set(distinct(stated_numbers)) <= {"0", "1", "2"}
    stated = pl.when(usable & (number > 0)).then(
        pl.concat_str(pl.lit("game"), number, first_of_two, ignore_nulls=True)
    )
    nth = pl.lit(_in_order(games.with_columns(AS_FILED), cells, plan) if by_order else None).cast(pl.String)
    # In other sports, the same teams twice on a date are one game given twice.
    once = [league for league in distinct(games["league"]) if context.sport(league) not in (None, "baseball")]
    nth = pl.when(~pl.col("league").is_in(once)).then(nth)
    guessed = games.filter(dated, stated.is_null(), nth.is_not_null())
    context.findings.note(guessed, "The same teams and start again", "rows read as separate games")
    league, home, away = (
        pl.lit(rewritten(games[name], _slug).cast(pl.String)) for name in ("league", "home", "away")
    )
    made = pl.format("~{}-{}-{}-at-{}-{}", league, start.str.head(10), away, home, pl.coalesce(stated, nth))
    return games.with_columns(game=pl.when(dated).then(made.cast(CELL)).otherwise("game")).drop("number")


def _out_of_order(home: str | None, away: str | None, sides: str | None) -> tuple[bool]:
    return (bool(sides == NO_SIDES and home and away and (fold(home), home) > (fold(away), away)),)


def _in_alphabetical_order(games: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """With no home side, a file's order may tell the result, as when the winner comes first."""
    if not games["sides"].count():
        return games.with_columns(pl.lit(False).alias(TURNED))
    games = parse(games, "sides", spellings.bare, CELL, findings)
    games = derive(
        games, games.select("home", "away", "sides"), _out_of_order, {TURNED: pl.Boolean()}, findings
    )
    return games.with_columns(AS_FILED)


def _ends_in_time(start: str | None, end: str | None) -> tuple[str | None]:
    if start and end:
        last = start_of(end)
        if last.at + (DAY if last.day else 0) < start_of(start).at:
            raise Unreadable("The end is before the start.", "Mend one.")
    return (end,)


def _require_names(games: pl.DataFrame, plan: Plan, context: Context) -> pl.DataFrame:
    tables = {part.table for part in plan.parts}
    if tables == {"aliases"}:
        return context.require(games, ["league"])
    if tables and not games["start"].count():
        return context.require(games, ["game"] if "game" in plan.sources else FIXTURE)
    if "home" not in plan.sources and "away" not in plan.sources:
        return context.require(games, ["game", *([] if tables else ["league", "start"])])
    # A schedule's rows need a league and a start, and both teams or neither. Elsewhere an id will do.
    sound, named = ~pl.col(BAD), given("game")
    return context.require(
        context.require(games, ["league", "start"], (~named | (not tables)) & sound),
        ["home", "away"],
        (~named | (given("home", "away") & (not tables))) & sound,
    )


def name_games(
    cells: pl.DataFrame, plan: Plan, own: bool, context: Context
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The cells that remain, and for each of their rows the five columns that name its game."""
    findings, tables = context.findings, {part.table for part in plan.parts}
    games = ours(cells, (*GAME_COLUMNS, *EVENT_COLUMNS), plan.sources, plan.layout)
    if plan.layout.visiting:
        swap = pl.when(cells.select(holds(plan.layout.visiting, cells)).to_series())
        games = games.with_columns(
            home=swap.then("away").otherwise("home"), away=swap.then("home").otherwise("away")
        )
    unknown = [team for side in ("home", "away") for team in distinct(games[side]) if undecided(team)]
    waiting = games.select(pl.col("home").is_in(unknown) | pl.col("away").is_in(unknown)).to_series()
    if waiting.any():
        games = findings.leave_out(games, pl.lit(waiting), "Teams to be decided")
        cells = cells.filter(~waiting.fill_null(False))
    games = _require_names(context.filled(games, "league"), plan, context)
    games = parse(games, "game", spellings.game_id, CELL, findings)
    games = parse(games, "league", spellings.bare, CELL, findings)
    for side in ("home", "away"):
        games = parse(games, side, str, CELL, findings)
    games = _in_alphabetical_order(games, findings)
    for column in ("start", "end"):
        games = read_starts(games, column, context.calendar, findings)
    if games["end"].count():
        games = derive(games, games.select("start", "end"), _ends_in_time, {"end": CELL}, findings)
    same = pl.format("`{}` is both home and away.", "home")
    games = findings.reject(games, pl.col("home") == pl.col("away"), same, "Name both teams.")
    row_a_game = all(part.rows or part.table == "results" for part in plan.parts)
    # Our own results table never has two finals for one game.
    plain_results = own and tables == {"results"}
    if games["game"].has_nulls():
        games = _numbered(games, cells, plan, row_a_game and not plain_results, context)
    return cells, games


def _with_extras(rows: pl.DataFrame, extras: list[pl.Series]) -> pl.DataFrame:
    """Add the further columns that have one value for each game."""
    both = rows.hstack(extras)
    names = [column.name for column in extras]
    spread = both.group_by(GAME_COLUMNS).agg(pl.nth(range(rows.width, both.width)).drop_nulls().n_unique())
    return both.drop(name for name in names if (spread[name] > 1).any())


def games_table(
    games: pl.DataFrame, extras: list[pl.Series], plan: Plan, postponed: pl.Series, findings: Findings
) -> pl.DataFrame:
    """Each game once for each start that it is given, a postponed start first."""
    tables = {part.table for part in plan.parts}
    schedule = not tables or bool(tables & {"results", "prices"})
    games = games.drop(TURNED, *(name for name in EVENT_COLUMNS if not games[name].count()))
    if not plan.layout.games or not any(games[name].count() for name in ("start", "home", "away")):
        return games.clear()
    rows = _with_extras(games, extras) if extras else games
    has_id = pl.col("game").is_not_null() & ~pl.col("game").cat.starts_with("~")
    rows = rows.filter(~pl.col(BAD) & (has_id | schedule))
    first = pl.exclude(GAME_COLUMNS).drop_nulls().first()
    rows = rows.group_by(GAME_COLUMNS, maintain_order=True).agg(first)
    incomplete = ~given("league") | ~given("start") | (given("home") != given("away"))
    findings.note(rows.filter(incomplete), "No league, start or team", "games not added to the games table")
    rows = rows.filter(~incomplete)
    named, same = pl.col("game").is_not_null(), [pl.col("league", "game")]
    # A row that gives only the id and start adds nothing to one that has the teams.
    rows = rows.filter(given("home") | ~given("home").any().over("league", "game"))
    fix = "Keep the right row, or give each game an id of its own."
    rows = reject_differing(rows, named, same, ["home", "away"], "other teams for this game", fix, findings)
    if not tables:
        rows = reject_differing(rows, named, same, ["start"], "another start for this game", fix, findings)
    return rows.sort(~pl.col(LINE).is_in(postponed.implode()), maintain_order=True)
