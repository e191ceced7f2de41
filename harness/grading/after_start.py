"""Every question that an entry sealed after its game's start took out of the sample, let in or changed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from harness.matching.games import LATE_ALIAS, LATE_LISTING
from harness.matching.sample import Played, in_order
from harness.model.figures.grading import AfterStart
from harness.model.gaps import WORDING, Gap, in_state
from harness.questions.block import Block
from harness.questions.numbers import centres
from harness.questions.selection import Selection

Effect = Literal["taken out", "let in", "changed"]
# Gives the same selections again, on other games.
Rebuild = Callable[[Sequence[Played]], list[Selection]]

_CAUSES = {
    LATE_ALIAS: "an alias sealed after the start",
    LATE_LISTING: "a games row sealed after the start",
}
_FROM_ROWS = ("submitted", "summed", "market", "line")


class _Case(NamedTuple):
    game: str
    effect: Effect
    cause: str
    question: str


def after_start(
    selections: list[Selection], rebuild: Rebuild, limit: int, lost: pl.DataFrame
) -> list[AfterStart]:
    """`limit` bounds the games as a stop does, and `lost` holds the unmatched questions."""
    cases = [case for selection in selections for case in _by_matching_or_voiding(selection, limit)]
    cases += [*_by_moved_starts(selections, rebuild, limit), *_unmatched(lost)]
    grouped: dict[tuple[str, Effect, str], dict[str, None]] = defaultdict(dict)
    for case in cases:
        grouped[case.game, case.effect, case.cause][case.question] = None
    return [
        AfterStart(game=game, effect=effect, cause=cause, questions=list(questions))
        for (game, effect, cause), questions in grouped.items()
    ]


def _by_matching_or_voiding(selection: Selection, limit: int) -> Iterator[_Case]:
    block, gap, late = (
        selection.block,
        selection.gap,
        np.maximum(selection.answers.late, selection.block.settled.late),
    )
    g, paired = block.questions.g, selection.answers.gap == Gap.NONE
    voided = selection.voided_late
    revised = paired & block.settled.revised & in_state(gap, "push", "scored")
    histories = [list(_late_history(block, played)) for played in block.games]
    eventful = np.array([bool(history) for history in histories], bool)[g]

    for q in np.flatnonzero(
        selection.asked & selection.before(limit) & (voided | revised | eventful | (late > 0))
    ).tolist():
        game, label, scored = block.games[g[q]].game.id, block.questions.label(q), gap[q] == Gap.NONE
        if voided[q]:
            yield _Case(game, "taken out", f"{WORDING[Gap(gap[q])][1]}, as sealed after the start", label)
        if revised[q]:
            yield _Case(game, "changed" if scored else "taken out", "a settlement or a revised stat", label)
        # A game that was listed late can draw a row away from the one that it was meant for.
        if late[q] and (scored or block.games[g[q]].game.first_sealed >= block.games[g[q]].earliest):
            yield _Case(game, "let in" if scored else "taken out", _CAUSES[late[q]], label)
        for effect, cause in histories[g[q]]:
            if scored or (paired[q] and effect == "changed"):
                yield _Case(game, effect, cause, label)


def _late_history(block: Block, played: Played) -> Iterator[tuple[Effect, str]]:
    protocol = block.protocol
    if played.game.first_sealed >= played.earliest:
        yield "let in", "the game was first listed after its start"
        return
    if played.called_off and not played.void:
        yield "let in", "it stood cancelled or postponed until after its start"
    if played.game.split_late:
        yield "changed", "a row sealed after the start made it one of a doubleheader"
    if played.corrected:
        yield "changed", "its result was corrected"
    if played.game.joined_late:
        yield "changed", _CAUSES[LATE_ALIAS]
    for column in {
        *protocol.sample.where,
        *(name.lower() for h in protocol.hypotheses.values() for name in h.where),
    }:
        if block.sample.value(played, column)[1]:
            yield "let in", "a column that `where` tests was first sealed after the start"


def _by_moved_starts(selections: list[Selection], rebuild: Rebuild, limit: int) -> Iterator[_Case]:
    """Grades the games whose start moved after it had come again, as they then stood, and compares."""
    block = selections[0].block
    sample = block.sample
    last = block.last_start(limit)
    moved = [
        played
        for played in sample.as_promised()
        if not played.void and min(played.start, played.timing.start) <= last
    ]
    if not moved:
        return
    games = {played.game.id for played in moved}
    promised = rebuild(in_order(list(filter(sample.counts, moved))))
    for then, now in zip(promised, selections, strict=True):
        before, after = _scored(then, games), _scored(now, games)
        for question in sorted(before | after):
            if before.get(question) != after.get(question):
                effect: Effect = (
                    "taken out" if question not in after else "changed" if question in before else "let in"
                )
                yield _Case(question[0], effect, "its start was moved after it had come", question[1])


def _scored(selection: Selection, games: set[str]) -> dict[tuple[str, str], list[float]]:
    """The scored questions of these games, with the forecasts and prices that they rest on."""
    block, questions = selection.block, selection.block.questions
    chosen = np.array([played.game.id in games for played in block.games], bool)[questions.g]
    sources = block.protocol.sources(*selection.compared)
    answers = [
        block.answer(key, selection.compared) for key, spec in sources.items() if spec.kind in _FROM_ROWS
    ]
    probs = [one.prob if one.numbers is None else centres(one, "median")[:, None] for one in answers]
    return {
        (block.games[questions.g[q]].game.id, questions.label(q)): [
            p for prob in probs for p in prob[q].round(12) if not np.isnan(p)
        ]
        for q in np.flatnonzero(selection.scored & chosen).tolist()
    }


def _unmatched(lost: pl.DataFrame) -> Iterator[_Case]:
    for row in lost.filter(pl.col("late") > 0).iter_rows(named=True):
        game = row["game"] or f"{row['away']} at {row['home']}, {row['start'][:10]}"
        yield _Case(
            game, "taken out", _CAUSES[row["late"]], " ".join(filter(None, [row["market"], row["subject"]]))
        )
