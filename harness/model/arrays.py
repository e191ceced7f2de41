"""Checks on the numbers that users hand to `harness.scores` and `harness.odds`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness.errors import InputError, Problem

Floats = NDArray[np.float64]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]


class ArrayError(InputError, ValueError):
    """Bad input to an array function. It is a ValueError too, as numpy's users expect."""


def refusal(cause: str, fix: str) -> ArrayError:
    return ArrayError(Problem(cause, fix))


def floats(given: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise refusal(f"`{name}` is not an array of numbers: {error}.", "Give numbers only.") from None


def refuse_any(bad: Flags, values: Floats, name: str, fix: str) -> None:
    """Names the first bad value and its row."""
    if bad.any():
        first = tuple(np.argwhere(np.atleast_1d(bad))[0])
        raise refusal(f"`{name}` holds {np.atleast_1d(values)[first]:g} at position {first[0]}.", fix)


def same_length(**arrays: Floats) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = " and ".join(f"`{name}` has {len(array)}" for name, array in arrays.items())
        raise refusal(f"The lengths differ: {lengths}.", "Give one outcome for each row.")
