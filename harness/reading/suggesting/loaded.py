"""Doubts that show only in the rows that a layout gives."""

import polars as pl

from harness.model.tables import Tables
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.leagues import Competition
from harness.reading.suggesting.markets import ask_what_is_counted
from harness.reading.values.outcomes import THRESHOLD

# The most of a season's games that are halves of a doubleheader.
_DOUBLEHEADERS = 0.12


def _ask_about_repeats(tables: Tables, league: Competition, draft: Draft) -> None:
    """Rows with the same teams and date are read as a doubleheader, which a second run of a model is not."""
    ids = max(tables.values(), key=len)["game"].cast(pl.String)
    repeated = ids.filter(ids.str.contains(r"^~.*-\d$"))
    too_many = repeated.n_unique() > 4 and len(repeated) > _DOUBLEHEADERS * len(ids)
    if too_many or (len(repeated) and league.sport != "baseball"):
        question = "the same teams meet twice on a date. Give a game's id, or delete this line if they did"
        draft.ask("columns.game", question)


def _ask_about_totals(tables: Tables, league: Competition, draft: Draft) -> None:
    """Files call it a total when they count corners, or one team's points, or five innings."""
    usual = league.usual_total
    for rows in (tables[name] for name in ("forecasts", "prices") if name in tables):
        line = rows.filter(market=THRESHOLD).select(pl.col("line").median()).item()
        if usual and line is not None and not usual[0] <= line <= usual[1]:
            ask_what_is_counted(draft, f"a name for what is counted; {line:g} is no line for a game's score")


def ask_about_rows(tables: Tables, league: Competition, draft: Draft) -> None:
    if tables:
        _ask_about_repeats(tables, league, draft)
        _ask_about_totals(tables, league, draft)
