"""What a feed remembers beside its rows: when it last asked, and whether it is failing.

It is kept in the lab's cache, and losing it costs a few requests. Where the working folder is thrown
away after each run, it is also kept in the ledger, which is all that the owner's copy gets.
"""

import os
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.entries import PollEntry, of_kind
from harness.model.times import iso
from harness.workspace.feed_settings import FeedKeys

# Set where the working folder is thrown away after each run.
EPHEMERAL_VARIABLE = "HARNESS_EPHEMERAL"


class Note(NamedTuple):
    time: datetime
    text: str | None


@dataclass(frozen=True)
class Memory:
    feed: FeedKeys
    ledger: Ledger
    cache: Cache

    def recall(self, topic: str) -> Note | None:
        kept = self.cache.get_json(*self._item(topic))
        notes = [Note(datetime.fromisoformat(kept[0]), kept[1]) if kept else None, self._sealed(topic)]
        # A note from the future was made under a wrong clock.
        past = (note for note in notes if note and note.time <= self.ledger.now())
        return max(past, key=lambda note: note.time, default=None)

    def remember(self, topic: str, text: str | None = None) -> None:
        now, sealed = self.ledger.now(), self._sealed(topic)
        self.cache.put_json(*self._item(topic), [iso(now), text])
        if os.environ.get(EPHEMERAL_VARIABLE) and not (
            sealed and (sealed.time.date(), sealed.text) == (now.date(), text)
        ):
            self.ledger.append("poll", {"feed": self.feed.label, "source": topic, "note": text})

    def revise(self, topic: str, text: str | None) -> None:
        """Remember that a trouble has begun, or with None that it has ended. It keeps its first date."""
        note = self.recall(topic)
        if bool(text) != bool(note and note.text):
            self.remember(topic, text)

    def _sealed(self, topic: str) -> Note | None:
        polls = reversed(of_kind(PollEntry, self.ledger.entries))
        own = (poll for poll in polls if (poll.data["feed"], poll.data["source"]) == (self.feed.label, topic))
        return next((Note(poll.time, poll.data.get("note")) for poll in own), None)

    def _item(self, topic: str) -> tuple[str, str]:
        """A feed whose settings change starts afresh."""
        name = sha256(f"{self.feed.label} {topic}".encode()).hexdigest()[:16]
        return f"feed-{name}", self.feed.model_dump_json()
