"""A row's market, period and outcome, as people write them. What each market is comes from its table."""

import re

from harness.model.markets import (
    HEAD_TO_HEAD,
    MARKETS,
    OVER_UNDER,
    PERIODS,
    SIDES,
    THREE_WAY,
    YES_NO,
    Market,
    Period,
    market_like,
    market_named,
    markets_where,
    own_name,
    scoreline,
)
from harness.model.sides import DRAW, OTHER_SIDE
from harness.reading.cells import Unreadable, folded, shown
from harness.reading.layouts.columns import SUFFIXES
from harness.reading.values.endings import ending_in
from harness.reading.values.spellings import ANSWERS, BY_PICK, bare, side

WHOLE_GAME = re.compile(r"0|all|fg|ft|full( ?time)?|((full|whole|entire) ?)?(game|match|event)")
_FIRST_HALF = r"(first|1st)[ _-]?half|1 ?h|h ?1"
_PERIODS: dict[Period, str] = {"h1": f"{_FIRST_HALF}|ht|half[ -]?time"}


def _named(market: Market, period: Period | None = None) -> str:
    return str(market_like(market, period))


TWO_WAY, WITH_DRAW = _named(Market("winner", SIDES)), _named(Market("winner", THREE_WAY))
HANDICAP, THRESHOLD = _named(Market("margin", SIDES)), _named(Market("total", OVER_UNDER))
# Each name that leaves the draw open, with the market that it is without a draw and with one.
EITHER = {
    HEAD_TO_HEAD + suffix: (_named(MARKETS[TWO_WAY], period), three_way)
    for period, suffix in SUFFIXES.items()
    if (three_way := market_like(MARKETS[WITH_DRAW], period))
}


def kind_of(name: str) -> Market:
    return market_named(EITHER[name][1] if name in EITHER else name)


def period(cell: str) -> str | None:
    """
    >>> period("1st Half"), period("Full Game")
    ('h1', None)
    """
    text = bare(cell)
    found = next((name for name, words in _PERIODS.items() if re.fullmatch(words, text)), None)
    if found or WHOLE_GAME.fullmatch(text):
        return found
    fix = (
        "Write `full game` or `1st half`, or give the file a format with a `leave_out` for such rows. "
        "If the column changes nothing, name it under `ignore`."
    )
    raise Unreadable("says that this row is on a part of a game that has no market", fix)


def names_a_part(cell: str) -> bool:
    """Beside a score, a bare number is the period that the game had reached."""
    return not (cell.isdigit() or WHOLE_GAME.fullmatch(bare(cell)) or ending_in(cell))


def _on(name: str, part: Period) -> str | None:
    if name in EITHER:
        return next((either for either in EITHER if kind_of(either).period == part), None)
    return market_like(MARKETS[name], part) if name in MARKETS else None


def in_period(name: str | None, part: Period | None) -> tuple[str | None]:
    if name is None or part is None:
        return (name,)
    if found := _on(name, part):
        return (found,)
    cause = f"This row is on part of a game, and {shown(name)} has no market for the {PERIODS[part]}."
    raise Unreadable(cause, "Give it a market name of its own and no period, or use a format's `leave_out`.")


def market(cell: str) -> str:
    """
    >>> [market(cell) for cell in ("Spreads", "1st Half Total", "ML (1H)", "player_points_h1")]
    ['spread', 'total_h1', 'moneyline_h1', 'player_points_h1']
    """
    name = own_name(bare(cell))
    for part, words in _PERIODS.items():
        whole = re.sub(rf"^({words})[ _:-]+|[ _(-]+({words})\)?$", "", name[:100])
        if whole != name[:100] and (found := _on(own_name(whole), part)):
            return found
    return name


def market_of_pick(name: str | None, cell: str | None, line: bool | None) -> tuple[str | None]:
    if name != BY_PICK:
        return (name,)
    total = ANSWERS.get(bare(cell or "")) in OVER_UNDER
    return (THRESHOLD if total else TWO_WAY if line is None else HANDICAP,)


def turned(name: str | None, word: str | None, other_way: bool) -> tuple[str | None]:
    """An outcome once the two entrants have changed places."""
    if not (name and word and other_way):
        return (word,)
    if kind_of(name).quantity == "scoreline":
        return ("-".join(word.split("-")[::-1]),)
    return (OTHER_SIDE.get(word, word),)


def _outcome(name: str, cell: str, home: str | None, away: str | None) -> str:
    wrong = f"{shown(cell)} is not an outcome of the market {shown(name)}."
    kind = kind_of(name)
    outcomes = kind.outcomes
    if kind.quantity == "entrant":
        return cell
    if kind.quantity == "scoreline":
        if found := scoreline(folded(cell)):
            return found
        raise Unreadable(
            wrong, "Write it like 2-1, home side first, and keep a spreadsheet from making it a date."
        )
    if not outcomes:
        raise Unreadable(wrong, f"Give a number under `predicted`. A side with a line is `{HANDICAP}`.")
    if outcomes in (SIDES, THREE_WAY):
        word = side(cell, home, away)
        if word == DRAW and word not in outcomes:
            raise Unreadable(wrong, f"A market with a draw is `{_named(MARKETS[WITH_DRAW], kind.period)}`.")
        if word in THREE_WAY or bare(cell) not in (*OVER_UNDER, "yes"):
            return word
    else:
        outcomes += () if name in MARKETS else YES_NO
        if (answer := ANSWERS.get(bare(cell))) in outcomes:
            return str(answer)
    other = "" if name in MARKETS else f" Or is the market one of {', '.join(MARKETS)}?"
    raise Unreadable(wrong, f"Use one of: {', '.join(outcomes)}.{other}")


def _check_subject(name: str, subject: bool) -> None:
    if subject and kind_of(name).quantity != "stat":
        fix = "Leave `subject` blank, or give a player's market a name of its own."
        raise Unreadable(f"The market {shown(name)} is about the whole game, yet has a subject.", fix)
    if not subject and name.startswith(("player_", "batter_", "pitcher_")):
        raise Unreadable(f"This {shown(name)} row names no player.", "Give the name under `subject`.")


def outcome(
    name: str | None, cell: str | None, home: str | None, away: str | None, subject: bool, line: bool | None
) -> tuple[str | None]:
    """The outcome of a well-formed question. `line` is None for no line, and False for a line of 0."""
    if name is None or cell is None:
        return (None,)
    word = _outcome(name, cell, home, away)
    needs_line = word in OVER_UNDER if kind_of(name).quantity == "stat" else kind_of(name).line
    if needs_line and line is None:
        raise Unreadable(f"This {shown(name)} row has no line.", "Give it under `line`.")
    if line and not needs_line:
        raise Unreadable(f"{shown(word)} in the market {shown(name)} takes no line.", "Leave `line` blank.")
    _check_subject(name, subject)
    return (word,)


def numeric(name: str | None, subject: bool) -> tuple[str | None]:
    """The market of a well-formed forecast of a number."""
    if name is None:
        return (None,)
    kind = kind_of(name)
    if kind.line == "handicap":
        cause = (
            f"A predicted {shown(name)} could be the home side's handicap or its margin, of opposite signs."
        )
        fix = "Give home score less away score in the market `{}`, or a handicap under `predicted_home_line`."
        raise Unreadable(cause, fix.format(_named(Market("margin"))))
    if not kind.numbers or name == BY_PICK:
        numbers = ", ".join(markets_where(lambda each: each.numbers))
        fix = f"Give an `outcome` and its `prob`. A number goes with {numbers} or a prop."
        raise Unreadable(f"The market {shown(name)} takes no `predicted` number.", fix)
    _check_subject(name, subject)
    return (name,)
