"""`harness board`: upcoming questions with their lines and prices, for a model to fill in."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from harness.commands.studies import as_if_frozen, study_named
from harness.grading.blocks import blocks_of
from harness.grading.study import Study
from harness.grading.told import known
from harness.ledger.protocols import Frozen, frozen_protocols, latest_grading
from harness.model.instants import moment_of
from harness.model.market_rows import TURNED_LINE
from harness.model.tables import REFERENCE
from harness.protocol.forecasters import Consensus, Line
from harness.protocol.schema import Describe
from harness.questions.block import Block
from harness.questions.numbers import centres
from harness.workspace.folder import Workspace

_TEXT = [*REFERENCE, "market", "subject"]
_COLUMNS = dict.fromkeys(_TEXT, pl.String) | {
    "line": pl.Float64,
    "outcome": pl.String,
    "market_price": pl.Float64,
    "market_prob": pl.Float64,
    "forecaster": pl.String,
    "prob": pl.Float64,
}
# The latest quote, however long ago the game's moment or its start is.
_LATEST = {"at": "close", "max_age": "3650d", "min_books": 1}


def board(workspace: Workspace, name: str | None) -> pl.DataFrame:
    """With no name: of every frozen protocol that is still running, or if none is frozen, of every draft."""
    frozen = frozen_protocols(workspace.ledger.entries)
    running = [key for key, one in frozen.items() if not _ended(workspace, one)]
    names = [name] if name else running if frozen else list(workspace.drafts())
    found = [rows for one in names for rows in _questions(workspace, study_named(workspace, one))]
    rows = pl.concat([pl.DataFrame(schema=_COLUMNS), *found], how="diagonal_relaxed")
    rows = rows.unique([*_TEXT, "line", "outcome", "forecaster"], keep="first", maintain_order=True)
    return rows.drop("home", "away") if rows.height and not rows["home"].count() else rows


def _ended(workspace: Workspace, frozen: Frozen) -> bool:
    last = latest_grading(workspace.ledger, frozen)
    return bool(frozen.withdrawal or (last and last["finished"]))


def _questions(workspace: Workspace, study: Study) -> Iterator[pl.DataFrame]:
    protocol = study.protocol
    market = next(iter(protocol.priced.values()), Consensus(kind="market")).model_copy(update=_LATEST)
    lines = (spec for spec in protocol.quoted.values() if isinstance(spec, Line))
    line = next(lines, Line(kind="line")).model_copy(update=_LATEST)
    offered = protocol.model_copy(
        update={"forecasters": {"market": market, "line": line}, "hypotheses": {}, "describe": Describe()}
    )
    sample = as_if_frozen(workspace, offered, moment_of(study.terms.frozen_at)).sample
    games = [p for p in sample.games if p.closes > study.terms.now and not (p.void or p.undated)]
    blocks = blocks_of(sample, games)
    # A made-up id would match nothing when the board is added back.
    fixtures = pl.DataFrame(
        [(next(iter(p.game.ids), None), *sample.fixture_of(p)) for p in games], REFERENCE, orient="row"
    )
    forms = {claim.form for claim in protocol.hypotheses.values()}
    found = [
        _outcomes(block)
        for block in (blocks.outcomes, blocks.field)
        if block.markets and forms != {"numbers"}
    ]
    if protocol.uses_numbers and blocks.numbers.markets:
        found.append(_numbers(blocks.numbers))
    senders = [name for key, name in protocol.submitted.items() if key in protocol.named]
    names = pl.DataFrame({"forecaster": senders or [""]}, {"forecaster": pl.String})
    names = names.with_columns(pl.col("forecaster").replace("", None))
    for rows in found:
        named = rows.with_columns(pl.col("market", "subject").cast(pl.String)).join(
            names.with_row_index("n"), how="cross"
        )
        ordered = named.sort("q", "n", "k")
        yield fixtures[ordered["g"]].hstack(ordered.drop("q", "n", "k", "g", "player"))


def _outcomes(block: Block) -> pl.DataFrame:
    q, k = np.nonzero(block.questions.listed)
    prob, prices = block.answer("market", ("market",)).prob, block.prices(("market",))
    return (
        block.questions.frame[q]
        .with_columns(
            k=k,
            outcome=block.questions.names(q, k),
            market_price=known(prices[q, k].round(4)),
            market_prob=known(prob[q, k].round(4)),
        )
        .with_columns(line=TURNED_LINE)
    )


def _numbers(block: Block) -> pl.DataFrame:
    line = known(centres(block.answer("line", ("line",)), "median"))
    return block.questions.frame.with_columns(k=0, market_predicted=line, predicted=pl.lit(None, pl.Float64))
