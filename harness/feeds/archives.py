"""nflverse and football-data.co.uk, which publish whole files and rewrite them as games are played."""

from dataclasses import replace
from datetime import date

import polars as pl

from harness.feeds.leagues import league_named
from harness.feeds.needs import Need
from harness.feeds.pull import Pull
from harness.feeds.trim import needed, only
from harness.feeds.web import StatusError
from harness.model.markets import MARKETS
from harness.model.tables import REFERENCE
from harness.reading.source import Reading
from harness.workspace.feed_settings import FootballData, Nflverse

NFLVERSE = "https://github.com/nflverse/nflverse-data/releases/download"
FOOTBALL_DATA = "https://www.football-data.co.uk"
# football-data.co.uk answers 300 for a missing file whose name is like another's.
_MISSING = (300, 404)


def nflverse(pull: Pull, feed: Nflverse) -> None:
    needs = pull.needs(feed.league)
    if not needs:
        return
    schedule = needed(_file(pull, NFLVERSE, "schedules/games.csv"), needs)
    pull.keep(schedule)
    props = sorted({market for need in needs for market in need.markets} - MARKETS.keys())
    played = schedule.tables.get("results")
    if not props or played is None:
        return
    ids = list(played["game"])
    wanted = pl.col("game").is_in(ids) & pl.col("market").is_in([*props, "*"])
    # An id begins with its season, which for a January game is the year before.
    for season in sorted({int(id[:4]) for id in ids if id[:4].isdecimal()}):
        for path in (f"stats_player/stats_player_week_{season}.csv", f"snap_counts/snap_counts_{season}.csv"):
            with pull.attempt():
                if stats := _seasons_file(pull, NFLVERSE, path, due=date(season, 9, 20)):
                    pull.keep(only(stats, "stats", wanted))


def football_data(pull: Pull, feed: FootballData) -> None:
    for league, given in pull.leagues(feed):
        needs, code = pull.needs(league), given.upper()
        # The extra leagues have a country's three letters, and one file for all their seasons.
        extra = len(code) == 3 and code.isalpha()
        files = {f"new/{code}.csv": date.min} if extra else _season_files(code, needs)
        names = {league_named(code.lower()), league}
        for path, due in files.items():
            with pull.attempt():
                if season := _seasons_file(pull, FOOTBALL_DATA, path, due):
                    names |= {name for rows in season.tables.values() for name in rows["league"].unique()}
                    pull.keep(_closed_only_when_played(needed(season, needs)))
        if any(need.last >= pull.ledger.now().date() for need in needs):
            with pull.attempt():
                listed = _file(pull, FOOTBALL_DATA, "new_league_fixtures.csv" if extra else "fixtures.csv")
                ours = pl.col("league").is_in([*names, code.lower()])
                tables = {table: rows.filter(ours) for table, rows in listed.tables.items()}
                pull.keep(_closed_only_when_played(needed(replace(listed, tables=tables), needs)))


def _season_files(code: str, needs: list[Need]) -> dict[str, date]:
    """Each season's file, and the day by which it should exist. July can belong to either season."""
    years = {
        year
        for need in needs
        for year in range(need.first.year - (need.first.month <= 7), need.last.year + (need.last.month >= 7))
    }
    return {
        f"mmz4281/{year % 100:02}{(year + 1) % 100:02}/{code}.csv": date(year, 9, 1) for year in sorted(years)
    }


def _file(pull: Pull, publisher: str, path: str) -> Reading:
    return pull.read(pull.web.get(pull.address(publisher, path)).content, path, format=pull.feed.kind)


def _seasons_file(pull: Pull, publisher: str, path: str, due: date) -> Reading | None:
    """A file that appears only once its season has begun."""
    try:
        return _file(pull, publisher, path)
    except StatusError as error:
        if error.reply.status not in _MISSING or pull.ledger.now().date() >= due:
            raise
    pull.outcome.notes.append(f"{path} is not published yet.")
    return None


def _closed_only_when_played(reading: Reading) -> Reading:
    """A price for a game with no result is still moving, whatever its column is called."""
    prices = reading.tables.get("prices")
    if prices is None:
        return reading
    game = pl.concat_str(*REFERENCE, separator="|", ignore_nulls=True)
    played = reading.tables.get("results", prices.clear()).select(game).to_series()
    settled = prices.filter((pl.col("label") != "close") | game.is_in(played.implode()))
    return replace(reading, tables=reading.tables | {"prices": settled})
