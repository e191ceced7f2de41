"""`harness rows`: the scored questions of a protocol's latest grading."""

import numpy as np
import polars as pl

from harness.arrays import Flags, Floats
from harness.errors import InputError, Problem
from harness.grading.panel import Panel
from harness.grading.redoing import examined
from harness.grading.study import Study
from harness.record import frozen_named
from harness.stats.losses import losses
from harness.tables import REFERENCE
from harness.workspace import Workspace


def rows(workspace: Workspace, name: str) -> pl.DataFrame:
    [frozen] = frozen_named(workspace.ledger.entries, name)
    if not frozen.gradings:
        raise InputError(
            Problem(f"`{name}` has no grading yet.", "Run `harness grade` once its games are under way.")
        )
    return scored_rows(examined(workspace.ledger, frozen.gradings[-1], workspace.cache).study)


def scored_rows(study: Study) -> pl.DataFrame:
    """A row for each hypothesis and question or, with no hypotheses, each forecaster and question."""
    frames = []
    for name, trial in study.trials.items():
        contest, paired = trial.contest, trial.paired
        sides = {"forecaster": contest.forecaster, "against": contest.against}
        frame = _questions(study.panel, trial.scored, contest.outcome, sides, contest.hypothesis.outcome)
        frames.append(
            frame.select(pl.lit(name).alias("hypothesis"), pl.all()).with_columns(
                forecaster=pl.lit(contest.hypothesis.forecaster),
                against=pl.lit(contest.hypothesis.against),
                forecaster_score=paired.forecaster_loss,
                against_score=paired.against_loss,
                difference=paired.d,
            )
        )
    table = study.table
    alone = (
        []
        if study.trials
        else [(study.panel, key, a, table.scored & table.takes_part[key]) for key, a in table.answers.items()]
    )
    if study.protocol.describe.leaderboard:
        view = study.views[-1]
        answer = view.panel.answer(view.company[0], view.company)
        alone.append(
            (
                view.panel,
                "",
                answer,
                view.scored & view.before(study.stop.limit) & ~np.isnan(answer.prob[:, 0]),
            )
        )
    for panel, key, answer, chosen in alone:
        outcome, questions = panel.settled.outcome, panel.questions
        frames.append(
            _questions(panel, chosen, outcome, {"forecaster": answer.prob}, None).with_columns(
                forecaster=pl.lit(key)
                if key
                else questions.frame["forecaster"].filter(chosen).cast(pl.String),
                forecaster_score=losses(
                    "brier", answer.prob[chosen], outcome[chosen], questions.partial[chosen]
                ),
            )
        )
    return pl.concat(frames, how="diagonal")


def _questions(
    panel: Panel, chosen: Flags, outcome: Floats, sides: dict[str, Floats], only: str | None
) -> pl.DataFrame:
    """A two-way question is told from its first side, and any other from the outcome that happened."""
    questions, q = panel.questions, np.flatnonzero(chosen)
    two_way = questions.two_way[q] | (only is not None)
    k = np.where(two_way, 0, outcome[q].argmax(axis=1))
    other = ~two_way & (outcome[q].sum(axis=1) == 0)
    games = pl.DataFrame(
        [(played.game.id, *panel.sample.fixture_of(played)) for played in panel.games],
        REFERENCE,
        orient="row",
    )
    names = [
        only or ("other" if rest else questions.outcomes(n)[i])
        for n, i, rest in zip(q.tolist(), k, other, strict=True)
    ]
    frame = (
        games[questions.g[q]]
        .hstack(questions.frame.filter(chosen).select(pl.col("market", "subject").cast(pl.String), "line"))
        .with_columns(outcome=pl.Series(names, dtype=pl.String), happened=np.where(other, 1.0, outcome[q, k]))
    )
    for side, prob in sides.items():
        frame = frame.with_columns(
            pl.Series(f"{side}_prob", np.where(other, 1 - np.nansum(prob[q], axis=1), prob[q, k]))
        )
        if not two_way.all():
            whole = [" ".join(f"{p:.6g}" for p in row if not np.isnan(p)) for row in prob[q]]
            frame = frame.with_columns(pl.Series(f"{side}_probs", whole, pl.String))
    return frame
