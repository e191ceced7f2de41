"""What could load wrongly is settled by the file's own evidence, or else left for the user to fill in."""

import numpy as np
import pytest

from harness.errors import InputError

DAY = "2027-09-19"
GAME = f"{DAY},Bills,Jets"


def season(header, row, games=60):
    """A file in which each game's home side is better by `edge` points, and then wins by `margin`."""
    random = np.random.default_rng(1)
    edges = np.round(random.normal(2, 6, games)) + 0.5
    rows = []
    for n, edge in enumerate(edges):
        chance, margin = 1 / (1 + np.exp(-edge / 6)), round(edge + random.normal(0, 7))
        rows.append(",".join(map(str, [f"game{n:03}", *row(edge, round(chance, 3), margin, n)])))
    return "\n".join([f"Game Id,{header}", *rows]), list(edges)


def odds(chance):
    return round(1 / chance / 1.03, 3), round(1 / (1 - chance) / 1.03, 3)


def test_a_blank_fails_until_it_is_filled(suggested):
    found = suggested(f"Kickoff,Home,Away,Home Prob\n{DAY} 13:00,Bills,Jets,.6")
    assert found.asked == ["timezone"]
    with pytest.raises(InputError, match="`timezone` is still"):
        found.tables()
    assert found.rows("forecasts", "start", "America/Chicago") == [f"{DAY}T18:00:00Z"]


def test_a_zone_comes_from_the_header_before_the_lab(suggested):
    text = f"Kickoff,Home,Away,Home Prob\n{DAY} 13:00,Bills,Jets,.6"
    assert suggested(text, timezone="Europe/London").rows("forecasts", "start") == [f"{DAY}T12:00:00Z"]
    headed = suggested(text.replace("Kickoff", "Kickoff UTC"), timezone="Europe/London")
    assert headed.rows("forecasts", "start") == [f"{DAY}T13:00:00Z"]


def test_a_clock_with_no_zone_is_left_beside_its_date(suggested):
    found = suggested(f"Date,Time,Home,Away,Home Prob\n{DAY},1:00 PM,Bills,Jets,.6")
    assert "timezone:" not in found.layout
    assert found.rows("forecasts", "start")[0][:11] in (f"{DAY}+", f"{DAY}-")


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        (f"Date,Home,Away,Win Prob\n{GAME},.6", "home_prob"),
        (f"Date,Home,Away,Pred Spread\n{GAME},-3.2", "predicted_margin"),
        (f"Date,Home,Away,Spread,Home Cover %,Away Cover %\n{GAME},3,55%,45%", "home_line"),
        (f"Date,Home,Away,Spread,Pick\n{GAME},-3,Jets", "market"),
        (f"Date,Home,Away,Market,Pick,Line\n{GAME},spread,Jets,-3", "line"),
        (f"Date,Home,Away,Pick,Prob\n{GAME},Jets,.45", "prob"),
        (f"Date,Home,Away,Pick\n{DAY},Oslo,Bergen,Oslo", "market"),
        (f"Date,Game,Home Prob\n{DAY},Jets vs Bills,.6", "Game"),
        ("Date,Home,Away,Home Prob\n03/04/2027,Bills,Jets,.6", "date_order"),
        ("Date,Home,Away,Home Prob\n9/19,Bills,Jets,.6", "dates_from"),
        (f"Date,Home,Away,Home Prob,Created\n{GAME},.6,{DAY} 09:15", "timezone"),
        (f"Timestamp,Home,Away,Home Prob\n{DAY}T09:15:22Z,Bills,Jets,.6", "start"),
        (f"Date,Home,Away,Home Kelly,Pred\n{GAME},.02,high", "home_prob"),
    ],
)
def test_what_one_row_cannot_show_is_asked(suggested, text, asked):
    assert suggested(text).asked == [asked]


def test_a_file_named_for_part_of_a_game_is_asked_about(suggested):
    assert suggested(f"Date,Home,Away,Home Prob\n{GAME},.6", "f5_model.csv").asked == ["period"]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("header", ["Spread", "Home Spread"])
def test_a_spreads_sign_follows_the_moneyline_whatever_its_header(suggested, header, sign):
    text, edges = season(
        f"Home ML,Away ML,{header},Home Spread Odds,Away Spread Odds",
        lambda edge, chance, *_: [*odds(chance), sign * edge, 1.91, 1.91],
    )
    prices = suggested(text).tables()["prices"].filter(market="spread", outcome="home")
    assert prices["line"].to_list() == [-edge for edge in edges]


def test_the_favourites_spread_is_not_taken_for_the_home_sides(suggested):
    header = "Home ML,Away ML,Spread,Home Spread Odds,Away Spread Odds"
    text, _ = season(header, lambda edge, chance, *_: [*odds(chance), -abs(edge), 1.91, 1.91])
    found = suggested(text)
    assert set(found.rows("prices", "market")) == {"moneyline"}
    assert "To add `home_line`, fill in: `Spread` if" in found.said


def test_even_prices_beside_wide_spreads_are_no_moneyline(suggested):
    header = "Home Spread,Home Odds,Away Odds"
    text, _ = season(header, lambda edge, *_: [-edge, 1.91, 1.91])
    assert set(suggested(text).rows("prices", "market")) == {"spread"}


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("header", ["Pred Spread", "Pred Margin"])
def test_a_predicted_numbers_sign_follows_the_scores(suggested, header, sign):
    text, edges = season(
        f"{header},Home Pts,Away Pts", lambda edge, _, margin, n: [sign * edge, 50 + margin, 50]
    )
    assert suggested(text).rows("forecasts", "predicted") == edges


@pytest.mark.parametrize("side", ["home", "away"])
def test_a_lone_probabilitys_side_follows_the_prices(suggested, side):
    text, _ = season("Prob,Home ML,Away ML", lambda _, p, *__: [p if side == "home" else 1 - p, *odds(p)])
    assert set(suggested(text).rows("forecasts", "outcome")) == {side}


def test_the_favourites_probability_is_not_taken_for_the_home_sides(suggested):
    text, _ = season("Prob,Home ML,Away ML", lambda _, p, *__: [max(p, 1 - p), *odds(p)])
    assert suggested(text).asked == ["home_prob"]


@pytest.mark.parametrize("own", [True, False])
def test_a_probability_beside_a_pick_is_of_the_side_that_its_values_show(suggested, own):
    def row(edge, p, *_):
        return ["Bills", "Jets", "Bills" if edge > 0 else "Jets", max(p, 1 - p) if own else p]

    text, edges = season("Home,Away,Pick,Model Prob", row)
    forecasts = suggested(text).rows("forecasts", "outcome prob")
    assert [(prob > 0.5) == (outcome == "home") for outcome, prob in forecasts] == [e > 0 for e in edges]


@pytest.mark.parametrize("told", ["own", "home", "negated"])
def test_a_picks_line_is_of_the_side_that_the_results_show(suggested, told):
    def row(edge, _, margin, n):
        turn = 1 if n % 2 else -1
        line = {"own": -edge * turn, "home": -edge, "negated": edge}[told]
        won = turn * (margin - edge) > 0
        return ["spread", "home" if n % 2 else "away", line, "W" if won else "L", 50 + margin, 50]

    text, edges = season("Type,Side,Line,Result,Home Pts,Away Pts", row)
    assert suggested(text).rows("forecasts", "line") == [-e if n % 2 else e for n, e in enumerate(edges)]


def test_probabilities_that_restate_the_prices_are_no_forecast(suggested):
    text, _ = season("Home Prob,Away Prob,Home ML,Away ML", lambda _, p, *__: [p, round(1 - p, 3), *odds(p)])
    assert set(suggested(text).tables()) == {"prices"}


def test_two_teams_records_are_no_forecast(suggested):
    found = suggested(f"Date,Home,Away,Home Win Pct,Away Win Pct,Home ML,Away ML\n{GAME},.7,.6,-150,+130")
    assert "forecasts" not in found.tables()


@pytest.mark.parametrize("header", ["Winner", "Home Score,Away Score"])
def test_what_always_goes_the_models_way_is_no_result(suggested, header):
    def row(edge, p, *_):
        return [p, *(["home" if edge > 0 else "away"] if header == "Winner" else [int(50 + 2 * edge), 50])]

    assert set(suggested(season(f"Model Home Prob,{header}", row)[0]).tables()) == {"forecasts"}


def test_a_game_still_to_come_is_not_a_goalless_tie(suggested):
    text = f"Date,Home,Away,Home Prob,Home Score,Away Score\n{GAME},.6,24,17\n2027-09-26,Bears,Rams,.4,0,0"
    assert "results" not in suggested(text).tables()


def test_a_number_on_the_card_is_no_id(suggested):
    assert suggested("Date,Race,Horse,Win Prob\n2027-01-01,1,Dash,.3\n2027-01-02,1,Plod,.2").asked


@pytest.mark.parametrize(("days", "asked"), [(1, []), (4, ["game"])])
def test_a_doubleheader_every_day_is_asked_about(suggested, days, asked):
    rows = [f"2027-09-1{day},Mets,Cubs,{prob}" for day in range(days) for prob in (0.6, 0.62)]
    assert suggested("\n".join(["Date,Home,Away,Home Prob", *rows])).asked == asked


@pytest.mark.parametrize(
    "rows",
    [
        [f"{DAY},Oslo,{away},.6" for away in ("Bergen", "Molde", "Tromso")],
        [f"2027-09-{day},Bills,Jets,.6" for day in range(14, 19)],
    ],
)
def test_the_day_on_which_a_model_ran_is_no_start(suggested, rows):
    assert suggested("\n".join(["Date,Home,Away,Home Prob", *rows])).asked == ["start"]


def test_a_baseball_series_is_not_asked_about(suggested):
    rows = [f"2027-09-{day},Mets,Cubs,.6" for day in range(14, 18)]
    assert len(suggested("\n".join(["Date,Home,Away,Home Prob", *rows])).rows("forecasts", "prob")) == 4


def test_teams_picked_by_name_need_no_home_side(suggested):
    found = suggested(f"Date,Game,Team,At Home,Win Prob\n{DAY},Jets vs Bills,Jets,0,.6")
    assert found.rows("forecasts", "away outcome") == [("Jets", "away")]
    assert "games" not in found.tables()


def test_a_seasons_points_are_no_score(suggested):
    found = suggested(f"Date,Home,Away,Home Prob,Home Pts,Away Pts\n{DAY},Arsenal,Chelsea,.6,41,33")
    assert set(found.tables()) == {"forecasts"}


def test_a_bet_whose_outcome_is_in_another_column_is_counted_as_left_out(suggested):
    text = f"Date,Home,Away,Bet Type,Team,Odds,Stake\n{GAME},ml,Jets,+170,1\n{GAME},over,,-110,1"
    found = suggested(text)
    assert found.rows("forecasts", "market outcome price") == [("moneyline", "away", 2.7)]
    assert "Other markets: 1 left out" in found.said


def test_one_market_is_not_given_to_picks_in_two_sports(suggested):
    rows = [f"{DAY},epl,Arsenal,Chelsea,ml,Arsenal", f"{DAY},nfl,Bills,Jets,ml,Jets"]
    text = "\n".join(["Date,League,Home,Away,Type,Pick", *rows])
    assert suggested(text).rows("forecasts", "market") == ["1x2", "moneyline"]
    assert suggested(text.replace("epl", "my-cup")).asked == ["market"]


def test_long_shots_keep_their_own_probabilities(suggested):
    def row(edge, p, _, n):
        # Some are picked with no edge at all.
        return [["home", "draw", "away"][n % 3], round(0.1 + n / 300, 3), 5.5]

    forecasts = suggested(season("Best Bet,Model Prob,Odds", row)[0]).rows("forecasts", "outcome prob")
    assert forecasts[:3] == [("home", 0.1), ("draw", 0.103), ("away", 0.107)]


def test_a_chance_of_winning_is_not_given_to_a_pick_on_the_spread(suggested):
    found = suggested(f"Date,Home,Away,ATS Pick,Win Prob,ML\n{GAME},Bills -6.5,.72,-280")
    assert found.rows("forecasts", "market prob price") == [("spread", None, None)]


@pytest.mark.parametrize(
    "text",
    [
        f"Date,Home,Away,Market,Line,Over Odds,Under Odds\n{DAY},Arsenal,Chelsea,corners:all,9.5,1.9,1.9",
        f"Date,Home,Away,Market,Line,Side,Odds,Stake\n{DAY},Arsenal,Chelsea,corners:all,9.5,over,1.9,1",
    ],
)
def test_corners_are_not_read_as_goals(suggested, text):
    tables = suggested(text).tables()
    assert set(tables.get("prices", tables.get("forecasts"))["market"]) == {"corners:all"}


@pytest.mark.parametrize("form", ["4/{}/2027", "{}/4/2027"])
def test_days_in_a_row_show_the_order_of_a_date(suggested, form):
    rows = [f"{form.format(day)},Mets,Cubs,.6" for day in (1, 2, 3)]
    starts = suggested("\n".join(["Date,Home,Away,Home Prob", *rows])).rows("forecasts", "start")
    assert [start[:10] for start in starts] == ["2027-04-01", "2027-04-02", "2027-04-03"]


def test_bets_whose_lines_the_file_lacks_are_left_out_and_counted(suggested):
    rows = [f"{GAME},north,h2h,Bills,1.5", f"{GAME},north,h2h,Jets,2.7", f"{GAME},north,totals,Over,1.9"]
    found = suggested("\n".join(["Date,Home,Away,Bookmaker,Market,Selection,Odds", *rows]))
    assert found.rows("prices", "price") == [1.5, 2.7]
    assert "Other markets: 1 left out" in found.said


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        (f"Date,Home,Away,Pick\n{DAY},Arsenal,Chelsea,Over 9.5", "market"),
        (f"Date,Home,Away,Total,Over Odds,Under Odds\n{DAY},Mets,Cubs,4.5,1.9,1.9", "market"),
        (f"Date,Match,Selection,Odds\n{DAY},Croatia vs Ghana,Ghana,5.5", "market"),
        (f"Date,Team 1,Team 2,Pick\n{GAME},away", "home"),
    ],
)
def test_a_bet_that_may_be_another_than_it_seems_is_asked_about(suggested, text, asked):
    assert suggested(text).asked == [asked]


def test_the_side_beside_a_team_and_its_opponent_is_where_that_team_plays(suggested):
    found = suggested(f"Date,Side,Team,Opponent,Odds,Model Prob\n{DAY},away,Bills,Jets,1.6,.7")
    assert found.rows("forecasts", "away outcome prob") == [("Bills", "away", 0.7)]


def test_a_handicap_that_can_be_drawn_is_no_spread(suggested):
    header = "Home Odds,Draw Odds,Away Odds,Handicap,Handicap Home Odds,Handicap Draw Odds,Handicap Away Odds"
    found = suggested(f"Id,{header}\n1,1.85,3.3,4,-1,3.6,3.3,1.85")
    assert set(found.rows("prices", "market")) == {"1x2"}


@pytest.mark.parametrize(
    ("header", "cells", "table"),
    [
        ("Pick", "Over 9.5", "forecasts"),
        ("Market,Pick", "totals,Over 9.5", "forecasts"),
        ("Total,Over Odds,Under Odds", "9.5,1.9,1.9", "prices"),
    ],
)
def test_the_answer_names_what_a_total_counts(suggested, header, cells, table):
    found = suggested(f"Date,Home,Away,{header}\n{DAY},Arsenal,Chelsea,{cells}")
    assert set(found.rows(table, "market line", "corners")) == {("corners", 9.5)}


@pytest.mark.parametrize("text", ["Game Id,Pick\ng1,baseline\ng1,best_mean", "Game Id,P Home -1.5\ng1,.4"])
def test_what_only_resembles_a_forecast_of_the_winner_is_not_loaded_as_one(suggested, text):
    assert suggested(text).asked == ["home_prob"]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("games", "asked"), [(30, ["home_line"]), (400, [])])
def test_home_advantage_shows_a_spreads_sign_over_many_games(suggested, sign, games, asked):
    text, edges = season("Home,Away,Spread", lambda edge, *_: ["Bills", "Jets", sign * edge], games)
    found = suggested(text)
    assert found.asked == asked
    if not asked:
        assert found.tables()["prices"].filter(outcome="home")["line"].to_list() == [-e for e in edges]


def test_a_bare_prediction_is_a_margin_beside_one_of_its_size(suggested):
    def row(edge, _, margin, n):
        return ["Bills", "Jets", edge + 0.1, margin]

    text, edges = season("Home,Away,Prediction,Actual Margin", row, 400)
    assert suggested(text).rows("forecasts", "predicted") == pytest.approx([edge + 0.1 for edge in edges])
    assert suggested(text.replace("Actual Margin", "Wind")).asked == ["predicted_margin"]


@pytest.mark.parametrize("covering", [True, False])
def test_a_probability_that_ignores_the_handicap_may_be_of_covering_it(suggested, covering):
    text, _ = season("Home Line,Home Prob", lambda edge, p, _, n: [-edge, 0.47 + n / 1000 if covering else p])
    assert suggested(text).asked == ["home_prob"] * covering


@pytest.mark.parametrize(
    "text",
    [
        f"Date,Home,Away,Home Win Prob,Home Spread,Total\n{GAME},.6,-3.5,44.5",
        f"Date,Home,Away,Proj Home,Proj Away,Home Spread,Total\n{GAME},24.1,20.5,-3.5,44.5",
    ],
)
def test_a_models_own_numbers_are_no_books_lines(suggested, text):
    assert set(suggested(text).tables()) == {"forecasts"}


def test_a_models_own_scores_are_no_results(suggested):
    text = f"Date,Home,Away,Home Score,Away Score\n{GAME},24,17"
    assert suggested(text, "predictions.csv").asked == ["home_prob"]
    assert suggested(text, "scores.csv").rows("results", "home_score") == [24]


def test_a_chance_worked_out_after_the_game_is_no_forecast(suggested):
    assert suggested(f"Date,Home,Away,Home Postgame Win Prob\n{GAME},.98").asked == ["home_prob"]


def test_a_tournaments_date_is_not_its_matches(suggested):
    rows = [f"20270111,Abe,{loser},1.4,3.0" for loser in ("Bo", "Cy", "Dan", "Ed")]
    assert suggested("\n".join(["Tourney Date,Winner Name,Loser Name,B365W,B365L", *rows])).asked == ["start"]


def test_a_draw_loses_every_pick_in_a_file_that_picks_one(suggested):
    rows = ["1,home,.5,2.2", "1,draw,.3,3.6", "2,away,.4,2.8", "2,draw,.3,3.6", "3,home,.6,1.8"]
    text = "\n".join(["Id,Outcome,Model Prob,Odds", *rows])
    assert set(suggested(text).rows("forecasts", "market")) == {"1x2"}


def test_a_line_with_no_point_is_not_guessed_in_an_unknown_sport(suggested):
    assert suggested(f"Date,Home,Away,Pick\n{DAY},Oslo,Bergen,over25").asked


def test_a_teams_result_is_not_that_of_a_pick_against_it(suggested):
    found = suggested(f"Date,Team,Opponent,Predicted Winner,Result\n{GAME},Jets,W")
    assert set(found.tables()) == {"forecasts"}


@pytest.mark.parametrize(("stamp", "asked"), [("T15:00Z", []), ("", ["timezone"])])
def test_starts_in_the_small_hours_are_in_utc_beside_a_time_that_is(suggested, stamp, asked):
    text = f"Kickoff,Home,Away,Home Prob,Created\n{DAY} 00:20,Bills,Jets,.6,2027-09-18{stamp}"
    found = suggested(text, timezone="America/New_York")
    assert found.asked == asked
    assert found.rows("forecasts", "start", "UTC") == [f"{DAY}T00:20:00Z"]


def test_the_time_at_which_a_model_ran_is_no_start(suggested):
    found = suggested(f"Date,Time,Home,Away,Home Prob\n{DAY},09:15:22,Bills,Jets,.6", timezone="UTC")
    assert found.rows("forecasts", "start") == [f"{DAY}+00:00"]


@pytest.mark.parametrize("cell", ["10/03", "03/10", "10/03/2027"])
def test_the_day_in_a_files_name_shows_the_order_and_year_of_its_dates(suggested, cell):
    text = f"Date,Home,Away,Home Prob\n{cell},Bills,Jets,.6"
    assert suggested(text, "model_20271002.csv").rows("forecasts", "start")[0][:10] == "2027-10-03"
    assert "date_order" in suggested(text, "model_20270602.csv").asked


def test_implied_chances_are_a_models_only_in_its_own_file(suggested):
    text = f"Date,Home,Away,Implied Home Win %,Implied Away Win %\n{GAME},61,39"
    assert suggested(text, "predictions.csv").rows("forecasts", "prob") == [0.61, 0.39]
    assert suggested(text).asked == ["home_prob"]


def test_shares_of_possession_are_no_forecast(suggested):
    found = suggested(f"Date,Home,Away,Home Possession %,Away Possession %\n{DAY},Arsenal,Chelsea,61,39")
    assert found.asked == ["home_prob"]


def test_a_pick_beside_its_own_spread_is_not_backed_to_win(suggested):
    assert suggested(f"Date,Home,Away,Picked Team,Picked Spread\n{GAME},Jets,9.7").asked == ["market"]


def test_rows_with_no_teams_do_not_pass_any_words_for_a_team(suggested):
    rows = [f"{DAY},,Rams gana", f"{DAY},,Bears gana", f"{DAY},Jets @ Bills,Jets gana"]
    assert suggested("\n".join(["Date,Game,Pick", *rows])).asked


def test_a_models_source_is_no_book_and_its_time_is_that_of_its_prices(suggested):
    rows = [f"g1,nightly,{DAY}T{hour}:00Z,.6,{price},2.6" for hour, price in (("09", 1.5), ("10", 1.55))]
    found = suggested("\n".join(["game_id,source,prediction_time,p_home,ml_home,ml_away", *rows]))
    prices = found.tables()["prices"].filter(outcome="home")
    assert prices.select("book", "price").rows() == [("my-book", 1.5), ("my-book", 1.55)]
    assert [at.hour for at in prices["quoted_at"]] == [9, 10]


@pytest.mark.parametrize(("point", "price"), [(3.5, 1.3), (2.5, None)])
def test_a_price_at_another_line_is_not_the_picks(suggested, point, price):
    text = f"Date,Home,Away,Selection,Odds,Nearest Point\n{DAY},Arsenal,Chelsea,Under 3.5,1.3,{point}"
    assert suggested(text).rows("forecasts", "line price") == [(3.5, price)]
