"""ESPN's scoreboard, which answers for one day at a time."""

import json
from datetime import date, timedelta
from typing import Any

from harness.feeds.needs import Need
from harness.feeds.pull import Pull
from harness.feeds.trim import days_of, needed
from harness.ledger.protocols import frozen_protocols
from harness.reading.replies.espn import ZONE, recognises
from harness.reading.replies.rows import items, text
from harness.workspace.feed_settings import Espn

PUBLISHER = "https://site.api.espn.com"
AHEAD = timedelta(days=7)
# Scores are corrected, and late games end, after their day.
BEHIND = timedelta(days=2)
DAYS_A_BATCH = 31
PAUSE = 0.2
# Without these, college scoreboards list only ranked teams.
_WHOLE_DIVISION = {
    "basketball/mens-college-basketball": "&groups=50",
    "basketball/womens-college-basketball": "&groups=50",
    "football/college-football": "&groups=80",
}


def fetch(pull: Pull, feed: Espn) -> None:
    for league, code in pull.leagues(feed):
        needs = pull.needs(league)
        days = sorted({day for need in needs for day in _days(pull, need)})
        with pull.attempt():
            for first in range(0, len(days), DAYS_A_BATCH):
                _fetch_days(pull, needs, code, days[first : first + DAYS_A_BATCH])


def _days(pull: Pull, need: Need) -> set[date]:
    """The days from where the last pull got to until next week, and those of games with no result."""
    now = pull.ledger.now()
    first, last = days_of(need)
    frozen = frozen_protocols(pull.ledger.entries)[need.protocol].versions[-1]
    reached = [
        min(date.fromisoformat(entry.data["source"][-10:]), entry.time.date()) - BEHIND
        for entry in pull.past()
        if entry.n > frozen.n and entry.data["source"].startswith(_source(need.league, ""))
    ]
    first, last = max([first, *reached]), min(last, now.date() + AHEAD)
    waiting = (game.start for game in need.games if not game.settled and game.start < now + AHEAD)
    span = {first + timedelta(days=step) for step in range((last - first).days + 1)}
    return span | {start.astimezone(ZONE).date() for start in waiting}


def _source(league: str, last: date | str) -> str:
    return f"{league} scoreboard to {last}"


def _fetch_days(pull: Pull, needs: list[Need], code: str, days: list[date]) -> None:
    events: dict[str | None, Any] = {}
    reached = ""
    try:
        for day in days:
            query = f"dates={day:%Y%m%d}&limit=500{_WHOLE_DIVISION.get(code, '')}"
            address = pull.address(PUBLISHER, f"apis/site/v2/sports/{code}/scoreboard?{query}")
            document = pull.web.get(address, as_json=True).document
            pull.expect(recognises(document))
            events |= {text(event, "id"): event for event in items(document, "events")}
            reached = day.isoformat()
            pull.web.sleep(PAUSE)
    finally:
        # The days before a failure are kept, and the batch's name says where to go on from.
        if events:
            league, content = needs[0].league, json.dumps({"events": list(events.values())}).encode()
            pull.keep(
                needed(pull.read(content, _source(league, reached), format="espn", league=league), needs)
            )
