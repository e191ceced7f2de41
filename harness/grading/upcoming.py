"""The forecasts that are sealed for games still to come."""

import polars as pl

from harness.grading.study import Study
from harness.grading.table import company_of
from harness.model.tables import REFERENCE
from harness.questions.block import KEY
from harness.questions.panel import Panel
from harness.questions.submitted import standing


def upcoming_rows(study: Study) -> pl.DataFrame:
    """Each forecaster's standing rows, as they were given. Those of withheld batches are left out."""
    sample, protocol = study.sample, study.protocol
    panel = Panel(
        sample, [played for played in sample.games if played.closes > study.terms.now and not played.void]
    )
    withheld = [entry.n for entry in study.sealed.batches if entry.data["withheld"]]
    found = [
        standing(
            panel.rows_of(key),
            panel.lead(key, company_of(panel, key) or (*protocol.forecasters,)),
            [*KEY, "who"],
        ).drop("service", strict=False)
        for key in protocol.submitted
    ]
    rows = pl.concat(found).unique(maintain_order=True).filter(~pl.col("entry").is_in(withheld))
    rows = rows.filter(pl.col("market").is_in([*protocol.sample.markets, "score"])).sort(
        "g", "who", maintain_order=True
    )
    fixtures = pl.DataFrame(
        [(p.game.id, *sample.fixture_of(p)) for p in panel.games], REFERENCE, orient="row"
    )
    listed = pl.Series(
        [any(one.entry not in withheld for one in p.game.listings) for p in panel.games], dtype=pl.Boolean
    )
    public = listed.gather(rows["g"]) | rows["home"].is_not_null()
    away = (pl.col("market") == "spread") & (pl.col("outcome") == "away")
    return (
        fixtures[rows["g"]]
        .select(pl.when(public).then(pl.exclude("game")), game=rows["game"].cast(pl.String))
        .hstack(
            rows.select(
                pl.col("forecaster", "market", "subject", "outcome").cast(pl.String),
                "entry",
                line=pl.when(away).then(0.0 - pl.col("line")).otherwise("line"),
                forecaster_prob="prob",
                price="price",
            )
        )
    )
