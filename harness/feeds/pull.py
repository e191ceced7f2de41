"""What a feed works with during one `collect`: the lab's needs, its own past, and the way to seal.

Most runs find nothing new, so whatever reads or seals rows is imported when it is first needed.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict

from harness.errors import HarnessError, Problem
from harness.feeds.faults import FeedDownError, FeedError
from harness.feeds.leagues import code_of, covers
from harness.feeds.looks import Look
from harness.feeds.memory import EPHEMERAL_VARIABLE, Memory
from harness.feeds.web import Web
from harness.ledger.chain import Ledger
from harness.ledger.entries import BatchEntry, Entry, PollEntry, of_kind
from harness.ledger.parts import KEY_VARIABLE, check_key
from harness.model.prose import counted
from harness.workspace.feed_settings import Feed, OfLeagues
from harness.workspace.folder import Workspace

if TYPE_CHECKING:
    import polars as pl

    from harness.feeds.needs import Need
    from harness.reading.source import Options, Reading

_IDLE = "No frozen, unfinished protocol needs a league that it carries."


class Credits(TypedDict):
    spent: int
    used: int
    left: int


@dataclass
class Outcome:
    sealed: dict[str, int] = field(default_factory=dict)
    entries: list[int] = field(default_factory=list)
    credits: Credits | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@dataclass
class Pull:
    feed: Feed
    workspace: Workspace
    web: Web
    options: Callable[[], Options]
    all_needs: Callable[[], list[Need]]
    # Whether to ask free publishers for everything, due or not.
    refresh: bool = False
    outcome: Outcome = field(default_factory=Outcome)

    @property
    def ledger(self) -> Ledger:
        return self.workspace.ledger

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.feed, self.ledger, self.workspace.cache)

    def address(self, publisher: str, path: str) -> str:
        return f"{(self.feed.base_url or publisher).rstrip('/')}/{path.lstrip('/')}"

    def needs(self, league: str) -> list[Need]:
        found = [need for need in self.all_needs() if need.league == league]
        if not found:
            self.outcome.notes.append(_IDLE)
        return found

    def leagues(self, feed: OfLeagues) -> Iterator[tuple[str, str]]:
        """Each needed league that the feed covers, with the publisher's code for it."""
        wanted = sorted({need.league for need in self.all_needs() if covers(feed, need.league)})
        if not wanted:
            self.outcome.notes.append(_IDLE)
        for league in feed.league or ():
            if not code_of(feed, league):
                self.outcome.errors.append(
                    f"The publisher's name for `{league}` is not known. Check its spelling, or give `code`."
                )
        yield from ((league, code) for league in wanted if (code := code_of(feed, league)))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """One step, whose failure is reported and does not stop the next."""
        try:
            yield
        except FeedDownError:
            raise
        except HarnessError as error:
            self.outcome.errors += map(str, error.problems)

    @contextmanager
    def look(self, what: str, needs: Sequence[Need]) -> Iterator[Look]:
        """A step of free requests. If it says that it asked, and nothing fails, the next counts from now."""
        topic = f"{what} since entry {max(need.frozen for need in needs)}"
        last, errors = None if self.refresh else self.memory.recall(topic), len(self.outcome.errors)
        look = Look(last.time if last else None, self.ledger.now())
        with self.attempt():
            yield look
            if look.asked and len(self.outcome.errors) == errors:
                self.memory.remember(topic)

    def past(self, source: str | None = None) -> list[BatchEntry | PollEntry]:
        """This feed's batches and polls, or only those of one source."""
        entries = (entry for entry in self.ledger.entries if isinstance(entry, BatchEntry | PollEntry))
        own = (entry for entry in entries if entry.data["feed"] == self.feed.label)
        return [entry for entry in own if source in (None, entry.data["source"])]

    def last(self, source: str) -> datetime | None:
        return max((entry.time for entry in self.past(source)), default=None)

    def sealed(self, table: str, entries: Sequence[Entry] | None = None) -> pl.DataFrame:
        """The rows of this feed's batches, without withheld ones that this copy of the lab lacks."""
        from harness.ledger import batches

        held = of_kind(BatchEntry, self.past() if entries is None else entries)
        at_hand = [entry for entry in held if batches.within_reach(self.ledger, entry, table)]
        return batches.load(self.ledger, at_hand, table, self.workspace.cache)

    def read(self, content: bytes, source: str, **options: Any) -> Reading:
        import polars as pl

        from harness.reading.source import read

        reading = read(content, source, replace(self.options(), skip_invalid=True, **options))
        self.outcome.notes += reading.notes
        if reading.skipped:
            told = f"Skipped {counted(len(reading.skipped), 'row')}. The first: {reading.skipped[0]}"
            (self.outcome.warnings if reading.tables else self.outcome.errors).append(told)
        if not self.feed.is_publisher:
            return reading
        # A publisher's rows are cut down by their text.
        plain = {table: rows.cast({pl.Categorical: pl.String}) for table, rows in reading.tables.items()}
        return replace(reading, tables=plain)

    def expect(self, recognised: bool) -> None:
        if not recognised:
            cause = "The reply is not in the shape that this publisher documents."
            raise FeedError(Problem(cause, "Check `base_url`, if the feed has one."))

    def guard(self, withheld: bool) -> None:
        """Refuse to seal what would be lost with the working folder, or could not be encrypted."""
        withheld = withheld if self.feed.withhold is None else self.feed.withhold
        if withheld and os.environ.get(EPHEMERAL_VARIABLE) and not os.environ.get(KEY_VARIABLE, "").strip():
            cause = "Its rows are withheld from git, so they would be lost when this job ends."
            raise FeedDownError(Problem(cause, f"Set the secret {KEY_VARIABLE}, to keep them encrypted."))
        if withheld:
            check_key(self.ledger)

    def keep(self, reading: Reading, earlier: Sequence[Entry] | None = None) -> bool:
        """Seal the rows that are new beside `earlier`, by default all this feed's. False if none were."""
        from harness.sealing.seal import seal
        from harness.sealing.statements import new_rows

        earlier = self.past() if earlier is None else earlier
        news = {
            table: new_rows(table, rows, self.sealed(table, earlier)) if earlier else rows
            for table, rows in reading.tables.items()
            if rows.height
        }
        tables = {table: rows for table, rows in news.items() if rows.height}
        skips = (
            row for batch in of_kind(BatchEntry, self.past(reading.name)) for row in batch.data["skipped"]
        )
        recorded = {(row["line"], row["cause"]) for row in skips}
        if not tables and all((problem.line, problem.cause) in recorded for problem in reading.skipped):
            return False
        self.guard(reading.withheld)
        [batch] = seal(
            self.workspace,
            [replace(reading, tables=tables)],
            withhold=self.feed.withhold,
            feed=self.feed.label,
            extra={"publisher": self.feed.kind if self.feed.is_publisher else None},
        )
        # Sealing skips a game whose id the ledger knows with other teams.
        self.outcome.warnings += [row["cause"] for row in batch["skipped"][len(reading.skipped) :]]
        if batch["new"]:
            self.outcome.entries.append(batch["entry"])
            for table, count in batch["rows"].items():
                self.outcome.sealed[table] = self.outcome.sealed.get(table, 0) + count
        return bool(batch["new"])

    def mark(self, source: str) -> None:
        """Leave a trace of a paid call that sealed nothing, so that the next run does not pay again."""
        self.ledger.append("poll", {"feed": self.feed.label, "source": source})
