"""What `explain` says of picks, and of the tests of a gain."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from harness.diagnosis.trace import price_rows
from harness.grading.gains import Picks
from harness.grading.services import Services
from harness.model.market_rows import TURNED_LINE
from harness.model.markets import market_named
from harness.protocol.schema import Hypothesis
from harness.questions.block import Block
from harness.questions.field import FieldBlock
from harness.questions.firm import Firm, firm
from harness.questions.gains import close_of
from harness.questions.selection import Selection


def _firm(blocks: Sequence[Block]) -> Iterator[tuple[str, Hypothesis, Firm]]:
    protocol = blocks[0].protocol
    for name, claim in protocol.hypotheses.items():
        if claim.form in ("picks", "moves"):
            field = market_named(claim.markets_in(protocol.sample)[0]).quantity == "entrant"
            yield (
                name,
                claim,
                firm(next(one for one in blocks if isinstance(one, FieldBlock) == field), claim),
            )


def block_of(blocks: Sequence[Block], key: str) -> Block:
    """The block whose rules decide which of this forecaster's rows stand."""
    sources = blocks[0].protocol.sources
    return next((own for _, claim, own in _firm(blocks) if key in sources(claim.forecaster)), blocks[0])


def closes(blocks: Sequence[Block]) -> dict[str, list[dict[str, Any]]]:
    return {
        f"the close in {name}": price_rows(own, close_of(own), ())
        for name, claim, own in _firm(blocks)
        if claim.score != "return"
    }


def label(selection: Selection, q: int) -> str:
    """A question, from the side of each pick on it."""
    block, questions = selection.block, selection.block.questions
    picks = (
        selection.picks
        if isinstance(selection, Picks)
        else block.picks
        if isinstance(block, Services)
        else None
    )
    if picks is None or (own := picks.filter(q=q)).is_empty():
        return questions.label(q)
    asked = questions.frame[own["q"]].with_columns(
        outcome=questions.names(own["q"].to_numpy(), own["k"].to_numpy())
    )
    service = pl.format("{}:", "forecaster") if isinstance(block, Services) else pl.lit(None)
    sides = asked.select(
        service, pl.col("market", "subject").cast(pl.String), "outcome", TURNED_LINE.alias("own")
    )
    told = []
    for *words, line in sides.rows():
        sign = "+" * (market_named(words[1]).line == "handicap")
        told.append(" ".join(filter(None, [*words, None if line is None else f"{line:{sign}g}"])))
    return " and ".join(told)
