"""The page on suggested layouts shows what `add` prints."""

import re
from pathlib import Path

from tests.kit import follow, harness

PAGE = (Path(__file__).parents[2] / "docs" / "suggestions.md").read_text("utf-8")


def test_the_example_is_printed_as_shown_and_then_loads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness("init")
    blocks = dict(re.findall(r"```(\w+).*?\n(.*?)```", PAGE, re.DOTALL))
    Path("week.csv").write_text(blocks["csv"], "utf-8")
    refused = harness("add", "week.csv")
    assert refused.status == 2
    assert f"{blocks['yaml']}\n{blocks['text']}" in refused.err
    assert "2 in games, 2 in forecasts, 4 in prices" in follow(PAGE, monkeypatch)["harness add week.csv"]
