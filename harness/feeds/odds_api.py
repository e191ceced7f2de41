"""The Odds API: its free list of games first, then only the paid calls that are due."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import polars as pl

from harness.feeds.needs import Need, NeededGame
from harness.feeds.odds_client import Answer, call, key
from harness.feeds.pull import Pull
from harness.feeds.timing import cutoff, prices_due, result_due
from harness.feeds.trim import START, only
from harness.model.prose import listing
from harness.model.tables import MOMENT, REFERENCE
from harness.model.times import duration, iso
from harness.reading.replies.odds_api import WITHHELD
from harness.reading.source import Reading
from harness.workspace.feed_settings import OddsApi

FEATURED = {"moneyline": "h2h", "1x2": "h2h", "spread": "spreads", "total": "totals"}
PROP_PREFIXES = ("player_", "batter_", "pitcher_")
REGIONS = {"soccer": "uk", "aussierules": "au", "rugbyleague": "au", "cricket": "uk"}
# Once a game is on, its start is rewritten to the first whistle. That is no change of schedule.
DRIFT = timedelta(minutes=30)
# How far two publishers' starts for one game may differ.
SAME_START = timedelta(hours=1)


def fetch(pull: Pull, feed: OddsApi) -> None:
    key()
    for league, sport in pull.leagues(feed):
        pull.guard(WITHHELD)
        asker = _Asker(pull, feed, league, sport)
        # Results come before prices: with the last credits, a missing result costs a verdict more.
        for step in (asker.games, asker.results, asker.prices, asker.props, asker.past_prices):
            with pull.attempt():
                step()
    credits = pull.outcome.credits
    if credits and credits["left"] < (credits["used"] + credits["left"]) / 10:
        pull.outcome.warnings.append(f"Only {credits['left']:,} credits are left this month.")


@dataclass
class _Asker:
    """The calls for one league."""

    pull: Pull
    feed: OddsApi
    league: str
    sport: str

    @property
    def needs(self) -> list[Need]:
        return self.pull.needs(self.league)

    def games(self) -> None:
        now = self.pull.ledger.now()
        if all(need.last < (now - timedelta(days=1)).date() and not _open(need) for need in self.needs):
            return
        listed = self._call("games", "events").reading
        if not listed.tables and any(start > now for start in self._starts().values()):
            self.pull.outcome.warnings.append(f"No {self.league} games are listed, though some are to come.")
        self._keep_games(listed)

    def results(self) -> None:
        now, last = self.pull.ledger.now(), self.pull.last(self._source("scores"))
        games = (game for need in self.needs for game in _open(need))
        if self.feed.scores and any(result_due(game.start, last, now) for game in games):
            scores, cost = self._call("scores", "scores", daysFrom="3")
            self._keep_games(replace(scores, name=self._source("games"), skipped=[]))
            if not self.pull.keep(only(scores, "results")) and cost:
                self.pull.mark(scores.name)

    def prices(self) -> None:
        # One call prices every listed game, so it asks for all that any protocol needs.
        needs = [need for need in self.needs if self._markets([need], props=False)]
        last = self.pull.past(self._source("prices"))[-1:]
        missed = self._starts().keys() - set(self.pull.sealed("prices", last)["game"]) if needs else set()
        games = ((need, game) for need in needs for game in _open(need))
        if any(self._due(need, game, "prices", not missed.isdisjoint(game.ids)) for need, game in games):
            self._keep_prices(self._call("prices", "odds", **self._query(needs, props=False)))

    def props(self) -> None:
        needs = [need for need in self.needs if self._markets([need], props=True)]
        own = self._starts() if needs else {}
        games = {id: game for need in needs for game in _open(need) for id in game.ids if id in own}
        for id, game in games.items():
            takers = [need for need in needs if any(id in other.ids for other in need.games)]
            if id.isalnum() and any(self._due(need, game, f"props {id}") for need in takers):
                query = self._query(takers, props=True)
                self._keep_prices(self._call(f"props {id}", f"events/{id}/odds", **query))

    def past_prices(self) -> None:
        for need in self.needs if self.feed.historical else []:
            for start, moment in sorted(set(self._past_moments(need))):
                self._snapshot(need, start, moment)

    def _past_moments(self, need: Need) -> Iterator[tuple[datetime, datetime]]:
        if need.forward:
            return
        if not need.games:
            self.pull.outcome.warnings.append(
                f"`{need.protocol}` has no games to buy past prices for. Add its games and results first."
            )
        for market in need.moments:
            for game in need.games:
                if (moment := cutoff(game.start, market)) is None:
                    self.pull.outcome.warnings.append(f"Past prices cannot be bought for `at: {market.at}`.")
                elif moment < self.pull.ledger.now():
                    yield game.start, moment

    def _snapshot(self, need: Need, start: datetime, moment: datetime) -> None:
        """Buy, once, the prices at `moment` of the games that began at `start`."""
        date = iso(moment.replace(microsecond=0))
        theirs = START.is_between(start - SAME_START, start + SAME_START)
        for props in (False, True):
            query = self._query([need], props)
            what = f"{query['markets']} at {date} for {iso(start)}"
            if not query["markets"] or self.pull.past(self._source(what)):
                continue
            paths = {what: "odds"}
            if props:
                listed = only(self._call(what, "events", date=date).reading, "games", theirs).tables
                ids = [id for rows in listed.values() for id in rows["game"] if id.isalnum()]
                paths = {f"{what} {id}": f"events/{id}/odds" for id in ids}
            for name, path in paths.items():
                if not self.pull.past(self._source(name)):
                    bought = self._call(name, path, date=date, **query).reading
                    if not self.pull.keep(only(bought, "prices", theirs), earlier=[]):
                        self.pull.mark(bought.name)
            if props:
                self.pull.mark(self._source(what))

    def _source(self, what: str) -> str:
        return f"{self.league} {what}"

    def _call(self, what: str, path: str, **query: str) -> Answer:
        root = "historical/sports" if "date" in query else "sports"
        return call(self.pull, self.needs, self._source(what), f"{root}/{self.sport}/{path}", **query)

    def _markets(self, needs: list[Need], props: bool) -> list[str]:
        wanted = {market for need in needs if need.moments for market in need.markets}
        wanted &= set(self.feed.markets or wanted)
        if props:
            return sorted(market for market in wanted if market.startswith(PROP_PREFIXES))
        return sorted({FEATURED[market] for market in wanted if market in FEATURED})

    def _query(self, needs: list[Need], props: bool) -> dict[str, str]:
        query = {"markets": ",".join(self._markets(needs, props)), "oddsFormat": "decimal"}
        named = [market.books or [] for need in needs for market in need.moments]
        if self.feed.books or (not self.feed.regions and all(named)):
            books = self.feed.books or sorted({book for books in named for book in books})
            return query | {"bookmakers": ",".join(books)}
        regions = self.feed.regions or [REGIONS.get(self.sport.split("_")[0], "us")]
        return query | {"regions": ",".join(regions)}

    def _due(self, need: Need, game: NeededGame, what: str, missed: bool = False) -> bool:
        now, last = self.pull.ledger.now(), self.pull.last(self._source(what))
        every = duration(self.feed.every) if self.feed.every else None
        return any(
            prices_due(game.start, market, last, now, every, missed, game.forecast_at)
            for market in need.moments
        )

    def _starts(self) -> dict[str, datetime]:
        """The latest start that this feed sealed for each game."""
        rows = self.pull.sealed("games").filter(pl.col("league") == self.league)
        return dict(rows.select("game", START).drop_nulls().iter_rows())

    def _keep_games(self, reading: Reading) -> None:
        """Seal new games and changed starts."""
        sealed = pl.col("game").replace_strict(self._starts(), default=None, return_dtype=MOMENT)
        passed, moved = (sealed <= self.pull.ledger.now()).fill_null(False), START - sealed
        unsettled = [id for need in self.needs for game in _open(need) for id in game.ids]
        self._keep_postponed(only(reading, "games", passed, moved > DRIFT, pl.col("game").is_in(unsettled)))
        self.pull.keep(only(reading, "games", ~passed | (moved.abs() > DRIFT)))

    def _keep_postponed(self, put_back: Reading) -> None:
        """The publisher has no such status: it only moves a start that has passed."""
        for games in put_back.tables.values():
            results = self.pull.sealed("results").drop("entry")
            news = games.select(*REFERENCE, status=pl.lit("postponed")).join(
                results, ["game", "start"], "anti"
            )
            rows = pl.concat([results.clear(), news], how="diagonal")
            self.pull.keep(replace(put_back, tables={"results": rows}, skipped=[]), earlier=[])

    def _keep_prices(self, answer: Answer) -> None:
        """Seal a live reply whole, as seen on offer now, without the games that are in play."""
        now = self.pull.ledger.now()
        prices = only(answer.reading, "prices", now < START, quoted_at=pl.lit(now, MOMENT))
        named = {book for need in self.needs for market in need.moments for book in market.books or ()}
        for rows in prices.tables.values():
            if absent := sorted(named - set(rows["book"])):
                self.pull.outcome.warnings.append(
                    f"A protocol names {listing(absent)}, which gave no price. Check `books` and `regions`."
                )
        if not self.pull.keep(prices, earlier=[]):
            self.pull.outcome.warnings.append(f"No book quoted a needed game in `{prices.name}`.")
            if answer.cost:
                self.pull.mark(prices.name)


def _open(need: Need) -> list[NeededGame]:
    return [game for game in need.games if not game.settled]
