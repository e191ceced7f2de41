import re
from pathlib import Path

import pytest

from harness.feeds.leagues import CODES
from harness.protocol.documents import load
from harness.workspace.feed_settings import Espn, Folder, FootballData, Nflverse, OddsApi, Squiggle, Url
from harness.workspace.settings import Settings

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("example", [*blocks("feeds.md", "yaml"), *blocks("scheduling.md", "yaml")])
def test_each_example_is_a_valid_lab(example):
    assert len(load(example.encode(), "lab.yaml", Settings).feeds) == example.count("kind:")


def test_every_key_and_league_is_documented():
    kinds = (OddsApi, Nflverse, FootballData, Espn, Squiggle, Url, Folder)
    page = (DOCS / "feeds.md").read_text(encoding="utf-8")
    words = {key for kind in kinds for key in kind.model_fields} | set(CODES)
    assert {word for word in words if f"`{word}`" not in page} == set()
