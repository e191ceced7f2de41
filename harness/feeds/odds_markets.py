"""What to ask The Odds API for, to price a protocol's markets."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from harness.feeds.needs import Need
from harness.model.markets import THREE_WAY, lines_of, market_named
from harness.reading.replies.odds_api import KEYS, is_field
from harness.workspace.feed_settings import OddsApi

PROP_PREFIXES = ("player_", "batter_", "pitcher_")
# Books quote these on one side only, as they do each `_alternate` market.
YES_ONLY = {
    *("player_anytime_td", "player_1st_td", "player_last_td", "player_tds_over"),
    *("player_goal_scorer_anytime", "player_goal_scorer_first", "player_goal_scorer_last"),
    *("player_first_goal_scorer", "player_last_goal_scorer"),
    *("player_first_basket", "player_first_team_basket", "batter_first_home_run"),
}
# One call gives these for every game. Any other takes a call for each game.
_FEATURED = {"h2h", "spreads", "totals", "outrights"}
_REGIONS = {"soccer": "uk", "aussierules": "au", "rugbyleague": "au", "cricket": "uk"}
_BOOKS_A_REGION = 10


@dataclass(frozen=True)
class Order:
    """One call for prices."""

    markets: list[str]
    books: list[str]
    regions: list[str]

    @property
    def query(self) -> dict[str, str]:
        where = {"bookmakers": ",".join(self.books)} if self.books else {"regions": ",".join(self.regions)}
        return {"markets": ",".join(self.markets), "oddsFormat": "decimal"} | where

    @property
    def cost(self) -> int:
        return len(self.markets) * (ceil(len(self.books) / _BOOKS_A_REGION) or len(self.regions))


def key_of(name: str, sport: str) -> str | None:
    """The publisher's name for the prices that a market needs, if it sells them in this sport.

    >>> key_of("margin", "basketball_nba"), key_of("1x2_h1", "soccer_epl"), key_of("1x2", "icehockey_nhl")
    ('spreads', 'h2h_3_way_h1', 'h2h_3_way')
    >>> key_of("moneyline", "soccer_epl"), key_of("1x2", "soccer_epl"), key_of("outright", "soccer_epl")
    (None, 'h2h', None)
    """
    market = market_named(lines_of(name))
    if (market.quantity == "entrant") != is_field(sport):
        return None
    if market.quantity == "stat":
        return name if name.startswith(PROP_PREFIXES) else None
    # Soccer's head-to-head has a draw.
    if sport.startswith("soccer_") and market.quantity == "winner" and market.outcomes != THREE_WAY:
        return None
    if sport.startswith("soccer_") and market.outcomes == THREE_WAY and not market.period:
        return "h2h"
    alike = (
        key for key, one in KEYS.items() if (one.quantity, one.outcomes) == (market.quantity, market.outcomes)
    )
    return next((f"{key}_{market.period}" if market.period else key for key in alike), None)


def is_yes_only(market: str) -> bool:
    return market in YES_ONLY or market.endswith("_alternate")


def bought(feed: OddsApi, need: Need, sport: str) -> dict[str, str]:
    """Each of a protocol's markets that this feed pays for, with its key. None that could not count."""
    return {
        market: key
        for market in (need.markets if need.moments else ())
        if (key := key_of(market, sport))
        and not {market, lines_of(market)}.isdisjoint(feed.markets or [market])
        and (need.one_sided or not is_yes_only(market))
    }


def order(feed: OddsApi, needs: Sequence[Need], sport: str, by_game: bool) -> Order:
    keys = {key for need in needs for key in bought(feed, need, sport).values()}
    named = [moment.books or [] for need in needs for moment in need.moments]
    books = sorted({book for books in named for book in books}) if all(named) and not feed.regions else []
    return Order(
        sorted(keys - _FEATURED if by_game else keys & _FEATURED),
        feed.books or books,
        feed.regions or [_REGIONS.get(sport.partition("_")[0], "us")],
    )
