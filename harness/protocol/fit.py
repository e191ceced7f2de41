"""Whether a hypothesis's score suits its forecasters, its markets and its claim."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from harness.errors import suggest
from harness.model.markets import MARKETS, YES_NO, market_named
from harness.model.prose import listing
from harness.model.scoring import score_named, scores_of
from harness.protocol.documents import Mistake, Place
from harness.protocol.forecasters import (
    Bets,
    Blend,
    Consensus,
    Forecaster,
    Line,
    Quoted,
    Submitted,
    with_sources,
)
from harness.protocol.schema import Hypothesis, SampleKeys

_OF_NUMBERS = listing(scores_of("numbers"), "or")


def misspelt_markets(sample: SampleKeys) -> Iterator[Mistake]:
    """Any other name is a prop, so a slip in a game market's name would freeze a test of nothing."""
    names = {
        spelling: name
        for name, market in MARKETS.items()
        if not market.period and market.quantity != "scoreline"
        for spelling in (name, *market.spellings)
    }
    for name in sample.markets:
        known = name in MARKETS or any(map(str.isdigit, name))
        for near in [] if known else get_close_matches(name, names, 1, 0.8):
            yield ("sample", "markets"), f"`{name}` is not a market.", f"Did you mean `{names[near]}`?"


def unsuited_markets(place: Place, claim: Hypothesis, sample: SampleKeys) -> Iterator[Mistake]:
    names, score = claim.markets_in(sample), score_named(claim.score_spec)
    markets = [market_named(name) for name in names]
    for name in names:
        if name not in sample.markets:
            yield (*place, "markets"), f"`{name}` is not in the sample.", suggest(name, sample.markets)
    if unfit := [name for name in names or sample.markets if not market_named(name).takes(score.form)]:
        fix = (
            "Use `margin`, `total` or a prop."
            if score.form == "numbers"
            else f"For a number, give a `score` of {_OF_NUMBERS}. A field takes `log` or `brier_sum`."
        )
        yield (*place, "markets", "score"), f"The {score.title} cannot judge `{unfit[0]}`.", fix
        return
    if len({market.quantity == "entrant" for market in markets}) > 1:
        cause = "A field is scored on another scale than other questions."
        yield (*place, "markets"), cause, "Give each its own hypothesis, by naming `markets`."
    if score.form != "probabilities":
        return
    outcomes = [o for m in markets for o in (sample.cells if m.quantity == "scoreline" else m.outcomes)]
    if claim.outcome and claim.outcome not in [*outcomes, *YES_NO]:
        cause = f"`{claim.outcome}` is not an outcome of these markets."
        yield (*place, "outcome"), cause, suggest(claim.outcome, dict.fromkeys(outcomes))
    wide = [market for market in markets if not (market.two_way or claim.outcome)]
    if wide and (claim.expect == "adds_information" or not isinstance(claim.score, str)):
        cause = "Beta scores and `adds_information` need two-way questions."
        yield place, cause, "Name one `outcome`, or other `markets`."
    if score.ordered and not all(market.fixed for market in wide):
        cause = f"Scorelines and entrants have no order for `{claim.score}`."
        yield (*place, "score"), cause, "Use brier or log."


def unsuited_claim(place: Place, claim: Hypothesis, sequential: bool) -> Iterator[Mistake]:
    score = score_named(claim.score_spec)
    if sequential and not score.bounded:
        cause = f"One game can move the {score.title} without limit, so it has no sequential test."
        yield (*place, "score"), cause, "Use `absolute`, or a fixed design."
    if score.form == "probabilities":
        return
    if claim.outcome:
        yield (*place, "outcome"), f"The {score.title} is not of one outcome.", "Remove `outcome`."
    allowed = ["better", "worse", "different", *["no_worse", "equivalent"] * (score.form == "numbers")]
    if claim.expect not in allowed:
        cause = f"`{claim.expect}` cannot be claimed of the {score.title}."
        yield (*place, "expect"), cause, f"Use {listing(allowed, 'or')}."


def unsuited_forecasters(
    place: Place, claim: Hypothesis, specs: Mapping[str, Forecaster]
) -> Iterator[Mistake]:
    score = score_named(claim.score_spec)
    for key, spec in with_sources(specs, [claim.forecaster, claim.against]).items():
        if score.form == "numbers" and not isinstance(spec, Submitted | Line | Blend):
            fix = "For the books' number, use `kind: line`."
            yield place, f"`{key}` gives no number, which the {score.title} needs.", fix
        elif score.form != "numbers" and isinstance(spec, Line):
            fix = f"Give a `score` of {_OF_NUMBERS}, or use `kind: market`."
            yield place, f"`{key}` gives a number, which the {score.title} cannot judge.", fix
        elif isinstance(spec, Bets) and (score.form != "picks" or key != claim.forecaster):
            fix = f"Make it the `forecaster`, with a `score` of {listing(scores_of('picks'), 'or')}."
            yield place, f"`{key}` makes picks, which have no {score.title}.", fix
    rival = specs.get(claim.against)
    if score.form not in ("picks", "moves") or rival is None:
        return
    for key in claim.where.keys() & specs.keys() if claim.score != "return" else ():
        if any(
            isinstance(one, Quoted)
            for name, one in with_sources(specs, [key]).items()
            if name != claim.against
        ):
            cause = f"`{key}` could know how the line moved, so it cannot choose the questions."
            yield (*place, "where", key), cause, "Use the market in `against`, or a submitted forecaster."
    if not isinstance(rival, Consensus):
        yield (*place, "against"), f"The {score.title} needs prices.", "Name a market in `against`."
    elif rival.at == "close" and (
        score.form == "moves" or (claim.score == "clv" and isinstance(specs.get(claim.forecaster), Bets))
    ):
        cause = f"`{claim.against}` is the close itself, so no line can move after it."
        yield (*place, "against"), cause, "Give it an earlier `at`, such as 24h or forecast."
