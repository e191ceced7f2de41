"""The markets, and the outcomes of their questions."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Market:
    # In the order of a row of probabilities. The first is the side that a two-way question is told from.
    outcomes: tuple[str, ...]
    # Its other names, in files and protocols alike.
    spellings: tuple[str, ...] = ()
    needs_line: bool = False
    # Whether every game poses this question, forecast or not.
    every_game: bool = False


GAME_MARKETS = {
    "moneyline": Market(("home", "away"), ("ml", "money line", "money_line"), every_game=True),
    "1x2": Market(("home", "draw", "away"), every_game=True),
    "spread": Market(("home", "away"), ("spreads", "point spread"), needs_line=True),
    "total": Market(("over", "under"), ("totals", "over/under", "o/u"), needs_line=True),
    # Its outcomes are the scorelines that a protocol freezes as `cells`.
    "score": Market((), ("correct score", "correct_score")),
}
# In a file: a moneyline, or a 1x2 where the same book or forecaster gives a draw for the game.
HEAD_TO_HEAD = "h2h"
PROP = Market(("over", "under"))
# A prop with no line is asked in these words.
YES_NO = ("yes", "no")
# How far from 1 a full set of probabilities may sum.
SUM_TOLERANCE = 0.005


def own_name(name: str) -> str:
    """
    >>> own_name("spreads"), own_name("player_points")
    ('spread', 'player_points')
    """
    return next((ours for ours, market in GAME_MARKETS.items() if name in market.spellings), name)


def scoreline(text: str) -> str | None:
    """
    >>> scoreline("02 : 1"), scoreline("2")
    ('2-1', None)
    """
    parts = re.fullmatch(r"(\d{1,3}) ?[-:–] ?(\d{1,3})", text)
    return parts and f"{int(parts[1])}-{int(parts[2])}"


def market_named(name: str) -> Market:
    return GAME_MARKETS.get(name, PROP)
