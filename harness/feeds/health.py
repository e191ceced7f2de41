"""Telling a lab's owner of a feed that is failing, while there is time to act."""

from harness.feeds.leagues import code_of, covers
from harness.feeds.memory import Memory
from harness.ledger.entries import BatchEntry, PollEntry
from harness.ledger.protocols import frozen_named, load_protocol
from harness.model.times import in_words
from harness.workspace.feed_settings import Feed, OddsApi
from harness.workspace.folder import Workspace

# What a feed remembers its troubles under.
FAILURE, CREDITS = "failure", "credits"


def failing(workspace: Workspace) -> list[str]:
    """A warning for each feed that failed when it last ran, or whose credits will not last."""
    warnings = []
    for feed in workspace.settings.feeds:
        memory = Memory(feed, workspace.ledger, workspace.cache)
        if (note := memory.recall(FAILURE)) and note.text:
            since = in_words(workspace.ledger.now() - note.time)
            warnings.append(f"The feed {feed.label} began to fail {since} ago. {note.text}")
        if (note := memory.recall(CREDITS)) and note.text:
            warnings.append(f"{feed.label}: {note.text}")
    return warnings


def held_back(workspace: Workspace, name: str) -> str | None:
    """Why a retrospective protocol must wait. Its first report is final, and its feeds would then stop."""
    [frozen] = frozen_named(workspace.ledger.entries, name)
    if frozen.gradings or frozen.withdrawal:
        return None
    protocol = load_protocol(workspace.ledger, frozen.versions[-1])
    for feed in () if protocol.forward else workspace.settings.feeds:
        if feed.is_publisher and not any(covers(feed, league) for league in protocol.sample.league):
            continue
        note = Memory(feed, workspace.ledger, workspace.cache).recall(FAILURE)
        if (note and note.text) or _has_more_to_buy(workspace, feed, name):
            return (
                f"{name} is not graded yet, as the feed {feed.label} has more to fetch for it. "
                "Run `harness collect` until it succeeds, or take the feed out of lab.yaml."
            )
    return None


def _has_more_to_buy(workspace: Workspace, feed: Feed, name: str) -> bool:
    if not (isinstance(feed, OddsApi) and feed.historical):
        return False
    from harness.feeds.backfill import snapshots
    from harness.feeds.needs import needs

    ledger = workspace.ledger
    entries = (entry for entry in ledger.entries if isinstance(entry, BatchEntry | PollEntry))
    done = {entry.data["source"] for entry in entries if entry.data["feed"] == feed.label}
    for need in needs(ledger, workspace.cache):
        sport = code_of(feed, need.league) if need.protocol == name and covers(feed, need.league) else None
        if sport and not sport.endswith("_"):
            wanted = {f"{need.league} {one.name}" for one in snapshots(feed, need, sport, ledger.now())}
            if not need.games or wanted - done:
                return True
    return False
