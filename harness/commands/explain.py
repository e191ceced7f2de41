"""`harness explain`: for one game, each row used or left out and why, down to the score."""

from collections.abc import Iterator
from dataclasses import asdict
from difflib import get_close_matches
from typing import TypedDict

import numpy as np
import polars as pl

from harness.commands.studies import study_named
from harness.diagnosis import picks, trace
from harness.diagnosis.trace import Told
from harness.errors import InputError, Problem
from harness.grading.blocks import blocks_of
from harness.grading.rows import scored_rows
from harness.grading.study import Study
from harness.grading.table import compared_of
from harness.matching.games import Game
from harness.matching.results import passed_over
from harness.matching.sample import Played, Sample
from harness.model.figures.grading import EventKind
from harness.model.gaps import WORDING, Gap
from harness.model.instants import moment_of
from harness.model.tables import REFERENCE
from harness.model.times import iso
from harness.questions.settle import settlements
from harness.questions.stats import stats
from harness.workspace.folder import Workspace


class Named(TypedDict):
    protocol: str
    game: str
    # None in an event with no teams.
    home: str | None
    away: str | None
    in_sample: bool


class ExplainResult(Named, total=False):
    # Why it is not in the sample.
    why: str
    events: EventKind
    start: str
    starts: list[Told]
    results: list[Told]
    stats: list[Told]
    settlements: list[Told]
    forecasts: dict[str, list[Told]]
    prices: dict[str, list[Told]]
    questions: list[Told]
    scored: list[Told]


def explain(workspace: Workspace, name: str, game: str) -> ExplainResult:
    study = study_named(workspace, name)
    sample = study.sample
    found = _find(sample, game)
    home, away = found.fixture.home or None, found.fixture.away or None
    result = ExplainResult(protocol=name, game=found.id, home=home, away=away, in_sample=False)
    played = next((p for p in sample.candidates if p.game is found), None)
    if played not in sample.games or played is None:
        dated = played is not None and sample.in_period(played)
        why = (
            "It does not meet `where`."
            if dated
            else "It starts outside the sample's days, or before the freeze."
        )
        result["why"] = why
        return result
    blocks, protocol = blocks_of(sample, [played]).used, study.protocol
    alone = blocks[0]
    return {
        **result,
        "in_sample": True,
        "events": played.kind,
        "start": played.start_text,
        "starts": list(_starts(played)),
        "results": list(_results(study, played)),
        "stats": _latest(stats(sample, alone.times), "market", "subject", "value", "played"),
        "settlements": _latest(
            settlements(sample, alone.times), "market", "subject", "line", "outcome", "result"
        ),
        "forecasts": {
            key: trace.forecast_rows(picks.block_of(blocks, key), key, compared_of(alone, key))
            for key in protocol.submitted
        },
        "prices": {
            key: [
                row
                for block in blocks
                if block.answers(spec)
                for row in trace.price_rows(block, spec, compared_of(block, key))
            ]
            for key, spec in protocol.quoted.items()
        }
        | picks.closes(blocks),
        "questions": list(_questions(study, sample.games.index(played))),
        "scored": scored_rows(study).filter(pl.col("game") == played.game.id).drop(*REFERENCE).to_dicts(),
    }


def _find(sample: Sample, wanted: str) -> Game:
    """The game with this id, or else the one sample game of teams written like `Jets @ Bills`."""
    games = sample.named(wanted)
    if len(games) == 1:
        return games[0]
    ids = [game.id for game in games] or get_close_matches(
        wanted, [played.game.id for played in sample.candidates]
    )
    fix = f"Did you mean one of these? {', '.join(ids[-20:])}" if ids else "Take an id from `harness rows`."
    raise InputError(
        Problem(f"`{wanted}` names {'several games' if games else 'no game'} of this protocol.", fix)
    )


def _starts(played: Played) -> Iterator[Told]:
    for listing in played.game.listings:
        at = listing.fixture.start.at
        why = (
            "used"
            if at == played.timing.start
            else "a later start without a postponement, or a bare date"
            if at > played.timing.start
            else "replaced"
        )
        yield {
            "entry": listing.entry,
            "sealed": iso(moment_of(listing.sealed)),
            "start": iso(moment_of(at)),
            "used": why == "used",
            "why": why,
        }


def _results(study: Study, played: Played) -> Iterator[Told]:
    own = study.sample.results.filter(index=played.game.index)
    spelt = dict(own.select("entrant", "written").iter_rows())
    for result, retracted in study.sample.results_of(played):
        used = result is played.result or bool(played.result and result.agrees_with(played.result))
        why = passed_over(result, retracted, played.timing, study.terms.forward)
        facts = asdict(result) | {"winners": tuple(spelt.get(key, key) for key in result.winners)}
        told = {key: value for key, value in facts.items() if value not in (None, (), {})}
        yield told | {
            "sealed": iso(moment_of(result.sealed)),
            "used": used,
            "why": "used" if used else why or "another result stands",
        }


def _latest(rows: pl.DataFrame, *columns: str) -> list[Told]:
    last = pl.col("entry") == pl.col("entry").max().over("market", "player")
    return rows.select(
        "entry", *columns, why=pl.when(last).then(pl.lit("the latest")).otherwise(pl.lit("an earlier row"))
    ).to_dicts()


def _questions(study: Study, g: int) -> Iterator[Told]:
    for name, selection in study.named_selections.items():
        limit = study.tests[name].stop.limit if name in study.tests else study.stop.limit
        for q in np.flatnonzero(selection.asked & (selection.block.questions.g == g)).tolist():
            state, why = (
                WORDING[Gap(selection.gap[q])]
                if g < limit
                else ("not counted", "the test stopped before this game")
            )
            yield {"hypothesis": name, "question": picks.label(selection, q), "state": state, "why": why}
