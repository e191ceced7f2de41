"""The league of a file's games, from a column, its teams' names or its own name."""

import re
from dataclasses import dataclass, field

from harness.model.leagues import LEAGUES, Sport
from harness.model.names import fold
from harness.model.prose import listing
from harness.model.sides import DRAW
from harness.reading.options import Options
from harness.reading.suggesting.columns import Profile, Profiles
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.evidence import typical
from harness.reading.suggesting.teams import RowTeams

# The share of a file's teams that must be a league's. A season's file often has a few that were relegated.
_KNOWN = 0.8
_SOCCER = r"soccer|btts|corners|\bxg\b|fifa|uefa|world ?cup|\bwc\b|premier|liga\b"
_NO_DRAWS = (
    r"ncaa|college|basketball|baseball|hockey|fighter|red corner|player [1a]\b"
    r"|\b(cfb|cbb|ufc|mma|tennis|atp|wta|kbo|npb)\b"
)
_USUAL_TOTALS: dict[Sport | None, tuple[float, float]] = {
    "football": (30, 80),
    "basketball": (115, 260),
    "baseball": (6, 14),
    "hockey": (4, 8),
    "soccer": (0, 5),
    "australian football": (120, 220),
}


@dataclass(frozen=True)
class Competition:
    # Whether a game can end level, so that a side is one of three outcomes. None if nothing shows.
    draws: bool | None
    sport: Sport | None = None
    # Each team by its folded spellings.
    teams: dict[str, str] = field(default_factory=dict)
    # Whether the file has leagues with no draws beside others that may have them.
    mixed: bool = False
    # Whether each row names a league whose rule on draws is known.
    by_row: bool = False

    @property
    def usual_total(self) -> tuple[float, float] | None:
        """The range of lines on a whole game's score."""
        return _USUAL_TOTALS.get(self.sport or ("soccer" if self.draws else None))


def _aliases(league: str, options: Options) -> dict[str, str]:
    spellings = options.aliases(league) if options.aliases else {}
    return {fold(alias): name for alias, name in spellings.items()}


def _by_teams(teams: RowTeams, options: Options) -> list[str]:
    """The leagues that have the most of these teams, if that is nearly all."""
    names = set(map(fold, teams.names()))
    known = {league: len(names & _aliases(league, options).keys()) for league in LEAGUES}
    return [
        league for league, count in known.items() if count == max(known.values()) >= _KNOWN * len(names) > 0
    ]


def _draws(columns: Profiles, texts: list[str]) -> bool | None:
    text = " ".join([*texts, *(each.header for each in columns.all)]).lower().replace("_", " ")
    drawn = columns.find("draw", "prob percent price model market implied", Profile.is_number, named=True)
    high = columns.find(
        "score|total", "home away line actual final model market", lambda each: typical(each.numbers) > 12
    )
    signs = {
        True: any(each.says("prob price percent") or each.is_fraction() for each in drawn)
        or re.search(_SOCCER, text),
        False: high or re.search(_NO_DRAWS, text),
    }
    # Beside a league's column, a draw that is picked says nothing of the other leagues.
    picked = columns.find("pick", "outcome", lambda each: DRAW in map(str.lower, each.kinds))
    unsigned = True if picked and not columns.find("league", "name id") else None
    return next((draws for draws, sign in signs.items() if sign), unsigned)


def suggest_league(
    columns: Profiles, teams: RowTeams, draft: Draft, options: Options, file: str
) -> Competition:
    spelled = {fold(league): league for league in LEAGUES} | _aliases("*", options)
    in_name = [spelled[word] for word in re.findall("[a-z]+", file.lower()) if word in spelled]
    by_teams = _by_teams(teams, options)
    told = [league for league in by_teams if league in in_name] or by_teams or in_name
    league = told[0] if len(set(told)) == 1 else None

    stated = sorted(columns.find("league", "name id", Profile.is_name), key=lambda each: -len(each.kinds))
    known = [each for each in stated if each.mostly(lambda cell: fold(cell) in spelled)]
    # Under `Sport`, a word such as `Basketball` says less than the teams do.
    if column := next(iter(known or [each for each in stated if not league or len(each.kinds) > 1]), None):
        draft.read("league", column)
        league = spelled.get(fold(column.kinds[0])) if len(column.kinds) == 1 else None
    elif options.league:
        draft.put("league", options.league)
        league = spelled.get(fold(options.league))
    elif league:
        draft.put("league", league, check=f"told from the {'teams' if by_teams else 'name of the file'}")
    else:
        hint = f", perhaps {listing(by_teams, 'or')}" * bool(by_teams)
        draft.put("league", "my-league", check=f"name the league as your other files do{hint}")

    names = (
        [league]
        if league
        else by_teams or [spelled.get(fold(cell), "") for cell in (column.kinds if column else ())]
    )
    sports = {LEAGUES[name].sport if name in LEAGUES else None for name in names}
    if column and len(sports) > 1 and sports - {"soccer", None}:
        mixed = Competition(None, mixed=True, by_row=None not in sports)
        return mixed if sports & {"soccer", None} else Competition(False)
    if not sports or None in sports:
        worded = [*stated, *columns.find("market|type", "pick name")]
        texts = [file, options.league or "", *(cell for each in worded for cell in each.kinds)]
        return Competition(_draws(columns, texts))
    if "sides" in draft.lines:
        draft.put("games", "false", check="these games have a home side, which a schedule must give")
    sport = next(iter(sports)) if len(sports) == 1 else None
    return Competition(sport == "soccer", sport, _aliases(names[0], options))
