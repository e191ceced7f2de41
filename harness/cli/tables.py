"""The commands that print a table, as CSV."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.console import JsonOption, LabOption, ProtocolName, show
from harness.lab import Lab
from harness.workspace.drafts import stem

if TYPE_CHECKING:
    import polars as pl


def board(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="By default, every running protocol.")
    ] = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print upcoming questions with their lines and prices, as CSV for a model to fill in."""
    from harness.commands.board import board

    _print(board(Lab(lab).open(), name and stem(name)), as_json)


def rows(
    name: ProtocolName,
    everything: Annotated[
        bool, typer.Option("--all", help="Every pick, scored or not, with its prices.")
    ] = False,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the scored questions of the latest grading, as CSV."""
    from harness.commands.rows import rows

    _print(rows(Lab(lab).open(), stem(name), everything), as_json)


def _print(table: "pl.DataFrame", as_json: bool) -> None:
    from harness.ledger.spreadsheet import to_csv

    if as_json:
        show({"rows": table.to_dicts()}, as_json, lambda _: ())
    else:
        sys.stdout.buffer.write(to_csv(table))
