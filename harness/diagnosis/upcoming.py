"""The games that still lack something: a forecast or a price before the start, and a result after it."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np
import polars as pl

from harness.grading.study import Study
from harness.model.gaps import Gap
from harness.model.instants import moment_of
from harness.model.times import iso
from harness.protocol.forecasters import Consensus, Quoted
from harness.questions.arrays import RETRACTED, in_games
from harness.questions.quotes import quotes


class Upcoming(TypedDict):
    game: str
    lacks: str
    due: str


class Unsettled(TypedDict):
    game: str
    league: str
    start: str


def unsettled(study: Study) -> list[Unsettled]:
    return [
        Unsettled(game=p.game.id, league=p.game.fixture.league, start=iso(moment_of(p.start)))
        for p, begun in zip(study.block.games, study.block.begun, strict=True)
        if begun and not p.void and not (p.result and p.result.status == "final")
    ]


def upcoming(study: Study, most: int) -> Iterator[Upcoming]:
    """The games yet to start that lack a forecast or any price, with when each is due."""
    block, protocol = study.block, study.protocol
    ahead = ((g, block.games[g]) for g in np.flatnonzero(~block.begun).tolist())
    coming = [g for g, played in ahead if not (played.void or played.undated)][:most]
    compared = tuple(protocol.named)
    for key in compared if coming else ():
        spec = protocol.forecasters[key]
        if spec.kind == "submitted":
            have, lacks = _forecast(study, key), f"forecast from {key}"
        elif isinstance(spec, Quoted) and not spec.archive:
            have, lacks = _priced(study, key, spec, coming), f"price that counts for {key}"
        else:
            continue
        lead = block.lead(key, compared if spec.kind == "submitted" else (key,))
        for played in (block.games[g] for g in coming if g not in have):
            game = played.game
            name = f"{game.title} ({game.id})" if game.fixture.home else game.id
            yield Upcoming(game=name, lacks=lacks, due=iso(moment_of(played.start - lead)))


def _forecast(study: Study, key: str) -> set[int]:
    rows = study.sample.forecasts.filter(
        pl.col("reason").is_null(), who=study.protocol.submitted[key].lower()
    )
    return set(in_games(rows, study.block.times).filter(~RETRACTED).select("g").collect()["g"])


def _priced(study: Study, key: str, spec: Quoted, coming: list[int]) -> set[int]:
    compared, found = tuple(study.protocol.named), set[int]()
    for block in {
        selection.block: None
        for selection in study.selections
        if key in study.protocol.sources(*selection.compared)
    }:
        if block is study.block and isinstance(spec, Consensus) and spec.at != "forecast":
            counting = block.offered_questions(spec)
        else:
            counting = quotes(study.sample, block.times[coming], block.price_markets, spec)
        stale = block.questions.g[block.answer(key, compared).gap == Gap.STALE_PRICE]
        found |= set(counting["g"]).difference(stale.tolist())
    return found
