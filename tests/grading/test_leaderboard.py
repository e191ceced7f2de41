from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from tests.kit import DAY, FIRST, HOUR, MARKET, MINUTE, season
from tests.reports.made import Read

GAMES = season(40, gap=MINUTE)


@pytest.fixture
def board(world):
    forecasters = {"services": {"kind": "submitted", "name": "*"}, "market": MARKET}
    world.freeze(forecasters=forecasters, hypotheses={}, describe={"leaderboard": True})
    world.prepare(GAMES)
    world.add(
        [g.forecast(forecaster="Coin", prob=0.55) for g in GAMES],
        [g.forecast(forecaster="Few") for g in GAMES[:29]],
    )
    world.add(
        [g.forecast(forecaster="Stars", prob=None, price=1.9, confidence="92% confidence") for g in GAMES]
    )
    world.at(FIRST - HOUR / 2).add([row for g in GAMES for row in g.prices(0.5, HOUR / 2)])
    world.finish(GAMES)
    world.add(GAMES[0].forecast(forecaster="Hindsight"))
    return {row["service"]: row for row in world.end().grade()["leaderboard"]}


def test_a_rank_needs_thirty_picks(board):
    assert [(name, row["rank"]) for name, row in board.items()][:3] == [
        ("model", 1),
        ("Coin", 2),
        ("Few", None),
    ]
    assert board["model"]["brier"] == pytest.approx(np.mean([(g.model - g.home_wins) ** 2 for g in GAMES]))
    assert board["model"]["won"] == sum((g.model > 0.5) == g.home_wins for g in GAMES)
    assert (board["Hindsight"]["picks"], board["Hindsight"]["accounting"]["late"]) == (0, 1)


def test_picks_without_probabilities_have_a_record_and_no_score(board):
    stars, wins = board["Stars"], sum(g.home_wins for g in GAMES)
    assert (stars["brier"], stars["questions"], stars["labels"]) == (None, 0, {"92% confidence": 40})
    assert (stars["won"], stars["lost"]) == (wins, 40 - wins)
    paid = np.array([1.9 if 0.96 / g.market + 0.005 >= 1.9 else 0.96 / g.market for g in GAMES])
    assert stars["flat_return"]["mean"] == pytest.approx(np.mean(paid * [g.home_wins for g in GAMES]) - 1)
    assert stars["closing_line_value"]["mean"] == pytest.approx(paid.mean() / 2 - 1)


def test_each_service_is_paired_with_the_market_on_its_own_picks(board):
    differences, found = [g.difference for g in GAMES[:29]], board["Few"]["against_market"]
    assert (found["difference"], found["se"]) == pytest.approx((np.mean(differences), stats.sem(differences)))
    found = board["model"]["against_market"]
    assert found["high"] - found["difference"] > stats.t.ppf(1 - 0.025 / len(board), 39) * found["se"]


def test_a_service_has_one_name_in_every_market_and_unpaired_picks_are_warned_of(world):
    forecasters = {"services": {"kind": "submitted", "name": "*"}, "market": MARKET}
    sample = {"markets": ["moneyline", "spread"]}
    world.freeze(sample=sample, forecasters=forecasters, hypotheses={}, describe={"leaderboard": True})
    game = GAMES[0]
    picks = [game.forecast(forecaster="Tip"), game.forecast(forecaster="TIP", market="spread", line=-3.5)]
    world.add(game.listing(), picks)
    world.finish([game])
    assert world.lab.check()["protocols"][0]["dry_run"]["lacking"] == []
    graded = world.lab.grade()
    assert [row["service"] for row in graded["gradings"][0]["leaderboard"]] == ["Tip", "Tip"]
    assert "only 0 of 2 scored picks can be paired" in graded["warnings"][0]


def audit(world, games, *tables, market=None, markets=("moneyline",), **wanted):
    """A retrospective leaderboard, by service, and its page."""
    made = {g.id: g.start - DAY for g in games}
    dated = [
        [row | {"made_at": made[row["game"]]} if "forecaster" in row else row for row in t] for t in tables
    ]
    world.end().add([g.listing() for g in games], *dated)
    forecasters = {
        "services": {"kind": "submitted", "name": "*"},
        "market": market or {"kind": "market", "at": "forecast"},
    }
    sample, describe = {"markets": list(markets)}, {"leaderboard": wanted or True}
    world.freeze(
        mode="retrospective", sample=sample, forecasters=forecasters, hypotheses={}, describe=describe
    )
    grading = world.grade()
    return {row["service"]: row for row in grading["leaderboard"]}, Read(
        (world.root / grading["report"]).read_bytes()
    )


def test_the_rank_goes_by_the_gap_to_the_market_and_not_by_picking_favourites(world):
    easy = [replace(g, market=0.9, model=0.9, home_wins=n % 10 > 0) for n, g in enumerate(season(300)[:100])]
    hard = [
        replace(g, market=0.5, model=0.65 if n % 2 else 0.35, home_wins=(n % 2 == 1) == (n % 7 > 0))
        for n, g in enumerate(season(300)[100:])
    ]
    rows, page = audit(
        world,
        easy + hard,
        [g.forecast(forecaster="Chalk") for g in easy],
        [g.forecast(forecaster=name) for g in hard for name in ("Sharp", "Twin")],
        [g.forecast(forecaster="New") for g in hard[:29]],
        [row for g in easy + hard for row in g.prices(lead=DAY)],
        [g.result() for g in easy + hard],
    )
    assert rows["Chalk"]["brier"] < rows["Sharp"]["brier"]
    assert {name: (row["rank"], row["beats_market"], row["could_be_best"]) for name, row in rows.items()} == {
        "Sharp": (1, True, True),
        "Twin": (1, True, True),
        "Chalk": (3, False, False),
        "New": (None, False, None),
    }
    assert (rows["New"]["against_market"]["questions"], rows["New"]["against_market"]["low"]) == (29, None)
    assert "“Sharp” did best against the market, but “Twin” cannot be told from it" in page.text


def test_the_benchmark_is_not_ranked_against_itself(world):
    picks = [row for g in GAMES for row in (g.forecast(), g.forecast(forecaster="Punters", prob=g.market))]
    rival = {"kind": "submitted", "name": "punters"}
    rows, page = audit(world, GAMES, picks, [g.result() for g in GAMES], market=rival, against="market")
    assert [(row["rank"], row["against_market"]["questions"]) for row in rows.values()] == [
        (1, 40),
        (None, 0),
    ]
    assert ["Punters (the benchmark)", "–", "–"] in page.rows


def spreads(game, line, lead=DAY):
    return [
        row | {"line": own}
        for row, own in zip(game.prices(0.5, lead, market="spread"), (-line, line), strict=True)
    ]


def test_picks_have_one_account_in_every_command(world):
    games = [replace(g, home_wins=False) for g in GAMES[:4]]
    picks = [g.forecast(market="spread", outcome="away", line=1.5, prob=None, price=2.7) for g in games]
    quotes = [row for g in games[1:] for row in spreads(g, 1.5)]
    rows, page = audit(world, games, picks, quotes, [g.result() for g in games[:3]], markets=["spread"])
    row, states = rows["model"], {"unpriced": 1, "pending": 1, "scored": 2}
    checked = world.lab.check("test")["protocols"][0]["dry_run"]["hypotheses"]["the leaderboard"]
    assert row["accounting"] == checked["accounting"] == dict.fromkeys(row["accounting"], 0) | states
    assert "2 games" in world.lab.status()["protocols"][0]["progress"]
    listed = world.lab.rows("test", all=True).query("section == 'leaderboard'")
    assert listed["state"].value_counts().to_dict() == states
    assert set(zip(listed["outcome"], listed["line"], strict=True)) == {("away", 1.5)}
    assert [
        one["question"]
        for one in world.lab.explain("test", "g001")["questions"]
        if "leader" in one["hypothesis"]
    ] == ["model: spread away +1.5"]
    assert (row["capped"], row["unquoted"], row["unclosed"], row["closing_line_value"]["mean"]) == (
        2,
        1,
        2,
        None,
    )
    assert (row["flat_return"]["mean"], row["claimed_return"]["mean"]) == pytest.approx((0.92, 1.7))
    assert ["model", "–", "3–0–0, 1 pending", "+92.0%"] in page.rows


def test_a_quarter_line_is_settled_and_a_return_with_no_quote_is_shown_as_claimed(world):
    game = replace(GAMES[0], home_wins=True)
    pick = game.forecast(market="spread", line=-0.25, prob=None, price=1.9)
    rows, page = audit(world, [game], [pick], [game.result()], markets=["spread"])
    assert ["model", "–", "1–0–0", "+90.0% as claimed"] in page.rows
    assert rows["model"]["accounting"]["unpriced"] == 1


@pytest.mark.parametrize(
    ("market", "rows", "backed"),
    [
        ("moneyline", [{"prob": 0.4}], "away"),
        ("moneyline", [{"prob": 0.4, "price": 3.0}], "home"),
        (
            "moneyline",
            [{"prob": 0.4, "price": 3.0, "stake": 1}, {"outcome": "away", "prob": 0.6, "price": 1.5}],
            "home",
        ),
        ("1x2", [{"outcome": "draw", "prob": 0.3}], "draw"),
        ("1x2", [{"prob": 0.2}, {"outcome": "draw", "prob": 0.3}, {"outcome": "away", "prob": 0.5}], "away"),
    ],
)
def test_how_the_backed_side_is_decided(world, market, rows, backed):
    game = GAMES[0]
    found, _ = audit(
        world,
        [game],
        [game.forecast(market=market, **row) for row in rows],
        [game.result()],
        markets=[market],
    )
    assert list(world.lab.rows("test")["outcome"]) == [backed]
    assert found["model"]["accounting"]["scored"] == 1
