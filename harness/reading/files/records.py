"""JSON: a list of flat records, bare, under one key, or one to a line."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from harness.reading.cells import CELL, spelled
from harness.reading.files.sheet import MAX_TYPED_CELLS, Sheet, check_size, make_sheet
from harness.reading.problems import Findings, refusal

MAX_DEPTH = 32
_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+"?)*+([\[\]{}]|\Z)', re.DOTALL)
_SPACE = re.compile(r"\s*")


def _object_lines(text: str, file: str) -> dict[int, list[int]]:
    """The line on which each object opens, by depth. Nesting is limited here, before any parsing."""
    lines: dict[int, list[int]] = {}
    depth, line = 0, 1
    for stretch in _BRACKET.finditer(text):
        line += text.count("\n", *stretch.span())
        if stretch[1] == "{":
            lines.setdefault(depth, []).append(line)
        depth += 1 if stretch[1] in ("{", "[") else -1
        if depth > MAX_DEPTH:
            raise refusal(
                file, f"This JSON is nested past the limit of {MAX_DEPTH} levels.", "Flatten it.", line
            )
    return lines


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        for name, value in pairs:
            if value != record[name]:
                raise ValueError(f"an object has two values for `{name[:60]}`")
    return record


def load_json(text: str, file: str) -> tuple[Any, dict[int, list[int]]]:
    """The document, with the lines of its objects. Several objects in a row are a list."""
    lines = _object_lines(text, file)
    decoder, documents, place = json.JSONDecoder(object_pairs_hook=_once_each), [], 0
    try:
        while (space := _SPACE.match(text, place)) and space.end() < len(text):
            document, place = decoder.raw_decode(text, space.end())
            documents.append(document)
    except ValueError as error:
        cause = f"This is not valid JSON: {getattr(error, 'msg', error)}."
        raise refusal(file, cause, "Mend it, or export it again.", getattr(error, "lineno", None)) from None
    return documents[0] if len(documents) == 1 else documents, lines


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def find_records(document: Any, lines: dict[int, list[int]], findings: Findings) -> Sheet:
    if isinstance(document, dict):
        nested = [value for value in document.values() if isinstance(value, dict | list)]
        lists = [value for value in nested if _is_records(value)]
        document = lists[0] if len(lists) == 1 else None if nested else [document]
    if not _is_records(document):
        fix = 'Write it like [{"game": "g1", ...}, ...], which in pandas is orient="records".'
        raise refusal(
            findings.file, "This JSON is neither one list of records nor a known feed's reply.", fix
        )
    own_lines = (each for each in lines.values() if len(each) == len(set(each)) == len(document))
    if (places := next(own_lines, None)) is None:
        findings.unit = "record"
    return read_records(document, findings, places)


def read_records(
    records: Sequence[Mapping[str, Any]], findings: Findings, lines: list[int] | None = None
) -> Sheet:
    header = list(dict.fromkeys(name for record in records for name in record))
    check_size(len(header), len(records), findings, MAX_TYPED_CELLS)
    columns = (pl.Series([spelled(record.get(name)) for record in records], dtype=CELL) for name in header)
    names = [spelled(name) for name in header]
    return make_sheet(names, columns, pl.Series(lines or range(1, len(records) + 1)), findings, ".")
