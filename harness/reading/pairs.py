"""Named columns of any one table, for a comparison that needs no lab."""

from typing import Literal, get_args

import polars as pl

from harness.errors import suggest
from harness.model.tables import NUMBER
from harness.reading.cells import CELL, Unreadable, folded, parse
from harness.reading.files.containers import Source, read_frame
from harness.reading.files.sheet import key
from harness.reading.layouts.layout import ProbScale
from harness.reading.problems import BAD, LINE, Findings
from harness.reading.values.numbers import (
    NO_QUOTE,
    level,
    number,
    read_numbers,
    read_prices,
    read_probabilities,
    stake,
)

Kind = Literal["level", "name", "probability", "outcome", "price", "stake", "number"]

_HAPPENED = {
    **dict.fromkeys(["1", "true", "yes", "y", "won", "win", "w"], 1.0),
    **dict.fromkeys(["0", "false", "no", "n", "lost", "loss", "l"], 0.0),
    **dict.fromkeys(["0.5", ".5", "0,5", "tie", "draw", "push"], 0.5),
}


def happened(cell: str) -> float:
    """
    >>> [happened(cell) for cell in ("Won", "0", "0.50", "1.0e+00")]
    [1.0, 0.0, 0.5, 1.0]
    """
    text = folded(cell).removesuffix(".")
    try:
        return _HAPPENED[text] if text in _HAPPENED else _HAPPENED[f"{float(text.replace(',', '.')):.17g}"]
    except (KeyError, ValueError):
        raise Unreadable(
            "is not an outcome", "Write 1 if it happened, 0 if not, and 0.5 for a tie."
        ) from None


def _values(
    rows: pl.DataFrame, column: str, kind: Kind, scale: str | None, mark: str | None, findings: Findings
) -> pl.DataFrame:
    if kind == "probability":
        return read_probabilities(rows, column, scale, findings)
    if kind == "price":
        rows = read_prices(rows, column, None, mark, findings)
        return rows.with_columns(pl.col(column).replace(NO_QUOTE, None))
    if kind == "name":
        return parse(rows, column, str, CELL, findings)
    if kind in ("outcome", "level"):
        return parse(rows, column, happened if kind == "outcome" else level, NUMBER, findings)
    return read_numbers(rows, column, stake if kind == "stake" else number, mark, findings)


def read_columns(
    source: Source,
    name: str,
    columns: dict[str, tuple[str, Kind]],
    game: str | None,
    prob_scale: str | None = None,
    sheet: str | None = None,
) -> pl.DataFrame:
    """These columns, each from its header, and `game`. Blank cells are null, and an outcome is 1, 0 or 0.5.

    With no `game` header, each row is a game of its own.
    """
    table, findings = read_frame(source, name, sheet)
    asked = {ours: header for ours, (header, _) in columns.items()} | ({"game": game} if game else {})
    for header in asked.values():
        if key(header) not in table.headers:
            findings.fatal.append(
                findings.problem(f"There is no column `{header}`.", suggest(header, table.headers.values()))
            )
        elif key(header) in table.repeated:
            findings.fatal.append(
                findings.problem(f"More than one column is headed `{header}`.", "Rename one.")
            )
    if prob_scale not in (None, *get_args(ProbScale)):
        findings.fatal.append(
            findings.problem(
                f"The scale cannot be `{prob_scale}`.", suggest(str(prob_scale), get_args(ProbScale))
            )
        )
    if findings.fatal:
        findings.conclude(skip_invalid=False)
    rows = table.cells.select(LINE, game=pl.col(LINE).cast(pl.String))
    rows = rows.with_columns(
        pl.lit(False).alias(BAD), **{ours: table.cells[key(each)] for ours, each in asked.items()}
    )
    for column, (_, kind) in columns.items():
        rows = _values(rows, column, kind, prob_scale, table.mark, findings)
    rows = parse(rows, "game", str, CELL, findings)
    findings.conclude(skip_invalid=False)
    return rows.select(*columns, pl.col("game").cast(pl.String))
