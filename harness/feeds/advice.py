"""What `check` and `freeze` say of the feeds: what they will cost, and what they cannot price or settle."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from statistics import median
from typing import NamedTuple

from harness.feeds import backfill, estimate
from harness.feeds.budget import FREE_PLAN
from harness.feeds.contacts import contacts
from harness.feeds.espn import props_of
from harness.feeds.leagues import code_of, covers, gives_results
from harness.feeds.needs import Need, needs_of
from harness.feeds.odds_api import costs_of
from harness.feeds.odds_markets import bought, is_yes_only, key_of
from harness.feeds.timing import is_foreseen
from harness.grading.study import Study
from harness.model.leagues import LEAGUES
from harness.model.markets import SIDES, THREE_WAY, lines_of, market_named
from harness.model.prose import counted, listing
from harness.model.times import duration, in_words
from harness.reading.layouts.choice import built_in
from harness.workspace.feed_settings import Espn, Feed, FeedKeys, FootballData, Nflverse, OddsApi
from harness.workspace.folder import Workspace

# The books that football-data.co.uk has dropped, with the day from which it says their prices are stale.
_DROPPED = {"pinnacle": date(2025, 7, 23)}
_BY_HAND = "Seal them with `harness add`."


class Advice(NamedTuple):
    costs: list[str]
    warnings: list[str]


def advice(workspace: Workspace, name: str, study: Study) -> Advice:
    """Nothing is said of a league that no publisher's feed carries. Its rows are the author's to add."""
    costs, warnings = [], []
    for need in needs_of(name, study):
        feeds = [feed for feed in workspace.settings.feeds if covers(feed, need.league)]
        if not feeds:
            continue
        warnings += [*_unpriced(feeds, need), *_books(feeds, need), *_unsettled(feeds, need)]
        for feed in feeds:
            if isinstance(feed, OddsApi) and (need.forward or feed.historical):
                own = (
                    _month(feed, feeds, need)
                    if need.forward
                    else _backfill(feed, need, workspace.ledger.now())
                )
                costs += own.costs
                warnings += own.warnings
            if isinstance(feed, Espn) and not contacts(workspace, feed):
                warnings.append(
                    "ESPN may refuse a caller with no address. Give its feed a `contact` in lab.yaml."
                )
    return Advice(costs, [f"{name}: {warning}" for warning in dict.fromkeys(warnings)])


def _month(feed: OddsApi, feeds: list[Feed], need: Need) -> Advice:
    free_results = any(not isinstance(other, OddsApi) for other in feeds)
    costs, month = costs_of(feed, [need], free_results), estimate.MONTHS.get(need.league)
    if not (costs.all_games or costs.one_game):
        return Advice([], [])
    if month is None:
        each = f"{counted(costs.all_games + costs.one_game, 'credit')} a call"
        return Advice(
            [f"{feed.label}: prices for {need.league} cost {each}, a few times before each start."], []
        )
    starts = month.schedule()
    starts = [start for start in starts if start - starts[0] < need.last - need.first + timedelta(days=1)]
    given = (
        starts,
        estimate.half_hourly(starts),
        need.moments,
        costs,
        duration(feed.every) if feed.every else None,
    )
    freshest = estimate.spend(*given).credits
    told = f"{feed.label}: a busy month of {need.league} costs about {freshest:,} credits"
    if freshest <= FREE_PLAN:
        return Advice([f"{told}, of the free plan's {FREE_PLAN}."], [])
    paced = estimate.spend(*given, plan=FREE_PLAN)
    ages = [age for moment in need.moments for age in paced.ages(starts, moment)]
    known = [age.total_seconds() for age in ages if age is not None]
    if paced.ran_out or not known:
        cause = f"The free plan's {FREE_PLAN} credits cannot price every {need.league} game of a busy month."
        return Advice([f"{told}."], [f"{cause} Ask for fewer markets or regions, or use a paid plan."])
    typical = in_words(timedelta(seconds=median(known)))
    return Advice([f"{told}. On the free plan's {FREE_PLAN}, a typical price would be {typical} old."], [])


def _backfill(feed: OddsApi, need: Need, now: datetime) -> Advice:
    if not need.games:
        return Advice([f"{feed.label}: the cost of past prices will be known once the games are sealed."], [])
    cost = sum(one.cost for one in backfill.snapshots(feed, need, code_of(feed, need.league) or "", now))
    told = f"{feed.label}: past prices for {counted(len(need.games), 'game')} cost up to {cost:,} credits."
    problem = backfill.past_cap(feed, need, cost)
    return Advice([told], [str(problem)] if problem else [])


def _unpriced(feeds: list[Feed], need: Need) -> Iterator[str]:
    sellers = [feed for feed in feeds if isinstance(feed, OddsApi | Nflverse | FootballData)]
    for market in need.markets if need.moments else ():
        reasons = [_why_unpriced(feed, need, market) for feed in sellers]
        if all(reasons):
            why = " ".join(filter(None, reasons)) or f"None of them has prices. {_BY_HAND}"
            yield f"The feeds cannot price `{market}` in {need.league}. {why}"


def _why_unpriced(feed: OddsApi | Nflverse | FootballData, need: Need, name: str) -> str | None:
    market, league = market_named(lines_of(name)), LEAGUES.get(need.league)
    soccer = isinstance(feed, FootballData) or (league is not None and league.sport == "soccer")
    if soccer and market.quantity == "winner" and market.outcomes == SIDES:
        return "Soccer is priced with a draw, so use the three-way market, `1x2`."
    if isinstance(feed, OddsApi):
        return _why_not_bought(feed, need, name)
    three_way = market.outcomes == THREE_WAY
    if market.period or market.quantity not in ("winner", "margin", "total") or (three_way and not soccer):
        return f"{feed.kind} does not have it."
    untimed = (
        one.at == "pre" or (one.at == "close" and (one.archive or not need.forward)) for one in need.moments
    )
    if not all(untimed):
        return f"{feed.kind} gives no time for a price: use `at: pre`, or `at: close` with `archive: true`."
    return None


def _why_not_bought(feed: OddsApi, need: Need, market: str) -> str | None:
    sport = code_of(feed, need.league) or ""
    if key_of(market, sport) is None:
        return "The Odds API does not sell it under this name, or in this sport."
    if is_yes_only(market) and not need.one_sided:
        return "Books quote only its Yes side, from which the fee cannot be removed, so it is not bought."
    if market not in bought(feed, need, sport):
        return f"It is not among the `markets` of {feed.label}."
    if not (need.forward or feed.historical):
        return f"Past prices need `historical: true` in {feed.label}, and a paid plan."
    if not need.forward and any(not is_foreseen(moment) for moment in need.moments):
        return "Past prices can be bought only for a lead, `close` or `pre`."
    return None


def _books(feeds: list[Feed], need: Need) -> Iterator[str]:
    named = sorted({book for moment in need.moments for book in moment.books or ()})
    sellers = [feed for feed in feeds if isinstance(feed, OddsApi | Nflverse | FootballData)]
    for book in named if sellers else ():
        reasons = [_why_no_book(feed, need, book) for feed in sellers]
        if all(reasons):
            yield f"The feeds will give no prices from `{book}`. {' '.join(filter(None, reasons))}"


def _why_no_book(feed: OddsApi | Nflverse | FootballData, need: Need, book: str) -> str | None:
    if isinstance(feed, OddsApi):
        return (
            f"It is not among the `books` of {feed.label}." if feed.books and book not in feed.books else None
        )
    if isinstance(feed, Nflverse):
        return None if book == feed.kind else "nflverse has one book, which is called `nflverse`."
    if need.last >= _DROPPED.get(book, date.max):
        return f"football-data calls its prices stale from {_DROPPED[book]}, and has since dropped them."
    return None


def _unsettled(feeds: list[Feed], need: Need) -> Iterator[str]:
    if not any(gives_results(feed, need.league) for feed in feeds):
        yield f"No feed gives results for {need.league}. {_BY_HAND}"
        return
    if lacking := [
        market for market in need.markets if not any(_settles(one, need, market) for one in feeds)
    ]:
        others = [Espn(kind="espn"), Nflverse(kind="nflverse")]
        able = [
            feed.kind
            for feed in others
            if covers(feed, need.league) and any(_settles(feed, need, name) for name in lacking)
        ]
        fix = f"Add the `{able[0]}` feed." if able else "Seal what happened with `harness add`."
        yield f"The feeds cannot settle {listing(f'`{name}`' for name in lacking)} in {need.league}. {fix}"


def _settles(feed: FeedKeys, need: Need, name: str) -> bool:
    market, league = market_named(name), LEAGUES.get(need.league)
    sport = league.sport if league else None
    if market.quantity == "stat":
        if isinstance(feed, Espn):
            return name in props_of(code_of(feed, need.league) or "")
        stats = built_in()["nflverse-stats"].rows
        return isinstance(feed, Nflverse) and any(name in rows.each["market"] for rows in stats)
    if market.period:
        return isinstance(feed, Espn | FootballData) and sport not in ("hockey", "baseball")
    # These are settled on the score before overtime, which a bare final does not give.
    before_overtime = market.outcomes == THREE_WAY or market.quantity == "scoreline"
    if (before_overtime and sport not in ("soccer", None)) or need.league in ("ucl", "uel"):
        return isinstance(feed, Espn)
    return market.quantity != "entrant" and gives_results(feed, need.league)
