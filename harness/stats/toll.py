"""What the confirming bet costs a fixed test in power, found by playing seasons."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from harness.model.arrays import Floats
from harness.stats.confirming import Payoffs, reached
from harness.stats.games import MIN_GAMES

_LENGTHS = MIN_GAMES * 4 ** np.arange(4)
_SEASONS = 600
_POWER = 0.8


@dataclass
class Toll:
    """Holds some games, played out. A season is drawn from them."""

    sums: Floats
    least: Floats
    greatest: Floats
    variance: Floats

    @cached_property
    def _packed(self) -> bytes:
        return np.array([self.sums, self.least, self.greatest, self.variance], float).tobytes()

    def at(self, games: Floats, sign: int, alpha: float) -> Floats:
        """By how many standard errors the bet raises the t-test's bar."""
        return np.asarray(np.interp(np.log(games), np.log(_LENGTHS), _tolls(self._packed, sign, alpha)))

    def played(self, length: int, sign: int, alpha: float) -> float:
        """For a true difference that the t-test alone would find four times in five."""
        bar, deviation = -special.ndtri(alpha / 2), self.sums.std()
        shift = (bar + special.ndtri(_POWER)) * deviation / length**0.5 - sign * self.sums.mean()
        drawn = np.random.default_rng(0).integers(len(self.sums), size=(length, _SEASONS))
        gain = (sign * self.sums + shift)[drawn]
        passed = gain.sum(axis=0) > bar * np.maximum(gain.std(axis=0), deviation) * length**0.5
        worst, drawn = (self.least if sign > 0 else -self.greatest) + shift, drawn[:, passed]
        seasons = Payoffs(gain[:, passed], worst[drawn], self.variance[drawn])
        kept = reached(seasons, np.full((1, length), float(length)), alpha).mean()
        return float(special.ndtri(_POWER) - special.ndtri(max(_POWER * kept, 1e-3)))


# A protocol's hypotheses often ask for the same seasons.
@lru_cache(maxsize=32)
def _tolls(packed: bytes, sign: int, alpha: float) -> Floats:
    toll = Toll(*np.frombuffer(packed).reshape(4, -1))
    tolls = [toll.played(length, sign, alpha) for length in _LENGTHS.tolist()]
    # More games never make the bet harder, and noise must not bend the power curve.
    return np.asarray(np.maximum.accumulate(tolls[::-1])[::-1])
