"""Prices, probabilities and times: what a column settles, and what only a setting can."""

import pytest


def prices(*cells, separator=","):
    header = "game,book,market,outcome,quoted_at,price\n"
    body = "".join(f'g{n},b,moneyline,home,close,"{{}}"\n' for n in range(len(cells)))
    return (header + body).replace(",", separator).format(*cells)


def probabilities(*cells):
    body = "".join(f'g{n},m,moneyline,home,"{cell}"\n' for n, cell in enumerate(cells))
    return f"game,forecaster,market,outcome,prob\n{body}"


def starts(*cells):
    return "game,league,start,home,away\n" + "".join(f'g{n},l,"{cell}",A,B\n' for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1.91", "-200", "+150", "EVEN", "5/2", "2"], {}, [1.91, 1.5, 2.5, 2, 3.5, 2]),
        (["150", "-200"], {}, [2.5, 1.5]),
        (["151", "1.5"], {}, [151, 1.5]),
        (["150"], {"odds": "american"}, [2.5]),
        (["150", "-200"], {"odds": "decimal"}, [150, 1.5]),
        (["1.91"], {"odds": "american"}, [1.91]),
        (["+1,200", "-200"], {}, [13, 1.5]),
        (["1,909", "2,5"], {}, [1.909, 2.5]),
        (["(200)", "150", "400-"], {}, [1.5, 2.5, 1.25]),
        (["$1.91", "@ 2.50", "A$3"], {}, [1.91, 2.5, 3]),
        (["5-2", "3 to 1", "6/4F", "Evens Fav"], {}, [3.5, 4, 2.5, 2]),
        (["–200", "(+150)", "+ 300"], {}, [1.5, 2.5, 4]),
    ],
)
def test_prices_become_decimal(rows, cells, options, expected):
    assert rows(prices(*cells), "prices", "price", **options) == expected


@pytest.mark.parametrize("cells", [["150"], ["150", "-110", "1.91"]])
def test_a_bare_150_is_never_guessed_or_skipped(problems, cells):
    (problem,) = problems(prices(*cells), skip_invalid=True)
    assert problem.line == 2
    assert "`odds: american`" in problem.fix


@pytest.mark.parametrize("cells", [["0.5"], ["-50"], ["50", "-110"], ["1/0"], ["inf"], ["1,909", "1.5"]])
def test_an_impossible_price_is_bad(problems, cells):
    assert [problem.line for problem in problems(prices(*cells))] == [2]


def test_thousands_are_not_taken_for_decimals(problems, rows):
    assert "decimals or thousands" in problems(prices("1.250", "-110", separator=";"))[0].cause
    assert rows(prices("1.250", "1.909", separator=";"), "prices", "price") == [1.25, 1.909]
    assert rows(prices("1,250", "1,909", separator=";"), "prices", "price") == [1.25, 1.909]


def test_no_quote_is_counted(reading):
    result = reading(prices("0", "1", "", "1.5", "NL"))
    assert result.tables["prices"].height == 1
    assert [note.split(": ")[-1] for note in result.notes] == [
        "1 left out (first at line 4).",
        "1 left out (first at line 6).",
        "2 left out (first at line 2).",
    ]


def test_percentages_need_a_sign_or_the_setting(problems, rows):
    assert rows(probabilities("61%", "0,5", "1"), "forecasts", "prob") == [0.61, 0.5, 1]
    (problem,) = problems(probabilities("61", "45", "1"), skip_invalid=True)
    assert "`prob_scale: percent`" in problem.fix
    assert rows(probabilities("57.7", "1"), "forecasts", "prob", prob_scale="percent") == [0.577, 0.01]


def test_a_labs_percent_setting_does_not_shrink_a_file_of_fractions(problems):
    assert "`prob_scale: fraction`" in problems(probabilities("0.61"), prob_scale="percent")[0].fix


@pytest.mark.parametrize(
    "cell",
    [
        "2027-09-19T20:20",
        "2027-09-20 00:20:00+00",
        "2027-09-20T05:50+0530",
        "2027/09/19 8:20 pm",
        "9/19/2027 8:20:00 PM",
        "19.09.27 20.20",
        "19 septembre 2027 20h20",
        "19. September 2027 um 20:20 Uhr",
        "8:20 PM, 19th of Sep 2027",
        "20/09/2027 - 01:20 (BST)",
        "2027-09-20 10:20 GMT+10",
        "20 Sep 2027 8.20am AWST",
        "Sun, Sep 19th, 2027 at 8:20 p.m. ET",
        "20-Sep-2027 12:20 AM UTC",
        "46649.847222222",
        "46649 20:20",
        "1821399600",
        "1821399600000",
    ],
)
def test_times_in_the_ways_they_are_written(rows, cell):
    assert rows(starts(cell), "games", "start", timezone="America/New_York") == ["2027-09-20T00:20:00Z"]


@pytest.mark.parametrize("cell", ["2027-09-19", "20270919", "46649", "19 Sept 2027 TBD", "2027-09-19-04:00"])
def test_a_bare_date_keeps_its_zone(rows, cell):
    assert rows(starts(cell), "games", "start", timezone="America/New_York") == ["2027-09-19-04:00"]


@pytest.mark.parametrize("cell", ["2027-02-30", "9/19", "2027-09-19 13:00 pm", "2027-07-19 20:20 EST", "7"])
def test_an_impossible_time_is_bad(problems, cell):
    assert [problem.line for problem in problems(starts(cell))] == [2]


def test_date_order_comes_from_the_column_or_the_setting(problems, rows):
    assert rows(starts("03/04/2027", "13/04/2027"), "games", "start")[0] == "2027-04-03+00:00"
    assert rows(starts("03/04/2027"), "games", "start", date_order="mdy") == ["2027-03-04+00:00"]
    assert rows(starts("04/04/2027"), "games", "start") == ["2027-04-04+00:00"]
    assert "`date_order: dmy`" in problems(starts("03/04/2027"))[0].fix
    (odd,) = problems(starts("13/04/2027", "01/04/2027", "04/15/2027", "14/04/2027"))
    assert (odd.line, "both ways" in odd.cause) == (4, True)
    (problem,) = problems(starts("03/04/2027", "13/04/2027"), date_order="mdy", skip_invalid=True)
    assert (problem.line, problem.cause) == (3, "The start `13/04/2027` cannot be in the order mdy.")


def test_a_column_of_midnights_is_one_of_dates(rows):
    found = rows(starts("2027-09-19 00:00:00", "2027-09-20"), "games", "start", timezone=None)
    assert found == ["2027-09-19+00:00", "2027-09-20+00:00"]


def test_one_bad_price_does_not_blame_a_good_one(problems):
    for options in ({}, {"odds": "american"}):
        assert [problem.line for problem in problems(prices("-400", "300", "-300", "8"), **options)] == [5]


def test_three_rounded_chances_may_miss_100_by_one(rows, problems):
    head = "game,forecaster,home_prob,draw_prob,away_prob\n"
    assert rows(head + "g,m,33%,33%,33%", "forecasts", "prob") == pytest.approx([1 / 3] * 3)
    assert "sum to 0.98" in problems(head + "g,m,33%,32%,33%")[0].cause


@pytest.mark.parametrize(
    ("odd", "value"),
    [("−1.5", -1.5), (" 2.50 ", 2.5), ("3.0", 3), ("(2.5)", -2.5), ("1e2", 100), ('"1,234.5"', 1234.5)],
)
def test_an_odd_cell_among_many_different_numbers_is_still_read(rows, problems, odd, value):
    text = "game,forecaster,market,predicted\n" + "".join(f"g{n},m,total,{n}.25\n" for n in range(60))
    assert rows(f"{text}x,m,total,{odd}", "forecasts", "predicted")[-2:] == [59.25, value]
    assert [problem.line for problem in problems(f"{text}x,m,total,{odd}\ny,m,total,#REF!")] == [63]


@pytest.mark.parametrize(
    ("cell", "earlier", "later"),
    [("2027-11-07 01:30", "05:30", "06:30"), ("2027-03-14 02:30", "06:30", "07:30")],
)
def test_a_time_at_a_clock_change_needs_a_decision(problems, rows, cell, earlier, later):
    zone = {"timezone": "America/New_York"}
    assert "clocks change" in problems(starts(cell), **zone)[0].cause
    for choice, clock in (("earlier", earlier), ("later", later)):
        found = rows(starts(cell), "games", "start", layout=f"clock_change: {choice}", format="mine", **zone)
        assert found == [f"{cell[:10]}T{clock}:00Z"]


def test_a_quote_with_only_a_date_is_not_taken_as_made_before_that_days_game(reading):
    result = reading(prices("1.5").replace("close", "2027-09-19"))
    assert str(result.tables["prices"]["quoted_at"].item()) == "2027-09-19 23:59:59+00:00"
    assert "end of that day" in result.notes[0]


@pytest.mark.parametrize(
    ("cell", "market", "line"),
    [
        *((cell, "moneyline", None) for cell in ("Bills win", "Bills to win", "Bills (ML)", "Take Bills")),
        *((cell, "spread", -1.5) for cell in ("Bet Bills -1.5", "Bills -1.5 (RL)", "Bills -1.5 ATS")),
    ],
)
def test_the_words_around_a_pick_are_dropped(rows, cell, market, line):
    text = f"game,forecaster,market,outcome\ng1,me,by-pick,{cell}\n"
    assert rows(text, "forecasts", "market outcome line") == [(market, "Bills", line)]


def test_points_mark_thousands_in_a_column_that_shows_it(rows):
    text = "game;market;value\ne1;cases;1.250,5\ne2;cases;12.400\n"
    assert rows(text, "stats", "value") == [1250.5, 12400]


def test_a_row_of_units_is_passed_over(rows):
    text = "game,book,quoted_at,home_odds\n,,-,$\ng1,b,close,1.5\n"
    assert rows(text, "prices", "price") == [1.5]


def test_one_signed_cell_among_decimal_prices_is_the_one_blamed(problems):
    prices = [1.5, 2, 21, 3.25, 101, 1.91, 2.5, 4, 1.2, -1]
    text = "game,book,quoted_at,home_odds\n" + "".join(f"g{n},b,close,{p}\n" for n, p in enumerate(prices))
    assert [problem.line for problem in problems(text)] == [11]
