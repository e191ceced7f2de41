"""The nested JSON that publishers reply with, flattened into rows of our own tables."""

from typing import Any

from harness.reading.replies import espn, odds_api, squiggle
from harness.reading.replies.rows import Flattened

_READERS = {"odds-api": odds_api, "espn": espn, "squiggle": squiggle}
FORMATS = tuple(_READERS)

__all__ = ["FORMATS", "Flattened", "flatten"]


def flatten(document: Any, format: str | None = None) -> Flattened | None:
    """The rows of a reply, or None if it is not of that format (with none named, of any we know).

    Nothing is validated here: a value that is missing or of the wrong shape becomes an empty cell,
    for the reader to report with the row.
    """
    for name, reader in _READERS.items():
        if format in (None, name) and reader.recognises(document):
            flat = Flattened(name, reader.CREDIT, reader.WITHHELD)
            reader.fill(flat, document)
            return flat
    return None
