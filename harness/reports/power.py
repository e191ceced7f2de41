"""What a test can hope to show, as plain text."""

from collections.abc import Iterator
from functools import partial

from harness.model.figures.power import Correlation, Power
from harness.model.prose import clusters_of, counted
from harness.reports.gains import amount, power_premise, try_a_move
from harness.reports.notation import chance, figure

# Below this power, a test is more likely than not to end inconclusive even if its claim is true.
LITTLE_CHANCE = 0.5
_FEWEST_CLUSTERS = 30

_BASES = {
    "lab": "This rests on the lab's forecasts and prices for {games}, and not on who was right. {premise}",
    "finished": "This assumes that the difference seen over {games} of a finished protocol is the true one.",
    "stated": "This rests on the difference and standard error stated for {games}.",
    "typical": "The lab holds no forecasts to go on, so this is a rough guide for two forecasters that "
    "disagree by {gap}. {premise}",
}
_BEST_CASE = "It is the best case, in which the side that the claim favours is exactly right."
_EQUALLY_GOOD = "It takes the two to be equally good."


def power_sentences(power: Power) -> list[str]:
    """The most important sentence comes first."""
    return list(_sentences(power))


def pacing(power: Power) -> str:
    """What a forward test with one look will take its length to be."""
    if planned := power["planned_games"]:
        return (
            f"The confirming bet is paced for {counted(planned, 'planned game')}. Far more or fewer would "
            "cost power, and could not make a verdict less sure."
        )
    return (
        "No number of games is planned, so the confirming bet goes by the schedule as it is sealed. That "
        "costs power, which stop.planned would save, and cannot make a verdict less sure."
    )


def _sentences(power: Power) -> Iterator[str]:
    needed, planned, hope = power["games_needed"], power["planned_games"], power["power"]
    # Only a test against a margin can reach a verdict when the true difference is zero.
    margin = needed is not None and power["difference"] == 0
    gain = power.get("gain")
    what, size = ("gain", partial(amount, score=gain, plus="")) if gain else ("difference", partial(figure))
    unit, clusters = power.get("cluster", "game"), power.get("planned_clusters") or planned
    if (so_far := power.get("clusters_so_far")) and so_far < _FEWEST_CLUSTERS:
        yield (
            f"Unless more is added, this sample can only describe. It is worth "
            f"{clusters_of(int(so_far), unit)} so far, and a verdict needs {_FEWEST_CLUSTERS}."
        )
    elif clusters and clusters < _FEWEST_CLUSTERS:
        yield (
            f"This sample can only describe. It is worth {clusters_of(int(clusters), unit)} at most, and a "
            f"verdict needs {_FEWEST_CLUSTERS}."
        )
    elif needed is None:
        yield "This test has little chance of a verdict, however many games it takes."
    else:
        if planned is not None and hope is not None:
            odds = f"{chance(hope)} with the {counted(planned, 'game')} planned"
            if hope < LITTLE_CHANCE:
                yield f"This test has little chance of a verdict: {odds}, even if its claim is true."
            else:
                yield f"If the claim is true, the chance of a verdict is {odds}."
        about = "at least" if power["basis"] in ("lab", "typical") and not (margin or gain) else "about"
        given = f", given a true {what} of {size(power['difference'])}" if power["difference"] else ""
        yield f"The test needs {about} {counted(needed, 'game')} for an 80% chance{given}."
        if planned is None:
            yield "The sample's size is not known yet. If it falls far short of that, a verdict is unlikely."
        if unit != "game" and (worth := power["planned_clusters"]):
            yield f"The sample is worth at most {clusters_of(int(worth), unit)}."
    if games := power.get("games_for_a_move"):
        yield try_a_move(games)
    if correlation := power.get("correlation"):
        yield from _correlation(correlation)
    if partly := power["games_needed_if_partly_right"]:
        less = "the truth lies only three quarters of the way from one forecast to the other"
        yield f"If {'the gain is half that' if gain else less}, it needs {counted(partly, 'game')}."
    if planned is not None and (smallest := power["detectable_difference"]):
        least = "margin" if margin else what if partly or gain else "difference or margin"
        yield f"The smallest {least} that {counted(planned, 'game')} can reliably show is {size(smallest)}."
    if gain and power["basis"] in ("lab", "typical"):
        yield power_premise(gain, power["basis_games"])
        return
    gap = "a quarter of a typical miss" if power["difference"] is None else "5 percentage points a question"
    premise = _EQUALLY_GOOD if margin else _BEST_CASE
    yield _BASES[power["basis"]].format(games=counted(power["basis_games"], "game"), premise=premise, gap=gap)


def _correlation(found: Correlation) -> Iterator[str]:
    source = (
        f"as estimated from {counted(found['games'], 'finished game')}"
        if found["games"]
        else "which is assumed, since the lab has too few finished games to estimate it"
    )
    yield f"That takes the outcomes of one game to have a correlation of {found['value']:.2f}, {source}."
    fewest, most = (f"{games:,}" if games else "any number of" for games in found["games_needed"])
    chances = found["power"] and ", and the chance with those planned runs from {} to {}".format(
        *map(chance, found["power"])
    )
    yield f"From {found['low']:.2f} to {found['high']:.2f}, it needs {fewest} to {most} games{chances or ''}."
