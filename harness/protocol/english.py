"""A protocol restated in plain sentences, so that its author and a stranger read it the same way."""

from collections.abc import Iterator, Mapping

from harness.model import prose
from harness.model.figures.grading import EventKind
from harness.model.leagues import LEAGUES, WITHOUT_SIDES, Sport
from harness.model.markets import SCORELINES, market_named
from harness.model.prose import counted, listing, quoted, share
from harness.model.times import duration, in_words
from harness.protocol.english_of_gains import rules_of_gains
from harness.protocol.forecasters import (
    EVERY_SERVICE,
    Bets,
    Blend,
    Consensus,
    Constant,
    Favourite,
    Line,
    Offset,
    Quoted,
    Submitted,
    Summed,
)
from harness.protocol.schema import Condition, Excluding, Protocol

_MOMENTS = {
    "open": "opening prices",
    "close": "closing prices",
    "pre": "prices from some time before the start",
    "forecast": "prices at the moment that the paired forecast was sealed",
}
_FEES = {
    "proportional": "proportionally",
    "additive": "in equal parts from each outcome",
    "power": "by the power method",
    "shin": "by Shin's method",
    "odds_ratio": "by the odds-ratio method",
}
_EXPECTATIONS = {
    "better": "{forecaster} has a lower (better) {score} than {against}",
    "worse": "{forecaster} has a higher (worse) {score} than {against}",
    "different": "{forecaster} and {against} differ in {score}, either way",
    "adds_information": "{forecaster} tells us something about the outcome that {against} does not",
    "no_worse": "{forecaster} is worse than {against} by less than {margin:g} in {score}, if at all",
    "equivalent": "{forecaster} and {against} are within {margin:g} of each other in {score}",
}
_GAINS = {
    "better": "the {score} of {forecaster}, at the prices of {against}, is above zero",
    "worse": "the {score} of {forecaster}, at the prices of {against}, is below zero",
    "different": "the {score} of {forecaster}, at the prices of {against}, differs from zero",
}
_CORRECTIONS = {"holm": "by Holm's method", "fdr": "to hold down the false discovery rate"}


def restate(protocol: Protocol, timezone: str, events: EventKind | None = None) -> list[str]:
    """Everything that freezing fixes, a sentence or two at a time."""
    return [
        prose.worded(sentence, events) for part in sections(protocol, timezone).values() for sentence in part
    ]


def reworded(old: Protocol, old_zone: str, new: Protocol, new_zone: str) -> tuple[list[str], list[str]]:
    """The sentences that an amendment took away, and those that it brought."""

    def said(protocol: Protocol, timezone: str) -> list[str]:
        claims = (f"The claim {quoted(name)} is: {test.claim}" for name, test in protocol.hypotheses.items())
        own = [f"The title is: {protocol.title}", f"The author already knew: {protocol.seen}", *claims]
        return own + restate(protocol, timezone)

    before, after = said(old, old_zone), said(new, new_zone)
    return [one for one in before if one not in after], [one for one in after if one not in before]


def sections(protocol: Protocol, timezone: str) -> dict[str, list[str]]:
    """The restatement under its headings."""
    return {
        "The games": [*sample(protocol, timezone), _mode(protocol)],
        "The forecasters": [forecaster(protocol, key) for key in protocol.forecasters],
        "The tests": [
            *(f"{quoted(name)} tests whether {hypothesis(protocol, name)}." for name in protocol.hypotheses),
            *_testing(protocol),
        ],
        "When it ends": [stopping(protocol), *_planned(protocol)],
        "Games that do not end cleanly": list(_settling(protocol)),
        "What else the reports show": list(_describing(protocol)),
    }


def sample(protocol: Protocol, timezone: str) -> Iterator[str]:
    chosen = protocol.sample
    kept = f" where {_conditions(chosen.where, protocol)}" if chosen.where else ""
    yield (
        f"The sample is {listing(map(prose.league, chosen.league))} games from "
        f"{prose.days(chosen.first, chosen.last)} ({timezone}){kept}, in {prose.markets(chosen.markets)}."
    )
    if SCORELINES in chosen.markets:
        yield f"Scoreline forecasts are judged on {listing(chosen.cells)}, home side first."


def forecaster(protocol: Protocol, key: str) -> str:
    match spec := protocol.forecasters[key]:
        case Submitted():
            meaning = _submitted(protocol, key, spec)
            gains = (claim for claim in protocol.hypotheses.values() if claim.form in ("picks", "moves"))
            if protocol.forward and any(key in protocol.sources(claim.forecaster) for claim in gains):
                meaning += ", though one that has its price cannot be replaced"
        case Consensus():
            meaning = _market(spec, protocol.forward and bool(protocol.submitted))
        case Constant(prob=float(prob)):
            meaning = f"always gives {share(prob)} to home, over or yes"
        case Constant():
            meaning = "gives every outcome the same probability"
        case Favourite(rate=float(rate)):
            meaning = f"gives {share(rate)} to whichever side {quoted(spec.of)} favours"
        case Favourite():
            meaning = (
                f"knows only which side {quoted(spec.of)} favours, and gives it the rate at which "
                "favourites won in this very sample, league by league"
            )
        case Blend():
            terms = listing(f"{weight:g} × {quoted(part)}" for part, weight in spec.weights.items())
            meaning = f"adds up {terms}, as {'log-odds' if spec.scale == 'logit' else 'probabilities'}"
        case Summed():
            meaning = f"adds up the scorelines of {quoted(spec.of)} into each outcome"
        case Line():
            meaning = _line(spec, protocol.forward and bool(protocol.submitted))
        case Bets():
            meaning = (
                f"bets 1 wherever the probability from {quoted(spec.of)} makes the offered price worth "
                f"over {share(spec.edge)} more than its stake"
            )
    return f"{quoted(key)} {meaning}."


def hypothesis(protocol: Protocol, name: str) -> str:
    """What is tested, as a clause that can follow "whether"."""
    test = protocol.hypotheses[name]
    claim = (_GAINS if test.form in ("picks", "moves") else _EXPECTATIONS)[test.expect].format(
        forecaster=quoted(test.forecaster),
        against=quoted(test.against),
        score=prose.score(test.model_dump()["score"]),
        margin=test.margin,
    )
    limits = [
        test.markets and f"in {prose.markets(test.markets)}",
        test.where and f"where {_conditions(test.where, protocol, test.form == 'numbers')}",
        test.outcome and f"on the outcome {quoted(test.outcome)} alone",
    ]
    return ", ".join([claim, *(limit for limit in limits if isinstance(limit, str))])


def stopping(protocol: Protocol) -> str:
    end = f"the games of {prose.day(protocol.sample.last)}"
    if games := protocol.stop.games:
        end = f"{counted(games, 'scored game')}, or after {end} if there are fewer"
    if not protocol.hypotheses:
        return f"The study ends after {end}."
    if protocol.stop.sequential:
        return (
            "A test stops as soon as its evidence is strong enough, by a rule that holds however often "
            f"anyone looks. Failing that, it stops after {end}."
        )
    return f"There is one verdict for each test, after {end}. Until then, reports give no verdict."


def _planned(protocol: Protocol) -> Iterator[str]:
    if planned := protocol.stop.planned:
        yield f"The author expects {counted(planned, 'game')} to be scored."


def _mode(protocol: Protocol) -> str:
    if protocol.forward:
        return "Only games that start after the freeze count, and only forecasts sealed in time."
    return "It looks back at games that may have been played already, so its findings are exploratory."


def _conditions(where: Mapping[str, Condition], protocol: Protocol, numbers: bool = False) -> str:
    given = "number" if numbers else "probability"
    return listing(
        _condition(key, kept, given * (key in protocol.forecasters)) for key, kept in where.items()
    )


def _condition(key: str, kept: Condition, given: str) -> str:
    """`given` is what `key` gives, if it is a forecaster."""
    if isinstance(kept, list):
        return f"{key} is {listing(kept, 'or')}"
    if isinstance(kept, Excluding):
        return f"{key} is not {listing(kept.excluded, 'or')}"
    show = share if given == "probability" else "{:g}".format
    ends = {"at least": kept.min, "at most": kept.max}
    bounds = listing(f"{word} {show(end)}" for word, end in ends.items() if end is not None)
    return f"{f'the {given} from {quoted(key)}' if given else key} is {bounds or 'any number'}"


def _submitted(protocol: Protocol, key: str, spec: Submitted) -> str:
    name = protocol.submitted[key]
    whose = "each service, later arrivals included," if name == EVERY_SERVICE else quoted(name)
    last = f"is the last forecast {'sealed' if protocol.forward else 'made'}"
    last += "" if name == key else f" by {whose}"
    if spec.before is not None:
        return f"{last} at least {in_words(duration(spec.before))} before the start"
    if any(market.lead for market in protocol.quoted.values()):
        return f"{last} at least as long before the start as the market prices that it is compared with"
    return f"{last} before the start"


def _market(spec: Consensus, meets_forecasts: bool) -> str:
    fee = (
        f"by taking {spec.devig.offset:g} from the first side's implied probability"
        if isinstance(spec.devig, Offset)
        else _FEES[spec.devig]
    )
    return _quoted(spec, "is the {prices}, from {books}, with the fee removed " + fee, meets_forecasts)


def _line(spec: Line, meets_forecasts: bool) -> str:
    opening = (
        "is the line in the {prices}, from {books}, with each book's taken where its prices are most even"
    )
    return _quoted(spec, opening, meets_forecasts)


def _quoted(spec: Quoted, opening: str, meets_forecasts: bool) -> str:
    prices = _MOMENTS[spec.at] if spec.lead is None else f"prices {in_words(spec.lead)} before the start"
    books = listing(spec.books) if spec.books else "every book"
    median = "" if spec.books and len(spec.books) == 1 else " and the median taken across books"
    sentences = [
        opening.format(prices=prices, books=books) + median,
        spec.min_books > 1 and f"A question needs prices from {spec.min_books} books",
        spec.at != "open" and f"A quote that gives its time lapses after {in_words(duration(spec.max_age))}",
        meets_forecasts
        and spec.limits_lag
        and f"No forecast is paired with a price over {in_words(duration(spec.max_lag))} older than itself",
        spec.sums
        and "A book counts if its prices add up to between {} and {}".format(*map(share, spec.sums)),
        spec.archive and "Prices may be sealed after the game, so their timing is taken on trust",
    ]
    return ". ".join(sentence for sentence in sentences if isinstance(sentence, str))


def _testing(protocol: Protocol) -> Iterator[str]:
    if not protocol.hypotheses:
        yield "There are no hypotheses, so the reports describe and give no verdict."
        return
    several = len(protocol.hypotheses) > 1
    method = "by sharing it equally" if protocol.stop.sequential else _CORRECTIONS[protocol.correction]
    corrected = f", corrected for {len(protocol.hypotheses)} hypotheses {method}" if several else ""
    yield f"The accepted chance of a false verdict is {share(protocol.alpha)}{corrected}."
    if not protocol.stop.sequential:
        yield "A verdict needs both the t-test and a confirming bet on each game in turn."
    yield (
        "Two forecasters are compared only on questions that both answered, and all the questions of one "
        f"{protocol.cluster} count as one piece of evidence."
    )
    yield from rules_of_gains(protocol)


def endings(protocol: Protocol) -> Iterator[str]:
    """The rules for games that end unusually, as far as they can touch this sample."""
    settle, quantities = protocol.settle, {market_named(name).quantity for name in protocol.sample.markets}
    known = [LEAGUES.get(name) for name in protocol.sample.league]
    sports = {league.sport if league else None for league in known}
    if "entrant" in quantities:
        yield "A non-runner is left out and the rest are rescaled. A dead heat is shared among its winners."
    if not quantities - {"entrant", "stat"}:
        return
    if not set(protocol.sample.league) <= set(WITHOUT_SIDES):
        yield _overtime(settle.overtime, sports)
    fates = {"winner": "only who won is settled", "void": "every question is void"}
    yield f"If a game is called early, {fates[settle.shortened]}."
    if None in sports:
        yield f"If one side retires, {fates[settle.retired]}. A walkover or no contest is void."


def _overtime(rule: str, sports: set[Sport | None]) -> str:
    if rule == "excluded" or (rule == "usual" and sports == {"soccer"}):
        return "Every market is settled on regulation time, without extra time or a shoot-out."
    if rule == "included":
        return "Overtime counts in every market."
    # A name that is not known may yet be an alias of a league that is.
    soccer = " Soccer leagues that are known by name use regulation time." * bool(sports & {None, "soccer"})
    return f"Overtime counts, except in the 1x2 and the correct score.{soccer}"


def _settling(protocol: Protocol) -> Iterator[str]:
    settle = protocol.settle
    markets = [market_named(name) for name in protocol.sample.markets]
    if any(market.quantity == "winner" and market.two_way for market in markets):
        yield f"A moneyline tie {'is left out' if settle.tie == 'push' else 'counts as half a win'}."
    yield from endings(protocol)
    yield f"A game that is cancelled, or postponed by over {in_words(duration(settle.postponed))}, is void."
    yield (
        f"A result is awaited for {in_words(duration(settle.grace))}. If one is still missing then, "
        "a verdict must hold whichever way it went."
    )


def _describing(protocol: Protocol) -> Iterator[str]:
    describe = protocol.describe
    bands = describe.calibration.bands
    cut = f"{bands} equal bands" if isinstance(bands, int) else f"bands cut at {listing(map(share, bands))}"
    yield f"The reports show calibration, in {cut}."
    if describe.decomposition:
        yield "They split the Brier score into reliability, resolution and uncertainty."
    if describe.by:
        yield f"They break the scores down by {listing(describe.by)}."
    if grid := describe.beta_grid:
        yield f"They show the best forecaster under each beta score, with α and β from 0 to {grid.max}."
    if board := describe.leaderboard:
        market = quoted(board.against) if board.against else "the first market listed"
        yield (
            f"A leaderboard pairs each service with {market}, and ranks those with at least "
            f"{counted(board.min_picks, 'paired pick')} by their gap to it."
        )
    if protocol.report.every:
        yield f"Interim reports come at least {in_words(duration(protocol.report.every))} apart."
