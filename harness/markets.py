"""The markets, and the outcomes of their questions."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Market:
    # In the order of a row of probabilities. The first is the side that a two-way question is told from.
    outcomes: tuple[str, ...]
    needs_line: bool = False
    # Whether every game poses this question, forecast or not.
    every_game: bool = False


GAME_MARKETS = {
    "moneyline": Market(("home", "away"), every_game=True),
    "1x2": Market(("home", "draw", "away"), every_game=True),
    "spread": Market(("home", "away"), needs_line=True),
    "total": Market(("over", "under"), needs_line=True),
    # Its outcomes are the scorelines that a protocol freezes as `cells`.
    "score": Market(()),
}
PROP = Market(("over", "under"))
# A prop with no line is asked in these words.
YES_NO = ("yes", "no")
# How far from 1 a full set of probabilities may sum.
SUM_TOLERANCE = 0.005


def scoreline(text: str) -> str | None:
    """
    >>> scoreline("02 : 1"), scoreline("2")
    ('2-1', None)
    """
    parts = re.fullmatch(r"(\d{1,3}) ?[-:–] ?(\d{1,3})", text)
    return parts and f"{int(parts[1])}-{int(parts[2])}"


def market_named(name: str) -> Market:
    return GAME_MARKETS.get(name, PROP)
