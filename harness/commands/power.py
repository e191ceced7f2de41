"""`harness power`: how many games a test needs, and what it can detect with those planned."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from functools import cache, partial
from typing import Any

import numpy as np

from harness.commands.power_of_gains import with_gains
from harness.commands.studies import as_if_frozen, study_named
from harness.errors import InputError, OutOfReach, Problem
from harness.grading.accounting import events_of
from harness.grading.pairing import games_for
from harness.grading.study import Study
from harness.grading.table import ScoreTable
from harness.ledger.protocols import frozen_named, frozen_protocols, latest_grading
from harness.model.arrays import Integers
from harness.model.figures.findings import Finding
from harness.model.figures.grading import EventKind
from harness.model.figures.power import Power
from harness.model.gaps import Gap
from harness.model.instants import moment_of
from harness.model.prose import worded
from harness.protocol.forecasters import Consensus, Favourite, Quoted
from harness.protocol.schema import Describe, Hypothesis, Protocol
from harness.reports.power import power_sentences
from harness.stats.dependence import ASSUMED, Dependence, estimate
from harness.stats.games import MIN_GAMES, effective_games, totals
from harness.stats.power import Design, from_estimate, from_forecasts, typical
from harness.workspace.folder import Workspace

# A difference, its standard error, and the games that gave them.
Estimate = tuple[float, float, int]

_ANY_DAY = {"first": date(1801, 1, 1), "last": date(2199, 1, 1)}


class PowerResult(Power):
    """At the top, the figures of the hypothesis that needs the most games."""

    protocol: str | None
    hypotheses: dict[str, Power]
    outlook: dict[str, list[str]]
    events: EventKind | None


def stated_estimate(difference: float | None, se: float | None, games: int | None) -> Estimate | None:
    if difference is None and se is None and games is None:
        return None
    if (
        difference is None
        or se is None
        or games is None
        or not (np.isfinite(difference) and 0 < se < np.inf and games > 1)
    ):
        fix = "Give --difference, a positive --se, and the --games (2 or more) that they came from."
        raise InputError(Problem("A stated estimate needs all three of its figures.", fix))
    return difference, se, games


def stated_power(estimate: Estimate | None, planned: int | None) -> PowerResult:
    """With no protocol: one two-sided t-test at 5%."""
    if estimate is None:
        raise InputError(
            Problem(
                "There is nothing to work from.", "Name a protocol, or give --difference, --se and --games."
            )
        )
    design = Design(
        expect="different",
        margin=None,
        alpha=0.05,
        hypotheses=1,
        sequential=False,
        planned_games=planned or estimate[2],
    )
    return _result(None, {"stated": from_estimate(*estimate, basis="stated", with_bet=False, **design)})


def power(
    workspace: Workspace, name: str, estimate: Estimate | None, like: str | None, planned: int | None
) -> PowerResult:
    study = study_named(workspace, name)
    protocol, frozen_at = study.protocol, moment_of(study.terms.frozen_at)
    events = events_of(study.sample.games, protocol)
    if not protocol.hypotheses:
        raise InputError(
            Problem(f"`{name}` has no hypothesis, so it has no power.", "Add one under `hypotheses`.")
        )
    finished = {} if estimate else _finished(workspace, like or name, required=like is not None)
    if not (estimate or finished):
        return _result(name, planned_power(workspace, protocol, frozen_at, planned), events)
    own, found = _relaxed(workspace, protocol, {}, frozen_at), {}
    for key, claim in protocol.hypotheses.items():
        basis = estimate or _estimate(finished.get(key) or next(iter(finished.values())), claim)
        design = _design(protocol, claim, own, planned)
        found[key] = from_estimate(
            *basis, basis="stated" if estimate else "finished", score=claim.score_spec, **design
        )
        found[key] = with_gains(found[key], protocol, claim, design)
    return _result(name, found, events)


def planned_power(
    workspace: Workspace, protocol: Protocol, frozen_at: datetime, planned: int | None = None
) -> dict[str, Power]:
    """From the forecasts and prices in the lab. Outcomes show only how a game's questions move together."""
    if not protocol.hypotheses:
        return {}
    own, found = _relaxed(workspace, protocol, {}, frozen_at), {}
    # The sample's own games are the best guide. Failing those, any in the lab will do.
    wider = cache(lambda: _relaxed(workspace, protocol, _ANY_DAY))
    for key, claim in protocol.hypotheses.items():
        design = _design(protocol, claim, own, planned)
        dependence = partial(_dependence, workspace, protocol, claim)
        # The size of a typical miss shows only in finished games.
        known = (
            None
            if claim.form == "numbers" and protocol.forward
            else _from_lab(own, claim, design, dependence)
        )
        known = known or _from_lab(wider(), claim, design, dependence)
        found[key] = with_gains(known or typical(claim.score_spec, **design), protocol, claim, design)
    return found


def _relaxed(
    workspace: Workspace, protocol: Protocol, dates: dict[str, date], frozen_at: datetime | None = None
) -> Study | None:
    """The protocol without its rules of timing, since only the size of the disagreement matters."""
    relaxed = {
        key: spec.model_copy(update={"max_age": "3650d"})
        if isinstance(spec, Quoted)
        # An in-sample rate would read outcomes.
        else spec.model_copy(update={"rate": spec.rate or 0.65})
        if isinstance(spec, Favourite)
        else spec
        for key, spec in protocol.forecasters.items()
    }
    sample = protocol.sample.model_copy(update=dates)
    loose = protocol.model_copy(update={"mode": "retrospective", "forecasters": relaxed, "sample": sample})
    with suppress(OutOfReach):
        return as_if_frozen(workspace, loose, frozen_at)
    return None


def _from_lab(
    study: Study | None, claim: Hypothesis, design: Design, dependence: Callable[[], Dependence]
) -> Power | None:
    if study is None or len(study.sample.games) < MIN_GAMES:
        return None
    try:
        found = study.blocks.pairing(claim)
    except OutOfReach:
        return None
    rows, block = found.asked & (found.answers.gap == Gap.NONE), found.block
    g = block.questions.g[rows]
    if block.count(g) < MIN_GAMES or len(np.unique(block.cluster[g])) < 2:
        return None
    several = len(g) > block.count(g) and claim.form != "numbers"
    return from_forecasts(
        partial(found.possible, rows),
        block.twins.game[g],
        cluster=block.cluster[g],
        dependence=dependence() if several else ASSUMED,
        **design,
    )


def _dependence(workspace: Workspace, protocol: Protocol, claim: Hypothesis) -> Dependence:
    """From the rival's errors in any finished games, which say nothing of who is ahead."""
    alone: dict[str, Any] = {
        "forecasters": protocol.sources(claim.against),
        "hypotheses": {},
        "describe": Describe(),
    }
    if all(
        isinstance(spec, Consensus) and spec.at == "forecast"
        for spec in protocol.sources(claim.against).values()
    ):
        alone["forecasters"] = protocol.sources(claim.forecaster, claim.against)
    if study := _relaxed(workspace, protocol.model_copy(update=alone), _ANY_DAY):
        with suppress(OutOfReach):
            block = study.block
            table = ScoreTable(block, len(block.games))
            rows = table.scored & table.takes_part[claim.against]
            rows &= block.questions.of(*claim.markets_in(protocol.sample))
            prob, happened = table.answers[claim.against].prob[rows, 0], block.settled.outcome[rows, 0]
            return estimate(prob, happened, block.twins.game[block.questions.g[rows]])
    return ASSUMED


def _schedule(protocol: Protocol, claim: Hypothesis, study: Study | None) -> tuple[Integers, bool]:
    """The cluster of each sealed game that the hypothesis can score, and whether they seem to be all."""
    if not (study and study.sample.games):
        return np.zeros(0, np.int64), False
    games, terms = study.sample.games, study.terms
    whole = not protocol.forward or games[-1].start - terms.opens > 0.75 * (terms.ends - terms.opens)
    # A forward protocol counts no game that has started.
    ahead = study.block.start > terms.frozen_at if protocol.forward else True
    return study.block.cluster[games_for(study.block, claim) & ahead], whole


def _design(protocol: Protocol, claim: Hypothesis, study: Study | None, planned: int | None) -> Design:
    (clusters, whole), stop = _schedule(protocol, claim, study), protocol.stop
    limits = filter(None, [stop.games, stop.planned or len(clusters) * whole])
    design = Design(
        expect=claim.expect,
        margin=claim.margin,
        alpha=protocol.alpha,
        hypotheses=len(protocol.hypotheses),
        sequential=stop.sequential,
        planned_games=planned or min(limits, default=None),
        cluster_by=protocol.cluster,
    )
    sizes = totals(clusters[: design["planned_games"]])[0]
    worth = float(effective_games(sizes)[-1]) if len(sizes) else None
    if worth and whole and protocol.cluster != "game" and not planned:
        design["clusters"] = worth
    elif protocol.cluster == "day":
        design["clusters"] = (protocol.sample.last - protocol.sample.first).days + 1
    # A league's schedule goes on, but an election or a season's futures may be all that there is.
    if (
        worth
        and study
        and not whole
        and (protocol.clusters_by_column or study.sample.games[0].kind == "no teams")
    ):
        design["clusters_so_far"] = worth
    return design


def _finished(workspace: Workspace, name: str, required: bool) -> dict[str, Finding]:
    entries = workspace.ledger.entries
    frozen = frozen_named(entries, name)[0] if required else frozen_protocols(entries).get(name)
    last = latest_grading(workspace.ledger, frozen) if frozen else None
    usable = (
        {key: f for key, f in last["hypotheses"].items() if f["guarded_se"]}
        if last and last["finished"]
        else {}
    )
    if required and not usable:
        raise InputError(
            Problem(f"`{name}` has no finished test to work from.", "Name a protocol with a final report.")
        )
    return usable


def _estimate(finding: Finding, claim: Hypothesis) -> Estimate:
    regression = claim.expect == "adds_information"
    size, se = (
        (finding["coefficient"], finding["coefficient_se"])
        if regression
        else (finding["difference"], finding["guarded_se"])
    )
    if size is None or not se:
        raise InputError(
            Problem("The finished test has no encompassing coefficient to work from.", "State an estimate.")
        )
    return size, se, finding["games"]


def _result(name: str | None, found: dict[str, Power], events: EventKind | None = None) -> PowerResult:
    hardest = max(found.values(), key=lambda one: one["games_needed"] or np.inf)
    return {
        "protocol": name,
        **hardest,
        "hypotheses": found,
        "outlook": {
            key: [worded(said, events) for said in power_sentences(one)] for key, one in found.items()
        },
        "events": events,
    }
