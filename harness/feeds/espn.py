"""ESPN's scoreboard, which answers for one day at a time, and its box scores, one game at a time."""

import json
from datetime import date, timedelta
from typing import Any, TypeVar

import polars as pl

from harness.feeds.looks import BEFORE, CORRECTIONS, Look
from harness.feeds.needs import Need, NeededGame
from harness.feeds.players import keep_stats
from harness.feeds.pull import Pull
from harness.feeds.trim import days_of, needed, only
from harness.model.markets import ANY_STAT
from harness.reading.replies.espn import ZONE, is_summary, recognises
from harness.reading.replies.espn_box import PROPS
from harness.reading.replies.rows import items, text
from harness.workspace.feed_settings import Espn

Item = TypeVar("Item")

PUBLISHER = "https://site.api.espn.com"
AHEAD = timedelta(days=7)
# A missing result is asked for on every run for this long, and late games end after their day.
BEHIND = timedelta(days=2)
# A box score is a megabyte, so it is asked for again less often than a result.
BOX_CORRECTIONS = (24, 96, 336)
A_BATCH = 31
PAUSE = 0.2
# Without these, college scoreboards list only ranked teams.
_WHOLE_DIVISION = {
    "basketball/mens-college-basketball": "&groups=50",
    "basketball/womens-college-basketball": "&groups=50",
    "football/college-football": "&groups=80",
}


def fetch(pull: Pull, feed: Espn) -> None:
    for league, code in pull.leagues(feed):
        with pull.look(f"{league} scoreboard", pull.needs(league)) as look:
            _scoreboards(pull, pull.needs(league), code, look)
        with pull.look(f"{league} box scores", pull.needs(league)) as look:
            _box_scores(pull, pull.needs(league), code, look)


def props_of(code: str) -> list[str]:
    return PROPS.get(code.partition("/")[0], [])


def _batches(asked: list[Item]) -> list[list[Item]]:
    """A long pull is sealed as it goes."""
    return [asked[first : first + A_BATCH] for first in range(0, len(asked), A_BATCH)]


def _get(pull: Pull, code: str, path: str) -> Any:
    document = pull.web.get(
        pull.address(PUBLISHER, f"apis/site/v2/sports/{code}/{path}"), as_json=True
    ).document
    pull.web.sleep(PAUSE)
    return document


def _scoreboards(pull: Pull, needs: list[Need], code: str, look: Look) -> None:
    league = needs[0].league
    days = {game.start.astimezone(ZONE).date() for need in needs for game in need.games if _due(game, look)}
    span = {day for need in needs for day in _span(pull, need, look)} if look.daily else set()
    if not look.ask(days | span):
        return
    for some in _batches(sorted(days | span)):
        _fetch_days(pull, needs, code, some, bool(span))
    # With no games there is no batch to say how far the days have been asked for.
    stale = any(
        (reached := _reached(pull, need)) is None or reached < look.now.date() - AHEAD for need in needs
    )
    if stale and span and max(span) - min(span) > 2 * AHEAD:
        pull.mark(_source(league, max(span)))


def _due(game: NeededGame, look: Look) -> bool:
    awaited = not game.settled and timedelta(0) < look.now - game.start < BEHIND
    return awaited or look.passed(game.start, (*BEFORE, *CORRECTIONS))


def _span(pull: Pull, need: Need, look: Look) -> set[date]:
    """The days from where the last pull got to until next week."""
    first, last = days_of(need)
    reached = [] if pull.refresh else [_reached(pull, need), look.last and look.last.date()]
    first = max([first, *(day - BEHIND for day in reached if day)])
    return {first + timedelta(step) for step in range((min(last, look.now.date() + AHEAD) - first).days + 1)}


def _reached(pull: Pull, need: Need) -> date | None:
    """The last past day up to which the ledger shows that every day was asked for."""
    return max(
        (
            min(date.fromisoformat(entry.data["source"][-10:]), entry.time.date())
            for entry in pull.past()
            if entry.n > need.frozen and entry.data["source"].startswith(_source(need.league, ""))
        ),
        default=None,
    )


def _source(league: str, last: date | str) -> str:
    return f"{league} scoreboard to {last}"


def _fetch_days(pull: Pull, needs: list[Need], code: str, days: list[date], unbroken: bool) -> None:
    events: dict[str | None, Any] = {}
    league, reached = needs[0].league, days[0]
    try:
        for day in days:
            document = _get(
                pull, code, f"scoreboard?dates={day:%Y%m%d}&limit=500{_WHOLE_DIVISION.get(code, '')}"
            )
            pull.expect(recognises(document))
            events |= {text(event, "id"): event for event in items(document, "events")}
            reached = day
    finally:
        # The days before a failure are kept, and the batch's name says where to go on from.
        if events:
            reply = {"leagues": [{"slug": code.partition("/")[2]}], "events": list(events.values())}
            name = _source(league, reached) if unbroken else f"{league} scoreboard"
            pull.keep(
                needed(pull.read(json.dumps(reply).encode(), name, format="espn", league=league), needs)
            )


def _box_scores(pull: Pull, needs: list[Need], code: str, look: Look) -> None:
    needs = [need for need in needs if set(need.props) & set(props_of(code))]
    if not needs:
        return
    props = {prop for need in needs for prop in need.props if prop in props_of(code)}
    finals = set(pull.sealed("results").filter(status="final")["game"])
    given = pull.sealed("stats").filter(pl.col("market").is_in(props))
    had = dict(given.group_by("game").agg(pl.col("market").n_unique()).iter_rows())

    def due(id: str, game: NeededGame) -> bool:
        awaited = id not in had and look.now - game.start < BEHIND
        lacking = look.daily and had.get(id, 0) < len(props)
        return awaited or lacking or pull.refresh or look.passed(game.start, BOX_CORRECTIONS)

    games = {id: game for need in needs for game in need.games for id in game.ids if id in finals}
    ids = [id for id, game in games.items() if id.isalnum() and due(id, game)]
    for some in _batches(ids if look.ask(ids) else []):
        summaries = []
        for id in some:
            with pull.attempt():
                summary = _get(pull, code, f"summary?event={id}")
                pull.expect(is_summary(summary))
                summaries.append({part: summary.get(part) for part in ("header", "boxscore", "plays")})
        if summaries:
            league, content = needs[0].league, json.dumps(summaries).encode()
            boxes = needed(pull.read(content, f"{league} box scores", format="espn", league=league), needs)
            wanted = only(boxes, "stats", pl.col("market").is_in([*props, ANY_STAT]))
            keep_stats(pull, wanted, {id: games[id] for id in some}, league, zeros_listed=True)
