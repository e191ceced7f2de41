"""The scores, a row each. The formula of a loss has the same name in `formulas.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

# What a score judges. Picks and moves are scored as gains, and the others as losses.
Form = Literal["probabilities", "numbers", "picks", "moves"]


@dataclass(frozen=True)
class Score:
    title: str
    form: Form
    # On so many outcomes: the best bet on a good gain or on the difference between two close forecasts,
    # its mean over its variance. It sets the scale of the sequential test, and any value is valid.
    stake: Callable[[int], float] = lambda outcomes: 1.0
    # Whether two forecasts put bounds on their difference, which a sequential test needs.
    bounded: bool = True
    # Whether the outcomes must have a natural order.
    ordered: bool = False
    # Whether a grid of scorelines is judged on its cells alone, without "any other".
    cells_only: bool = False
    # For numbers: what it takes from a forecast.
    takes: Literal["median", "mean", "quantiles", "samples"] | None = None


SCORES = {
    "brier": Score("Brier score", "probabilities", lambda outcomes: outcomes**2 / 4, cells_only=True),
    "brier_sum": Score("summed Brier score", "probabilities", lambda outcomes: outcomes / 4, cells_only=True),
    "log": Score("log loss", "probabilities", lambda outcomes: 0.5),
    "rps": Score("ranked probability score", "probabilities", lambda outcomes: outcomes / 2, ordered=True),
    "spherical": Score("spherical score", "probabilities", lambda outcomes: outcomes**0.5 / 2),
    "absolute": Score("absolute error", "numbers", takes="median"),
    "squared": Score("squared error", "numbers", bounded=False, takes="mean"),
    "wis": Score("weighted interval score", "numbers", takes="quantiles"),
    "crps": Score("continuous ranked probability score", "numbers", takes="samples"),
    "return": Score("return", "picks", lambda outcomes: 0.1),
    "clv": Score("closing line value", "picks", lambda outcomes: 2.0),
    "move": Score("line move", "moves", lambda outcomes: 4.0),
}
# A name, or the two parameters of a score from the beta family.
ScoreSpec = str | tuple[float, float]


def score_named(spec: ScoreSpec) -> Score:
    """
    >>> score_named("rps").title, score_named((2.0, 8.0)).title
    ('ranked probability score', 'beta (2, 8) score')
    """
    if isinstance(spec, str):
        return SCORES[spec]
    a, b = spec
    stressed = (a + 1) / (a + b + 2)
    stake = 0.5 / (stressed**a * (1 - stressed) ** b)
    return Score(f"beta ({a:g}, {b:g}) score", "probabilities", lambda outcomes: stake)


def stored_score(stored: str | dict[str, list[float]]) -> Score:
    """A score as a frozen protocol holds it."""
    return score_named(stored if isinstance(stored, str) else (stored["beta"][0], stored["beta"][1]))


def scores_of(*forms: Form) -> list[str]:
    return [name for name, score in SCORES.items() if score.form in forms]
