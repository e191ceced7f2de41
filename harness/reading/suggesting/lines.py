"""The handicaps and totals that a book offered, and the sign of a handicap."""

import numpy as np

from harness.reading.suggesting.columns import Profile
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.evidence import typical
from harness.reading.suggesting.survey import Survey
from harness.reading.suggesting.words import OF_A_BOOK


def handicaps(survey: Survey) -> list[Profile]:
    """The columns that could be a book's handicap, those that name the home side first."""
    allows = f"home away team point pick {OF_A_BOOK}"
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


def suggest_home_line(survey: Survey, draft: Draft, line: Profile) -> None:
    favoured = "below 0 when the home side is favoured"
    if direction := survey.evidence.direction(line.numbers):
        draft.read("home_line", line, negated=direction > 0)
    elif line.says("home away") and np.any(line.numbers < 0):
        draft.read("home_line", line, f"that this is {favoured}", negated=line.says("away"))
    else:
        draft.ask("columns.home_line", f"`{line.header}` if it is {favoured}, or `-{line.header}` if above")


def suggest_bare_lines(survey: Survey, draft: Draft) -> None:
    """A book's lines in a file that has no prices. Only a line, and never a score, ends in a half."""
    totals = [each for each in thresholds(survey, draft) if each.says("total") and np.any(each.numbers % 1)]
    found = [] if "visiting" in draft.lines else [*handicaps(survey), *totals]
    for line in sorted(found, key=lambda each: each.moment != "close"):
        if any(line.source != each.source for each in draft.columns(".*_line")):
            continue
        if line in totals and not draft.has("total_line"):
            draft.read("total_line", line)
        elif line not in totals and not draft.has("home_line"):
            suggest_home_line(survey, draft, line)
