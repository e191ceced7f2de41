"""What each publisher calls a league."""

import re

from harness.matching.aliases import league_named
from harness.model.names import fold
from harness.workspace.feed_settings import FeedKeys, Nflverse, OddsApi, OfLeagues, Squiggle

_SOCCER = {
    "epl": ("epl", "eng.1", "E0"),
    "championship": ("efl_champ", "eng.2", "E1"),
    "league-one": ("england_league1", "eng.3", "E2"),
    "league-two": ("england_league2", "eng.4", "E3"),
    "scottish-premiership": ("spl", "sco.1", "SC0"),
    "bundesliga": ("germany_bundesliga", "ger.1", "D1"),
    "bundesliga-2": ("germany_bundesliga2", "ger.2", "D2"),
    "la-liga": ("spain_la_liga", "esp.1", "SP1"),
    "la-liga-2": ("spain_segunda_division", "esp.2", "SP2"),
    "serie-a": ("italy_serie_a", "ita.1", "I1"),
    "serie-b": ("italy_serie_b", "ita.2", "I2"),
    "ligue-1": ("france_ligue_one", "fra.1", "F1"),
    "ligue-2": ("france_ligue_two", "fra.2", "F2"),
    "eredivisie": ("netherlands_eredivisie", "ned.1", "N1"),
    "primeira-liga": ("portugal_primeira_liga", "por.1", "P1"),
    "mls": ("usa_mls", "usa.1", "USA"),
    "ucl": ("uefa_champs_league", "uefa.champions", None),
    "uel": ("uefa_europa_league", "uefa.europa", None),
}
_KINDS = ("odds-api", "espn", "football-data")
# By league, its code in each of those kinds of feed.
CODES: dict[str, tuple[str, str | None, str | None]] = {
    "nfl": ("americanfootball_nfl", "football/nfl", None),
    "ncaaf": ("americanfootball_ncaaf", "football/college-football", None),
    "nba": ("basketball_nba", "basketball/nba", None),
    "wnba": ("basketball_wnba", "basketball/wnba", None),
    "ncaab": ("basketball_ncaab", "basketball/mens-college-basketball", None),
    "mlb": ("baseball_mlb", "baseball/mlb", None),
    "nhl": ("icehockey_nhl", "hockey/nhl", None),
    "afl": ("aussierules_afl", "australian-football/afl", None),
    **{name: (f"soccer_{odds}", f"soccer/{espn}", file) for name, (odds, espn, file) in _SOCCER.items()},
    "mma": ("mma_mixed_martial_arts", None, None),
    "boxing": ("boxing_boxing", None, None),
    # Each tournament has a key of its own, which starts so.
    "atp": ("tennis_atp_", None, None),
    "wta": ("tennis_wta_", None, None),
    "golf": ("golf_", None, None),
}


def covers(feed: FeedKeys, league: str) -> bool:
    """Whether a publisher's feed is meant to fetch this league."""
    if not isinstance(feed, OfLeagues):
        return isinstance(feed, Nflverse | Squiggle) and feed.league == league_named(league)
    if feed.league is None:
        return code_of(feed, league) is not None
    return fold(league_named(league)) in {fold(league_named(name)) for name in feed.league}


def code_of(feed: OfLeagues, league: str) -> str | None:
    codes = CODES.get(league_named(league))
    return feed.code or (codes[_KINDS.index(feed.kind)] if codes else None)


def gives_results(feed: FeedKeys, league: str) -> bool:
    if not isinstance(feed, OddsApi) or not covers(feed, league):
        return covers(feed, league)
    # The Odds API documents no scores for these.
    scoreless = re.match("tennis_|mma_|boxing_|golf_|.*_winner$", code_of(feed, league) or "")
    return not scoreless if feed.scores is None else feed.scores
