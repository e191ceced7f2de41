"""The markets: what can happen in each, and what settles it. No other module names one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from harness.model.scoring import Form

# The parts of a game that have a score of their own, in results as `home_score_h1` and so on.
Period = Literal["h1", "regulation"]
PERIODS: dict[Period, str] = {"h1": "first half", "regulation": "regulation time"}
SIDES, THREE_WAY, OVER_UNDER = ("home", "away"), ("home", "draw", "away"), ("over", "under")


@dataclass(frozen=True)
class Market:
    # What settles it. `winner` is a side or a draw, and `entrant` one of a field.
    quantity: Literal["winner", "margin", "total", "scoreline", "entrant", "stat"]
    # In the order of a row of probabilities. The first is the side that a two-way question is told from.
    # Scorelines come from the protocol's `cells`, and entrants from the event.
    outcomes: tuple[str, ...] = ()
    # A handicap is added to its own side's score. A threshold is what the quantity goes over or under.
    line: Literal["handicap", "threshold"] | None = None
    period: Period | None = None
    # Its other names, in files and protocols alike.
    spellings: tuple[str, ...] = ()
    # Whether a forecast may be a number, which is then one question with no line.
    numbers: bool = False

    @property
    def every_game(self) -> bool:
        """Whether every game poses this question, forecast or not."""
        return self.quantity in ("winner", "entrant")

    @property
    def fixed(self) -> bool:
        """Whether its outcomes are the same in every game."""
        return bool(self.outcomes)

    @property
    def two_way(self) -> bool:
        return len(self.outcomes) == 2

    def takes(self, form: Form) -> bool:
        """Whether a score of this form can judge it."""
        if form == "numbers":
            return self.numbers
        return self.fixed or not self.numbers


MARKETS = {
    "moneyline": Market(
        "winner", SIDES, spellings=("ml", "money line", "money_line", "draw no bet", "draw_no_bet", "dnb")
    ),
    "1x2": Market("winner", THREE_WAY, spellings=("h2h_3_way",)),
    "spread": Market("margin", SIDES, "handicap", spellings=("spreads", "point spread")),
    "total": Market(
        "total", OVER_UNDER, "threshold", spellings=("totals", "over/under", "o/u"), numbers=True
    ),
    "margin": Market("margin", numbers=True),
    "score": Market("scoreline", spellings=("correct score", "correct_score")),
    "outright": Market("entrant", spellings=("outrights",)),
    "moneyline_h1": Market("winner", SIDES, period="h1"),
    "1x2_h1": Market("winner", THREE_WAY, period="h1", spellings=("h2h_3_way_h1",)),
    "spread_h1": Market("margin", SIDES, "handicap", "h1", ("spreads_h1",)),
    "total_h1": Market("total", OVER_UNDER, "threshold", "h1", ("totals_h1",), numbers=True),
}
DEFAULT_MARKET, SCORELINES = "moneyline", "score"
# In a file: a moneyline, or a 1x2 where the same book or forecaster gives a draw for the game.
HEAD_TO_HEAD = "h2h"
# Any other market is settled from stats.
PROP = Market("stat", OVER_UNDER, "threshold", numbers=True)
# In stats: a row that says only whether the player played.
ANY_STAT = "*"
# A prop with no line is asked in these words.
YES_NO = ("yes", "no")
# How far from 1 a full set of probabilities may sum.
SUM_TOLERANCE = 0.005


def own_name(name: str) -> str:
    """
    >>> own_name("spreads"), own_name("player_points")
    ('spread', 'player_points')
    """
    return next((ours for ours, market in MARKETS.items() if name in market.spellings), name)


def scoreline(text: str) -> str | None:
    """
    >>> scoreline("02 : 1"), scoreline("2")
    ('2-1', None)
    """
    parts = re.fullmatch(r"(\d{1,3}) ?[-:–] ?(\d{1,3})", text)
    return parts and f"{int(parts[1])}-{int(parts[2])}"


def market_named(name: str) -> Market:
    return MARKETS.get(name, PROP)


def markets_where(test: Callable[[Market], object]) -> list[str]:
    """
    >>> markets_where(lambda market: market.line == "handicap")
    ['spread', 'spread_h1']
    """
    return [name for name, market in MARKETS.items() if test(market)]


def market_like(market: Market, period: Period | None) -> str | None:
    """The same market on another part of the game, if there is one.

    >>> market_like(MARKETS["total"], "h1"), market_like(MARKETS["score"], "h1")
    ('total_h1', None)
    """
    wanted = market.quantity, market.outcomes, period
    return next(iter(markets_where(lambda m: (m.quantity, m.outcomes, m.period) == wanted)), None)


def lines_of(name: str) -> str:
    """The market whose lines predict this one's number.

    >>> lines_of("margin"), lines_of("total_h1"), lines_of("player_points")
    ('spread', 'total_h1', 'player_points')
    """
    market = market_named(name)
    alike = markets_where(lambda m: m.line and (m.quantity, m.period) == (market.quantity, market.period))
    return next(iter(alike), name)


def numbers_of(name: str) -> str | None:
    """The market whose distribution answers this one's questions, if there is one.

    >>> numbers_of("1x2"), numbers_of("player_points"), numbers_of("score")
    ('margin', 'player_points', None)
    """
    market = market_named(name)
    wanted = "margin" if market.quantity == "winner" else market.quantity, market.period
    alike = markets_where(lambda m: m.numbers and (m.quantity, m.period) == wanted)
    return name if market.numbers else next(iter(alike), None)
