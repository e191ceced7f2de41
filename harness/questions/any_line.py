"""A distribution answers whatever line is asked, and so does a grid of scorelines."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np
import polars as pl

from harness.matching.distributions import POINT, SAMPLES
from harness.model.arrays import Floats
from harness.model.gaps import Gap
from harness.model.markets import SCORELINES, market_named, numbers_of
from harness.model.numbers import by_size
from harness.questions.arrays import KEY, Answer, Questions
from harness.questions.submitted import counting, timed_answer

# Of scorelines.
LEAST_MASS = 0.99
# A question but for its line.
SUBJECT = KEY[:3]


def answering(rows: pl.DataFrame, markets: Sequence[str], scorelines: bool) -> pl.DataFrame:
    """The rows once for each of these markets that they can answer, under its name."""
    sources = {name: numbers_of(name) for name in markets if market_named(name).fixed}
    if scorelines:
        kinds = {name: market_named(name) for name in sources}
        sources = {name: SCORELINES for name, m in kinds.items() if m.quantity != "stat" and not m.period}
    schema = {"target": pl.Categorical, "market": pl.Categorical}
    pairs = pl.DataFrame([list(sources), list(sources.values())], schema)
    found = rows.drop("line").join(pairs, on="market", maintain_order="left")
    return found.drop("market").rename({"target": "market"})


def from_distributions(questions: Questions, rows: pl.DataFrame, lead: int, until: Floats | None) -> Answer:
    """Samples come before quantiles, where a forecast has both."""
    light = rows.drop("values", "levels").with_row_index("row")
    given = questions.numbered(answering(light, questions.markets, scorelines=False), SUBJECT)
    counted = counting(given, lead, until)
    answer = timed_answer(questions, given, counted, "predicted", Gap.NO_FORECAST, Gap.OTHER_FORM)
    form = pl.col("form")
    usable = counted.filter(form != POINT).sort(form == SAMPLES).unique("q", keep="last").sort("row")
    q, row = usable["q"].to_numpy(), usable["row"].to_numpy()
    over, under = np.full((2, questions.count), np.nan)
    for places, numbers in by_size(rows) if len(q) else ():
        own = np.isin(row, places)
        asked = numbers.take(np.searchsorted(places, row[own]))
        over[q[own]], under[q[own]] = asked.around(questions.thresholds[q[own]])
    return _with_chances(answer, questions, over, under)


def from_scorelines(questions: Questions, rows: pl.DataFrame, lead: int, until: Floats | None) -> Answer:
    """Rescaled by the little mass that the grid leaves out."""
    given = questions.numbered(answering(rows, questions.markets, scorelines=True), SUBJECT)
    # A grid's rows may be stamped a moment apart, whichever market they answer.
    counted = counting(given.with_columns(market=pl.lit(SCORELINES)), lead, until)
    answer = timed_answer(questions, given, counted, "prob", Gap.NO_FORECAST, Gap.INCOMPLETE)
    goals = counted["outcome"].cast(pl.String).str.split("-").cast(pl.List(pl.Int32))
    home, away, q = goals.list.first().to_numpy(), goals.list.last().to_numpy(), counted["q"].to_numpy()
    total = questions.where(lambda market: market.quantity == "total")[q]
    edge = np.where(total, home + away, home - away) - questions.thresholds[q]
    prob = counted["prob"].fill_null(0).to_numpy()
    mass, over, under = (np.bincount(q, prob * part, questions.count) for part in (1, edge > 0, edge < 0))
    mass = np.where(mass >= LEAST_MASS - 1e-9, mass, np.nan)
    return _with_chances(answer, questions, over / mass, under / mass)


def _with_chances(answer: Answer, questions: Questions, over: Floats, under: Floats) -> Answer:
    """A push is the draw of a 1x2, and is taken out of a two-way question."""
    decided = np.where(over + under > 0, over + under, np.nan)
    two, three = questions.two_way & ~np.isnan(decided), (questions.width == 3) & ~np.isnan(over)
    answer.prob[two, :2] = np.column_stack([over, under])[two] / decided[two, None]
    if three.any():
        answer.prob[three, :3] = np.column_stack([over, (1 - over - under).clip(0), under])[three]
    answer.gap[two | three] = Gap.NONE
    answer = answer.lacking((answer.entry > 0) & np.isnan(questions.thresholds), Gap.NO_PRICE)
    return replace(answer, covers=answer.posed, posed=np.zeros(questions.count, bool))


def stated_first(stated: Answer, derived: Answer) -> Answer:
    """A probability that was stated for the very question comes before one from a distribution."""
    rows = derived.covers & (stated.gap != Gap.NONE) & ((derived.gap == Gap.NONE) | ~stated.posed)
    for name in {field.name for field in fields(Answer)} - {"numbers", "posed", "covers"}:
        getattr(stated, name)[rows] = getattr(derived, name)[rows]
    return replace(stated, covers=derived.covers)
