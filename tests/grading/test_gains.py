"""Return, closing line value and line move as hypotheses. The kit's prices are 0.96 over their chance."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from tests.grading.bets import a_day_before, close, freeze, looking_back, pick, together
from tests.kit import DAY, HOUR, MINUTE, season
from tests.reports.made import Read

GAMES = season(40)


def prices(games, prob=0.5, lead=DAY, **changes):
    return [row for g in games for row in g.prices(prob, lead, **changes)]


def states(finding):
    return {state: count for state, count in finding["accounting"].items() if count}


def page(world):
    return Read((world.root / world.grade()["report"]).read_bytes())


def test_return_is_the_mean_profit_and_its_page_has_the_record(world):
    found = looking_back(world, "return", GAMES, [pick(g) for g in GAMES[2:]], prices(GAMES))
    profit = [1.9 * g.home_wins - 1 for g in GAMES[2:]]
    assert (found["mean"], found["se"]) == pytest.approx((np.mean(profit), stats.sem(profit)))
    assert (found["questions"], found["games"], states(found)) == (38, 38, {"scored": 38, "unforecast": 2})
    assert found["bets"]["record"]["luck"] == pytest.approx(max(38 * 0.9, np.square(profit).sum()) ** 0.5)
    assert list(world.lab.rows("test")["profit"]) == pytest.approx(profit)
    wins, shown = sum(g.home_wins for g in GAMES[2:]), page(world)
    assert ["Won–lost–pushed", f"{wins}–{38 - wins}–0"] in shown.rows
    assert any("running profit" in alt for alt in shown.alts)


def test_stakes_weigh_the_return_as_weighted_least_squares_does(world):
    stakes = np.arange(40) % 4 * 25.0
    found = looking_back(
        world, "return", GAMES, [pick(g, stake=s) for g, s in zip(GAMES, stakes, strict=True)], prices(GAMES)
    )
    profit, bet = np.array([1.9 * g.home_wins - 1 for g in GAMES]), stakes > 0
    fit = sm.WLS(profit[bet], np.ones(30), stakes[bet]).fit(cov_type="HC1")
    assert (found["mean"], found["se"], found["questions"]) == pytest.approx((fit.params[0], fit.bse[0], 30))
    assert found["bets"]["record"]["profit"] == pytest.approx(profit @ stakes)


def test_a_pick_is_capped_at_the_best_quote_of_its_moment_and_unpriced_without_one(world):
    games = [replace(g, home_wins=True) for g in GAMES[:3]]
    later = prices(games, 0.2, HOUR)
    found = looking_back(
        world,
        "return",
        games,
        [pick(games[0], 1.8), pick(games[1], 9.0), pick(games[2], 3.0)],
        prices(games[:2]),
        prices(games[:2], 0.48, book="south"),
        later,
    )
    record = found["bets"]["record"]
    assert (found["mean"], states(found)) == (pytest.approx((0.8 + 1.0) / 2), {"scored": 2, "unpriced": 1})
    assert (record["capped"], record["unquoted"], record["claimed_return"]) == (1, 1, pytest.approx(10.8 / 3))
    assert "as claimed, the return would be +360.0%" in page(world).text


def test_a_quarter_line_splits_the_stake_and_a_whole_one_pushes(world):
    games = [replace(g, home_wins=True) for g in GAMES[:7]]
    taken = [
        ("home", -6.75),
        ("home", -7.25),
        ("away", 6.75),
        ("away", 7.25),
        ("home", -0.25),
        ("away", 0.75),
        ("home", -7),
    ]
    picks = [
        pick(g, market="spread", outcome=side, line=line)
        for g, (side, line) in zip(games, taken, strict=True)
    ]
    quotes = [
        row | {"line": line if row["outcome"] == side else -line}
        for g, (side, line) in zip(games, taken, strict=True)
        for row in g.prices(0.5, DAY, market="spread")
    ]
    found = looking_back(world, "return", games, picks, quotes, sample={"markets": ["spread"]})
    rows = world.lab.rows("test")
    assert list(rows["profit"]) == pytest.approx([0.45, -0.5, -0.5, 0.45, 0.9, -1])
    assert list(zip(rows["outcome"], rows["line"], strict=True)) == taken[:6]
    assert states(found) == {"scored": 6, "push": 1}


def test_both_sides_of_a_game_are_one_piece_of_evidence(world):
    picks = [pick(g, outcome=side) for g in GAMES for side in ("home", "away")]
    found = looking_back(world, "return", GAMES, picks, prices(GAMES))
    assert (found["mean"], found["se"], found["games"]) == pytest.approx((-0.05, 0, 40))
    assert found["verdict"] != "supported"


def test_bets_are_made_where_the_edge_over_the_median_price_passes_the_threshold(world):
    books = [prices(GAMES, prob, book=str(prob)) for prob in (0.3, 0.5, 0.52)]
    bets = {"bets": {"kind": "bets", "of": "model", "edge": "10%"}}
    found = looking_back(
        world,
        "return",
        GAMES,
        [g.forecast() for g in GAMES],
        *books,
        forecasters=bets,
        claim={"forecaster": "bets"},
    )
    made = [g for g in GAMES if max(g.model, 1 - g.model) * 1.92 > 1.1]
    assert found["mean"] == pytest.approx(
        np.mean([1.92 * ((g.model > 0.5) == g.home_wins) - 1 for g in made])
    )
    assert states(found) == {"scored": len(made), "unforecast": 40 - len(made)}


def test_a_close_must_be_later_than_the_pick_and_near_the_start(world):
    closes = (
        prices(GAMES[:1], 0.6, 10 * MINUTE),
        prices(GAMES[1:2], 0.6, 8 * HOUR),
        prices(GAMES[3:4], 0.6, HOUR),
    )
    picks = [*(pick(g) for g in GAMES[:3]), pick(GAMES[3], 1.6, made_at=GAMES[3].start - HOUR)]
    found = looking_back(world, "clv", GAMES[:4], picks, prices(GAMES[:4]), *closes)
    assert (found["mean"], states(found)) == (pytest.approx(1.9 * 0.6 - 1), {"scored": 1, "unpriced": 3})


def test_untimed_picks_are_held_to_the_labelled_opening_price(world):
    labelled = [prices(GAMES, prob, quoted_at=label) for prob, label in ((0.5, "open"), (0.6, "close"))]
    picks = [pick(g, 2.5, made_at=None) for g in GAMES]
    found = looking_back(world, "clv", GAMES, picks, *labelled, market={"kind": "market", "at": "open"})
    assert (found["mean"], found["verdict"]) == (pytest.approx(1.92 * 0.6 - 1), "supported")


def test_move_is_how_far_the_fair_price_went_the_forecasters_way(world):
    closes = np.random.default_rng(0).normal([0.5 + (g.model - 0.5) / 5 for g in GAMES], 0.02).round(3)
    found = looking_back(
        world,
        "move",
        GAMES,
        [g.forecast() for g in GAMES],
        prices(GAMES),
        [row for g, prob in zip(GAMES, closes, strict=True) for row in g.prices(prob, MINUTE)],
    )
    moves = np.sign([g.model - 0.5 for g in GAMES]) * (closes - 0.5)
    assert (found["mean"], found["se"]) == pytest.approx((moves.mean(), stats.sem(moves)))
    assert (found["verdict"], list(world.lab.rows("test")["move"])) == ("supported", pytest.approx(moves))
    assert "Anticipating the market is not beating it" in page(world).text


def wandering(games):
    """The market is right, and wanders by 3 points."""
    ways = dict(zip((g.id for g in games), np.resize([0.03, -0.03], len(games)), strict=True))
    return lambda game: 0.5 + ways[game.id]


@pytest.mark.parametrize("market", [{"at": "forecast"}, {"at": "20h"}])
def test_a_forecast_that_has_its_price_cannot_be_replaced(world, market):
    games = together(60)
    freeze(world, "move", market={"kind": "market"} | market)
    a_day_before(world, games, [g.forecast(prob=0.6) for g in games])
    world.at(world.now + 30 * MINUTE).add([g.forecast(prob=0.4) for g in games if wandering(games)(g) < 0.5])
    close(world, games, wandering(games))
    found = world.end().finding()
    assert (found["mean"], found["games"], found["bets"]["ignored"]) == pytest.approx((0, 60, 30))


def test_a_pick_cannot_be_retracted_when_the_line_goes_against_it(world):
    games = together(60)
    freeze(world, "clv")
    a_day_before(world, games, [pick(g) for g in games[::2]])
    world.add([pick(g) for g in games[1::2]])
    losers = world.lab.status()["entries"]
    close(world, games, wandering(games))
    world.lab.retract(str(losers), "A slip.")
    found = world.end().finding()
    assert (found["mean"], found["games"], found["bets"]["ignored"]) == pytest.approx((-0.05, 60, 30))


@pytest.mark.parametrize("score", ["move", "clv"])
def test_sealing_only_the_closes_that_suit_earns_nothing(world, score):
    games = together(120)
    freeze(world, score)
    a_day_before(world, games, [pick(g, 1.92, prob=0.6) for g in games])
    close(world, games[::2], lambda game: 0.58)
    found = world.end().finding()
    assert (found["verdict"], found["because"]) == ("inconclusive", "missing_results")
    assert found["missing_results"]["settled"] == "supported"


def test_sealing_only_the_opening_prices_that_suit_earns_nothing(world):
    games = together(120)
    freeze(world, "move")
    made = games[0].start - DAY
    world.at(made).add([g.listing() for g in games], [g.forecast(prob=0.6) for g in games])
    close(world, games, wandering(games))
    world.add([row | {"quoted_at": made} for g in games[::2] for row in g.prices(0.5)])
    found = world.end().finding()
    assert (found["verdict"], found["missing_results"]["settled"]) == ("inconclusive", "supported")


def test_a_book_that_stopped_quoting_does_not_bear_out_a_price(world):
    games = together(2)
    freeze(world, "return")
    world.at(games[0].start - 30 * HOUR).add(prices(games, 0.3, 31 * HOUR, book="gone"))
    a_day_before(world, games, [pick(g, 3.2) for g in games])
    world.finish(games)
    world.end().grade()
    assert list(world.lab.rows("test")["price"]) == pytest.approx([1.92, 1.92])


def test_a_forecast_that_is_newer_than_its_price_must_clear_what_copying_would_gain(world):
    games = together(40)
    freeze(world, "move")
    a_day_before(world, games)
    world.at(world.now + HOUR).add([g.forecast(prob=0.6) for g in games])
    close(world, games, lambda game: 0.55, before=MINUTE)
    assert world.end().finding()["bets"]["head_start"] == pytest.approx(0.05 * (60 / 1439) ** 0.5)


def test_a_sequential_move_needs_no_results_and_outlasts_a_missing_close(world):
    games = together(90)
    freeze(world, "move", stop={"sequential": True})
    a_day_before(world, games, [g.forecast(prob=0.6) for g in games])
    close(world, games[1:], lambda game: 0.52)
    found = world.at(games[-1].start + HOUR).finding()
    assert (found["verdict"], found["games"] < 89) == ("supported", True)
    assert world.lab.verify(recompute=True)["ok"]


def test_bets_on_a_field_lose_the_chance_of_a_non_runner(world):
    race = {"game": "r1", "market": "outright"}
    runners = {"Ash": (0.5, 4.0), "Birch": (0.2, 2.0), "Cedar": (0.3, 4.0)}
    world.end().add(
        {"game": "r1", "league": "test", "start": GAMES[0].start},
        [
            race | {"forecaster": "model", "outcome": name, "prob": prob}
            for name, (prob, _) in runners.items()
        ],
        [
            race | {"book": "north", "outcome": name, "price": price, "quoted_at": "close"}
            for name, (_, price) in runners.items()
        ],
        race | {"outcome": "Cedar", "result": "void"},
        {"game": "r1", "winner": "Ash"},
    )
    freeze(
        world,
        "return",
        {"bets": {"kind": "bets", "of": "model"}},
        {"kind": "market"},
        {"forecaster": "bets"},
        mode="retrospective",
        sample={"markets": ["outright"]},
    )
    assert world.finding()["mean"] == pytest.approx(4 * 0.75 - 1)
    assert list(world.lab.rows("test")["outcome"]) == ["Ash"]


def test_a_later_row_cannot_move_a_priced_forecast_out_of_the_sample(world):
    games = together(60)
    freeze(world, "move", claim={"where": {"tier": ["a"]}})
    a_day_before(world, games, [g.listing(tier="a") for g in games], [g.forecast(prob=0.6) for g in games])
    close(world, games, wandering(games))
    world.add([g.listing(tier="b") for g in games[1::2]])
    found = world.end().finding()
    assert (found["mean"], found["games"]) == pytest.approx((0, 60))


def test_a_tip_on_one_runner_is_capped_and_valued_at_the_close(world):
    start, race = GAMES[0].start, {"game": "r1", "market": "outright"}
    books = {start - 5 * HOUR: (4.0, 2.0, 4.0), start - MINUTE: (2.0, 4.0, 4.0)}
    freeze(world, "clv", sample={"markets": ["outright"]})
    for n, (moment, offered) in enumerate(books.items()):
        quotes = [
            race | {"book": "north", "outcome": name, "price": price, "quoted_at": moment}
            for name, price in zip(("Ash", "Birch", "Cedar"), offered, strict=True)
        ]
        tip = [race | {"forecaster": "model", "outcome": "Ash", "price": 9.0}] * (n == 0)
        world.at(moment).add({"game": "r1", "league": "test", "start": start}, quotes, tip)
    found = world.end().finding()
    assert (found["mean"], found["games"]) == pytest.approx((4 * 0.5 - 1, 1))
