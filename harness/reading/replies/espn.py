"""ESPN's scoreboard and game summaries. Their odds are not read, as they carry no time."""

import re
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from harness.model.markets import SIDES
from harness.reading.replies import espn_box, espn_results
from harness.reading.replies.rows import EXHIBITIONS, Flattened, Row, dig, items, text

CREDIT = "ESPN"
WITHHELD = True
# The zone of the days that the scoreboard is asked by, and of its placeholder times.
ZONE = ZoneInfo("America/New_York")

_PRESEASON = "1"
_ALL_STARS = re.compile(r"all-?stars?\b", re.IGNORECASE)


def recognises(document: Any) -> bool:
    events = dig(document, "events")
    if is_summary(document):
        return True
    return isinstance(events, list) and (not events or any(items(event, "competitions") for event in events))


def is_summary(document: Any) -> bool:
    return any(items(summary, "header", "competitions") for summary in _listed(document))


def fill(flat: Flattened, document: Any) -> None:
    league = next((text(league, "slug") for league in items(document, "leagues")), None)
    for event in items(document, "events"):
        if game := _game(flat, event, league):
            details = {"season": text(event, "season", "year"), "season_type": text(event, "season", "slug")}
            flat.add("games", game | details)
            _add_result(flat, game, event, league)
    for summary in _listed(document):
        header = dig(summary, "header")
        # A box score is served, and keeps changing, while the game is on.
        over = dig(_contest(header), "status", "type", "completed") is True
        if over and (game := _game(flat, header, text(header, "league", "slug"))):
            for row in espn_box.stats(summary, flat):
                flat.add("stats", game | row)
        elif header and not over:
            flat.left_out["box scores of games that are not over"] += 1


def _listed(document: Any) -> list[Any]:
    return document if isinstance(document, list) else [document]


def _contest(event: Any) -> Any:
    return next(iter(items(event, "competitions")), None)


def _sides(event: Any) -> list[Any]:
    found = {text(side, "homeAway"): side for side in items(_contest(event), "competitors")}
    return [found.get(side) for side in SIDES]


def _game(flat: Flattened, event: Any, league: str | None) -> Row | None:
    contest, teams = _contest(event), [text(side, "team", "displayName") for side in _sides(event)]
    start = _start(text(event, "date") or text(contest, "date"), dig(contest, "timeValid") is not False)
    game = {"game": text(event, "id"), "start": start, **dict(zip(SIDES, teams, strict=True))}
    preseason = text(event, "season", "type") == _PRESEASON or text(event, "season", "slug") == "preseason"
    # An all-star game is filed under the regular season.
    if preseason or _ALL_STARS.search(f"{text(contest, 'type', 'abbreviation')} {teams}"):
        flat.left_out[EXHIBITIONS] += 1
        return None
    return game | ({"league": league} if league else {}) if flat.has_teams(game) else None


def _add_result(flat: Flattened, game: Row, event: Any, league: str | None) -> None:
    contest = _contest(event)
    status = dig(contest, "status") or dig(event, "status")
    if result := espn_results.result(contest, status, _sides(event), league):
        flat.add("results", game | result)
    elif dig(status, "type", "completed") is True:
        flat.left_out["results of forfeits, and of games whose score before extra time is not given"] += 1


def _start(given: str | None, timed: bool) -> str | None:
    """A placeholder time stands only for its day."""
    try:
        return given if timed else datetime.fromisoformat(given or "").astimezone(ZONE).date().isoformat()
    except (ValueError, OverflowError):
        return given
