"""Who did not play. Publishers list those who did, so a prop on anyone else would wait for ever."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from harness.feeds.needs import NeededGame
from harness.feeds.pull import Pull
from harness.feeds.trim import aliases_reading
from harness.ledger import batches
from harness.ledger.protocols import standing_batches
from harness.model.markets import ANY_STAT
from harness.model.names import fold
from harness.model.tables import REFERENCE
from harness.reading.source import Reading
from harness.sealing.known import Catalogue

# A suffix, or the id that tells two players of one name apart.
_AFTER_THE_NAME = re.compile(r"([ ,]+(jr|sr|ii|iii|iv|v)\.?| \(.*\))+$", re.IGNORECASE)
_SHORTEST_NAME = 3


def keep_stats(
    pull: Pull, reading: Reading, games: Mapping[str, NeededGame], league: str, zeros_listed: bool
) -> None:
    """Seal stats, and that the other players with a price or a forecast in these `games` did not play.

    Everyone who played in `games` must have a row. With `zeros_listed`, they have one in each market
    that they took part in.
    """
    rows = reading.tables.get("stats")
    if rows is None:
        pull.keep(reading)
        return
    names, asked = Catalogue(pull.ledger, pull.workspace.cache).names, _asked(pull, games)
    seen = {
        subject
        for table in (pull.sealed("stats"), rows)
        for subject in table.drop_nulls("value")["subject"].unique()
    }
    absent: list[dict[str, Any]] = []
    aliases: dict[str, str] = {}

    def key(subject: str) -> str:
        return names.player(names.league(league), aliases.get(subject, subject)).key

    known = set(map(key, seen))
    # Someone with stats in other games is not the namesake in this one, unless two files spell names apart.
    doubt = _is_short_for if zeros_listed else same_initial
    for (id,), own in rows.filter(pl.col("game").is_in(list(asked))).group_by("game", maintain_order=True):
        game, subjects = own.select(*REFERENCE).row(0, named=True), sorted({one for _, one in asked[id]})
        listed = {key(subject): subject for subject in own["subject"]}
        spare = [listed[one] for one in listed.keys() - set(map(key, subjects))]
        for subject in (subject for subject in subjects if key(subject) not in listed):
            alike = namesakes(subject, spare)
            if len(alike) == 1 and key(subject) not in known and _is_short_for(subject, alike[0]):
                aliases[subject] = alike[0]
            elif not alike or (key(subject) in known and not any(doubt(subject, one) for one in alike)):
                absent.append(game | {"market": ANY_STAT, "subject": subject})
        if zeros_listed:
            wanted = {(market, listed[key(one)]) for market, one in asked[id] if key(one) in listed}
            absent += (game | row for row in _in_another_role(own, wanted))
    if aliases:
        pull.keep(aliases_reading(f"{league} players", reading.format, league, aliases))
        pull.outcome.notes += [f"Took {alias} to be {name}." for alias, name in aliases.items()]
    out = pl.DataFrame(absent, schema=rows.schema).with_columns(played=False)
    pull.keep(replace(reading, tables={"stats": pl.concat([rows, out])}))


def namesakes(subject: str, others: Collection[str]) -> list[str]:
    """Those who could be this player under another spelling, since they have the same surname.

    >>> namesakes("Nic Claxton", ["Nicolas Claxton", "Nic Batum"]), namesakes("Yang Hansen", ["Hansen Yang"])
    (['Nicolas Claxton'], ['Hansen Yang'])
    """
    own = _words(subject)
    return sorted(one for one in others if own[-1] in _words(one)[-2:] or _words(one)[-1] in own[1:])


def _words(name: str) -> list[str]:
    return [fold(word) for word in _AFTER_THE_NAME.sub("", name).replace("-", " ").split()] or [name]


def _is_short_for(one: str, other: str) -> bool:
    """Whether two names differ only in that one first name begins the other.

    >>> _is_short_for("Alexandre Sarr", "Alex Sarr"), _is_short_for("Jalen Williams", "Jaylin Williams")
    (True, False)
    """
    (short, *rest), (long, *others) = sorted(map(_words, (one, other)), key=lambda words: len(words[0]))
    return rest == others and len(short) >= _SHORTEST_NAME and long.startswith(short)


def same_initial(one: str, other: str) -> bool:
    return fold(one)[0] == fold(other)[0]


def _in_another_role(rows: pl.DataFrame, wanted: set[tuple[str, str]]) -> Iterator[dict[str, str]]:
    """Such as a pitcher who only batted."""
    out = set(rows.filter(~pl.col("played"))["subject"])
    for market, subject in sorted(wanted - set(rows.select("market", "subject").rows())):
        if subject not in out and market in rows["market"]:
            yield {"market": market, "subject": subject}


def _asked(pull: Pull, games: Mapping[str, NeededGame]) -> dict[Any, set[tuple[str, str]]]:
    """For each game, the market and player of each price and forecast that names it by an id."""
    ours = {other: id for id, game in games.items() for other in game.ids}
    days = sorted(f"{game.start:%F}" for game in games.values())
    found = defaultdict(set)
    for table in ("prices", "forecasts") if games else ():
        held = [
            batch
            for batch in standing_batches(pull.ledger.entries)
            if (batch.data["touches"]["from"] or "") <= days[-1]
            and (batch.data["touches"]["to"] or days[0]) >= days[0]
            and batches.within_reach(pull.ledger, batch, table)
        ]
        rows = batches.load(pull.ledger, held, table, pull.workspace.cache).select(
            "game", "market", "subject"
        )
        for id, market, subject in rows.filter(pl.col("game").is_in(list(ours))).drop_nulls().unique().rows():
            found[ours[id]].add((market, subject))
    return found
