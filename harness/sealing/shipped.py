"""The package's alias tables, which are sealed so that a later release's move no figure."""

from collections.abc import Iterable

import polars as pl

from harness.ledger.chain import Ledger
from harness.ledger.entries import BatchEntry, of_kind
from harness.ledger.files import digest
from harness.matching import aliases
from harness.model.tables import COLUMNS
from harness.reading.source import Reading
from harness.sealing.known import Catalogue


def unsealed(ledger: Ledger, catalogue: Catalogue, leagues: Iterable[str]) -> list[Reading]:
    """The shipped alias tables that these leagues need and the ledger lacks."""
    sealed = {e.data["source_sha256"] for e in of_kind(BatchEntry, ledger.entries) if e.data["shipped"]}
    found = []

    def take(league: str, name: str) -> None:
        if (content := aliases.table(league)) and (sha256 := digest(content)) not in sealed:
            tables = {"aliases": pl.read_csv(content, schema=COLUMNS["aliases"])}
            found.append(Reading(f"shipped aliases: {name}", sha256, "shipped", tables, None, False, [], []))
            catalogue.learn_aliases(tables["aliases"])

    take(aliases.EVERY_LEAGUE, "leagues")
    own_names = {
        catalogue.names.league(name): name for name in aliases.spellings(aliases.EVERY_LEAGUE).values()
    }
    for key in sorted({catalogue.names.league(name) for name in leagues} & own_names.keys()):
        take(own_names[key], own_names[key])
    return found
