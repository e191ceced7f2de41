"""Files in which every row could be right, and the whole is probably not what it seems."""

import pytest

from harness.matching.aliases import spellings

WIDE = "game,league,forecaster,home_prob,away_prob\n"
BOOK = "game,league,book,quoted_at,home_odds,away_odds\n"


def lines(form, count):
    return "".join(form.format(n=n) + "\n" for n in range(count))


@pytest.mark.parametrize("league", ["epl", "E0", "soccer_japan_j_league"])
def test_a_soccer_forecast_with_no_draw_must_name_its_market(rows, problems, league):
    text = f"{WIDE}g,{league},m,0.45,"
    assert "two-way or three-way" in problems(text, aliases=spellings, skip_invalid=True)[0].cause
    for market in ("1x2", "moneyline"):
        layout = f"{{headers: [home_prob], fixed: {{market: {market}}}}}"
        assert rows(text, "forecasts", "market", layout=layout, aliases=spellings) == [market]


def test_soccer_that_leaves_room_for_a_draw_is_three_way(rows):
    assert rows(f"{WIDE}g,epl,m,0.45,0.3", "forecasts", "market") == ["1x2"] * 2
    books = f"{BOOK}a,epl,b,close,2.1,3.4\nb,epl,b,close,1.55,2.45"
    assert rows(books, "prices", "market") == ["1x2", "1x2", "moneyline", "moneyline"]
    picks = "game,league,forecaster,market,outcome\na,epl,m,by-pick,Arsenal\nb,nba,m,by-pick,Heat"
    assert rows(picks, "forecasts", "market") == ["1x2", "moneyline"]


def test_prices_or_results_show_a_draw_in_any_league(problems, rows):
    assert "imply only 77%" in problems(BOOK + lines("g{n},x,b,close,2.1,3.4", 5))[0].cause
    scored = "game,forecaster,home_prob,home_score,away_score\n" + lines("g{n},m,0.4{n},{n},0", 30)
    assert set(rows(scored, "forecasts", "market")) == {"moneyline"}
    assert "11 of these 40 games were drawn" in problems(scored + lines("d{n},m,0.4,1,1", 10))[0].cause


def test_a_spread_against_its_moneyline_is_pointed_out(reading):
    head = "game,book,quoted_at,home_odds,away_odds,home_line,home_spread_odds,away_spread_odds\n"
    assert reading(head + "a,b,close,-300,+250,-7,-110,-110\nb,b,close,-130,+110,1.5,-220,+180").notes == []
    (note,) = reading(head + "a,b,close,-300,+250,7,-110,-110").notes
    assert "favourite gets points" in note


def test_a_column_that_never_varies_is_pointed_out(reading):
    head = "game,book,quoted_at,home_line,home_spread_odds\n"
    assert reading(head + lines("g{n},b,close,{n}.5,-110", 25)).notes == []
    (note,) = reading(head + lines("g{n},b,close,2.5,-110", 25)).notes
    assert "All 25 games have the line 2.5" in note


def test_a_column_that_always_wins_is_no_home_side(reading):
    body = lines("x,2027-01-01,A{n},B{n},home", 15) + lines("x,2027-01-02,D{n},C{n},home", 15)
    tables = reading("league,start,home,away,winner\n" + body).tables
    assert tables["games"]["sides"].to_list() == ["none"] * 30
    assert tables["results"]["winner"].to_list() == ["home"] * 15 + ["away"] * 15
    by_name = "league,start,winner,loser\n" + lines("x,2027-01-01,P{n}a,P{n}b", 30)
    assert "tells the winner of every game" in reading(by_name).notes[0]
    assert "wins every game" in reading("game,winner\n" + lines("g{n},home", 30)).notes[0]


def test_a_kept_column_that_varies_within_a_game_stays_with_each_forecast(rows):
    text = "Id,Stat,Who,Line,P,Role\ng,pts,Ann,10.5,0.7,starter\ng,pts,Bea,4.5,0.4,bench"
    layout = "{forecaster: m, columns: {game: Id, market: Stat, subject: Who, over_prob: P}, keep: [Role]}"
    assert rows(text, "forecasts", "subject role", layout=layout) == [("Ann", "starter"), ("Bea", "bench")]


def test_only_baseball_or_an_unknown_sport_has_two_games_on_a_date(rows, problems):
    text = "start,home,away,forecaster,home_prob\n2027-05-01,A,B,m,0.5\n2027-05-01,A,B,m,0.6"
    assert len(set(rows(text, "forecasts", "game", league="mlb"))) == 2
    assert "another probability" in problems(text, league="nba")[0].cause
