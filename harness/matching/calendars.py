"""Whose calendar dates a league's games."""

from collections.abc import Iterable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from harness.matching.aliases import league_named
from harness.model.leagues import LEAGUES


def sample_zone(lab_zone: str, leagues: Iterable[str]) -> str:
    """The zone of a sample's days, to be frozen with it. In a lab that is in UTC, known leagues keep theirs.

    >>> sample_zone("UTC", ["EPL", "basketball_nba"]), sample_zone("Asia/Tokyo", ["nba"])
    ('America/New_York', 'Asia/Tokyo')
    >>> sample_zone("UTC", ["chess"])
    'UTC'
    """
    if lab_zone != "UTC":
        return lab_zone
    known = (LEAGUES.get(league_named(league)) for league in leagues)
    # An afternoon in Europe is the same day in America, but an American evening is not in Europe.
    return min(sorted({league.zone for league in known if league}), key=_local_time, default=lab_zone)


def _local_time(zone: str) -> datetime:
    return datetime(2000, 1, 1, tzinfo=UTC).astimezone(ZoneInfo(zone)).replace(tzinfo=None)
