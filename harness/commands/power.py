"""`harness power`: how many games a test needs, and what it can detect with those planned."""

from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any

import numpy as np

from harness.commands.studies import rehearsal, study_named
from harness.errors import InputError, OutOfReach, Problem
from harness.figures import Finding, Power
from harness.grading.contest import contest, score_spec
from harness.grading.gaps import Gap
from harness.grading.study import Study
from harness.pages.power import power_sentences
from harness.protocol.forecasters import Favourite, Market
from harness.protocol.model import Hypothesis, Protocol
from harness.record import frozen_named, frozen_protocols, latest_grading
from harness.stats.games import MIN_GAMES
from harness.stats.power import Design, from_estimate, from_forecasts, typical
from harness.workspace import Workspace

# A difference, its standard error, and the games that gave them.
Estimate = tuple[float, float, int]

_ANY_DAY = {"first": date(1801, 1, 1), "last": date(2199, 1, 1)}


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


def stated_power(estimate: Estimate | None, planned: int | None) -> dict[str, Any]:
    """With no protocol: one fixed, two-sided test at 5%."""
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
    return _result(None, {"stated": from_estimate(*estimate, basis="stated", **design)})


def power(
    workspace: Workspace, name: str, estimate: Estimate | None, like: str | None, planned: int | None
) -> dict[str, Any]:
    protocol = study_named(workspace, name).protocol
    if not protocol.hypotheses:
        raise InputError(
            Problem(f"`{name}` has no hypothesis, so it has no power.", "Add one under `hypotheses`.")
        )
    finished = {} if estimate else _finished(workspace, like or name, required=like is not None)
    if not (estimate or finished):
        return _result(name, planned_power(workspace, protocol, planned))
    games, found = planned or _planned_games(protocol, _relaxed(workspace, protocol, {})), {}
    for key, claim in protocol.hypotheses.items():
        basis = estimate or _estimate(finished.get(key) or next(iter(finished.values())), claim)
        design = _design(protocol, claim, games)
        found[key] = from_estimate(
            *basis, basis="stated" if estimate else "finished", score=score_spec(claim), **design
        )
    return _result(name, found)


def planned_power(workspace: Workspace, protocol: Protocol, planned: int | None = None) -> dict[str, Power]:
    """From the forecasts and prices in the lab. No outcome is used."""
    if not protocol.hypotheses:
        return {}
    own = _relaxed(workspace, protocol, {})
    games, found = planned or _planned_games(protocol, own), {}
    # The sample's own games are the best guide. Failing those, any in the lab will do.
    wider = cache(lambda: _relaxed(workspace, protocol, _ANY_DAY))
    for key, claim in protocol.hypotheses.items():
        design = _design(protocol, claim, games)
        known = _from_lab(own, claim, design) or _from_lab(wider(), claim, design)
        found[key] = known or typical(score_spec(claim), **design)
    return found


def _relaxed(workspace: Workspace, protocol: Protocol, dates: dict[str, date]) -> Study | None:
    """The protocol without its rules of timing, since only the size of the disagreement matters."""
    relaxed = {
        key: spec.model_copy(update={"max_age": "3650d"})
        if isinstance(spec, Market)
        # An in-sample rate would read outcomes.
        else spec.model_copy(update={"rate": spec.rate or 0.65})
        if isinstance(spec, Favourite)
        else spec
        for key, spec in protocol.forecasters.items()
    }
    sample = protocol.sample.model_copy(update=dates)
    loose = protocol.model_copy(update={"mode": "retrospective", "forecasters": relaxed, "sample": sample})
    with suppress(OutOfReach):
        return rehearsal(workspace, loose)
    return None


def _from_lab(study: Study | None, claim: Hypothesis, design: Design) -> Power | None:
    if study is None:
        return None
    try:
        found = contest(study.panel, claim)
    except OutOfReach:
        return None
    rows = found.asked & (found.answers.gap == Gap.NONE)
    g = study.panel.questions.g[rows]
    if len(np.unique(g)) < MIN_GAMES:
        return None
    # Power counts games, so a day's games are not pooled here.
    return from_forecasts(
        found.score,
        found.forecaster[rows],
        found.against[rows],
        found.partial[rows],
        g.astype(np.int64),
        **design,
    )


def _planned_games(protocol: Protocol, study: Study | None) -> int | None:
    """The stop's games, or else the sample's, if the sealed schedule seems to reach its end."""
    if protocol.stop.games or not (study and study.sample.games):
        return protocol.stop.games
    games, terms = study.sample.games, study.terms
    whole = not protocol.forward or games[-1].start - terms.opens > 0.75 * (terms.ends - terms.opens)
    return len(games) if whole else None


def _design(protocol: Protocol, claim: Hypothesis, games: int | None) -> Design:
    return Design(
        expect=claim.expect,
        margin=claim.margin,
        alpha=protocol.alpha,
        hypotheses=len(protocol.hypotheses),
        sequential=protocol.stop.sequential,
        planned_games=games,
    )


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


def _result(name: str | None, found: dict[str, Power]) -> dict[str, Any]:
    """At the top, the figures of the hypothesis that needs the most games."""
    hardest = max(found.values(), key=lambda one: one["games_needed"] or np.inf)
    return {
        "protocol": name,
        **hardest,
        "hypotheses": found,
        "outlook": {key: power_sentences(one) for key, one in found.items()},
    }
