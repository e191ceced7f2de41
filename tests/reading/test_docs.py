"""The examples of the pages on tables and formats give what the pages say."""

import re
from pathlib import Path

import pytest

from harness.documents import load
from harness.reading.catalogue import built_in
from harness.reading.layout import Layout
from harness.settings import Settings

DOCS = Path(__file__).parents[2] / "docs"
TEXT = "".join((DOCS / page).read_text(encoding="utf-8") for page in ("tables.md", "formats.md"))
EXAMPLES = re.findall(r"```csv\n([^`]*)```\s+(?:```yaml\n([^`]*)```\s+)?It gives (.*)\.", TEXT)


@pytest.mark.parametrize(("table", "lab", "gives"), EXAMPLES, ids=[gives for *_, gives in EXAMPLES])
def test_an_example(reading, table, lab, gives):
    tables = reading(table, formats=load(lab.encode(), "lab.yaml", Settings).formats).tables
    assert ", ".join(f"{name}: {rows.height}" for name, rows in tables.items()) == gives


def test_every_example_is_run_and_every_format_and_key_is_listed():
    assert len(EXAMPLES) == TEXT.count("```csv")
    assert [name for name in (*built_in(), *Layout.model_fields) if f"`{name}`" not in TEXT] == []
