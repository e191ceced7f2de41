"""Squiggle's AFL games and tips."""

from datetime import datetime, timedelta

from harness.feeds.needs import Need
from harness.feeds.pull import Pull
from harness.feeds.trim import START, needed, only
from harness.reading.replies.squiggle import recognises
from harness.reading.source import Reading
from harness.workspace.feed_settings import Squiggle

PUBLISHER = "https://api.squiggle.com.au"
AHEAD = timedelta(days=7)
# In hours from the start of a game with no result. Tips are revised until the teams are named.
LOOKS = (-12, -6, -3, -2, -1, 3, 4, 6, 12)


def fetch(pull: Pull, feed: Squiggle) -> None:
    if not (needs := pull.needs(feed.league)):
        return
    with pull.look("games", needs) as look:
        awaited = any(look.passed(game.start, LOOKS) for need in needs for game in need.open)
        years = {
            year
            for need in needs
            if need.first <= (look.now + AHEAD).date()
            for year in range(need.first.year, min(need.last, (look.now + AHEAD).date()).year + 1)
        }
        for year in sorted(years) if look.ask(years and (awaited or look.daily)) else ():
            with pull.attempt():
                _season(pull, feed, needs, year)


def _season(pull: Pull, feed: Squiggle, needs: list[Need], year: int) -> None:
    if season := _ask(pull, feed, needs, f"games;year={year}"):
        pull.keep(season)
        for part in _tipped(season, needs, pull.ledger.now()) if feed.tips else []:
            if tips := _ask(pull, feed, needs, f"tips;year={year}{part}"):
                pull.keep(only(tips, "forecasts"))


def _tipped(season: Reading, needs: list[Need], now: datetime) -> list[str]:
    """The filter of each call for tips. A year of them is large, and Squiggle asks callers to be sparing."""
    if not all(need.forward for need in needs):
        return [""]
    coming = only(season, "games", START.is_between(now, now + AHEAD)).tables.values()
    rounds = {number for rows in coming for number in rows["round"] if number and number.isdecimal()}
    return [f";round={number}" for number in sorted(rounds)]


def _ask(pull: Pull, feed: Squiggle, needs: list[Need], query: str) -> Reading | None:
    reply = pull.web.get(pull.address(PUBLISHER, f"?q={query}"), as_json=True)
    pull.expect(recognises(reply.document))
    if not reply.document.get(query.partition(";")[0]):
        return None
    return needed(pull.read(reply.content, query, format=feed.kind), needs)
