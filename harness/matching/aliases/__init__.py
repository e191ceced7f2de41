"""The alias tables that ship with the package: one for each league's teams, and one for leagues."""

from pathlib import Path

EVERY_LEAGUE = "*"


def shipped(league: str) -> Path | None:
    """The CSV (`league,alias,name`) for a league's teams or, given `*`, for the names of leagues."""
    tables = {path.stem: path for path in Path(__file__).parent.glob("*.csv")}
    tables[EVERY_LEAGUE] = tables.pop("leagues")
    return tables.get(league)
