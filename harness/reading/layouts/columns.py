"""The names of our columns, as files and layouts use them."""

import re
from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from harness.model.markets import (
    HEAD_TO_HEAD,
    OVER_UNDER,
    PERIODS,
    SIDES,
    THREE_WAY,
    Market,
    Period,
    market_like,
)

GAME_COLUMNS = ("game", "league", "start", "home", "away")
# These two are sealed as further columns of the games table.
EVENT_COLUMNS = ("end", "sides")
SUFFIXES: dict[Period | None, str] = {None: "", **{period: f"_{period}" for period in PERIODS}}
SCORES = [(f"home_score{suffix}", f"away_score{suffix}") for suffix in SUFFIXES.values()]
QUESTION = ("market", "period", "subject", "line", "home_line", "outcome")
NUMBERS = ("predicted", "quantile", "sample")

# The columns of each table beyond those that name the game.
TAKES = {
    "forecasts": (
        *QUESTION,
        *("forecaster", "prob", "fair_price", *NUMBERS, "made_at", "price", "stake", "confidence", "season"),
    ),
    "prices": (*QUESTION, "book", "price", "quoted_at"),
    "results": ("status", "ending", "period", *(name for pair in SCORES for name in pair), "winner"),
    "stats": ("market", "period", "subject", "subject_id", "value", "played"),
    "settlements": (*QUESTION, "result"),
    "aliases": ("alias", "name"),
}
LONG_COLUMNS = ("game_number", *dict.fromkeys(name for names in TAKES.values() for name in names))


class Wide(NamedTuple):
    """What a column of a file with a row a game stands for."""

    table: str
    # The column of that table that its cells go to.
    column: str
    market: str
    outcome: str | None = None
    # The file's column that holds the line, and the table's.
    line: tuple[str, str] | None = None
    negated: bool = False


def _wide_columns(period: Period | None, suffix: str) -> dict[str, Wide]:
    winner = market_like(Market("winner", THREE_WAY), period) and HEAD_TO_HEAD + suffix
    handicap = market_like(Market("margin", SIDES), period)
    total = market_like(Market("total", OVER_UNDER), period)
    margin = market_like(Market("margin"), period)
    outcomes = [
        *((side, winner, side, None) for side in THREE_WAY),
        *((f"{side}_spread", handicap, side, (f"home_line{suffix}", "home_line")) for side in SIDES),
        *((side, total, side, (f"total_line{suffix}", "line")) for side in OVER_UNDER),
    ]
    kinds = [
        ("prob", "forecasts", "prob"),
        ("fair_odds", "forecasts", "fair_price"),
        ("odds", "prices", "price"),
    ]
    numbers = [("margin", margin, False), ("home_line", margin, True), ("total", total, False)]
    return {
        f"{name}_{kind}{suffix}": Wide(table, column, market, outcome, line)
        for (kind, table, column), (name, market, outcome, line) in product(kinds, outcomes)
        if market
    } | {
        f"predicted_{name}{suffix}": Wide("forecasts", "predicted", market, negated=negated)
        for name, market, negated in numbers
        if market
    }


WIDE = {name: wide for each in SUFFIXES.items() for name, wide in _wide_columns(*each).items()}
PROJECTED = ("predicted_home_score", "predicted_away_score")
WIDE_LINES = tuple(dict.fromkeys(wide.line[0] for wide in WIDE.values() if wide.line))
OUR_COLUMNS = tuple(
    dict.fromkeys([*GAME_COLUMNS, *EVENT_COLUMNS, *LONG_COLUMNS, *WIDE, *WIDE_LINES, *PROJECTED])
)

Pair = tuple[str, str]
WINNER_LOSER: Pair = ("winner", "loser")
# What stands for `home` and `away`, in any of our names, where neither entrant is at home.
PAIRS: list[Pair] = [
    *(
        (f"{who}{gap}{first}", f"{who}{gap}{second}")
        for who, gap, (first, second) in product(
            ("entrant", "player", "fighter"), ("_", ""), [("1", "2"), ("a", "b")]
        )
    ),
    WINNER_LOSER,
]


def sided(name: str, pair: Pair) -> str | None:
    """Our name for a column that is named after one of a pair.

    >>> [sided(name, ("player_1", "player_2")) for name in ("player_2", "player_1_odds", "player_1_rank")]
    ['away', 'home_odds', None]
    """
    for word, side in zip(pair, SIDES, strict=True):
        if name != (ours := re.sub(rf"(?<![^_]){word}(?![^_])", side, name)) and ours in OUR_COLUMNS:
            return ours
    return None


def pair_among(names: Collection[str]) -> Pair | None:
    """The two entrants that these columns name, if they name no home side."""
    if any(side in names for side in SIDES):
        return None
    return next((pair for pair in PAIRS if all(name in names for name in pair)), None)
