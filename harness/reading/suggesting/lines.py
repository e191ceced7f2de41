"""The handicaps and totals that a book offered, and the sign of a handicap."""

import numpy as np

from harness.model.sides import HOME
from harness.reading.suggesting.columns import Profile
from harness.reading.suggesting.draft import FORECASTS, WIDE_PRICES, Draft
from harness.reading.suggesting.evidence import typical
from harness.reading.suggesting.survey import Survey
from harness.reading.suggesting.words import OF_A_BOOK, words_in
from harness.reading.values.outcomes import HANDICAP

_LEVEL = ("pk", "pick", "pickem", "pick'em", "even")


def handicaps(survey: Survey) -> list[Profile]:
    """The columns that could be a book's handicap, those that name the home side first."""
    allows = f"home away team point pick favourite {OF_A_BOOK}"
    found = survey.columns.find("handicap|line", allows, Profile.is_line, named=True)
    found = [each for each in found if each.says("handicap home away") or np.any(each.numbers < 0)]
    return sorted(found, key=lambda each: not each.says("home"))


def thresholds(survey: Survey, draft: Draft) -> list[Profile]:
    """The columns that could be the line of an over and under, and are not the total that was scored."""
    scored = sum(each.numbers for each in draft.columns("(home|away)_score"))

    def fits(column: Profile) -> bool:
        return (
            column.is_line() and not np.any(column.numbers < 0) and typical(abs(column.numbers - scored)) != 0
        )

    allows = f"over under game score prop {OF_A_BOOK}"
    found = survey.columns.find("total|line|point|over", allows, fits, named=True)
    return sorted(found, key=lambda each: not each.says("total"))


def _sign(line: Profile) -> int:
    """The one sign that a column has, as the favourite's points do, or 0 if it has both."""
    return int(np.any(line.numbers > 0)) - int(np.any(line.numbers < 0))


def suggest_home_line(survey: Survey, draft: Draft, line: Profile) -> None:
    favoured = "below 0 when the home side is favoured"
    if any("favourite" in words_in(each.header).meanings for each in draft.columns(HOME)) and _sign(line):
        draft.read("home_line", line, negated=_sign(line) > 0)
    elif direction := survey.direction(line.numbers):
        draft.read("home_line", line, negated=direction > 0)
    elif line.says("home away") and not line.says("favourite") and np.any(line.numbers < 0):
        draft.read("home_line", line, f"that this is {favoured}", negated=line.says("away"))
    else:
        draft.ask("columns.home_line", f"`{line.header}` if it is {favoured}, or `-{line.header}` if above")


def _is_a_books(survey: Survey, draft: Draft, line: Profile) -> bool:
    """A model may round its own number to a half, so beside one a line needs some sign of a book."""
    scores = [each.numbers for each in draft.columns("predicted_(home|away)_score")]
    forecast = [each.numbers for each in draft.columns("predicted_(margin|home_line|total)")]
    forecast += [scores[0] - scores[1], scores[0] + scores[1]] if scores else []
    if any(typical(np.abs(np.abs(line.numbers) - np.abs(each))) <= 0.25 for each in forecast):
        return line.says("market book bookname")
    if prices := draft.columns(WIDE_PRICES):
        return line.source == prices[0].source and not line.words.unknown
    opined = draft.has(FORECASTS) or any(each.says("model pick") for each in survey.columns.all)
    own = "predicted_(total|home_score)" if line.says("total") else "predicted_(margin|home_.*)"
    return not opined or line.says(f"line {OF_A_BOOK}") or (draft.has(own) and not line.words.unknown)


def _suggest_favourites_line(survey: Survey, draft: Draft, lines: list[Profile]) -> bool:
    """A handicap that has one sign, beside the name of the team that gives it."""
    favourite = survey.columns.first("favourite", f"team name id {OF_A_BOOK}", survey.names_sides, named=True)
    line = next((each for each in lines if _sign(each) and not each.says("home away")), None)
    if not (favourite and line):
        return False
    draft.read("outcome", favourite)
    draft.read("line", line, negated=_sign(line) > 0)
    draft.put("fixed.market", HANDICAP)
    # With no favourite the line is 0, which is as much one side's as the other's.
    if level := [cell for cell in favourite.kinds if cell.lower() in _LEVEL]:
        draft.put("values.outcome", dict.fromkeys(level, HOME))
    return True


def suggest_bare_lines(survey: Survey, draft: Draft) -> list[Profile]:
    """The lines of one book that have no price, which this returns."""

    def is_a_total(line: Profile) -> bool:
        low, high = survey.league.usual_total or (0, np.inf)
        # Only a line, and never a score, ends in a half.
        no_score = np.any(line.numbers % 1 == 0.5) or line.says(f"line {OF_A_BOOK}")
        return line.says("total") and bool(no_score) and low <= typical(line.numbers) <= high

    spreads = [each for each in handicaps(survey) if not each.says("pick")]
    alone = not draft.has(f"{FORECASTS}|{WIDE_PRICES}")
    if alone and _suggest_favourites_line(survey, draft, spreads):
        return draft.columns("line")
    totals, found = list(filter(is_a_total, thresholds(survey, draft))), list[Profile]()
    for line in sorted([*spreads, *totals], key=lambda each: each.moment != "close"):
        ours = "total_line" if line in totals else "home_line"
        if not _is_a_books(survey, draft, line) or any(line.source != each.source for each in found):
            continue
        if line in spreads and not draft.has(ours):
            suggest_home_line(survey, draft, line)
        elif not draft.has(ours):
            draft.read(ours, line)
        found += [line] * (line in draft.columns(ours))
    # Every line that is read would be sealed as this book's.
    return found if all(each in found for each in draft.columns(".*_line")) else []
