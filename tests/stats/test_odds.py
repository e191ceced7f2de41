import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from harness import odds, scores
from harness.errors import InputError

PENALTYBLOG = {
    "proportional": [0.3587380362, 0.4211272598, 0.2201347040],
    "additive": [0.3595618016, 0.4239740399, 0.2164641585],
    "power": [0.3591710999, 0.4237307530, 0.2170981472],
    "shin": [0.3593439196, 0.4232438482, 0.2174122322],
    "odds_ratio": [0.3588103621, 0.4225614222, 0.2186282157],
}
each_method = pytest.mark.parametrize("method", PENALTYBLOG)


def markets(count, width):
    rng = np.random.default_rng(width)
    return 1 / (rng.dirichlet(np.full(width, 8), count) * rng.uniform(1.01, 1.08, (count, 1)))


@each_method
def test_devig_matches_penaltyblog(method):
    assert odds.devig([[2.7, 2.3, 4.4]], method)[0] == pytest.approx(PENALTYBLOG[method], abs=1e-9)


@pytest.mark.parametrize("width", [2, 3, 8])
def test_shin_matches_the_shin_package(width):
    shin = pytest.importorskip("shin", reason="the shin package is installed only before Python 3.13")
    prices = markets(40, width)
    expected = np.array([shin.calculate_implied_probabilities(row.tolist()) for row in prices])
    assert odds.devig(prices, "shin") == pytest.approx(expected, abs=1e-9)


def test_two_way_prices():
    assert odds.devig([3.64, 1.29])[0] == pytest.approx(0.2617, abs=5e-5)
    assert odds.devig([3.64, 1.29], "additive")[0] == pytest.approx(0.2498, abs=5e-5)
    assert (odds.devig(markets(99, 2), "shin") == odds.devig(markets(99, 2), "additive")).all()


def test_additive_stops_at_zero():
    share = (1 / 1.05 + 1 / 12 - 1) / 2
    assert odds.devig([1.05, 12, 101], "additive") == pytest.approx([1 / 1.05 - share, 1 / 12 - share, 0])


@each_method
def test_a_book_under_one_is_raised(method):
    assert odds.devig([2.05, 2.05], method) == pytest.approx([0.5, 0.5])
    assert (odds.devig([2.2, 3.9, 4.4], method) > odds.implied([2.2, 3.9, 4.4])).all()


@each_method
@given(st.lists(st.floats(1.001, 1000), min_size=2, max_size=12))
def test_any_prices_give_probabilities_in_their_order(method, prices):
    fair = odds.devig(sorted(prices), method)
    assert fair.sum() == pytest.approx(1, abs=1e-12)
    assert fair.min() >= 0
    assert (np.diff(fair) <= 1e-12).all()


@each_method
def test_a_market_is_untouched_by_its_neighbours(method):
    prices = markets(10_000, 3)
    prices[[0, 1, 2], 1] = np.nan, 0, 1
    prices[3] = 1.05, 12, 101
    fair = odds.devig(prices, method)
    assert np.isnan(fair[:3]).all()
    for row in (3, 4, 5, 6, 7, 8191, 8192, 9999):
        assert (fair[row] == odds.devig(prices[row], method)).all()


def test_offset():
    assert odds.devig([[2, 1.8], [101, 1.01]], "offset", 0.02) == pytest.approx(
        np.array([[0.48, 0.52], [0, 1]])
    )
    assert np.isnan(odds.devig([2.7, 2.3, 4.4], "offset", 0.02)).all()


def test_fit_offset_matches_scipy():
    prices = markets(2000, 2)
    won = np.random.default_rng(1).random(2000) < odds.devig(prices)[:, 0]
    best = optimize.minimize_scalar(
        lambda c: scores.log(1 / prices[:, 0] - c, won).mean(), bounds=(-0.05, 0.1), options={"xatol": 1e-9}
    )
    assert odds.fit_offset([*prices, [2, np.nan]], [*won, 1]) == pytest.approx(best.x, abs=1e-6)


def test_closing_line_value_is_against_the_fair_close():
    assert odds.closing_line_value(1.95, odds.devig([1.91, 1.91])[0]) == pytest.approx(-0.025)


def test_conversions():
    assert odds.from_american([-110, 100, -100, 0]) == pytest.approx([21 / 11, 2, 2, np.nan], nan_ok=True)
    assert odds.to_american(odds.from_american([-110, 100, 250])) == pytest.approx([-110, 100, 250])
    assert odds.from_fractional(["10/11", "5/1", "10/11"]) == pytest.approx([21 / 11, 6, 21 / 11])
    assert odds.devig(np.empty((0, 3)), "power").shape == (0, 3)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: odds.devig([-110, -110]), "from_american"),
        (lambda: odds.devig([0.5, 0.5]), "above 1"),
        (lambda: odds.devig([[1.9]]), "every outcome's price"),
        (lambda: odds.devig([1.9, 1.9], "shinn"), "Did you mean `shin`"),
        (lambda: odds.devig([1.9, 1.9], "offset"), "both or neither"),
        (lambda: odds.devig([1.9, 1.9], offset=0.02), "both or neither"),
        (lambda: odds.from_american([1.91]), "100 or more"),
        (lambda: odds.from_fractional(["1/0"]), "no fraction"),
        (lambda: odds.from_fractional([1.91]), "no fraction"),
        (lambda: odds.closing_line_value(1.95, 1.91), "Give a probability"),
        (lambda: odds.fit_offset([[2.7, 2.3, 4.4]], [1]), "two-way"),
        (lambda: odds.fit_offset([[1.9, 1.9]], [None]), "No market"),
    ],
)
def test_bad_input_is_named(call, says):
    with pytest.raises(InputError, match=says):
        call()
