"""The arithmetic of each score, on checked arrays with the outcomes on the last axis."""

import numpy as np

from harness.model.arrays import Floats, refusal

# The least probability that an unbounded score sees, so that one certain miss is not infinite.
FLOOR = 1e-6


def brier(p: Floats, y: Floats) -> Floats:
    return np.asarray(((p - y) ** 2).mean(axis=-1))


def brier_sum(p: Floats, y: Floats) -> Floats:
    return np.asarray(((p - y) ** 2).sum(axis=-1))


def log(p: Floats, y: Floats) -> Floats:
    return np.asarray((y * -np.log(np.maximum(p, FLOOR))).sum(axis=-1))


def rps(p: Floats, y: Floats) -> Floats:
    return np.asarray(((p - y).cumsum(axis=-1)[..., :-1] ** 2).mean(axis=-1))


def spherical(p: Floats, y: Floats) -> Floats:
    return np.asarray(1 - (p * y).sum(axis=-1) / np.sqrt((p**2).sum(axis=-1)))


def beta(p: Floats, y: Floats, a: float, b: float) -> Floats:
    if p.shape[-1] != 2:
        raise refusal("A beta score needs two-way questions.", "Score one outcome against the rest.")
    if_happens, if_not = beta_integral(b + 1, a, 1 - p[..., 0]), beta_integral(a + 1, b, p[..., 0])
    return np.asarray(y[..., 0] * if_happens + y[..., 1] * if_not)


def beta_integral(a: float, b: float, upper: Floats) -> Floats:
    """The integral of t^(a−1) (1−t)^(b−1) from 0 to `upper`, for a > 0 and b > −1."""
    from scipy import special

    if b > 0:
        return np.asarray(special.betainc(a, b, upper) * special.beta(a, b))
    upper = np.minimum(upper, 1 - FLOOR)
    # hyp2f1 is exact at b = 0 and loses its digits just beside it.
    b = b if b < -1e-7 else 0
    return np.asarray(upper**a / a * special.hyp2f1(a, 1 - b, a + 1, upper))


def absolute(x: Floats, y: Floats) -> Floats:
    return np.asarray(abs(x - y))


def squared(x: Floats, y: Floats) -> Floats:
    return np.asarray((x - y) ** 2)


def wis(x: Floats, y: Floats, levels: Floats) -> Floats:
    """Twice the pinball loss, averaged over the quantiles on the last axis."""
    return np.asarray(2 * pinball(x - y[..., None], levels).mean(axis=-1))


def pinball(miss: Floats, levels: Floats) -> Floats:
    return np.asarray(((miss > 0) - levels) * miss)


def crps(x: Floats, y: Floats) -> Floats:
    """On samples, which are sorted along the last axis."""
    return np.asarray(abs(x - y[..., None]).mean(axis=-1) - mean_difference(x) / 2)


def mean_difference(x: Floats) -> Floats:
    """The mean of |x − x′| over all pairs of sorted samples."""
    count = x.shape[-1]
    return np.asarray(np.einsum("...i,i", x, 2 * (2 * np.arange(count) + 1 - count) / count**2))
