"""The package's alias tables, which are sealed so that a later release's move no figure."""

from collections.abc import Iterable

import polars as pl

from harness.ledger.chain import Ledger
from harness.ledger.files import digest
from harness.matching import aliases
from harness.model.tables import COLUMNS
from harness.reading.source import Reading
from harness.sealing.known import Catalogue


def unsealed(ledger: Ledger, catalogue: Catalogue, leagues: Iterable[str]) -> list[Reading]:
    """The shipped alias tables that these leagues need and the ledger lacks."""
    sealed = {e.data["source_sha256"] for e in ledger.entries if e.kind == "batch" and e.data["shipped"]}
    found = []

    def take(league: str) -> None:
        if (path := aliases.shipped(league)) and (sha256 := digest(path.read_bytes())) not in sealed:
            tables = {"aliases": pl.read_csv(path.read_bytes(), schema=COLUMNS["aliases"])}
            found.append(
                Reading(f"shipped aliases: {path.stem}", sha256, "shipped", tables, None, False, [], [])
            )
            catalogue.learn(tables)

    take(aliases.EVERY_LEAGUE)
    for league in sorted({catalogue.names.league(name) for name in leagues} - {aliases.EVERY_LEAGUE}):
        take(league)
    return found
