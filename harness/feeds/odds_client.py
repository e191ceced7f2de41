"""Calls to The Odds API: its key, its errors and its count of credits."""

import os
import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

from harness.errors import Problem
from harness.feeds.faults import FeedDownError, FeedError, Reply, StatusError
from harness.feeds.leagues import code_of
from harness.feeds.needs import Need
from harness.feeds.pull import Pull
from harness.feeds.trim import needed
from harness.reading.replies import odds_api
from harness.reading.replies.rows import text
from harness.reading.source import Reading
from harness.workspace.feed_settings import OddsApi

PUBLISHER = "https://api.the-odds-api.com/v4"
KEY_VARIABLE = "ODDS_API_KEY"

_SET_KEY = f"Set {KEY_VARIABLE} to a key from the-odds-api.com."
# Status 401 covers both a bad key and spent credits, so the reply's code decides.
_REFUSALS: dict[str | None, tuple[type[FeedError], str, str]] = {
    "MISSING_KEY": (FeedDownError, "The Odds API did not receive the key.", "Check `base_url`."),
    "INVALID_KEY": (FeedDownError, "The Odds API does not know this key.", _SET_KEY),
    "DEACTIVATED_KEY": (FeedDownError, "This key has been deactivated.", _SET_KEY),
    "OUT_OF_USAGE_CREDITS": (
        FeedDownError,
        "This month's credits are spent.",
        "Wait for them to reset, or change plan. An `espn` feed gives results for free.",
    ),
    "HISTORICAL_UNAVAILABLE_ON_FREE_USAGE_PLAN": (
        FeedError,
        "Past prices need a paid plan.",
        "Change plan, or take `historical` out of the feed.",
    ),
    "INVALID_MARKET": (
        FeedError,
        "The Odds API does not offer one of the markets asked for.",
        "List those that it does under the feed's `markets`.",
    ),
}


class Billed(NamedTuple):
    reading: Reading
    # The credits that it cost. An empty list of prices is free.
    cost: int


def key() -> str:
    if found := os.environ.get(KEY_VARIABLE, "").strip():
        return found
    raise FeedDownError(Problem(f"{KEY_VARIABLE} is not set.", _SET_KEY))


@dataclass(frozen=True)
class Client:
    """The calls for one of the publisher's sports, which is a league or one of its tournaments."""

    pull: Pull
    feed: OddsApi
    league: str
    sport: str

    @property
    def needs(self) -> list[Need]:
        return self.pull.needs(self.league)

    @property
    def is_tournament(self) -> bool:
        return self.sport != code_of(self.feed, self.league)

    def source(self, what: str) -> str:
        """What the ledger calls a call."""
        return f"{self.sport if self.is_tournament else self.league} {what}"

    def call(self, what: str, path: str, **query: str) -> Billed:
        """The needed rows of one reply."""
        pull, source = self.pull, self.source(what)
        root = "historical/sports" if "date" in query else "sports"
        reply, cost = _get(pull, f"{root}/{self.sport}/{path}", query)
        if reply is None or not odds_api.events_of(reply.document):
            return Billed(
                Reading(source, "", pull.feed.kind, {}, odds_api.CREDIT, odds_api.WITHHELD, [], []), cost
            )
        pull.expect(odds_api.recognises(reply.document))
        return Billed(needed(pull.read(reply.content, source, format=pull.feed.kind), self.needs), cost)


def tournaments(pull: Pull, prefix: str) -> list[str]:
    """The sport keys that start so and are in season."""
    reply, _ = _get(pull, "sports", {})
    listed = reply.document if reply else []
    pull.expect(isinstance(listed, list))
    keys = (text(sport, "key") or "" for sport in listed)
    return sorted(key for key in keys if re.fullmatch(rf"{re.escape(prefix)}\w+", key, re.ASCII))


def _get(pull: Pull, path: str, query: dict[str, str]) -> tuple[Reply | None, int]:
    # The documented address ends in /v4, and a mirror's may be given with or without it.
    base = pull.address(PUBLISHER, "").removesuffix("/").removesuffix("/v4")
    try:
        reply = pull.web.get(f"{base}/v4/{path}?{urlencode(query | {'apiKey': key()})}", as_json=True)
    except StatusError as error:
        cost = _count(pull, error.reply)
        # Only the code is taken, since the rest of a refusal may repeat the address.
        found = re.search(rb'"error_code"\s*:\s*"([A-Z_]{1,80})"', error.reply.content)
        code = found[1].decode() if found else None
        if code == "EVENT_NOT_FOUND":
            pull.outcome.notes.append("A game was taken off the board before its props could be fetched.")
            return None, cost
        raise _refusal(error, code) from None
    return reply, _count(pull, reply)


def _refusal(error: StatusError, code: str | None) -> FeedError:
    if known := _REFUSALS.get(code or ("INVALID_KEY" if error.reply.status == 401 else None)):
        kind, cause, fix = known
        return kind(Problem(cause, fix))
    if code:
        fix = "Check the feed's `code`, `regions` and `books`."
        return FeedError(Problem(f"The Odds API refused the call: {code}.", fix))
    return error


def _count(pull: Pull, reply: Reply) -> int:
    """Add a call to the feed's credits, and give its cost. A reply that does not say is taken to cost one."""
    given = {name: reply.headers.get(f"x-requests-{name}", "") for name in ("last", "used", "remaining")}
    counts = {
        name: int(found[1]) for name in given if (found := re.fullmatch(r"(\d{1,12})(\.\d+)?", given[name]))
    }
    if len(counts) < len(given):
        return 1
    spent = (pull.outcome.credits["spent"] if pull.outcome.credits else 0) + counts["last"]
    pull.outcome.credits = {"spent": spent, "used": counts["used"], "left": counts["remaining"]}
    return counts["last"]
