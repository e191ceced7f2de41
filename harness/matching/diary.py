"""Things filed under a key and a moment, to be found again from a few days away."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, TypeVar

from harness.model.instants import DAY

Item = TypeVar("Item", bound=Hashable)

_NEAR = 3 * DAY
_PAGE = 16 * DAY


class Diary(Generic[Item]):
    """
    >>> diary = Diary()
    >>> diary.add("Mets", 15 * DAY, "a game")
    >>> diary.near("Mets", 17 * DAY), diary.near("Mets", 19 * DAY), diary.near("Reds", 15 * DAY)
    (['a game'], [], [])
    """

    def __init__(self) -> None:
        self._pages: dict[tuple[Hashable, int], list[tuple[int, Item]]] = defaultdict(list)

    def add(self, key: Hashable, at: int, item: Item) -> None:
        for page in {(at - _NEAR) // _PAGE, (at + _NEAR) // _PAGE}:
            self._pages[key, page].append((at, item))

    def near(self, key: Hashable, at: int) -> list[Item]:
        page = self._pages.get((key, at // _PAGE))
        return list({item: None for own, item in page if abs(own - at) <= _NEAR}) if page else []
