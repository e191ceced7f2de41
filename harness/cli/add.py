from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.console import (
    JsonOption,
    LabOption,
    ProbScaleOption,
    ReasonOption,
    SheetOption,
    head_line,
    progress_bar,
    show,
    source,
    warn,
)
from harness.errors import InputError, Problem
from harness.lab import Lab
from harness.model.prose import counted

if TYPE_CHECKING:
    from harness.commands.add import AddResult
    from harness.commands.retract import RetractResult
    from harness.commands.suggest_aliases import SuggestResult

_MOST_SKIPPED = 10


def add(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Files to seal; - is standard input.")
    ],
    format: Annotated[
        str | None, typer.Option(help="A built-in layout, or one under formats: in lab.yaml.")
    ] = None,
    forecaster: Annotated[str | None, typer.Option(help="Whose forecasts these are.")] = None,
    league: Annotated[str | None, typer.Option(help="The league, where the file does not say.")] = None,
    sheet: SheetOption = None,
    date_order: Annotated[str | None, typer.Option(help="How to read 01/02/2027: dmy or mdy.")] = None,
    odds: Annotated[str | None, typer.Option(help="How to read a bare 150: decimal or american.")] = None,
    prob_scale: ProbScaleOption = None,
    dates_from: Annotated[
        str | None,
        typer.Option(
            metavar="YYYY-MM-DD", help="A date with no year falls in the twelve months from this day."
        ),
    ] = None,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Seal the good rows, and record the rest.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the first rows are understood; seal nothing.")
    ] = False,
    withhold: Annotated[
        bool | None, typer.Option(help="Keep the rows out of git. By default, as the source's terms require.")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Seal rows that repeat, or seem to mend, earlier ones.")
    ] = False,
    replaces: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BATCH", help="Retract the batch that this mends: a file's name, or entries as 4,7."
        ),
    ] = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read, validate and seal files."""
    with progress_bar() as progress:
        result = Lab(lab).add(
            *map(source, files),
            format=format,
            forecaster=forecaster,
            league=league,
            sheet=sheet,
            date_order=date_order,
            odds=odds,
            prob_scale=prob_scale,
            skip_invalid=skip_invalid,
            dry_run=dry_run,
            withhold=withhold,
            again=again,
            dates_from=dates_from,
            replaces=[name for given in replaces or () for name in _batches(given)],
            progress=progress,
        )
    show(result, as_json, _lines)


def _batches(given: str) -> list[str]:
    return re.findall(r"\d+", given) if re.fullmatch(r"[\d, ]*\d", given) else [given]


def _lines(result: AddResult) -> Iterator[str]:
    done = "Would retract" if result["dry_run"] else "Retracted"
    yield from (f"{done} entry {n}, which this replaces." for n in result["replaced"])
    for batch in result["batches"]:
        rows = ", ".join(f"{count:,} in {table}" for table, count in batch["rows"].items()) or "none"
        if result["dry_run"]:
            yield f"{batch['source']} reads as {batch['format']}. Rows: {rows}. Nothing is sealed."
        elif batch["new"]:
            withheld = ", withheld from git" if batch["withheld"] else ""
            yield f"Sealed {batch['source']} in entry {batch['entry']}{withheld}. Rows: {rows}."
        else:
            yield f"{batch['source']} is already sealed, in entry {batch['entry']}. --again seals it anew."
            continue
        yield from (f"  {note}" for note in batch["notes"])
        # A game that is held out has no line, and a note instead.
        if skipped := [row for row in batch["skipped"] if not any(row["cause"] in n for n in batch["notes"])]:
            yield f"  Skipped, for {counted(len(skipped), 'problem')}:"
            yield from (f"    {Problem(row['cause'], line=row['line'])}" for row in skipped[:_MOST_SKIPPED])
        for table, first_rows in batch.get("first_rows", {}).items():
            yield f"  {table}:"
            yield from (
                "    " + ", ".join(f"{k}={v}" for k, v in row.items() if v is not None) for row in first_rows
            )
    if not result["dry_run"]:
        yield head_line(result)


def alias(
    league: Annotated[str | None, typer.Argument(help="The league, or * for a league's own name.")] = None,
    alias: Annotated[str | None, typer.Argument(help="The spelling that does not match.")] = None,
    name: Annotated[str | None, typer.Argument(help="The team or player that it means.")] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Seal all the aliases that are suggested.")
    ] = False,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Seal that one name means another or, with no names, print the likely ones as CSV."""
    if league is None:
        show(Lab(lab).suggest_aliases(accept=accept), as_json, _suggested)
    elif alias is None or name is None or accept:
        fix = "Write `harness alias LEAGUE ALIAS NAME`, or `harness alias` alone to see the likely ones."
        raise InputError(Problem("An alias needs three names, and --accept takes none.", fix))
    else:
        told = f"In {league}, {alias} means {name}."
        show(Lab(lab).alias(league, alias, name), as_json, lambda done: [told, head_line(done)])


def _suggested(result: SuggestResult) -> Iterator[str]:
    aliases = result["aliases"]
    if not aliases:
        warn("No alias is likely. `harness status` and `harness check` list what is unmatched.")
    elif result["accepted"]:
        yield from (f"In {one['league']}, {one['alias']} means {one['name']}." for one in aliases)
        yield head_line(result)
    else:
        import polars as pl

        from harness.ledger.spreadsheet import to_csv

        yield from to_csv(pl.DataFrame(aliases)).decode().splitlines()
        warn("To seal them all: harness alias --accept. Or save this as a file, edit it and add it.")


def retract(
    batches: Annotated[
        list[str], typer.Argument(metavar="BATCH...", help="A batch's entry number, or its file's name.")
    ],
    reason: ReasonOption,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back files that were sealed by mistake, in the open."""
    show(Lab(lab).retract([*batches], reason), as_json, _retracted)


def _retracted(result: RetractResult) -> Iterator[str]:
    yield from (f"Retracted entry {batch['entry']} ({batch['source']})." for batch in result["retracted"])
    yield "A forward protocol that is already frozen keeps the rows of games that have started."
    yield head_line(result)
