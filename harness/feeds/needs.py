"""What the unfinished protocols still need, so that feeds fetch no more than that."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

import polars as pl

from harness.errors import OutOfReach
from harness.grading.examination import Examination
from harness.grading.study import Study
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.protocols import Frozen, frozen_protocols, latest_grading
from harness.model.instants import day_of, moment_of
from harness.protocol.forecasters import Market
from harness.questions.block import KEY, RETRACTED


@dataclass(frozen=True)
class NeededGame:
    id: str
    # The id that each source gives it.
    ids: list[str]
    start: datetime
    # Final or cancelled.
    settled: bool
    # When its newest question first had a forecast, where a price must be about as fresh as that.
    forecast_at: datetime | None = None


@dataclass(frozen=True)
class Need:
    protocol: str
    league: str
    first: date
    last: date
    forward: bool
    markets: list[str]
    moments: list[Market]
    games: list[NeededGame]


def needs(ledger: Ledger, cache: Cache) -> list[Need]:
    found = []
    for name, frozen in frozen_protocols(ledger.entries).items():
        if _still_wanting(ledger, frozen):
            for study in Examination(ledger, ledger.entries, name, ledger.now(), cache).studies:
                found += [_need(name, league, study) for league in study.sealed.leagues]
    return found


def _still_wanting(ledger: Ledger, frozen: Frozen) -> bool:
    """A finished protocol wants nothing more, unless a missing result could still settle its verdict."""
    grading = latest_grading(ledger, frozen)
    if grading is None or frozen.versions[-1].n > frozen.gradings[-1].n:
        return True
    missing = any(finding["missing_results"] for finding in grading["hypotheses"].values())
    return missing or not all(each["finished"] for each in (grading, grading["amended"]) if each)


def _first_forecasts(study: Study) -> dict[int, datetime]:
    if all(study.terms.lag(spec) is None for spec in study.protocol.priced.values()):
        return {}
    # A clone that lacks some withheld forecasts must still collect prices.
    with suppress(OutOfReach):
        rows = study.panel.forecasts.filter(~RETRACTED, pl.col("start") > study.terms.now)
        firsts = rows.group_by(*KEY, "who").agg(pl.min("sealed")).group_by("g").agg(pl.max("sealed"))
        return {g: moment_of(sealed) for g, sealed in firsts.iter_rows()}
    return {}


def _need(name: str, league: str, study: Study) -> Need:
    protocol, terms = study.protocol, study.terms
    forecast_at = _first_forecasts(study)
    games = [
        NeededGame(
            p.game.id,
            p.game.ids,
            moment_of(p.start),
            bool(p.result and p.result.status != "postponed"),
            forecast_at.get(g),
        )
        for g, p in enumerate(study.sample.games)
        if p.game.fixture.league == league
    ]
    moments = list(protocol.priced.values())
    first, last = (day_of(edge, terms.zone) for edge in (terms.opens, terms.ends - 1))
    return Need(name, league, first, last, protocol.forward, protocol.sample.markets, moments, games)
