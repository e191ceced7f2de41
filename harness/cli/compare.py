from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.console import JsonOption, LabOption, ProbScaleOption, SheetOption, show, source
from harness.model.prose import counted

if TYPE_CHECKING:
    from harness.commands.compare import CompareResult


def compare(
    file: Annotated[Path, typer.Argument(help="A table with a row for each question; - is standard input.")],
    forecast: Annotated[str, typer.Option(metavar="COL", help="The probabilities or numbers to test.")],
    against: Annotated[str, typer.Option(metavar="COL", help="Those to compare them with.")],
    outcome: Annotated[
        str, typer.Option(metavar="COL", help="1 or 0 for whether it happened, or the number.")
    ],
    game: Annotated[
        str | None, typer.Option(metavar="COL", help="Rows that share this value share a game.")
    ] = None,
    score: Annotated[str, typer.Option(help="Such as brier, log, absolute, squared, wis or crps.")] = "brier",
    question: Annotated[
        str | None, typer.Option(metavar="COL", help="Rows that share this value are one distribution.")
    ] = None,
    quantile: Annotated[str | None, typer.Option(metavar="COL", help="For wis: each row's level.")] = None,
    prob_scale: ProbScaleOption = None,
    sheet: SheetOption = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare two columns of one table, as exploration. Needs no lab."""
    from harness.commands.compare import compare

    found = compare(
        source(file),
        forecast=forecast,
        against=against,
        outcome=outcome,
        game=game,
        score=score,
        question=question,
        quantile=quantile,
        prob_scale=prob_scale,
        sheet=sheet,
    )
    show(found, as_json, lambda result: _lines(result, forecast, against))


def _lines(result: CompareResult, forecast: str, against: str) -> Iterator[str]:
    from harness.stats.games import MIN_GAMES

    shown = {
        key: "–" if value is None else f"{value:.4g}"
        for key, value in result.items()
        if isinstance(value, float | None)
    }
    yield f"Exploratory: {counted(result['questions'], 'question')} in {counted(result['games'], 'game')}."
    means = f"{forecast} {shown['forecaster_score']}, {against} {shown['against_score']}"
    yield f"Mean {result['score']} loss, where lower is better: {means}"
    if result["identical"]:
        yield "The two are identical on every question."
    else:
        yield f"Difference {shown['difference']}, standard error {shown['se']}"
        yield f"95% interval {shown['low']} to {shown['high']}, p = {shown['p']}"
    if (result["effective_games"] or 0) < MIN_GAMES:
        yield f"That is under {MIN_GAMES} effective games, which is too few to conclude anything."
    if any(result["left_out"].values()):
        ties, blank = result["left_out"].values()
        yield f"Left out: {counted(ties, 'tie')}, {counted(blank, 'row')} with a blank."
