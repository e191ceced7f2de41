"""A grading's rows as they may be published: without the columns that withheld batches gave."""

import polars as pl

from harness.grading.rows import RowGroup, in_columns, sections
from harness.grading.study import Study
from harness.model.row_columns import BY
from harness.model.tables import FIXTURE

_OF_RESULTS = [
    "happened",
    "winner",
    "actual",
    "result",
    "forecaster_score",
    "against_score",
    "difference",
    "profit",
    "reason",
]
_OF_PRICES = ["close_prob", "closing_line_value", "move"]
_OF_AGAINST = ["against_prob", "against_probs", "against_predicted", "against_score", "difference"]
_OF_FORECASTER = [
    *(
        "outcome",
        "line",
        "forecaster_prob",
        "forecaster_probs",
        "forecaster_predicted",
        "confidence",
        "claimed_price",
        "price",
        "lead",
    ),
    *("against_prob", "close_prob", "happened", "result", "forecaster_score", "difference", "profit"),
    *("closing_line_value", "stake", "move"),
]


def public_rows(study: Study) -> pl.DataFrame:
    found = list(sections(study, whole=True))
    withheld = [batch for batch in study.sealed.relied_on if batch.data["withheld"]]
    tables = {part["table"] for batch in withheld for part in batch.data["parts"]}
    rows = [_without(tables, section) for section in found]
    if "games" in tables:
        rows = [
            _without_fixtures(study, {batch.n for batch in withheld}, each, "forecasts" in tables)
            for each in rows
        ]
    return in_columns(rows)


def _without(tables: set[str], section: RowGroup) -> pl.DataFrame:
    rows, block, (forecaster, *against) = section
    protocol = block.protocol

    def hidden(*keys: str) -> bool:
        sources = protocol.sources(*keys).keys()
        own = {"forecasts": set(protocol.submitted), "prices": set(protocol.quoted)}
        return any(table in tables and sources & named for table, named in own.items())

    gone = _OF_FORECASTER * hidden(forecaster) + _OF_AGAINST * hidden(*against)
    gone += ["subject", "line"] * hidden(*block.question_sources(section.compared))
    if "prices" in tables:
        # A gain, which stands as its score, is worked out from prices.
        gone += _OF_PRICES + ["forecaster_score"] * (not {"stake", "move"}.isdisjoint(rows.columns))
        # A pick that was cut is paid at a book's price.
        own = pl.col("price") == pl.col("claimed_price") if "claimed_price" in rows.schema else pl.lit(False)
        rows = rows.with_columns(
            pl.when(own).then(name) for name in ("price", "profit") if name in rows.schema
        )
    if not tables.isdisjoint(("results", "stats", "settlements")):
        gone += _OF_RESULTS
        rows = rows.with_columns(pl.col("state").replace(["scored", "push", "void"], "settled"))
    return rows.drop(*set(gone), strict=False)


def _without_fixtures(
    study: Study, withheld: set[int], rows: pl.DataFrame, forecasts_withheld: bool
) -> pl.DataFrame:
    """A game keeps its teams and start if a row that is not withheld names them."""
    forecasts = study.sample.forecasts.filter(~pl.col("entry").is_in(withheld))
    named = set(forecasts.drop_nulls(["index", "home"])["index"])
    games = [played.game for played in study.block.games]
    public = [g.id for g in games if g.index in named or any(one.entry not in withheld for one in g.listings)]
    # An unmatched row is told as its forecast gave it.
    shown = pl.col("game").is_in(public) | ((pl.col("state") == "unmatched") & (not forecasts_withheld))
    has_id = shown | pl.col("game").is_in(forecasts["game"].cast(pl.String).drop_nulls().unique().implode())
    numbers = {game.id: f"game {n}" for n, game in enumerate(games, start=1)}
    return rows.drop(name for name in rows.columns if name.startswith(BY)).with_columns(
        pl.when(shown).then(pl.col(FIXTURE)),
        game=pl.when(has_id)
        .then("game")
        .otherwise(pl.col("game").replace_strict(numbers, default=None, return_dtype=pl.String)),
    )
