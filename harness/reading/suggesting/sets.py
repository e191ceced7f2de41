"""In a file with a row a game: the columns that hold each outcome's price or probability in one market."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from harness.model.markets import OVER_UNDER, SIDES, THREE_WAY
from harness.model.sides import AWAY, DRAW
from harness.reading.suggesting.columns import MOSTLY, Numbers, Profile, Profiles
from harness.reading.suggesting.evidence import share, typical
from harness.reading.suggesting.survey import Survey
from harness.reading.suggesting.words import OF_A_BOOK

# What a header says of its market.
Topic = Literal["ml", "handicap", "total"]
TOPICS: dict[Topic, tuple[str, ...]] = {"ml": THREE_WAY, "handicap": SIDES, "total": OVER_UNDER}
_AWAY = "(?i)away|vis|road|guest|opp"
_ALSO = {"ml": "ml win team game", "handicap": "handicap team", "total": "total score game"}

# A probability that is as near as this to a price, in most rows, was worked out from it.
RESTATED = 0.004


@dataclass(frozen=True)
class OutcomeSet:
    topic: Topic
    columns: dict[str, Profile]
    chances: dict[str, Numbers]

    @property
    def first(self) -> Profile:
        return next(iter(self.columns.values()))

    @property
    def total(self) -> Numbers:
        return reduce(np.add, self.chances.values())

    @property
    def lean(self) -> Numbers:
        """Above zero where the first outcome is the likelier."""
        first, *_, last = TOPICS[self.topic]
        return self.chances.get(first, 0.5) - self.chances.get(last, np.array(0.5))

    def sums_between(self, low: float, high: float) -> bool:
        return share((self.total >= low) & (self.total <= high), np.isfinite(self.total)) >= MOSTLY

    def ours(self, side: str, kind: str) -> str:
        return f"{side}{'_spread' * (self.topic == 'handicap')}_{kind}"


def _sets(
    columns: Profiles, allows: str, fits: Callable[[Profile], bool], chances: Callable[[Profile], Numbers]
) -> Iterator[OutcomeSet]:
    """Columns belong together if their headers differ only in the outcome."""
    for topic, sides in TOPICS.items():
        # A handicap that can be drawn has three outcomes, and is no market of ours.
        if topic == "handicap" and any(each.says("draw") and each.says(topic) for each in columns.all):
            continue
        # A draw's header may lack the `ML` that the teams' have.
        unsaid = {"win", "team", *(["ml"] if any(each.says("draw") for each in columns.all) else [])}
        alike: dict[object, dict[str, Profile]] = {}
        for side in sides:
            needs = f"{side} handicap" if topic == "handicap" else side
            for column in columns.find(needs, f"{allows} {_ALSO[topic]}", fits, named=True):
                meanings = column.words.meanings - {side, *unsaid}
                alike.setdefault((meanings, column.words.unknown, column.words.names), {}).setdefault(
                    side, column
                )
        for found in alike.values():
            # Alone, an `A` is as likely to be the first of two models as the away side.
            lone_letter = found.keys() == {AWAY} and not re.search(_AWAY, found[AWAY].header)
            if found.keys() & {sides[0], sides[-1]} and not lone_letter:
                yield OutcomeSet(topic, found, {side: chances(column) for side, column in found.items()})


def price_sets(survey: Survey) -> list[OutcomeSet]:
    """Those whose prices add up as a book's do. A single price must be plainly headed."""
    draws = survey.league.draws is not False
    lined = {each.words.unknown for each in survey.columns.find("line", named=True)} - {()}

    def is_book(found: OutcomeSet) -> bool:
        headed = found.first.says("price ml") and not found.first.words.unknown
        # Three prices that have a line of their own are of a handicap that can be drawn.
        if DRAW in found.columns and found.first.words.unknown in lined:
            return False
        if len(found.columns) == 1:
            return headed
        return found.sums_between(0.93, 1.25) or (headed and draws and found.sums_between(0.5, 1.25))

    allows = f"price notation line model fair {OF_A_BOOK}"
    return list(filter(is_book, _sets(survey.columns, allows, Profile.is_price, lambda each: each.implied)))


def is_fair(prices: OutcomeSet) -> bool:
    """Whether they have no fee in them, and so are nobody's offer."""
    return prices.first.says("model fair") or bool(typical(np.abs(prices.total - 1)) < 0.002)


def probability_sets(survey: Survey) -> list[OutcomeSet]:
    """Those that add up to 1, as two teams' records do not. A single column must be plainly headed."""
    draws = bool(survey.league.draws)

    def fits(column: Profile) -> bool:
        # Some call a chance the odds. A price below 1 is what a share costs on an exchange.
        if column.says("price"):
            return column.is_fraction() and "odds" in column.header.lower()
        return column.is_probability() and (
            not column.in_percent or column.says("prob percent win draw model")
        )

    def adds_up(found: OutcomeSet) -> bool:
        column = found.first
        if len(found.columns) == 1:
            headed = column.says("win model over under") and (column.says("percent") or not column.in_percent)
            return column.says("prob") or (headed and not column.words.names)
        return found.sums_between(0.975, 1.025) or (
            column.says("prob") and draws and found.sums_between(0.5, 1)
        )

    allows = f"prob percent price model final fair implied {OF_A_BOOK}"
    return list(filter(adds_up, _sets(survey.columns, allows, fits, lambda each: each.probabilities)))


def is_the_markets(probabilities: OutcomeSet, prices: list[OutcomeSet]) -> bool:
    """Whether they only restate prices, by their header or by their values."""
    column = probabilities.first
    side, chances = next(iter(probabilities.chances.items()))
    quoted = [each for each in prices if side in each.chances and not is_fair(each)]
    restated = (each.chances[side] / scale for each in quoted for scale in (each.total, np.array(1.0)))
    if column.says("model"):
        return False
    return column.says(f"implied {OF_A_BOOK}") or any(
        typical(np.abs(chances - each)) < RESTATED for each in restated
    )
