"""A row a game: one book's prices, one model's probabilities, and the lines that they are for."""

import re
from dataclasses import replace

import numpy as np

from harness.model.prose import some
from harness.model.sides import DRAW
from harness.reading.suggesting.columns import Profile
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.evidence import typical
from harness.reading.suggesting.lines import handicaps, suggest_home_line, thresholds
from harness.reading.suggesting.sets import (
    TOPICS,
    OutcomeSet,
    is_fair,
    is_the_markets,
    price_sets,
    probability_sets,
)
from harness.reading.suggesting.survey import Survey
from harness.reading.suggesting.words import OF_A_BOOK
from harness.reading.values.outcomes import WITH_DRAW

# A handicap of this many points leaves the two sides far from even to win.
_CLEAR = 6


def _headed_line(column: Profile) -> str | None:
    """The line in a header such as `P(Over 2.5)` or `over25`."""
    found = re.search(r"(?<![\d.])(\d+)[._, ]5(?!\d)|(?<!\d)(\d)5(?!\d)", column.header)
    return found and f"{found[1] or found[2]}.5"


def _of_the_same_source(lines: list[Profile], beside: Profile) -> Profile | None:
    same = [line for line in lines if line.source == beside.source]
    # A line that names no book is anyone's, if the file has no other.
    plain = [line for line in lines if not line.words.names and not line.words.unknown]
    return same[0] if same else plain[0] if len({line.source for line in plain}) == 1 else None


def _suggest_line(survey: Survey, draft: Draft, found: OutcomeSet) -> bool:
    """Whether the set can be read, which it cannot with no line, or with another than its market has."""
    if found.topic == "ml":
        return not _headed_line(found.first)
    handicap, headed = found.topic == "handicap", _headed_line(found.first)
    ours = "home_line" if handicap else "line" if survey.subject else "total_line"
    if draft.has(ours) or (handicap and headed):
        stated = draft.lines.get(f"fixed.{ours}")
        return headed == (stated and stated.value)
    lines = (
        [each for each in handicaps(survey) if not each.says("pick")]
        if handicap
        else thresholds(survey, draft)
    )
    line = _of_the_same_source(lines, found.first)
    if headed:
        draft.put(f"fixed.{ours}", headed)
    elif not lines:
        return False
    elif not line:
        draft.ask(f"columns.{ours}", f"the header of the line that {found.first.header} is for")
    elif handicap:
        suggest_home_line(survey, draft, line)
    else:
        draft.read(ours, line)
    return True


def _nearly_whole(found: OutcomeSet) -> bool:
    """Whether two chances that were worked out apart miss 1 by more than a forecast may, but only just."""
    return found.sums_between(0.975, 1.025) and 0.005 < np.nanmax(np.abs(found.total - 1)) < 0.025


def _read(survey: Survey, draft: Draft, found: OutcomeSet, kind: str, rivals: list[OutcomeSet]) -> None:
    if not _suggest_line(survey, draft, found):
        return
    others = [each.first.header for each in rivals if each is not found and each.topic == found.topic]
    check = f"it could also be {some(others)}" if others else ""
    if not check and found.topic == "ml" and len(found.columns) == 1 and survey.league.draws is None:
        check = f"if a draw is a third outcome, add `market: {WITH_DRAW}` under `fixed`"
    elif not check and kind == "prob" and found.first.words.unknown:
        check = "that this is a forecast, and of the whole game"
    columns = found.columns
    if kind == "prob" and len(columns) == 2 and _nearly_whole(found):
        side, check = next(iter(columns)), "the other side's is not read, as the two do not quite sum to 1"
        columns = {side: found.first}
    for side, column in columns.items():
        draft.read(found.ours(side, kind), column, check if column == found.first else "")
    if found.topic == "ml" and DRAW not in found.columns:
        two_way = len(found.columns) == 2 and typical(found.total) > 0.97
        if not two_way and (survey.league.draws or len(found.columns) == 2):
            draft.put("fixed.market", WITH_DRAW, check="that a draw is a third outcome")


def _stays_even(survey: Survey, found: OutcomeSet, fewest: int = 1) -> bool:
    """Whether it names no market, and stays near even where a handicap makes one side a clear favourite."""
    if found.topic != "ml" or found.first.says("ml win") or DRAW in found.columns:
        return False
    clear = (np.abs(line.numbers) >= _CLEAR for line in handicaps(survey))
    return any(rows.sum() >= fewest and typical(np.abs(found.lean[rows])) < 0.1 for rows in clear)


def suggest_prices(survey: Survey, draft: Draft, sets: list[OutcomeSet]) -> None:
    def rank(found: OutcomeSet) -> tuple[object, ...]:
        column, moment = found.first, found.first.moment
        return (
            -len(found.columns),
            -round(2 * len(column.filled) / len(column.cells)),
            moment != "close",
            moment == "open",
            # Of a ladder of totals, the main line is the nearest to even.
            round(typical(np.abs(found.lean)), 1) if _headed_line(column) else 0,
        )

    placed = (replace(each, topic="handicap") if _stays_even(survey, each) else each for each in sets)
    offered = sorted((each for each in placed if not is_fair(each)), key=rank)
    chosen = None
    for topic in TOPICS:
        # A layout has one book and one moment for all its prices.
        alike = (each for each in offered if each.topic == topic and chosen in (None, each.first.source))
        if found := next(alike, None):
            chosen = found.first.source
            _read(survey, draft, found, "odds", offered)


def suggest_probabilities(survey: Survey, draft: Draft) -> None:
    sets, prices = probability_sets(survey), price_sets(survey)

    def rank(found: OutcomeSet) -> tuple[object, ...]:
        return len(found.first.words.unknown), not found.first.says("final"), not found.first.says("model")

    def is_of_the_game(found: OutcomeSet) -> bool:
        """An unknown word beside `over` may be what is counted, and not whose forecast it is."""
        return found.topic != "total" or bool(survey.subject) or not found.first.words.names

    own = sorted(
        (each for each in sets if not is_the_markets(each, prices) and is_of_the_game(each)), key=rank
    )
    # Beside a book's prices, fair ones may be only those with the fee taken out.
    own_words = "model fair" if all(map(is_fair, prices)) else "model"
    fair = [each for each in prices if each.first.says(own_words)]
    if not own and "model" in survey.title.meanings and all(map(is_fair, prices)):
        # In a model's file with no book's prices, what is `implied` is implied by the model.
        own = [each for each in sets if not each.first.says(OF_A_BOOK) and is_of_the_game(each)]
    for topic in TOPICS:
        found = next((each for each in own if each.topic == topic), None)
        # A model may differ from the book on a game or two.
        if found and _stays_even(survey, found, fewest=3):
            side = next(iter(found.columns))
            question = f"`{found.first.header}` if it is of winning; if of covering, write {side}_spread_prob"
            draft.ask(f"columns.{side}_prob", question)
        elif found:
            _read(survey, draft, found, "prob", own)
        elif found := next((each for each in fair if each.topic == topic), None):
            _read(survey, draft, found, "fair_odds", fair)


def suggest_lone_probability(survey: Survey, draft: Draft, column: Profile) -> None:
    """A probability that names no side, in a row that picks none."""
    if direction := survey.evidence.direction(column.probabilities - 0.5):
        side = "home" if direction > 0 else "away"
        draft.read(f"{side}_prob", column, f"its values follow the {side} side's chance of winning")
    else:
        question = (
            f"`{column.header}` if it is the home side's chance of winning; if not, change home_prob too"
        )
        draft.ask("columns.home_prob", question)
