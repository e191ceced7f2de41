"""A layout to paste into lab.yaml, drawn from the headers of a file that none fits."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath

from harness.reading.cells import distinct
from harness.reading.layout import OUR_COLUMNS, SIDES
from harness.reading.options import Options
from harness.reading.sheet import Sheet, key

# Some cells of each column, by header.
Samples = dict[str, list[str]]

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
_CLOCK = r"\d\d?:\d\d.{0,12}|\d\d? ?[ap]m.{0,4}|tb[ad]"
_DATE = r"\d+[-/.]\d+[-/.]\d+.*"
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
    plain = re.fullmatch(r"[A-Za-z][\w +]*", text) and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)


def _all(cells: list[str], pattern: str) -> bool:
    return bool(cells) and all(re.fullmatch(pattern, cell[:200], re.IGNORECASE) for cell in cells)


def _matchup(samples: Samples) -> tuple[str, str] | None:
    if {"home", "away"} <= set(map(guess, samples)):
        return None
    for header, cells in samples.items():
        for mark, pattern in _MATCHUPS.items():
            if _all(cells, rf"[^:]*[a-z][^:]*{re.escape(mark)}[^:]+"):
                return header, pattern
    return None


def _columns(samples: Samples) -> dict[str, str]:
    columns: dict[str, str] = {}
    clocks = [header for header, cells in samples.items() if _all(cells, _CLOCK)]
    # A header that is exactly our name comes before one that only resembles it.
    for header in sorted(samples, key=lambda each: key(each) not in OUR_COLUMNS):
        ours = guess(f"{header} prob" if _all(samples[header], r"0?[.,]\d+|.*%") else header)
        if header not in clocks and (ours := ours or "start" * _all(samples[header], _DATE)):
            columns.setdefault(ours, header)
    if clocks and "start" in columns and not any(":" in cell for cell in samples[columns["start"]]):
        columns["start"] += f" + {clocks[0]}"
    if "outcome" not in columns:
        # With no side named, a lone probability is most often the home team's.
        for ours, wide in (("prob", "home_prob"), ("price", "home_odds")):
            if ours in columns:
                columns.setdefault(wide, columns.pop(ours))
    elif "home_line" in columns and "home" not in columns["home_line"].lower():
        columns.setdefault("line", columns.pop("home_line"))
    return {ours: columns[ours] for ours in OUR_COLUMNS if ours in columns}


def _settings(columns: dict[str, str], samples: Samples, options: Options) -> Iterator[str]:
    stated = [cell for ours, header in columns.items() if ours.endswith("prob") for cell in samples[header]]
    if "league" not in columns:
        yield f"league: {_quoted(options.league or 'my-league')}  # the league of these games"
    if "forecaster" not in columns and (stated or ("outcome" in columns and "book" not in columns)):
        yield f"forecaster: {_quoted(options.forecaster or 'model')}  # its name in your protocol"
    yield f"timezone: {options.timezone}  # of the times that give no offset"
    if any(re.fullmatch(r"[1-9]\d([.,]\d+)?", cell) for cell in stated):
        yield "prob_scale: percent  # 61 means 61%"


def _fixed(columns: dict[str, str]) -> Iterator[str]:
    """What the tables need and the file does not say."""
    wide = any(f"{side}_odds" in columns for side in SIDES)
    if wide or ({"price", "book"} <= columns.keys() and "prob" not in columns):
        if "book" not in columns:
            yield "book: my-book  # whose prices these are"
        if "quoted_at" not in columns:
            yield "quoted_at: pre  # some time before the start; or open, or close"
    if "outcome" in columns and "market" not in columns:
        lined = "line" in columns or "home_line" in columns
        yield f"market: {'spread' if lined else 'moneyline'}  # check this; or 1x2, total, score"


def _lines(samples: Samples, options: Options) -> Iterator[str]:
    matchup = _matchup(samples)
    spare = {header: cells for header, cells in samples.items() if not matchup or header != matchup[0]}
    columns = _columns(spare)
    yield from _settings(columns, samples, options)
    if matchup:
        yield from ("split:", f"  {_quoted(matchup[0])}: {matchup[1]}  # check which team is at home")
    yield "columns:  # ours: yours"
    for ours, header in columns.items():
        presumed = ours in ("home_prob", "home_odds") and not (guess(header) or "").startswith("home")
        yield f"  {ours}: {_quoted(header)}" + "  # check that this is the home team's" * presumed
    if "game" not in columns:
        needed = ["start"] if matchup else ["start", "home", "away"]
        yield from (f"  {ours}: YOUR HEADER  # none was found" for ours in needed if ours not in columns)
    if fixed := list(_fixed(columns)):
        yield from ("fixed:", *(f"  {line}" for line in fixed))
    used = {part for header in columns.values() for part in (header, *header.split(" + "))}
    if unmapped := [header for header in spare if header not in used]:
        yield f"# Not mapped: {', '.join(unmapped[:30])}"


def propose(sheet: Sheet, options: Options, file: str) -> str:
    name = "-".join(re.findall(r"[a-z]+", PurePath(file).stem.lower())[:4]) or "my-sheet"
    name += "-2" * (name in options.formats or name == "tables")
    samples = {header: distinct(sheet.cells[each].head(50)) for each, header in sheet.headers.items()}
    lines = ["formats:", f"  {name}:", *(f"    {line}" for line in _lines(samples, options))]
    where = ", under the `formats:` that is there" * bool(options.formats)
    return f"Rename the columns, or check this mapping and paste it into lab.yaml{where}:\n\n" + "\n".join(
        lines
    )
