"""A trusted file in the place of a lab's own results, so that one set of rules matches and settles both."""

import polars as pl

from harness.ledger.batches import coded
from harness.matching.sealed import Sealed
from harness.model.tables import COLUMNS, FIXTURE, REFERENCE, TEXT, Tables

_FACTS = ("results", "stats", "settlements")


class Trusted(Sealed):
    """The lab's games and aliases, with the file's results, stats and settlements."""

    def __init__(self, sealed: Sealed, file: Tables) -> None:
        super().__init__(sealed.ledger, sealed.entries, sealed.terms, sealed.cache)
        self._file = {table: rows.cast({pl.Categorical: TEXT}) for table, rows in file.items()}

    def rows(self, table: str) -> pl.DataFrame:
        return self._from_file(table) if table in _FACTS else super().rows(table)

    def listed(self) -> pl.DataFrame:
        """Each way in which the file names a game."""
        return pl.concat(self._from_file(table).select(*REFERENCE) for table in ("games", *_FACTS)).unique(
            maintain_order=True
        )

    def _from_file(self, table: str) -> pl.DataFrame:
        """The lab may not know the file's ids, so a row with only an id takes its game's teams and start."""
        rows, games = (self._file.get(name, pl.DataFrame(schema=COLUMNS[name])) for name in (table, "games"))
        fixtures = games.select(*REFERENCE).unique("game", keep="last")
        rows = rows.join(fixtures, on="game", how="left", suffix="_listed", maintain_order="left")
        rows = rows.with_columns(pl.coalesce(name, f"{name}_listed") for name in FIXTURE)
        return self.dated(
            coded(rows.select(*COLUMNS[table])).with_columns(entry=pl.lit(len(self.entries), pl.Int64))
        )
