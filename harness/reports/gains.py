"""A test of return, closing line value or line move, in words and figures where above zero is good."""

from collections.abc import Iterator
from math import erfc
from typing import Any

from harness.model.figures.findings import Comparison, Finding
from harness.model.prose import counted, quoted
from harness.model.scoring import SCORES
from harness.reports.notation import DASH, chance, count, figure, p_value, percent, signed

Stored = dict[str, Any]


def amount(value: float | None, score: str, plus: str = "+") -> str:
    """
    >>> amount(0.0312, "return"), amount(-0.0143, "move"), amount(0.002, "clv", plus="")
    ('+3.1%', '−1.43 points', '0.20%')
    """
    if value is not None and score == "move":
        return f"{figure(value * 100, 2, plus)} points"
    return percent(value, 1 if score == "return" else 2, plus)


def mean_of(found: Comparison, score: str) -> str:
    return amount(None if found["difference"] is None else -found["difference"], score)


def ends_of(found: Comparison, score: str) -> str:
    low, high = found["low"], found["high"]
    if low is None or high is None:
        return DASH
    return f"{amount(-high, score).removesuffix(' points')} to {amount(-low, score)}"


def gain_sentence(finding: Finding, hypothesis: Stored, over: str) -> str:
    """The finding as a clause. `over` gives its games."""
    score, mean = hypothesis["score"], finding["mean"]
    forecaster, against = quoted(hypothesis["forecaster"]), quoted(hypothesis["against"])
    if mean is None:
        return f"no {'forecast' if score == 'move' else 'pick'} of {forecaster} has been scored"
    se = "" if finding["se"] is None else f" (standard error {amount(finding['se'], score, '')})"
    so_far = " so far" * (finding["verdict"] == "pending" and not finding["stopped"])
    if score == "move":
        way = "towards" if mean >= 0 else "away from"
        size = amount(abs(mean), score, "")
        return f"by the close, {against} moved {way} {forecaster} by an average of {size}{se}{so_far} {over}"
    return f"{forecaster} had a {SCORES[score].title} of {amount(mean, score)}{se}{so_far} {over}"


def gain_sureness(finding: Finding, hypothesis: Stored, level: str) -> Iterator[str]:
    score = hypothesis["score"]
    if finding["low"] is not None:
        opening = "For now, the" if finding["verdict"] == "pending" else "The"
        ends = ends_of(finding, score)
        yield f"{opening} {level} interval for the true {SCORES[score].title} runs from {ends}."
        if finding["because"] == "chance":
            yield "That rules out anything beyond those ends. It does not show that there is no edge."
    if score == "move":
        yield "Anticipating the market is not beating it: this does not show that any bet would have paid."
    if score == "clv":
        yield "Closing line value is a profit only if the closing price is right."


def gain_rows(finding: Finding, hypothesis: Stored, level: str) -> Iterator[tuple[str, str]]:
    """The rows of its table that lie between the counts and the p-value."""
    score, bets = hypothesis["score"], finding["bets"]
    yield SCORES[score].title.capitalize(), mean_of(finding, score)
    yield "Standard error", amount(finding["se"], score, "")
    yield f"{level} interval", ends_of(finding, score)
    if both := finding.get("overrides"):
        yield "Without the later changes: games", count(both["without"]["games"])
        yield f"Without the later changes: {SCORES[score].title}", mean_of(both["without"], score)
        yield "Without the later changes: interval", ends_of(both["without"], score)
    tally = "{ahead:,}–{behind:,}–{level:,}".format_map(bets)
    if score == "move":
        yield "Moved its way–against it–neither", tally
        yield "Leaning to every favourite would give", amount(bets["favourites"], score)
    if score == "clv":
        yield "Beat the close–fell short–matched it", tally
    if record := bets["record"]:
        yield "Won–lost–pushed", "{won:,}–{lost:,}–{pushed:,}".format_map(record)
        yield "Staked", f"{round(record['staked'], 2):,.10g}"
        yield "Profit", signed(record["profit"], 2)


def gain_notes(finding: Finding, hypothesis: Stored, moment: str) -> Iterator[str]:
    """`moment` is when `against` is read."""
    score, bets = hypothesis["score"], finding["bets"]
    if moment in ("open", "pre"):
        yield "Where a price has a label and no time, nothing shows that the forecast did not see later ones."
    if (record := bets["record"]) and record["luck"]:
        profit, luck = record["profit"], record["luck"]
        usual = f"Picks that only break even would typically end {figure(luck, 1)} up or down by luck."
        ours = f"{'profit' if profit >= 0 else 'loss'} of {figure(abs(profit), 1)}"
        rarity = f"The chance of ending so far from zero is {chance(erfc(abs(profit) / luck / 2**0.5))}."
        # Before the end, that chance would be a p-value by another name.
        yield " ".join([usual, f"These have a {ours}.", *[rarity] * (finding["verdict"] != "pending")])
    if bets["head_start"]:
        yield (
            f"A forecast that is newer than its price could have copied a later line, which would be worth "
            f"{amount(bets['head_start'], score, '')} here. A verdict for the forecaster must clear that too."
        )
    if bets["ignored"]:
        yield (
            f"On {counted(bets['ignored'], 'question')}, a forecast was replaced or retracted after it had "
            "its price. The first one stands, as a bet would."
        )


def lacking_closes(finding: Finding, hypothesis: Stored) -> str | None:
    """In place of the sentence on missing results, for a score that needs none."""
    missing = finding["missing_results"]
    if not missing or not missing["questions"] or hypothesis["score"] == "return":
        return None
    lack = f"A price or a close is missing for {counted(missing['questions'], 'question')}"
    if missing["settled"] == missing["best"] == missing["worst"]:
        return f"{lack}, but the verdict is the same whichever way their lines went."
    return (
        f"{lack}. On the rest the verdict is {missing['settled']}. It is {missing['best']} if those lines "
        f"moved 20 points the forecaster's way, and {missing['worst']} if they moved against it."
    )


def compared(found: Comparison, score: str) -> Iterator[str]:
    """What `harness compare` prints between its counts and its warnings."""
    se = amount(found["se"], score, "")
    yield f"Mean {SCORES[score].title} {mean_of(found, score)}, standard error {se}. Above zero is good."
    yield f"95% interval {ends_of(found, score)}, p = {p_value(found['p'])}"


def power_premise(score: str, basis_games: int) -> str:
    """What the power of a test of a gain rests on, where no estimate was given."""
    follows = "the close to come 40% of the way to the forecast, give or take 1.75 points"
    if basis_games:
        taken = {
            "return": "each pick to have the edge that its probability gives it, or else 5%",
            "clv": f"{follows}, or else each pick to be worth 2%",
            "move": follows,
        }
        games = counted(basis_games, "game")
        return f"This rests on the lab's forecasts and prices for {games}. It takes {taken[score]}."
    taken = {
        "return": "a bet on every game at 1.91, with an edge of 5%",
        "clv": "a pick on every game at 1.91, worth 2%",
        "move": f"a forecast about 4 points from the market, and takes {follows}",
    }
    return f"The lab holds too little to go on, so this is a rough guide for {taken[score]}."


def try_a_move(games: int) -> str:
    return (
        "A test with `score: move` can finish sooner. It asks whether the market moves the forecaster's way "
        f"before the close, and a good forecaster needs about {counted(games, 'game')}."
    )


def changes(finding: Finding, suffix: str) -> Iterator[tuple[str, str]]:
    """Its main figures, for setting two reports side by side."""
    score = "move" if finding["bets"]["record"] is None else "clv"
    yield f"Gain{suffix}", mean_of(finding, score)
    yield f"Standard error{suffix}", amount(finding["se"], score, "")
    yield f"Interval{suffix}", ends_of(finding, score)
    yield f"Games{suffix}", count(finding["games"])
