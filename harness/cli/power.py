from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.console import JsonOption, LabOption, show
from harness.lab import Lab
from harness.model.prose import worded

if TYPE_CHECKING:
    from harness.commands.power import PowerResult

_BAR = 30


def power(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The protocol, frozen or not.")] = None,
    difference: Annotated[float | None, typer.Option(help="A difference in score that you expect.")] = None,
    se: Annotated[float | None, typer.Option(help="Its standard error.")] = None,
    games: Annotated[int | None, typer.Option(help="The games behind that standard error.")] = None,
    like: Annotated[
        str | None, typer.Option(metavar="NAME", help="Take the estimate from this finished protocol.")
    ] = None,
    planned: Annotated[
        int | None, typer.Option(min=2, max=10_000_000, help="The games you plan to score.")
    ] = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say how many games a test needs, and what it can detect with those planned."""
    show(
        Lab(lab).power(name, difference=difference, se=se, games=games, like=like, planned=planned),
        as_json,
        _lines,
    )


def outlook_lines(name: str, sentences: list[str]) -> Iterator[str]:
    yield f"{name}:"
    yield from (f"  {sentence}" for sentence in sentences)


def _lines(result: PowerResult) -> Iterator[str]:
    for name, found in result["hypotheses"].items():
        yield from outlook_lines(name, result["outlook"][name])
        yield f"\n  {worded('Games', result['events']):>10}  Chance of a verdict"
        for games, chance in found["curve"][3::4]:
            yield f"  {games:>10,}  {chance:>4.0%} {'#' * round(chance * _BAR)}"
        yield ""
