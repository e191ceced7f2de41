"""What a test of return, closing line value or line move finds, beyond its mean."""

from typing import TypedDict


class Record(TypedDict):
    """Settled picks. Half a win on a quarter line is a win."""

    won: int
    lost: int
    pushed: int
    # On those that were not pushed.
    staked: float
    profit: float
    # How far luck typically moves the profit of picks that break even.
    luck: float
    capped: int
    # Those with no quote are in none of the figures above, and are in the return at the claimed prices.
    unquoted: int
    claimed_return: float | None


class BetFigures(TypedDict):
    # Scored questions on which the gain was above, below and at zero.
    ahead: int
    behind: int
    level: int
    # None for a line move, which has no picks.
    record: Record | None
    # For a line move: the mean for someone who leans towards every favourite.
    favourites: float | None
    # The mean gain that a forecast could owe to being newer than its price.
    head_start: float
    # Rows that came too late to replace or retract a forecast that had been priced.
    ignored: int
