"""How often things happened, by the probability that they were given. Each row is one yes-or-no outcome."""

import numpy as np
from scipy import special

from harness.model.arrays import Floats, Integers
from harness.model.figures.description import Band, Murphy
from harness.stats.games import effective_games, totals
from harness.stats.paired import clustered_se

# Probabilities are compared at this many decimals, so that 1 − 0.9 lands where 0.1 does.
_DECIMALS = 12


def bands(
    prob: Floats, outcome: Floats, cluster: Integers, bands: int | list[float], alpha: float
) -> list[Band]:
    """The bands that hold a forecast. Each includes its lower edge, and the last includes 1."""
    edges, position = _place(prob, bands)
    found = []
    for band in np.unique(position):
        inside = position == band
        sizes, wins = totals(cluster[inside], outcome[inside])
        forecast, rate = float(prob[inside].mean()), float(outcome[inside].mean())
        low, high = _wilson(rate, _worth(wins, sizes, alpha), alpha)
        found.append(
            Band(
                edges=edges[band : band + 2].tolist(),
                questions=int(inside.sum()),
                games=len(sizes),
                forecast=forecast,
                rate=rate,
                gap=rate - forecast,
                low=low,
                high=high,
            )
        )
    return found


def murphy_banded(prob: Floats, outcome: Floats, bands: int | list[float]) -> Murphy:
    """Needs at least one forecast. The remainder is what the bands hide by treating their forecasts alike."""
    sizes, forecasts, wins = totals(_place(prob, bands)[1], prob, outcome)
    rates = wins / sizes
    brier, uncertainty = float(((prob - outcome) ** 2).mean()), float(outcome.var())
    reliability = float(np.average((forecasts / sizes - rates) ** 2, weights=sizes))
    resolution = float(np.average((rates - outcome.mean()) ** 2, weights=sizes))
    return Murphy(
        brier=brier,
        reliability=reliability,
        resolution=resolution,
        uncertainty=uncertainty,
        remainder=brier - (reliability - resolution + uncertainty),
    )


def murphy_isotonic(prob: Floats, outcome: Floats) -> Murphy:
    """The CORP decomposition, which is exact and needs no bands. Needs at least one forecast."""
    from scipy.optimize import isotonic_regression

    # Equal forecasts are pooled first, or the order of their rows would decide the fit.
    position = np.unique(prob.round(_DECIMALS), return_inverse=True)[1]
    sizes, wins = totals(position, outcome)
    recalibrated = isotonic_regression(wins / sizes, weights=sizes).x[position]
    brier, best = (float(((given - outcome) ** 2).mean()) for given in (prob, recalibrated))
    uncertainty = float(outcome.var())
    return Murphy(
        brier=brier,
        reliability=brier - best,
        resolution=uncertainty - best,
        uncertainty=uncertainty,
        remainder=0.0,
    )


def _place(prob: Floats, bands: int | list[float]) -> tuple[Floats, Integers]:
    """The edges, and the band of each forecast."""
    given = np.arange(bands + 1) / bands if isinstance(bands, int) else np.array([0.0, *bands, 1.0])
    edges = np.unique(given.round(_DECIMALS))
    return edges, np.searchsorted(edges[1:-1], prob.round(_DECIMALS), side="right")


def _worth(wins: Floats, sizes: Floats, alpha: float) -> float:
    """How many independent questions a band is worth: from its effective games up to all its questions."""
    games, rate = float(effective_games(sizes)[-1]), wins.sum() / sizes.sum()
    se = clustered_se(wins, sizes)
    if se is None or se < 1e-9 or games < 2:
        return games
    # A variance estimated from few games is itself uncertain, by the ratio of t to the normal.
    doubt = special.stdtrit(games - 1, alpha / 2) / special.ndtri(alpha / 2)
    return float(np.clip(rate * (1 - rate) / (se * doubt) ** 2, games, sizes.sum()))


def _wilson(rate: float, questions: float, alpha: float) -> tuple[float, float]:
    pull = float(special.ndtri(alpha / 2)) ** 2 / questions
    centre = (rate + pull / 2) / (1 + pull)
    reach = (pull * rate * (1 - rate) + pull**2 / 4) ** 0.5 / (1 + pull)
    return max(0.0, min(rate, centre - reach)), min(1.0, max(rate, centre + reach))
