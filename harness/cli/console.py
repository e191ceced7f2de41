"""The options that every command takes, and how a result reaches the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

Result = TypeVar("Result", bound=Mapping[str, Any])

LabOption = Annotated[
    Path | None,
    typer.Option(
        "--lab", metavar="DIR", help="The lab. By default, the nearest folder upward with a lab.yaml."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
ProtocolName = Annotated[str, typer.Argument(metavar="NAME", help="The protocol: its file's stem.")]
ProbScaleOption = Annotated[str | None, typer.Option(help="How to read a bare 61: percent or fraction.")]
SheetOption = Annotated[str | None, typer.Option(help="The sheet of a workbook.")]
ReasonOption = Annotated[str, typer.Option("--reason", help="Why. It is sealed and shown on later pages.")]


def printable(text: str) -> str:
    """Users' text with control characters made visible, so that it cannot drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", text)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show(result: Result, as_json: bool, lines: Callable[[Result], Iterable[str]]) -> None:
    """Print a result as JSON or as `lines`, warn on standard error, and exit 1 unless it is `ok`."""
    if as_json:
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        for line in lines(result):
            print(printable(line))
    for warning in result.get("warnings", ()):
        warn(f"Warning: {warning}")
    if not result.get("ok", True):
        raise typer.Exit(1)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """On a terminal, shows what is being done and how much of it is done, from 0 to 1."""
    if not sys.stderr.isatty():
        yield lambda doing, share: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda doing, share: bar.update(task, description=printable(doing), completed=share)


def head_line(result: Mapping[str, Any]) -> str:
    return f"Head, to post where it will be dated: {result['head']}"


def source(path: Path) -> Path | bytes:
    """A file to read, where `-` is standard input."""
    return sys.stdin.buffer.read() if str(path) == "-" else path
