from collections.abc import Iterator
from typing import Any

from harness.cli.console import JsonOption, LabOption, show, warn
from harness.lab import Lab


def collect(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Pull the feeds in lab.yaml, and seal what is new."""
    result = Lab(lab).collect()
    tell_errors(result)
    show(result, as_json, _lines)


def tell_errors(result: dict[str, Any]) -> None:
    for feed in result["feeds"]:
        for error in feed["errors"]:
            warn(f"Error: {feed['feed']}: {error}")
    for error in result["errors"]:
        warn(f"Error: {error}")


def feed_lines(result: dict[str, Any]) -> Iterator[str]:
    for feed in result["feeds"]:
        rows = ", ".join(f"{table} {count:,}" for table, count in feed["sealed"].items())
        news = f"new rows sealed: {rows}" if rows else "nothing new" if feed["ok"] else "nothing sealed"
        yield f"{feed['feed']}{'' if feed['ok'] else ' FAILED'}: {news}"
        if credits := feed["credits"]:
            yield "  Credits: {spent:,} spent now, {used:,} used this month, {left:,} left".format(**credits)
        yield from (f"  {note}" for note in feed["notes"])


def _lines(result: dict[str, Any]) -> Iterator[str]:
    yield from feed_lines(result)
    if not result["feeds"]:
        yield "This lab has no feeds. List them under `feeds:` in lab.yaml."
