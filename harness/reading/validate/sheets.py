"""The tables of a workbook's sheets as one batch, in which no row comes later than another."""

import polars as pl

from harness.model.tables import COLUMNS, REFERENCE, Tables
from harness.reading.problems import Findings
from harness.reading.validate.conflicts import about

_SHEET = "SHEET"
# What each table says of the thing that its other columns name.
_SAID = {
    "games": ["start", "home", "away"],
    "forecasts": ["prob", "predicted"],
    "prices": ["price"],
    "results": [name for name in COLUMNS["results"] if name not in REFERENCE],
    "stats": ["value", "played"],
    "settlements": ["result"],
    "aliases": ["name"],
}
_ASIDE = ("price", "stake", "confidence", "season", "subject_id")


def _check(table: str, rows: pl.DataFrame, findings: Findings) -> None:
    said = _SAID[table]
    named = [name for name in COLUMNS[table] if name not in (*REFERENCE, *said, *_ASIDE)]
    if table == "results":
        rows = rows.filter(pl.col("status") != "postponed")
    same = [pl.col("league", *named)] if table == "aliases" else about(*named)
    differ = pl.any_horizontal(pl.col(said).drop_nulls().n_unique() > 1)
    groups = rows.group_by(same).agg(pl.col(_SHEET).unique(maintain_order=True), DIFFER=differ)
    if (clashes := groups.filter("DIFFER", pl.col(_SHEET).list.len() > 1)).height:
        first = clashes.sort(pl.exclude(_SHEET)).row(0, named=True)
        what = ", ".join(str(cell) for name, cell in first.items() if cell and name not in (_SHEET, "DIFFER"))
        cause = f"The sheets {' and '.join(first[_SHEET])} give different {table} for {what}."
        findings.fatal.append(findings.problem(cause, "Keep the right row, or choose sheets with --sheet."))


def joined(sheets: dict[str, Tables], findings: Findings) -> Tables:
    tables = {}
    for table in COLUMNS:
        parts = [
            each[table].with_columns(pl.lit(name).alias(_SHEET))
            for name, each in sheets.items()
            if table in each
        ]
        if not parts:
            continue
        rows = pl.concat(parts, how="diagonal_relaxed")
        if len(parts) > 1:
            _check(table, rows, findings)
        tables[table] = rows.drop(_SHEET)
    if "games" in tables:
        games = tables["games"].group_by(*REFERENCE, maintain_order=True)
        tables["games"] = games.agg(pl.all().drop_nulls().first())
    return tables
