"""What the unfinished protocols still need, so that feeds fetch no more than that."""

from dataclasses import dataclass
from datetime import date, datetime

from harness.grading.examination import Examination
from harness.grading.moments import day_of, moment_of
from harness.grading.study import Study
from harness.protocol.forecasters import Market
from harness.record import Frozen, frozen_protocols, load_grading
from harness.workspace import Workspace


@dataclass(frozen=True)
class NeededGame:
    id: str
    # The id that each source gives it.
    ids: list[str]
    start: datetime
    # Final or cancelled.
    settled: bool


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


def needs(workspace: Workspace) -> list[Need]:
    ledger = workspace.ledger
    found = []
    for name, frozen in frozen_protocols(ledger.entries).items():
        done = frozen.gradings and not _still_wanting(workspace, frozen)
        for study in (
            [] if done else Examination(ledger, ledger.entries, name, ledger.now(), workspace.kept).studies
        ):
            found += [_need(name, league, study) for league in study.sealed.leagues]
    return found


def _still_wanting(workspace: Workspace, frozen: Frozen) -> bool:
    """A finished protocol wants nothing more, unless a missing result could still settle its verdict."""
    last = frozen.gradings[-1]
    grading = load_grading(workspace.ledger, last)
    analyses = [analysis for analysis in (grading, grading["amended"]) if analysis]
    missing = any(finding["missing_results"] for finding in grading["hypotheses"].values())
    return missing or frozen.versions[-1].n > last.n or not all(analysis["finished"] for analysis in analyses)


def _need(name: str, league: str, study: Study) -> Need:
    protocol, terms = study.protocol, study.terms
    games = [
        NeededGame(
            p.game.id, p.game.ids, moment_of(p.start), bool(p.result and p.result.status != "postponed")
        )
        for p in study.sample.games
        if p.game.fixture.league == league
    ]
    moments = [spec for spec in protocol.forecasters.values() if isinstance(spec, Market)]
    first, last = (day_of(edge, terms.zone) for edge in (terms.opens, terms.ends - 1))
    return Need(name, league, first, last, protocol.forward, protocol.sample.markets, moments, games)
