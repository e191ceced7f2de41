"""ESPN's box scores, as the stats that settle The Odds API's props."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from harness.model.markets import ANY_STAT
from harness.reading.replies.rows import Flattened, Row, dig, items, number, text

# The market of a row that says only whether its subject played.

# For each table of a box score, the columns whose sum settles each prop. Columns go by their keys,
# since labels mislead: in hockey `SOG` is shoot-out goals.
_BASKETBALL = {
    "player_points": "points",
    "player_rebounds": "rebounds",
    "player_assists": "assists",
    "player_threes": "threePointFieldGoalsMade",
    "player_blocks": "blocks",
    "player_steals": "steals",
    "player_turnovers": "turnovers",
    "player_field_goals": "fieldGoalsMade",
    "player_frees_made": "freeThrowsMade",
    "player_frees_attempts": "freeThrowsAttempted",
    "player_blocks_steals": "blocks steals",
    "player_points_rebounds": "points rebounds",
    "player_points_assists": "points assists",
    "player_rebounds_assists": "rebounds assists",
    "player_points_rebounds_assists": "points rebounds assists",
    "player_double_double": "doubleDouble",
    "player_triple_double": "tripleDouble",
}
_BATTING = {
    "batter_hits": "hits",
    "batter_home_runs": "homeRuns",
    "batter_rbis": "RBIs",
    "batter_runs_scored": "runs",
    "batter_walks": "walks",
    "batter_strikeouts": "strikeouts",
    "batter_hits_runs_rbis": "hits runs RBIs",
    "batter_singles": "singles",
    "batter_doubles": "doubles",
    "batter_triples": "triples",
    "batter_total_bases": "hits doubles triples triples homeRuns homeRuns homeRuns",
}
_PITCHING = {
    "pitcher_strikeouts": "strikeouts",
    "pitcher_hits_allowed": "hits",
    "pitcher_walks": "walks",
    "pitcher_earned_runs": "earnedRuns",
    "pitcher_outs": "fullInnings fullInnings fullInnings partInnings",
}
_SKATING = {
    "player_goals": "goals",
    "player_goal_scorer_anytime": "goals",
    "player_assists": "assists",
    "player_points": "goals assists",
    "player_shots_on_goal": "shotsTotal",
    "player_blocked_shots": "blockedShots",
}
_GOALTENDING = {"player_total_saves": "saves"}
# A table is known by a column that no other has.
_TABLES = {
    "earnedRuns": _PITCHING,
    "atBats": _BATTING,
    "rebounds": _BASKETBALL,
    "shotsTotal": _SKATING,
    "saves": _GOALTENDING,
}
# By the sport in ESPN's addresses.
PROPS = {
    "basketball": [*_BASKETBALL],
    "baseball": [*_BATTING, *_PITCHING],
    "hockey": [*_SKATING, *_GOALTENDING],
}
_COUNTED_IN_TENS = ("points", "rebounds", "assists", "steals", "blocks")
_HITS = {"single": "singles", "double": "doubles", "triple": "triples"}


def stats(summary: Any, flat: Flattened) -> Iterator[Row]:
    """A prop is given for every player or for none, since a player with no row can be taken to have none."""
    teams, hits = items(summary, "boxscore", "players"), _hits(summary)
    tables = [table for team in teams for table in items(team, "statistics")]
    found: dict[str, list[tuple[Row, float | None]]] = defaultdict(list)
    if sum(any(items(table, "athletes") for table in items(team, "statistics")) for team in teams) < 2:
        flat.left_out["box scores that lack a team's players"] += 1
        return
    for table in tables:
        keys = [str(key) for key in items(table, "keys")]
        props = next((props for key, props in _TABLES.items() if key in keys), {})
        for athlete in items(table, "athletes") if props else []:
            id = text(athlete, "athlete", "id")
            who = {"subject": text(athlete, "athlete", "displayName"), "subject_id": id}
            line = _line(keys, items(athlete, "stats"))
            if dig(athlete, "didNotPlay") is True:
                yield who | {"market": ANY_STAT, "value": None, "played": "false"}
            elif line:
                line |= _doubles(line) | _kinds_of_hit(line, hits[id])
                for prop, columns in props.items():
                    parts = [line[column] for column in columns.split() if column in line]
                    found[prop].append((who, sum(parts) if len(parts) == len(columns.split()) else None))
    for prop, values in found.items():
        if all(value is not None for _, value in values):
            yield from (who | {"market": prop, "value": f"{n:g}", "played": "true"} for who, n in values)
        else:
            flat.left_out[f"box scores that do not give {prop} for every player"] += 1


def _line(keys: list[str], cells: list[Any]) -> dict[str, float]:
    """
    >>> _line(["hits-atBats", "fullInnings.partInnings", "plusMinus", "era"], ["1-4", "5.2", "-3", "--"])
    {'hits': 1.0, 'atBats': 4.0, 'fullInnings': 5.0, 'partInnings': 2.0, 'plusMinus': -3.0}
    """
    line = {}
    for key, cell in zip(keys, cells, strict=False):
        mark = "." if "." in key else "-" if "-" in key else " "
        parts = [*str(cell).split(mark), *["0"] * (mark == ".")]
        for name, part in zip(key.split(mark), parts, strict=False):
            if (value := number(part)) is not None:
                line[name] = value
    return line


def _doubles(line: dict[str, float]) -> dict[str, float]:
    if not line.keys() >= set(_COUNTED_IN_TENS):
        return {}
    tens = sum(line[column] >= 10 for column in _COUNTED_IN_TENS)
    return {"doubleDouble": int(tens >= 2), "tripleDouble": int(tens >= 3)}


def _hits(summary: Any) -> dict[str | None, Counter[str]]:
    """A box score has no column for doubles or triples, so they are counted in the plays."""
    at_bats = {}
    for place, play in enumerate(items(summary, "plays")):
        # Such as `double`, `ground-rule-double` or `bunt-single`.
        kind = _HITS.get((text(play, "type", "type") or "").rpartition("-")[2])
        for one in items(play, "participants"):
            if kind and text(one, "type") == "batter":
                at_bats[text(play, "atBatId") or place] = text(one, "athlete", "id"), kind
    hits: dict[str | None, Counter[str]] = defaultdict(Counter)
    for batter, kind in at_bats.values():
        hits[batter][kind] += 1
    return hits


def _kinds_of_hit(line: dict[str, float], hits: Counter[str]) -> dict[str, float]:
    """Nothing, unless the plays agree with the box score."""
    agree = hits.total() + line.get("homeRuns", 0) == line.get("hits")
    return {kind: hits[kind] for kind in _HITS.values()} if agree else {}
