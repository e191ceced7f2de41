"""The Odds API's list of games. It has no statuses: a game moves, goes, or comes back with a new id."""

from dataclasses import replace
from datetime import datetime, timedelta

import polars as pl

from harness.feeds.odds_client import Client
from harness.feeds.trim import START, only
from harness.model.leagues import LEAGUES
from harness.model.tables import MOMENT, REFERENCE
from harness.reading.source import Reading

# Once a game is on, its start is rewritten to the first whistle. That is no change of schedule.
DRIFT = timedelta(minutes=30)
# How far a game can move when it is given a new id. In these sports two teams also meet on days running.
_SERIES_SPORTS = ("baseball", "basketball", "hockey")
_WITHIN_A_SERIES, _OTHERWISE = timedelta(hours=12), timedelta(days=7)
# Three days, less a margin.
_AMONG_THE_SCORES = timedelta(hours=66)
_TEAMS = ["home", "away"]


def listed(client: Client) -> pl.DataFrame:
    """The latest row that this feed sealed for each game."""
    rows = client.pull.sealed("games", client.pull.past(client.source("games")))
    return rows.unique("game", keep="last", maintain_order=True)


def starts(client: Client) -> dict[str, datetime]:
    return dict(listed(client).select("game", START).drop_nulls().iter_rows())


def keep_games(client: Client, reading: Reading, with_finished: bool = False) -> None:
    """Seal new games and changed starts. `with_finished` says that the reply lists finished games too."""
    pull, now = client.pull, client.pull.ledger.now()
    reading = replace(reading, name=client.source("games"))
    if "games" in reading.tables:
        _follow_reissues(client, reading, with_finished)
    sealed = pl.col("game").replace_strict(starts(client), default=None, return_dtype=MOMENT)
    passed, moved = (sealed <= now).fill_null(False), START - sealed
    _keep_postponed(
        client, only(reading, "games", passed, moved > DRIFT, pl.col("game").is_in(_open(client)))
    )
    pull.keep(only(reading, "games", ~passed | (moved.abs() > DRIFT)))


def _open(client: Client) -> list[str]:
    return [id for need in client.needs for game in need.open for id in game.ids]


def _follow_reissues(client: Client, reading: Reading, with_finished: bool) -> None:
    """Where an id has gone and its teams are under a newer one, move it there, or else call it postponed."""
    now, given, sealed = client.pull.ledger.now(), reading.tables["games"], listed(client)
    present = set(given["game"])
    lost = [
        id
        for need in client.needs
        for game in need.open
        if game.status is None and present.isdisjoint(game.ids)
        for id in game.ids
    ]
    gone = sealed.filter(pl.col("game").is_in(lost)).select(*REFERENCE, "entry", was=START)
    newer = given.join(sealed.select("game", since="entry"), on="game", how="left")
    pairs = gone.join(newer.select(*_TEAMS, "since", new=pl.col("start"), becomes=START), on=_TEAMS)
    league = LEAGUES.get(client.league)
    series = league is not None and league.sport in _SERIES_SPORTS
    # A game also leaves the list when it is over, but stays among the scores.
    dropped = pl.col("was") > (now - _AMONG_THE_SCORES if with_finished else now)
    distance = (pl.col("becomes") - pl.col("was")).abs()
    same = pl.col("since").is_null() & (distance <= (_WITHIN_A_SERIES if series else _OTHERWISE))
    moves = pairs.filter(same, dropped | (not series)).sort(distance)
    moves = moves.unique("game", keep="first", maintain_order=True).unique([*_TEAMS, "new"], keep="first")
    moved = moves.sort("game").with_columns(start=pl.col("new")).select(*REFERENCE)
    put_back = moves.filter(pl.col("was") <= now, pl.col("becomes") - pl.col("was") > DRIFT)["game"]
    ghosts = pairs.filter(dropped, (pl.col("since") > pl.col("entry")).fill_null(True))
    ghosts = ghosts.join(moves, on="game", how="anti").select(*REFERENCE).unique(maintain_order=True)
    postponed = pl.concat([ghosts, moved.filter(pl.col("game").is_in(put_back.implode()))])
    _keep_postponed(client, replace(reading, tables={"games": postponed}))
    client.pull.keep(replace(reading, tables={"games": moved}, skipped=[]))


def _keep_postponed(client: Client, put_back: Reading) -> None:
    for games in put_back.tables.values():
        if games.height:
            results = client.pull.sealed("results").drop("entry")
            news = games.select(*REFERENCE, status=pl.lit("postponed")).join(
                results, ["game", "start"], "anti"
            )
            rows = pl.concat([results.clear(), news], how="diagonal")
            client.pull.keep(replace(put_back, tables={"results": rows}, skipped=[]), earlier=[])
