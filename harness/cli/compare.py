from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.cli.console import JsonOption, LabOption, ProbScaleOption, SheetOption, show, source
from harness.model.prose import counted

if TYPE_CHECKING:
    from harness.commands.compare import CompareResult


def _column(meaning: str) -> Any:
    return typer.Option(metavar="COL", help=meaning)


def compare(
    file: Annotated[Path, typer.Argument(help="A table with a row for each question; - is standard input.")],
    forecast: Annotated[str | None, _column("The probabilities or numbers to test.")] = None,
    against: Annotated[str | None, _column("Those to compare them with.")] = None,
    outcome: Annotated[str | None, _column("1 or 0 for whether it happened, or the number.")] = None,
    game: Annotated[str | None, _column("Rows that share this value share a game.")] = None,
    score: Annotated[
        str, typer.Option(help="Such as brier, log, absolute, wis, crps, return or clv.")
    ] = "brier",
    question: Annotated[
        str | None, _column("For wis and crps: rows that share this are one forecast.")
    ] = None,
    quantile: Annotated[str | None, _column("For wis: each row's level.")] = None,
    price: Annotated[str | None, _column("For return and clv: the price taken.")] = None,
    close: Annotated[str | None, _column("For clv and move: the fair probability at the close.")] = None,
    stake: Annotated[str | None, _column("For return: the stakes, if they vary.")] = None,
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
        price=price,
        close=close,
        stake=stake,
        prob_scale=prob_scale,
        sheet=sheet,
    )
    show(found, as_json, lambda result: _lines(result, forecast, against))


def _lines(result: "CompareResult", forecast: str | None, against: str | None) -> Iterator[str]:
    from harness.reports.gains import compared
    from harness.stats.games import MIN_GAMES

    shown = {
        key: "–" if value is None else f"{value:.4g}"
        for key, value in result.items()
        if isinstance(value, float | None)
    }
    yield f"Exploratory: {counted(result['questions'], 'question')} in {counted(result['games'], 'game')}."
    means = f"{forecast} {shown['forecaster_score']}, {against} {shown['against_score']}"
    if "mean" not in result:
        yield f"Mean {result['score']} loss, where lower is better: {means}"
    if "mean" in result:
        yield from compared(result, result["score"])
    elif result["identical"]:
        yield "The two are identical on every question."
    else:
        yield f"Difference {shown['difference']}, standard error {shown['se']}"
        yield f"95% interval {shown['low']} to {shown['high']}, p = {shown['p']}"
    if (result["effective_games"] or 0) < MIN_GAMES:
        yield f"That is under {MIN_GAMES} effective games, which is too few to conclude anything."
    if any(result["left_out"].values()):
        ties, blank = result["left_out"].values()
        yield f"Left out: {counted(ties, 'tie')}, {counted(blank, 'row')} with a blank."
