"""A batch's tables as CSV parts, and those parts as frames again."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import NamedTuple

import polars as pl

from harness.cache import Cache
from harness.errors import OutOfReach
from harness.ledger.chain import Ledger
from harness.ledger.entries import Entry
from harness.ledger.parts import has_part, read_part
from harness.spreadsheet import to_csv, unguarded
from harness.tables import COLUMNS, TEXT

PART_BYTES = 24_000_000
PART_ROWS = 250_000
# A part this long is worth parsing, and caching, by itself.
LONG_PART = 50_000

# Marks the further columns of a games table, whose names could be any of ours.
FURTHER = "+"

_CODED = pl.Categorical()
_NO_CACHE = Cache(None)


class Part(NamedTuple):
    entry: Entry
    sha256: str
    rows: int


def cut(frame: pl.DataFrame) -> Iterator[tuple[bytes, pl.DataFrame]]:
    """A table as parts that any git host takes, each with its rows. Empty columns are left out."""
    filled = frame.select(column for column in frame if column.null_count() < frame.height)
    for rows in filled.iter_slices(PART_ROWS):
        yield from _halved(rows)


def _halved(rows: pl.DataFrame) -> Iterator[tuple[bytes, pl.DataFrame]]:
    content = to_csv(rows)
    if len(content) <= PART_BYTES or rows.height == 1:
        yield content, rows
    else:
        for half in rows.iter_slices(-(-rows.height // 2)):
            yield from _halved(half)


def remember(cache: Cache, hashes: list[str], rows: pl.DataFrame) -> None:
    """Cache the rows of these parts, which must carry each row's index into `hashes` as `PART`."""
    if rows.height >= LONG_PART:
        content = BytesIO()
        rows.cast({TEXT: _CODED}).write_parquet(content, compression="lz4", statistics=False)
        cache.put(hashes[0], " ".join(hashes), content.getvalue())


def parts(entries: Iterable[Entry], table: str) -> list[Part]:
    return [
        Part(entry, part["sha256"], part["rows"])
        for entry in entries
        for part in entry.data["parts"]
        if part["table"] == table
    ]


def within_reach(ledger: Ledger, entry: Entry, table: str) -> bool:
    return not entry.data["withheld"] or all(
        has_part(ledger, part.sha256, True) for part in parts([entry], table)
    )


def _runs(listed: list[Part]) -> Iterator[list[Part]]:
    """Neighbouring short parts together, so that a thousand small batches cost no more than one large."""
    run: list[Part] = []
    rows = 0
    for part in listed:
        if run and (max(part.rows, run[0].rows) >= LONG_PART or rows + part.rows > PART_ROWS):
            yield run
            run, rows = [], 0
        run.append(part)
        rows += part.rows
    if run:
        yield run


def _parse(ledger: Ledger, run: list[Part], table: str) -> pl.DataFrame:
    alike: dict[bytes, dict[int, bytes]] = defaultdict(dict)
    for index, part in enumerate(run):
        content = read_part(ledger, part.sha256, part.entry.data["withheld"])
        if content is None:
            raise OutOfReach(part.entry.n, part.entry.data["source"])
        header, _, body = content.partition(b"\n")
        alike[header][index] = body
    frames = []
    for header, bodies in alike.items():
        names = next(csv.reader([header.decode()]))
        types = {name: COLUMNS[table].get(name, TEXT) for name in names}
        schema = {name: _CODED if kind == TEXT else kind for name, kind in types.items()}
        rows = pl.read_csv(b"".join(bodies.values()), has_header=False, schema=schema)
        owners = pl.DataFrame({"PART": list(bodies), "rows": [run[index].rows for index in bodies]})
        spread = owners.select(pl.col("PART").cast(pl.Int32).repeat_by("rows").explode())
        frames.append(rows.hstack(spread))
    return unguarded(pl.concat(frames, how="diagonal").sort("PART", maintain_order=True))


def _blank(table: str) -> dict[str, pl.DataType]:
    return {name: _CODED if kind == TEXT else kind for name, kind in COLUMNS[table].items()}


def scan(
    ledger: Ledger, entries: Iterable[Entry], table: str, cache: Cache = _NO_CACHE
) -> Iterator[pl.DataFrame]:
    """One table's rows in ledger order, a few at a time, each with its `entry`. Text is categorical."""
    schema = _blank(table)
    runs = list(_runs(parts(entries, table)))
    if not runs:
        yield pl.DataFrame(schema=schema | {"entry": pl.Int64()})
    for run in runs:
        hashes = [part.sha256 for part in run]
        if kept := cache.get(hashes[0], " ".join(hashes)):
            rows = pl.read_parquet(kept)
        else:
            rows = _parse(ledger, run, table)
            remember(cache, hashes, rows)
        entry = pl.Series("entry", [part.entry.n for part in run]).gather(rows["PART"])
        yield rows.select(
            *(
                name if name in rows.schema else pl.lit(None, kind).alias(name)
                for name, kind in schema.items()
            ),
            entry,
            pl.exclude(*schema, "PART").name.prefix(FURTHER),
        )


def load(ledger: Ledger, entries: Iterable[Entry], table: str, cache: Cache = _NO_CACHE) -> pl.DataFrame:
    """One table's rows in ledger order, as plain text under their own names, each with its `entry`."""
    rows = pl.concat(scan(ledger, entries, table, cache), how="diagonal").cast({_CODED: TEXT})
    return rows.drop(f"{FURTHER}entry", strict=False).rename(lambda name: name.removeprefix(FURTHER))
