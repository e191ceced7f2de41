"""Forecasts of a number, and stakes."""

import pytest

HEAD = "game,forecaster,market,subject,predicted,quantile,sample\n"


def test_points_quantiles_and_samples_are_read(rows):
    text = (
        HEAD
        + "g,m,margin,,-3.5,,\ng,m,total,,40,25%,\ng,m,total,,50,0.75,\ng,m,pts,Ann,12,,1\ng,m,pts,Ann,12,,2"
    )
    assert rows(text, "forecasts", "market predicted quantile sample") == [
        ("margin", -3.5, None, None),
        ("total", 40, 0.25, None),
        ("total", 50, 0.75, None),
        ("pts", 12, None, "1"),
        ("pts", 12, None, "2"),
    ]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("g,m,total,,50,0.25,\ng,m,total,,40,0.75,", "quantiles cross"),
        ("g,m,total,,50,25,", "not a level"),
        ("g,m,total,,50,1,", "not a level"),
        ("g,m,total,,50,0.5,\ng,m,total,,51,0.50,", "another number"),
        ("g,m,total,,50,,1\ng,m,total,,51,,1", "another number"),
        ("g,m,total,,50,,\ng,m,total,,51,,", "another number"),
        ("g,m,total,,50,0.5,1", "both a `quantile` and a `sample`"),
        ("g,m,total,,,0.5,", "predicted is blank"),
        ("g,m,total,,inf,,", "not a number"),
        ("g,m,spread,,-3,,", "opposite signs"),
        ("g,m,moneyline,,1,,", "takes no `predicted`"),
    ],
)
def test_a_malformed_number_is_refused(problems, lines, said):
    assert said in problems(HEAD + lines)[0].cause


def test_a_repeated_draw_counts_once(rows):
    assert rows(HEAD + "g,m,total,,50,,1\ng,m,total,,50,,1\ng,m,total,,50,,2", "forecasts", "sample") == [
        "1",
        "2",
    ]


def test_a_projection_beside_a_probability_gives_both(rows):
    text = """
        game,forecaster,market,subject,line,outcome,prob,predicted
        g,m,pts,Ann,10.5,over,.6,12.1
        g,m,ml,,,home,.6,Sky
    """
    found = rows(text, "forecasts", "line prob predicted")
    assert found == [(10.5, 0.6, None), (None, None, 12.1), (None, 0.6, None)]


def test_a_forecast_under_value_is_not_sealed_as_a_stat(problems):
    assert (
        "goes under `predicted`" in problems("game,forecaster,market,subject,value\ng,m,pts,Ann,12")[0].cause
    )


def test_wide_files_give_margins_and_totals(rows):
    scores = "game,forecaster,predicted_home_score,predicted_away_score\ng,m,24.3,20.1\nh,m,20,"
    assert rows(scores, "forecasts", "market predicted") == [("margin", 4.2), ("total", 44.4)]
    handicap = "game,forecaster,predicted_home_line\ng,m,-6.5\nh,m,+2"
    assert rows(handicap, "forecasts", "market predicted") == [("margin", 6.5), ("margin", -2)]


def test_a_stake_is_read_as_bettors_write_it(rows, problems):
    head = "game,forecaster,market,outcome,price,stake\n"
    text = head + 'a,m,ml,home,-110,2u\nb,m,ml,home,-110,"$1,100.50"\nc,m,ml,home,-110,'
    assert rows(text, "forecasts", "stake") == [2, 1100.5, None]
    assert "below zero" in problems(head + "a,m,ml,home,-110,-1")[0].cause
