"""The leagues that are known by name: their sport, and the zone whose calendar dates their games."""

from typing import Literal, NamedTuple

Sport = Literal["football", "basketball", "baseball", "hockey", "soccer", "australian football"]


class League(NamedTuple):
    sport: Sport
    zone: str

    @property
    def doubleheaders(self) -> bool:
        """Whether two teams may meet twice in a day, and often meet on days that follow each other."""
        return self.sport == "baseball"


_AMERICA, _BRITAIN, _EUROPE = "America/New_York", "Europe/London", "Europe/Berlin"
_BRITISH = ["epl", "championship", "league-one", "league-two", "scottish-premiership"]
_CONTINENTAL = [
    *("bundesliga", "bundesliga-2", "la-liga", "la-liga-2", "serie-a", "serie-b", "ligue-1", "ligue-2"),
    *("eredivisie", "ucl", "uel"),
]
# Under the names that the shipped aliases give them.
LEAGUES = {
    **dict.fromkeys(["nfl", "ncaaf"], League("football", _AMERICA)),
    **dict.fromkeys(["nba", "wnba", "ncaab"], League("basketball", _AMERICA)),
    "mlb": League("baseball", _AMERICA),
    "nhl": League("hockey", _AMERICA),
    "afl": League("australian football", "Australia/Melbourne"),
    "mls": League("soccer", _AMERICA),
    "primeira-liga": League("soccer", "Europe/Lisbon"),
    **dict.fromkeys(_BRITISH, League("soccer", _BRITAIN)),
    **dict.fromkeys(_CONTINENTAL, League("soccer", _EUROPE)),
}
# Their matches are known to have no home side, even before any is sealed.
WITHOUT_SIDES = ("atp", "wta", "tennis", "ufc", "mma", "boxing")
