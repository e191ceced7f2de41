"""The aliases that ship with the package.

Each line of a file in `tables/` is one team or league: its name, then its other spellings.
"""

import csv
from collections import Counter
from functools import cache
from io import StringIO
from pathlib import Path

from harness.model.names import fold

EVERY_LEAGUE = "*"

# The leagues of one country share a file, so that a promoted club is known already.
_COUNTRIES = {
    "england": ("epl", "championship", "league-one", "league-two"),
    "scotland": ("scottish-premiership",),
    "germany": ("bundesliga", "bundesliga-2"),
    "spain": ("la-liga", "la-liga-2"),
    "italy": ("serie-a", "serie-b"),
    "france": ("ligue-1", "ligue-2"),
    "netherlands": ("eredivisie",),
    "portugal": ("primeira-liga",),
}
_FILES: dict[str, tuple[str, ...]] = {
    EVERY_LEAGUE: ("leagues",),
    **{league: (league,) for league in ("nfl", "nba", "wnba", "mlb", "nhl", "afl", "mls")},
    **dict.fromkeys(["ncaaf", "ncaab"], ("colleges",)),
    **{league: (country,) for country, leagues in _COUNTRIES.items() for league in leagues},
    **dict.fromkeys(["ucl", "uel"], (*_COUNTRIES, "europe")),
}


@cache
def spellings(league: str) -> dict[str, str]:
    """The name that each spelling means in a league or, given `*`, among leagues.

    A spelling that two teams share means neither.

    >>> spellings("bundesliga")["M'gladbach"], spellings("kabaddi")
    ('Borussia Mönchengladbach', {})
    >>> "Red Star" in spellings("ligue-2"), "Red Star" in spellings("ucl")
    (True, False)
    """
    files = (Path(__file__).parent / "tables" / f"{name}.txt" for name in _FILES.get(league, ()))
    teams = [line.split(" | ") for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    claims = Counter(fold(alias) for team in teams for alias in team)
    return {alias: team[0] for team in teams for alias in team if claims[fold(alias)] == 1}


def table(league: str) -> bytes | None:
    """A league's spellings as the CSV that is sealed, with the columns `league`, `alias` and `name`."""
    rows = [(league, *pair) for pair in spellings(league).items()]
    content = StringIO()
    csv.writer(content, lineterminator="\n").writerows([("league", "alias", "name"), *rows])
    return content.getvalue().encode() if rows else None


@cache
def _leagues() -> dict[str, str]:
    return {fold(alias): name for alias, name in spellings(EVERY_LEAGUE).items()}


def league_named(name: str) -> str:
    """
    >>> league_named("Barclays Premier League"), league_named("kabaddi")
    ('epl', 'kabaddi')
    """
    return _leagues().get(fold(name), name)
