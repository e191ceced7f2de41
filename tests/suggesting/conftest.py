from textwrap import dedent

import pytest

from harness.errors import InputError
from harness.matching.aliases import spellings
from harness.protocol.documents import load
from harness.reading.layouts.layout import Layout
from harness.reading.source import Options, read


class Suggested:
    """What `add` prints for a file, and what the file gives once that is pasted."""

    def __init__(self, text, name="file.csv", **options):
        self.content, self.name, self.options = dedent(text).strip().encode(), name, options
        with pytest.raises(InputError) as raised:
            read(self.content, name, Options(aliases=spellings, **options))
        _, printed, self.said = raised.value.problems[-1].fix.split("\n\n")
        self.layout = dedent("\n".join(printed.splitlines()[2:]))

    @property
    def asked(self):
        return [line.split(":")[0].strip() for line in self.layout.splitlines() if "???" in line]

    def tables(self, *answers):
        layout = self.layout
        for answer in answers:
            layout = layout.replace("???", answer, 1)
        formats = {"mine": load(layout.encode(), "lab.yaml", Layout)}
        return read(self.content, self.name, Options(formats=formats, **self.options)).tables

    def rows(self, table, columns, *answers):
        frame = self.tables(*answers)[table].select(columns.split())
        return frame.rows() if frame.width > 1 else frame.to_series().to_list()


@pytest.fixture
def suggested():
    return Suggested
