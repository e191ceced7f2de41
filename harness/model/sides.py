"""The two sides of a game: the words for them, which one leads, and whose handicap a line is."""

import re

import polars as pl

from harness.model.markets import SIDES, THREE_WAY

HOME, DRAW, AWAY = THREE_WAY
# Under `sides` in the games table: neither entrant is at home.
NO_SIDES = "none"
# Winner is also a surname, so it must come with a round or a match.
_PLACEHOLDER = re.compile(
    r"tb[acd]|to be (announced|confirmed|determined)"
    r"|(?=.*\b(winner|loser)\b).*([0-9/]|\b(of|v|vs|match|game|group|semi|semifinal|final|play-?in|play-?off)\b).*"
)
# In lower case. An entrant's own name comes first, since a runner can be `1` and a party `D`.
SIDE_WORDS = {
    **dict.fromkeys([HOME, "h", "1", "home win"], HOME),
    **dict.fromkeys([AWAY, "a", "2", "away win", "visitor"], AWAY),
    **dict.fromkeys([DRAW, "d", "x", "tie", "tied", "drawn"], DRAW),
}
OTHER_SIDE = dict(zip(SIDES, SIDES[::-1], strict=True))


def undecided(name: str) -> bool:
    """Whether a name only holds the place of a team that is not known yet.

    >>> [undecided(name) for name in ("TBD", "t.b.c.", "Winner Match 49", "Andre Winner")]
    [True, True, True, False]
    """
    return bool(_PLACEHOLDER.fullmatch(name[:100].lower().replace(".", "")))


def turned_for_away(line: pl.Expr, side: pl.Expr) -> pl.Expr:
    """The home side's handicap from that of `side`, or the other way round."""
    # Subtracting keeps a level line from becoming -0.
    return pl.when(side == AWAY).then(0.0 - line).otherwise(line)


def winner_by_score(home: pl.Expr, away: pl.Expr) -> pl.Expr:
    """Home, draw or away, and null without both scores."""
    return (home - away).sign().replace_strict({1: HOME, 0: DRAW, -1: AWAY}, default=None)
