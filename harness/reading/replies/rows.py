"""What every reader of replies fills in, and safe ways into JSON of unknown shape."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from harness.model.markets import SIDES
from harness.model.sides import undecided
from harness.model.times import iso

Row = dict[str, str | None]
EXHIBITIONS = "preseason and all-star games"


@dataclass
class Flattened:
    format: str
    credit: str
    withheld: bool
    tables: dict[str, list[Row]] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def notes(self) -> list[str]:
        return [f"Left out {what}: {count:,}." for what, count in self.left_out.items()]

    def add(self, table: str, row: Row) -> None:
        self.tables.setdefault(table, []).append(row)

    def has_teams(self, game: Row) -> bool:
        """Whether both teams are decided. A game whose teams are not is counted in the notes."""
        decided = all(game[side] and not undecided(f"{game[side]}") for side in SIDES)
        if not decided:
            self.left_out["games without two known teams"] += 1
        return decided


def dig(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def items(node: Any, *keys: str) -> list[Any]:
    found = dig(node, *keys)
    return found if isinstance(found, list) else []


def text(node: Any, *keys: str) -> str | None:
    found = dig(node, *keys)
    return None if found is None or isinstance(found, dict | list) else str(found).strip() or None


def number(value: Any) -> float | None:
    """
    >>> number("-3"), number(2.5), number("--"), number(True)
    (-3.0, 2.5, None, None)
    """
    return float(value) if re.fullmatch(r"[-+]?[0-9]{1,9}(\.[0-9]+)?", str(value)) else None


def moment(node: Any, key: str) -> str | None:
    """A time given as text or in Unix seconds.

    >>> moment({"at": 1709800200}, "at")
    '2024-03-07T08:30:00Z'
    """
    found = text(node, key)
    if found and re.fullmatch("[0-9]{9,10}", found):
        return iso(datetime.fromtimestamp(int(found), UTC))
    return found
