"""A layout to paste into lab.yaml, drawn from the headers of a file that none fits."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath

from harness.reading.cells import distinct
from harness.reading.layout import OUR_COLUMNS, SIDES
from harness.reading.options import Options
from harness.reading.sheet import Sheet

_SIDE = {
    "home": "home|host|team ?1|h",
    "away": "away|visitor|visiting|vis|road|guest|team ?2|a",
    "draw": "draw|tie|d|x",
    "over": "over",
    "under": "under",
}
_PROB = r"\b(probs?|probability|chance|pct|percent|p|wp|winprob)\b|%"
_ODDS = r"\b(odds?|price|ml|moneyline|money line|juice)\b"
_SPREAD = r"\b(spread|handicap|cover|ats)\b"
# The first pattern that a header's words match decides.
_PLAIN = {
    "game": r"^((game|match|event|fixture) )?id$",
    "league": r"\b(league|sport|competition|comp|div|division)\b",
    "made_at": r"\b(made|created|predicted|generated|posted)\b",
    "quoted_at": r"\b(quoted|updated?|timestamp|snapshot|as of)\b",
    "start": r"\b(date|day|gameday|start|kick ?off|commence|datetime|tip ?off|when)\b",
    "prob": _PROB,
    "home_line": r"^(\w+ )?spread( line)?$",
    "total_line": r"^(total( line)?|o u|ou|over under)$",
    "price": _ODDS,
    "forecaster": r"\b(forecaster|model|tipster|capper|service|source|author)\b",
    "book": r"\b(book|bookmaker|sportsbook|bookie)\b",
    "market": r"\b(market|bet type|prop|stat|bet)\b",
    "subject": r"\b(player|subject)\b",
    "outcome": r"\b(pick|selection|side|tip|outcome|team)\b",
    "line": r"\b(line|point|points|handicap)\b",
    "winner": r"\bwinner\b",
    "value": r"\b(value|actual)\b",
    "confidence": r"\b(confidence|stars|units)\b",
}
_MATCHUPS = {" @ ": "away @ home", "@": "away @ home", " at ": "away at home"} | {
    f" {word} ": f"home {word} away" for word in ("vs.", "vs", "v", "-")
}


def guess(header: str) -> str | None:
    """The column of ours that a header most likely is.

    >>> [guess(each) for each in ("Home Win %", "AwayML", "Visitor", "Home Pts", "Notes")]
    ['home_prob', 'away_odds', 'away', 'home_score', None]
    """
    text = " ".join(re.findall(r"[a-z]+|\d+|%", re.sub(r"([a-z])([A-Z])", r"\1 \2", header).lower()))
    if text.replace(" ", "_") in OUR_COLUMNS:
        return text.replace(" ", "_")
    sides = [side for side, names in _SIDE.items() if re.search(rf"\b({names})\b", text)]
    if len(sides) != 1:
        return next((ours for ours, pattern in _PLAIN.items() if re.search(pattern, text)), None)
    side = sides[0] + "_spread" * bool(re.search(_SPREAD, text))
    kinds = {
        f"{side}_prob": _PROB,
        f"{side}_odds": _ODDS,
        f"{sides[0]}_line": rf"{_SPREAD}|\bline\b",
        f"{side}_score": r"\b(score|pts|points|goals|runs|final)\b",
        side: rf"^(team )?({_SIDE[sides[0]]})( team)?( name)?$",
    }
    return next(
        (ours for ours, pattern in kinds.items() if re.search(pattern, text) and ours in OUR_COLUMNS), None
    )


def _quoted(text: str) -> str:
    return (
        text
        if re.fullmatch(r"[A-Za-z][\w +]*", text) and text != "null"
        else json.dumps(text, ensure_ascii=False)
    )


def _matchup(sheet: Sheet) -> tuple[str, str] | None:
    for name, header in sheet.headers.items():
        cells = distinct(sheet.cells[name].head(20))
        for mark, pattern in _MATCHUPS.items():
            if cells and all(mark in cell.lower() and not re.search(r"\d:\d\d", cell) for cell in cells):
                return header, pattern
    return None


def _columns(headers: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    # A header that is exactly our name comes before one that only resembles it.
    for header in sorted(headers, key=lambda each: each.lower() not in OUR_COLUMNS):
        if ours := guess(header):
            columns.setdefault(ours, header)
    clock = next(
        (
            each
            for each in headers
            if re.search(r"(?i)time|kick ?off", each) and guess(each) in (None, "start")
        ),
        None,
    )
    if clock and clock != columns.setdefault("start", clock):
        date = next((each for each in headers if guess(each) == "start" and each != clock), columns["start"])
        columns["start"] = f"{date} + {clock}"
    if "outcome" not in columns:
        # With no side named, a lone probability is most often the home team's.
        for ours, wide in (("prob", "home_prob"), ("price", "home_odds")):
            if ours in columns:
                columns.setdefault(wide, columns.pop(ours))
    elif "line" not in columns and "home_line" in columns:
        columns["line"] = columns.pop("home_line")
    return {ours: columns[ours] for ours in OUR_COLUMNS if ours in columns}


def _unsaid(columns: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """What the tables need and the file does not say: a column, a stand-in, and what to check."""
    forecasts = any(name in columns for name in ("prob", "forecaster", "confidence"))
    if any(f"{side}_odds" in columns for side in SIDES) or ("price" in columns and not forecasts):
        yield "book", "my-book", "whose prices these are"
        yield "quoted_at", "pre", "or open, or close"
    if "outcome" in columns:
        yield "market", "spread" if "line" in columns else "moneyline", "or 1x2, total, score..."


def _lines(sheet: Sheet, options: Options, name: str) -> Iterator[str]:
    headers = list(sheet.headers.values())
    matchup = None if {"home", "away"} <= set(map(guess, headers)) else _matchup(sheet)
    columns = _columns([header for header in headers if not matchup or header != matchup[0]])
    yield from ("formats:", f"  {name}:")
    if "league" not in columns:
        yield f"    league: {_quoted(options.league or 'my-league')}  # the league of these games"
    if "forecaster" not in columns and any(ours.endswith("prob") for ours in columns) | (
        "outcome" in columns and "price" not in columns and "result" not in columns
    ):
        yield f"    forecaster: {_quoted(options.forecaster or 'model')}  # its name in your protocol"
    yield f"    timezone: {options.timezone}  # of the times that give no offset"
    if matchup:
        yield from ("    split:", f"      {_quoted(matchup[0])}: {matchup[1]}  # check which team is at home")
    yield "    columns:  # ours: yours"
    yield from (f"      {ours}: {_quoted(header)}" for ours, header in columns.items())
    if "game" not in columns:
        needed = ["start"] if matchup else ["start", "home", "away"]
        yield from (f"      {ours}: YOUR HEADER  # none was found" for ours in needed if ours not in columns)
    if fixed := [each for each in _unsaid(columns) if each[0] not in columns]:
        yield "    fixed:"
        yield from (f"      {ours}: {value}  # {advice}" for ours, value, advice in fixed)
    used = {part for header in columns.values() for part in (header, *header.split(" + "))}
    if spare := [header for header in headers if header not in used and header not in (matchup or ())]:
        yield f"    # Not mapped: {', '.join(spare[:30])}"


def propose(sheet: Sheet, options: Options, file: str) -> str:
    name = "-".join(re.findall(r"[a-z]+", PurePath(file).stem.lower())[:4]) or "my-sheet"
    name += "-2" * (name in options.formats or name == "tables")
    return "Rename the columns, or check this mapping and paste it into lab.yaml:\n\n" + "\n".join(
        _lines(sheet, options, name)
    )
