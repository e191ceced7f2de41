"""What the author should see to: rows that found no game, and games that lack something."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, TypedDict

import polars as pl

from harness.diagnosis.near_misses import near_forecasters, near_markets
from harness.diagnosis.players import unknown_entrants, unknown_players
from harness.diagnosis.spellings import Suggestion, TeamNames, agreed
from harness.diagnosis.upcoming import Unsettled, Upcoming, unsettled, upcoming
from harness.grading.study import Study
from harness.matching.games import SEVERAL_GAMES, title
from harness.matching.links import without_repeats
from harness.matching.sample import Sample
from harness.model.instants import NEVER
from harness.model.prose import counted
from harness.model.tables import FIXTURE, REFERENCE, references_of
from harness.protocol.forecasters import EVERY_SERVICE

MOST_LISTED = 200


class Unmatched(TypedDict):
    what: str
    reason: str
    commands: list[str]


class Attention(TypedDict):
    unmatched: list[Unmatched]
    upcoming: list[Upcoming]
    unsettled: list[Unsettled]


_Found = tuple[str, str, list[Suggestion]]


def attention(study: Study) -> Attention:
    listed, offered = [], set[str]()
    for what, reason, suggestions in islice(_everything(study, guess=True), MOST_LISTED):
        commands = [one.command for one in suggestions if one.command not in offered]
        listed.append(Unmatched(what=what, reason=reason, commands=commands))
        offered.update(commands)
    return Attention(
        unmatched=listed,
        upcoming=[] if study.stop.reached else list(upcoming(study, MOST_LISTED)),
        unsettled=[] if study.stop.reached else unsettled(study)[-MOST_LISTED:],
    )


def likely_aliases(studies: list[Study]) -> list[Suggestion]:
    return agreed(one for study in studies for *_, found in _everything(study, guess=False) for one in found)


def _everything(study: Study, guess: bool) -> Iterator[_Found]:
    yield from _near_misses(study.sample)
    sample, names = study.sample, None
    for table, rows in _unmatched_rows(study):
        for row in rows.iter_rows(named=True):
            if all(row[name] for name in FIXTURE):
                fixture = sample.sealed.fixture(*(row[name] for name in FIXTURE))
                if row["index"] is None and not study.terms.covers(fixture.start):
                    continue
            names = names or TeamNames(sample)
            yield _described(sample, table, row), row["reason"], names.for_row(row, guess)
    yield from unknown_players(study)
    yield from unknown_entrants(study)


def _near_misses(sample: Sample) -> Iterator[_Found]:
    """Forecasts on the sample's games that one slip in a name may keep out of it."""
    protocol = sample.terms.protocol
    names = [name.lower() for name in protocol.submitted.values()]
    rows = sample.submitted.filter(retracted=NEVER)
    found = {
        "who": [] if EVERY_SERVICE in names else near_forecasters(rows["who"].unique(), names),
        "market": near_markets(sample.forecasts["market"].unique(), protocol.sample.markets),
    }
    for column, misses in found.items():
        for given, wanted in misses:
            ours = pl.col("index").is_in([played.game.index for played in sample.games])
            if count := sample.link("forecasts", rows.filter(pl.col(column) == given)).filter(ours).height:
                named = f"by `{given}`" if column == "who" else f"in the market `{given}`"
                what = f"{counted(count, 'forecast row')} {named}"
                yield (
                    what,
                    f"The protocol has `{wanted}`. If that is meant, mend it and use `add --replaces`.",
                    [],
                )


def _unmatched_rows(study: Study) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table with a row for each way of naming a game that failed. `written` is any side it names."""
    sample = study.sample
    failed = pl.col("reason").is_not_null()
    tables = {"forecasts": study.unmatched.with_columns(written="outcome")}
    tables["results"] = sample.results.filter(failed, retracted=NEVER)
    tables["settlements"] = sample.settlements.filter(failed, retracted=NEVER).with_columns(written="outcome")
    if "stats" in sample.sealed.tables:
        tables["stats"] = sample.stats.filter(failed, retracted=NEVER)
    if "prices" in sample.sealed.tables:
        tables["prices"] = _unmatched_prices(sample)
    # A listing that fits two games adds none. Any row that came with it is reported by itself.
    tables["games"] = sample.link("games", sample.unplaced).filter(
        pl.col("reason") != SEVERAL_GAMES, retracted=NEVER
    )
    for table, rows in tables.items():
        yield table, rows.unique(list(REFERENCE), maintain_order=True)


def _unmatched_prices(sample: Sample) -> pl.DataFrame:
    found = []
    for run, links in sample.prices:
        lost = without_repeats(links).filter(pl.col("reason").is_not_null())
        if lost.height and any(retracted != NEVER for *_, retracted in sample.sealed.history_of(run)):
            standing = references_of(sample.sealed.dated(run.rows()).filter(retracted=NEVER))
            lost = lost.join(
                standing, on=list(REFERENCE), how="semi", nulls_equal=True, maintain_order="left"
            )
        found.append(lost)
    return pl.concat(found)


def _described(sample: Sample, table: str, row: dict[str, Any]) -> str:
    """A row in the words of its own game or, with none, of the sample's first."""
    game = None if row["index"] is None else sample.schedule.games[row["index"]]
    like = game or next(iter(sample.schedule.games), None)
    if row["home"] and row["start"]:
        what = f"{title(row['home'], row['away'], bool(like and like.no_home_side))} on {row['start'][:10]}"
    else:
        what = f"{'event' if like and not like.fixture.home else 'game'} {row['game']}"
    return f"{table} for {what}" + (f" on {row['written']}" if game and row.get("written") else "")
