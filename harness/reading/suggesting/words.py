"""What the words of a header mean. A header with a meaning that a role does not allow cannot claim it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from harness.model.markets import OVER_UNDER, THREE_WAY
from harness.reading.cells import remembered
from harness.reading.layouts.headers import words_of

_WORDS = {
    "home": "home host hosts h local casa heim thuis mandante domicile",
    "away": "away visitor visitors visiting vis road guest a visitante visita fora gast uit exterieur ospite",
    "draw": "draw tie d x empate gelijk gelijkspel remis unentschieden nul pareggio",
    "over": "over o",
    "under": "under u onder",
    "team": "team teams tm club fighter corner equipo equipe ploeg",
    "name": "name names abbr abbrev abbreviation abv code tricode full short display",
    "opponent": "opponent opp",
    "player": "player pitcher batter hitter athlete subject skater goalie",
    "entrant": "horse runner golfer driver rider entrant candidate",
    "game": "game match matchup event fixture fight bout race partido partida jogo spiel wedstrijd",
    "id": "id pk key no num number",
    "league": "league sport competition comp div liga",
    "date": "date day gameday dt fecha datum",
    "time": "time datetime hora",
    "start": "start starts kickoff commence commencement tipoff schedule scheduled when",
    "stamp": "timestamp ts made created generated logged recorded posted placed entered saved locked run "
    "quoted snapshot scraped scrape fetched fetch pulled captured capture collected retrieved observed asof",
    "updated": "update updated modified",
    "zone": "utc gmt z et est edt eastern ct cst cdt mt pt pst pdt bst cet cest aest iso",
    "prob": "prob probs probability probabilities proba chance p pr wp likelihood probabilidad",
    "percent": "% pct percent percentage perc",
    "price": "odds odd price prices juice bsp cuota cuotas cote quota",
    "notation": "american decimal dec us",
    "win": "win wins winning won victory wint",
    "winner": "winner ftr",
    "ml": "ml moneyline moneylines headtohead",
    "handicap": "spread spreads handicap hcp ats cover covers rl runline puckline pl ah",
    "total": "total totals ou",
    "line": "line lines threshold",
    "point": "point",
    "margin": "margin mov diff differential",
    "score": "score scores pts points goals runs goles",
    "actual": "actual real true",
    "final": "final ft",
    "result": "result results wl grade resultado",
    "outcome": "outcome",
    "status": "status state",
    "model": "model pred predicted predict prediction predictions proj projected projection forecast "
    "my our sim simulated expected exp estimated estimate calibrated ensemble ens blend blended",
    "market": "market mkt vegas consensus",
    "implied": "implied imp novig devig devigged vig",
    "fair": "fair",
    "book": "book books bookmaker sportsbook bookie provider",
    "bookname": "pinnacle pin pinn draftkings dk fanduel fd betmgm mgm bet365 caesars bovada betfair "
    "betonline betrivers betway unibet circa kalshi polymarket poly sportsbet tab",
    "forecaster": "forecaster tipster capper expert author user username picker service",
    "pick": "pick picks picked selection selected side tip bet wager lean play choice direction "
    "recommendation recommended rec taken offered entry",
    "type": "type category",
    "prop": "prop stat metric",
    "stake": "stake staked units risk amount size",
    "confidence": "confidence conf stars tier",
    "open": "open opening opener",
    "close": "close closing",
    "best": "best max avg average mean median current latest last",
    "favourite": "fav favorite favourite favored favoured",
    "underdog": "dog underdog",
    "firsthalf": "firsthalf halftime ht",
    "site": "site venue location is",
    # Words that make a column something else than it resembles.
    "other": "edge ev kelly roi clv profit pnl payout error err brier loss correct hit delta change move "
    "movement rank rating record streak form season prev previous prior rolling std sd lower upper low high "
    "min public money tickets bets handle btts corners cards shots fg half advance qualify top place quarter "
    "period inning innings nrfi yrfi first live lay settled graded resolved log logit value alt push ot "
    "clean not sharp postgame post possession poss share",
    # Words that say nothing.
    "": "at of the to on vs strong slight weak official used pregame",
}
_MEANING = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_PHRASES = {
    r"(money|run|puck) lines?": r"\1line",
    r"over under|o u": "total",
    r"h 2 h|1 x 2": "headtohead",
    r"(kick|tip) off": r"\1off",
    r"as of": "asof",
    r"no vig": "novig",
    r"(team|name) [xy]$": r"\1",
    r"home team draw": "draw",
    r"lambda": "model goals",
    r"p ([12])(?= (?:odds?|price|ml))": r"team \1",
    r"([ha])w": r"\1 win",
    r"full time": "final",
    r"w l( p)?|win loss": "result",
    r"home( team)? los[se]": "away win",
    r"team a los[se]": "team b win",
    r"line value|alt line": "line",
    r"log (date|time)|(predicted|picked) (at|on)": "timestamp",
    r"(over|under|o|u) (\d+) 5": r"\1 \g<2>5",
    r"play off": "playoff",
    r"point spread": "spread",
    r"b 365": "bet 365",
    r"bet (365|mgm|rivers|online)": r"bet\1",
    r"(ft) ?([ha]) ?g": r"final \2 goals",
    r"1 h|h 1|(first|1 st) half|half time": "firsthalf",
    r"2 h|h 2|[1-4] q|q [1-4]|f [357]|1 st": "half",
}
_STATS = (
    r"(?:(?:pass|rush|rec|receiving)(?:ing)? )?(?:y(?:ar)?ds|tds?)|pra|pts|points|reb(?:ounds)?|ast"
    r"|assists|threes|receptions|strikeouts?|ks|hits?(?! rate)|hrs?|home ?runs?|total bases"
    r"|goals?|shots|sog|saves"
)
_LONGEST = 200
# The meanings that say only whose price or line a column is, and when.
OF_A_BOOK = "open close best market book bookname"


class Words(NamedTuple):
    meanings: frozenset[str]
    # Often the name of a model.
    unknown: tuple[str, ...]
    # The words that could say whose price it is.
    names: tuple[str, ...]


@remembered
def _unglued(word: str) -> tuple[str, ...]:
    """The known words that were run together in this one, of which only one may be a single letter."""
    if word in _MEANING:
        return (word,)
    for cut in range(len(word) - 1, 0, -1):
        first, rest = word[:cut], word[cut:]
        known = first in _MEANING and first not in _WORDS[""].split()
        if known and (others := _unglued(rest)) and sum(len(each) < 3 for each in (first, *others)) < 2:
            return (first, *others)
    return tuple(word) if re.fullmatch("p[hdax]", word) else ()


def words_in(text: str, sides: Mapping[str, str] | None = None) -> Words:
    """`sides` holds the file's own words for its two sides, such as `red` and `blue`.

    >>> words = words_in("xgb_homeWinprob")
    >>> sorted(words.meanings), words.unknown
    (['home', 'prob', 'win'], ('xgb',))
    """
    text = re.sub(r"<(?=\d)", " under ", re.sub(r">(?=\d)", " over ", text[:_LONGEST]))
    spaced = words_of(re.sub("([A-Z])([A-Z][a-z]{2})", r"\1 \2", text))
    for phrase, word in _PHRASES.items():
        spaced = re.sub(rf"\b(?:{phrase})\b", word, spaced)
    known = {**_MEANING, **(sides or {})}
    words = [part for word in spaced.split() for part in (word not in known and _unglued(word)) or [word]]
    meanings = frozenset(filter(None, map(known.get, words)))
    names = (word for word in words if known.get(word, "best") in ("bookname", "best") and not word.isdigit())
    return Words(meanings, tuple(word for word in words if word not in known), tuple(names))


def plain_side(text: str, sides: Mapping[str, str] | None = None) -> str | None:
    """The outcome that a cell such as `HOME_WIN`, `team_b_win` or `Lean Over` names."""
    words = words_in(text, sides)
    named = words.meanings - {"win", "team", "pick", "ml", "score", "handicap"}
    plain = len(named) == 1 and not words.unknown and len(text) > 1
    return next(iter(named & {*THREE_WAY, *OVER_UNDER}), None) if plain else None


def stat_in(text: str) -> str | None:
    """
    >>> stat_in("predicted_PRA"), stat_in("prob_shots_3plus"), stat_in("xgb_pred")
    ('pra', 'shots_3_plus', None)
    """
    found = re.search(rf"\b(?:\d plus )?(?:{_STATS})\b(?: \d plus)?", words_of(text[:_LONGEST]))
    return found and found[0].replace(" ", "_")
