"""Everything found while reading one source: bad rows, rows left out on purpose, and notes."""

from dataclasses import dataclass, field

import polars as pl

from harness.errors import InputError, Problem
from harness.model.prose import counted

# Working columns. No header is spelled like them, since headers are put in lower case.
LINE, BAD = "LINE", "BAD"
# Whether a row's two entrants stand the other way round from its file.
TURNED = "TURNED"
# Whether a row is one of several from a wide one, where a blank cell says nothing.
SPREAD_OUT = "SPREAD_OUT"
MAX_LISTED = 50
MAX_LISTED_ALIKE = 10
MAX_SKIPS_LISTED = 10_000


def refusal(file: str, cause: str, fix: str, line: int | None = None) -> InputError:
    return InputError(Problem(cause, fix, file, line))


@dataclass
class Findings:
    file: str
    # What LINE counts. A frame has rows, and JSON on one line has records.
    unit: str = "line"
    notes: list[str] = field(default_factory=list)
    # Problems of the whole source, which skipping rows cannot cure.
    fatal: list[Problem] = field(default_factory=list)
    _bad: list[pl.DataFrame] = field(default_factory=list)

    def problem(self, cause: str, fix: str, line: int | None = None) -> Problem:
        if line is None or self.unit == "line":
            return Problem(cause, fix, self.file, line)
        return Problem(f"{self.unit.capitalize()} {line}: {cause}", fix, self.file)

    def record(self, rows: pl.DataFrame, cause: str | pl.Expr, fix: str | pl.Expr) -> None:
        """Hold each of these rows to be bad."""
        texts = {"cause": cause, "fix": fix}
        said = {name: pl.lit(text) if isinstance(text, str) else text for name, text in texts.items()}
        if rows.height:
            self._bad.append(rows.select(pl.col(LINE).cast(pl.UInt32), **said))

    def reject(self, rows: pl.DataFrame, wrong: pl.Expr, cause: str | pl.Expr, fix: str) -> pl.DataFrame:
        """Mark the wrong rows. They stay, so that their other mistakes are found too."""
        mask = rows.with_columns(wrong.fill_null(False).alias(BAD))[BAD]
        if not mask.any():
            return rows
        self.record(rows.filter(mask), cause, fix)
        return rows.with_columns(pl.col(BAD) | mask)

    def note(self, rows: pl.DataFrame, what: str, done: str) -> None:
        if rows.height:
            first = f"{self.unit} {rows.select(pl.min(LINE)).item()}"
            self.notes.append(f"{what}: {rows.height:,} {done} (first at {first}).")

    def leave_out(self, rows: pl.DataFrame, unwanted: pl.Expr, what: str) -> pl.DataFrame:
        mask = rows.with_columns(unwanted.fill_null(False).alias(BAD))[BAD]
        if not mask.any():
            return rows
        self.note(rows.select(LINE).filter(mask), what, "left out")
        return rows.filter(~mask)

    def without_bad(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A line that is bad for one table gives nothing to any."""
        if not self._bad:
            return rows
        return rows.filter(~pl.col(LINE).is_in(pl.concat(bad[LINE] for bad in self._bad).implode()))

    def conclude(self, skip_invalid: bool) -> list[Problem]:
        """Raise every problem, or return those of the rows that may be skipped."""
        refused = bool(self.fatal or (self._bad and not skip_invalid))
        problems = list(dict.fromkeys(self.fatal))
        if self._bad:
            bad = pl.concat(self._bad).unique(maintain_order=True).sort(LINE, maintain_order=True)
            # One mistake made on every row must not crowd out the others.
            varied = bad.filter(pl.int_range(pl.len()).over("fix") < MAX_LISTED_ALIKE)
            listed = varied.head(MAX_LISTED) if refused else bad.head(MAX_SKIPS_LISTED)
            problems += [self.problem(cause, fix, line) for line, cause, fix in listed.iter_rows()]
            if more := bad.height - listed.height:
                whole = f"{bad.height:,} in all, on {counted(bad[LINE].n_unique(), self.unit)}"
                problems.append(self.problem(f"And {counted(more, 'more problem')}: {whole}.", ""))
        if refused:
            raise InputError(*problems)
        return problems
