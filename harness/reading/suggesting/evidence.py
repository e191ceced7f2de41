"""Which way round a column is, where other columns of the file leave no doubt of it."""

from dataclasses import dataclass, field

import numpy as np

from harness.reading.suggesting.columns import Numbers, Rows

_FEWEST = 5
# Standard errors. Chance alone gets this far about once in two thousand files.
_DECISIVE = 3.5
# Two opinions of the same games agree at least this well.
_AGREEMENT = 0.5
# The share of games in which the host is favoured, less the share in which the visitor is.
_MOST_HOSTS = 0.6


def share(holds: Rows, among: Rows) -> float:
    return float(holds[among].mean()) if among.any() else 0.0


def typical(values: Numbers) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if known.size else np.nan


def agreement(values: Numbers, witness: Numbers, least: float = _AGREEMENT) -> int:
    """1 if the two plainly rise together, -1 if one falls as the other rises, and otherwise 0."""
    both = np.isfinite(values) & np.isfinite(witness)
    values, witness = values[both], witness[both]
    # A game that stands on many rows is one piece of evidence.
    count = len(set(zip(values, witness, strict=True)))
    if count < _FEWEST or not np.ptp(values) or not np.ptp(witness):
        return 0
    r = float(np.corrcoef(values, witness)[0, 1])
    return int(np.sign(r)) if abs(r) >= least and r**2 * (count - 2) >= _DECISIVE**2 * (1 - r**2) else 0


def home_advantage(values: Numbers) -> int:
    """Over many games the home side is the better in most, though never in nearly all."""
    signs = np.sign(values[np.isfinite(values) & (values != 0)])
    decisive = signs.sum() ** 2 >= _DECISIVE**2 * signs.size > 0 and abs(signs.mean()) < _MOST_HOSTS
    return int(np.sign(signs.sum())) if decisive else 0


@dataclass
class Evidence:
    """Columns that are known to rise with the home side's fortunes."""

    opinions: list[Numbers] = field(default_factory=list)
    # The home side's winning margin, or failing that 1 for a win and -1 for a loss.
    margins: Numbers | None = None

    def direction(self, values: Numbers) -> int:
        """1 if these are above zero when the home side is the better, -1 if below, and 0 if unshown."""
        signs = np.sign(values[np.isfinite(values) & (values != 0)])
        # The favourite's number has one sign, and yet follows the home side, which is more often favoured.
        if not signs.size or abs(signs.mean()) > 0.9:
            return 0
        found = {agreement(values, opinion) for opinion in self.opinions}
        if self.margins is not None:
            found.add(agreement(values, self.margins, 0))
        return sum(found)
