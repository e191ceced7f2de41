"""The command line. Each command parses, calls and prints; `main` turns errors into exit statuses."""

import atexit
import gc
import json
import os
import sys
from dataclasses import asdict
from functools import partial
from io import TextIOWrapper
from typing import Annotated

import typer

from harness import __version__
from harness.cli import (
    add,
    check,
    collect,
    compare,
    explain,
    freeze,
    grade,
    power,
    publish,
    recover,
    rejoin,
    run,
    stamp,
    start,
    status,
    tables,
    verify,
)
from harness.cli.console import warn
from harness.cli.limits import within_limit
from harness.errors import CheckError, HarnessError, Problem
from harness.workspace.memory import FIX

_COMMANDS = (
    start.demo,
    start.init,
    start.new,
    check.check,
    power.power,
    freeze.freeze,
    freeze.amend,
    freeze.withdraw,
    add.add,
    add.alias,
    add.retract,
    tables.board,
    collect.collect,
    grade.grade,
    run.run,
    status.status,
    explain.explain,
    tables.rows,
    stamp.stamp,
    verify.verify,
    rejoin.rejoin,
    recover.redate,
    recover.rekey,
    publish.publish,
    compare.compare,
)

# Typer's own tracebacks print local variables, among which there may be a key.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
for _command in _COMMANDS:
    app.command()(_command)


def _version(asked: bool) -> None:
    if asked:
        print(f"forecast-harness {__version__}")
        raise typer.Exit


@app.callback()
def _harness(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Preregistered tests of sports forecasts. Start with `harness demo`."""


def main(arguments: list[str] | None = None) -> None:
    own_process = arguments is None
    if arguments is None:
        arguments = sys.argv[1:]
        # A command is short-lived, and sweeping its libraries' objects, at exit too, costs a tenth of it.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
        # Our matrices are small, and BLAS's idle threads would spin on the cores that polars needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        work = partial(app, arguments, prog_name="harness")
        within_limit(work) if own_process else work()
    except MemoryError:
        _fail(CheckError(Problem("The command ran out of memory.", FIX)), "--json" in arguments)
    except HarnessError as error:
        _fail(error, "--json" in arguments)
    except OSError as error:
        place = os.fsdecode(error.filename) if error.filename else None
        _fail(
            CheckError(Problem(f"{error.strerror or error}.", "Put that right, and try again.", place)),
            "--json" in arguments,
        )


def _fail(error: HarnessError, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"ok": False, "errors": [asdict(problem) for problem in error.problems]}, indent=2))
    warn(str(error))
    sys.exit(error.exit_status)
