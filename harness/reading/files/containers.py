"""Opening a source, whose kind is told by its content and never by its name."""

import codecs
import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import polars as pl

from harness.errors import InputError, Problem
from harness.protocol.documents import encoding_of
from harness.reading.files.delimited import BLOCK, read_delimited
from harness.reading.files.frames import read_dataframe, read_parquet
from harness.reading.files.records import find_records, load_json
from harness.reading.files.sheet import Sheet
from harness.reading.options import Options
from harness.reading.problems import LINE, Findings, refusal
from harness.reading.replies import Flattened, flatten

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "Path | bytes | pl.DataFrame | pd.DataFrame"

# A table, a workbook's tables by the names of their sheets, or a feed's reply made flat.
Content: TypeAlias = Sheet | dict[str, tuple[Sheet, Findings]] | Flattened

MAX_BYTES = {"file": 4_000_000_000, "workbook": 100_000_000, "JSON": 200_000_000}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = {b"\x1f\x8b": "compressed", b"%PDF": "a PDF", b"\x89PNG": "a picture"}
_JSON = re.compile(r'[\[{]\s*([\[\]{}"\'/]|$)|(//|```json).*\n\s*[\[{]')
_NOT_ASCII = bytes(range(128, 256))


def named(given: Any) -> tuple[Source, str]:
    """What a caller passed as a source, and what messages call it."""
    if isinstance(given, str | PathLike):
        return Path(given), str(given)
    if not (isinstance(given, bytes) or hasattr(given, "columns")):
        cause = f"A {type(given).__name__} is not a table."
        raise InputError(Problem(cause, "Give a path, a DataFrame or the bytes of a file."))
    return given, "standard input" if isinstance(given, bytes) else "DataFrame"


def _limit(size: int, kind: str, file: str) -> None:
    if size > MAX_BYTES[kind]:
        cause = f"This {kind} is past the limit of {MAX_BYTES[kind]:,} bytes."
        raise refusal(file, cause, "Split it into several CSV files.")


@contextmanager
def _opened(source: Path | bytes, file: str) -> Iterator[BinaryIO]:
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
            # A pipe can be read only once.
            yield stream if stream.seekable() else io.BytesIO(stream.read(MAX_BYTES["file"] + 1))
    except OSError as error:
        raise refusal(file, f"This cannot be read: {error.strerror}.", "Check the path.") from None
    except UnicodeError:
        raise refusal(file, "The text changes its encoding part of the way.", "Save it as UTF-8.") from None


def _survey(stream: BinaryIO) -> tuple[str, bytes]:
    """The hash, and the first block that can show the encoding."""
    digest, sample = hashlib.sha256(), b""
    stream.seek(0)
    while block := stream.read(BLOCK):
        digest.update(block)
        if not sample and not block.isascii():
            sample = block.rstrip(_NOT_ASCII) if len(block) == BLOCK else block
    stream.seek(0)
    return digest.hexdigest(), sample


def _windows_letter(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.start + 1].decode("cp1252"), error.start + 1


codecs.register_error("windows-1252", _windows_letter)


def _as_text(stream: BinaryIO, magic: bytes, sample: bytes, file: str) -> io.TextIOWrapper:
    """Rows that were pasted into a file with UTF-8's mark can be in Windows-1252."""
    if magic.startswith(codecs.BOM_UTF8):
        return io.TextIOWrapper(stream, "utf-8-sig", "windows-1252")
    return io.TextIOWrapper(stream, encoding_of(sample, file))


def open_source(source: Source, options: Options, findings: Findings) -> tuple[Content, str]:
    """What the source holds, and its SHA-256."""
    file = findings.file
    if not isinstance(source, Path | bytes):
        table = read_dataframe(source, findings)
        digest = hashlib.sha256(table.cells.drop(LINE).head(0).write_csv().encode())
        for rows in table.cells.drop(LINE).iter_slices(100_000):
            digest.update(rows.write_csv(include_header=False).encode())
        return table, digest.hexdigest()
    with _opened(source, file) as stream:
        magic, size = stream.read(4), stream.seek(0, io.SEEK_END)
        _limit(size, "workbook" if magic in _WORKBOOKS else "file", file)
        for sign, kind in _NOT_TABLES.items():
            if magic.startswith(sign):
                raise refusal(file, f"This file is {kind}.", "Give CSV, Excel, Parquet or JSON.")
        sha256, sample = _survey(stream)
        if magic in _WORKBOOKS:
            from harness.reading.files.workbook import read_workbook

            return read_workbook(stream.read(), options, findings), sha256
        if magic == b"PAR1":
            return read_parquet(stream, findings), sha256
        with _as_text(stream, magic, sample, file) as text:
            opening = text.read(1_000).lstrip().lower()
            text.seek(0)
            if opening.startswith(("<!", "<html", "<?xml")):
                raise refusal(file, "This is a web page or XML, not a table.", "Download the data as CSV.")
            if not _JSON.match(opening):
                return read_delimited(text, findings), sha256
            _limit(size, "JSON", file)
            document, lines = load_json(text.read(), file)
    return flatten(document, options.format_name) or find_records(document, lines, findings), sha256


def read_frame(source: Source, name: str, sheet: str | None = None) -> tuple[Sheet, Findings]:
    """Any one table as text, with the line of each row, and what was found on the way."""
    findings = Findings(name)
    table, _ = open_source(source, Options(sheet=sheet), findings)
    if isinstance(table, dict):
        raise refusal(name, f"The workbook has several tables: {', '.join(table)}.", "Name one with --sheet.")
    if not isinstance(table, Sheet):
        raise refusal(
            name, f"This is a reply of {table.format}, not one table.", "Seal it with `harness add`."
        )
    return table, findings
