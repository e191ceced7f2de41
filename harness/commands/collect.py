"""`harness collect`: pull each feed, and seal what is new.

Most runs find nothing new, so a feed's code is imported only when it has work to do.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, TypedDict

from harness.commands.standing import standing
from harness.errors import HarnessError, OutOfReach
from harness.feeds.contacts import contacts
from harness.feeds.health import FAILURE
from harness.feeds.pull import Credits, Pull
from harness.feeds.reach import reach_warnings
from harness.feeds.web import Web
from harness.ledger.chain import Ledger
from harness.ledger.entries import BatchEntry, EncryptEntry, PollEntry, StampEntry
from harness.ledger.parts import copy_warnings, encrypt_withheld
from harness.ledger.protocols import frozen_protocols
from harness.model.prose import counted
from harness.workspace.feed_settings import Feed, OddsApi, Publisher
from harness.workspace.folder import Workspace

if TYPE_CHECKING:
    from harness.feeds.needs import Need
    from harness.reading.options import Options

FETCHERS = {
    "odds-api": "odds_api:fetch",
    "nflverse": "nflverse:fetch",
    "football-data": "football_data:fetch",
    "espn": "espn:fetch",
    "squiggle": "squiggle:fetch",
    "url": "files:url",
    "folder": "files:folder",
}
# A cache on the way may hand out a reply under its first date.
_OLDEST_REPLY = timedelta(days=1)
_MOST_TOLD = 5


class FeedResult(TypedDict):
    feed: str
    kind: str
    ok: bool
    # New rows, by table.
    sealed: dict[str, int]
    entries: list[int]
    credits: Credits | None
    notes: list[str]
    warnings: list[str]
    errors: list[str]


class CollectResult(TypedDict):
    ok: bool
    feeds: list[FeedResult]
    errors: list[str]
    warnings: list[str]


def collect(
    workspace: Workspace, web: Web | None = None, refresh: bool = False, look_over: bool = True
) -> CollectResult:
    """With `refresh`, free publishers are asked for everything, whether or not it is due.

    A caller that is about to grade can leave `attention_warnings` until then, with `look_over` off.
    """
    ledger, said, errors = workspace.ledger, [], []
    feeds = workspace.settings.feeds if workspace.about.has_feeds else []
    needs_at = cache(lambda _news: _needs(workspace))

    def all_needs() -> list[Need]:
        return needs_at(_latest_news(ledger))

    with workspace.alone("collect"):
        ledger.refresh()
        pulled = [_pull(workspace, feed, web or Web(), all_needs, refresh) for feed in feeds]
        try:
            if sum(feed.is_publisher for feed in feeds) > 1:
                from harness.feeds.spellings import learn

                learnt = learn(workspace, all_needs())
                pulled[-1]["notes"] += learnt.notes
                said += learnt.warnings
            encrypt_withheld(ledger)
            said += attention_warnings(workspace) if look_over else ()
        except HarnessError as error:
            errors = [str(problem) for problem in error.problems]
    own = (f"{feed['feed']}: {warning}" for feed in pulled for warning in feed["warnings"])
    return {
        "ok": not errors and all(feed["ok"] for feed in pulled),
        "feeds": pulled,
        "errors": errors,
        "warnings": list(dict.fromkeys([*own, *said, *copy_warnings(ledger)])),
    }


def _needs(workspace: Workspace) -> list[Need]:
    from harness.feeds.needs import needs

    return needs(workspace.ledger, workspace.cache)


def _options(workspace: Workspace) -> Options:
    from harness.commands.add import reading_options

    return reading_options(workspace)


def _latest_news(ledger: Ledger) -> int:
    """The last entry that could change what is needed. Prices cannot, and are most of a feed's entries."""
    for entry in reversed(ledger.entries):
        tables = {part["table"] for part in entry.data["parts"]} if isinstance(entry, BatchEntry) else None
        if not isinstance(entry, PollEntry | EncryptEntry | StampEntry) and tables not in (
            {"prices"},
            {"stats"},
        ):
            return entry.n
    return 0


def _pull(
    workspace: Workspace, feed: Feed, web: Web, all_needs: Callable[[], list[Need]], refresh: bool
) -> FeedResult:
    if isinstance(feed, Publisher):
        hear = partial(workspace.ledger.hear, slack=_OLDEST_REPLY)
        web = replace(
            web, hear=hear, contacts=contacts(workspace, feed), public=not isinstance(feed, OddsApi)
        )
    pull = Pull(feed, workspace, web, partial(_options, workspace), all_needs, refresh)
    outcome = pull.outcome
    try:
        resolve_name(f"harness.feeds.{FETCHERS[feed.kind]}")(pull, feed)
    except HarnessError as error:
        outcome.errors += map(str, error.problems)
    except Exception as error:
        # One feed must not stop the rest, and the error's own text could hold an address with its key.
        outcome.errors.append(f"It failed unexpectedly ({type(error).__name__}). Please report this.")
    # What is remembered may be published, and an error in the author's own file may quote it.
    failure = next((e if feed.is_publisher else "`harness collect` says why." for e in outcome.errors), None)
    with suppress(HarnessError):
        pull.memory.revise(FAILURE, failure)
    return {
        "feed": feed.label,
        "kind": feed.kind,
        "ok": not outcome.errors,
        "sealed": outcome.sealed,
        "entries": outcome.entries,
        "credits": outcome.credits,
        "notes": list(dict.fromkeys(outcome.notes)),
        "warnings": list(dict.fromkeys(outcome.warnings)),
        "errors": list(dict.fromkeys(outcome.errors)),
    }


def attention_warnings(workspace: Workspace) -> Iterator[str]:
    """What is unmatched or about to be lost. A scheduler's owner may never run `status`."""
    if not workspace.about.has_feeds:
        return
    now = workspace.ledger.now()
    for name, frozen in frozen_protocols(workspace.ledger.entries).items():
        if frozen.gradings and frozen.gradings[-1].data["state"] != "interim":
            continue
        with suppress(OutOfReach):
            found = standing(workspace, name, now)["attention"]
            for row in found["unmatched"][:_MOST_TOLD]:
                fixes = "".join(f" Try `{command}`." for command in row["commands"])
                yield f"{name}: unmatched: {row['what']}. {row['reason']}{fixes}"
            if more := len(found["unmatched"][_MOST_TOLD:]):
                yield f"{name}: `harness status` lists {counted(more, 'more row')} with no match."
            yield from reach_warnings(workspace.settings.feeds, found["unsettled"], now)
