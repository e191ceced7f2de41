"""A layout set against a file's headers: which cells feed which table. No cell is read here."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, product

from harness.model.markets import HEAD_TO_HEAD
from harness.reading.files.sheet import key
from harness.reading.layouts.layout import GAME_COLUMNS, OUR_COLUMNS, SIDES, Layout, Rows, split_names

_QUESTION = ("market", "subject", "line", "home_line", "outcome")
# The columns of each table beyond those that name the game.
TAKES = {
    "forecasts": (*_QUESTION, "forecaster", "prob", "made_at", "price", "confidence", "season"),
    "prices": (*_QUESTION, "book", "price", "quoted_at"),
    "results": ("status", "home_score", "away_score", "winner"),
    "stats": ("market", "subject", "subject_id", "value", "played"),
    "settlements": (*_QUESTION, "result"),
    "aliases": ("alias", "name"),
}
# Of each group, a table needs one column. A row's game, league and forecaster may come from elsewhere.
_NEEDS = {
    "forecasts": ["market", "outcome"],
    "prices": ["book", "market", "outcome", "price", "quoted_at"],
    "results": ["home_score winner status", "away_score winner status"],
    "stats": ["market", "value played"],
    "settlements": ["market", "outcome", "result"],
    "aliases": ["alias", "name"],
}


@dataclass(frozen=True)
class Cells:
    """Where a column comes from: one header, or several to be joined."""

    headers: tuple[str, ...]
    negated: bool = False


# Each of our columns, from the file's cells or as a fixed text.
Sources = dict[str, Cells | str]


@dataclass(frozen=True)
class Part:
    table: str
    sources: Sources
    # The entry that spreads a wide row into this part. A long file has none.
    rows: Rows | None = None


@dataclass
class Plan:
    layout: Layout
    sources: Sources
    parts: list[Part] = field(default_factory=list)
    # Why the file cannot be read this way.
    lacks: list[str] = field(default_factory=list)

    def explained(self) -> set[str]:
        """The headers that are read, or that the layout accounts for on every row."""
        layout = self.layout
        named = [self.sources.get(column) for column in (*GAME_COLUMNS, "game_number")]
        sources = [*named, *(source for part in self.parts for source in part.sources.values())]
        tested = [layout.visiting, *(test for rows in layout.rows for test in (rows.when, rows.unless))]
        others = chain(layout.split, layout.keep, layout.ignore, *filter(None, tested))
        return {
            *map(key, others),
            *(name for each in sources if isinstance(each, Cells) for name in each.headers),
        }

    def used(self) -> set[str]:
        return {*self.explained(), *map(key, chain(*self.layout.leave_out.values()))}


def _find(choices: list[str], headers: Collection[str]) -> Cells | None:
    for choice in choices:
        readings = [([choice], False), (choice.split(" + "), False), ([choice.removeprefix("-")], True)]
        for names, negated in readings:
            if all(key(name) in headers for name in names):
                return Cells(tuple(map(key, names)), negated)
    return None


def _found(columns: Mapping[str, list[str]], headers: Collection[str]) -> Sources:
    return {ours: cells for ours, choices in columns.items() if (cells := _find(choices, headers))}


def split_header(header: str, column: str) -> str:
    """The working name of one piece of a split header."""
    return f"{key(header)} {column}"


def absent(layout: Layout, headers: Collection[str]) -> list[str]:
    """The headers that the layout needs and the file does not have. A choice of "" needs none."""
    needed = [
        *layout.columns.values(),
        *([header] for header in (*layout.split, *layout.headers, *(layout.visiting or ()))),
    ]
    return [choices[0] for choices in needed if "" not in choices and not _find(choices, headers)]


def _repeats(rows: Rows, shared: Sources, headers: Collection[str]) -> Iterator[Part]:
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
            yield Part(rows.table, shared | found | rows.fixed | chosen, rows)


def _wide(sources: Sources) -> Iterator[Part]:
    shared = {name: source for name, source in sources.items() if name not in (*_QUESTION, "price", "prob")}
    for (table, column, kind), (prefix, (market, outcome)) in product(
        [("forecasts", "prob", "prob"), ("prices", "price", "odds")], SIDES.items()
    ):
        if cells := sources.get(f"{prefix}_{kind}"):
            own: Sources = {column: cells, "market": market, "outcome": outcome}
            if market == HEAD_TO_HEAD:
                own["market"] = sources["market"] if sources.get("market") in ("1x2", "moneyline") else market
            elif market == "spread" and "home_line" in sources:
                own["home_line"] = sources["home_line"]
            elif market == "total" and "total_line" in sources:
                own["line"] = sources["total_line"]
            elif market == "total":
                # Over and under with a plain line: a row a prop.
                own |= {name: sources[name] for name in ("market", "subject", "line") if name in sources}
            yield Part(table, shared | own, Rows.model_validate({"table": table}))


def _long_tables(names: Collection[str], forecaster_given: bool) -> list[str]:
    """The tables that these columns set out to be, whether or not they are complete."""
    asks = "market" in names or "outcome" in names
    signs = {
        "forecasts": "prob" in names
        or ("outcome" in names and ("forecaster" in names or "confidence" in names)),
        "prices": "price" in names and ("quoted_at" in names or ("book" in names and "prob" not in names)),
        "results": any(name in names for name in ("home_score", "away_score", "winner")),
        "stats": "market" in names and ("value" in names or "played" in names) and "outcome" not in names,
        "settlements": "outcome" in names and "result" in names,
        "aliases": "alias" in names,
    }
    if "quoted_at" not in names and signs["forecasts"]:
        signs["prices"] = False
    if "outcome" in names and not any(signs[table] for table in ("forecasts", "prices", "settlements")):
        signs["forecasts" if forecaster_given or "price" not in names else "prices"] = True
    signs["results"] |= "status" in names and not asks
    return [table for table, sign in signs.items() if sign]


def _lacks(plan: Plan) -> Iterator[str]:
    tables = {part.table for part in plan.parts}
    for part in plan.parts:
        needs = _NEEDS[part.table] + ["line home_line"] * (part.sources.get("market") in ("spread", "total"))
        if missing := [each.split()[0] for each in needs if not part.sources.keys() & each.split()]:
            yield f"As {part.table}, it lacks {_listing(missing)}."
    if not tables and plan.sources.keys() & {"market", "price", "book", "forecaster"}:
        yield "It names no outcomes or values."
    sided = any(name.startswith(("home_", "away_")) for name in plan.sources)
    if plan.layout.visiting and (sided or plan.layout.rows):
        yield "`visiting` swaps only the teams, so it cannot go with `rows` or a column such as `home_score`."
    named = tables and "game" in plan.sources
    missing = [column for column in ("start", "home", "away") if column not in plan.sources]
    if missing and not named and tables != {"aliases"}:
        yield f"To name each row's game, it lacks {'`game`, or ' * bool(tables)}{_listing(missing)}."


def _listing(columns: list[str]) -> str:
    return ", ".join(f"`{column}`" for column in columns)


def make_plan(layout: Layout, headers: Collection[str], forecaster_given: bool) -> Plan:
    mapped = _found(layout.columns, headers)
    for header, patterns in layout.split.items():
        mapped |= {name: Cells((split_header(header, name),)) for name in split_names(patterns[0])}
    taken = {*map(key, layout.split), *map(key, [*layout.keep, *layout.ignore]), *layout.columns}
    taken |= {name for cells in mapped.values() if isinstance(cells, Cells) for name in cells.headers}
    # A header that is one of our names needs no mapping, unless `rows` spells everything out.
    own = [name for name in OUR_COLUMNS if name in headers and name not in taken and not layout.rows]
    plan = Plan(layout, {**layout.fixed, **{name: Cells((name,)) for name in own}, **mapped})
    plan.sources = _found({"season": ["season", "year"]}, headers) | plan.sources
    parts = [part for rows in layout.rows for part in _repeats(rows, plan.sources, headers)]
    if not layout.rows:
        parts = list(_wide(plan.sources))
        wide = {part.table for part in parts}
        tables = _long_tables(plan.sources, forecaster_given or bool(layout.forecaster))
        parts += [Part(table, plan.sources) for table in tables if table not in wide]
    for part in parts:
        sources = {name: source for name, source in part.sources.items() if name in TAKES[part.table]}
        plan.parts.append(Part(part.table, sources, part.rows))
    plan.lacks = [f"It has no header `{header}`." for header in absent(layout, headers)]
    plan.lacks = plan.lacks or list(dict.fromkeys(_lacks(plan)))
    return plan
