"""What is allowed in any one row, yet suggests that a column is not what it was taken for."""

import polars as pl

from harness.model.market_rows import among
from harness.model.markets import SIDES
from harness.model.tables import Tables
from harness.reading.problems import LINE, Findings
from harness.reading.validate.conflicts import hashed
from harness.reading.validate.context import given

_FEWEST_GAMES = 20
_FEWEST_WINS = 30
# More than two books' fees and a day's movement.
_CONTRADICTION = 0.08
_ROWS_WEIGHED = 200_000
# What a line with no price is weighed at.
_EVENS = 2.0
_HANDICAP = among(lambda market: market.line == "handicap" and not market.period)
# The columns of each table that some games should differ in, and those that say what a row is about.
_VARYING = {
    "forecasts": (["line", "prob", "predicted"], ["forecaster", "market", "outcome", "quantile"]),
    "prices": (["line", "price"], ["book", "market", "outcome"]),
    "results": (["home_score", "away_score"], ["status"]),
    "stats": (["value"], ["market"]),
}


def _note_constants(table: str, rows: pl.DataFrame, findings: Findings) -> None:
    values, kind = ([name for name in names if name in rows.schema] for names in _VARYING[table])
    rows = rows.head(_ROWS_WEIGHED)
    rows = rows.with_columns(about=hashed(rows)).filter(given(*values))
    kinds = rows.group_by(kind, maintain_order=True).agg(
        pl.n_unique("about"), pl.first(*values), varies=pl.any_horizontal(pl.n_unique(*values) > 1)
    )
    for row in (
        kinds.filter(~pl.col("varies"), pl.col("about") >= _FEWEST_GAMES).head(1).iter_rows(named=True)
    ):
        same = " and ".join(f"the {name} {row[name]:g}" for name in values if row[name] is not None)
        what = f"`{row['market']}` {table}" if "market" in row else table
        findings.notes.append(
            f"All {row['about']:,} games have {same} in their {what}. Is that the right column?"
        )


def _note_spreads(prices: pl.DataFrame, findings: Findings) -> None:
    """Getting points can only make a side likelier to win its bet, and giving them less likely."""
    outright = among(lambda market: market.outcomes == SIDES and not (market.line or market.period))
    prices, chance = prices.head(_ROWS_WEIGHED), 1 / pl.col("price").fill_null(_EVENS)
    sides = prices.group_by(hashed(prices).alias("about"), "label", "outcome").agg(
        pl.col(LINE).filter(_HANDICAP).min(),
        less=chance.filter(outright).min() - chance.filter(_HANDICAP, pl.col("line") > 0).max(),
        more=chance.filter(_HANDICAP, pl.col("line") < 0).min() - chance.filter(outright).max(),
    )
    odd = sides.filter(pl.max_horizontal("less", "more") > _CONTRADICTION).group_by("about").agg(pl.min(LINE))
    what = "Games whose moneyline favourite gets points on the spread, as if its sign were wrong"
    findings.note(odd, what, "kept as given")


def note_oddities(tables: Tables, findings: Findings) -> None:
    for table in _VARYING:
        if table in tables and tables[table].height >= _FEWEST_GAMES:
            _note_constants(table, tables[table], findings)
    if "prices" in tables and tables["prices"].head(_ROWS_WEIGHED).select(_HANDICAP.any()).item():
        _note_spreads(tables["prices"], findings)


def always_wins(results: pl.DataFrame) -> str | None:
    """The side that won every one of many games, as when a file puts the winner first."""
    if results.height < _FEWEST_WINS:
        return None
    won = results.filter(given("won")).select("won", about=hashed(results)).unique()["won"]
    return won[0] if len(won) >= _FEWEST_WINS and won.n_unique() == 1 and won[0] in SIDES else None
