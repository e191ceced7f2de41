"""Names that could be one name, written in full and cut short. That alone never makes a match."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from harness.model.names import fold


@lru_cache(maxsize=100_000)
def _words(name: str) -> tuple[str, ...]:
    return tuple(sorted(map(fold, re.findall(r"[^\W_]+", name)), key=len, reverse=True))


def _marks(name: str) -> set[tuple[str, ...]]:
    """Like names share one of these: a whole word, together with all of their numbers."""
    numbers = sorted(word for word in _words(name) if not word.isalpha())
    return {(word, *numbers) for word in _words(name) if len(word) > 1 and word.isalpha()}


def _shortens(short: str, full: str) -> bool:
    left = list(_words(full))
    for word in _words(short):
        fits = [other for other in left if other.startswith(word)]
        if not fits:
            return False
        left.remove(fits[-1])
    return True


def alike(one: str, other: str) -> bool:
    """Whether they share a word, and each word of one begins a word of the other.

    >>> alike("Sinner J.", "Jannik Sinner"), alike("Buffalo Bills", "Bills"), alike("Man Utd", "Man City")
    (True, True, False)
    >>> alike("Zverev M.", "Alexander Zverev"), alike("Team 1", "Team 10")
    (False, False)
    """
    return not _marks(one).isdisjoint(_marks(other)) and (_shortens(one, other) or _shortens(other, one))


class Lookalikes:
    def __init__(self, names: Iterable[str]) -> None:
        self._marked: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._found: dict[str, list[str]] = {}
        for name in set(names):
            for mark in _marks(name):
                self._marked[mark].append(name)

    def of(self, name: str) -> list[str]:
        """The other names that are like this one."""
        if name not in self._found:
            others = {other for mark in _marks(name) for other in self._marked.get(mark, ())} - {name}
            self._found[name] = sorted(other for other in others if alike(name, other))
        return self._found[name]
