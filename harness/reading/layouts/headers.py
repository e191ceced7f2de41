"""What the words of a header suggest. A guess is only ever proposed, and no cell is read on one."""

import re

from harness.reading.layouts.columns import OUR_COLUMNS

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
    "result": r"^(w l( p)?|win loss|won lost)$",
    "made_at": r"\b(made|created|predicted|generated|posted)\b",
    "quoted_at": r"\b(quoted|updated?|timestamp|snapshot|scraped|fetched|pulled|as of)\b",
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
_OPINION = r"\b(proj\w*|pred\w*|exp\w*|est\w*|forecast\w*|model|my|fair|sim\w*|avg|x)\b"
_PART = r"\b(half|halftime|ht|quarter|period|inning|[12] h|q [1-4])\b"
# A header with these words is not the column that it resembles: a projected score is no result.
_UNLIKE = {
    r".*_score|winner|value": f"{_OPINION}|{_PART}",
    r".*line": f"{_OPINION}|{_PART}",
    r".*odds|price": rf"\b(model|my|fair|implied)\b|{_PART}",
    r".*prob": r"\b(implied|market|vegas|book|vig|novig|edge|ev|roi|kelly|public|clv)\b",
}
# What stands between two teams in one cell, and the pattern for `split`.
AT = {" @ ": "away @ home", "@": "away @ home", " at ": "away at home"}
MATCHUPS = AT | {f" {word} ": f"home {word} away" for word in ("vs.", "vs", "v", "-", "x")}


def matchup_mark(cell: str) -> str | None:
    """
    >>> [matchup_mark(cell) for cell in ("Jets @ Bills", "Leeds v Hull", "2027 - 01")]
    [' @ ', ' v ', None]
    """
    text = cell[:200].lower()
    for mark in MATCHUPS:
        teams = text.split(mark)
        if len(teams) == 2 and all(re.search(r"[^\W\d]", team) for team in teams) and ":" not in text:
            return mark
    return None


def matchup_forms(cells: list[str]) -> list[str]:
    """The patterns for `split`, if every cell names two teams."""
    marks = dict.fromkeys(map(matchup_mark, cells))
    return [] if None in marks else list(dict.fromkeys(MATCHUPS[mark] for mark in marks if mark))


def words_of(header: str) -> str:
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", header).lower()
    spaced = re.sub(r"^(p|prob|odds)([hdax])$", r"\1 \2", spaced.replace("/neutral", ""))
    # Among probabilities and prices, 1 and 2 are the sides of a 1x2.
    return re.sub(r"^(p|prob|odds?) ([12])$", r"\1 team \2", " ".join(re.findall(r"[a-z]+|\d+|%", spaced)))


def _resembled(text: str) -> str | None:
    if re.fullmatch(r"(pred|predicted|projected|model|my) (winner|pick|side)", text):
        return "outcome"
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


def guess(header: str) -> str | None:
    """The column of ours that a header most likely is.

    >>> [guess(each) for each in ("Home Win %", "AwayML", "Visitor", "Home Pts", "Proj Home Pts")]
    ['home_prob', 'away_odds', 'away', 'home_score', None]
    """
    text = words_of(header)
    if text.replace(" ", "_") in OUR_COLUMNS:
        return text.replace(" ", "_")
    ours = _resembled(text)
    unlike = any(re.fullmatch(kind, ours or "") and re.search(words, text) for kind, words in _UNLIKE.items())
    return None if unlike else ours
