"""The examples of the pages on tables and formats give what the pages say."""

from pathlib import Path

import pytest

from harness.reading.layouts.choice import built_in
from harness.reading.layouts.layout import Layout
from tests.kit import follow, harness

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", ["tables.md", "formats.md"])
def test_each_example_prints_what_its_comment_says(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness("init")
    page = (DOCS / name).read_text("utf-8")
    printed = follow(page, monkeypatch)
    assert len(printed) == page.count("```csv")
    for line, out in printed.items():
        assert line.split("# ")[1] in out


def test_every_built_in_format_and_key_is_listed():
    page = (DOCS / "formats.md").read_text("utf-8")
    assert [name for name in (*built_in(), *Layout.model_fields) if f"`{name}`" not in page] == []
