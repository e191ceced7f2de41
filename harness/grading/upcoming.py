"""The forecasts that are sealed for games still to come."""

import polars as pl

from harness.grading.study import Study
from harness.grading.table import compared_of
from harness.model.market_rows import TURNED_LINE
from harness.model.markets import SCORELINES, numbers_of
from harness.model.numbers import medians
from harness.model.tables import REFERENCE
from harness.questions.arrays import KEY
from harness.questions.block import Block
from harness.questions.submitted import standing


def upcoming_rows(study: Study) -> pl.DataFrame:
    """Each forecaster's standing rows, as they were given. Those of withheld batches are left out."""
    sample, protocol = study.sample, study.protocol
    block = Block(
        sample, [played for played in sample.games if played.closes > study.terms.now and not played.void]
    )
    withheld = [entry.n for entry in study.sealed.batches if entry.data["withheld"]]
    found = []
    for key in protocol.submitted:
        lead = block.lead(key, compared_of(block, key) or (*protocol.forecasters,))
        found.append(standing(block.rows_of(key), lead, [*KEY, "who"]).drop("service", strict=False))
        numbers = standing(block.numbers_of(key), lead)
        found.append(numbers.with_columns(predicted=medians(numbers), outcome=None).drop("values", "levels"))
    rows = pl.concat(found, how="diagonal_relaxed").unique(maintain_order=True)
    markets = [*protocol.sample.markets, SCORELINES, *filter(None, map(numbers_of, protocol.sample.markets))]
    rows = rows.filter(~pl.col("entry").is_in(withheld), pl.col("market").is_in(markets))
    rows = rows.sort("g", "who", maintain_order=True)
    fixtures = pl.DataFrame(
        [(p.game.id, *sample.fixture_of(p)) for p in block.games], REFERENCE, orient="row"
    )
    listed = pl.Series(
        [any(one.entry not in withheld for one in p.game.listings) for p in block.games], dtype=pl.Boolean
    )
    public = listed.gather(rows["g"]) | rows["home"].is_not_null()
    return (
        fixtures[rows["g"]]
        .select(pl.when(public).then(pl.exclude("game")), game=rows["game"].cast(pl.String))
        .hstack(
            rows.select(
                pl.col("forecaster", "market", "subject", "outcome").cast(pl.String),
                "entry",
                line=TURNED_LINE,
                forecaster_predicted="predicted",
                forecaster_prob="prob",
                price="price",
            )
        )
    )
