"""What differs between two versions of a protocol."""

import json
from collections.abc import Iterator
from typing import Any


def changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """
    >>> changes({"stop": {"games": 200}}, {"stop": {"games": 300}, "title": "New"})
    ['stop.games: 200 → 300', 'title: none → New']
    """
    before, after = dict(_flat(old)), dict(_flat(new))
    return [
        f"{key}: {before.get(key, 'none')} → {after.get(key, 'none')}"
        for key in before | after
        if before.get(key) != after.get(key)
    ]


def _flat(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
