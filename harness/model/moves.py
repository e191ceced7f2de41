"""How far a market moved a forecaster's way. Each array has the outcomes on its last axis."""

import numpy as np

from harness.model.arrays import Flags, Floats

# Probabilities this close differ only by rounding.
_SAME = 1e-9


def leaning(forecaster: Floats, against: Floats) -> Flags:
    """The outcomes that the forecaster thinks likelier than the market does."""
    return np.asarray(forecaster - against > _SAME)


def move(forecaster: Floats, against: Floats, close: Floats) -> Floats:
    """What those outcomes gained by the close, between them.

    >>> move(np.array([0.6, 0.25, 0.15]), np.array([0.5, 0.3, 0.2]), np.array([0.53, 0.3, 0.17])).round(2)
    np.float64(0.03)
    """
    gained = np.where(leaning(forecaster, against), close - against, 0).sum(axis=-1)
    return np.where(np.isnan(forecaster + against + close)[..., 0], np.nan, gained)
