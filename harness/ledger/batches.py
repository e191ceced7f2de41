"""A batch's tables as CSV parts, and those parts as frames again."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

import polars as pl

from harness.errors import OutOfReach
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.entries import BatchEntry
from harness.ledger.parts import has_part, read_part
from harness.ledger.spreadsheet import ISO, to_csv, unguarded
from harness.model.tables import COLUMNS, MOMENT, TEXT, Tables, references_of

PART_BYTES = 24_000_000
PART_ROWS = 250_000
# A part this long is worth parsing, and caching, by itself.
LONG_PART = 50_000

# Marks the further columns of a games table, whose names could be any of ours.
FURTHER = "+"

Item = TypeVar("Item")
Made = TypeVar("Made")

_MOST_AT_ONCE = 4
_CODED = pl.Categorical()
_REFERENCES = "-games"


class Part(NamedTuple):
    entry: BatchEntry
    sha256: str
    rows: int


def slices(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A table in pieces for `cut`, without its empty columns."""
    filled = frame.select(column for column in frame if column.null_count() < frame.height)
    return filled.iter_slices(PART_ROWS)


def cut(rows: pl.DataFrame) -> Iterator[tuple[bytes, pl.DataFrame]]:
    """Rows as parts that any git host takes, each with its own rows."""
    content = to_csv(rows)
    if len(content) <= PART_BYTES or rows.height == 1:
        yield content, rows
    else:
        for half in rows.iter_slices(-(-rows.height // 2)):
            yield from cut(half)


def _cached_as(hashes: Sequence[str], name: str) -> tuple[str, str]:
    """The item and key of something that is made of a run. A run that grows takes its old item's place."""
    return "".join(hashes[:1]) + name, " ".join(hashes)


def remember(cache: Cache, written: Sequence[tuple[str, pl.DataFrame]]) -> None:
    """Cache a run whose parts have just been written, which saves the first grading from parsing it."""
    if sum(rows.height for _, rows in written) >= LONG_PART:
        numbered = (rows.with_columns(PART=pl.lit(n, pl.Int32)) for n, (_, rows) in enumerate(written))
        run, hashes = pl.concat(map(coded, numbered), how="diagonal"), [sha256 for sha256, _ in written]
        cache.put_frame(*_cached_as(hashes, ""), run)
        cache.put_frame(*_cached_as(hashes, _REFERENCES), references_of(run))


def coded(rows: pl.DataFrame) -> pl.DataFrame:
    """With text as it is held in a grading."""
    return rows.cast({TEXT: _CODED})


def parts(entries: Iterable[BatchEntry], table: str) -> list[Part]:
    return [
        Part(entry, part["sha256"], part["rows"])
        for entry in entries
        for part in entry.data["parts"]
        if part["table"] == table
    ]


def within_reach(ledger: Ledger, entry: BatchEntry, table: str) -> bool:
    return not entry.data["withheld"] or all(
        has_part(ledger, part.sha256, True) for part in parts([entry], table)
    )


def _content(ledger: Ledger, part: Part) -> bytes:
    content = read_part(ledger, part.sha256, part.entry.data["withheld"])
    if content is None:
        raise OutOfReach(part.entry.n, part.entry.data["source"])
    return content


def tables_of(batch: BatchEntry, read: Callable[[Part], bytes]) -> Tables:
    """The tables of a batch that need not be in the ledger, as they were before it was sealed."""
    found = {}
    for table in dict.fromkeys(part["table"] for part in batch.data["parts"]):
        rows = _parse(parts([batch], table), table, read).drop("PART").cast({_CODED: TEXT})
        found[table] = pl.concat([pl.DataFrame(schema=COLUMNS[table]), rows], how="diagonal")
    return found


def _parse(run: list[Part], table: str, read: Callable[[Part], bytes]) -> pl.DataFrame:
    alike: dict[bytes, dict[int, bytes]] = defaultdict(dict)
    for index, part in enumerate(run):
        header, _, body = read(part).partition(b"\n")
        alike[header][index] = body
    frames = []
    guarded = any(b"'" in body for bodies in alike.values() for body in bodies.values())
    for header, bodies in alike.items():
        names = next(csv.reader([header.decode()]))
        types = {name: COLUMNS[table].get(name, TEXT) for name in names}
        schema = {name: {TEXT: _CODED, MOMENT: TEXT}.get(kind, kind) for name, kind in types.items()}
        # Told their format, polars parses moments several times faster than its CSV reader does.
        rows = pl.read_csv(b"".join(bodies.values()), has_header=False, schema=schema).with_columns(
            pl.col(TEXT).str.to_datetime(ISO, time_unit="us", time_zone="UTC")
        )
        owners = pl.DataFrame({"PART": list(bodies), "rows": [run[index].rows for index in bodies]})
        spread = owners.select(pl.col("PART").cast(pl.Int32).repeat_by("rows").explode())
        frames.append(rows.hstack(spread))
    rows = pl.concat(frames, how="diagonal").sort("PART", maintain_order=True)
    return unguarded(rows) if guarded else rows


@dataclass
class Run:
    """Some neighbouring parts of one table, read only when their rows are asked for."""

    ledger: Ledger
    table: str
    parts: list[Part]
    cache: Cache

    def _kept(self, name: str, work: Callable[["Run"], pl.DataFrame]) -> pl.DataFrame:
        """What `work` makes of these parts. That of a long run goes to the cache, and is not held."""
        hashes = [part.sha256 for part in self.parts]
        item, key = _cached_as(hashes, name)
        if sum(part.rows for part in self.parts) < LONG_PART:
            known, found = self.cache.at_hand.get(self.table + item, (None, None))
            if found is None or known != hashes:
                self.cache.at_hand[self.table + item] = hashes, (found := work(self))
        elif (found := self.cache.get_frame(item, key)) is None:
            self.cache.put_frame(item, key, found := work(self))
        return found

    def _parsed(self) -> pl.DataFrame:
        """A run that has only grown since it was last at hand is parsed from there on."""
        known, earlier = self.cache.at_hand.get(self.table + self.parts[0].sha256, ([], None))
        read = partial(_content, self.ledger)
        if earlier is None or known != [part.sha256 for part in self.parts[:-1][: len(known)]]:
            return _parse(self.parts, self.table, read)
        later = _parse(self.parts[len(known) :], self.table, read).with_columns(pl.col("PART") + len(known))
        return pl.concat([earlier, later], how="diagonal", rechunk=True)

    def references(self) -> pl.DataFrame:
        """Each way in which its rows name a game."""
        return self._kept(_REFERENCES, lambda run: references_of(run.rows()))

    def rows(self) -> pl.DataFrame:
        """In ledger order, each with its `entry`. Text is categorical."""
        schema = {name: _CODED if kind == TEXT else kind for name, kind in COLUMNS[self.table].items()}
        if not self.parts:
            return pl.DataFrame(schema=schema | {"entry": pl.Int64()})
        rows = self._kept("", Run._parsed)
        return rows.select(
            *(
                name if name in rows.schema else pl.lit(None, kind).alias(name)
                for name, kind in schema.items()
            ),
            pl.Series("entry", [part.entry.n for part in self.parts]).gather(rows["PART"]),
            pl.exclude(*schema, "PART").name.prefix(FURTHER),
        )


def runs(ledger: Ledger, entries: Iterable[BatchEntry], table: str, cache: Cache) -> Iterator[Run]:
    """Short parts go together, so that a thousand small batches cost no more than one large. Never none."""
    run: list[Part] = []
    rows = 0
    for part in parts(entries, table):
        if run and (max(part.rows, run[0].rows) >= LONG_PART or rows + part.rows > PART_ROWS):
            yield Run(ledger, table, run, cache)
            run, rows = [], 0
        run.append(part)
        rows += part.rows
    yield Run(ledger, table, run, cache)


def side_by_side(work: Callable[[Item], Made], items: Iterable[Item]) -> list[Made]:
    """Do some work on several runs at once. One is too short for polars to spread over the cores."""
    if len(items := list(items)) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(min(_MOST_AT_ONCE, pl.thread_pool_size())) as pool:
        return list(pool.map(work, items))


def prepare(
    ledger: Ledger,
    entries: Iterable[BatchEntry],
    cache: Cache,
    since: int,
    written: Mapping[str, pl.DataFrame],
) -> None:
    """Cache each run of short price batches that an entry after `since` has completed.

    `written` has the rows of the parts that are still at hand, by hash.
    """

    def keep(run: Run) -> None:
        if all(part.sha256 in written for part in run.parts):
            remember(cache, [(part.sha256, written[part.sha256]) for part in run.parts])
        else:
            run.references()

    reachable = [entry for entry in entries if within_reach(ledger, entry, "prices")]
    pairs = pairwise(runs(ledger, reachable, "prices", cache))
    side_by_side(keep, [run for run, after in pairs if run.parts[1:] and after.parts[0].entry.n > since])


def load(ledger: Ledger, entries: Iterable[BatchEntry], table: str, cache: Cache) -> pl.DataFrame:
    """One table's rows in ledger order, as plain text under their own names, each with its `entry`."""
    rows = pl.concat((run.rows() for run in runs(ledger, entries, table, cache)), how="diagonal").cast(
        {_CODED: TEXT}
    )
    return rows.drop(f"{FURTHER}entry", strict=False).rename(lambda name: name.removeprefix(FURTHER))
