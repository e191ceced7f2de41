"""`harness board`: upcoming questions with their lines and prices, for a model to fill in."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from harness.commands.studies import as_if_frozen, study_named
from harness.grading.study import Study
from harness.ledger.protocols import Frozen, frozen_protocols, latest_grading
from harness.model.instants import moment_of
from harness.model.tables import REFERENCE
from harness.protocol.forecasters import Market
from harness.protocol.schema import Describe
from harness.questions.consensus import median_prices
from harness.questions.panel import Panel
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


def board(workspace: Workspace, name: str | None) -> pl.DataFrame:
    """With no name: of every frozen protocol that is still running, or if none is frozen, of every draft."""
    frozen = frozen_protocols(workspace.ledger.entries)
    running = [key for key, one in frozen.items() if not _ended(workspace, one)]
    names = [name] if name else running if frozen else list(workspace.drafts())
    lines = [line for one in names for line in _lines(workspace, study_named(workspace, one))]
    rows = pl.DataFrame(lines, schema=_COLUMNS, orient="row")
    return rows.unique([*_TEXT, "line", "outcome", "forecaster"], keep="first", maintain_order=True)


def _ended(workspace: Workspace, frozen: Frozen) -> bool:
    last = latest_grading(workspace.ledger, frozen)
    return bool(frozen.withdrawal or (last and last["finished"]))


def _lines(workspace: Workspace, study: Study) -> Iterator[tuple[Any, ...]]:
    protocol = study.protocol
    named = next(iter(protocol.priced.values()), Market(kind="market"))
    # The latest quote, however long ago the game's moment or its start is.
    market = named.model_copy(update={"at": "close", "max_age": "3650d", "min_books": 1})
    offered = protocol.model_copy(
        update={"forecasters": {"market": market}, "hypotheses": {}, "describe": Describe()}
    )
    sample = as_if_frozen(workspace, offered, moment_of(study.terms.frozen_at)).sample
    panel = Panel(
        sample, [p for p in sample.games if p.closes > study.terms.now and not (p.void or p.undated)]
    )
    questions, prob = panel.questions, panel.answer("market", ("market",)).prob
    quotes = questions.numbered(median_prices(panel.quotes(market), questions.cells, market))
    prices = {(q, k): round(price, 4) for q, k, price in quotes.select("q", "k", "price").iter_rows()}
    senders = [name for key, name in protocol.submitted.items() if key in protocol.named]
    for q, g, kind, subject, line in questions.frame.select(
        "q", "g", "market", "subject", "line"
    ).iter_rows():
        played = panel.games[g]
        # A made-up id would match nothing when the board is added back.
        game = (next(iter(played.game.ids), None), *sample.fixture_of(played))
        for sender in senders or [""]:
            for k, outcome in enumerate(questions.outcomes(q)):
                own_line = 0.0 - line if kind == "spread" and k else line
                fair = None if np.isnan(prob[q, k]) else round(float(prob[q, k]), 4)
                yield (
                    *game,
                    kind,
                    subject,
                    own_line,
                    outcome,
                    prices.get((q, k)),
                    fair,
                    sender or None,
                    None,
                )
