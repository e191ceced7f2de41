"""All the forecasters side by side, on the questions that they have in common."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from harness.model.arrays import Flags, Floats, Integers
from harness.model.figures.description import Scores
from harness.model.gaps import Gap
from harness.model.instants import SECOND
from harness.protocol.forecasters import Favourite
from harness.questions.block import Block, Compared
from harness.questions.derived import favoured, together
from harness.questions.selection import Selection
from harness.stats.losses import losses

NO_VALUE = "(none)"


def compared_of(block: Block, key: str) -> Compared:
    """Those that a forecaster is compared with, or all the others if no hypothesis names it."""
    protocol = block.protocol
    pairs = ((hypothesis.forecaster, hypothesis.against) for hypothesis in protocol.hypotheses.values())
    met = [name for names in pairs if key in protocol.sources(*names) for name in names]
    return tuple(dict.fromkeys(met or protocol.named))


class ScoreTable:
    def __init__(self, block: Block, limit: int) -> None:
        self.block = block
        questions = block.questions
        keys = [key for key in block.protocol.named if block.answers(block.protocol.forecasters[key])]
        self.answers = {key: block.answer(key, compared_of(block, key)) for key in keys}
        asked = block.asked(tuple(self.answers)) & (questions.g < limit) & bool(self.answers)
        # A forecaster with nothing to say in a market stands aside there, and does not empty it for the rest.
        self.takes_part: dict[str, Flags] = {key: np.zeros(questions.count, bool) for key in self.answers}
        common = questions.blank(Gap.NO_FORECAST)
        for market in block.markets if self.answers else ():
            rows = questions.of(market)
            present = [key for key, a in self.answers.items() if (a.gap[rows & asked] == Gap.NONE).any()]
            for key in present:
                self.takes_part[key] |= rows
            shared = together([self.answers[key] for key in present or self.answers])
            for name in ("gap", "at", "entry", "late", "awaited"):
                getattr(common, name)[rows] = getattr(shared, name)[rows]
        self.selection = Selection(block, tuple(self.answers), asked, common)
        self.scored = self.selection.scored

    def arrivals(self) -> list[int]:
        """Each game at which a forecaster first answers in a market."""
        questions, markets = self.block.questions, self.block.markets
        answered = (
            questions.g[questions.of(m) & (a.gap == Gap.NONE)] for m in markets for a in self.answers.values()
        )
        return sorted({int(games.min()) for games in answered if len(games)})

    @cached_property
    def losses(self) -> dict[str, dict[str, Floats]]:
        """By forecaster, then score: a loss for each question, NaN where it is not scored."""
        found: dict[str, dict[str, Floats]] = {}
        outcome, partial = self.block.settled.outcome, self.block.questions.partial
        for key, answer in self.answers.items():
            rows = self.scored & self.takes_part[key]
            found[key] = {score: np.full(len(rows), np.nan) for score in ("brier", "log")}
            for score, values in found[key].items():
                values[rows] = losses(score, answer.prob[rows], outcome[rows], partial[rows])
        return found

    def rates(self, key: str, spec: Favourite, rows: Integers) -> dict[str, float]:
        source = self.block.answer(spec.of, compared_of(self.block, key))
        rows = rows[favoured(source)[rows].any(axis=1)]
        names = self.block.column("league")
        if len(self.block.protocol.sample.markets) > 1:
            names += " " + self.block.column("market")
        return dict(
            sorted(zip(names.gather(rows), self.block.favourite_rates(source)[rows].tolist(), strict=True))
        )


def scores(parts: Sequence[tuple[ScoreTable, Integers]]) -> dict[str, Scores]:
    """Each forecaster's mean losses on some scored questions of each table of probabilities."""
    keys = dict.fromkeys(key for table, _ in parts for key in table.answers)
    return {
        key: _scores(
            key, [(table, q[table.takes_part[key][q]]) for table, q in parts if key in table.answers]
        )
        for key in keys
    }


def _scores(key: str, parts: Sequence[tuple[ScoreTable, Integers]]) -> Scores:
    block = parts[0][0].block
    g = np.concatenate([table.block.questions.g[q] for table, q in parts])
    ahead = (block.start[g] - np.concatenate([table.answers[key].at[q] for table, q in parts])) / SECOND
    brier, log = (
        mean(np.concatenate([t.losses[key][score][q] for t, q in parts])) for score in ("brier", "log")
    )
    lead = None if np.isnan(ahead).all() else float(np.nanmedian(ahead))
    found = Scores(questions=len(g), games=block.count(g), brier=brier, log=log, lead=lead)
    spec = block.protocol.forecasters[key]
    if isinstance(spec, Favourite) and spec.rate is None:
        found["rates"] = {
            name: rate for table, q in parts for name, rate in table.rates(key, spec, q).items()
        }
    return found


def groups(values: pl.Series, among: Integers) -> dict[str, Integers]:
    """These questions by their value in a column."""
    rows = pl.DataFrame({"value": values.gather(among).fill_null(NO_VALUE), "q": among})
    found = dict(rows.group_by("value").agg("q").rows())
    return {value: np.array(found[value]) for value in sorted(found, key=naturally)}


def naturally(text: str) -> tuple[float, str]:
    """Week 2 before week 10."""
    return (float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else np.inf, text)


def mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None
