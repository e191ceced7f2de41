"""Rows that are another bet, or hold another value, than they would be taken for."""

from datetime import UTC, datetime

import pytest

from harness.errors import InputError

PICKS = """game,forecaster,market,outcome,line,prob,{}
g1,ann,total,under,45.5,0.5,{}
g2,ann,total,under,22.5,0.6,{}"""


@pytest.mark.parametrize(
    ("header", "plain", "other", "said"),
    [
        ("Segment", "Full Game", "1st Half", "is on part of a game"),
        ("period_number", "0", "1", "is on part of a game"),
        ("Inning", "", "5", "is on part of a game"),
        ("Type", "Straight", "1H", "is on part of a game"),
        ("Scope", "FG", "F5", "is on part of a game"),
        ("B/L", "Back", "LAY", "is against its outcome"),
        ("Bet Type", "Single", "Parlay", "is part of a combined bet"),
        ("inPlay", "FALSE", "TRUE", "was made in play"),
        ("Timing", "pre-game", "In-Play", "was made in play"),
    ],
)
def test_an_unread_column_that_changes_a_rows_meaning_stops_the_file(
    problems, rows, header, plain, other, said
):
    sheet = PICKS.format(header, plain, other)
    [problem] = problems(sheet)
    assert (problem.line, problem.cause) == (3, f"`{other}` under `{header}` says that this row {said}.")
    left_out = f"{{headers: [{header}], leave_out: {{others: {{{header}: '{other}'}}}}}}"
    assert rows(sheet, "forecasts", "game", layout=left_out) == ["g1"]
    ignored = f"{{headers: [{header}], ignore: [{header}]}}"
    assert rows(sheet, "forecasts", "game", layout=ignored) == ["g1", "g2"]


def test_leaving_out_one_period_does_not_let_another_in(problems):
    layout = "{headers: [Period], leave_out: {first halves: {Period: 1st Half}}}"
    assert [p.line for p in problems(PICKS.format("Period", "1st Half", "2nd Half"), layout=layout)] == [3]


def test_ordinary_columns_and_a_scoreboards_period_stop_nothing(rows):
    assert rows(PICKS.format("Week", "1", "2"), "forecasts", "game") == ["g1", "g2"]
    assert rows("game,home_score,away_score,period\ng1,3,2,4", "results", "game") == ["g1"]


@pytest.mark.parametrize(
    ("pick", "expected"),
    [
        ("Bills -200", ("moneyline", "Bills", None, 1.5)),
        ("Bills ML (+150)", ("moneyline", "Bills", None, 2.5)),
        ("49ers -6.5 -125", ("spread", "49ers", -6.5, 1.8)),
        ("Over 147.5 @ +100", ("total", "over", 147.5, 2.0)),
        ("Under 210", ("total", "under", 210.0, None)),
        ("Geelong -100.5", ("spread", "Geelong", -100.5, None)),
    ],
)
def test_a_price_written_with_a_pick_is_no_line(rows, pick, expected):
    sheet = f"game,forecaster,market,outcome\ng,ann,by-pick,{pick}"
    assert rows(sheet, "forecasts", "market outcome line price") == [expected]


def test_a_price_under_line_is_not_made_a_spread(problems, rows):
    sheet = "game,forecaster,market,outcome,line\ng,ann,{},Bills,-190"
    assert "looks like a moneyline's price" in problems(sheet.format("by-pick"))[0].cause
    assert rows(sheet.format("spread"), "forecasts", "line") == [-190]


@pytest.mark.parametrize("cell", ["-1.250", "-1,250", "-1250"])
def test_an_american_price_may_mark_its_thousands_either_way(rows, cell):
    sheet = f"game;forecaster;market;outcome;prob;price\ng;ann;moneyline;home;0,9;{cell}"
    assert rows(sheet, "forecasts", "price") == [pytest.approx(1.08)]


@pytest.mark.parametrize(
    ("cell", "zone", "utc"),
    [
        ("2026-09-13 1:00 PM EDT", "UTC", (2026, 9, 13, 17)),
        ("2026-12-13 1:00 PM CST", "America/New_York", (2026, 12, 13, 19)),
        ("2026-12-13 1:00 PM CST", "Asia/Shanghai", (2026, 12, 13, 5)),
        ("2026-07-13 1:00 PM MST", "America/Phoenix", (2026, 7, 13, 20)),
        ("2026-08-15 15:00 BST", "UTC", (2026, 8, 15, 14)),
        ("2026-08-15 15:00 CEST", "UTC", (2026, 8, 15, 13)),
        ("2026-03-12 19:00 AEDT", "UTC", (2026, 3, 12, 8)),
        ("2026-11-01 01:00 EDT", "America/New_York", (2026, 11, 1, 5)),
        ("2026-11-01 01:00 EST", "America/New_York", (2026, 11, 1, 6)),
    ],
)
def test_a_zones_letters_are_read_where_they_are_in_use_that_day(rows, cell, zone, utc):
    sheet = f"game,forecaster,market,outcome,prob,made_at\ng,ann,moneyline,home,0.6,{cell}"
    assert rows(sheet, "forecasts", "made_at", timezone=zone) == [datetime(*utc, tzinfo=UTC)]


@pytest.mark.parametrize(("won", "lost"), [("1", "0"), ("TRUE", "FALSE"), ("W", "L")])
def test_a_winner_that_is_a_yes_or_no_must_be_explained(problems, rows, won, lost):
    sheet = f"game,winner\ng1,{won}\ng2,{lost}"
    # Skipping the rows would keep only one side's wins.
    assert "names no side" in problems(sheet, skip_invalid=True)[0].cause
    layout = f"{{headers: [winner], values: {{winner: {{'{won}': home, '{lost}': away}}}}}}"
    assert rows(sheet, "results", "winner", layout=layout) == ["home", "away"]


def test_a_time_with_no_zone_needs_a_lab_that_names_one(world):
    sheet = b"game,league,start,home,away\ng1,afl,2026-01-10 19:40,Carlton,Richmond"
    with pytest.raises(InputError, match="does not say which time zone"):
        world.lab.add(sheet)
    assert world.lab.add(sheet.replace(b" 19:40", b""), dry_run=True)["batches"]
    (world.root / "lab.yaml").write_text("timezone: Australia/Melbourne", "utf-8")
    [batch] = world.lab.add(sheet, dry_run=True)["batches"]
    assert batch["first_rows"]["games"][0]["start"] == "2026-01-10T08:40:00Z"
