"""ESPN's scoreboard: games and results. Its odds are not read, as they carry no time."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from harness.reading.replies.rows import SIDES, Flattened, dig, items, text

CREDIT = "ESPN"
WITHHELD = True
# The zone of the days that the scoreboard is asked by, and of its placeholder times.
ZONE = ZoneInfo("America/New_York")

# Soccer's STATUS_FINAL_AET and STATUS_FINAL_PEN are absent: its markets settle on the score at 90 minutes.
_STATUSES = {
    "STATUS_FINAL": "final",
    "STATUS_FINAL_OVERTIME": "final",
    "STATUS_FULL_TIME": "final",
    "STATUS_POSTPONED": "postponed",
    "STATUS_CANCELED": "cancelled",
}


def recognises(document: Any) -> bool:
    events = dig(document, "events")
    return isinstance(events, list) and (not events or any(items(event, "competitions") for event in events))


def fill(flat: Flattened, document: Any) -> None:
    league = next((text(league, "slug") for league in items(document, "leagues")), None)
    for event in items(document, "events"):
        contest = next(iter(items(event, "competitions")), None)
        sides = {text(side, "homeAway"): side for side in items(contest, "competitors")}
        game = {
            "game": text(event, "id"),
            **({"league": league} if league else {}),
            "start": _start(text(event, "date"), dig(contest, "timeValid") is not False),
            "home": text(sides.get("home"), "team", "displayName"),
            "away": text(sides.get("away"), "team", "displayName"),
        }
        if not flat.has_teams(game):
            continue
        details = {"season": text(event, "season", "year"), "season_type": text(event, "season", "slug")}
        flat.add("games", game | details)
        status = dig(contest, "status", "type") or dig(event, "status", "type")
        if word := _STATUSES.get(text(status, "name") or ""):
            # A game that was not played shows a score of 0-0.
            scores = {
                f"{side}_score": text(sides[side], "score") if word == "final" else None for side in SIDES
            }
            flat.add("results", game | {"status": word} | scores)
        elif dig(status, "completed") is True:
            flat.left_out["results of games that ended otherwise, such as in extra time or by forfeit"] += 1


def _start(given: str | None, timed: bool) -> str | None:
    """A placeholder time stands only for its day."""
    try:
        return given if timed else datetime.fromisoformat(given or "").astimezone(ZONE).date().isoformat()
    except (ValueError, OverflowError):
        return given
