"""`harness collect`: pull each feed, and seal what is new."""

from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import timedelta
from functools import cache, partial
from typing import Any

from harness.commands.add import reading_options
from harness.errors import HarnessError
from harness.feeds import archives, espn, files, odds_api, squiggle
from harness.feeds.needs import Need, needs
from harness.feeds.pull import Pull
from harness.feeds.web import Web
from harness.ledger.chain import Ledger
from harness.ledger.parts import copy_warnings, encrypt_withheld
from harness.reading.source import Reading
from harness.sealing.seal import seal
from harness.workspace.feed_settings import Feed
from harness.workspace.folder import Workspace

FETCHERS: dict[str, Callable[[Pull, Any], None]] = {
    "odds-api": odds_api.fetch,
    "nflverse": archives.nflverse,
    "football-data": archives.football_data,
    "espn": espn.fetch,
    "squiggle": squiggle.fetch,
    "url": files.url,
    "folder": files.folder,
}
# A cache on the way may hand out a reply under its first date.
_OLDEST_REPLY = timedelta(days=1)


def collect(workspace: Workspace, web: Web | None = None) -> dict[str, Any]:
    feeds, ledger = workspace.settings.feeds, workspace.ledger
    needs_at = cache(lambda _news: needs(ledger, workspace.cache))
    with workspace.alone("collect"):
        ledger.refresh()
        pulled = [
            _pull(workspace, feed, web or Web(), lambda: needs_at(_latest_news(ledger))) for feed in feeds
        ]
    said = [f"{feed['feed']}: {warning}" for feed in pulled for warning in feed["warnings"]]
    errors = []
    try:
        encrypt_withheld(ledger)
    except HarnessError as error:
        errors = [str(problem) for problem in error.problems]
    return {
        "ok": not errors and all(feed["ok"] for feed in pulled),
        "feeds": pulled,
        "errors": errors,
        "warnings": [*said, *copy_warnings(ledger)],
    }


def _latest_news(ledger: Ledger) -> int:
    """The last entry that could change what is needed. Prices cannot, and are most of a feed's entries."""
    for entry in reversed(ledger.entries):
        tables = {part["table"] for part in entry.data["parts"]} if entry.kind == "batch" else None
        if entry.kind not in ("poll", "encrypt") and tables != {"prices"}:
            return entry.n
    return 0


def _pull(workspace: Workspace, feed: Feed, web: Web, all_needs: Callable[[], list[Need]]) -> dict[str, Any]:
    def sealer(reading: Reading) -> dict[str, Any]:
        extra = {"publisher": feed.kind if feed.is_publisher else None}
        return seal(workspace, [reading], withhold=feed.withhold, feed=feed.label, extra=extra)[0]

    if feed.is_publisher:
        web = replace(web, hear=partial(workspace.ledger.hear, slack=_OLDEST_REPLY))
    pull = Pull(feed, workspace.ledger, workspace.cache, web, reading_options(workspace), all_needs, sealer)
    outcome = pull.outcome
    try:
        FETCHERS[feed.kind](pull, feed)
    except HarnessError as error:
        outcome.errors += map(str, error.problems)
    except Exception as error:
        # One feed must not stop the rest, and the error's own text could hold an address with its key.
        outcome.errors.append(f"It failed unexpectedly ({type(error).__name__}). Please report this.")
    told = {key: list(dict.fromkeys(getattr(outcome, key))) for key in ("notes", "warnings", "errors")}
    return {"feed": feed.label, "kind": feed.kind, "ok": not outcome.errors} | asdict(outcome) | told
