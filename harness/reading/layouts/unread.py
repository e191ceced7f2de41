"""Columns that are not read, but say that a row is another bet than it would be taken for."""

import re
from collections.abc import Collection

import polars as pl

from harness.reading.cells import distinct, shown
from harness.reading.files.sheet import Sheet
from harness.reading.layouts.headers import words_of
from harness.reading.problems import Findings
from harness.reading.values.outcomes import WHOLE_GAME

_PERIOD = re.compile(r"((game|market|bet) )?(period|half|quarter|innings?|segment)( (name|type|number|id))?")
_IN_PLAY = re.compile(r"(is )?(live|in ?(play|game|running))( (bet|odds))?")
_NO = re.compile(r"0|no?|f|false|pre ?(game|match)?")
_NTH = r"(first|second|third|fourth|[1-4] ?(st|nd|rd|th))"
_MOST_KINDS = 1_000
# Under any header.
_TELLING = {
    "is on part of a game": re.compile(
        rf"{_NTH} (half|quarter|period|set|inning)|[12] h|h [12]|[1-4] q|q [1-4]|half ?time|f 5"
        r"|(first|1 st) (5|five)( innings)?"
    ),
    "is against its outcome": re.compile(r"lay|sell|fade"),
    "is part of a combined bet": re.compile(r"(same game )?parlay( leg)?|sgp|teaser|accumulator|acca"),
    "was made in play": re.compile(r"live( bet)?|in ?(play|game|running)"),
}


def meaning(header: str, cell: str) -> str | None:
    """
    >>> meaning("Period", "1"), meaning("Period", "Full Game"), meaning("Side", "LAY"), meaning("Week", "1")
    ('is on part of a game', None, 'is against its outcome', None)
    """
    name, text = words_of(header), words_of(cell[:60].lower())
    if _PERIOD.fullmatch(name) and not WHOLE_GAME.fullmatch(text):
        return "is on part of a game"
    if _IN_PLAY.fullmatch(name) and not _NO.fullmatch(text):
        return "was made in play"
    return next((said for said, pattern in _TELLING.items() if pattern.fullmatch(text)), None)


def check_unread(cells: pl.DataFrame, sheet: Sheet, explained: Collection[str], findings: Findings) -> None:
    """Hold every such row to be bad, unless its column is `explained`."""
    for key, header in sheet.headers.items():
        if key in explained:
            continue
        fix = (
            f"Give the file a format with `headers: [{header}]` and a `leave_out` for such rows. "
            f"If it says which half, map it with `columns: {{period: {header}}}`. "
            f"If it changes nothing, use `ignore: [{header}]`."
        )
        values = distinct(cells[key])
        # A column of free text or numbers, with a value for each row, names no kind of bet.
        causes = {
            cell: f"{shown(cell)} under `{header}` says that this row {said}."
            for cell in (values if len(values) <= _MOST_KINDS else ())
            if (said := meaning(header, cell))
        }
        if causes:
            cause = pl.col(key).cast(pl.String).replace_strict(causes)
            findings.record(cells.filter(pl.col(key).is_in(list(causes))), cause, fix)
