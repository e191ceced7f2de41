"""What the protocols still need, so that feeds fetch no more than that."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

import polars as pl

from harness.errors import OutOfReach
from harness.feeds.looks import CORRECTIONS
from harness.grading.graded import GradedProtocol
from harness.grading.study import Study
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.protocols import Frozen, frozen_protocols, latest_grading
from harness.matching.aliases import league_named
from harness.model.instants import day_of, moment_of
from harness.model.markets import MARKETS
from harness.protocol.forecasters import Consensus, Offset, Quoted
from harness.protocol.schema import Protocol
from harness.questions.arrays import KEY, RETRACTED
from harness.questions.picks import near_the_start

# How long a finished protocol's results are still watched for corrections.
WATCH = timedelta(hours=max(CORRECTIONS), days=1)


@dataclass(frozen=True)
class NeededGame:
    id: str
    # The id that each source gives it.
    ids: list[str]
    start: datetime
    # That of its result, if it has one.
    status: str | None
    # When its newest question first had a forecast, where a price must be about as fresh as that.
    forecast_at: datetime | None = None

    @property
    def settled(self) -> bool:
        return self.status in ("final", "cancelled")


@dataclass(frozen=True)
class Need:
    protocol: str
    # The entry of its latest version.
    frozen: int
    league: str
    first: date
    last: date
    forward: bool
    markets: list[str]
    # Each moment whose prices it takes.
    moments: list[Quoted]
    # Whether it can use a price that has no other side.
    one_sided: bool
    games: list[NeededGame]

    @property
    def open(self) -> list[NeededGame]:
        return [game for game in self.games if not game.settled]

    @property
    def props(self) -> list[str]:
        return [market for market in self.markets if market not in MARKETS]


def needs(ledger: Ledger, cache: Cache) -> list[Need]:
    found, now = [], ledger.now()
    for name, frozen in frozen_protocols(ledger.entries).items():
        ended = _ended(ledger, frozen)
        if ended and now - ended > WATCH:
            continue
        for study in GradedProtocol(ledger, ledger.entries, name, now, cache).studies:
            own = needs_of(name, study, frozen.versions[-1].n)
            found += [_corrections(need, ended) for need in own if need.forward] if ended else own
    return found


def needs_of(name: str, study: Study, frozen: int = 0) -> list[Need]:
    """One for each of a protocol's leagues."""
    protocol, terms, forecast_at = study.protocol, study.terms, _first_forecasts(study)
    games: dict[str, list[NeededGame]] = {league: [] for league in study.sealed.leagues}
    for g, played in enumerate(study.sample.games):
        game, status = played.game, played.result.status if played.result else None
        games[game.fixture.league].append(
            NeededGame(game.id, game.ids, moment_of(played.start), status, forecast_at.get(g))
        )
    first, last = (day_of(edge, terms.zone) for edge in (terms.opens, terms.ends - 1))
    markets, moments, one_sided = protocol.sample.markets, _moments(protocol), _takes_one_side(protocol)
    # A league's key is folded, and a feed needs its name.
    return [
        Need(
            name,
            frozen,
            league_named(league),
            first,
            last,
            protocol.forward,
            markets,
            moments,
            one_sided,
            own,
        )
        for league, own in games.items()
    ]


def _ended(ledger: Ledger, frozen: Frozen) -> datetime | None:
    """When a protocol finished, unless a missing result could still settle its verdict."""
    grading = latest_grading(ledger, frozen)
    if grading is None or frozen.versions[-1].n > frozen.gradings[-1].n:
        return None
    missing = any(finding["missing_results"] for finding in grading["hypotheses"].values())
    finished = all(each["finished"] for each in (grading, grading["amended"]) if each)
    return frozen.gradings[-1].time if finished and not missing else None


def _corrections(need: Need, ended: datetime) -> Need:
    """A finished protocol needs no prices and no more games."""
    games = [game for game in need.games if game.settled and game.start < ended]
    return replace(need, last=min(need.last, ended.date()), moments=[], games=games)


def _moments(protocol: Protocol) -> list[Quoted]:
    closes = [
        near_the_start(protocol.priced[hypothesis.against])
        for hypothesis in protocol.hypotheses.values()
        if hypothesis.score in ("clv", "move") and hypothesis.against in protocol.priced
    ]
    return [*protocol.quoted.values(), *closes]


def _takes_one_side(protocol: Protocol) -> bool:
    """Removing the fee takes both sides, unless it is a fixed offset. A bet's return needs only its own."""
    offset = any(
        isinstance(spec, Consensus) and isinstance(spec.devig, Offset) for spec in protocol.quoted.values()
    )
    bets = protocol.describe.leaderboard or any(one.score == "return" for one in protocol.hypotheses.values())
    return offset or bool(bets)


def _first_forecasts(study: Study) -> dict[int, datetime]:
    if not (study.protocol.forward and any(spec.limits_lag for spec in study.protocol.quoted.values())):
        return {}
    # A clone that lacks some withheld forecasts must still collect prices.
    with suppress(OutOfReach):
        rows = study.block.forecasts.filter(~RETRACTED, pl.col("start") > study.terms.now)
        firsts = rows.group_by(*KEY, "who").agg(pl.min("sealed")).group_by("g").agg(pl.max("sealed"))
        return {g: moment_of(sealed) for g, sealed in firsts.iter_rows()}
    return {}
