"""A row a bet: its line, probability and price, and whose side each is told from."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import polars as pl

from harness.model.markets import OVER_UNDER, SIDES, YES_NO
from harness.model.sides import AWAY, DRAW, HOME
from harness.reading.cells import Unreadable
from harness.reading.suggesting.columns import MOSTLY, Numbers, Profile, Profiles, Rows
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.evidence import agreement, share, typical
from harness.reading.suggesting.lines import suggest_home_line
from harness.reading.suggesting.picks import PickColumn
from harness.reading.suggesting.survey import SOME_TEAM, Survey
from harness.reading.suggesting.words import OF_A_BOOK
from harness.reading.values import spellings

_SECOND = [pair[1] for pair in (SIDES, OVER_UNDER, YES_NO)]
# A pick's probability may fall this far short of its price, through rounding and the fee.
_SLACK = 0.03
_FEWEST, _MANY = 3, 10


def find_price(columns: Profiles, named: bool = False) -> Profile | None:
    """The price that was taken comes before the price at the close."""
    allows = f"pick outcome stamp notation team win {OF_A_BOOK}"
    found = columns.find("price|ml", allows, Profile.is_price, named)
    found += columns.find("notation|line", allows, lambda each: each.american and not each.is_line())
    return min(found, key=lambda each: (each.says("close open"), not each.says("pick")), default=None)


def find_probability(columns: Profiles, named: bool = False) -> Profile | None:
    allows = "percent model win winner pick final team handicap favourite"
    found = [
        each
        for needs in ("prob", "win|model percent")
        for each in columns.find(needs, allows, Profile.is_probability, named)
    ]
    found = [each for each in found if not named or len(set(found)) == 1 or each.says("model")]
    return min(found, key=lambda each: (not each.says("pick"), not each.says("model")), default=None)


def is_for(column: Profile | None, picks: PickColumn) -> Profile | None:
    """A price or probability is not the pick's if the two are headed with different markets."""
    if not column or column.says("pick"):
        return column
    lined = (picks.on_handicaps | picks.of_totals | picks.lined)[picks.sides != ""]
    one_of_several = picks.column.says("handicap total") and column.says("win winner")
    other = (column.says("ml") and lined.any()) or (column.says("handicap") and not lined.all())
    return None if one_of_several or other else column


def is_at_another_line(columns: Profiles, picks: PickColumn, price: Profile) -> bool:
    """Whether the price is for a line in its own column, which is not the one written in the pick."""
    lines = (spellings.pick(spellings.priced(cell or "")[0])[1] for cell in picks.column.cells)
    written = np.abs(Profile("", picks.column.words, pl.Series(list(lines), dtype=pl.String)).numbers)
    stated = [np.abs(each.numbers) for each in columns.find("line|point", "best", Profile.is_line, True)]
    differing = (share(each != written, np.isfinite(each + written)) for each in stated)
    return not price.says("pick") and any(each > 1 - MOSTLY for each in differing)


def _settled(cell: str) -> str | None:
    try:
        return spellings.settled_as(cell)
    except Unreadable:
        return None


def _find_result(columns: Profiles) -> Profile | None:
    def fits(column: Profile) -> bool:
        return column.mostly(_settled) and bool({"won", "lost"} & set(map(_settled, column.kinds)))

    return columns.first("result|outcome|status", "pick", fits)


def suggest_record(survey: Survey, draft: Draft, picks: PickColumn) -> None:
    """What a bettor keeps beside each pick."""
    columns, result = survey.columns, _find_result(survey.columns)
    # In a row about one team, a plain win or loss is that team's, whoever is picked.
    if result and survey.teams.own not in (None, picks.column) and not result.says("pick"):
        result = result if survey.subject or not picks.of_teams.any() else None
    found = {
        "stake": columns.first(
            "stake", "pick", lambda each: each.is_number() and not np.any(each.numbers < 0)
        ),
        "confidence": columns.first("confidence", "pick"),
        "result": result,
    }
    for ours, column in found.items():
        if column:
            draft.read(ours, column)


def _opposites(survey: Survey, picks: PickColumn, draft: Draft, among: Rows) -> list[tuple[int, int]]:
    """Pairs of rows that are the two sides of one bet."""
    also = [column.cells for column in draft.columns("market|subject") if column != picks.column]
    rows: dict[object, dict[str, int]] = defaultdict(dict)
    for row in map(int, np.flatnonzero(among)):
        side = picks.column.cells[row] if picks.sides[row] == SOME_TEAM else picks.sides[row]
        game = frozenset(survey.games[row])
        own = picks.column.cells[row] if picks.column == survey.teams.own else side
        rows[game, *(cells[row] for cells in also)].setdefault(str(own), row)
    return [(min(each.values()), max(each.values())) for each in rows.values() if len(each) > 1]


def both_sides_given(survey: Survey, draft: Draft, picks: PickColumn) -> bool:
    return len(_opposites(survey, picks, draft, picks.sides != "")) > 0.75 * len(
        set(map(frozenset, survey.games))
    )


def _of_pairs(pairs: list[tuple[int, int]], test: Callable[[int, int], object]) -> bool:
    return sum(bool(test(*pair)) for pair in pairs) >= MOSTLY * len(pairs) > 0


def _by_results(survey: Survey, picks: PickColumn, line: Numbers, among: Rows, draft: Draft) -> str | None:
    """The one reading of a line by which the file's own wins and losses follow from its scores."""
    result, margins = _find_result(survey.columns), survey.evidence.margins
    if not result or margins is None or not draft.has("home_score"):
        return None
    won = np.array([{"won": 1, "lost": -1}.get(_settled(cell or "") or "", 0) for cell in result.cells])
    turn = np.where(picks.sides == AWAY, -1, 1)
    readings = {"own": line, "home": line * turn, "negated": -line * turn}
    known = among & (won != 0) & np.isfinite(margins + line)
    fitting = [
        name for name, own in readings.items() if share(np.sign(margins * turn + own) == won, known) > 0.98
    ]
    return fitting[0] if len(fitting) == 1 else None


def _suggest_handicap(survey: Survey, draft: Draft, picks: PickColumn, line: Profile, among: Rows) -> None:
    values, pairs = np.where(among, line.numbers, np.nan), _opposites(survey, picks, draft, among)
    reading = _by_results(survey, picks, values, among, draft)
    as_home = survey.evidence.direction(values)
    as_own = survey.evidence.direction(values * np.where(picks.sides == AWAY, -1, 1))
    mirrored = _of_pairs(pairs, lambda one, other: values[one] == -values[other])
    # The Odds API gives each outcome its own `point`.
    headed_own = line.says("pick") or line.words.meanings - {"outcome"} == {"point"}
    if reading in ("home", "negated"):
        draft.read("home_line", line, negated=reading == "negated")
    elif reading or mirrored or headed_own or (as_own < 0 and not as_home):
        draft.read("line", line)
    elif line.says("home away") or (as_home and not as_own):
        suggest_home_line(survey, draft, line)
    else:
        question = (
            f"`{line.header}` if it is the picked side's handicap; for the home side's, write home_line"
        )
        draft.ask("columns.line", question)


def suggest_line(survey: Survey, draft: Draft, picks: PickColumn) -> None:
    on_handicaps, on_totals = picks.on_handicaps & ~picks.lined, picks.of_totals & ~picks.lined
    topics = ["handicap"] * bool(on_handicaps.any()) + ["total"] * bool(on_totals.any())
    if not topics or draft.has("line") or (topics == ["handicap"] and draft.has("home_line")):
        return

    def fits(column: Profile) -> bool:
        values = column.numbers
        lines = share((values * 4 % 1 == 0) & (values > -100), on_handicaps | on_totals)
        # One column for both kinds of bet cannot be headed as either, unless it is the pick's.
        apt = len(topics) == 1 or column.says("pick") or not column.says("handicap total home away")
        return lines > 0.5 and apt and not np.any(values[on_totals] < 0)

    allows = f"pick outcome {OF_A_BOOK} {'home away' if on_handicaps.any() else 'score prop'}"
    found = survey.columns.find("|".join(["line", "point", *topics]), allows, fits)
    line = min(found, key=lambda each: (not each.says("pick"), each.says("close open away")), default=None)
    if not line:
        draft.ask("columns.line", "the header of each bet's own line")
    elif on_handicaps.any():
        _suggest_handicap(survey, draft, picks, line, on_handicaps)
    else:
        draft.read("line", line)


def _whose(chances: Numbers, prices: Numbers, picks: PickColumn, among: Rows) -> int:
    """1 if each probability is its pick's, -1 if all are the home side's or the over's, else 0."""
    among = among & np.isfinite(chances)
    # Only these rows can tell: where the home side is picked, both readings are one.
    second = among & np.isin(picks.sides, [*_SECOND, DRAW, SOME_TEAM])
    if not second.any():
        return 1
    direction = agreement(chances[second], prices[second])
    own_gap, other_gap = (typical(np.abs(each - prices)[second]) for each in (chances, 1 - chances))
    # Nobody picks an outcome that they think both unlikely and badly priced.
    least = np.fmin(prices, 1 / 3 if DRAW in picks.sides else 0.5) - _SLACK
    own, other = (share(each >= least, second) for each in (chances, 1 - chances))
    near_its_price = second.sum() >= _FEWEST and 3 * own_gap < other_gap
    # With draws there is no one other side, and the home side's chance would not beat every price.
    always_an_edge = DRAW in picks.sides and second.sum() >= _MANY and share(chances > prices, second) == 1
    if direction > 0 or own >= MOSTLY > other or near_its_price or always_an_edge:
        return 1
    # A predicted winner is never given less than an even chance, so one such row is enough.
    fewest = 1 if picks.column.says("winner") else _FEWEST
    enough = min(second.sum(), (among & ~second).sum()) >= fewest and DRAW not in picks.sides
    return -1 if enough and own < 0.5 and (direction < 0 or other >= MOSTLY) else 0


def suggest_probability(
    survey: Survey, draft: Draft, picks: PickColumn, prob: Profile, price: Profile | None
) -> None:
    chances = prob.probabilities
    prices = price.implied if price else np.full_like(chances, np.nan)
    pairs = _opposites(survey, picks, draft, np.isfinite(chances) & (picks.sides != ""))
    found = {
        _whose(chances, prices, picks, among) for among in (picks.of_teams, ~picks.of_teams) if among.any()
    }
    paired = _of_pairs(pairs, lambda one, other: abs(chances[one] + chances[other] - 1) < 0.02)
    # A column of edges shows that the file's author set this probability against this price.
    edges = [scale * edge for edge in (chances - prices, chances / prices - 1) for scale in (1, 100)]
    priced = np.isfinite(chances + prices) & (np.abs(chances - 0.5) > 0.01)
    reckoned = any(
        share(np.abs(each.numbers - edge) <= 0.002 + 0.02 * np.abs(edge), priced) > 0.98
        for each in survey.columns.find("other", "prob percent pick", named=True)
        for edge in edges
    )
    plainly_own = prob.says("pick winner") or paired or reckoned or picks.column == survey.teams.own
    plainly_own |= picks.column.words.meanings == {"team"} and prob.says("win") and -1 not in found
    to_win = not (picks.of_totals | picks.on_handicaps | picks.lined).any()
    if plainly_own or found == {1}:
        draft.read("prob", prob, "that this is your forecast" * bool(prob.words.unknown))
    elif found == {-1} and to_win and HOME in picks.sides:
        draft.read("home_prob", prob, "its values are the home side's, whichever side is picked")
    else:
        draft.ask("columns.prob", f"`{prob.header}` if it is the chance of the side in {picks.column.header}")
