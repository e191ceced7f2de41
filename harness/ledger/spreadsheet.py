"""CSV in which a spreadsheet takes no cell for a formula."""

from io import BytesIO

import polars as pl

ISO = "%Y-%m-%dT%H:%M:%S%.fZ"

_FORMULA = r"^['=+\-@\t\r]"
_NUMBER = r"^[+-]\d+(\.\d+)?$"


def _rewritten(frame: pl.DataFrame, pattern: str, replacement: str) -> pl.DataFrame:
    """Rewrite the text cells that match. Each distinct value is looked at once."""
    values = frame.select(pl.col(pl.String, pl.Categorical).unique().cast(pl.String).implode())
    matches = pl.element().str.contains(pattern) & ~pl.element().str.contains(_NUMBER)
    for name, (found,) in values.select(pl.all().list.filter(matches)).to_dict().items():
        if len(found):
            text = frame[name].cast(pl.String).replace(found, found.str.replace(pattern, replacement))
            frame = frame.with_columns(text.cast(frame.schema[name]))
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
