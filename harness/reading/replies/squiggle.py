"""Squiggle's AFL games and tips."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from harness.model.markets import SIDES, Market, market_like
from harness.model.sides import HOME
from harness.model.times import iso
from harness.reading.replies.rows import Flattened, Row, dig, items, moment, text

CREDIT = "Squiggle (squiggle.com.au) and the modellers it lists"
WITHHELD = True
# `date` is in this zone wherever the game is played.
ZONE = ZoneInfo("Australia/Melbourne")
_WINNER, _MARGIN = market_like(Market("winner", SIDES), None), market_like(Market("margin"), None)


def recognises(document: Any) -> bool:
    lists = [rows for key in ("games", "tips") if isinstance(rows := dig(document, key), list)]
    return any(not rows or any(isinstance(row, dict) and "hteam" in row for row in rows) for rows in lists)


def fill(flat: Flattened, document: Any) -> None:
    for given in items(document, "games"):
        game = _game(given, "id")
        if not flat.has_teams(game):
            continue
        flat.add("games", game | {key: text(given, key) for key in ("year", "round", "venue", "is_final")})
        # Scores are 0 before the start, and `is_final` means a finals game, not a finished one.
        if text(given, "complete") == "100":
            scores = {"home_score": text(given, "hscore"), "away_score": text(given, "ascore")}
            flat.add("results", game | scores | {"status": "final"})
    for tip in items(document, "tips"):
        game = _game(tip, "gameid")
        if not flat.has_teams(game):
            continue
        # `updated` is rewritten after the game, so it is not when the tip was made.
        tipped = game | {"forecaster": text(tip, "source")}
        if percent := text(tip, "hconfidence"):
            flat.add("forecasts", tipped | {"market": _WINNER, "outcome": HOME, "prob": f"{percent}%"})
        else:
            flat.left_out["tips with no probability"] += 1
        if margin := text(tip, "hmargin"):
            flat.add("forecasts", tipped | {"market": _MARGIN, "predicted": margin})


def _game(given: Any, key: str) -> Row:
    return {
        "game": text(given, key),
        "league": "afl",
        "start": moment(given, "unixtime") or _eastern(text(given, "date")),
        "home": text(given, "hteam"),
        "away": text(given, "ateam"),
    }


def _eastern(given: str | None) -> str | None:
    try:
        return iso(datetime.strptime(given or "", "%Y-%m-%d %H:%M:%S").replace(tzinfo=ZONE))
    except (ValueError, OverflowError):
        return given
