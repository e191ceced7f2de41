"""Whatever the input, the answer is a value or a message."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import InputError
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
]
EDITS = st.lists(
    st.tuples(st.integers(0, 220), st.integers(0, 6), st.sampled_from([*b'",;\n\r{[0-\x00\xe9a '])),
    max_size=4,
)


@settings(max_examples=400)
@given(CELLS, st.sampled_from([".", ",", None]))
def test_a_parser_gives_a_sound_value_or_a_message(cell, mark):
    sound = [
        lambda: math.isfinite(numbers.handicap(cell, mark)),
        lambda: 0 <= numbers.probability(cell, mark and "percent") <= 1,
        lambda: (price := numbers.price(cell, mark)) > 1 or price == numbers.NO_QUOTE,
        lambda: 1799 < moment_or_day(cell, Calendar(ZoneInfo("Europe/London"))).year <= 2200,
        lambda: isinstance(spellings.played(cell), bool),
        lambda: "-" in outcomes.outcome("score", cell, None, None, False, None)[0],
    ]
    for check in sound:
        with suppress(Unreadable):
            assert check()


@given(st.integers(0, 4_000_000_000), st.sampled_from(["%Y-%m-%d %H:%M:%S%z", "%d %b %Y %I:%M:%S %p %z"]))
def test_a_written_moment_reads_back(seconds, form):
    moment = datetime.fromtimestamp(seconds, UTC)
    assert moment_or_day(moment.astimezone(ZoneInfo("America/St_Johns")).strftime(form), Calendar()) == moment


@settings(max_examples=120)
@given(st.sampled_from(SAMPLES), EDITS, st.booleans())
def test_a_damaged_file_gives_complete_rows_or_a_message(sample, edits, skip_invalid):
    content = bytearray(sample)
    for place, length, byte in edits:
        content[place : place + length] = [byte]
    with suppress(InputError):
        for table in read(bytes(content), "file", Options(skip_invalid=skip_invalid)).tables.values():
            for row in table.iter_rows(named=True):
                assert row["game"] or all(row[name] for name in ("league", "start", "home", "away"))
                assert all(row.get(name, True) for name in ("market", "outcome", "forecaster", "book"))
