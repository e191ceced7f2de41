import re
from pathlib import Path

import pytest

from harness.feeds.budget import Costs
from harness.feeds.estimate import MONTHS, half_hourly, spend
from harness.feeds.leagues import CODES
from harness.protocol.documents import load
from harness.reading.replies.espn_box import PROPS
from harness.workspace.feed_settings import Espn, Folder, FootballData, Nflverse, OddsApi, Squiggle, Url
from harness.workspace.settings import Settings
from tests.feeds.test_timing import AN_HOUR_BEFORE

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


def test_every_prop_of_a_box_score_is_documented():
    page = (DOCS / "feeds.md").read_text(encoding="utf-8")
    assert {prop for props in PROPS.values() for prop in props if f"`{prop}`" not in page} == set()


@pytest.mark.parametrize("league", ["nfl", "nhl", "bundesliga"])
def test_the_table_of_costs_is_what_the_rules_give(league):
    starts = MONTHS[league].schedule()
    credits = spend(starts, half_hourly(starts), [AN_HOUR_BEFORE], Costs(1, 0, 2)).credits
    assert f"| `{league}` | {len(starts)} | {credits} |" in (DOCS / "feeds.md").read_text(encoding="utf-8")
