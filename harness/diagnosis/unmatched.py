"""What the author should see to: rows that found no game, and games that lack something."""

import shlex
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import numpy as np
import polars as pl

from harness.grading.study import Study
from harness.matching.aliases import EVERY_LEAGUE
from harness.matching.games import NO_GAME, UNKNOWN_LEAGUE, Fixture
from harness.matching.match import links
from harness.matching.names import fold
from harness.matching.schedule import Schedule
from harness.matching.sealed import Sealed
from harness.model.gaps import Gap
from harness.model.instants import NEVER, moment_of, start_of
from harness.model.tables import FIXTURE, REFERENCE, references_of
from harness.model.times import iso
from harness.protocol.forecasters import Market
from harness.questions.block import RETRACTED
from harness.questions.settle import stats

MOST_LISTED = 200


def loose_ends(study: Study) -> dict[str, Any]:
    """Call it after the analysis, which is what reads the rows."""
    panel = study.panel
    unsettled = [
        p
        for g, p in enumerate(panel.games)
        if panel.begun[g] and not p.void and not (p.result and p.result.status == "final")
    ]
    return {
        "unmatched": [*_strangers(study), *_unknown_players(study)][:MOST_LISTED],
        "upcoming": [] if study.stop.reached else list(_upcoming(study)),
        "unsettled": [
            {"game": p.game.id, "league": p.game.fixture.league, "start": iso(moment_of(p.start))}
            for p in ([] if study.stop.reached else unsettled[-MOST_LISTED:])
        ],
    }


def _accept(league: str, alias: str, name: str) -> str:
    words = [league, alias, name]
    return shlex.join(
        ["harness", "alias", *(["--"] if any(w.startswith("-") for w in words) else []), *words]
    )


def _strangers(study: Study) -> Iterator[dict[str, Any]]:
    sample, sealed = study.sample, study.sealed
    found = {table: pl.concat(frames) for table, frames in sample.references.items() if frames}
    found["games"] = links(
        references_of(sample.schedule.rows[sample.schedule.unplaced]), sample.schedule, sealed, "games"
    )
    found["forecasts"] = study.unmatched
    offered: set[str] = set()
    for table, rows in found.items():
        lost = rows.filter(pl.col("reason").is_not_null()).unique(list(REFERENCE), maintain_order=True)
        if lost.height and sealed.times["retracted"].min() != NEVER:
            lost = lost.join(
                _unretracted(sealed, table),
                on=list(REFERENCE),
                how="semi",
                nulls_equal=True,
                maintain_order="left",
            )
        for row in lost.iter_rows(named=True):
            what, commands = f"{table} for game {row['game']}", []
            if all(row[name] for name in FIXTURE):
                fixture = Fixture(
                    sealed.league(row["league"]), start_of(row["start"]), row["home"], row["away"]
                )
                if not study.terms.covers(fixture.start.at):
                    continue
                what = f"{table} for {row['away']} at {row['home']} on {row['start'][:10]}"
                if row["reason"] == NO_GAME and len(offered) < MOST_LISTED:
                    commands = [
                        _accept(row["league"], *pair) for pair in _likely_teams(sample.schedule, fixture)
                    ]
                if row["reason"] == UNKNOWN_LEAGUE:
                    ours = (
                        name
                        for key, name in sealed.leagues.items()
                        if sample.schedule.find(fixture._replace(league=key)).game
                    )
                    commands = [_accept(EVERY_LEAGUE, row["league"], next(ours))]
            if row.get("outcome") and row["index"] is not None:
                fixture = sample.schedule.games[row["index"]].fixture
                teams = _nearest(row["outcome"], [fixture.home, fixture.away])
                what, commands = (
                    f"{what} on {row['outcome']}",
                    [_accept(sealed.leagues[fixture.league], row["outcome"], t) for t in teams],
                )
            yield {
                "what": what,
                "reason": row["reason"],
                "commands": [c for c in commands if c not in offered],
            }
            offered.update(commands)


def _unretracted(sealed: Sealed, table: str) -> pl.DataFrame:
    """The references of a table's rows that still stand."""
    runs = (sealed.dated(run.rows()) for run in sealed.runs(table))
    return pl.concat(references_of(rows.filter(pl.col("retracted") == NEVER)) for rows in runs)


def _likely_teams(schedule: Schedule, fixture: Fixture) -> Iterator[tuple[str, str]]:
    """For a name that no game uses: the opponent of the other team that day, or else the nearest spelling."""
    teams = schedule.teams[fixture.league]
    for name, other in ((fixture.home, fixture.away), (fixture.away, fixture.home)):
        if schedule.key(fixture, name, True) in teams:
            continue
        games = [
            fit.game.fixture
            for fit in sorted(schedule.near(fixture, other, True), key=lambda fit: fit.closeness)
        ]
        opponents = [
            t
            for own in games[:1]
            for t in (own.home, own.away)
            if schedule.key(own, t, True) != schedule.key(fixture, other, True)
        ]
        yield from ((name, team) for team in opponents or _nearest(name, list(teams.values())))


def _nearest(name: str, known: list[str]) -> list[str]:
    spellings = {fold(other): other for other in known}
    within = [key for key in spellings if fold(name) in key or key in fold(name)]
    return [
        spellings[key]
        for key in (within if len(within) == 1 else get_close_matches(fold(name), spellings, n=1))
    ]


def _unknown_players(study: Study) -> Iterator[dict[str, Any]]:
    """Forecast players with no stat in a game that has stats under a like name."""
    panel = study.panel
    waiting = panel.questions.frame.filter(panel.settled.gap == Gap.NO_STAT, panel.begun[panel.questions.g])
    if waiting.is_empty():
        return
    spare = stats(study.sample, panel.times).join(panel.questions.frame, on=["g", "player"], how="anti")
    names = dict(spare.group_by("g").agg(pl.col("subject").unique().cast(pl.String).sort()).rows())
    for g, subject in (
        waiting.filter(pl.col("g").is_in(list(names)))
        .unique("player", maintain_order=True)
        .select("g", "subject")
        .head(MOST_LISTED)
        .rows()
    ):
        league = study.sealed.leagues[panel.games[g].game.fixture.league]
        if commands := [_accept(league, subject, name) for name in _nearest(subject or "", names[g])]:
            yield {
                "what": f"the player {subject}",
                "reason": "No stat is sealed under this name.",
                "commands": commands,
            }


def _upcoming(study: Study) -> Iterator[dict[str, Any]]:
    """The games yet to start that lack a forecast or any price, with when each is due."""
    panel, protocol = study.panel, study.protocol
    ahead = ((g, panel.games[g]) for g in np.flatnonzero(~panel.begun).tolist())
    coming = [g for g, played in ahead if not (played.void or played.undated)][:MOST_LISTED]
    company = tuple(protocol.named)
    for key in company if coming else ():
        spec = protocol.forecasters[key]
        if spec.kind == "submitted":
            have, lacks = set(panel.rows_of(key).filter(~RETRACTED)["g"]), f"forecast from {key}"
        elif isinstance(spec, Market) and not spec.archive:
            counting = panel.quotes(spec) if spec.at == "forecast" else panel.offers(spec)
            stale = panel.questions.g[panel.answer(key, company).gap == Gap.STALE_PRICE]
            have, lacks = set(counting["g"]).difference(stale.tolist()), f"price that counts for {key}"
        else:
            continue
        lead = panel.lead(key, company if spec.kind == "submitted" else (key,))
        for played in (panel.games[g] for g in coming if g not in have):
            game, due = played.game, iso(moment_of(played.start - lead))
            yield {
                "game": f"{game.fixture.away} at {game.fixture.home} ({game.id})",
                "lacks": lacks,
                "due": due,
            }
