from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.console import JsonOption, LabOption, show, warn
from harness.lab import Lab

if TYPE_CHECKING:
    from harness.commands.collect import CollectResult
    from harness.commands.run import RunResult

RefreshOption = Annotated[
    bool, typer.Option("--refresh", help="Ask free publishers for every day of the sample, due or not.")
]


def collect(refresh: RefreshOption = False, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Pull the feeds in lab.yaml, and seal what is new."""
    from harness.commands.collect import collect

    result = collect(Lab(lab).open(), refresh=refresh)
    tell_errors(result)
    show(result, as_json, _lines)


def tell_errors(result: CollectResult | RunResult) -> None:
    for feed in result["feeds"]:
        for error in feed["errors"]:
            warn(f"Error: {feed['feed']}: {error}")
    for error in result["errors"]:
        warn(f"Error: {error}")


def feed_lines(result: CollectResult | RunResult) -> Iterator[str]:
    for feed in result["feeds"]:
        rows = ", ".join(f"{table} {count:,}" for table, count in feed["sealed"].items())
        news = f"new rows sealed: {rows}" if rows else "nothing new" if feed["ok"] else "nothing sealed"
        yield f"{feed['feed']}{'' if feed['ok'] else ' FAILED'}: {news}"
        if credits := feed["credits"]:
            yield "  Credits: {spent:,} spent now, {used:,} used this month, {left:,} left".format(**credits)
        yield from (f"  {note}" for note in feed["notes"])


def _lines(result: CollectResult) -> Iterator[str]:
    yield from feed_lines(result)
    if not result["feeds"]:
        yield "This lab has no feeds. List them under `feeds:` in lab.yaml."
