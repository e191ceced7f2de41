"""A layout set against a file's headers: which cells feed which table. No cell is read here."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, product

from harness.model.markets import HEAD_TO_HEAD, MARKETS, SIDES, market_named, own_name
from harness.model.sides import NO_SIDES
from harness.reading.files.sheet import key
from harness.reading.layouts.columns import (
    EVENT_COLUMNS,
    GAME_COLUMNS,
    NUMBERS,
    OUR_COLUMNS,
    PROJECTED,
    QUESTION,
    TAKES,
    WIDE,
    WIDE_LINES,
    WINNER_LOSER,
    Wide,
    pair_among,
    sided,
)
from harness.reading.layouts.layout import Layout, Rows, split_names

# The columns that state a forecast, where it is not a pick.
STATED = ("prob", "fair_price", "predicted")
# The columns that say nothing about the wide ones beside them.
_OF_A_LONG_ROW = {*QUESTION, *STATED, *NUMBERS, "price", "stake"} - {"period"}
# What `two_rows` makes of a header under its `lines`.
LINES = ("spread", "total")
# Headers that need no mapping, though they are not quite our names.
_SEASON = {"season": ["season", "year"]}
_PERIOD = {"period": ["half", "game period", "bet period", "market period", "period name"]}
# Of each group, a table needs one column. A row's game, league and forecaster may come from elsewhere.
_NEEDS = {
    "forecasts": ["market", "outcome predicted"],
    "prices": ["book", "market", "outcome", "price", "quoted_at"],
    "results": ["home_score winner status", "away_score winner status"],
    "stats": ["market", "value played"],
    "settlements": ["market", "outcome", "result"],
    "aliases": ["alias", "name"],
}
_LINES_NEED = ["book", "market", "quoted_at"]


@dataclass(frozen=True)
class Cells:
    """Where a column comes from: one header, or several to be joined."""

    headers: tuple[str, ...]
    negated: bool = False
    # Whether the headers after the first are taken from it.
    difference: bool = False


# Each of our columns, from the file's cells or as a fixed text.
Sources = dict[str, Cells | str]


@dataclass(frozen=True)
class TablePlan:
    table: str
    sources: Sources
    # The entry that spreads a wide row into this part. A long file has none.
    rows: Rows | None = None
    # Whether its line is the book's own even where the price is blank.
    own_line: bool = True

    @property
    def only_lines(self) -> bool:
        return self.table == "prices" and "price" not in self.sources and bool(_line_of(self.sources))


@dataclass
class Plan:
    layout: Layout
    sources: Sources
    parts: list[TablePlan] = field(default_factory=list)
    # Why the file cannot be read this way.
    lacks: list[str] = field(default_factory=list)

    def explained(self) -> set[str]:
        """The headers that are read, or that the layout accounts for on every row."""
        layout = self.layout
        named = [self.sources.get(column) for column in (*GAME_COLUMNS, *EVENT_COLUMNS, "game_number")]
        sources = [*named, *(source for part in self.parts for source in part.sources.values())]
        tested = [layout.visiting, *(test for rows in layout.rows for test in (rows.when, rows.unless))]
        others = chain(layout.split, layout.keep, layout.ignore, *filter(None, tested))
        read = {name for each in sources if isinstance(each, Cells) for name in each.headers}
        if pairs := layout.two_rows:
            read |= {name.removeprefix(f"{side}_") for name in read for side in SIDES}
            others = chain(others, pairs.home, pairs.away, pairs.lines)
        return {*map(key, others), *read}

    def of_both_rows(self) -> list[str]:
        """The headers that name a game but not its teams, on which its two rows must agree."""
        named = (self.sources.get(column) for column in ("game", "league", "start"))
        return [name for each in named if isinstance(each, Cells) for name in each.headers]

    def used(self) -> set[str]:
        return {*self.explained(), *map(key, chain(*self.layout.leave_out.values()))}


def _line_of(sources: Sources) -> Cells | None:
    return next(
        (line for name in ("line", "home_line") if isinstance(line := sources.get(name), Cells)), None
    )


def _find(choices: list[str], headers: Collection[str]) -> Cells | None:
    for choice in choices:
        readings = [
            Cells((choice,)),
            Cells(tuple(choice.split(" + "))),
            Cells(tuple(choice.split(" - ")), difference=True),
            Cells((choice.removeprefix("-"),), negated=True),
        ]
        for cells in readings:
            if all(key(name) in headers for name in cells.headers):
                return replace(cells, headers=tuple(map(key, cells.headers)))
    return None


def _found(columns: Mapping[str, list[str]], headers: Collection[str]) -> Sources:
    return {ours: cells for ours, choices in columns.items() if (cells := _find(choices, headers))}


def split_header(header: str, column: str) -> str:
    """The working name of one piece of a split header."""
    return f"{key(header)} {column}"


def _with_made(layout: Layout, headers: Collection[str]) -> set[str]:
    """The file's headers, and those that the layout makes."""
    made = {*headers, *map(key, layout.repeat)}
    if layout.two_rows:
        made |= {f"{side}_{header}" for side in SIDES for header in headers}
        made |= {
            f"{key(each)}_{part}" for each in layout.two_rows.lines if key(each) in headers for part in LINES
        }
    return made


def absent(layout: Layout, headers: Collection[str]) -> list[str]:
    """The headers that the layout needs and the file does not have. A choice of "" needs none."""
    needed = [
        *layout.columns.values(),
        *([header] for header in (*layout.split, *layout.headers, *(layout.visiting or ()))),
        *([kind] for kind in layout.tally.values() if isinstance(kind, str)),
    ]
    if layout.two_rows:
        needed += [[header] for header in layout.two_rows.home | layout.two_rows.away]
    headers = _with_made(layout, headers)
    return [choices[0] for choices in needed if "" not in choices and not _find(choices, headers)]


def _repeats(rows: Rows, shared: Sources, headers: Collection[str]) -> Iterator[TablePlan]:
    for words in product(*rows.each.values()):
        chosen = dict(zip(rows.each, words, strict=True))
        columns = dict(rows.columns)
        for name, word in chosen.items():
            texts, slot = rows.each[name][word], f"{{{name}}}"
            columns = {
                ours: list(dict.fromkeys(choice.replace(slot, text) for choice in choices for text in texts))
                for ours, choices in columns.items()
            }
        found = _found(columns, headers)
        if all(ours in found or "" in choices for ours, choices in columns.items()):
            yield TablePlan(rows.table, shared | found | rows.fixed | chosen, rows)


def _asked(wide: Wide, sources: Sources) -> Sources:
    """The question that a wide column answers."""
    asked: Sources = {"market": wide.market, **({"outcome": wide.outcome} if wide.outcome else {})}
    stated = sources.get("market")
    if wide.market == HEAD_TO_HEAD and isinstance(stated, str):
        return asked | ({"market": stated} if market_named(own_name(stated)).quantity == "winner" else {})
    if wide.line and wide.line[0] in sources:
        return asked | {wide.line[1]: sources[wide.line[0]]}
    market = market_named(wide.market)
    if wide.line and market.line == "threshold" and not market.period:
        # Over and under with a plain line: a row a prop.
        return asked | {name: sources[name] for name in ("market", "subject", "line") if name in sources}
    return asked


def _projected(sources: Sources) -> Sources:
    """Each side's projected score gives a margin and a total, unless the file states its own."""
    home, away = (sources.get(name) for name in PROJECTED)
    if not (isinstance(home, Cells) and isinstance(away, Cells)):
        return {}
    both = (*home.headers, *away.headers)
    margin: Sources = {"predicted_margin": Cells(both, difference=True)}
    return {"predicted_total": Cells(both), **({} if "predicted_home_line" in sources else margin)}


def _wide(sources: Sources) -> Iterator[TablePlan]:
    shared = {name: source for name, source in sources.items() if name not in _OF_A_LONG_ROW}
    sources = _projected(sources) | sources
    for name, wide in WIDE.items():
        if cells := sources.get(name):
            if wide.negated and isinstance(cells, Cells):
                cells = replace(cells, negated=not cells.negated)
            rows = Rows.model_validate({"table": wide.table})
            yield TablePlan(wide.table, shared | _asked(wide, sources) | {wide.column: cells}, rows)


def _bare_lines(sources: Sources, parts: list[TablePlan]) -> Iterator[TablePlan]:
    """A column of lines that has no column of prices is still a book's, if the file says whose and when."""
    priced = [part for part in parts if part.table == "prices"]
    if not sources.keys() >= {"book", "quoted_at"} or any(not part.rows for part in priced):
        return
    rows = Rows.model_validate({"table": "prices"})
    if not priced and _has_long_lines(sources):
        yield TablePlan("prices", sources, rows if parts else None)
        return
    taken = [_line_of(part.sources) for part in priced]
    shared = {name: source for name, source in sources.items() if name not in _OF_A_LONG_ROW}
    for wide in WIDE.values():
        line = wide.line and sources.get(wide.line[0])
        if wide.table == "prices" and isinstance(line, Cells) and line not in taken:
            yield TablePlan("prices", shared | _asked(wide, sources), rows)


def _has_long_lines(names: Collection[str]) -> bool:
    return "market" in names and ("line" in names or ("home_line" in names and "outcome" in names))


def _long(sources: Sources, wide: list[TablePlan], forecaster_given: bool) -> Iterator[TablePlan]:
    """A table that wide columns give is not read from long ones too, but numbers go beside any forecast."""
    given = {part.table for part in wide if "predicted" not in part.sources}
    for table in _long_tables(sources, forecaster_given):
        if table not in given:
            yield TablePlan(table, sources)
        elif table == "forecasts" and {"predicted", "market"} <= sources.keys():
            own = {"outcome", "prob", "fair_price", "price", "stake"}
            numbers = {name: source for name, source in sources.items() if name not in own}
            yield TablePlan(table, numbers, Rows.model_validate({"table": table}))


def _long_tables(names: Collection[str], forecaster_given: bool) -> list[str]:
    """The tables that these columns set out to be, whether or not they are complete."""
    asks = "market" in names or "outcome" in names
    signs = {
        "forecasts": "prob" in names
        or ("market" in names and "predicted" in names)
        or ("outcome" in names and any(name in names for name in ("forecaster", "confidence", "fair_price"))),
        "prices": "price" in names and ("quoted_at" in names or ("book" in names and "prob" not in names)),
        "results": any(name in names for name in ("home_score", "away_score", "winner")),
        "stats": "market" in names and ("value" in names or "played" in names) and "outcome" not in names,
        "settlements": "outcome" in names and "result" in names,
        "aliases": "alias" in names,
    }
    if "quoted_at" not in names and signs["forecasts"]:
        signs["prices"] = False
    if "outcome" in names and not any(signs[table] for table in ("forecasts", "prices", "settlements")):
        quoted = "book" in names and "quoted_at" in names and _has_long_lines(names)
        signs["forecasts"] = forecaster_given or not ("price" in names or quoted)
        signs["prices"] = not forecaster_given and "price" in names
    signs["results"] |= "status" in names and not asks
    return [table for table, sign in signs.items() if sign]


def _lacks(plan: Plan) -> Iterator[str]:
    tables = {part.table for part in plan.parts}
    for part in plan.parts:
        market = part.sources.get("market")
        lined = market in MARKETS and MARKETS[market].line and "predicted" not in part.sources
        needs = _LINES_NEED if part.only_lines else _NEEDS[part.table] + ["line home_line"] * bool(lined)
        if missing := [each.split()[0] for each in needs if not part.sources.keys() & each.split()]:
            yield f"As {part.table}, it lacks {_listing(missing)}."
    scheduled = "start" in plan.sources and not plan.sources.keys() & {
        "market",
        "price",
        "book",
        "forecaster",
    }
    if not tables and not scheduled:
        unsaid = [name for name in ("book", "quoted_at") if name not in plan.sources]
        if unsaid and (plan.sources.keys() & WIDE_LINES or _has_long_lines(plan.sources)):
            yield f"As a book's lines, it lacks {_listing(unsaid)}."
        elif plan.sources.keys() & {"market", "price", "book", "forecaster"}:
            yield "It names no outcomes or values."
    if "stats" in tables and "forecasts" not in tables and plan.sources.keys() & {"forecaster", *NUMBERS}:
        yield "`value` is what happened. A forecast of a number goes under `predicted`."
    if len(projected := plan.sources.keys() & PROJECTED) == 1:
        yield f"It has `{projected.pop()}`, and lacks the other side's."
    by_side = any(name.startswith(("home_", "away_", "predicted_")) for name in plan.sources)
    if plan.layout.visiting and (by_side or plan.layout.rows):
        yield "`visiting` swaps only the teams, so it cannot go with `rows` or a column such as `home_score`."
    teamless = "start" in plan.sources and not plan.sources.keys() & {"home", "away"}
    named = (tables or teamless) and "game" in plan.sources
    missing = [column for column in ("start", "home", "away") if column not in plan.sources]
    if missing and not named and tables != {"aliases"}:
        yield f"To name each row's game, it lacks {'`game`, or ' * bool(tables)}{_listing(missing)}."


def _listing(columns: list[str]) -> str:
    return ", ".join(f"`{column}`" for column in columns)


def _without_sides(sources: Sources, spare: Sources) -> Sources:
    """Two entrants stand as `home` and `away`, in the file's order until their rows are read."""
    named = spare | sources
    pair = pair_among(named)
    renamed = {ours: source for name, source in named.items() if pair and (ours := sided(name, pair))}
    # Beside an id alone, a loser's name adds nothing.
    if pair == WINNER_LOSER and "start" not in sources and len(renamed) == len(pair):
        renamed = {}
    sources = renamed | sources
    sorted_by_result = "winner" in sources and sources["winner"] in (sources.get("home"), sources.get("away"))
    return sources | {"sides": NO_SIDES} if renamed or sorted_by_result else sources


def _sources(layout: Layout, headers: Collection[str]) -> Sources:
    mapped = _found(layout.columns, headers)
    for header, patterns in layout.split.items():
        mapped |= {name: Cells((split_header(header, name),)) for name in split_names(patterns[0])}
    taken = {*map(key, [*layout.split, *layout.keep, *layout.ignore]), *layout.columns}
    taken |= {name for cells in mapped.values() if isinstance(cells, Cells) for name in cells.headers}
    # A header that is one of our names needs no mapping, unless `rows` spells everything out.
    spare: Sources = {name: Cells((name,)) for name in headers if name not in taken and not layout.rows}
    own = {name: source for name, source in spare.items() if name in OUR_COLUMNS}
    also = _found(_SEASON, headers) | _found(_PERIOD, spare)
    stated: Sources = {"sides": layout.sides} if layout.sides else {}
    return _without_sides({**also, **stated, **layout.fixed, **own, **mapped}, spare)


def _has_own_line(part: TablePlan, parts: list[TablePlan]) -> bool:
    """A line that the layout fixes, or that several books share, is a book's only where it gives a price."""
    line, book = _line_of(part.sources), part.sources.get("book")
    rivals = (each for each in parts if each.table == "prices" and each.sources.get("book") != book)
    if line is None:
        return not part.sources.keys() & {"line", "home_line"}
    return all(_line_of(each.sources) != line for each in rivals)


def make_plan(layout: Layout, headers: Collection[str], forecaster_given: bool) -> Plan:
    missing, headers = absent(layout, headers), _with_made(layout, headers)
    plan = Plan(layout, _sources(layout, headers))
    parts = [part for rows in layout.rows for part in _repeats(rows, plan.sources, headers)]
    if not layout.rows:
        parts = list(_wide(plan.sources))
        parts += list(_long(plan.sources, parts, forecaster_given or bool(layout.forecaster)))
        parts += list(_bare_lines(plan.sources, parts))
    for part in parts:
        # Without a number, `sample` or `quantile` is somebody's own column.
        taken = set(TAKES[part.table]) - set(() if "predicted" in part.sources else NUMBERS)
        sources = {name: source for name, source in part.sources.items() if name in taken}
        plan.parts.append(TablePlan(part.table, sources, part.rows, _has_own_line(part, parts)))
    plan.lacks = [f"It has no header `{header}`." for header in missing]
    plan.lacks = plan.lacks or list(dict.fromkeys(_lacks(plan)))
    return plan
