"""The stats and settlements that a lab and a trusted file settle differently."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from harness.matching.sample import Played, Sample
from harness.model.arrays import Flags
from harness.model.gaps import UNSETTLED, WORDING, Gap, in_state
from harness.model.market_rows import IN_FIELD
from harness.model.markets import ANY_STAT
from harness.questions.arrays import KEY, Questions, timetable
from harness.questions.settle import settle, settlements
from harness.questions.settled import Settled
from harness.questions.stats import stats


def differing_questions(
    lab: Sample, ours: Sequence[Played], file: Sample, theirs: Sequence[Played]
) -> Iterator[tuple[Played, str]]:
    """`ours` and `theirs` are the same games. A question that either side leaves unsettled is passed over."""
    sides = [(lab, ours), (file, theirs)]
    said = [settlements(sample, timetable(games)) for sample, games in sides]
    counted = [stats(sample, timetable(games)) for sample, games in sides if "stats" in lab.sealed.tables]
    asked = pl.concat(
        [
            *(rows.filter(~IN_FIELD).select(*KEY, "subject") for rows in said),
            *(rows.filter(pl.col("market") != ANY_STAT).select(*KEY[:3], "subject") for rows in counted),
        ],
        how="diagonal",
    )
    questions = Questions(asked, lab.terms.protocol.sample.cells)
    own, given = (settle(sample, games, questions) for sample, games in sides)
    for q in np.flatnonzero(_differ(own, given)).tolist():
        one, other = (_said(questions, settled, q) for settled in (own, given))
        yield ours[questions.g[q]], f"`{questions.label(q)}` is {one} in the lab, and {other} in the file."
    for g, entrant in _ran(said[0], said[1], theirs):
        yield ours[g], f"`{entrant}` is a non-runner in the lab, and not in the file."


def _differ(own: Settled, given: Settled) -> Flags:
    known = ~np.isin(own.gap, UNSETTLED) & ~np.isin(given.gap, UNSETTLED)
    void, also_void = (in_state(settled.gap, "void") for settled in (own, given))
    other_number = abs(own.number - given.number) > 1e-9
    scored, also_scored = own.gap == Gap.NONE, given.gap == Gap.NONE
    other_outcome = (scored != also_scored) | (scored & (own.outcome != given.outcome).any(axis=1))
    return np.asarray(known & np.where(void | also_void, void != also_void, other_number | other_outcome))


def _said(questions: Questions, settled: Settled, q: int) -> str:
    if settled.gap[q] != Gap.NONE:
        state, why = WORDING[Gap(settled.gap[q])]
        return f"{'a push' if state == 'push' else state} ({why})"
    if (
        questions.frame["player"][q]
        and questions.frame["line"][q] is None
        and not np.isnan(settled.number[q])
    ):
        return f"{settled.number[q]:g}"
    won = [name for name, weight in zip(questions.outcomes(q), settled.outcome[q], strict=False) if weight]
    return " and ".join(won) or "another outcome"


def _ran(own: pl.DataFrame, given: pl.DataFrame, theirs: Sequence[Played]) -> Iterator[tuple[int, str]]:
    """A non-runner ran if the file has it win, or lists the event's non-runners without it."""
    ours, listed = (rows.filter(IN_FIELD, pl.col("result") == "void") for rows in (own, given))
    agreed, listing = set(listed.select("g", "entrant").rows()), set(listed["g"])
    for g, key, name in ours.select("g", "entrant", "outcome").unique(maintain_order=True).rows():
        result = theirs[g].result
        if (result and key in result.winners) or (g in listing and (g, key) not in agreed):
            yield g, name
