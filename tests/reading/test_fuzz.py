"""Whatever the input, the answer is a value or a message."""

import math
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness.errors import InputError
from harness.model.tables import COLUMNS
from harness.reading.cells import Unreadable, clean
from harness.reading.source import Options, read
from harness.reading.values import numbers, outcomes, spellings
from harness.reading.values.dates import Calendar, moment_or_day

PIECES = [*"0123456789+-.,/:%e 'Tz½−١²", "2027", "09", "100", "Sep", "pm", "ET", "even", "inf"]
CELLS = (
    (st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12))
    .map(clean)
    .filter(bool)
)
SAMPLES = [
    b"game,league,start,home,away,forecaster,market,line,outcome,prob,book,price,quoted_at,winner\n"
    b"g,l,2027-09-19,A,B,m,spread,-3,home,0.5,b,-110,pre,A\n,l,9/19/27,A,C,m,h2h,,draw,5%,b,2,2027-09-18,\n",
    b'[{"game": "g", "market": "points", "subject": "P", "value": 3, "played": true}]',
    b"Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,AHh,PAHH\nE0,03/08/05,A,B,2,1,-1,2\nE0,03/08/05,A,B,0,1,-1,2\n",
    b"game,forecaster,market,predicted,quantile\ng,m,total,40,0.25\ng,m,total,50,0.75\n",
]


def edits(alphabet):
    return st.lists(st.tuples(st.integers(0, 220), st.integers(0, 6), st.sampled_from(alphabet)), max_size=4)


def damaged(sample, changes):
    content = bytearray(sample)
    for place, length, byte in changes:
        start = place % len(content)
        content[start : start + length] = [byte]
    return bytes(content)


@settings(max_examples=400)
@given(CELLS, st.sampled_from([".", ",", None]))
@example("1", ".")
@example("2027-09-19", ".")
@example("2-1", ".")
def test_a_parser_gives_a_sound_value_or_a_message(cell, mark):
    sound = [
        lambda: math.isfinite(numbers.handicap(cell, mark)),
        lambda: 0 <= numbers.probability(cell, mark and "percent") <= 1,
        lambda: (price := numbers.price(cell, mark)) > 1 or price == numbers.NO_QUOTE,
        lambda: isinstance(spellings.played(cell), bool),
        lambda: 1799 < moment_or_day(cell, Calendar(ZoneInfo("Europe/London"))).year <= 2200,
        lambda: "-" in outcomes.outcome("score", cell, None, None, False, None)[0],
    ]
    readable = {"1": sound[:4], "2027-09-19": sound[4:5], "2-1": sound[5:]}.get(cell, [])
    for check in sound:
        with nullcontext() if check in readable else suppress(Unreadable):
            assert check()


@given(st.integers(-(10**8), 10**8), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from("-−–"))
def test_a_written_number_reads_back(cents, marks, minus):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.-", marks + minus))
    assert numbers.number(written, marks[1]) == cents / 100


@given(st.integers(100, 20_000), st.booleans())
def test_a_price_is_the_same_in_each_form(odds, favourite):
    stake, profit = (odds, 100) if favourite else (100, odds)
    forms = [f"{'-' if favourite else '+'}{odds:,}", f"{profit}/{stake}", f"{1 + profit / stake:.10f}"]
    assert [numbers.price(form) for form in forms] == pytest.approx([1 + profit / stake] * 3)


@given(st.integers(0, 4_000_000_000), st.sampled_from(["%Y-%m-%d %H:%M:%S%z", "%d %b %Y %I:%M:%S %p %z"]))
def test_a_written_moment_reads_back(seconds, form):
    moment = datetime.fromtimestamp(seconds, UTC)
    assert moment_or_day(moment.astimezone(ZoneInfo("America/St_Johns")).strftime(form), Calendar()) == moment


@settings(max_examples=40)
@given(st.sampled_from(SAMPLES), edits([*b'",;\n\r{[0-\x00\xe9a ']), st.booleans())
def test_a_damaged_file_gives_complete_rows_or_a_message(sample, changes, skip_invalid):
    try:
        tables = read(damaged(sample, changes), "file", Options(skip_invalid=skip_invalid)).tables
    except InputError:
        assert changes
        return
    assert tables or changes
    for table, rows in tables.items():
        needed = [name for name in ("market", "forecaster", "book") if name in COLUMNS[table]]
        for row in rows.iter_rows(named=True):
            assert row["game"] or all(row[name] for name in ("league", "start", "home", "away"))
            assert all(row[name] for name in needed)


@settings(max_examples=25)
@given(edits([*b",;\n{[-\x00a "]))
def test_damage_to_other_rows_leaves_a_good_row_as_it_was(changes):
    good = b"game,forecaster,market,line,outcome,prob,price\nkept,m,total,40.5,over,0.25,+150\n"
    others = damaged(b"g,m,spread,-3,home,0.5,-110\nh,m,h2h,,draw,5%,2\n", changes)
    options = Options(skip_invalid=True, odds="decimal", prob_scale="fraction")
    forecasts = read(good + others, "file", options).tables["forecasts"]
    assert forecasts.filter(game="kept").select("line", "prob", "price").rows() == [(40.5, 0.25, 2.5)]
