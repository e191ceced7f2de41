"""Warnings of results that a feed will soon be unable to fetch."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from harness.feeds.leagues import gives_results
from harness.feeds.timing import RESULT_REACH
from harness.model.prose import some
from harness.model.times import in_words
from harness.workspace.feed_settings import Feed, OddsApi

NOTICE = timedelta(days=2)


def reach_warnings(feeds: Sequence[Feed], unsettled: Iterable[Mapping[str, Any]], now: datetime) -> list[str]:
    """One warning for results about to fall out of reach, and one for those that have.

    Each unsettled game has a `game`, a `league` and a `start`, which is a moment or its ISO text.
    """
    left: dict[str, timedelta] = {}
    for game in unsettled:
        sources = [feed for feed in feeds if gives_results(feed, game["league"])]
        # Every other publisher keeps its results for good.
        if sources and all(isinstance(feed, OddsApi) for feed in sources):
            left[game["game"]] = datetime.fromisoformat(str(game["start"])) + RESULT_REACH - now
    soon = sorted((game for game in left if timedelta(0) < left[game] <= NOTICE), key=left.__getitem__)
    gone = [game for game in left if left[game] <= timedelta(0)]
    warnings = []
    if soon:
        warnings.append(
            f"No result is sealed for {some(soon, 3)}, and The Odds API drops "
            f"{'it' if len(soon) == 1 else 'the first'} in {in_words(left[soon[0]])}. Run `harness collect`."
        )
    if gone:
        warnings.append(
            f"No result is sealed for {some(gone, 3)}, and The Odds API keeps results for only three days. "
            "Add an `espn` feed, or seal the scores with `harness add`."
        )
    return warnings
