"""The Odds API: its free list of games first, then only the paid calls that are due."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

import polars as pl

from harness.feeds import backfill, budget, odds_games
from harness.feeds.health import CREDITS
from harness.feeds.leagues import code_of, covers, gives_results
from harness.feeds.needs import Need, NeededGame
from harness.feeds.odds_client import Billed, Client, key, tournaments
from harness.feeds.odds_markets import order
from harness.feeds.pull import Pull
from harness.feeds.timing import GAME_LENGTH, RESULT_REACH, prices_due, result_due
from harness.feeds.trim import SAME_START, START, is_near, only
from harness.model.prose import listing
from harness.model.tables import MOMENT
from harness.model.times import duration
from harness.reading.replies.odds_api import WITHHELD
from harness.workspace.feed_settings import OddsApi

# How often games are listed while none is near, and how long a free feed has to give a result.
LIST_EVERY, FREE_FIRST = timedelta(hours=6), timedelta(days=1)


def fetch(pull: Pull, feed: OddsApi) -> None:
    key()
    for league, code in pull.leagues(feed):
        pull.guard(WITHHELD)
        by_tournament = code.endswith("_")
        clients = [] if by_tournament else [Client(pull, feed, league, code)]
        with pull.look(f"{league} games", pull.needs(league)) as look:
            due = look.ask(_list_due(pull.needs(league), look.now, look.older_than(LIST_EVERY)))
            if due and by_tournament:
                clients = [Client(pull, feed, league, sport) for sport in tournaments(pull, code)]
            for client in clients if due else ():
                with pull.attempt():
                    _list_games(client)
        for buyer in map(_Buyer, clients):
            # Results come before prices: with the last credits, a missing result costs a verdict more.
            for step in (buyer.results, buyer.all_games, buyer.each_game, buyer.past_prices):
                with pull.attempt():
                    step()
    _warn_if_short(pull, feed)


def _list_due(needs: list[Need], now: datetime, stale: bool) -> bool:
    """The list is free, and its reply gives the credits left, so it comes before any paid call can."""
    for need in needs:
        ahead = max(
            [timedelta(0), *((one.lead or timedelta(0)) + duration(one.max_age) for one in need.moments)]
        )
        if any(-RESULT_REACH - GAME_LENGTH <= game.start - now <= ahead for game in need.open):
            return True
    running = any(need.open or need.last >= (now - timedelta(days=1)).date() for need in needs)
    return stale and running and is_near(needs, now)


def _list_games(client: Client) -> None:
    listed, now = client.call("games", "events").reading, client.pull.ledger.now()
    if not listed.tables and any(start > now for start in odds_games.starts(client).values()):
        client.pull.outcome.warnings.append(f"No {client.league} games are listed, though some are to come.")
    odds_games.keep_games(client, listed)


def costs_of(feed: OddsApi, needs: list[Need], others_give_results: bool) -> budget.Costs:
    """For the needs of one league."""
    sport = code_of(feed, needs[0].league) or ""
    scores = gives_results(feed, needs[0].league) and not others_give_results
    all_games, one_game = (order(feed, needs, sport, by_game).cost for by_game in (False, True))
    return budget.Costs(all_games, one_game, budget.SCORES_COST * scores)


def _free_results(pull: Pull, league: str) -> bool:
    return any(
        covers(feed, league) for feed in pull.workspace.settings.feeds if not isinstance(feed, OddsApi)
    )


def _outlook(pull: Pull, feed: OddsApi) -> tuple[float, float]:
    """The least that a day of all this feed's leagues costs, and the days that the credits must last."""
    now = pull.ledger.now()
    needs = [need for need in pull.all_needs() if need.forward and need.moments and covers(feed, need.league)]
    least = 0.0
    for league in {need.league for need in needs}:
        own = [need for need in needs if need.league == league]
        starts = {game.id: game.start for need in own for game in need.games}.values()
        least += budget.least_a_day(costs_of(feed, own, _free_results(pull, league)), starts, now)
    return least, budget.days_left(now, max((need.last for need in needs), default=now.date()))


def _warn_if_short(pull: Pull, feed: OddsApi) -> None:
    if not (credits := pull.outcome.credits):
        return
    least, days = _outlook(pull, feed)
    short = None
    if credits["left"] < least * days:
        short = (
            "This month's credits will run out, even with the fewest calls. "
            "Ask for fewer markets or regions, or change plan."
        )
        pull.outcome.warnings.append(f"{short} Left: {credits['left']:,}. Needed: about {least * days:,.0f}.")
    pull.memory.revise(CREDITS, short)


@dataclass
class _Buyer:
    """The paid calls for one sport."""

    client: Client

    @cached_property
    def _starts(self) -> dict[str, datetime]:
        return odds_games.starts(self.client)

    @cached_property
    def _tolerance(self) -> timedelta | None:
        pull = self.client.pull
        if not (credits := pull.outcome.credits):
            return None
        return budget.tolerance(
            credits["left"], credits["left"] + credits["used"], *_outlook(pull, self.client.feed)
        )

    def _listed(self, need: Need) -> list[NeededGame]:
        """The open games that this publisher may have, under the same names or not."""
        if self.client.is_tournament:
            return [game for game in need.open if not self._starts.keys().isdisjoint(game.ids)]
        since = self.client.pull.ledger.now() - 2 * RESULT_REACH
        recent = {start for start in self._starts.values() if start > since}
        return [game for game in need.open if any(abs(game.start - one) <= SAME_START for one in recent)]

    def results(self) -> None:
        client, pull = self.client, self.client.pull
        if not gives_results(client.feed, client.league):
            return
        now, last = pull.ledger.now(), pull.last(client.source("scores"))
        first = FREE_FIRST if _free_results(pull, client.league) else GAME_LENGTH
        daily = self._tolerance is not None or first == FREE_FIRST
        games = (game for need in client.needs for game in self._listed(need))
        if not any(result_due(game.start, last, now, first, daily) for game in games):
            return
        scores, cost = client.call("scores", "scores", daysFrom="3")
        # Another publisher's result says more: how the game ended, and the score of each period.
        settled = {id for need in client.needs for game in need.games if game.settled for id in game.ids}
        others = settled - set(pull.sealed("results").filter(status="final")["game"])
        if not pull.keep(only(scores, "results", ~pl.col("game").is_in(others))) and cost:
            pull.mark(scores.name)
        odds_games.keep_games(client, replace(scores, skipped=[]), with_finished=True)

    def all_games(self) -> None:
        client, pull = self.client, self.client.pull
        # One call prices every listed game, so it asks for all that any protocol needs.
        needs = [need for need in client.needs if order(client.feed, [need], client.sport, False).markets]
        last = pull.past(client.source("prices"))[-1:]
        priced = set(pull.sealed("prices", last)["game"]) if needs else set()
        for need, game in [(one, game) for one in needs for game in self._listed(one)]:
            missed = priced.isdisjoint(game.ids) and not self._starts.keys().isdisjoint(game.ids)
            if self._due(need, game, last[0].time if last else None, missed):
                query = order(client.feed, needs, client.sport, False).query
                self._keep_prices(client.call("prices", "odds", **query))
                return

    def each_game(self) -> None:
        client = self.client
        needs = [need for need in client.needs if order(client.feed, [need], client.sport, True).markets]
        # Of a game's ids, the one that was listed last is the one in use.
        places = {id: place for place, id in enumerate(self._starts if needs else ())}
        games = {
            max(own, key=places.__getitem__): game
            for need in needs
            for game in need.open
            if (own := [id for id in game.ids if id in places]) and game.start > client.pull.ledger.now()
        }
        for id, game in games.items():
            takers = [need for need in needs if any(id in other.ids for other in need.games)]
            last = client.pull.last(client.source(f"props {id}"))
            if id.isalnum() and any(self._due(need, game, last) for need in takers):
                query = order(client.feed, takers, client.sport, True).query
                self._keep_prices(client.call(f"props {id}", f"events/{id}/odds", **query))

    def past_prices(self) -> None:
        for need in self.client.needs if self.client.feed.historical else []:
            if not need.forward:
                with self.client.pull.attempt():
                    backfill.buy(self.client, need)

    def _due(self, need: Need, game: NeededGame, last: datetime | None, missed: bool = False) -> bool:
        now, every = self.client.pull.ledger.now(), self.client.feed.every
        return any(
            prices_due(
                game.start,
                moment,
                last,
                now,
                duration(every) if every else None,
                missed,
                game.forecast_at,
                self._tolerance,
            )
            for moment in need.moments
        )

    def _keep_prices(self, answer: Billed) -> None:
        """Seal a live reply whole, as seen on offer now, without the games that are in play."""
        pull, now = self.client.pull, self.client.pull.ledger.now()
        prices = only(answer.reading, "prices", now < START, quoted_at=pl.lit(now, MOMENT))
        named = {book for need in self.client.needs for moment in need.moments for book in moment.books or ()}
        for rows in prices.tables.values():
            if absent := sorted(named - set(rows["book"])):
                pull.outcome.warnings.append(
                    f"A protocol names {listing(absent)}, which gave no price. Check `books` and `regions`."
                )
        if not pull.keep(prices, earlier=[]):
            pull.outcome.warnings.append(f"No book quoted a needed game in `{prices.name}`.")
            if answer.cost:
                pull.mark(prices.name)
