"""CSV in which a spreadsheet takes no cell for a formula."""

from io import BytesIO

import polars as pl

ISO = "%Y-%m-%dT%H:%M:%S%.fZ"

_FORMULA = r"^['=+\-@\t\r]"
_NUMBER = r"^[+-]\d+(\.\d+)?$"


def _rewritten(frame: pl.DataFrame, pattern: str, replacement: str) -> pl.DataFrame:
    """Rewrite the text cells that match. Each distinct value is looked at once."""
    for column in frame.select(pl.col(pl.String, pl.Categorical)):
        values = column.unique().cast(pl.String)
        found = values.filter(values.str.contains(pattern) & ~values.str.contains(_NUMBER))
        if len(found):
            text = column.cast(pl.String).replace(found, found.str.replace(pattern, replacement))
            frame = frame.with_columns(text.cast(column.dtype))
    return frame


def to_csv(frame: pl.DataFrame) -> bytes:
    """
    >>> to_csv(pl.DataFrame({"name": ["=1+1", "-3", "Jets"]}))
    b"name\\n'=1+1\\n-3\\nJets\\n"
    """
    guarded = _rewritten(frame, _FORMULA, "'$0")
    for column in guarded.select(pl.col(pl.Datetime)):
        moments = column.unique()
        spelt = moments.dt.to_string(ISO)
        guarded = guarded.with_columns(column.replace_strict(moments, spelt))
    content = BytesIO()
    guarded.write_csv(content)
    return content.getvalue()


def unguarded(frame: pl.DataFrame) -> pl.DataFrame:
    """Text that `to_csv` wrote, as it was before."""
    return _rewritten(frame, "^'", "")
