"""The markets, and the outcomes of their questions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Market:
    # In the order of a row of probabilities. The first is the side that a two-way question is told from.
    outcomes: tuple[str, ...]
    # What the line is compared with: the home side's `margin`, the `total`, the `score`, or a `stat`.
    settled_by: str
    needs_line: bool = False
    # Whether every game poses this question, forecast or not.
    every_game: bool = False


GAME_MARKETS = {
    "moneyline": Market(("home", "away"), "margin", every_game=True),
    "1x2": Market(("home", "draw", "away"), "margin", every_game=True),
    "spread": Market(("home", "away"), "margin", needs_line=True),
    "total": Market(("over", "under"), "total", needs_line=True),
    # Its outcomes are the scorelines that a protocol freezes as `cells`.
    "score": Market((), "score"),
}
PROP = Market(("over", "under"), "stat")
# A prop with no line is asked in these words.
YES_NO = ("yes", "no")


def market_named(name: str) -> Market:
    return GAME_MARKETS.get(name, PROP)
