"""Buying past prices from The Odds API, for a retrospective protocol."""

from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from harness.errors import Problem
from harness.feeds.budget import PAST_FACTOR
from harness.feeds.faults import FeedError
from harness.feeds.needs import Need
from harness.feeds.odds_client import Client
from harness.feeds.odds_markets import Order, order
from harness.feeds.timing import cutoff, is_foreseen
from harness.feeds.trim import SAME_START, START, only
from harness.model.times import iso
from harness.workspace.feed_settings import OddsApi

_SAME_SLOT = timedelta(minutes=20)


class PastPrices(NamedTuple):
    """The prices at one moment of the games that began at one start."""

    start: datetime
    moment: datetime
    games: int
    order: Order
    by_game: bool

    @property
    def date(self) -> str:
        return iso(self.moment.replace(microsecond=0))

    @property
    def name(self) -> str:
        return f"{','.join(self.order.markets)} at {self.date} for {iso(self.start)}"

    @property
    def cost(self) -> int:
        """A call for each game needs the past list of games first, which costs one."""
        each = self.order.cost * PAST_FACTOR
        return 1 + each * self.games if self.by_game else each


def snapshots(feed: OddsApi, need: Need, sport: str, now: datetime) -> list[PastPrices]:
    starts = Counter(game.start for game in need.games if game.status != "cancelled")
    moments = {
        (start, at) for start in starts for one in need.moments if (at := cutoff(start, one)) and at < now
    }
    orders = {by_game: order(feed, [need], sport, by_game) for by_game in (False, True)}
    return [
        PastPrices(start, moment, starts[start], orders[by_game], by_game)
        for start, moment in sorted(moments)
        for by_game in orders
        if orders[by_game].markets
    ]


def past_cap(feed: OddsApi, need: Need, cost: int) -> Problem | None:
    if cost <= feed.backfill_cap:
        return None
    cause = f"Past prices for `{need.protocol}` cost {cost:,} credits. The cap is {feed.backfill_cap:,}."
    return Problem(cause, f"Narrow the sample, or give the feed `backfill_cap: {cost}`.")


def buy(client: Client, need: Need) -> None:
    pull, now = client.pull, client.pull.ledger.now()
    if not need.games:
        pull.outcome.warnings.append(
            f"`{need.protocol}` has no games to buy past prices for. Add its games and results first."
        )
    for moment in (moment for moment in need.moments if not is_foreseen(moment)):
        pull.outcome.warnings.append(f"Past prices cannot be bought for `at: {moment.at}`.")
    wanted = snapshots(client.feed, need, client.sport, now)
    done = {entry.data["source"] for entry in pull.past()}
    left = [snapshot for snapshot in wanted if client.source(snapshot.name) not in done]
    if left and (problem := past_cap(client.feed, need, sum(snapshot.cost for snapshot in wanted))):
        raise FeedError(problem)
    for snapshot in left:
        _buy(client, snapshot, done)


def _buy(client: Client, snapshot: PastPrices, done: set[str]) -> None:
    pull, start, what = client.pull, snapshot.start, snapshot.name
    paths = {what: "odds"}
    theirs = START.is_between(start - SAME_START, start + SAME_START)
    if snapshot.by_game:
        # Games at other starts have snapshots of their own, and each call is dear.
        theirs = START.is_between(start - _SAME_SLOT, start + _SAME_SLOT)
        listed = only(client.call(what, "events", date=snapshot.date).reading, "games", theirs).tables
        ids = [id for rows in listed.values() for id in rows["game"] if id.isalnum()]
        paths = {f"{what} {id}": f"events/{id}/odds" for id in ids}
    for name, path in paths.items():
        if client.source(name) not in done:
            bought = client.call(name, path, date=snapshot.date, **snapshot.order.query).reading
            if not pull.keep(only(bought, "prices", theirs), earlier=[]):
                pull.mark(bought.name)
    if snapshot.by_game:
        pull.mark(client.source(what))
