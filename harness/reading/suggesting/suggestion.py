"""The suggested layout as it is printed, with what came of trying it on the file."""

import re
from contextlib import suppress
from pathlib import PurePath

from harness.errors import InputError
from harness.model.prose import counted, listing, some
from harness.protocol.documents import load
from harness.reading.files.sheet import Sheet
from harness.reading.layouts.choice import OWN
from harness.reading.layouts.layout import TO_FILL, Layout
from harness.reading.options import Options
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.ids import ask_about_repeats
from harness.reading.suggesting.layout import draw_up, pass_over
from harness.reading.tabulate import tables_in

# What a file can do without, if that lets the rest of it be read.
_EXTRAS = [
    r"columns\.(result|stake)",
    r"(columns|values)\.(home_score|away_score|winner|status|value)",
    r"columns\.predicted",
]


def _tried(draft: Draft, sheet: Sheet, options: Options, file: str) -> list[str]:
    """What the very text that is printed would load."""
    layout = load("\n".join(pass_over(sheet, draft).text(trial=True)).encode(), "lab.yaml", Layout)
    tables, notes = tables_in(sheet, layout, options, file)
    ask_about_repeats(tables, draft)
    rows = ", ".join(f"{rows.height:,} in {table}" for table, rows in tables.items()) or "none"
    return [f"Tried on this file. Rows: {rows}.", *(note for note in notes if "Columns not read" not in note)]


def _trial(draft: Draft, sheet: Sheet, options: Options, file: str) -> tuple[Draft, list[str]]:
    if any(line.stand_in is None for line in draft.blanks()):
        return draft, []
    try:
        return draft, _tried(draft, sheet, options, file)
    except InputError as error:
        problems = error.problems
    for fewer in map(draft.without, _EXTRAS):
        if dropped := sorted(draft.headers() - fewer.headers()):
            with suppress(InputError):
                said = _tried(fewer, sheet, options, file)
                return fewer, [*said, f"With {listing(dropped)} it would fail: {problems[0]}"]
    skipping = ["Mend those rows, or pass over them with --skip-invalid."] * bool(problems[0].line)
    return draft, ["Tried on this file, it fails:", *(f"  {each}" for each in problems[:3]), *skipping]


def suggestion(sheet: Sheet, options: Options, file: str) -> str:
    name = "-".join(re.findall(r"[a-z]+", PurePath(file).stem.lower())[:4]) or "my-sheet"
    name += "-2" * (name in options.formats or name == OWN)
    draft, said = _trial(draw_up(sheet, options, file), sheet, options, file)
    if blanks := draft.blanks():
        said.insert(0, f"The file leaves {counted(len(blanks), 'thing')} open: fill in each {TO_FILL}.")
    if unread := [header for header in sheet.headers.values() if header not in draft.headers()]:
        said.append(f"Not read: {some(unread, 30)}.")
    lines = ["formats:", f"  {name}:", *(f"    {line}" for line in pass_over(sheet, draft).text())]
    where = ", under the `formats:` that is there" * bool(options.formats)
    return "\n\n".join(
        [f"Check this layout, and paste it into lab.yaml{where}:", "\n".join(lines), "\n".join(said)]
    )
