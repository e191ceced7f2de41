from textwrap import dedent

import pytest

from harness.errors import InputError
from harness.protocol.documents import load
from harness.reading.layouts.layout import Layout
from harness.reading.source import Options, read


@pytest.fixture
def reading():
    """Read text, bytes or a frame, with a layout in YAML if one is given."""

    def call(source, layout=None, **options):
        if layout:
            options["formats"] = {"mine": load(dedent(layout).encode(), "lab.yaml", Layout)}
        content = dedent(source).lstrip("\n").encode() if isinstance(source, str) else source
        return read(content, "file", Options(**{"timezone": "UTC"} | options))

    return call


@pytest.fixture
def rows(reading):
    """Some columns of one table, as tuples, or as bare values for one column."""

    def call(source, table, columns, **options):
        frame = reading(source, **options).tables[table].select(columns.split())
        return frame.rows() if frame.width > 1 else frame.to_series().to_list()

    return call


@pytest.fixture
def problems(reading):
    def call(source, **options):
        with pytest.raises(InputError) as raised:
            reading(source, **options)
        return list(raised.value.problems)

    return call
