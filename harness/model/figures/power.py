"""What a test can hope to show."""

from typing import Literal, NotRequired, TypedDict


class Correlation(TypedDict):
    """How much the outcomes of a game's questions have in common, and what that does to power."""

    value: float
    low: float
    high: float
    # The finished games that it was estimated from. With none, it is assumed.
    games: int
    # At `low` and at `high`.
    games_needed: list[int | None]
    power: list[float] | None


class Power(TypedDict):
    """What one hypothesis can hope to show. `games_needed` is for 80% power."""

    # `lab`: forecasts and prices, no outcomes. `finished`: a graded protocol. `stated`: the caller's
    # figures. `typical`: nothing to go on, so a forecaster that differs by 5 points a question is assumed.
    basis: Literal["lab", "finished", "stated", "typical"]
    basis_games: int
    # The expected size of the difference, if `forecaster` is the truth (or as stated).
    difference: float | None
    games_needed: int | None
    # With the truth three quarters of the way from `against` to `forecaster`.
    games_needed_if_partly_right: int | None
    planned_games: int | None
    detectable_difference: float | None
    power: float | None
    # Where a cluster is not a game: what it is, and how many of equal size the sample is worth, at most.
    cluster: str
    planned_clusters: float | None
    # The same for the events that are sealed so far, where more may or may not come.
    clusters_so_far: float | None
    # None with one question a game, or where a standard error allows for it already.
    correlation: Correlation | None
    # The score, if it is a gain.
    gain: NotRequired[str]
    # For a test against a market with little chance: the games that a test of the line's move would need.
    games_for_a_move: NotRequired[int | None]
    curve: list[tuple[int, float]]
