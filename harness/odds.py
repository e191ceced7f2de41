"""From prices to probabilities.

Prices are decimal, with a row for each market and a column for each of its outcomes. NaN, 0 and 1 all mean
that there is no quote, and give NaN.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from harness.errors import suggest
from harness.model import moves
from harness.model.arrays import Floats, floats, refusal, refuse_any, same_length

__all__ = [
    "METHODS",
    "closing_line_value",
    "devig",
    "fit_offset",
    "from_american",
    "from_fractional",
    "implied",
    "line_move",
    "overround",
    "to_american",
]

# Markets solved at once: few enough to stay in the processor's cache.
_BLOCK = 8192


def implied(prices: ArrayLike) -> Floats:
    """1 / price: a probability with the fee still in it.

    >>> implied([1.25, 4.0, 0])
    array([0.8 , 0.25,  nan])
    """
    return 1 / _decimal(prices)


def overround(prices: ArrayLike) -> Floats:
    """How far each market's implied probabilities sum above 1.

    >>> overround([[1.25, 4.0]])
    array([0.05])
    """
    return np.asarray(_markets(prices).sum(axis=-1) - 1)


def devig(prices: ArrayLike, method: str = "proportional", offset: float | None = None) -> Floats:
    """Fair probabilities, in the shape of `prices`. `method` is one of METHODS.

    A market that lacks a price gives NaN, as does `offset` on more than two outcomes. A book that sums
    below 1 is raised by the same formula. Where `additive` or `offset` would take an outcome below 0 it
    gets 0, and the others share the rest of the fee equally.

    >>> devig([2.7, 2.3, 4.4], "shin").round(4)
    array([0.3593, 0.4232, 0.2174])
    >>> devig([[1.25, 4.0], [2.0, None]], "offset", offset=0.02)
    array([[0.78, 0.22],
           [ nan,  nan]])
    """
    if method not in METHODS:
        raise refusal(f"`{method}` is not a way to remove the fee.", suggest(str(method), METHODS))
    if (method == "offset") != (offset is not None):
        raise refusal("The method `offset` and an offset go together.", "Give both or neither.")
    remove_fee = _FAIR[method] if offset is None else lambda block: _offset(block, offset)
    raw = _markets(prices)
    markets = raw.reshape(-1, raw.shape[-1])
    fair = np.empty(markets.shape)
    for start in range(0, len(markets), _BLOCK):
        block = np.ascontiguousarray(markets[start : start + _BLOCK].T)
        fair[start : start + _BLOCK] = np.where(np.isnan(block.sum(axis=0)), np.nan, remove_fee(block)).T
    return fair.reshape(raw.shape)


def fit_offset(prices: ArrayLike, outcome: ArrayLike) -> float:
    """The offset with the lowest log loss on two-way markets. Fit it on games before those you test.

    `outcome` is 1 where the first side won, 0 where it lost and 0.5 for a tie. Markets that lack a price
    or an outcome are left out.

    >>> round(fit_offset([[1.25, 4.0]] * 4, [1, 1, 1, 0]), 6)
    0.05
    """
    raw, won = np.atleast_2d(_markets(prices)), np.atleast_1d(floats(outcome, "outcome"))
    if raw.shape[1] != 2 or won.ndim != 1:
        raise refusal("An offset is for two-way markets.", "Give two prices and one outcome a market.")
    same_length(prices=raw, outcome=won)
    refuse_any(~np.isin(won, (0, 0.5, 1)) & ~np.isnan(won), won, "outcome", "Use 1, 0 or 0.5 for a tie.")
    known = ~np.isnan(raw.sum(axis=1) + won)
    if not known.any():
        raise refusal("No market has both prices and an outcome.", "Give at least one that does.")
    first, won = raw[known, 0], won[known]
    # The loss is convex between the offsets that would make some game certain, so bisect on its slope.
    low, high = float(first.max() - 1), float(first.min())
    while high - low > 1e-13:
        middle = (low + high) / 2
        fair = first - middle
        low, high = (low, middle) if ((won - fair) / (fair * (1 - fair))).sum() > 0 else (middle, high)
    return (low + high) / 2


def closing_line_value(price: ArrayLike, fair_close: ArrayLike) -> Floats:
    """The price taken × the fair closing probability of that outcome − 1.

    >>> closing_line_value([1.95], devig([1.91, 1.91])[0])
    array([-0.025])
    """
    taken, fair = _decimal(price), floats(fair_close, "fair_close")
    refuse_any((fair < 0) | (fair > 1), fair, "fair_close", "Give a probability, as `devig` returns.")
    if taken.ndim and fair.ndim:
        same_length(price=taken, fair_close=fair)
    return taken * fair - 1


def line_move(prob: ArrayLike, market: ArrayLike, close: ArrayLike) -> Floats:
    """How far one side's fair probability went a forecaster's way, from `market` to `close`.

    >>> line_move([0.6, 0.4], [0.5, 0.5], [0.52, 0.53]).round(2)
    array([ 0.02, -0.03])
    """
    given = {name: floats(p, name) for name, p in (("prob", prob), ("market", market), ("close", close))}
    for name, p in given.items():
        refuse_any((p < 0) | (p > 1), p, name, "Give a probability, as `devig` returns.")
    same_length(**{name: p for name, p in given.items() if p.ndim})
    return moves.move(*(np.stack([p, 1 - p], axis=-1) for p in given.values()))


def from_american(odds: ArrayLike) -> Floats:
    """Decimal prices from American odds. 0 means no quote.

    >>> from_american([-200, 150])
    array([1.5, 2.5])
    """
    given = floats(odds, "odds")
    given = np.where(given == 0, np.nan, given)
    fix = "American odds are +100 or more, or -100 or less."
    refuse_any((abs(given) < 100) | np.isinf(given), given, "odds", fix)
    return 1 + np.where(given > 0, given / 100, -100 / given)


def to_american(prices: ArrayLike) -> Floats:
    """American odds from decimal prices, for display. Never average them.

    >>> to_american([1.5, 2.5])
    array([-200.,  150.])
    """
    profit = _decimal(prices) - 1
    return np.where(profit >= 1, 100 * profit, -100 / profit)


def from_fractional(odds: ArrayLike) -> Floats:
    """Decimal prices from fractions written as text.

    >>> from_fractional(["1/2", "6/4"])
    array([1.5, 2.5])
    """
    distinct, position = np.unique(np.asarray(odds, dtype=str), return_inverse=True)
    return _decimal(np.array([_fraction(text) for text in distinct.tolist()])[position])


def _fraction(text: str) -> float:
    profit, _, stake = text.partition("/")
    try:
        return 1 + float(profit) / float(stake)
    except (ValueError, ZeroDivisionError):
        raise refusal(f"`odds` holds `{text}`, which is no fraction.", "Write one like 10/11.") from None


def _decimal(prices: ArrayLike) -> Floats:
    given = floats(prices, "prices")
    fix = "A decimal price is above 1. Convert American odds with `from_american`."
    refuse_any(((given < 1) & (given != 0)) | np.isinf(given), given, "prices", fix)
    return np.where(given > 1, given, np.nan)


def _markets(prices: ArrayLike) -> Floats:
    raw = implied(prices)
    if raw.ndim not in (1, 2) or raw.shape[-1] < 2:
        raise refusal(f"`prices` has shape {raw.shape}.", "Give a row a market, with every outcome's price.")
    return raw


# The methods take implied probabilities with a row for each outcome, which numpy sums fastest.


def _proportional(raw: Floats) -> Floats:
    return np.asarray(raw / raw.sum(axis=0))


def _additive(raw: Floats) -> Floats:
    share = (raw.sum(axis=0) - 1) / len(raw)
    short = (raw < share).any(axis=0)
    if short.any():
        # Outcomes too small to pay a share pay all they have: the projection onto valid probabilities.
        payers = np.arange(1, len(raw) + 1)[:, None]
        share[short] = ((np.sort(raw[:, short], axis=0)[::-1].cumsum(axis=0) - 1) / payers).max(axis=0)
    return np.asarray(np.maximum(raw - share, 0))


def _power(raw: Floats) -> Floats:
    logs = np.log(raw)

    def curve(log_power: Floats) -> tuple[Floats, Floats]:
        scaled = logs * np.exp(log_power)
        fair = np.exp(scaled)
        return fair, fair * scaled

    return _solve(curve, raw.shape[1], -40, 40)


def _shin(raw: Floats) -> Floats:
    if len(raw) == 2:
        # The same in theory, and this way the same to the last bit.
        return _additive(raw)
    target = raw**2 / raw.sum(axis=0)

    def curve(insiders: Floats) -> tuple[Floats, Floats]:
        root = np.sqrt(insiders**2 + 4 * (1 - insiders) * target)
        fair = (root - insiders) / (2 * (1 - insiders))
        return fair, fair * (fair - 1) / root

    return _solve(curve, raw.shape[1], -1, 1)


def _odds_ratio(raw: Floats) -> Floats:
    against = 1 / raw - 1

    def curve(log_ratio: Floats) -> tuple[Floats, Floats]:
        fair = 1 / (1 + against * np.exp(log_ratio))
        return fair, fair * (fair - 1)

    return _solve(curve, raw.shape[1], -40, 40)


def _offset(raw: Floats, offset: float) -> Floats:
    if len(raw) != 2:
        return np.full_like(raw, np.nan)
    first = np.clip(raw[0] - offset, 0, 1)
    return np.stack([first, 1 - first])


def _solve(curve: Callable[[Floats], tuple[Floats, Floats]], markets: int, low: float, high: float) -> Floats:
    """The point of `curve` that sums to 1, by Newton's method kept inside a shrinking bracket.

    `curve` gives the probabilities at each market's parameter and their slopes, which are negative.
    """
    at, lows, highs = np.zeros(markets), np.full(markets, float(low)), np.full(markets, float(high))
    for _ in range(100):
        fair, slope = curve(at)
        excess = fair.sum(axis=0) - 1
        unsolved = abs(excess) > 1e-14
        if not unsolved.any():
            break
        lows, highs = np.where(excess > 0, at, lows), np.where(excess < 0, at, highs)
        step = at - excess / np.minimum(slope.sum(axis=0), -1e-300)
        step = np.where((lows < step) & (step < highs), step, (lows + highs) / 2)
        # A solved market stays put, so that its figures never depend on which others came with it.
        at = np.where(unsolved, step, at)
    return np.where(abs(excess) < 1e-9, _proportional(fair), np.nan)


_FAIR = {
    "proportional": _proportional,
    "additive": _additive,
    "power": _power,
    "shin": _shin,
    "odds_ratio": _odds_ratio,
}
METHODS = (*_FAIR, "offset")
