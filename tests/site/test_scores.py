"""The live pages of gains, of numbers, and of events that are not games."""

import re
from html import unescape

import pandas as pd

from harness.site.addresses import picks_address
from tests.grading.bets import looking_back, pick
from tests.kit import CLAIM, DAY, FIRST, MINUTE, MODEL, season

GAMES = season(40)
PRICES = [row for g in GAMES for row in g.prices(0.5, DAY)]


def published(world):
    """The words of the protocol's page, and the cells of its list of picks."""
    world.grade()
    world.lab.publish()
    page = (world.root / "site/reports/test/index.html").read_text("utf-8")
    listed = (world.root / "site" / picks_address("test", "test", "claim")).read_text("utf-8")
    rows = [re.findall(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", row) for row in re.findall(r"<tr.*?</tr>", listed)]
    return page, [[unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in rows]


def test_a_return_is_shown_as_a_gain_with_only_the_bets_that_were_made(world):
    won = [g for g in GAMES if g.home_wins]
    looking_back(world, "return", GAMES, [pick(g, 2.5, stake=10 + n) for n, g in enumerate(won)], PRICES)
    page, [headings, *rows] = published(world)
    assert "The gain is +92.0%" in page
    assert float(re.search(r'<circle[^>]* cx="([\d.]+)%"', page)[1]) > 50
    oldest = dict(zip(headings, rows[-1], strict=True))
    assert (len(rows), oldest["Price"], oldest["Stake"], oldest["Profit"]) == (
        len(won),
        "1.92 claimed 2.50",
        "10",
        "+9.20",
    )


def test_a_move_is_shown_in_points_and_its_prices_can_be_withheld(world):
    world.end().add(PRICES, [row for g in GAMES for row in g.prices(0.53, MINUTE)], withhold=True)
    looking_back(world, "move", GAMES, [g.forecast(prob=0.6) for g in GAMES])
    page, [headings, *_] = published(world)
    assert "towards “model” by an average of 3.00 points" in page
    assert headings == ["Game", "Pick", "Said", "Result"]
    rows = pd.read_csv(world.root / "site/reports/test/rows.csv").query("section == 'test'")
    assert not re.search("move|score|close|difference|against_", " ".join(rows.dropna(axis=1, how="all")))


def test_numbers_on_events_with_no_teams_are_listed_in_their_own_words(world):
    events = [{"game": f"week-{n}", "league": "test", "start": FIRST + n * DAY} for n in range(3)]
    asked = [{"game": event["game"], "market": "cases"} for event in events]
    said = [
        row | {"forecaster": name, "predicted": x}
        for row in asked
        for name, x in (("model", 7.5), ("market", -2))
    ]
    world.end().add(events, said, [row | {"value": 10} for row in asked])
    forecasters, claim = {"model": MODEL, "market": MODEL}, CLAIM | {"score": "absolute"}
    world.freeze(
        mode="retrospective",
        sample={"markets": ["cases"]},
        forecasters=forecasters,
        hypotheses={"claim": claim},
    )
    page, [headings, newest, *_] = published(world)
    assert not re.search(r"\b(games?|home)\b", re.sub("<.*?>", "", page.partition("<main")[2]), re.IGNORECASE)
    assert dict(zip(headings, newest, strict=True)) == {
        "Event": "week-2 2025-09-09",
        "Pick": "cases",
        "Said": "7.5",
        "Result": "10",
        "Rival": "−2",
        "Score": "2.5000",
        "Rival's score": "12.0000",
    }
