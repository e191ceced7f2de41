"""The suggested layout as it is printed, with what came of trying it on the file."""

import re
from contextlib import suppress
from pathlib import PurePath

from harness.errors import InputError
from harness.model.prose import counted, listing, some
from harness.model.tables import Tables
from harness.protocol.documents import load
from harness.reading.files.sheet import Sheet
from harness.reading.layouts.choice import OWN
from harness.reading.layouts.layout import TO_FILL, Layout
from harness.reading.options import Options
from harness.reading.suggesting.draft import Draft
from harness.reading.suggesting.layout import draw_up, pass_over
from harness.reading.suggesting.loaded import ask_about_rows
from harness.reading.tabulate import tables_in

# What a file can do without, if that lets the rest of it be read.
_EXTRAS = [
    r"columns\.(result|stake)",
    r"(columns|values)\.(home_score|away_score|winner|status|value)",
    r"columns\.predicted",
]


def _trial(draft: Draft, sheet: Sheet, options: Options, file: str) -> tuple[Draft, Tables, list[str]]:
    """The draft less any extra that stops the file, what its very text loads, and what to say of that."""

    def tried(each: Draft) -> tuple[Tables, list[str]]:
        layout = load("\n".join(pass_over(sheet, each).text(trial=True)).encode(), "lab.yaml", Layout)
        tables, notes = tables_in(sheet, layout, options, file)
        rows = ", ".join(f"{rows.height:,} in {table}" for table, rows in tables.items()) or "none"
        notes = [note for note in notes if not note.startswith("Columns not read")]
        return tables, [f"Tried on this file. Rows: {rows}.", *notes]

    if any(line.stand_in is None for line in draft.blanks()):
        return draft, {}, []
    try:
        return draft, *tried(draft)
    except InputError as error:
        problems = error.problems
    for fewer in map(draft.without, _EXTRAS):
        if dropped := sorted(draft.headers() - fewer.headers()):
            with suppress(InputError):
                tables, said = tried(fewer)
                return fewer, tables, [*said, f"With {listing(dropped)} it would fail: {problems[0]}"]
    skipping = ["Mend those rows, or pass over them with --skip-invalid."] * bool(problems[0].line)
    return draft, {}, ["Tried on this file, it fails:", *(f"  {each}" for each in problems[:3]), *skipping]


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
