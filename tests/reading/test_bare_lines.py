"""A line with no price is sealed, and never in place of one that has a price."""

import pytest

QUOTE = "market outcome line price"
LONG = "game,book,quoted_at,market,outcome,line,price\n"
SPREAD = [("spread", "home", -3.5, None), ("spread", "away", 3.5, None)]
TOTAL = [("total", "over", 47.5, None), ("total", "under", 47.5, None)]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("home_line,total_line\ng1,b,close,-3.5,47.5", SPREAD + TOTAL),
        ("home_line,total_line\ng1,b,close,NL,47.5", TOTAL),
        ("home_line,home_spread_odds,away_spread_odds\ng1,b,close,-3.5,,", SPREAD),
        (
            "home_line,home_spread_odds,away_spread_odds\ng1,b,close,-3.5,1.9,",
            [("spread", "home", -3.5, 1.9)],
        ),
        ("home_odds,total_line\ng1,b,close,1.5,47.5", [("moneyline", "home", None, 1.5), *TOTAL]),
        ("market,outcome,line\ng1,b,close,spread,away,3.5\ng1,b,close,moneyline,away,", SPREAD[1:]),
        ("market,line\ng1,b,close,total,47.5", TOTAL[:1]),
        ("market,outcome,price\ng1,b,close,total,Under 47.5,", TOTAL[1:]),
        ("forecaster,market,predicted,line\ng1,b,close,me,total,44,47.5", TOTAL[:1]),
    ],
)
def test_a_blank_or_absent_price_leaves_the_line(rows, text, wanted):
    assert rows(f"game,book,quoted_at,{text}\n", "prices", QUOTE) == wanted


@pytest.mark.parametrize(
    "rival",
    [
        "g1,b,2027-09-19T12:00Z,spread,home,-10.5,",
        "g1,B,2027-09-19T12:01Z,Spreads,away,10.5,",
        "g1,c,close,spread,home,-10.5,OTB",
        "g1,c,close,spread,home,-10.5,0",
        "g1,c,close,spread,home,-10.5,\ng1,c,close,spread,home,-7.5,",
        "g1,c,close,moneyline,home,0,",
        "g1,,close,spread,home,-10.5,",
    ],
)
def test_what_is_no_main_line_is_left_out_and_counted(reading, rival):
    found = reading(f"{LONG}g1,b,2027-09-19T12:00Z,spread,home,-3.5,1.9\n{rival}\n")
    assert found.tables["prices"].select(QUOTE.split()).rows() == [("spread", "home", -3.5, 1.9)]
    assert any("left out" in note for note in found.notes)


def test_an_opening_line_stands_beside_a_priced_close(rows):
    text = f"{LONG}g1,b,open,total,over,45,\ng1,b,close,total,over,47,1.9\ng1,c,close,total,over,46,\n"
    assert rows(text, "prices", "line price") == [(45, None), (47, 1.9), (46, None)]


def test_a_shared_or_fixed_line_is_not_given_to_a_book_that_has_no_price(rows):
    text = """
        Div,Date,HomeTeam,AwayTeam,AHh,B365AHH,B365AHA,PAHH,PAHA,P>2.5,P<2.5
        E0,14/08/2027,Leeds,Fulham,-0.5,1.9,2.0,,,,
    """
    assert rows(text, "prices", "book price") == [("bet365", 1.9), ("bet365", 2.0)]


def test_lines_need_a_book_and_a_time_unless_the_file_has_another_use(reading, problems):
    assert "lines, it lacks `quoted_at`" in problems("game,book,home_line\ng1,b,-3.5\n")[0].cause
    found = reading("game,forecaster,home_line,home_spread_prob\ng1,me,-3.5,0.55\n")
    assert list(found.tables) == ["forecasts"]
    assert any("give the file a `book`" in note for note in found.notes)


def test_a_line_stays_a_column_of_games_for_where(rows):
    text = """
        league,start,home,away,book,quoted_at,home_odds,total_line
        nfl,2027-09-19,Bills,Jets,b,close,1.5,47.5
    """
    assert rows(text, "games", "total_line") == ["47.5"]


def test_a_fixed_line_is_read_only_with_its_prices(rows):
    layout = "{columns: {game: Id}, fixed: {total_line: 2.5, book: b, quoted_at: pre}}"
    found = rows("Id,over_odds\ng1,1.9\ng2,\n", "prices", QUOTE, layout=layout)
    assert found == [("total", "over", 2.5, 1.9)]
