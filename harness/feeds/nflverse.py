"""nflverse's schedule, player stats and snap counts."""

from dataclasses import replace
from datetime import date

import polars as pl

from harness.feeds.archives import file, seasons_file
from harness.feeds.needs import WATCH, Need, NeededGame
from harness.feeds.players import keep_stats, namesakes, same_initial
from harness.feeds.pull import Pull
from harness.feeds.trim import is_near, needed, only
from harness.model.markets import ANY_STAT
from harness.model.names import fold
from harness.reading.source import Reading
from harness.workspace.feed_settings import Nflverse

PUBLISHER = "https://github.com/nflverse/nflverse-data/releases/download"
# In hours from the start of a game with no result.
LOOKS = (-6, -1, 3.5, 4.5, 6, 12)
# Snap counts have gaps. One team uses fewer players than this, and two use more.
BOTH_TEAMS = 60


def fetch(pull: Pull, feed: Nflverse) -> None:
    if not (needs := pull.needs(feed.league)):
        return
    with pull.look("schedule", needs) as look:
        awaited = any(look.passed(game.start, LOOKS) for need in needs for game in need.open)
        if look.ask(awaited or look.last is None or (look.daily and is_near(needs, look.now))):
            pull.keep(needed(file(pull, PUBLISHER, "schedules/games.csv"), needs))
    if needs := [need for need in pull.needs(feed.league) if need.props]:
        with pull.look("stats", needs) as look:
            finals = set(pull.sealed("results")["game"])
            games = {id: game for need in needs for game in need.games for id in game.ids if id in finals}
            recent = any(game.start > (look.last or game.start) - WATCH for game in games.values())
            if look.ask(look.daily and recent):
                _stats(pull, needs, games)


def _stats(pull: Pull, needs: list[Need], games: dict[str, NeededGame]) -> None:
    props = {prop for need in needs for prop in need.props}
    wanted = pl.col("game").is_in(list(games)) & pl.col("market").is_in([*props, ANY_STAT])
    # An id begins with its season, which for a January game is the year before.
    for season in sorted({int(id[:4]) for id in games if id[:4].isdecimal()}):
        found: dict[str, Reading] = {}
        for name in ("stats_player/stats_player_week", "snap_counts/snap_counts"):
            with pull.attempt():
                given = seasons_file(pull, PUBLISHER, f"{name}_{season}.csv", due=date(season, 9, 20))
                if given and (rows := only(given, "stats", wanted)).tables:
                    found[name.partition("/")[0]] = rows
        if stats := found.get("stats_player"):
            _keep(pull, stats, found.get("snap_counts"), games, needs[0].league)


def _keep(
    pull: Pull, stats: Reading, snaps: Reading | None, games: dict[str, NeededGame], league: str
) -> None:
    rows = stats.tables["stats"]
    if snaps is None:
        pull.keep(stats)
        return
    played = snaps.tables["stats"].join(rows, on="game", how="semi", maintain_order="left")
    counted = {id for id, players in played["game"].value_counts().rows() if players >= BOTH_TEAMS}
    both = pl.concat([rows, _respelt(played, rows)])
    complete = {id: game for id, game in games.items() if id in counted}
    reading = replace(stats, tables={"stats": both}, credit=f"{stats.credit}; {snaps.credit}")
    keep_stats(pull, reading, complete, league, zeros_listed=False)


def _respelt(snaps: pl.DataFrame, stats: pl.DataFrame) -> pl.DataFrame:
    """The snap counts under the names that the stats use, such as Gabe Davis for Gabriel Davis."""
    with_stats, with_snaps = (
        dict(t.group_by("game").agg(pl.col("subject").unique()).rows()) for t in (stats, snaps)
    )
    names = {}
    for game, players in with_snaps.items():
        keys, snapped = set(map(fold, with_stats[game])), set(map(fold, players))
        spare = [player for player in players if fold(player) not in keys]
        # Whoever has stats had snaps, so one namesake who lacks stats is that player.
        for subject in (subject for subject in with_stats[game] if fold(subject) not in snapped):
            if len(alike := [one for one in namesakes(subject, spare) if same_initial(one, subject)]) == 1:
                names[f"{game} {alike[0]}"] = subject
    given = pl.concat_str("game", "subject", separator=" ")
    return snaps.with_columns(
        subject=given.replace_strict(names, default=pl.col("subject"), return_dtype=pl.String)
    )
