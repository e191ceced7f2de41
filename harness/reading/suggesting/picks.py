"""A row a bet: the column that holds its outcome."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harness.model.markets import OVER_UNDER, THREE_WAY, YES_NO
from harness.reading.suggesting.columns import Profile, Rows
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.survey import SOME_TEAM, Survey
from harness.reading.values import spellings

_NO_BET = re.compile(r"(?i)\W*(no[ _-]?(bet|pick|play|edge|value|lean)\b.*|pass|skip|none|avoid|hold)")
_MOST_STRANGE = 20
_OF_A_PICK = "team name winner outcome result ml handicap total best final game type favourite"


@dataclass(frozen=True)
class PickColumn:
    column: Profile
    # Each row's outcome, or a blank where it has none that will be read.
    sides: NDArray[np.str_]
    # The rows whose outcome has its line written with it, as in `Bills -6.5`.
    lined: Rows
    # The rows that are bets on a handicap, once their markets are known.
    on_handicaps: Rows
    # The rows whose pick is no outcome of their game, though their market is to be read.
    strange: Rows

    @property
    def of_teams(self) -> Rows:
        return np.isin(self.sides, [*THREE_WAY, SOME_TEAM])

    @property
    def of_totals(self) -> Rows:
        return np.isin(self.sides, OVER_UNDER)


def _picks(survey: Survey, column: Profile) -> PickColumn | None:
    """None unless most of the column's cells are an outcome of their row's game."""
    made = np.array([bool(cell and not _NO_BET.fullmatch(cell)) for cell in column.cells])
    lines = [spellings.pick(spellings.priced(cell or "")[0])[1] for cell in column.cells]
    # A model's own line, such as `Bills -6.3`, is not one that a book offered.
    offered = [not re.search(r"\.(?!(0|25|50?|75)$)", line or "") for line in lines]
    sides = np.where(made & offered, survey.sides(column), "")
    # Under `Prediction`, a 1 may as well mean yes as the home side.
    numbered = column.is_number() and not (column.says("pick") and "2" in column.kinds)
    # A flag such as `Playoff` says yes to no question.
    flag = np.isin(sides, YES_NO).sum() == np.sum(sides != "") and not survey.subject
    if numbered or flag or 2 * np.sum(sides != "") <= made.sum() or not made.any():
        return None
    return PickColumn(
        column, sides, np.array(list(map(bool, lines))), np.zeros_like(made), made & (sides == "")
    )


def pick_columns(survey: Survey) -> list[Profile]:
    """Those that are headed as a pick, whatever they hold."""
    found = survey.columns.find("pick|model", _OF_A_PICK, named=bool(survey.teams.names()))
    return [each for each in found if not each.says("name type" if each.says("model") else "result")]


def find_picks(survey: Survey, draft: Draft, valued: bool) -> PickColumn | None:
    """`valued` says that rows have a price or probability of their own, which `Team` or `Outcome` is for."""
    columns, headed = survey.columns, pick_columns(survey)
    if valued:
        headed += columns.find("outcome|total|type", "name")
    if valued and not survey.subject:
        headed += [*columns.find("team|name|market"), *filter(None, [survey.teams.own])]
    found = [_picks(survey, each) for each in headed if each not in draft.columns("winner")]
    if not any(found) and ("pick" in survey.title.meanings or columns.find("stake|confidence")):
        # In a file of picks, a column under any header that is written as bets are.
        unheaded = (_picks(survey, each) for each in columns.find("", "name", Profile.is_name, named=True))
        found = [each for each in unheaded if each and each.lined.any()]

    def rank(picks: PickColumn) -> tuple[object, ...]:
        # A line that is written in the pick leaves no doubt of its sign.
        unread = np.sum(picks.sides == "")
        return SOME_TEAM in picks.sides, bool(picks.column.words.unknown), not picks.lined.any(), unread

    return min(filter(None, found), key=rank, default=None)


def suggest_outcome(survey: Survey, draft: Draft, picks: PickColumn, valued: Profile | None) -> None:
    column = picks.column
    passes = [cell for cell in column.kinds if _NO_BET.fullmatch(cell)]
    # A row with no outcome gives no forecast, unless it has a probability or price to leave stranded.
    if words := survey.plain_sides(column) | dict.fromkeys([] if valued else passes, "-"):
        draft.put("values.outcome", words)
    if valued and (passes := passes + [""] * column.whole.has_nulls()):
        draft.put(f"leave_out.no pick under {column.header}", {column.header: passes})
    cells = np.array(column.cells)
    strange = sorted(set(cells[picks.strange]) - set(cells[picks.sides != ""]))
    if len(strange) > _MOST_STRANGE:
        draft.ask("columns.outcome", f"the header of each outcome; `{strange[0]}` is not understood")
    elif strange:
        draft.put("leave_out.picks not understood", {column.header: strange}, check="or give them `values`")
