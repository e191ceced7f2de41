"""Final scores and winners, told apart from forecasts that are headed like them."""

from collections.abc import Iterator

import numpy as np

from harness.model.leagues import Sport
from harness.model.markets import SIDES, THREE_WAY
from harness.model.sides import AWAY, HOME
from harness.reading.cells import Unreadable
from harness.reading.suggesting.columns import MOSTLY, Numbers, Profile
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.evidence import typical
from harness.reading.suggesting.survey import Survey
from harness.reading.suggesting.words import words_in
from harness.reading.values import endings

_YES, _NO = ("1", "true", "yes"), ("0", "false", "no")
# No model picks so many winners in a row.
_UNCANNY = 15
_USUAL_AT_MOST: dict[Sport | None, float] = {
    "football": 60,
    "basketball": 150,
    "australian football": 160,
    "baseball": 15,
    "hockey": 9,
    "soccer": 7,
}


def _foreseen(survey: Survey, margins: Numbers, fewest: int) -> bool:
    """Whether these always go the way of one of the file's opinions, as that opinion's own picks would."""
    agreed = (np.sign(margins * opinion) for opinion in survey.evidence.opinions)
    return any(np.sum(each > 0) >= fewest and not np.any(each < 0) for each in agreed)


def _is_status(cell: str) -> bool:
    try:
        return bool(endings.status(cell))
    except Unreadable:
        return False


def suggest_scores(survey: Survey, draft: Draft) -> Numbers | None:
    homes, aways = (
        sorted(
            survey.columns.find(f"{side} score|final|actual", "team", Profile.is_count),
            key=lambda each: not each.says("actual final"),
        )
        for side in SIDES
    )
    if not (homes and aways):
        return None
    home, away = homes[0], aways[0]
    margins = home.numbers - away.numbers
    status = survey.columns.first("status", "game", lambda each: any(map(_is_status, each.kinds)))
    strange = {cell for cell in status.kinds if not _is_status(cell)} if status else set()
    # A score is no final while the game is on, and scoreboards show one that is to come as 0-0.
    running = status and any(cell in strange for cell in np.array(status.cells)[np.isfinite(margins)])
    unplayed = (
        not survey.league.draws and np.any(home.numbers + away.numbers == 0) and (strange or not status)
    )
    # In a table of the season so far, `Home Points` is no score.
    too_high = typical(home.numbers) > _USUAL_AT_MOST.get(survey.league.sport, np.inf)
    # In a model's file, plain scores are what happened only if they ever go against it.
    plain = not (status or home.says("actual final"))
    predicted = plain and (_foreseen(survey, margins, 1) or _may_be_a_pick(survey))
    if running or unplayed or too_high or _foreseen(survey, margins, _UNCANNY):
        return None
    if predicted and "model" in survey.title.meanings:
        return None
    draft.read("home_score", home)
    draft.read("away_score", away)
    if status and not strange:
        draft.read("status", status)
    return margins


def _winners(survey: Survey) -> Iterator[tuple[Profile, dict[str, str], Numbers]]:
    """Each column that could say who won, with our words for its own."""
    for column in survey.columns.find(
        "winner|result|actual", "team game final outcome name", Profile.is_name
    ):
        if np.isin(survey.sides(column), THREE_WAY).sum() >= MOSTLY * len(column.filled):
            yield column, survey.plain_sides(column), survey.home_wins(column)
    for column in (
        [] if survey.league.draws else survey.columns.find("home win|winner", "actual team", Profile.is_flag)
    ):
        won = {cell: cell.lower() in _YES for cell in column.kinds if cell.lower() in (*_YES, *_NO)}
        margins = np.array([2.0 * won[cell] - 1 if cell in won else np.nan for cell in column.cells])
        yield column, {cell: HOME if won[cell] else AWAY for cell in won}, margins


def _winner(survey: Survey, draft: Draft) -> Numbers | None:
    for column, words, margins in _winners(survey):
        if column.says("actual result") or not (_foreseen(survey, margins, 1) or _may_be_a_pick(survey)):
            draft.read("winner", column, "" if column.says("actual") else "that this is what happened")
            if words:
                draft.put("values.winner", words, check="that no tie is among these" * column.is_flag())
            return margins
    return None


def _may_be_a_pick(survey: Survey) -> bool:
    """In a model's file, a bare `Winner` is what happened only if the model's choice is in another column."""
    modelled = survey.title.meanings & {"model", "pick"} or any(
        each.says("prob confidence") for each in survey.columns.all
    )
    choices = survey.columns.find("model|pick", "winner team outcome result", survey.names_sides)
    return bool(modelled) and not (choices or survey.evidence.opinions)


def suggest_results(survey: Survey, draft: Draft) -> Numbers | None:
    """Each row's result as the home side's margin, or as 1 and -1 where only the winner is known."""
    if "visiting" in draft.lines:
        return None
    if first := [each for each in draft.columns(HOME) if words_in(each.header).meanings & {"winner"}]:
        draft.read("winner", first[0])
        return None
    margins = suggest_scores(survey, draft)
    return _winner(survey, draft) if margins is None else margins
