"""football-data.co.uk's fixtures, and its files of a season's results and prices."""

from calendar import FRIDAY, TUESDAY
from dataclasses import replace
from datetime import date, timedelta

import polars as pl

from harness.feeds.archives import file, seasons_file
from harness.feeds.needs import Need
from harness.feeds.pull import Pull
from harness.feeds.trim import is_near, needed
from harness.matching.aliases import league_named
from harness.model.tables import REFERENCE
from harness.reading.source import Reading
from harness.workspace.feed_settings import FootballData

PUBLISHER = "https://www.football-data.co.uk"
# The fixtures come out on a Friday or Tuesday afternoon, hours before the first of them.
FIXTURE_DAYS, FIXTURES_EVERY = (TUESDAY, FRIDAY), timedelta(hours=2)


def fetch(pull: Pull, feed: FootballData) -> None:
    for league, given in pull.leagues(feed):
        needs, code = pull.needs(league), given.upper()
        with pull.look(f"{league} files", needs) as look:
            running = is_near(needs, look.now) and any(need.last >= look.now.date() for need in needs)
            expected = running and look.now.weekday() in FIXTURE_DAYS and look.older_than(FIXTURES_EVERY)
            daily = look.last is None or (look.daily and is_near(needs, look.now))
            # The name of an extra league is in its season's file, so the two are fetched together.
            if look.ask(daily or expected):
                names = _results(pull, needs, code) if daily or _is_extra(code) else set()
                if running:
                    _fixtures(pull, needs, code, names)


def _is_extra(code: str) -> bool:
    """The extra leagues have a country's three letters, and one file for all their seasons."""
    return len(code) == 3 and code.isalpha()


def _results(pull: Pull, needs: list[Need], code: str) -> set[str]:
    """Gives the names that the files have for the league."""
    names: set[str] = set()
    for path, due in (
        {f"new/{code}.csv": date.min} if _is_extra(code) else _season_files(code, needs)
    ).items():
        with pull.attempt():
            if season := seasons_file(pull, PUBLISHER, path, due):
                names |= {name for rows in season.tables.values() for name in rows["league"].unique()}
                pull.keep(_closed_only_when_played(needed(season, needs)))
    return names


def _fixtures(pull: Pull, needs: list[Need], code: str, names: set[str]) -> None:
    listed = file(pull, PUBLISHER, "new_league_fixtures.csv" if _is_extra(code) else "fixtures.csv")
    ours = pl.col("league").is_in([*names, needs[0].league, league_named(code.lower()), code.lower()])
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


def _closed_only_when_played(reading: Reading) -> Reading:
    """A price for a game with no result is still moving, whatever its column is called."""
    prices = reading.tables.get("prices")
    if prices is None:
        return reading
    game = pl.concat_str(*REFERENCE, separator="|", ignore_nulls=True)
    played = reading.tables.get("results", prices.clear()).select(game).to_series()
    settled = prices.filter((pl.col("label") != "close") | game.is_in(played.implode()))
    return replace(reading, tables=reading.tables | {"prices": settled})
