"""The market of each row: from a column that names it, or else from what the row picks."""

import re
from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from harness.model.markets import HEAD_TO_HEAD, MARKETS, OVER_UNDER
from harness.model.sides import DRAW
from harness.reading.layouts.layout import TO_FILL
from harness.reading.suggesting.columns import MOSTLY, Profile
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.evidence import share
from harness.reading.suggesting.lines import handicaps
from harness.reading.suggesting.picks import PickColumn
from harness.reading.suggesting.survey import Survey
from harness.reading.suggesting.words import OF_A_BOOK, plain_side, stat_in, words_in
from harness.reading.values import outcomes
from harness.reading.values.outcomes import HANDICAP, THRESHOLD, TWO_WAY, WITH_DRAW
from harness.reading.values.spellings import BY_PICK

# Where the price of a handicap stays, as a chance: from about +115 to -135.
_EVEN, _NEAR = 0.52, 0.06
_MANY, _MOST_WORDS = 10, 30
_LINE_IN_MARKET = re.compile(r"(\d+)[._](5|0|25|75)(?!\d)")


def _market_in(cell: str) -> str | None:
    """Our name for a market of the game. One for its winner may leave open whether a draw loses."""
    if (line := _LINE_IN_MARKET.search(cell)) and (rest := cell.replace(line[0], " ")):
        return THRESHOLD if _market_in(rest) == THRESHOLD else None
    words = words_in(cell)
    said = words.meanings - {"game", "final", "score", "line", "point", "market", "home", "away", "pick"}
    if (known := outcomes.market(cell)) in MARKETS:
        return known
    if not said or set(words.unknown) - {"asian"}:
        return None
    if said <= {"ml", "win", "winner", "result", "price", "draw"}:
        return HEAD_TO_HEAD
    return HANDICAP if said == {"handicap"} else THRESHOLD if said <= {"total", *OVER_UNDER} else None


def find_market(survey: Survey) -> Profile | None:
    def known(column: Profile) -> bool:
        return any(_market_in(cell) for cell in column.kinds if not plain_side(_LINE_IN_MARKET.sub("", cell)))

    def fits(column: Profile) -> bool:
        # Any word may name a prop, but not under a header that could as well say `single` or `parlay`.
        of_props = column.says("market prop") and not column.mostly(plain_side)
        return not column.is_number() and (known(column) or of_props)

    def rank(column: Profile) -> tuple[bool, bool]:
        return not (survey.subject or known(column)), not column.says("prop" if survey.subject else "market")

    found = survey.columns.find("market|prop|type|pick", "name id", fits)
    if survey.subject and not found:
        return survey.columns.first("", "market prop type", lambda each: each.mostly(stat_in), named=True)
    return min(found, key=rank, default=None)


def suggest_prop(survey: Survey, draft: Draft, subject: Profile) -> None:
    draft.read("subject", subject)
    actual = [each for each in survey.columns.all if each.says("actual") and stat_in(each.header)]
    headed = [*draft.columns("predicted|prob|line|outcome"), *actual * (len(actual) == 1)]
    named = filter(None, map(stat_in, [*(each.header for each in headed), survey.name]))
    if stated := find_market(survey):
        draft.read("market", stated)
    elif stat := next(named, None):
        draft.put("fixed.market", f"player_{stat}", check="name the stat as your other files do")
    else:
        draft.ask("fixed.market", "the stat that these are about, such as player_points", "stat")


def _free_the_line(draft: Draft) -> None:
    """Beside `line`, and not `total_line`, over and under are in whichever market is named."""
    draft.lines = {re.sub("total_line$", "line", place): line for place, line in draft.lines.items()}


def ask_what_is_counted(draft: Draft, question: str) -> None:
    _free_the_line(draft)
    if stated := draft.columns("market"):
        given = draft.lines["values.market"].value if "values.market" in draft.lines else {}
        totals = {cell: TO_FILL for cell in stated[0].kinds if _market_in(cell) == THRESHOLD}
        draft.ask("values.market", question, value={**(given if isinstance(given, dict) else {}), **totals})
    else:
        draft.ask("fixed.market", question)


def suggest_one_market(survey: Survey, draft: Draft, market: Profile) -> None:
    """Where each row names its market, a plain `Home Odds` may be a price in any of them."""
    if (
        draft.has("total_line")
        and not draft.has("(home|away)_.*(odds|prob)")
        and set(map(_market_in, market.kinds)) != {THRESHOLD}
    ):
        _free_the_line(draft)
        draft.read("market", market)
    plain = [each for each in draft.columns("(home|away)_(odds|prob)") if not each.says("ml win")]
    others = [cell for cell in market.kinds if _market_in(cell) not in (HEAD_TO_HEAD, TWO_WAY, WITH_DRAW)]
    # With a row a game, the column only says which market its author would bet in.
    if (
        plain
        and others
        and len(set(survey.games)) < MOSTLY * len(survey.games)
        and any(map(_market_in, market.kinds))
    ):
        draft.put("leave_out.other markets", {market.header: others}, market, check="`rows` can read these")


def _winner_market(survey: Survey, picks: PickColumn) -> str | None:
    """The market in which a team is backed to win, if the file shows whether a draw loses."""
    if survey.league.draws is not None:
        return WITH_DRAW if survey.league.draws else HEAD_TO_HEAD if DRAW in picks.sides else TWO_WAY
    # Rows that give both sides of a game would give its draw too.
    rows = zip(survey.games, picks.column.cells, strict=True)
    given = Counter(game for game, _ in set(compress(rows, picks.of_teams & (picks.sides != DRAW))))
    if survey.league.by_row or sum(count > 1 for count in given.values()) >= MOSTLY * len(given) > 0:
        return HEAD_TO_HEAD
    return WITH_DRAW if DRAW in picks.sides and not survey.league.mixed else None


def _with_no_column_of_lines(
    draft: Draft, picks: PickColumn, column: Profile, known: dict[str, str]
) -> dict[str, str]:
    """The markets that can still be read: those with no line, or with one in the pick or as in `O/U 2.5`."""
    lines = {cell: f"{line[1]}.{line[2]}" for cell in known if (line := _LINE_IN_MARKET.search(cell))}
    if not picks.lined.any():
        usable = (cell for cell, name in known.items() if cell in lines or not outcomes.kind_of(name).line)
        known = {cell: known[cell] for cell in usable} or known
    if lines:
        draft.read("line", column)
        draft.put("values.line", {cell: lines.get(cell, "-") for cell in known})
    return known


def _stated(survey: Survey, draft: Draft, picks: PickColumn, column: Profile) -> PickColumn:
    winner, players = _winner_market(survey, picks), survey.subject
    props = set(column.whole.filter(players.whole.is_not_null()).unique()) if players else set()
    known = {cell: name for cell in column.kinds if cell not in props and (name := _market_in(cell))}
    allows = f"pick outcome {OF_A_BOOK}"
    if not survey.columns.find("line|point|handicap|total", allows, Profile.is_number, named=True):
        known = _with_no_column_of_lines(draft, picks, column, known)
    drawn = survey.league.draws or survey.league.mixed or DRAW in picks.sides
    loose = (HEAD_TO_HEAD, TWO_WAY) if drawn else (HEAD_TO_HEAD,)
    known |= {cell: winner or TO_FILL for cell, name in known.items() if name in loose}
    words = {cell: name for cell, name in known.items() if outcomes.market(cell) != name}
    others = [cell for cell in column.kinds if known and cell not in known and cell not in props]
    draft.read("market", column)
    if TO_FILL in words.values():
        draft.ask("values.market", f"{TWO_WAY}, or {WITH_DRAW} if a draw loses the bet", value=words)
    elif words:
        draft.put("values.market", words)
    others += [""] * any(cell is None for cell in compress(column.cells, picks.sides))
    if others:
        check = "to read one, give it a market of ours under `values`"
        draft.put("leave_out.other markets", {column.header: others}, check=check)
    kept = np.array([(cell or "") not in others for cell in column.cells])
    return replace(
        picks,
        sides=np.where(kept, picks.sides, ""),
        strange=picks.strange & kept,
        on_handicaps=np.array(
            [outcomes.kind_of(known.get(c or "", "")).line == "handicap" for c in column.cells]
        ),
    )


def _of_bare_teams(survey: Survey, picks: PickColumn, price: Profile | None) -> str | None:
    """Whether teams with no line written beside them are backed to win or to cover, if the file shows."""
    winner, lines = _winner_market(survey, picks), handicaps(survey)
    if picks.column.says("handicap"):
        return HANDICAP
    if picks.column.says("winner ml") or DRAW in picks.sides:
        return winner
    if any(line.says("pick") for line in lines):
        return BY_PICK
    # A `Picked Spread` that is no book's line still says what the pick is in.
    headed = survey.columns.find("pick handicap", "line", Profile.is_number)
    titled = bool(headed) or "handicap" in survey.title.meanings
    if not price:
        to_win = not picks.column.says("pick model") and survey.columns.find("win prob|percent", "model team")
        return None if titled or (lines and not to_win) else winner
    near_even = share(np.abs(price.implied - _EVEN) < _NEAR, np.isfinite(price.implied))
    # Run lines are priced as widely as winners are, and a line on only some rows may be those rows' own.
    if near_even < 0.5 and not titled and not any(line.whole.has_nulls() for line in lines):
        return winner
    if near_even > 0.8 and lines and titled:
        return HANDICAP
    return None if lines or titled or (near_even > 0.8 and len(price.filled) >= _MANY) else winner


def _unstated(survey: Survey, draft: Draft, picks: PickColumn, price: Profile | None) -> str | None:
    bare = picks.of_teams & ~picks.lined
    if not bare.any():
        return BY_PICK if picks.lined.any() else THRESHOLD if picks.of_totals.any() else None
    market = BY_PICK if picks.lined[picks.of_teams].any() else _of_bare_teams(survey, picks, price)
    if market != BY_PICK and not picks.of_totals.any():
        return market
    # A bare team is then backed to win, which is wrong where a draw loses or the layout gives it a line.
    safe = _winner_market(survey, picks) == TWO_WAY and not draft.has("home_line")
    return BY_PICK if safe and market in (BY_PICK, TWO_WAY) else None


def _markets_by_cell(survey: Survey, picks: PickColumn) -> dict[str, str]:
    """Where a draw loses, `Home` beside `Over 2.5` is told from it by a market for each such word."""
    winner, bare = _winner_market(survey, picks), picks.of_teams & ~picks.lined
    if winner != WITH_DRAW or not (bare.any() and picks.of_totals.any()) or picks.lined[picks.of_teams].any():
        return {}
    rows = zip(picks.column.cells, picks.sides, strict=True)
    found = {cell: THRESHOLD if side in OVER_UNDER else winner for cell, side in rows if cell and side}
    return {} if handicaps(survey) or len(found) > _MOST_WORDS else found


def suggest_market(survey: Survey, draft: Draft, picks: PickColumn, price: Profile | None) -> PickColumn:
    stated, header = find_market(survey), picks.column.header
    if survey.subject and not picks.of_teams.all():
        suggest_prop(survey, draft, survey.subject)
        return _stated(survey, draft, picks, stated) if stated else picks
    if stated and stated != picks.column:
        return _stated(survey, draft, picks, stated)
    if by_cell := _markets_by_cell(survey, picks):
        draft.read("market", picks.column)
        draft.put("values.market", by_cell)
        return picks
    market = _unstated(survey, draft, picks, price)
    if market == BY_PICK:
        draft.put("fixed.market", market, check="a team with no line is backed to win")
        own = [np.isfinite(line.numbers) for line in handicaps(survey) if line.says("pick")]
        return replace(picks, on_handicaps=picks.of_teams & np.any(own, axis=0))
    if market:
        draft.put("fixed.market", market, check=f"what {header} is a pick in")
    else:
        draft.ask("fixed.market", f"what {header} is a pick in: {TWO_WAY}, {WITH_DRAW} or {HANDICAP}")
    return replace(picks, on_handicaps=picks.of_teams & (market == HANDICAP))
