"""The suggested layout as it is printed, with what came of trying it on the file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import PurePath

from harness.errors import InputError, Problem
from harness.model.prose import counted, listing, some
from harness.model.tables import Tables
from harness.protocol.documents import load
from harness.reading.files.sheet import Sheet
from harness.reading.layouts.choice import OWN
from harness.reading.layouts.layout import TO_FILL, Layout
from harness.reading.options import Options
from harness.reading.suggesting.draft import FORECASTS, Draft
from harness.reading.suggesting.layout import draw_up, pass_over
from harness.reading.suggesting.loaded import ask_about_rows
from harness.reading.tabulate import tables_in

# A longer file is tried on its two ends.
_MOST_TRIED = 50_000
# What a file can do without, if that lets the rest of it be read. The lines of picks are not among them.
_EXTRAS = [
    r"columns\.(result|stake)",
    r"(columns|values)\.((home|away)_score.*|winner|status|value)",
    r"columns\.predicted(_margin|_home_line)?",
]
_MARKETS = [r"columns\.(home_line|.*_spread_.*)", r"(columns|fixed)\.(total_line|over_|under_).*"]


def _lesser(draft: Draft) -> Iterator[Draft]:
    """The draft with one part left unread, then two, and so on, so long as its main content stays."""
    parts = [*_EXTRAS, *([] if draft.has("outcome") else _MARKETS)]
    parts = [part for part in parts if draft.without(part) != draft]
    main = next(filter(draft.has, [f"outcome|{FORECASTS}", ".*_odds"]), ".*_line")
    for count in range(len(parts)):
        fewer = (draft.without("|".join(each)) for each in combinations(parts, count + 1))
        yield from (each for each in fewer if each.has(main))


def _trial(draft: Draft, sheet: Sheet, options: Options, file: str) -> tuple[Draft, Tables, list[str]]:
    """The most of the draft that loads, what its very text gives, and what to say of that."""
    what = "this file"
    if len(cells := sheet.cells) > _MOST_TRIED:
        sheet = replace(sheet, cells=cells.head(end := _MOST_TRIED // 2).vstack(cells.tail(end)).rechunk())
        what = f"the first and last {end:,} rows"
    problems: list[Problem] = []
    for each in (each for each in (draft, *_lesser(draft)) if all(line.stand_in for line in each.blanks())):
        try:
            layout = load("\n".join(pass_over(sheet, each).text(trial=True)).encode(), "lab.yaml", Layout)
            tables, notes = tables_in(sheet, layout, options, file)
        except InputError as error:
            problems = problems or list(error.problems)
            continue
        rows = ", ".join(f"{rows.height:,} in {table}" for table, rows in tables.items()) or "none"
        said = [f"Tried on {what}. Rows: {rows}.", *(n for n in notes if not n.startswith("Columns not"))]
        if problems:
            dropped = Draft({at: line for at, line in draft.lines.items() if at not in each.lines})
            said.append(f"With {listing(sorted(dropped.headers()))} it would fail: {problems[0]}")
        left = (
            (place, line) for place, line in draft.lines.items() if line.blank and place not in each.lines
        )
        return each, tables, [*said, *(f"To add `{at.split('.')[1]}`, {line.remark}." for at, line in left)]
    if not problems:
        return draft, {}, []
    skipping = ["Mend those rows, or pass over them with --skip-invalid."] * bool(problems[0].line)
    return draft, {}, [f"Tried on {what}, it fails:", *(f"  {each}" for each in problems[:3]), *skipping]


def suggestion(sheet: Sheet, options: Options, file: str) -> str:
    draft, league = draw_up(sheet, options, file)
    draft, tables, said = _trial(draft, sheet, options, file)
    ask_about_rows(tables, league, draft)
    if blanks := draft.blanks():
        said.insert(0, f"The file leaves {counted(len(blanks), 'thing')} open: fill in each {TO_FILL}.")
    if unread := [header for header in sheet.headers.values() if header not in draft.headers()]:
        said.append(f"Not read: {some(unread, 30)}.")
    name = "-".join(re.findall(r"[a-z]+", PurePath(file).stem.lower())[:4]) or "my-sheet"
    name += "-2" * (name in options.formats or name == OWN)
    lines = ["formats:", f"  {name}:", *(f"    {line}" for line in pass_over(sheet, draft).text())]
    where = ", under the `formats:` that is there" * bool(options.formats)
    opening = f"Check this layout, and paste it into lab.yaml{where}:"
    return "\n\n".join([opening, "\n".join(lines), "\n".join(said)])
