"""How a game on ESPN's scoreboard ended, and the score of each part of it."""

import re
from typing import Any

from harness.model.markets import SIDES, Period
from harness.reading.replies.rows import Row, dig, items, number, text

# For each side, a score.
Scores = list[float]

_CALLED_OFF = {"STATUS_POSTPONED": "postponed", "STATUS_CANCELED": "cancelled"}
_EXTRA_TIME = {"STATUS_FINAL_AET": "overtime", "STATUS_FINAL_AGT": "overtime", "STATUS_FINAL_PEN": "shootout"}
_SOCCER = {"STATUS_FULL_TIME": "regulation", **_EXTRA_TIME}
_FINALS = {"STATUS_FINAL": None, "STATUS_FINAL_OVERTIME": "overtime", **_SOCCER}
# The periods of regulation time, for a reply that does not give its `format`.
_PERIODS = {
    **dict.fromkeys(["nfl", "college-football", "nba", "wnba", "womens-college-basketball", "afl"], 4),
    "mens-college-basketball": 2,
    "nhl": 3,
    "mlb": 9,
}
_LAST_MINUTES: dict[Period, int] = {"h1": 45, "regulation": 90}


def result(contest: Any, status: Any, sides: list[Any], league: str | None) -> Row | None:
    name = text(status, "type", "name") or ""
    if name in _CALLED_OFF:
        # Its score shows as 0-0.
        return {"status": _CALLED_OFF[name], "home_score": None, "away_score": None}
    if name not in _FINALS:
        return None
    given = number(dig(contest, "format", "regulation", "periods"))
    periods = 2 if name in _SOCCER else int(given or _PERIODS.get(league or "", 0))
    ending = _FINALS[name] or _ending(status, periods)
    parts = _from_periods(sides, periods, ending) or (_from_goals(contest, sides) if name in _SOCCER else {})
    # The second leg of a tie can go to extra time without being level.
    if name in _EXTRA_TIME and not parts:
        return None
    row: Row = {"status": "final", "ending": ending}
    row |= {f"{side}_score": text(one, "score") for side, one in zip(SIDES, sides, strict=True)}
    for period, scores in parts.items():
        row |= {f"{side}_score_{period}": f"{score:g}" for side, score in zip(SIDES, scores, strict=True)}
    if ending == "shootout" and row["home_score"] == row["away_score"]:
        won = (side for side, one in zip(SIDES, sides, strict=True) if dig(one, "winner") is True)
        row["winner"] = next(won, None)
    return row


def _ending(status: Any, periods: int) -> str | None:
    """From a detail such as `Final/2OT` or `Final/5`, or else from the last period played."""
    suffix = (text(status, "type", "detail") or "").upper().partition("/")[2].strip()
    if suffix.endswith(("OT", "SO")):
        return "overtime" if suffix.endswith("OT") else "shootout"
    played = number(suffix) or number(dig(status, "period"))
    if not (played and periods):
        return "regulation" if text(status, "type", "detail") == "Final" else None
    return "regulation" if played == periods else "overtime" if played > periods else "shortened"


def _from_periods(sides: list[Any], periods: int, ending: str | None) -> dict[Period, Scores]:
    lines = [[_period_score(one) for one in items(side, "linescores")] for side in sides]
    known = [[score for score in line if score is not None] for line in lines]
    # A shoot-out has a column that is no part of the score.
    whole = ending == "shootout" or list(map(sum, known)) == [number(dig(side, "score")) for side in sides]
    if not (periods and all(known) and known == lines and whole):
        return {}
    ends: dict[Period, int] = {"h1": periods // 2} if periods % 2 == 0 else {}
    if ending in ("overtime", "shootout"):
        ends["regulation"] = periods
    played = min(map(len, known))
    return {period: [sum(line[:end]) for line in known] for period, end in ends.items() if end <= played}


def _period_score(given: Any) -> float | None:
    value = number(dig(given, "value"))
    return number(dig(given, "displayValue")) if value is None else value


def _from_goals(contest: Any, sides: list[Any]) -> dict[Period, Scores]:
    """A soccer scoreboard lists each goal, with a clock such as `45'+2'`. They must add up to the score."""
    minutes: dict[str | None, list[int]] = {text(side, "team", "id"): [] for side in sides}
    for play in items(contest, "details"):
        minute = re.match("[0-9]{1,3}", text(play, "clock", "displayValue") or "")
        if minute and dig(play, "scoringPlay") is True and dig(play, "shootout") is not True:
            minutes.setdefault(text(play, "team", "id"), []).append(int(minute[0]))
    if list(map(len, minutes.values())) != [number(dig(side, "score")) for side in sides]:
        return {}
    return {
        period: [sum(minute <= last for minute in own) for own in minutes.values()]
        for period, last in _LAST_MINUTES.items()
    }
