"""Forecasts that are numbers: scores, margins, totals and players' stats."""

import numpy as np

from harness.model.markets import SIDES, markets_where
from harness.model.prose import some
from harness.model.sides import AWAY, HOME
from harness.reading.suggesting.columns import Profile, Profiles
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.evidence import typical
from harness.reading.suggesting.markets import find_market
from harness.reading.suggesting.survey import Survey
from harness.reading.suggesting.words import OF_A_BOOK, stat_in

(_SCORELINE,) = markets_where(lambda market: market.quantity == "scoreline")


def _is_amount(column: Profile) -> bool:
    return (
        column.is_number()
        and typical(column.numbers) > 0
        and not np.any(column.numbers < 0)
        and not column.is_fraction()
    )


def _size(column: Profile) -> float:
    return max(typical(np.abs(column.numbers)), 0.5)


def _rivals(found: list[Profile]) -> str:
    return f"it could also be {some([each.header for each in found[1:]])}" if found[1:] else ""


def projected_scores(columns: Profiles) -> list[Profile]:
    """The home side's and the away side's, if the file has both."""

    def fits(column: Profile) -> bool:
        return _is_amount(column) or (column.says("score") and column.is_number())

    found = [columns.first(f"{side} model", "score team final", fits) for side in SIDES]
    return [each for each in found if each] if all(found) else []


def _suggest_margin(survey: Survey, draft: Draft) -> None:
    def fits(column: Profile) -> bool:
        return column.is_number() and not (column.is_fraction() or column.is_flag() or column.american)

    found = survey.columns.find(
        "model|fair margin|handicap|line", "home away point score final win", fits, named=True
    )
    found = [each for each in found if each.says("margin handicap home") or np.any(each.numbers < 0)]
    if not found:
        bare = survey.columns.find(
            "model", "final", lambda each: fits(each) and np.any(each.numbers < -1), named=True
        )
        # With no word of what it is, a number is a margin only beside another of its size.
        others = survey.columns.find("margin|handicap", f"actual home {OF_A_BOOK}", fits)
        found = [one for one in bare if any(0.25 < _size(one) / _size(each) < 1.5 for each in others)]
        if bare and not found and not draft.has(".*_prob"):
            draft.ask("columns.predicted_margin", f"`{bare[0].header}` if it is home score less away score")
    if not found:
        return
    found.sort(key=lambda each: not (each.says("margin") and each.says("home")))
    margin, name = found[0], found[0].header
    if direction := survey.direction(margin.numbers):
        draft.read("predicted_margin" if direction > 0 else "predicted_home_line", margin, _rivals(found))
    elif margin.says("margin") and margin.says("home"):
        draft.read("predicted_margin", margin, "that this is home score less away score")
    else:
        question = f"`{name}` if it is above 0 when the home side should win, or `-{name}` if below"
        draft.ask("columns.predicted_margin", question)


def _suggest_total(survey: Survey, draft: Draft) -> None:
    """With no word of what it is, a number is a total only beside another of very nearly its size."""
    columns = survey.columns
    others = columns.find("total", f"actual score line {OF_A_BOOK}", _is_amount)

    def is_as_large(column: Profile) -> bool:
        return _is_amount(column) and any(0.85 < _size(column) / _size(each) < 1.2 for each in others)

    if found := columns.find("model total", "score game final", _is_amount):
        draft.read("predicted_total", found[0], _rivals(found))
    elif found := columns.find("model", "best final", is_as_large, named=True):
        draft.read("predicted_total", found[0], _rivals(found) or "that this is both sides' scores together")


def suggest_projections(survey: Survey, draft: Draft) -> None:
    if survey.subject or "visiting" in draft.lines:
        return
    if scores := projected_scores(survey.columns):
        for side, column in zip(SIDES, scores, strict=True):
            draft.read(f"predicted_{side}_score", column)
        return
    _suggest_margin(survey, draft)
    _suggest_total(survey, draft)


def suggest_scoreline(survey: Survey, draft: Draft) -> None:
    """A pick such as `2-1`. Its first number is the home side's only where that side is named first."""
    teams, order = draft.columns(HOME) + draft.columns(AWAY), survey.columns.all
    home_first = len(teams) == 2 and order.index(teams[0]) < order.index(teams[1])
    found = survey.columns.find("model|pick", "score final result", lambda each: each.like(r"\d ?[-:] ?\d"))
    if found and home_first and survey.league.draws is not False:
        draft.read("outcome", found[0], f"that {teams[0].header}'s goals come first")
        draft.put("fixed.market", _SCORELINE)


def suggest_stat(survey: Survey, draft: Draft) -> None:
    """A player's projection, which must be of the size of the line, and what the player then did."""
    lines, markets = draft.columns("line"), find_market(survey)

    def is_of_a_stat(column: Profile) -> bool:
        return not markets and column.is_probability() and bool(stat_in(column.header))

    def fits(column: Profile) -> bool:
        near = all(0.5 < typical(column.numbers / np.fmax(line.numbers, 0.5)) < 2 for line in lines)
        return _is_amount(column) and near

    found = survey.columns.find("model", "best score prop final", fits, named=True)
    # Under a header that names a stat, a number is no projection for the lines of a column of markets.
    found = [each for each in found if not each.words.unknown or (stat_in(each.header) and not markets)]
    if found:
        draft.read("predicted", found[0], _rivals(found))
    elif not draft.has("line|outcome") and (
        chances := survey.columns.find("prob", "model score", is_of_a_stat, True)
    ):
        draft.read("prob", chances[0], _rivals(chances))
        draft.put("fixed.outcome", "yes", check="that this is the chance of its happening at all")
    actual = survey.columns.first("actual", "score prop result", Profile.is_number)
    if actual and not draft.has("outcome") and len(found) < 2:
        draft.read("value", actual)
